// A ray toward the lamp decides each shadow. On the left it starts on the surface, and speckles it with acne.
#define HS_GROUND -0.2
#include <halfshade/basics>
#include <halfshade/text>

const float OFFSET = 0.01; // [0, 0.5]
const float SHADOW_FLOOR = 0.04; // [0, 1]
const float LAMP_HEIGHT = 4.4; // [1, 8]

vec2 hsScene(vec3 p) {
    vec2 ring = vec2(hsTorus((p - vec3(-0.7, 1.0, 0.0)).xzy, 0.8, 0.2), 1.0);
    vec2 ball = vec2(hsSphere(p - vec3(0.8, 0.5, 0.8), 0.5), 2.0);
    vec2 plinth = vec2(max(length(p.xz - vec2(0.2, -0.4)) - 2.0, p.y), 3.0);
    return hsUnion(hsUnion(ring, ball), plinth);
}

vec3 hsPixel(vec2 fragCoord) {
    vec2 size = vec2(0.5, 1.0) * iResolution.xy;
    vec3 panel = hsPanel(fragCoord, iResolution.xy, vec2(2.0, 1.0));
    if (abs(fragCoord.x - size.x) < 1.0) return vec3(0.005);
    HsCamera camera = hsOrbit(vec3(0.15, 0.4, -0.3), 6.8, hsMouseAngles(iMouse, iResolution.xy, vec2(0.55, 0.68)));
    HsRay ray = hsCameraRay(camera, panel.xy, size);
    vec3 dusk = vec3(0.02, 0.035, 0.07);
    HsHit hit = hsMarch(ray, 14.0);
    if (hit.status == HS_MISS) return hsAces(dusk);

    vec3 p = hit.position;
    vec3 normal = hsNormal(p);
    HsMaterial material = hsMatte(hit.material == 3.0 ? vec3(0.5, 0.46, 0.4) : vec3(0.08, 0.1, 0.14));
    if (hit.material == 1.0) material = hsPlastic(vec3(0.7, 0.1, 0.04), 80.0);
    if (hit.material == 2.0) material = hsPlastic(vec3(0.03, 0.3, 0.4), 80.0);

    // Rounding leaves a hit a hair inside or outside its surface. From inside, the surface shadows itself.
    float offset = panel.z == 0.0 ? 0.0 : OFFSET;
    // The shadow ray ends at the lamp, since nothing beyond it can cast a shadow.
    vec3 lampAt = vec3(-1.8 + 0.8 * sin(0.5 * iTime - 1.0), LAMP_HEIGHT, 2.4);
    HsLight lamp = hsPointLight(p, lampAt, vec3(30.0, 23.0, 15.0), 16.0);
    float shadow = hsShadowFloor(hsHardShadow(p, normal, lamp, offset), SHADOW_FLOOR);

    // The shadow dims the lamp alone: ambient light still reaches it.
    vec3 color = hsShade(material, lamp, normal, -ray.direction) * shadow;
    color += hsAmbient(material, normal, 2.5 * dusk, vec3(0.12, 0.09, 0.06)) * hsOcclusion(p, normal, 0.6);
    return hsAces(mix(color, dusk, hsFogSmooth(hit.distance, 6.0, 14.0)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    int panel = int(hsPanel(fragCoord, iResolution.xy, vec2(2.0, 1.0)).z);
    hsCaption(fragCoord, iResolution.xy, vec2(2.0, 1.0));
    if (panel == 0) { _n _o _SPACE _o _f _f _s _e _t _COLON _SPACE _a _c _n _e }
    if (panel == 1) { _o _f _f _s _e _t _SPACE hsFloat(OFFSET, 3); }
    fragColor = hsDisplay(hsLabel(hsAntialias(fragCoord, 8)), fragCoord);
}
