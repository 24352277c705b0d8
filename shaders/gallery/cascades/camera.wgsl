// What the camera sees: NEAR over the distance, so that near things are bright and the sky is 0.
#include "scene.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    var nearness = vec4f(0.0);
    for (var i = 0; i < 4; i++) {
        let hit = hsMarch(sampleRay(fragCoord, i), FAR);
        nearness[i] = select(NEAR / hit.distance, 0.0, hit.status == HS_MISS);
    }
    return nearness;
}
