// One image too bright for a screen, three ways: clipped, by Reinhard's curve, and by the ACES fit.
#define HS_GROUND 0.0
#include <halfshade/basics>
#include <halfshade/text>

const STOPS = 0.0; // [-4, 4]

fn hsScene(p: vec3f) -> vec2f {
    return vec2f(hsSphere(p - vec3f(0.0, 1.0, 0.0), 1.0), 1.0);
}

fn toneMap(curve: i32, color: vec3f) -> vec3f {
    if curve == 0 { return min(hsWatch(color), vec3f(1.0)); }
    if curve == 1 { return hsReinhard(color); }
    return hsAces(color);
}

// The light that arrives along a ray, with no upper limit.
fn radiance(ray: HsRay) -> vec3f {
    let hit = hsMarch(ray, 25.0);
    let normal = hsNormal(hit.position);
    let material = hsPlastic(vec3f(0.3 + 0.3 * hit.material), 50.0);
    let seen = 1.0 - hsFogSmooth(hit.distance, 8.0, 25.0);
    var color = vec3f(0.008, 0.01, 0.02);
    let ambient = hsAmbient(material, normal, vec3f(0.0), vec3f(0.2, 0.13, 0.14));
    color += seen * ambient * hsOcclusion(hit.position, normal, 0.6);
    for (var i = 0; i < 2; i++) {
        let lampAt = hsRotateY(vec3f(0.0, 2.5 - 1.7 * f32(i), 1.6), 0.4 * sin(0.5 * iTime) - 1.1 + 1.7 * f32(i));
        let power = select(vec3f(0.5, 2.0, 6.0), vec3f(14.0, 4.5, 1.2), i == 0);
        let lamp = hsPointLight(hit.position, lampAt, power, 10.0);
        let shadow = hsSoftShadow(hit.position, normal, lamp, 8.0);
        color += seen * shadow * hsShade(material, lamp, normal, -ray.direction);
        color += 0.0012 * power * hsHalo(ray, hit.distance, lampAt);
    }
    return color;
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let size = iResolution.xy / vec2f(3.0, 1.0);
    let panel = hsPanel(fragCoord, iResolution.xy, vec2f(3.0, 1.0));
    if panel.z > 0.0 && panel.x < 2.0 { return vec3f(0.0); }

    // Along the bottom, white and three colours climb from 1/32 to 32 times the screen's brightest.
    let uv = panel.xy / size;
    if uv.y < 0.12 {
        let row = floor(max(uv.y, 0.0) / 0.03);
        let tint = hsFromHsv(vec3f(0.28 * row - 0.23, 0.92 * min(row, 1.0), 1.0));
        return toneMap(i32(panel.z), exp2(10.0 * uv.x - 5.0) * tint);
    }
    let camera = hsOrbit(vec3f(0.0, 0.9, 0.0), 6.5, hsMouseAngles(iMouse, iResolution.xy, vec2f(0.0, 0.3)));
    // The curve comes last, after all the lights are summed.
    return toneMap(i32(panel.z), exp2(STOPS) * radiance(hsCameraRay(camera, panel.xy, size)));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let panel = i32(hsPanel(fragCoord, iResolution.xy, vec2f(3.0, 1.0)).z);
    hsCaption(fragCoord, iResolution.xy, vec2f(3.0, 1.0));
    if panel == 0 { _c _l _i _p _p _e _d }
    if panel == 1 { _R _e _i _n _h _a _r _d }
    if panel == 2 { _A _C _E _S }
    return hsDisplay(hsLabel(hsAntialias(fragCoord, 10)), fragCoord);
}
