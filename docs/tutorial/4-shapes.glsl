#define HS_GROUND 0.0
#include <halfshade/basics>

float pawn(vec3 p) {
    float base = hsCylinder(p, 0.6, 0.16) - 0.05;
    float body = hsCone(p - vec3(0.0, 1.05, 0.0), 0.42, 0.95);
    float collar = hsCylinder(p - vec3(0.0, 1.35, 0.0), 0.33, 0.01) - 0.04;
    float head = hsSphere(p - vec3(0.0, 1.74, 0.0), 0.34);
    float solid = min(hsSmoothMin(hsSmoothMin(base, body, 0.3), collar, 0.15), head);
    return max(solid, -p.y);
}

vec2 hsScene(vec3 p) {
    return vec2(pawn(p), 1.0);
}

vec3 hsPixel(vec2 fragCoord) {
    vec2 angles = hsMouseAngles(iMouse, iResolution.xy, vec2(0.9, 0.14));
    HsCamera camera = hsOrbit(vec3(0.0, 1.0, 0.0), 6.0, angles);
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    vec3 toSun = hsDirection(-0.7, 0.27);
    HsHit hit = hsMarch(ray, 60.0);
    if (hit.status == HS_MISS) return hsAces(hsSky(ray.direction, toSun));
    return hsFromSrgb(hsViewNormal(hsNormal(hit.position)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = hsDisplay(hsAntialias(fragCoord, 10), fragCoord);
}
