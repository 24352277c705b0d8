// Three maps in one: height in red, occlusion in green and the specular mask in blue.
#include "stones.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    let stone = stoneAt(fragCoord / iResolution.xy);
    let dome = smoothstep(0.0, 0.06, stone.inset) * (1.0 - exp(-9.0 * stone.inset));
    let height = dome * (0.62 + 0.2 * stone.tint + 0.18 * hsFractal2(3.0 * stone.grain, 4));
    let occlusion = mix(0.15, 1.0, smoothstep(0.0, 0.16, stone.inset));
    let wet = smoothstep(0.03, 0.1, stone.inset) * smoothstep(0.2, 0.6, hsFractal2(4.0 * stone.grain, 2));
    return vec4f(height, occlusion, wet, 1.0);
}
