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
float hsHeight(vec2 p, float detail);

// The first ground within `far` scene units along the ray; a miss reports the distance `far`.
HsHit hsMarchTerrain(HsRay ray, float far) {
    vec2 above = vec2(0.0); // The last point above the ground: (distance, height over it).
    float t = 0.0;
    float gap = 0.0;
    int steps = 0;
    for (int i = 0; i < HS_TERRAIN_STEPS; i++) {
        vec3 p = hsAlong(ray, t);
        gap = p.y - hsHeight(p.xz, max(0.002 * t, 0.5 * above.y));
        steps++;
        if (gap <= 0.001 * t || t >= far) break;
        above = vec2(t, gap);
        // The shortest step grows with distance, as a pixel does.
        t = min(t + max(HS_TERRAIN_STRIDE * gap, 0.002 + 0.008 * t), far);
    }

    int status = HS_MISS;
    if (steps == HS_TERRAIN_STEPS) {
        status = HS_EXHAUSTED;
        hsRanOutOfSteps = true;
    } else if (gap <= 0.001 * t) {
        status = HS_HIT;
        // Refine: the ground crosses the ray where the line through the last two gaps reaches zero.
        t = mix(above.x, t, min(above.y / max(above.y - gap, 1e-12), 2.0));
    }
    return HsHit(status, t, hsAlong(ray, t), status == HS_MISS ? -1.0 : 0.0, steps);
}

// The ground's unit normal at (x, z), from three heights `spacing` scene units away; use about a pixel's width.
vec3 hsTerrainNormal(vec2 p, float spacing) {
    vec2 slope = vec2(0.0);
    for (int i = 0; i < 3; i++) {
        float angle = float(i) * HS_TAU / 3.0;
        vec2 spoke = vec2(cos(angle), sin(angle));
        slope += spoke * hsHeight(p + spacing * spoke, 0.25 * spacing);
    }
    return normalize(vec3(-slope.x, 1.5 * spacing, -slope.y));
}

// The fraction of the sun, 0 to 1, seen from a point just above the ground, past hills within `far` scene units.
float hsTerrainShadow(vec3 p, vec3 toSun, float far, float sharpness) {
    float clearance = 1.0;
    float t = 0.02 * far;
    // Each step adds at least half to the distance, so the loop ends within 10 iterations.
    while (t < far && clearance > -1.0) {
        vec3 q = p + t * toSun;
        float gap = q.y - hsHeight(q.xz, 0.05 * t);
        clearance = min(clearance, sharpness * gap / t);
        t += max(gap, 0.5 * t);
    }
    return smoothstep(-1.0, 1.0, clearance);
}
