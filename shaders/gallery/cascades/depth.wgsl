// Four shadow maps, side by side, with the nearest on the left. Black is near the sun and white is far from it.
#include "scene.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    let cascade = min(i32(fragCoord.x / cascadeView(0).tile.z), 3);
    let view = cascadeView(cascade);
    let ray = hsShadowRay(view, fragCoord);
    // Nothing is taller than 5, so the march can start at that height, even if that is behind the origin.
    let start = (5.0 - ray.origin.y) / ray.direction.y;
    let hit = hsMarch(HsRay(hsAlong(ray, start), ray.direction), 20.0);
    return vec4f(vec3f((start + hit.distance) / view.range), 1.0);
}
