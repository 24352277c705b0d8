// The room, and where a ray first meets it. Balls and boxes have exact answers, so nothing is marched.
#include <halfshade/ray>
#include <halfshade/surface>

const vec3 LEFT_WALL = vec3(0.75, 0.16, 0.06); // [color]
const vec3 RIGHT_WALL = vec3(0.06, 0.36, 0.5); // [color]
// A larger lamp gives the same light, with softer shadows.
const float LAMP_SIZE = 0.8; // [0.1, 1.4]

const int MATTE = 0;
const int METAL = 1;
const int GLASS = 2;
const int LAMP = 3;

// The lamp is a square that faces down, just under the ceiling.
const vec3 LAMP_AT = vec3(-0.5, 3.19, 0.2);

struct Surface {
    float distance;
    vec3 normal; // The normal points out of the solid.
    vec3 color;
    int kind;
};

// The nearer of a surface already found and a ball.
Surface nearerBall(Surface found, HsRay ray, vec3 center, float radius, vec3 color, int kind) {
    vec2 span = hsRaySphere(ray, center, radius);
    float t = span.x > 0.0 ? span.x : span.y; // From inside, a ray meets the far side.
    if (t >= found.distance) return found;
    return Surface(t, normalize(hsAlong(ray, t) - center), color, kind);
}

// The nearer of a surface already found and a matte box.
Surface nearerBox(Surface found, HsRay ray, vec3 center, vec3 halfSize, vec3 color) {
    float t = hsRayBox(ray, center, halfSize).x;
    if (t <= 0.0 || t >= found.distance) return found;
    // The face that was hit is the one to which the point is nearest.
    vec3 local = hsAlong(ray, t) - center;
    vec3 gap = abs(local) - halfSize;
    vec3 normal = sign(local) * step(gap.yzx, gap) * step(gap.zxy, gap);
    return Surface(t, normalize(normal), color, MATTE);
}

// The first surface along a ray. If there is none, its distance is HS_FAR.
Surface firstSurface(HsRay ray) {
    vec3 up = vec3(0.0, 1.0, 0.0);
    vec3 white = vec3(0.72, 0.7, 0.66);
    float toFloor = hsRayPlane(ray, up, 0.0);
    float square = hsChecker(2.0 * hsAlong(ray, min(toFloor, 1e3)).xz, 0.01);
    Surface found = Surface(toFloor, up, white * mix(0.35, 1.0, square), MATTE);
    found = nearerBox(found, ray, vec3(0.0, 1.6, -2.1), vec3(3.2, 1.8, 0.1), white);
    found = nearerBox(found, ray, vec3(0.0, 3.3, 0.5), vec3(3.2, 0.1, 2.7), white);
    found = nearerBox(found, ray, vec3(-3.1, 1.6, 0.5), vec3(0.1, 1.6, 2.7), LEFT_WALL);
    found = nearerBox(found, ray, vec3(3.1, 1.6, 0.5), vec3(0.1, 1.6, 2.7), RIGHT_WALL);
    found = nearerBox(found, ray, vec3(0.1, 0.5, -1.1), vec3(0.5), white);
    found = nearerBall(found, ray, vec3(0.1, 1.5, -1.1), 0.5, vec3(0.9), METAL);
    found = nearerBall(found, ray, vec3(-1.65, 0.8, -0.3), 0.8, vec3(0.95, 0.66, 0.28), METAL);
    found = nearerBall(found, ray, vec3(1.25, 0.7, 0.5), 0.7, vec3(0.97, 0.99, 0.99), GLASS);
    found = nearerBall(found, ray, vec3(-0.45, 0.3, 1.0), 0.3, vec3(0.06, 0.18, 0.65), MATTE);

    float t = hsRayPlane(ray, up, LAMP_AT.y);
    vec3 offset = abs(hsAlong(ray, t) - LAMP_AT);
    if (t < found.distance && max(offset.x, offset.z) < LAMP_SIZE) found = Surface(t, -up, white, LAMP);
    return found;
}
