// The collecting pass: rebuilds each pixel's position from its depth, and writes its share of sunlight.
#include "scene.wgsl"
#iChannel0 "camera-depth.wgsl"
#iChannel1 "sun-depth.wgsl"

const BIAS = 0.02; // [0, 0.5]
const PENUMBRA = 3; // [1, 6]

fn mainImage(fragCoord: vec2f) -> vec4f {
    let nearness = textureLoad(iChannel0, vec2i(fragCoord), 0).r;
    if nearness == 0.0 { return vec4f(1.0); }
    let p = hsUnproject(camera(), fragCoord, NEAR / nearness, iResolution.xy);
    let normal = hsNormal(p);
    let lit = hsShadowFiltered(iChannel1, sunView(), p, normal, BIAS, PENUMBRA) * step(0.0, dot(normal, toSun()));
    return vec4f(vec3f(lit), 1.0);
}
