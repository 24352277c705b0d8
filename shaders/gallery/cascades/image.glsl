// Four shadow maps, each for twice the depth of the last (TINT shows them); beyond those, shadows are marched.
#include "scene.glsl"
#include <halfshade/basics>
#iChannel0 "depth.glsl"

const float TINT = 0.0; // [0, 1]
const float BIAS = 0.03; // [0, 0.5]
// 1 compares with ray-traced shadows: they differ where the picture is red or cyan.
const int VIEW = 0; // [0, 1]
const int SAMPLES = 8; // [1, 32]

const float FAR = 90.0;

vec3 hsPixel(vec2 fragCoord) {
    HsRay ray = hsCameraRay(camera(), fragCoord, iResolution.xy);
    HsHit hit = hsMarch(ray, FAR);
    if (hit.status == HS_MISS) return hsAces(hsSky(ray.direction, toSun()));
    vec3 p = hit.position;
    vec3 normal = hsNormal(p);
    HsLight sun = hsDirectionalLight(toSun(), 1.2 * hsSunlight(toSun()));

    int cascade = hsCascade(hsProject(camera(), p, iResolution.xy).z, SHADOW_DISTANCE);
    float traced = 1.0;
    if (cascade == 4 || VIEW == 1) traced = hsHardShadow(p, normal, sun, 0.01);
    float shadow = traced;
    if (cascade < 4) shadow = hsShadowFiltered(iChannel0, cascadeView(cascade), p, normal, BIAS);
    if (VIEW == 1 && cascade < 4 && hsLambert(normal, toSun()) > 0.0) return hsViewAgreement(shadow, traced);

    vec3 base = vec3(0.45, 0.31, 0.19) * (0.85 + 0.15 * hsChecker(p.xz, hit.distance * hit.distance / 1500.0));
    if (hit.material == 1.0) base = vec3(0.6, 0.27, 0.14);
    if (hit.material == 2.0) base = vec3(0.04, 0.25, 0.3);
    if (cascade < 4) base = mix(base, hsFromHsv(vec3(0.2 * float(cascade), 0.85, 0.5)), TINT);
    HsMaterial material = hsPlastic(base, 30.0);
    vec3 color = hsShade(material, sun, normal, -ray.direction) * shadow;
    vec3 bounce = vec3(0.2, 0.12, 0.06) * (1.0 - normal.y);
    color += material.ambient * (hsSkyLight(normal, toSun()) + bounce) * hsOcclusion(p, normal, 0.8);
    return hsAces(mix(color, hsHaze(ray.direction, toSun()), hsFogSmooth(hit.distance, 0.0, FAR)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = hsDisplay(hsAntialias(fragCoord, SAMPLES), fragCoord);
}
