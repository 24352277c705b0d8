// Four shadow maps, each for twice the depth of the last (TINT shows them); beyond those, shadows are marched.
#include "scene.glsl"
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/shadow>
#include <halfshade/sky>
#include <halfshade/surface>
#iChannel0 "mask.glsl"
#iChannel1 "camera.glsl"

const float TINT = 0.0; // [0, 1]
// 1 compares with ray-traced shadows: they differ where the picture is red or cyan.
const int VIEW = 0; // [0, 1]

// Shading knows nothing of the maps: its shadow comes from the mask.
vec3 shade(HsRay ray, float nearness, float shadow) {
    if (nearness == 0.0) return hsAces(hsSky(ray.direction, toSun()));
    float z = NEAR / nearness;
    vec3 p = hsAlong(ray, z);
    vec3 normal = hsNormal(p);
    HsLight sun = hsDirectionalLight(toSun(), 1.2 * hsSunlight(toSun()));
    int cascade = cascadeAt(p);
    if (VIEW == 1 && cascade < 4 && hsLambert(normal, toSun()) > 0.0) {
        return hsViewAgreement(shadow, hsHardShadow(p, normal, sun, 0.01));
    }

    vec3 base = vec3(0.45, 0.31, 0.19) * (0.85 + 0.15 * hsChecker(p.xz, z * z / 1500.0));
    if (p.y > 0.001) {
        float block = hsRandom2(vec2(mod(p.x + p.z + 0.5 * floor(2.5 * p.y), 4.0), 2.5 * p.y));
        base = hsScene(p).y == 1.0 ? vec3(0.6, 0.27, 0.14) * (0.85 + 0.25 * block) : vec3(0.04, 0.25, 0.3);
    }
    if (cascade < 4) base = mix(base, hsFromHsv(vec3(0.2 * float(cascade), 0.85, 0.5)), TINT);
    HsMaterial material = hsPlastic(base, 30.0);
    vec3 color = hsShade(material, sun, normal, -ray.direction) * shadow;
    vec3 bounce = vec3(0.2, 0.12, 0.06) * (1.0 - normal.y);
    color += material.ambient * (hsSkyLight(normal, toSun()) + bounce) * hsOcclusion(p, normal, 0.8);
    return hsAces(mix(color, hsHaze(ray.direction, toSun()), hsFogSmooth(z, 0.0, FAR)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec4 shadow = texelFetch(iChannel0, ivec2(fragCoord), 0);
    vec4 nearness = texelFetch(iChannel1, ivec2(fragCoord), 0);
    int count = VIEW == 1 ? 1 : 4;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < count; i++) {
        sum += shade(sampleRay(fragCoord, i), nearness[i], shadow[i]);
    }
    fragColor = hsDisplay(sum / float(count), fragCoord);
}
