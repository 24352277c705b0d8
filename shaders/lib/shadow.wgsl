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
    let ray = HsRay(p + offset * normal, light.direction);
    let end = min(light.distance, HS_SHADOW_REACH);
    var gap = dot(normal, light.direction); // A surface that faces away is in its own shadow.
    var t = 0.0;
    for (var i = 0; i < HS_SHADOW_STEPS && gap > 0.0 && t < end; i++) {
        gap = hsScene(hsAlong(ray, t)).x;
        t += max(gap, 0.005 + 0.005 * t);
    }
    hsRanOutOfSteps = hsRanOutOfSteps || (gap > 0.0 && t < end);
    return select(0.0, 1.0, gap > 0.0);
}

// The fraction of the light that a point sees, 0 to 1, for a light 1 / `sharpness` radians in radius; try 8.
fn hsSoftShadow(p: vec3f, normal: vec3f, light: HsLight, sharpness: f32) -> f32 {
    let ray = HsRay(p + 0.002 * normal, light.direction);
    let end = min(light.distance, HS_SHADOW_REACH);
    // gap / t is the angle by which the ray clears a surface. In radii of the light, 1 is full light,
    // 0 is the edge of the hard shadow and -1 is the umbra, so the ray must go on through what it grazes.
    var clearance = select(-1.0, 1.0, dot(normal, light.direction) > 0.0);
    var t = 0.03;
    for (var i = 0; i < HS_SHADOW_STEPS && clearance > -1.0 && t < end; i++) {
        let gap = hsScene(hsAlong(ray, t)).x;
        clearance = min(clearance, sharpness * gap / t);
        // Steps shorten where the surface is near enough to matter, or the penumbra would show bands.
        let radius = t / sharpness;
        t += max(gap - clearance * radius, 0.005 + 0.1 * radius + 0.15 * abs(gap));
    }
    hsRanOutOfSteps = hsRanOutOfSteps || (clearance > -1.0 && t < end);
    return smoothstep(-1.0, 1.0, clearance);
}
