// Antialiasing by supersampling, which averages several samples per pixel.

// How many samples every pixel takes. Two cost a third less, but leave edges near one diagonal rough.
#ifndef HS_PROBES
#define HS_PROBES 3
#endif

// You supply this: the linear colour, after tone mapping, at any position on the canvas.
//     fn hsPixel(fragCoord: vec2f) -> vec3f

// The offset in pixels of sample `index` of `count`, on a spiral that winds in toward the pixel's centre.
fn hsSubpixel(index: i32, count: i32) -> vec2f {
    // The golden angle spreads any number of points evenly. The first two lie along a diagonal.
    let angle = 2.39996323 * f32(index) + 1.156;
    let radius = select(0.62 * sqrt(1.0 - (f32(index) + 0.5) / f32(count)), 0.0, count == 1);
    return radius * vec2f(cos(angle), sin(angle));
}

// The mean colour of `count` samples of hsPixel, or of only the first HS_PROBES where those agree; try 10.
fn hsAntialias(fragCoord: vec2f, count: i32) -> vec3f {
    var taken = min(HS_PROBES, count);
    var sum = vec3f(0.0);
    var low = vec3f(1e9);
    var high = vec3f(0.0);
    for (var i = 0; i < taken; i++) {
        let color = hsPixel(fragCoord + hsSubpixel(i, count));
        sum += color;
        low = min(low, color);
        high = max(high, color);
    }
    // A second loop, since a GPU is far slower at one loop that its pixels leave at different times.
    if length(high - low) > 0.01 + 0.2 * length(high) {
        for (var i = HS_PROBES; i < count; i++) {
            sum += hsPixel(fragCoord + hsSubpixel(i, count));
        }
        taken = count;
    }
    return sum / f32(taken);
}
