// Antialiasing by supersampling, which averages several samples per pixel.

// How many samples every pixel takes. Two cost a third less, but leave edges near one diagonal rough.
#ifndef HS_PROBES
#define HS_PROBES 3
#endif

// You supply this: the linear colour, after tone mapping, at any position on the canvas.
vec3 hsPixel(vec2 fragCoord);

// The offset in pixels of sample `index` of `count`, on a spiral that winds in toward the pixel's centre.
vec2 hsSubpixel(int index, int count) {
    // The golden angle spreads any number of points evenly. The first two lie along a diagonal.
    float angle = 2.39996323 * float(index) + 1.156;
    float radius = count == 1 ? 0.0 : 0.62 * sqrt(1.0 - (float(index) + 0.5) / float(count));
    return radius * vec2(cos(angle), sin(angle));
}

// The mean colour of `count` samples of hsPixel, or of only the first HS_PROBES where those agree; try 10.
vec3 hsAntialias(vec2 fragCoord, int count) {
    int taken = min(HS_PROBES, count);
    vec3 sum = vec3(0.0);
    vec3 low = vec3(1e9);
    vec3 high = vec3(0.0);
    for (int i = 0; i < taken; i++) {
        vec3 color = hsPixel(fragCoord + hsSubpixel(i, count));
        sum += color;
        low = min(low, color);
        high = max(high, color);
    }
    // A second loop, since a GPU is far slower at one loop that its pixels leave at different times.
    if (length(high - low) > 0.01 + 0.2 * length(high)) {
        for (int i = HS_PROBES; i < count; i++) {
            sum += hsPixel(fragCoord + hsSubpixel(i, count));
        }
        taken = count;
    }
    return sum / float(taken);
}
