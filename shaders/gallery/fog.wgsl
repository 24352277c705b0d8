// Eight fogs and their graphs: linear, exp, exp squared, exp cubed; smooth, distance squared, power, height.
#define HS_GROUND 0.0
#include <halfshade/basics>
#include <halfshade/text>

const MODEL = -1; // [-1, 7]
const THICKNESS = 1.0; // [0.5, 4]
const EXPONENT = 0.6; // [0.2, 4]
const MIST = vec3f(0.36, 0.47, 0.54); // [color]

const FAR = 60.0;

// The amount of fog at distance z. Set MODEL to one of these numbers to fill the canvas with it.
fn fog(model: i32, ray: HsRay, z: f32) -> f32 {
    let far = 30.0 / THICKNESS;
    if model == 0 { return hsFogLinear(z, 2.0, far); }
    if model == 1 { return hsFogExp(z, 0.08 * THICKNESS); }
    if model == 2 { return hsFogExp2(z, 0.005 * THICKNESS); }
    if model == 3 { return hsFogExp3(z, 0.0002 * THICKNESS); }
    if model == 4 { return hsFogSmooth(z, 2.0, far); }
    if model == 5 { return hsFogSquared(z, far); }
    if model == 6 { return hsFogPower(z, far, EXPONENT); }
    return hsFogHeight(ray, z, 0.5 * THICKNESS, 1.6);
}

// An endless row of gates.
fn hsScene(p: vec3f) -> vec2f {
    let q = vec3f(abs(p.x), p.y, hsRepeat(p.z, 3.0));
    let post = length(q.xz - vec2f(1.3, 0.0)) - 0.15;
    let beam = hsBox(q - vec3f(0.0, 3.0, 0.0), vec3f(1.8, 0.1, 0.14)) - 0.02;
    return vec2f(min(max(post, p.y - 3.0), beam), 1.0);
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let grid = select(vec2f(1.0), vec2f(4.0, 2.0), MODEL < 0);
    let size = iResolution.xy / grid;
    let panel = hsPanel(fragCoord, iResolution.xy, grid);
    let model = select(MODEL, i32(panel.z), MODEL < 0);
    let margin = min(panel.xy, size - panel.xy);
    if MODEL < 0 && min(margin.x, margin.y) < 1.0 { return vec3f(0.01); }

    let eye = vec3f(0.5, 1.5, -3.0 * fract(0.15 * iTime + 0.3));
    let ray = hsCameraRay(hsLookAt(eye, eye + vec3f(-0.1, 0.0, -1.0), vec3f(0.0, 1.0, 0.0), 0.9), panel.xy, size);
    let hit = hsMarch(ray, FAR);
    var color = mix(MIST, MIST * vec3f(0.25, 0.4, 0.55), smoothstep(0.0, 0.6, ray.direction.y));
    if hit.status != HS_MISS {
        let normal = hsNormal(hit.position);
        let square = hsChecker(hit.position.xz, 0.002 * hit.distance * hit.distance);
        var material = hsMatte(vec3f(0.04, 0.06, 0.05) * (1.0 + square));
        if hit.material == 1.0 { material = hsPlastic(vec3f(0.5, 0.035, 0.015), 30.0); }
        var lit = hsShade(material, hsDirectionalLight(vec3f(-0.7, 0.5, 0.4), vec3f(0.8)), normal, -ray.direction);
        lit += hsAmbient(material, normal, 0.6 * MIST, 0.1 * MIST);
        color = mix(lit, color, max(fog(model, ray, hit.distance), hsFogSmooth(hit.distance, 0.6 * FAR, FAR)));
    }

    // The graph: the amount of fog from 0 to 1, for a level ray from 0 to 40 units long.
    let plot = (panel.xy / size - vec2f(0.06, 0.05)) / vec2f(0.3, 0.13);
    if min(plot.x, plot.y) > 0.0 && max(plot.x, plot.y) < 1.0 {
        let amount = fog(model, HsRay(eye, vec3f(0.0, 0.0, -1.0)), 40.0 * plot.x);
        color = select(0.25 * color, vec3f(1.0, 0.5, 0.15), plot.y < amount);
    }
    return hsAces(color);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let grid = select(vec2f(1.0), vec2f(4.0, 2.0), MODEL < 0);
    let model = select(MODEL, i32(hsPanel(fragCoord, iResolution.xy, grid).z), MODEL < 0);
    hsCaption(fragCoord, iResolution.xy, grid);
    if model == 0 { _l _i _n _e _a _r }
    if model == 1 { _e _x _p }
    if model == 2 { _e _x _p _SPACE _s _q _u _a _r _e _d }
    if model == 3 { _e _x _p _SPACE _c _u _b _e _d }
    if model == 4 { _s _m _o _o _t _h }
    if model == 5 { _d _i _s _t _a _n _c _e _SPACE _s _q _u _a _r _e _d }
    if model == 6 { _p _o _w _e _r }
    if model == 7 { _h _e _i _g _h _t }
    return hsDisplay(hsLabel(hsAntialias(fragCoord, 10)), fragCoord);
}
