// Parallax mapping, which shifts texture coordinates so that a flat surface appears to have depth.

// You supply this: the height of the relief at uv, from 0 (deepest) to 1 (the true surface).
//     fn hsRelief(uv: vec2f) -> f32

// The uv that the eye meets in a relief `depth` uv units deep, in 10 iterations; `toEye` is in the tangent frame.
fn hsParallax(uv: vec2f, toEye: vec3f, depth: f32) -> vec2f {
    let shift = -depth * toEye.xy / max(toEye.z, 0.1);
    var previous = 1.0 - hsRelief(uv);
    var sunk = 1.0;
    for (var i = 1; i <= 10; i++) {
        let gap = 1.0 - 0.1 * f32(i) - hsRelief(uv + 0.1 * f32(i) * shift);
        if gap <= 0.0 {
            // The relief crosses the line of sight between this layer and the last.
            sunk = 0.1 * (f32(i) + gap / max(previous - gap, 1e-6));
            break;
        }
        previous = gap;
    }
    return uv + sunk * shift;
}
