#define HS_GROUND 0.0
#include <halfshade/basics>

const SUN_HEIGHT = 0.2; // [0.05, 1.5]
const SHARPNESS = 20.0; // [4, 64]
const FOG = 0.002; // [0.0015, 0.05]
const PAINT = vec3f(0.6, 0.05, 0.02); // [color]

fn pawn(p: vec3f) -> f32 {
    let base = hsCylinder(p, 0.6, 0.16) - 0.05;
    let body = hsCone(p - vec3f(0.0, 1.05, 0.0), 0.42, 0.95);
    let collar = hsCylinder(p - vec3f(0.0, 1.35, 0.0), 0.33, 0.01) - 0.04;
    let head = hsSphere(p - vec3f(0.0, 1.74, 0.0), 0.34);
    let solid = min(hsSmoothMin(hsSmoothMin(base, body, 0.3), collar, 0.15), head);
    return max(solid, -p.y);
}

fn hsScene(p: vec3f) -> vec2f {
    let q = vec3f(hsRepeatLimited(p.x + 8.0, 2.0, 4.0), p.yz);
    let hop = 0.5 * abs(sin(1.5 * iTime));
    return vec2f(min(pawn(q), pawn(p - vec3f(0.0, hop, -2.0))), 1.0);
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let angles = hsMouseAngles(iMouse, iResolution.xy, vec2f(0.9, 0.14));
    let camera = hsOrbit(vec3f(0.0, 1.0, 0.0), 6.0, angles);
    let ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    let toSun = hsDirection(-0.7, SUN_HEIGHT);
    let hit = hsMarch(ray, 60.0);
    if hit.status == HS_MISS { return hsAces(hsSky(ray.direction, toSun)); }

    let p = hit.position;
    let normal = hsNormal(p);
    let square = hsChecker(p.xz / 2.0 + 0.5, 0.0005 * hit.distance * hit.distance);
    var material = hsMatte(mix(vec3f(0.3, 0.26, 0.22), vec3f(0.6, 0.52, 0.42), square));
    if hit.material == 1.0 { material = hsPlastic(PAINT, 120.0); }

    let sun = hsDirectionalLight(toSun, 1.6 * hsSunlight(toSun));
    var direct = hsShade(material, sun, normal, -ray.direction);
    var ambient = material.ambient * hsSkyLight(normal, toSun);
    direct *= hsSoftShadow(p, normal, sun, SHARPNESS);
    ambient *= hsOcclusion(p, normal, 0.6);
    let fog = hsFogExp2(hit.distance, FOG);
    return hsAces(mix(direct + ambient, hsHaze(ray.direction, toSun), fog));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    return hsDisplay(hsAntialias(fragCoord, 10), fragCoord);
}
