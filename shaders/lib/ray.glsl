// Rays, the result of a ray march, and analytic ray intersections with planes, spheres and boxes.
#include <halfshade/math>

// A half-line. The direction has length 1, so distances along it are in scene units.
struct HsRay {
    vec3 origin;
    vec3 direction;
};

const int HS_MISS = 0;
const int HS_HIT = 1;
const int HS_EXHAUSTED = 2;

// Where a march ended, and why: `status` is HS_HIT, HS_MISS or HS_EXHAUSTED (out of steps).
struct HsHit {
    int status;
    float distance;
    vec3 position;
    float material;
    int steps;
};

// The point t scene units along the ray.
vec3 hsAlong(HsRay ray, float t) {
    return ray.origin + t * ray.direction;
}

// The distance along the ray to the plane dot(p, normal) = offset, or HS_FAR if it never gets there.
float hsRayPlane(HsRay ray, vec3 normal, float offset) {
    float gap = offset - dot(ray.origin, normal);
    float rate = dot(ray.direction, normal);
    if (gap * rate <= 0.0) return HS_FAR;
    return min(gap / rate, HS_FAR);
}

// The distances at which the ray enters (0 from inside) and leaves a sphere; both are HS_FAR for a miss.
vec2 hsRaySphere(HsRay ray, vec3 center, float radius) {
    float closest = dot(center - ray.origin, ray.direction);
    vec3 gap = hsAlong(ray, closest) - center;
    float squared = radius * radius - dot(gap, gap);
    float chord = sqrt(max(squared, 0.0));
    if (squared < 0.0 || closest + chord < 0.0) return vec2(HS_FAR);
    return vec2(max(closest - chord, 0.0), closest + chord);
}

// The distances at which the ray enters (0 from inside) and leaves a box; both are HS_FAR for a miss.
vec2 hsRayBox(HsRay ray, vec3 center, vec3 halfSize) {
    vec3 rate = (2.0 * step(vec3(0.0), ray.direction) - 1.0) / max(abs(ray.direction), vec3(1e-12));
    vec3 near = (center - ray.origin) * rate - halfSize * abs(rate);
    vec3 far = (center - ray.origin) * rate + halfSize * abs(rate);
    vec2 span = vec2(max(max(near.x, near.y), max(near.z, 0.0)), min(min(far.x, far.y), far.z));
    return span.x <= span.y ? span : vec2(HS_FAR);
}
