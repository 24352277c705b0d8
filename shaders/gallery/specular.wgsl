// Highlights by Lambert (none), Phong and Blinn-Phong from the top row down, shinier toward the right.
#include <halfshade/antialias>
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/light>
#include <halfshade/text>

const SHININESS = 4.0; // [1, 32]
const STRENGTH = 1.2; // [0, 4]
const LAMP = vec3f(1.0, 0.85, 0.65); // [color]

const RADIUS = 0.42;

// The pixels from one disc to the next.
fn spacing() -> f32 {
    return min(iResolution.x / 6.6, iResolution.y / 3.6);
}

// The pixel at the centre of the middle disc. It leaves room for labels on the left and below.
fn middle() -> vec2f {
    return 0.5 * iResolution.xy + spacing() * vec2f(0.55, 0.12);
}

fn shininessOf(column: f32) -> f32 {
    return SHININESS * pow(3.0, column + 2.0);
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    // A grid of five by three discs, each shaded as a sphere seen from far away. Nothing is marched.
    let p = (fragCoord - middle()) / spacing();
    let cell = clamp(floor(p + 0.5), vec2f(-2.0, -1.0), vec2f(2.0, 1.0));
    let disc = (p - cell) / RADIUS;

    var aim = vec2f(0.8 * cos(0.5 * iTime + 1.0), 0.8 * sin(0.5 * iTime + 1.0));
    if iMouse.z > 0.0 { aim = 2.0 * hsScreen(iMouse.xy, iResolution.xy); }
    let toLight = normalize(vec3f(aim, 0.8));

    // Outside the disc the square root below would be NaN.
    let inside = 1.0 - dot(disc, disc);
    if inside <= 0.0 { return vec3f(0.016, 0.019, 0.028) * exp(0.25 * dot(p, toLight.xy) - 0.06 * dot(p, p)); }
    let normal = vec3f(disc, sqrt(inside));
    let toEye = vec3f(0.0, 0.0, 1.0);

    // For the same exponent Blinn's highlight is about twice as wide as Phong's.
    let shininess = shininessOf(cell.x);
    var highlight = 0.0;
    if cell.y == 0.0 { highlight = hsPhong(normal, toLight, toEye, shininess); }
    if cell.y == -1.0 { highlight = hsBlinnPhong(normal, toLight, toEye, shininess); }

    let paint = hsFromHsv(vec3f(0.57 + 0.025 * cell.x, 0.96, 0.3));
    var color = LAMP * hsLambert(normal, toLight) * (paint + STRENGTH * highlight);
    color += hsAmbient(hsMatte(paint), normal, vec3f(0.12, 0.14, 0.2), vec3f(0.04));
    return hsAces(color);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    // The labels have cells of their own in the grid: a column of names, and a row of numbers.
    let cell = floor((fragCoord - middle()) / spacing() + 0.5);
    let height = ceil(0.16 * spacing());
    let top = select(cell.y + 0.08, -1.52, cell.y == -2.0);
    let left = select(cell.x - 0.12, -3.55, cell.x < -2.0);
    hsTextAt(fragCoord, floor(middle() + spacing() * vec2f(left, top)), height);
    if cell.x < -2.0 {
        if cell.y == 1.0 { _L _a _m _b _e _r _t }
        if cell.y == 0.0 { _P _h _o _n _g }
        if cell.y == -1.0 { _B _l _i _n _n _MINUS _P _h _o _n _g }
        if cell.y == -2.0 { _s _h _i _n _i _n _e _s _s }
    } else if cell.y == -2.0 && cell.x <= 2.0 {
        hsFloat(shininessOf(cell.x), 0);
    }
    return hsDisplay(hsLabel(hsAntialias(fragCoord, 10)), fragCoord);
}
