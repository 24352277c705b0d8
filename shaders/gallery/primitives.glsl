// The library's shapes, and behind them the ways to join and cut two of them.
#define HS_GROUND 0.0
#define HS_PROBES 2
#include <halfshade/basics>
#include <halfshade/text>

const float BLEND = 0.2; // [0, 0.5]
const float SPIN = 0.3; // [0, 2]
const float SHARPNESS = 16.0; // [8, 64]

const float SPACING = 2.2;

// Shape number 0 to 11, which fits in a cube from -0.5 to 0.5, give or take.
float shape(int index, vec3 p) {
    if (index < 4) {
        if (index == 0) return hsSphere(p, 0.5);
        if (index == 1) return hsRoundBox(p, vec3(0.45, 0.5, 0.45), 0.06);
        if (index == 2) return hsTorus(p.xzy - vec3(0.0, 0.0, 0.05), 0.39, 0.16);
        return hsCone(p, 0.5, 0.48) - 0.02;
    }
    if (index < 8) {
        if (index == 4) return hsCylinder(p, 0.38, 0.47) - 0.03;
        if (index == 5) return hsOctahedron(p - vec3(0.0, 0.12, 0.0), 0.62);
        if (index == 6) return hsCapsule(p, vec3(-0.3, -0.25, 0.0), vec3(0.3, 0.35, 0.0), 0.25);
        return hsTorus(vec3(p.x, hsRepeatLimited(p.y, 0.36, 1.0), p.z), 0.33, 0.14);
    }
    float box = hsRoundBox(p, vec3(0.5), 0.02);
    if (index == 8) return hsSmoothMin(max(box, p.y + 0.15), hsSphere(p - vec3(0.0, 0.25, 0.0), 0.35), 2.0 * BLEND);
    if (index == 9) return max(box, -hsSphere(p, 0.63));
    if (index == 10) return max(box, hsSphere(p, 0.66));
    return hsSmoothMax(box, -hsSphere(p - vec3(0.0, 0.4, 0.0), 0.36), BLEND);
}

// Only the shape in p's own cell of a grid is measured, so twelve cost little more than one.
vec2 hsScene(vec3 p) {
    vec2 cell = clamp(floor(vec2(p.x, -p.z) / SPACING + vec2(2.0, 1.5)), vec2(0.0), vec2(3.0, 2.0));
    vec3 local = p - vec3(SPACING * (cell.x - 1.5), 0.5, SPACING * (1.0 - cell.y));
    float index = cell.x + 4.0 * cell.y;
    float own = hsSphere(local, 0.87);
    if (own < 0.4) own = shape(int(index), hsRotateY(local, SPIN * iTime - 0.4));
    // The shapes in neighbouring cells are not measured, so the distance must not exceed the gap to them.
    float border = abs(0.5 * SPACING - max(abs(local.x), abs(local.z)));
    return vec2(min(own, max(border + 0.4, p.y - 1.2)), index + 1.0);
}

// From red in front, through gold and green, to blue at the back.
vec3 paint(float index) {
    return hsFromHsv(vec3(0.056 * index - 0.05 * sin(0.57 * index), 0.92, 0.65 - 0.028 * index));
}

HsCamera camera() {
    return hsOrbit(vec3(0.0, 0.0, 0.25), 9.5, hsMouseAngles(iMouse, iResolution.xy, vec2(0.0, 1.0)));
}

vec3 hsPixel(vec2 fragCoord) {
    HsRay ray = hsCameraRay(camera(), fragCoord, iResolution.xy);
    vec3 toSun = hsDirection(-1.1, 0.7);
    HsHit hit = hsMarch(ray, 50.0);
    if (hit.status == HS_MISS) return hsAces(hsSky(ray.direction, toSun));

    vec3 p = hit.position;
    vec3 normal = hsNormal(p);
    HsMaterial material = hsMatte(vec3(0.42, 0.38, 0.33) * (0.4 + 0.6 * exp(-0.03 * dot(p, p))));
    if (hit.material > 0.0) material = hsPlastic(paint(hit.material - 1.0), 70.0);
    HsLight sun = hsDirectionalLight(toSun, hsSunlight(toSun));
    sun.distance = 2.2; // After this distance, a shadow ray is above all the shapes.
    vec3 color = hsShade(material, sun, normal, -ray.direction) * hsSoftShadow(p, normal, sun, SHARPNESS);
    color += material.ambient * hsSkyLight(normal, toSun) * hsOcclusion(p, normal, 0.4);
    return hsAces(mix(color, hsHaze(ray.direction, toSun), hsFogSmooth(hit.distance, 10.0, 50.0)));
}

void writeName(int index) {
    if (index == 0) { _s _p _h _e _r _e }
    if (index == 1) { _r _o _u _n _d _SPACE _b _o _x }
    if (index == 2) { _t _o _r _u _s }
    if (index == 3) { _c _o _n _e }
    if (index == 4) { _c _y _l _i _n _d _e _r }
    if (index == 5) { _o _c _t _a _h _e _d _r _o _n }
    if (index == 6) { _c _a _p _s _u _l _e }
    if (index == 7) { _r _e _p _e _a _t }
    if (index == 8) { _s _m _o _o _t _h _SPACE _u _n _i _o _n }
    if (index == 9) { _s _u _b _t _r _a _c _t }
    if (index == 10) { _i _n _t _e _r _s _e _c _t }
    if (index == 11) { _s _m _o _o _t _h _SPACE _s _u _b _t _r _a _c _t }
}

// Each shape's name hangs below its foot. A pixel writes only the name that is nearest to it.
void writeNearestName(vec2 fragCoord) {
    vec3 toFront = -0.7 * camera().up * vec3(1.0, 0.0, 1.0);
    int nearest = 0;
    vec2 anchor = vec2(HS_FAR);
    for (int i = 0; i < 12; i++) {
        vec3 foot = SPACING * vec3(float(i % 4) - 1.5, 0.0, 1.0 - float(i / 4));
        vec2 pixel = hsProject(camera(), foot + toFront, iResolution.xy).xy;
        if (distance(pixel, fragCoord) < distance(anchor, fragCoord)) {
            nearest = i;
            anchor = pixel;
        }
    }
    // The name is written twice: once to measure it, and again to centre it.
    float height = ceil(0.85 * hsLabelHeight(iResolution.xy));
    hsTextAt(fragCoord, anchor, height);
    writeName(nearest);
    hsTextAt(fragCoord, floor(anchor - hsTextSize() * vec2(0.5, 0.0)), height);
    writeName(nearest);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    writeNearestName(fragCoord);
    fragColor = hsDisplay(hsLabel(hsAntialias(fragCoord, 7)), fragCoord);
}
