// The library's shapes, and behind them the ways to join and cut two of them.
#define HS_GROUND 0.0
#define HS_PROBES 2
#include <halfshade/basics>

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
    // The shapes next door go unmeasured, so never promise more room than lies between here and them.
    let border = abs(0.5 * SPACING - max(abs(local.x), abs(local.z)));
    return vec2f(min(own, max(border + 0.4, p.y - 1.2)), index + 1.0);
}

// From red in front, through gold and green, to blue at the back.
fn paint(index: f32) -> vec3f {
    return hsFromHsv(vec3f(0.056 * index - 0.05 * sin(0.57 * index), 0.92, 0.65 - 0.028 * index));
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let camera = hsOrbit(vec3f(0.0, 0.1, 0.35), 8.8, hsMouseAngles(iMouse, iResolution.xy, vec2f(0.0, 0.72)));
    let ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    let toSun = hsDirection(-1.1, 0.7);
    let hit = hsMarch(ray, 50.0);
    if hit.status == HS_MISS { return hsAces(hsSky(ray.direction, toSun)); }

    let p = hit.position;
    let normal = hsNormal(p);
    var material = hsMatte(vec3f(0.42, 0.38, 0.33) * (0.4 + 0.6 * exp(-0.03 * dot(p, p))));
    if hit.material > 0.0 { material = hsPlastic(paint(hit.material - 1.0), 70.0); }
    var sun = hsDirectionalLight(toSun, hsSunlight(toSun));
    sun.distance = 2.2; // By then a shadow ray is above all the shapes.
    var color = hsShade(material, sun, normal, -ray.direction) * hsSoftShadow(p, normal, sun, SHARPNESS);
    color += material.ambient * hsSkyLight(normal, toSun) * hsOcclusion(p, normal, 0.4);
    return hsAces(mix(color, hsHaze(ray.direction, toSun), hsFogSmooth(hit.distance, 10.0, 50.0)));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    return hsDisplay(hsAntialias(fragCoord, 7), fragCoord);
}
