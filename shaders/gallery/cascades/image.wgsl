// Four shadow maps, each in its own tint and for twice the depth of the last; beyond those, shadows are marched.
#include "scene.wgsl"
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/shadow>
#include <halfshade/sky>
#include <halfshade/surface>
#include <halfshade/text>
#iChannel0 "mask.wgsl"
#iChannel1 "camera.wgsl"
#iChannel2 "depth.wgsl"

const TINT = 0.6; // [0, 1]
const INSET = 0.12; // [0, 0.25]
// 1 compares with ray-traced shadows: they differ where the image is red or cyan.
const VIEW = 0; // [0, 1]

fn tintOf(cascade: i32) -> vec3f {
    return hsFromHsv(vec3f(0.02 + 0.19 * f32(cascade), 0.9, 0.55));
}

// Shading knows nothing of the maps: its shadow comes from the mask.
fn shade(ray: HsRay, nearness: f32, shadow: f32) -> vec3f {
    if nearness == 0.0 { return hsAces(hsSky(ray.direction, toSun())); }
    let z = NEAR / nearness;
    let p = hsAlong(ray, z);
    let normal = hsNormal(p);
    let sun = hsDirectionalLight(toSun(), 1.2 * hsSunlight(toSun()));
    let cascade = cascadeAt(p);
    if VIEW == 1 && cascade < 4 && hsLambert(normal, toSun()) > 0.0 {
        return hsViewAgreement(shadow, hsHardShadow(p, normal, sun, 0.01));
    }

    var base = vec3f(0.45, 0.31, 0.19) * (0.85 + 0.15 * hsChecker(p.xz, z * z / 1500.0));
    if p.y > 0.001 {
        let block = hsRandom2(vec2f(4.0 * fract(0.25 * (p.x + p.z + 0.5 * floor(2.5 * p.y))), 2.5 * p.y));
        base = select(vec3f(0.04, 0.25, 0.3), vec3f(0.6, 0.27, 0.14) * (0.85 + 0.25 * block), hsScene(p).y == 1.0);
    }
    if cascade < 4 { base = mix(base, tintOf(cascade), TINT); }
    let material = hsPlastic(base, 30.0);
    var color = hsShade(material, sun, normal, -ray.direction) * shadow;
    let bounce = vec3f(0.2, 0.12, 0.06) * (1.0 - normal.y);
    color += material.ambient * (hsSkyLight(normal, toSun()) + bounce) * hsOcclusion(p, normal, 0.8);
    return hsAces(mix(color, hsHaze(ray.direction, toSun()), hsFogSmooth(z, 0.0, FAR)));
}

// The four maps in a row at the top right, each in its tint, with the depth at which it ends.
fn withMaps(color: vec3f, fragCoord: vec2f) -> vec3f {
    let side = INSET * min(iResolution.x, 1.8 * iResolution.y);
    let corner = iResolution.xy - side * vec2f(4.1, 1.1);
    let inset = (fragCoord - corner) / side;
    let cascade = clamp(i32(inset.x), 0, 3);
    let uv = (inset - vec2f(f32(cascade), 0.0)) / 0.94;
    if min(uv.x, uv.y) > 0.0 && max(uv.x, uv.y) < 1.0 {
        let tile = cascadeView(cascade).tile;
        let depth = textureLoad(iChannel2, vec2i(tile.xy + uv * tile.zw), 0).r;
        return 1.6 * tintOf(cascade) * hsFromSrgb(hsViewDepth(depth, 0.1, 1.2));
    }
    hsTextAt(fragCoord, floor(corner + side * vec2f(f32(cascade) + 0.07, -0.07)), ceil(0.17 * side));
    _t _o _SPACE hsFloat(hsCascadeEnd(cascade, SHADOW_DISTANCE), 1);
    return hsLabel(color);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let shadow = textureLoad(iChannel0, vec2i(fragCoord), 0);
    let nearness = textureLoad(iChannel1, vec2i(fragCoord), 0);
    let count = select(4, 1, VIEW == 1);
    var sum = vec3f(0.0);
    for (var i = 0; i < count; i++) {
        sum += shade(sampleRay(fragCoord, i), nearness[i], shadow[i]);
    }
    var color = sum / f32(count);
    if VIEW == 0 && INSET > 0.0 { color = withMaps(color, fragCoord); }
    return hsDisplay(color, fragCoord);
}
