// Smooth edges from several samples a pixel.

// You supply this: the linear colour, after tone mapping, at any position on the canvas.
//     fn hsPixel(fragCoord: vec2f) -> vec3f

// The offset in pixels of sample `index` of `count`, on a spiral that winds in to the pixel's centre.
fn hsSubpixel(index: i32, count: i32) -> vec2f {
    let angle = 2.39996323 * f32(index); // The golden angle, which spreads any number of points evenly.
    return 0.62 * sqrt(1.0 - f32(index + 1) / f32(count)) * vec2f(cos(angle), sin(angle));
}

// The mean colour of `count` samples of hsPixel, or of only the outer three where those agree; try 10.
fn hsAntialias(fragCoord: vec2f, count: i32) -> vec3f {
    var sum = vec3f(0.0);
    var low = vec3f(1e9);
    var high = vec3f(0.0);
    for (var i = 0; i < count; i++) {
        let color = hsPixel(fragCoord + hsSubpixel(i, count));
        sum += color;
        low = min(low, color);
        high = max(high, color);
        if i == 2 && length(high - low) <= 0.01 + 0.08 * length(high) { return sum / 3.0; }
    }
    return sum / f32(count);
}
