// What the camera sees: the normal in rgb, and the depth along the view in alpha. The sky has depth 0.
#include "scene.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    let hit = hsMarch(hsCameraRay(camera(), fragCoord, iResolution.xy), FAR);
    let depth = hsProject(camera(), hit.position, iResolution.xy).z;
    return vec4f(hsNormal(hit.position), select(depth, 0.0, hit.status == HS_MISS));
}
