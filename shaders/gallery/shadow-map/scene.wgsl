// The code that both passes share: the shapes, the sun and the sun's view.
#define HS_GROUND 0.0
#include <halfshade/march>
#include <halfshade/shadowmap>
#include <halfshade/shapes>

const SUN_HEIGHT = 0.45; // [0.3, 1.5]
const MAP_SCALE = 1.0; // [0.05, 1]

fn hsScene(p: vec3f) -> vec2f {
    let block = hsRoundBox(p - vec3f(0.0, 1.1, -0.6), vec3f(1.1, 1.1, 0.3), 0.03);
    let opening = length(vec2f(p.x, max(p.y - 1.1, 0.0))) - 0.7;
    let arch = vec2f(hsSmoothMax(block, -opening, 0.04), 1.0);
    let ball = vec2f(hsSphere(p - vec3f(1.7, 0.8 + 0.3 * sin(iTime + 2.0), 1.2), 0.5), 2.0);
    let ring = vec2f(hsTorus((p - vec3f(-1.7, 0.75, 0.7)).xzy, 0.55, 0.2), 3.0);
    return hsUnion(arch, hsUnion(ball, ring));
}

fn toSun() -> vec3f {
    return hsDirection(-0.8 + 0.4 * sin(0.25 * iTime - 0.5), SUN_HEIGHT);
}

// Turn MAP_SCALE down to see the map's texels in the shadows.
fn sunView() -> HsShadowView {
    let tile = vec4f(0.0, 0.0, ceil(MAP_SCALE * iResolution.xy));
    return hsShadowView(vec3f(0.0, 0.7, 0.0), 2.8, toSun(), 8.0, tile);
}
