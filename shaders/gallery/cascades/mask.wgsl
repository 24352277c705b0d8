// The shadow mask: the fraction of sunlight at each point that the camera sees, from the map that covers it.
// Shown alone, its edges are coloured, since each channel is a different sample.
#include "scene.wgsl"
#include <halfshade/shadow>
#iChannel0 "depth.wgsl"
#iChannel1 "camera.wgsl"

const BIAS = 0.03; // [0, 0.5]
const PENUMBRA = 2; // [1, 5]

fn sunlight(ray: HsRay, nearness: f32) -> f32 {
    if nearness == 0.0 { return 1.0; }
    let p = hsAlong(ray, NEAR / nearness);
    let normal = hsNormal(p);
    if dot(normal, toSun()) <= 0.0 { return 0.0; }
    let cascade = cascadeAt(p);
    if cascade == 4 { return hsHardShadow(p, normal, hsDirectionalLight(toSun(), vec3f(1.0)), 0.01); }
    // The first map has texels half the size of the next, so it takes twice as many to hide the seam.
    let radius = select(PENUMBRA, 2 * PENUMBRA, cascade == 0);
    return hsShadowFiltered(iChannel0, cascadeView(cascade), p, normal, BIAS, radius);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let nearness = textureLoad(iChannel1, vec2i(fragCoord), 0);
    var shares = vec4f(sunlight(sampleRay(fragCoord, 0), nearness[0]));
    // Samples at about the same distance lie on one surface, and can share one answer.
    for (var i = 1; i < 4; i++) {
        if abs(nearness[i] - nearness[0]) > 0.01 * nearness[0] {
            shares[i] = sunlight(sampleRay(fragCoord, i), nearness[i]);
        }
    }
    return shares;
}
