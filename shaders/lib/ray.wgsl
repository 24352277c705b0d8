// Rays, the result of a ray march, and analytic ray intersections with planes, spheres and boxes.
#include <halfshade/math>

// A half-line. The direction has length 1, so distances along it are in scene units.
struct HsRay {
    origin: vec3f,
    direction: vec3f,
}

const HS_MISS = 0;
const HS_HIT = 1;
const HS_EXHAUSTED = 2;

// Where a march ended, and why: `status` is HS_HIT, HS_MISS or HS_EXHAUSTED (out of steps).
struct HsHit {
    status: i32,
    distance: f32,
    position: vec3f,
    material: f32,
    steps: i32,
}

// The point t scene units along the ray.
fn hsAlong(ray: HsRay, t: f32) -> vec3f {
    return ray.origin + t * ray.direction;
}

// The distance along the ray to the plane dot(p, normal) = offset, or HS_FAR if it never gets there.
fn hsRayPlane(ray: HsRay, normal: vec3f, offset: f32) -> f32 {
    let gap = offset - dot(ray.origin, normal);
    let rate = dot(ray.direction, normal);
    if gap * rate <= 0.0 { return HS_FAR; }
    return min(gap / rate, HS_FAR);
}

// The distances at which the ray enters (0 from inside) and leaves a sphere; both are HS_FAR for a miss.
fn hsRaySphere(ray: HsRay, center: vec3f, radius: f32) -> vec2f {
    let closest = dot(center - ray.origin, ray.direction);
    let gap = hsAlong(ray, closest) - center;
    let squared = radius * radius - dot(gap, gap);
    let chord = sqrt(max(squared, 0.0));
    if squared < 0.0 || closest + chord < 0.0 { return vec2f(HS_FAR); }
    return vec2f(max(closest - chord, 0.0), closest + chord);
}

// The distances at which the ray enters (0 from inside) and leaves a box; both are HS_FAR for a miss.
fn hsRayBox(ray: HsRay, center: vec3f, halfSize: vec3f) -> vec2f {
    let rate = (2.0 * step(vec3f(0.0), ray.direction) - 1.0) / max(abs(ray.direction), vec3f(1e-12));
    let near = (center - ray.origin) * rate - halfSize * abs(rate);
    let far = (center - ray.origin) * rate + halfSize * abs(rate);
    let span = vec2f(max(max(near.x, near.y), max(near.z, 0.0)), min(min(far.x, far.y), far.z));
    return select(vec2f(HS_FAR), span, span.x <= span.y);
}
