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
//     fn hsScene(p: vec3f) -> vec2f

// The signed distance to the nearest surface, HS_GROUND included.
fn hsDistance(p: vec3f) -> f32 {
    return min(hsScene(p).x, p.y - HS_GROUND);
}

// The first surface within `far` scene units along the ray; a miss reports the distance `far`.
fn hsMarch(ray: HsRay, far: f32) -> HsHit {
    let ground = hsRayPlane(ray, vec3f(0.0, 1.0, 0.0), HS_GROUND);
    let end = min(ground, far);
    var t = 0.0;
    var previous = HS_FAR;
    var nearest = vec2f(0.0);
    var steps = 0;
    // Leaving by `break`, not `return`, lets a GPU bring its pixels back into step after the loop.
    for (var i = 0; i < HS_MARCH_STEPS; i++) {
        nearest = hsScene(hsAlong(ray, t));
        steps++;
        if nearest.x <= HS_TOLERANCE * (t + 1.0) { break; }
        // No surface is nearer than this distance, so the ray can safely advance that far.
        t += nearest.x;
        previous = nearest.x;
        if t >= end { break; }
    }

    var status = HS_HIT;
    if t >= end {
        status = select(HS_MISS, HS_HIT, ground < far);
        nearest.y = select(-1.0, 0.0, ground < far);
    } else if steps == HS_MARCH_STEPS {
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
fn hsNormal(p: vec3f) -> vec3f {
    var gradient = vec3f(0.0, 1e-12, 0.0);
    for (var i = 0; i < 4; i++) {
        let signs = vec2f(f32(i & 1), f32(i / 2)) * 2.0 - 1.0;
        let corner = vec3f(signs, signs.x * signs.y);
        gradient += corner * hsDistance(p + 0.001 * corner);
    }
    return normalize(gradient);
}

// The unit normal from six taps, `spacing` scene units each way along each axis.
fn hsNormalCentral(p: vec3f, spacing: f32) -> vec3f {
    var gradient = vec3f(0.0, 1e-12, 0.0);
    for (var i = 0; i < 6; i++) {
        let axis = vec3f(f32(i / 2 == 0), f32(i / 2 == 1), f32(i / 2 == 2)) * f32(2 * (i & 1) - 1);
        gradient += axis * hsDistance(p + spacing * axis);
    }
    return normalize(gradient);
}

// The fraction of ambient light that reaches a point, 0 to 1, given what lies within `reach` scene units.
fn hsOcclusion(p: vec3f, normal: vec3f, reach: f32) -> f32 {
    var open = 0.0;
    for (var i = 1; i <= 4; i++) {
        // Imagine a ball resting on the point. A wall through its centre hides half of it, as in a corner.
        let height = 0.25 * reach * f32(i);
        open += 0.25 * clamp(0.5 + 0.5 * hsDistance(p + height * normal) / height, 0.0, 1.0);
    }
    return open;
}
