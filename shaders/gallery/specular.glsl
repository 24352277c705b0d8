// Highlights by Lambert (none), Phong and Blinn-Phong from the top row down, shinier toward the right.
#include <halfshade/antialias>
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/light>
#include <halfshade/text>

const float SHININESS = 4.0; // [1, 32]
const float STRENGTH = 1.2; // [0, 4]
const vec3 LAMP = vec3(1.0, 0.85, 0.65); // [color]

const float RADIUS = 0.42;

// The pixels from one disc to the next.
float spacing() {
    return min(iResolution.x / 6.6, iResolution.y / 3.6);
}

// The pixel at the centre of the middle disc. It leaves room for labels on the left and below.
vec2 middle() {
    return 0.5 * iResolution.xy + spacing() * vec2(0.55, 0.12);
}

float shininessOf(float column) {
    return SHININESS * pow(3.0, column + 2.0);
}

vec3 hsPixel(vec2 fragCoord) {
    // A grid of five by three discs, each shaded as a sphere seen from far away. Nothing is marched.
    vec2 p = (fragCoord - middle()) / spacing();
    vec2 cell = clamp(floor(p + 0.5), vec2(-2.0, -1.0), vec2(2.0, 1.0));
    vec2 disc = (p - cell) / RADIUS;

    vec2 aim = vec2(0.8 * cos(0.5 * iTime + 1.0), 0.8 * sin(0.5 * iTime + 1.0));
    if (iMouse.z > 0.0) aim = 2.0 * hsScreen(iMouse.xy, iResolution.xy);
    vec3 toLight = normalize(vec3(aim, 0.8));

    // Outside the disc the square root below would be NaN.
    float inside = 1.0 - dot(disc, disc);
    if (inside <= 0.0) return vec3(0.016, 0.019, 0.028) * exp(0.25 * dot(p, toLight.xy) - 0.06 * dot(p, p));
    vec3 normal = vec3(disc, sqrt(inside));
    vec3 toEye = vec3(0.0, 0.0, 1.0);

    // For the same exponent Blinn's highlight is about twice as wide as Phong's.
    float shininess = shininessOf(cell.x);
    float highlight = 0.0;
    if (cell.y == 0.0) highlight = hsPhong(normal, toLight, toEye, shininess);
    if (cell.y == -1.0) highlight = hsBlinnPhong(normal, toLight, toEye, shininess);

    vec3 paint = hsFromHsv(vec3(0.57 + 0.025 * cell.x, 0.96, 0.3));
    vec3 color = LAMP * hsLambert(normal, toLight) * (paint + STRENGTH * highlight);
    color += hsAmbient(hsMatte(paint), normal, vec3(0.12, 0.14, 0.2), vec3(0.04));
    return hsAces(color);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    // The labels have cells of their own in the grid: a column of names, and a row of numbers.
    vec2 cell = floor((fragCoord - middle()) / spacing() + 0.5);
    float height = ceil(0.16 * spacing());
    float top = cell.y == -2.0 ? -1.52 : cell.y + 0.08;
    float left = cell.x < -2.0 ? -3.55 : cell.x - 0.12;
    hsTextAt(fragCoord, floor(middle() + spacing() * vec2(left, top)), height);
    if (cell.x < -2.0) {
        if (cell.y == 1.0) { _L _a _m _b _e _r _t }
        if (cell.y == 0.0) { _P _h _o _n _g }
        if (cell.y == -1.0) { _B _l _i _n _n _MINUS _P _h _o _n _g }
        if (cell.y == -2.0) { _s _h _i _n _i _n _e _s _s }
    } else if (cell.y == -2.0 && cell.x <= 2.0) {
        hsFloat(shininessOf(cell.x), 0);
    }
    fragColor = hsDisplay(hsLabel(hsAntialias(fragCoord, 10)), fragCoord);
}
