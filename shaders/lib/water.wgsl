// Ripples for a level plane of water. Find the plane itself with hsRayPlane.
#include <halfshade/noise>

// The unit normal at (x, z) of four octaves of drifting waves, the longest about 1 across and `height` tall.
fn hsWaterNormal(p: vec2f, time: f32, height: f32) -> vec3f {
    var slope = vec2f(0.0);
    var frequency = 1.0;
    var heading = vec2f(1.0, 0.0);
    for (var i = 0; i < 4; i++) {
        let turn = mat2x2f(heading.x, -heading.y, heading.y, heading.x);
        // Short waves travel more slowly than long ones, and each octave goes its own way.
        let q = turn * p * frequency + vec2f(0.4 * time * sqrt(frequency), 0.0);
        slope += hsNoiseSlope(q).yz * turn / sqrt(frequency);
        heading = turn * vec2f(-0.6, 0.8);
        frequency *= 2.0;
    }
    return normalize(vec3f(-height * slope.x, 1.0, -height * slope.y));
}
