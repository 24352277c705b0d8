// Shading, which knows nothing of shadow maps: it reads the mask at its own pixel.
#include "scene.wgsl"
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/shadow>
#include <halfshade/sky>
#include <halfshade/surface>
#iChannel0 "camera-depth.wgsl"
#iChannel1 "mask.wgsl"

// 1 compares with ray-traced shadows: they differ where the image is red or cyan.
const VIEW = 0; // [0, 1]

fn shade(fragCoord: vec2f) -> vec3f {
    let ray = hsCameraRay(camera(), fragCoord, iResolution.xy);
    let nearness = textureLoad(iChannel0, vec2i(fragCoord), 0).r;
    if nearness == 0.0 { return hsAces(hsSky(ray.direction, toSun())); }
    let depth = NEAR / nearness;
    let p = hsUnproject(camera(), fragCoord, depth, iResolution.xy);
    let normal = hsNormal(p);
    let sun = hsDirectionalLight(toSun(), hsSunlight(toSun()));

    let shadow = textureLoad(iChannel1, vec2i(fragCoord), 0).r;
    if VIEW == 1 && hsLambert(normal, toSun()) > 0.0 {
        return hsViewAgreement(shadow, hsHardShadow(p, normal, sun, 0.002));
    }

    let part = select(hsScene(p).y, 0.0, p.y < 0.001);
    var material = hsMatte(vec3f(0.42, 0.19, 0.1) * (1.0 + 0.2 * hsChecker(p.xz, depth * depth / iResolution.y)));
    if part == 1.0 { material = hsMatte(vec3f(0.68, 0.63, 0.55)); }
    if part == 2.0 { material = hsPlastic(vec3f(0.02, 0.13, 0.5), 60.0); }
    if part == 3.0 { material = hsPlastic(vec3f(0.8, 0.45, 0.04), 60.0); }
    var color = hsShade(material, sun, normal, -ray.direction) * shadow;
    let bounce = vec3f(0.1, 0.05, 0.03) * (1.0 - normal.y);
    color += material.ambient * (hsSkyLight(normal, toSun()) + bounce) * hsOcclusion(p, normal, 0.5);
    return hsAces(mix(color, hsHaze(ray.direction, toSun()), hsFogSmooth(length(p - ray.origin), 4.0, FAR)));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    return vec4f(shade(fragCoord), 1.0);
}
