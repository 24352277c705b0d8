// Moonlight, three lamps and a spotlight with a patterned mask, each with its own shadow, summed.
#define HS_GROUND 0.0
#define HS_PROBES 2
#include <halfshade/basics>

const int LAMPS = 3; // [0, 8]
const float RANGE = 6.5; // [2, 12]
const float BEAM = 0.3; // [0.1, 0.8]
const float SHARPNESS = 24.0; // [8, 64]

const vec3 SPOT_AT = vec3(0.8, 6.0, 1.6);

vec2 hsScene(vec3 p) {
    // Mirrors make eight pillars out of one.
    vec2 q = abs(p.xz);
    vec3 pillar = vec3(min(q.x, q.y) - 0.96, p.y, max(q.x, q.y) - 2.31);
    float stone = min(hsCylinder(pillar, 0.17, 1.0) - 0.03, hsSphere(p - vec3(0.0, 0.45, 0.0), 0.45));
    return vec2(stone, 1.0);
}

vec3 lampAt(int index) {
    float angle = 0.3 * iTime + HS_TAU * float(index) / float(LAMPS);
    return hsRotateY(vec3(0.0, 1.3, 1.6), angle);
}

vec3 lampColor(int index) {
    return 4.0 * hsFromHsv(vec3(0.56 + 0.25 * float(index), 0.94, 1.0));
}

// The mask on the spotlight: a rose window, turning slowly.
float roseWindow(vec2 uv) {
    vec3 petal = hsRepeatAround(hsRotateY(vec3(uv.x, 0.0, uv.y), 0.1 * iTime), 12.0);
    float bar = hsCapsule(petal, vec3(0.0, 0.0, 0.42), vec3(0.0, 0.0, 0.62), 0.075);
    float pane = min(bar, hsSphere(petal - vec3(0.0, 0.0, 0.83), 0.085));
    return 1.0 - smoothstep(-0.015, 0.015, min(pane, length(uv) - 0.29));
}

// Light number `index` as p receives it: the moon, the spotlight, then the lamps.
HsLight lightAt(vec3 p, int index) {
    if (index == 0) return HsLight(hsDirection(-2.0, 0.7), 2.0, vec3(0.02, 0.035, 0.08));
    if (index == 1) {
        vec3 axis = normalize(vec3(0.0, 0.3, 0.0) - SPOT_AT);
        HsLight spot = hsSpotLight(hsPointLight(p, SPOT_AT, vec3(110.0, 90.0, 60.0), 20.0), axis, 0.9 * BEAM, BEAM);
        spot.color *= roseWindow(hsCookie(spot, axis, BEAM));
        return spot;
    }
    return hsPointLight(p, lampAt(index - 2), lampColor(index - 2), RANGE);
}

vec3 hsPixel(vec2 fragCoord) {
    HsCamera camera = hsOrbit(vec3(0.0, 0.0, 0.4), 9.0, hsMouseAngles(iMouse, iResolution.xy, vec2(0.0, 0.7)));
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    vec3 night = vec3(0.008, 0.012, 0.03);
    HsHit hit = hsMarch(ray, 30.0);
    vec3 color = night;
    if (hit.status != HS_MISS) {
        vec3 p = hit.position;
        vec3 normal = hsNormal(p);
        HsMaterial material = hsPlastic(vec3(0.3 + 0.3 * hit.material), 40.0);
        color = hsAmbient(material, normal, 2.0 * night, night); // Ambient light is added only once.
        for (int i = 0; i < 2 + LAMPS; i++) {
            HsLight light = lightAt(p, i);
            // The shadow is the expensive part, so skip it where the light does not reach.
            if (hsLuminance(light.color) > 0.0) {
                color += hsShade(material, light, normal, -ray.direction) * hsSoftShadow(p, normal, light, SHARPNESS);
            }
        }
        color = mix(color, night, hsFogSmooth(hit.distance, 10.0, 30.0));
    }
    for (int i = 0; i < LAMPS; i++) {
        if (hsRaySphere(ray, lampAt(i), 0.04).x < hit.distance) color = 2.0 * lampColor(i);
        color += 0.0008 * lampColor(i) * hsHalo(ray, hit.distance, lampAt(i));
    }
    return hsAces(color);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = hsDisplay(hsAntialias(fragCoord, 6), fragCoord);
}
