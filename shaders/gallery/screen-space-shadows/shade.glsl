// Shading, which knows nothing of shadow maps: it reads the mask at its own pixel.
#include "scene.glsl"
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/shadow>
#include <halfshade/sky>
#include <halfshade/surface>
#iChannel0 "camera-depth.glsl"
#iChannel1 "mask.glsl"

// 1 compares with ray-traced shadows: they differ where the image is red or cyan.
const int VIEW = 0; // [0, 1]

vec3 shade(vec2 fragCoord) {
    HsRay ray = hsCameraRay(camera(), fragCoord, iResolution.xy);
    float nearness = texelFetch(iChannel0, ivec2(fragCoord), 0).r;
    if (nearness == 0.0) return hsAces(hsSky(ray.direction, toSun()));
    float depth = NEAR / nearness;
    vec3 p = hsUnproject(camera(), fragCoord, depth, iResolution.xy);
    vec3 normal = hsNormal(p);
    HsLight sun = hsDirectionalLight(toSun(), hsSunlight(toSun()));

    float shadow = texelFetch(iChannel1, ivec2(fragCoord), 0).r;
    if (VIEW == 1 && hsLambert(normal, toSun()) > 0.0) {
        return hsViewAgreement(shadow, hsHardShadow(p, normal, sun, 0.002));
    }

    float part = p.y < 0.001 ? 0.0 : hsScene(p).y;
    HsMaterial material = hsMatte(vec3(0.42, 0.19, 0.1) * (1.0 + 0.2 * hsChecker(p.xz, depth * depth / iResolution.y)));
    if (part == 1.0) material = hsMatte(vec3(0.68, 0.63, 0.55));
    if (part == 2.0) material = hsPlastic(vec3(0.02, 0.13, 0.5), 60.0);
    if (part == 3.0) material = hsPlastic(vec3(0.8, 0.45, 0.04), 60.0);
    vec3 color = hsShade(material, sun, normal, -ray.direction) * shadow;
    vec3 bounce = vec3(0.1, 0.05, 0.03) * (1.0 - normal.y);
    color += material.ambient * (hsSkyLight(normal, toSun()) + bounce) * hsOcclusion(p, normal, 0.5);
    return hsAces(mix(color, hsHaze(ray.direction, toSun()), hsFogSmooth(length(p - ray.origin), 4.0, FAR)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = vec4(shade(fragCoord), 1.0);
}
