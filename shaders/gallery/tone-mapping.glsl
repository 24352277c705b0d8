// One image too bright for a screen, three ways: clipped, by Reinhard's curve, and by the ACES fit.
#define HS_GROUND 0.0
#include <halfshade/basics>
#include <halfshade/text>

const float STOPS = 0.0; // [-4, 4]

vec2 hsScene(vec3 p) {
    return vec2(hsSphere(p - vec3(0.0, 1.0, 0.0), 1.0), 1.0);
}

vec3 toneMap(int curve, vec3 color) {
    if (curve == 0) return min(hsWatch(color), vec3(1.0));
    if (curve == 1) return hsReinhard(color);
    return hsAces(color);
}

// The light that arrives along a ray, with no upper limit.
vec3 radiance(HsRay ray) {
    HsHit hit = hsMarch(ray, 25.0);
    vec3 normal = hsNormal(hit.position);
    HsMaterial material = hsPlastic(vec3(0.3 + 0.3 * hit.material), 50.0);
    float seen = 1.0 - hsFogSmooth(hit.distance, 8.0, 25.0);
    vec3 color = vec3(0.008, 0.01, 0.02);
    vec3 ambient = hsAmbient(material, normal, vec3(0.0), vec3(0.2, 0.13, 0.14));
    color += seen * ambient * hsOcclusion(hit.position, normal, 0.6);
    for (int i = 0; i < 2; i++) {
        vec3 lampAt = hsRotateY(vec3(0.0, 2.5 - 1.7 * float(i), 1.6), 0.4 * sin(0.5 * iTime) - 1.1 + 1.7 * float(i));
        vec3 power = i == 0 ? vec3(14.0, 4.5, 1.2) : vec3(0.5, 2.0, 6.0);
        HsLight lamp = hsPointLight(hit.position, lampAt, power, 10.0);
        float shadow = hsSoftShadow(hit.position, normal, lamp, 8.0);
        color += seen * shadow * hsShade(material, lamp, normal, -ray.direction);
        color += 0.0012 * power * hsHalo(ray, hit.distance, lampAt);
    }
    return color;
}

vec3 hsPixel(vec2 fragCoord) {
    vec2 size = iResolution.xy / vec2(3.0, 1.0);
    vec3 panel = hsPanel(fragCoord, iResolution.xy, vec2(3.0, 1.0));
    if (panel.z > 0.0 && panel.x < 2.0) return vec3(0.0);

    // Along the bottom, white and three colours climb from 1/32 to 32 times the screen's brightest.
    vec2 uv = panel.xy / size;
    if (uv.y < 0.12) {
        float row = floor(max(uv.y, 0.0) / 0.03);
        vec3 tint = hsFromHsv(vec3(0.28 * row - 0.23, 0.92 * min(row, 1.0), 1.0));
        return toneMap(int(panel.z), exp2(10.0 * uv.x - 5.0) * tint);
    }
    HsCamera camera = hsOrbit(vec3(0.0, 0.9, 0.0), 6.5, hsMouseAngles(iMouse, iResolution.xy, vec2(0.0, 0.3)));
    // The curve comes last, after all the lights are summed.
    return toneMap(int(panel.z), exp2(STOPS) * radiance(hsCameraRay(camera, panel.xy, size)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    int panel = int(hsPanel(fragCoord, iResolution.xy, vec2(3.0, 1.0)).z);
    hsCaption(fragCoord, iResolution.xy, vec2(3.0, 1.0));
    if (panel == 0) { _c _l _i _p _p _e _d }
    if (panel == 1) { _R _e _i _n _h _a _r _d }
    if (panel == 2) { _A _C _E _S }
    fragColor = hsDisplay(hsLabel(hsAntialias(fragCoord, 10)), fragCoord);
}
