// Moonlight, three lamps and a spotlight with a patterned mask, each with its own shadow, summed.
#define HS_GROUND 0.0
#define HS_PROBES 2
#include <halfshade/basics>

const LAMPS = 3; // [0, 8]
const RANGE = 6.5; // [2, 12]
const BEAM = 0.3; // [0.1, 0.8]
const SHARPNESS = 24.0; // [8, 64]

const SPOT_AT = vec3f(0.8, 6.0, 1.6);

fn hsScene(p: vec3f) -> vec2f {
    // Mirrors make eight pillars out of one.
    let q = abs(p.xz);
    let pillar = vec3f(min(q.x, q.y) - 0.96, p.y, max(q.x, q.y) - 2.31);
    let stone = min(hsCylinder(pillar, 0.17, 1.0) - 0.03, hsSphere(p - vec3f(0.0, 0.45, 0.0), 0.45));
    return vec2f(stone, 1.0);
}

fn lampAt(index: i32) -> vec3f {
    let angle = 0.3 * iTime + HS_TAU * f32(index) / f32(LAMPS);
    return hsRotateY(vec3f(0.0, 1.3, 1.6), angle);
}

fn lampColor(index: i32) -> vec3f {
    return 4.0 * hsFromHsv(vec3f(0.56 + 0.25 * f32(index), 0.94, 1.0));
}

// The mask on the spotlight: a rose window, turning slowly.
fn roseWindow(uv: vec2f) -> f32 {
    let petal = hsRepeatAround(hsRotateY(vec3f(uv.x, 0.0, uv.y), 0.1 * iTime), 12.0);
    let bar = hsCapsule(petal, vec3f(0.0, 0.0, 0.42), vec3f(0.0, 0.0, 0.62), 0.075);
    let pane = min(bar, hsSphere(petal - vec3f(0.0, 0.0, 0.83), 0.085));
    return 1.0 - smoothstep(-0.015, 0.015, min(pane, length(uv) - 0.29));
}

// Light number `index` as p receives it: the moon, the spotlight, then the lamps.
fn lightAt(p: vec3f, index: i32) -> HsLight {
    if index == 0 { return HsLight(hsDirection(-2.0, 0.7), 2.0, vec3f(0.02, 0.035, 0.08)); }
    if index == 1 {
        let axis = normalize(vec3f(0.0, 0.3, 0.0) - SPOT_AT);
        var spot = hsSpotLight(hsPointLight(p, SPOT_AT, vec3f(110.0, 90.0, 60.0), 20.0), axis, 0.9 * BEAM, BEAM);
        spot.color *= roseWindow(hsCookie(spot, axis, BEAM));
        return spot;
    }
    return hsPointLight(p, lampAt(index - 2), lampColor(index - 2), RANGE);
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let camera = hsOrbit(vec3f(0.0, 0.0, 0.4), 9.0, hsMouseAngles(iMouse, iResolution.xy, vec2f(0.0, 0.7)));
    let ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    let night = vec3f(0.008, 0.012, 0.03);
    let hit = hsMarch(ray, 30.0);
    var color = night;
    if hit.status != HS_MISS {
        let p = hit.position;
        let normal = hsNormal(p);
        let material = hsPlastic(vec3f(0.3 + 0.3 * hit.material), 40.0);
        color = hsAmbient(material, normal, 2.0 * night, night); // Ambient light is added only once.
        for (var i = 0; i < 2 + LAMPS; i++) {
            let light = lightAt(p, i);
            // The shadow is the expensive part, so skip it where the light does not reach.
            if hsLuminance(light.color) > 0.0 {
                color += hsShade(material, light, normal, -ray.direction) * hsSoftShadow(p, normal, light, SHARPNESS);
            }
        }
        color = mix(color, night, hsFogSmooth(hit.distance, 10.0, 30.0));
    }
    for (var i = 0; i < LAMPS; i++) {
        if hsRaySphere(ray, lampAt(i), 0.04).x < hit.distance { color = 2.0 * lampColor(i); }
        color += 0.0008 * lampColor(i) * hsHalo(ray, hit.distance, lampAt(i));
    }
    return hsAces(color);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    return hsDisplay(hsAntialias(fragCoord, 6), fragCoord);
}
