// Shadows found by marching from a surface toward a light.
#include <halfshade/light>
#include <halfshade/march>

#ifndef HS_SHADOW_STEPS
#define HS_SHADOW_STEPS 600
#endif
// Nothing further than this many scene units casts a shadow.
#ifndef HS_SHADOW_REACH
#define HS_SHADOW_REACH 20.0
#endif

// 1 if the point sees the light, else 0. The ray starts `offset` scene units off the surface; try 0.01.
fn hsHardShadow(p: vec3f, normal: vec3f, light: HsLight, offset: f32) -> f32 {
    if dot(normal, light.direction) <= 0.0 { return 0.0; }
    let ray = HsRay(p + offset * normal, light.direction);
    var t = 0.0;
    for (var i = 0; i < HS_SHADOW_STEPS; i++) {
        let gap = hsScene(hsAlong(ray, t)).x;
        if gap <= 0.0 { return 0.0; }
        t += max(gap, 0.005 + 0.005 * t);
        if t >= min(light.distance, HS_SHADOW_REACH) { return 1.0; }
    }
    hsRanOutOfSteps = true;
    return 0.0;
}

// The share of the light that a point sees, 0 to 1, for a light 1 / `sharpness` radians in radius; try 8.
fn hsSoftShadow(p: vec3f, normal: vec3f, light: HsLight, sharpness: f32) -> f32 {
    if dot(normal, light.direction) <= 0.0 { return 0.0; }
    let ray = HsRay(p + 0.002 * normal, light.direction);
    // gap / t is the angle by which the ray clears a surface. In radii of the light, 1 is full light,
    // 0 is the edge of the hard shadow and -1 is the umbra, so the ray must go on through what it grazes.
    var clearance = 1.0;
    var t = 0.03;
    for (var i = 0; i < HS_SHADOW_STEPS; i++) {
        if clearance <= -1.0 || t >= min(light.distance, HS_SHADOW_REACH) {
            return smoothstep(-1.0, 1.0, clearance);
        }
        let gap = hsScene(hsAlong(ray, t)).x;
        clearance = min(clearance, sharpness * gap / t);
        // Steps shorten where the surface is near enough to matter, or the penumbra would show bands.
        let radius = t / sharpness;
        t += max(gap - clearance * radius, 0.005 + 0.1 * radius + 0.15 * abs(gap));
    }
    hsRanOutOfSteps = true;
    return smoothstep(-1.0, 1.0, clearance);
}
