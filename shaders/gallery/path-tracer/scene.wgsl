// The room, and where a ray first meets it. Balls and boxes have exact answers, so nothing is marched.
#include <halfshade/ray>
#include <halfshade/surface>

const LEFT_WALL = vec3f(0.75, 0.16, 0.06); // [color]
const RIGHT_WALL = vec3f(0.06, 0.36, 0.5); // [color]
// A larger lamp gives the same light, with softer shadows.
const LAMP_SIZE = 0.8; // [0.1, 1.4]

const MATTE = 0;
const METAL = 1;
const GLASS = 2;
const LAMP = 3;

// The lamp is a square that faces down, just under the ceiling.
const LAMP_AT = vec3f(-0.5, 3.19, 0.2);

struct Surface {
    distance: f32,
    normal: vec3f, // The normal points out of the solid.
    color: vec3f,
    kind: i32,
}

// The nearer of a surface already found and a ball.
fn nearerBall(found: Surface, ray: HsRay, center: vec3f, radius: f32, color: vec3f, kind: i32) -> Surface {
    let span = hsRaySphere(ray, center, radius);
    let t = select(span.y, span.x, span.x > 0.0); // From inside, a ray meets the far side.
    if t >= found.distance { return found; }
    return Surface(t, normalize(hsAlong(ray, t) - center), color, kind);
}

// The nearer of a surface already found and a matte box.
fn nearerBox(found: Surface, ray: HsRay, center: vec3f, halfSize: vec3f, color: vec3f) -> Surface {
    let t = hsRayBox(ray, center, halfSize).x;
    if t <= 0.0 || t >= found.distance { return found; }
    // The face that was hit is the one to which the point is nearest.
    let local = hsAlong(ray, t) - center;
    let gap = abs(local) - halfSize;
    let normal = sign(local) * step(gap.yzx, gap) * step(gap.zxy, gap);
    return Surface(t, normalize(normal), color, MATTE);
}

// The first surface along a ray. If there is none, its distance is HS_FAR.
fn firstSurface(ray: HsRay) -> Surface {
    let up = vec3f(0.0, 1.0, 0.0);
    let white = vec3f(0.72, 0.7, 0.66);
    let toFloor = hsRayPlane(ray, up, 0.0);
    let square = hsChecker(2.0 * hsAlong(ray, min(toFloor, 1e3)).xz, 0.01);
    var found = Surface(toFloor, up, white * mix(0.35, 1.0, square), MATTE);
    found = nearerBox(found, ray, vec3f(0.0, 1.6, -2.1), vec3f(3.2, 1.8, 0.1), white);
    found = nearerBox(found, ray, vec3f(0.0, 3.3, 0.5), vec3f(3.2, 0.1, 2.7), white);
    found = nearerBox(found, ray, vec3f(-3.1, 1.6, 0.5), vec3f(0.1, 1.6, 2.7), LEFT_WALL);
    found = nearerBox(found, ray, vec3f(3.1, 1.6, 0.5), vec3f(0.1, 1.6, 2.7), RIGHT_WALL);
    found = nearerBox(found, ray, vec3f(0.1, 0.5, -1.1), vec3f(0.5), white);
    found = nearerBall(found, ray, vec3f(0.1, 1.5, -1.1), 0.5, vec3f(0.9), METAL);
    found = nearerBall(found, ray, vec3f(-1.65, 0.8, -0.3), 0.8, vec3f(0.95, 0.66, 0.28), METAL);
    found = nearerBall(found, ray, vec3f(1.25, 0.7, 0.5), 0.7, vec3f(0.97, 0.99, 0.99), GLASS);
    found = nearerBall(found, ray, vec3f(-0.45, 0.3, 1.0), 0.3, vec3f(0.06, 0.18, 0.65), MATTE);

    let t = hsRayPlane(ray, up, LAMP_AT.y);
    let offset = abs(hsAlong(ray, t) - LAMP_AT);
    if t < found.distance && max(offset.x, offset.z) < LAMP_SIZE { found = Surface(t, -up, white, LAMP); }
    return found;
}
