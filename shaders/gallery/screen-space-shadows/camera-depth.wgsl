// What the camera sees: NEAR over the depth along the view, so that near things are bright and the sky is 0.
#include "scene.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    let hit = hsMarch(hsCameraRay(camera(), fragCoord, iResolution.xy), FAR);
    let depth = hsProject(camera(), hit.position, iResolution.xy).z;
    return vec4f(vec3f(select(NEAR / depth, 0.0, hit.status == HS_MISS)), 1.0);
}
