// The collecting pass: rebuilds each pixel's position from its depth, and writes its share of sunlight.
#include "scene.wgsl"
#iChannel0 "camera-depth.wgsl"
#iChannel1 "sun-depth.wgsl"

const BIAS = 0.02; // [0, 0.5]

fn mainImage(fragCoord: vec2f) -> vec4f {
    let seen = textureLoad(iChannel0, vec2i(fragCoord), 0);
    let p = hsUnproject(camera(), fragCoord, seen.w, iResolution.xy);
    let lit = hsShadowFiltered(iChannel1, sunView(), p, seen.xyz, BIAS) * step(0.0, dot(seen.xyz, toSun()));
    return vec4f(vec3f(select(1.0, lit, seen.w > 0.0)), 1.0);
}
