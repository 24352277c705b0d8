// Ray marching, normals and shadows for terrain that is given as a height field.
#include <halfshade/debug>
#include <halfshade/ray>

#ifndef HS_TERRAIN_STEPS
#define HS_TERRAIN_STEPS 400
#endif
// Each step is this fraction of the ray's height over the ground. Steeper ground needs a smaller one.
#ifndef HS_TERRAIN_STRIDE
#define HS_TERRAIN_STRIDE 0.8
#endif

// You supply this: the ground's y at (x, z). Bumps lower than `detail` scene units may be left out, for speed.
//     fn hsHeight(p: vec2f, detail: f32) -> f32

// The first ground within `far` scene units along the ray; a miss reports the distance `far`.
fn hsMarchTerrain(ray: HsRay, far: f32) -> HsHit {
    var above = vec2f(0.0); // The last point above the ground: (distance, height over it).
    var t = 0.0;
    var gap = 0.0;
    var steps = 0;
    for (var i = 0; i < HS_TERRAIN_STEPS; i++) {
        let p = hsAlong(ray, t);
        gap = p.y - hsHeight(p.xz, max(0.002 * t, 0.5 * above.y));
        steps++;
        if gap <= 0.001 * t || t >= far { break; }
        above = vec2f(t, gap);
        // The shortest step grows with distance, as a pixel does.
        t = min(t + max(HS_TERRAIN_STRIDE * gap, 0.002 + 0.008 * t), far);
    }

    var status = HS_MISS;
    if steps == HS_TERRAIN_STEPS {
        status = HS_EXHAUSTED;
        hsRanOutOfSteps = true;
    } else if gap <= 0.001 * t {
        status = HS_HIT;
        // Refine: the ground crosses the ray where the line through the last two gaps reaches zero.
        t = mix(above.x, t, min(above.y / max(above.y - gap, 1e-12), 2.0));
    }
    return HsHit(status, t, hsAlong(ray, t), select(0.0, -1.0, status == HS_MISS), steps);
}

// The ground's unit normal at (x, z), from three heights `spacing` scene units away; use about a pixel's width.
fn hsTerrainNormal(p: vec2f, spacing: f32) -> vec3f {
    var slope = vec2f(0.0);
    for (var i = 0; i < 3; i++) {
        let angle = f32(i) * HS_TAU / 3.0;
        let spoke = vec2f(cos(angle), sin(angle));
        slope += spoke * hsHeight(p + spacing * spoke, 0.25 * spacing);
    }
    return normalize(vec3f(-slope.x, 1.5 * spacing, -slope.y));
}

// The fraction of the sun, 0 to 1, seen from a point just above the ground, past hills within `far` scene units.
fn hsTerrainShadow(p: vec3f, toSun: vec3f, far: f32, sharpness: f32) -> f32 {
    var clearance = 1.0;
    var t = 0.02 * far;
    // Each step adds at least half to the distance, so the loop ends within 10 iterations.
    while t < far && clearance > -1.0 {
        let q = p + t * toSun;
        let gap = q.y - hsHeight(q.xz, 0.05 * t);
        clearance = min(clearance, sharpness * gap / t);
        t += max(gap, 0.5 * t);
    }
    return smoothstep(-1.0, 1.0, clearance);
}
