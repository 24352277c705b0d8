// A slime mould: cells in a compute pass follow one another's trails in a buffer, and grow into a network.
#include <halfshade/color>
#iChannel0 "trail.wgsl"

const TINT = vec3f(1.0, 0.55, 0.06); // [color]

fn mainImage(fragCoord: vec2f) -> vec4f {
    // The dish keeps its shape, and repeats where the canvas is wider.
    let uv = 0.5 + (fragCoord - 0.5 * iResolution.xy) / (iResolution.y * vec2f(16.0 / 9.0, 1.0));
    let trail = textureSampleLevel(iChannel0, iChannel0Sampler, uv, 0.0).r;
    let color = 0.012 * trail * TINT + vec3f(0.003, 0.008, 0.012) * (1.0 + min(trail, 4.0));
    return hsDisplay(hsAces(color), fragCoord);
}
