// The base-colour map, in linear colour: stones from slate to brick, with moss between.
#include "stones.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    let stone = stoneAt(fragCoord / iResolution.xy);
    var rock = mix(vec3f(0.16, 0.19, 0.23), vec3f(0.42, 0.27, 0.18), stone.tint);
    rock *= 0.45 + 1.1 * hsFractal2(7.0 * stone.grain, 4);
    return vec4f(mix(vec3f(0.07, 0.09, 0.035), rock, smoothstep(0.02, 0.06, stone.inset)), 1.0);
}
