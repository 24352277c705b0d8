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

    vec3 p = hit.position;
    vec3 normal = hsNormal(p);
    float square = hsChecker(p.xz / 2.0 + 0.5, 0.0005 * hit.distance * hit.distance);
    HsMaterial material = hsMatte(mix(vec3(0.3, 0.26, 0.22), vec3(0.6, 0.52, 0.42), square));
    if (hit.material == 1.0) material = hsPlastic(vec3(0.6, 0.05, 0.02), 120.0);

    HsLight sun = hsDirectionalLight(toSun, 1.6 * hsSunlight(toSun));
    vec3 direct = hsShade(material, sun, normal, -ray.direction);
    vec3 ambient = material.ambient * hsSkyLight(normal, toSun);
    return hsAces(direct + ambient);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = hsDisplay(hsAntialias(fragCoord, 10), fragCoord);
}
