// The shadow map: how far each ray of sunlight gets, from black (near) to white (far).
#include "scene.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    let hit = hsMarch(hsShadowRay(sunView(), fragCoord), 30.0);
    return vec4f(vec3f(hit.distance / sunView().range), 1.0);
}
