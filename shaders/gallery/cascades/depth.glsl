// Four shadow maps, side by side, with the nearest on the left. Black is near the sun and white is far from it.
#include "scene.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    int cascade = min(int(fragCoord.x / cascadeView(0).tile.z), 3);
    HsShadowView view = cascadeView(cascade);
    HsRay ray = hsShadowRay(view, fragCoord);
    // Nothing is taller than 5, so the march can start at that height, even if that is behind the origin.
    float start = (5.0 - ray.origin.y) / ray.direction.y;
    HsHit hit = hsMarch(HsRay(hsAlong(ray, start), ray.direction), 20.0);
    fragColor = vec4(vec3((start + hit.distance) / view.range), 1.0);
}
