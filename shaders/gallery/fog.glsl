// Eight fogs and their graphs: linear, exp, exp squared, exp cubed; smooth, distance squared, power, height.
#define HS_GROUND 0.0
#include <halfshade/basics>
#include <halfshade/text>

const int MODEL = -1; // [-1, 7]
const float THICKNESS = 1.0; // [0.5, 4]
const float EXPONENT = 0.6; // [0.2, 4]
const vec3 MIST = vec3(0.36, 0.47, 0.54); // [color]

const float FAR = 60.0;

// The amount of fog at distance z. Set MODEL to one of these numbers to fill the canvas with it.
float fog(int model, HsRay ray, float z) {
    float far = 30.0 / THICKNESS;
    if (model == 0) return hsFogLinear(z, 2.0, far);
    if (model == 1) return hsFogExp(z, 0.08 * THICKNESS);
    if (model == 2) return hsFogExp2(z, 0.005 * THICKNESS);
    if (model == 3) return hsFogExp3(z, 0.0002 * THICKNESS);
    if (model == 4) return hsFogSmooth(z, 2.0, far);
    if (model == 5) return hsFogSquared(z, far);
    if (model == 6) return hsFogPower(z, far, EXPONENT);
    return hsFogHeight(ray, z, 0.5 * THICKNESS, 1.6);
}

// An endless row of gates.
vec2 hsScene(vec3 p) {
    vec3 q = vec3(abs(p.x), p.y, hsRepeat(p.z, 3.0));
    float post = length(q.xz - vec2(1.3, 0.0)) - 0.15;
    float beam = hsBox(q - vec3(0.0, 3.0, 0.0), vec3(1.8, 0.1, 0.14)) - 0.02;
    return vec2(min(max(post, p.y - 3.0), beam), 1.0);
}

vec3 hsPixel(vec2 fragCoord) {
    vec2 grid = MODEL < 0 ? vec2(4.0, 2.0) : vec2(1.0);
    vec2 size = iResolution.xy / grid;
    vec3 panel = hsPanel(fragCoord, iResolution.xy, grid);
    int model = MODEL < 0 ? int(panel.z) : MODEL;
    vec2 margin = min(panel.xy, size - panel.xy);
    if (MODEL < 0 && min(margin.x, margin.y) < 1.0) return vec3(0.01);

    vec3 eye = vec3(0.5, 1.5, -3.0 * fract(0.15 * iTime + 0.3));
    HsRay ray = hsCameraRay(hsLookAt(eye, eye + vec3(-0.1, 0.0, -1.0), vec3(0.0, 1.0, 0.0), 0.9), panel.xy, size);
    HsHit hit = hsMarch(ray, FAR);
    vec3 color = mix(MIST, MIST * vec3(0.25, 0.4, 0.55), smoothstep(0.0, 0.6, ray.direction.y));
    if (hit.status != HS_MISS) {
        vec3 normal = hsNormal(hit.position);
        float square = hsChecker(hit.position.xz, 0.002 * hit.distance * hit.distance);
        HsMaterial material = hsMatte(vec3(0.04, 0.06, 0.05) * (1.0 + square));
        if (hit.material == 1.0) material = hsPlastic(vec3(0.5, 0.035, 0.015), 30.0);
        vec3 lit = hsShade(material, hsDirectionalLight(vec3(-0.7, 0.5, 0.4), vec3(0.8)), normal, -ray.direction);
        lit += hsAmbient(material, normal, 0.6 * MIST, 0.1 * MIST);
        color = mix(lit, color, max(fog(model, ray, hit.distance), hsFogSmooth(hit.distance, 0.6 * FAR, FAR)));
    }

    // The graph: the amount of fog from 0 to 1, for a level ray from 0 to 40 units long.
    vec2 plot = (panel.xy / size - vec2(0.06, 0.05)) / vec2(0.3, 0.13);
    if (min(plot.x, plot.y) > 0.0 && max(plot.x, plot.y) < 1.0) {
        float amount = fog(model, HsRay(eye, vec3(0.0, 0.0, -1.0)), 40.0 * plot.x);
        color = plot.y < amount ? vec3(1.0, 0.5, 0.15) : 0.25 * color;
    }
    return hsAces(color);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 grid = MODEL < 0 ? vec2(4.0, 2.0) : vec2(1.0);
    int model = MODEL < 0 ? int(hsPanel(fragCoord, iResolution.xy, grid).z) : MODEL;
    hsCaption(fragCoord, iResolution.xy, grid);
    if (model == 0) { _l _i _n _e _a _r }
    if (model == 1) { _e _x _p }
    if (model == 2) { _e _x _p _SPACE _s _q _u _a _r _e _d }
    if (model == 3) { _e _x _p _SPACE _c _u _b _e _d }
    if (model == 4) { _s _m _o _o _t _h }
    if (model == 5) { _d _i _s _t _a _n _c _e _SPACE _s _q _u _a _r _e _d }
    if (model == 6) { _p _o _w _e _r }
    if (model == 7) { _h _e _i _g _h _t }
    fragColor = hsDisplay(hsLabel(hsAntialias(fragCoord, 10)), fragCoord);
}
