// The code that both passes share: the shapes, the sun and the sun's view.
#define HS_GROUND 0.0
#include <halfshade/march>
#include <halfshade/shadowmap>
#include <halfshade/shapes>

const float SUN_HEIGHT = 0.45; // [0.3, 1.5]
const float MAP_SCALE = 1.0; // [0.05, 1]

vec2 hsScene(vec3 p) {
    float block = hsRoundBox(p - vec3(0.0, 1.1, -0.6), vec3(1.1, 1.1, 0.3), 0.03);
    float opening = length(vec2(p.x, max(p.y - 1.1, 0.0))) - 0.7;
    vec2 arch = vec2(hsSmoothMax(block, -opening, 0.04), 1.0);
    vec2 ball = vec2(hsSphere(p - vec3(1.7, 0.8 + 0.3 * sin(iTime + 2.0), 1.2), 0.5), 2.0);
    vec2 ring = vec2(hsTorus((p - vec3(-1.7, 0.75, 0.7)).xzy, 0.55, 0.2), 3.0);
    return hsUnion(arch, hsUnion(ball, ring));
}

vec3 toSun() {
    return hsDirection(-0.8 + 0.4 * sin(0.25 * iTime - 0.5), SUN_HEIGHT);
}

// Turn MAP_SCALE down to see the map's texels in the shadows.
HsShadowView sunView() {
    vec4 tile = vec4(0.0, 0.0, ceil(MAP_SCALE * iResolution.xy));
    return hsShadowView(vec3(0.0, 0.7, 0.0), 2.8, toSun(), 8.0, tile);
}
