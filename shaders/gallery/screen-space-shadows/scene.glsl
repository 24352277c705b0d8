// The code that all the passes share: the shapes, the camera, the sun and the sun's view.
#define HS_GROUND 0.0
#include <halfshade/march>
#include <halfshade/shadowmap>
#include <halfshade/shapes>

const float SUN_HEIGHT = 0.4; // [0.3, 1.5]

const float NEAR = 4.0;
const float FAR = 70.0;

// A shrine: three steps, four pillars and a dome, with a ball going round it.
vec2 hsScene(vec3 p) {
    float stone = HS_FAR;
    for (int i = 0; i < 3; i++) {
        float side = 1.9 - 0.3 * float(i);
        stone = min(stone, hsRoundBox(p, vec3(side, 0.16 * float(i + 1), side), 0.02));
    }
    stone = min(stone, hsCylinder(vec3(abs(p.x) - 0.85, p.y - 1.2, abs(p.z) - 0.85), 0.15, 0.8));
    stone = min(stone, hsRoundBox(p - vec3(0.0, 2.05, 0.0), vec3(1.15, 0.09, 1.15), 0.02));
    vec2 dome = vec2(max(hsSphere(p - vec3(0.0, 2.1, 0.0), 0.85), 2.1 - p.y), 2.0);
    vec2 ball = vec2(hsSphere(p - hsRotateY(vec3(0.0, 0.4, 3.15), 0.15 * iTime + 0.35), 0.4), 3.0);
    return hsUnion(vec2(stone, 1.0), hsUnion(dome, ball));
}

HsCamera camera() {
    return hsOrbit(vec3(0.5, 1.15, 0.3), 7.6, hsMouseAngles(iMouse, iResolution.xy, vec2(-0.55, 0.27)));
}

vec3 toSun() {
    return hsDirection(-1.95 + 0.2 * sin(0.2 * iTime), SUN_HEIGHT);
}

HsShadowView sunView() {
    return hsShadowView(vec3(0.0, 0.5, 0.0), 3.7, toSun(), 10.0, vec4(0.0, 0.0, iResolution.xy));
}
