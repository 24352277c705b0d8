// A slime mould: cells in a compute pass follow one another's trails in a buffer, and grow into a network.
#include <halfshade/color>
#iChannel0 "trail.glsl"

const vec3 TINT = vec3(1.0, 0.55, 0.06); // [color]

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    // The dish keeps its shape, and repeats where the canvas is wider.
    vec2 uv = 0.5 + (fragCoord - 0.5 * iResolution.xy) / (iResolution.y * vec2(16.0 / 9.0, 1.0));
    float trail = textureLod(iChannel0, uv, 0.0).r;
    vec3 color = 0.012 * trail * TINT + vec3(0.003, 0.008, 0.012) * (1.0 + min(trail, 4.0));
    fragColor = hsDisplay(hsAces(color), fragCoord);
}
