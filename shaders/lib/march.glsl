// Sphere tracing, normals and ambient occlusion for a distance field.
#include <halfshade/debug>
#include <halfshade/ray>

#ifndef HS_MARCH_STEPS
#define HS_MARCH_STEPS 600
#endif
// A hit is a gap below this fraction of the distance travelled plus one: under a pixel, near or far.
#ifndef HS_TOLERANCE
#define HS_TOLERANCE 0.0003
#endif
// The height of a level ground with material 0. It is found without marching, which saves most of the steps.
#ifndef HS_GROUND
#define HS_GROUND (-HS_FAR)
#endif

// You supply this: the signed distance to the nearest surface (x) and a number for its material (y).
vec2 hsScene(vec3 p);

// The signed distance to the nearest surface, HS_GROUND included.
float hsDistance(vec3 p) {
    return min(hsScene(p).x, p.y - HS_GROUND);
}

// The first surface within `far` scene units along the ray; a miss reports the distance `far`.
HsHit hsMarch(HsRay ray, float far) {
    float ground = hsRayPlane(ray, vec3(0.0, 1.0, 0.0), HS_GROUND);
    float end = min(ground, far);
    float t = 0.0;
    float previous = HS_FAR;
    vec2 nearest = vec2(0.0);
    int steps = 0;
    // Leaving by `break`, not `return`, lets a GPU bring its pixels back into step after the loop.
    for (int i = 0; i < HS_MARCH_STEPS; i++) {
        nearest = hsScene(hsAlong(ray, t));
        steps++;
        if (nearest.x <= HS_TOLERANCE * (t + 1.0)) break;
        // No surface is nearer than this distance, so the ray can safely advance that far.
        t += nearest.x;
        previous = nearest.x;
        if (t >= end) break;
    }

    int status = HS_HIT;
    if (t >= end) {
        status = ground < far ? HS_HIT : HS_MISS;
        nearest.y = ground < far ? 0.0 : -1.0;
    } else if (steps == HS_MARCH_STEPS) {
        status = HS_EXHAUSTED;
        hsRanOutOfSteps = true;
    } else {
        // Toward a flat surface the gaps shrink by a fixed ratio, so the steps left sum as a geometric series.
        t += nearest.x / clamp(1.0 - nearest.x / previous, 0.3, 1.0);
    }
    t = clamp(t, 0.0, end);
    return HsHit(status, t, hsAlong(ray, t), nearest.y, steps);
}

// The unit normal at a point on the surface, from four taps on the corners of a tetrahedron.
vec3 hsNormal(vec3 p) {
    vec3 gradient = vec3(0.0, 1e-12, 0.0);
    for (int i = 0; i < 4; i++) {
        vec2 signs = vec2(float(i & 1), float(i / 2)) * 2.0 - 1.0;
        vec3 corner = vec3(signs, signs.x * signs.y);
        gradient += corner * hsDistance(p + 0.001 * corner);
    }
    return normalize(gradient);
}

// The unit normal from six taps, `spacing` scene units each way along each axis.
vec3 hsNormalCentral(vec3 p, float spacing) {
    vec3 gradient = vec3(0.0, 1e-12, 0.0);
    for (int i = 0; i < 6; i++) {
        vec3 axis = vec3(float(i / 2 == 0), float(i / 2 == 1), float(i / 2 == 2)) * float(2 * (i & 1) - 1);
        gradient += axis * hsDistance(p + spacing * axis);
    }
    return normalize(gradient);
}

// The fraction of ambient light that reaches a point, 0 to 1, given what lies within `reach` scene units.
float hsOcclusion(vec3 p, vec3 normal, float reach) {
    float open = 0.0;
    for (int i = 1; i <= 4; i++) {
        // Imagine a ball resting on the point. A wall through its centre hides half of it, as in a corner.
        float height = 0.25 * reach * float(i);
        open += 0.25 * clamp(0.5 + 0.5 * hsDistance(p + height * normal) / height, 0.0, 1.0);
    }
    return open;
}
