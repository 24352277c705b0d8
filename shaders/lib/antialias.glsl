// Smooth edges from several samples a pixel.

// You supply this: the linear colour, after tone mapping, at any position on the canvas.
vec3 hsPixel(vec2 fragCoord);

// The offset in pixels of sample `index` of `count`, on a spiral that winds in to the pixel's centre.
vec2 hsSubpixel(int index, int count) {
    float angle = 2.39996323 * float(index); // The golden angle, which spreads any number of points evenly.
    return 0.62 * sqrt(1.0 - float(index + 1) / float(count)) * vec2(cos(angle), sin(angle));
}

// The mean colour of `count` samples of hsPixel, or of only the outer three where those agree; try 10.
vec3 hsAntialias(vec2 fragCoord, int count) {
    vec3 sum = vec3(0.0);
    vec3 low = vec3(1e9);
    vec3 high = vec3(0.0);
    for (int i = 0; i < count; i++) {
        vec3 color = hsPixel(fragCoord + hsSubpixel(i, count));
        sum += color;
        low = min(low, color);
        high = max(high, color);
        if (i == 2 && length(high - low) <= 0.01 + 0.08 * length(high)) return sum / 3.0;
    }
    return sum / float(count);
}
