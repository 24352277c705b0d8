// The library's shapes, and behind them the ways to join and cut two of them.
#define HS_GROUND 0.0
#define HS_PROBES 2
#include <halfshade/basics>
#include <halfshade/text>

const BLEND = 0.2; // [0, 0.5]
const SPIN = 0.3; // [0, 2]
const SHARPNESS = 16.0; // [8, 64]

const SPACING = 2.2;

// Shape number 0 to 11, which fits in a cube from -0.5 to 0.5, give or take.
fn shape(index: i32, p: vec3f) -> f32 {
    if index < 4 {
        if index == 0 { return hsSphere(p, 0.5); }
        if index == 1 { return hsRoundBox(p, vec3f(0.45, 0.5, 0.45), 0.06); }
        if index == 2 { return hsTorus(p.xzy - vec3f(0.0, 0.0, 0.05), 0.39, 0.16); }
        return hsCone(p, 0.5, 0.48) - 0.02;
    }
    if index < 8 {
        if index == 4 { return hsCylinder(p, 0.38, 0.47) - 0.03; }
        if index == 5 { return hsOctahedron(p - vec3f(0.0, 0.12, 0.0), 0.62); }
        if index == 6 { return hsCapsule(p, vec3f(-0.3, -0.25, 0.0), vec3f(0.3, 0.35, 0.0), 0.25); }
        return hsTorus(vec3f(p.x, hsRepeatLimited(p.y, 0.36, 1.0), p.z), 0.33, 0.14);
    }
    let box = hsRoundBox(p, vec3f(0.5), 0.02);
    if index == 8 { return hsSmoothMin(max(box, p.y + 0.15), hsSphere(p - vec3f(0.0, 0.25, 0.0), 0.35), 2.0 * BLEND); }
    if index == 9 { return max(box, -hsSphere(p, 0.63)); }
    if index == 10 { return max(box, hsSphere(p, 0.66)); }
    return hsSmoothMax(box, -hsSphere(p - vec3f(0.0, 0.4, 0.0), 0.36), BLEND);
}

// Only the shape in p's own cell of a grid is measured, so twelve cost little more than one.
fn hsScene(p: vec3f) -> vec2f {
    let cell = clamp(floor(vec2f(p.x, -p.z) / SPACING + vec2f(2.0, 1.5)), vec2f(0.0), vec2f(3.0, 2.0));
    let local = p - vec3f(SPACING * (cell.x - 1.5), 0.5, SPACING * (1.0 - cell.y));
    let index = cell.x + 4.0 * cell.y;
    var own = hsSphere(local, 0.87);
    if own < 0.4 { own = shape(i32(index), hsRotateY(local, SPIN * iTime - 0.4)); }
    // The shapes in neighbouring cells are not measured, so the distance must not exceed the gap to them.
    let border = abs(0.5 * SPACING - max(abs(local.x), abs(local.z)));
    return vec2f(min(own, max(border + 0.4, p.y - 1.2)), index + 1.0);
}

// From red in front, through gold and green, to blue at the back.
fn paint(index: f32) -> vec3f {
    return hsFromHsv(vec3f(0.056 * index - 0.05 * sin(0.57 * index), 0.92, 0.65 - 0.028 * index));
}

fn camera() -> HsCamera {
    return hsOrbit(vec3f(0.0, 0.0, 0.25), 9.5, hsMouseAngles(iMouse, iResolution.xy, vec2f(0.0, 1.0)));
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let ray = hsCameraRay(camera(), fragCoord, iResolution.xy);
    let toSun = hsDirection(-1.1, 0.7);
    let hit = hsMarch(ray, 50.0);
    if hit.status == HS_MISS { return hsAces(hsSky(ray.direction, toSun)); }

    let p = hit.position;
    let normal = hsNormal(p);
    var material = hsMatte(vec3f(0.42, 0.38, 0.33) * (0.4 + 0.6 * exp(-0.03 * dot(p, p))));
    if hit.material > 0.0 { material = hsPlastic(paint(hit.material - 1.0), 70.0); }
    var sun = hsDirectionalLight(toSun, hsSunlight(toSun));
    sun.distance = 2.2; // After this distance, a shadow ray is above all the shapes.
    var color = hsShade(material, sun, normal, -ray.direction) * hsSoftShadow(p, normal, sun, SHARPNESS);
    color += material.ambient * hsSkyLight(normal, toSun) * hsOcclusion(p, normal, 0.4);
    return hsAces(mix(color, hsHaze(ray.direction, toSun), hsFogSmooth(hit.distance, 10.0, 50.0)));
}

fn writeName(index: i32) {
    if index == 0 { _s _p _h _e _r _e }
    if index == 1 { _r _o _u _n _d _SPACE _b _o _x }
    if index == 2 { _t _o _r _u _s }
    if index == 3 { _c _o _n _e }
    if index == 4 { _c _y _l _i _n _d _e _r }
    if index == 5 { _o _c _t _a _h _e _d _r _o _n }
    if index == 6 { _c _a _p _s _u _l _e }
    if index == 7 { _r _e _p _e _a _t }
    if index == 8 { _s _m _o _o _t _h _SPACE _u _n _i _o _n }
    if index == 9 { _s _u _b _t _r _a _c _t }
    if index == 10 { _i _n _t _e _r _s _e _c _t }
    if index == 11 { _s _m _o _o _t _h _SPACE _s _u _b _t _r _a _c _t }
}

// Each shape's name hangs below its foot. A pixel writes only the name that is nearest to it.
fn writeNearestName(fragCoord: vec2f) {
    let toFront = -0.7 * camera().up * vec3f(1.0, 0.0, 1.0);
    var nearest = 0;
    var anchor = vec2f(HS_FAR);
    for (var i = 0; i < 12; i++) {
        let foot = SPACING * vec3f(f32(i % 4) - 1.5, 0.0, 1.0 - f32(i / 4));
        let pixel = hsProject(camera(), foot + toFront, iResolution.xy).xy;
        if distance(pixel, fragCoord) < distance(anchor, fragCoord) {
            nearest = i;
            anchor = pixel;
        }
    }
    // The name is written twice: once to measure it, and again to centre it.
    let height = ceil(0.85 * hsLabelHeight(iResolution.xy));
    hsTextAt(fragCoord, anchor, height);
    writeName(nearest);
    hsTextAt(fragCoord, floor(anchor - hsTextSize() * vec2f(0.5, 0.0)), height);
    writeName(nearest);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    writeNearestName(fragCoord);
    return hsDisplay(hsLabel(hsAntialias(fragCoord, 7)), fragCoord);
}
