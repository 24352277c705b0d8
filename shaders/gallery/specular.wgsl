// Highlights by Lambert (none), Phong and Blinn-Phong from the top row down, shinier toward the right.
#include <halfshade/antialias>
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/light>

const SHININESS = 4.0; // [1, 32]
const STRENGTH = 1.2; // [0, 4]
const LAMP = vec3f(1.0, 0.85, 0.65); // [color]

const RADIUS = 0.42;

fn hsPixel(fragCoord: vec2f) -> vec3f {
    // A grid of five by three discs, each shaded as a sphere seen from far away. Nothing is marched.
    let p = (fragCoord - 0.5 * iResolution.xy) / min(iResolution.x / 5.6, iResolution.y / 3.3);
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
    let shininess = SHININESS * pow(3.0, cell.x + 2.0);
    var highlight = 0.0;
    if cell.y == 0.0 { highlight = hsPhong(normal, toLight, toEye, shininess); }
    if cell.y == -1.0 { highlight = hsBlinnPhong(normal, toLight, toEye, shininess); }

    let paint = hsFromHsv(vec3f(0.57 + 0.025 * cell.x, 0.96, 0.3));
    var color = LAMP * hsLambert(normal, toLight) * (paint + STRENGTH * highlight);
    color += hsAmbient(hsMatte(paint), normal, vec3f(0.12, 0.14, 0.2), vec3f(0.04));
    return hsAces(color);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    return hsDisplay(hsAntialias(fragCoord, 10), fragCoord);
}
