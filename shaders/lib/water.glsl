// Ripples for a level plane of water. Find the plane itself with hsRayPlane.
#include <halfshade/noise>

// The unit normal at (x, z) of four octaves of drifting waves, the longest about 1 across and `height` tall.
vec3 hsWaterNormal(vec2 p, float time, float height) {
    vec2 slope = vec2(0.0);
    float frequency = 1.0;
    vec2 heading = vec2(1.0, 0.0);
    for (int i = 0; i < 4; i++) {
        mat2 turn = mat2(heading.x, -heading.y, heading.y, heading.x);
        // Short waves travel more slowly than long ones, and each octave goes its own way.
        vec2 q = turn * p * frequency + vec2(0.4 * time * sqrt(frequency), 0.0);
        slope += hsNoiseSlope(q).yz * turn / sqrt(frequency);
        heading = turn * vec2(-0.6, 0.8);
        frequency *= 2.0;
    }
    return normalize(vec3(-height * slope.x, 1.0, -height * slope.y));
}
