// The normal map, from the slopes of the height map.
#include <halfshade/surface>
#iChannel0 "height.wgsl"

fn height(fragCoord: vec2f) -> f32 {
    return textureSampleLevel(iChannel0, iChannel0Sampler, fragCoord / iResolution.xy, 0.0).r;
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let rise = vec2f(
        height(fragCoord + vec2f(1.0, 0.0)) - height(fragCoord - vec2f(1.0, 0.0)),
        height(fragCoord + vec2f(0.0, 1.0)) - height(fragCoord - vec2f(0.0, 1.0)));
    // The relief is taken to be 0.03 tiles deep.
    return vec4f(hsEncodeNormal(0.03 * 0.5 * rise * iResolution.xy), 1.0);
}
