// The code that all the passes share: the shapes, the camera, the sun and the sun's view.
#define HS_GROUND 0.0
#include <halfshade/march>
#include <halfshade/shadowmap>
#include <halfshade/shapes>

const SUN_HEIGHT = 0.4; // [0.3, 1.5]

const NEAR = 4.0;
const FAR = 70.0;

// A shrine: three steps, four pillars and a dome, with a ball going round it.
fn hsScene(p: vec3f) -> vec2f {
    var stone = HS_FAR;
    for (var i = 0; i < 3; i++) {
        let side = 1.9 - 0.3 * f32(i);
        stone = min(stone, hsRoundBox(p, vec3f(side, 0.16 * f32(i + 1), side), 0.02));
    }
    stone = min(stone, hsCylinder(vec3f(abs(p.x) - 0.85, p.y - 1.2, abs(p.z) - 0.85), 0.15, 0.8));
    stone = min(stone, hsRoundBox(p - vec3f(0.0, 2.05, 0.0), vec3f(1.15, 0.09, 1.15), 0.02));
    let dome = vec2f(max(hsSphere(p - vec3f(0.0, 2.1, 0.0), 0.85), 2.1 - p.y), 2.0);
    let ball = vec2f(hsSphere(p - hsRotateY(vec3f(0.0, 0.4, 3.15), 0.15 * iTime + 0.35), 0.4), 3.0);
    return hsUnion(vec2f(stone, 1.0), hsUnion(dome, ball));
}

fn camera() -> HsCamera {
    return hsOrbit(vec3f(0.5, 1.15, 0.3), 7.6, hsMouseAngles(iMouse, iResolution.xy, vec2f(-0.55, 0.27)));
}

fn toSun() -> vec3f {
    return hsDirection(-1.95 + 0.2 * sin(0.2 * iTime), SUN_HEIGHT);
}

fn sunView() -> HsShadowView {
    return hsShadowView(vec3f(0.0, 0.5, 0.0), 3.7, toSun(), 10.0, vec4f(0.0, 0.0, iResolution.xy));
}
