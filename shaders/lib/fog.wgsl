// Fog at a distance z in scene units. Every model gives the amount of fog: color = mix(color, fogColor, amount).
#include <halfshade/ray>

// The amount of fog, rising in a straight line from 0 at `near` to 1 at `far`.
fn hsFogLinear(z: f32, near: f32, far: f32) -> f32 {
    return clamp((z - near) / (far - near), 0.0, 1.0);
}

// The amount of fog in evenly thick air, 1 - exp(-density z); one minus this is the visibility.
fn hsFogExp(z: f32, density: f32) -> f32 {
    return 1.0 - exp(-density * z);
}

// The amount of fog, 1 - exp(-density z^2), which leaves the foreground clearer.
fn hsFogExp2(z: f32, density: f32) -> f32 {
    return 1.0 - exp(-density * z * z);
}

// The amount of fog, 1 - exp(-density z^3), which closes in like a wall; try a density of 0.0002.
fn hsFogExp3(z: f32, density: f32) -> f32 {
    return 1.0 - exp(-density * z * z * z);
}

// The amount of fog, easing from 0 at `near` to 1 at `far`.
fn hsFogSmooth(z: f32, near: f32, far: f32) -> f32 {
    return smoothstep(near, far, z);
}

// The amount of fog, (z / far)^2, up to 1.
fn hsFogSquared(z: f32, far: f32) -> f32 {
    return min(z * z / (far * far), 1.0);
}

// The amount of fog, (z / far)^exponent, up to 1.
fn hsFogPower(z: f32, far: f32, exponent: f32) -> f32 {
    return pow(clamp(z / far, 1e-30, 1.0), exponent);
}

// The amount of fog along a ray through air whose density at height y is density * exp(-falloff y).
fn hsFogHeight(ray: HsRay, z: f32, density: f32, falloff: f32) -> f32 {
    // Integrating from the lower end keeps the exponentials from overflowing.
    let lowest = min(ray.origin.y, hsAlong(ray, z).y);
    let rise = abs(falloff * ray.direction.y * z);
    let mean = select((1.0 - exp(-rise)) / rise, 1.0 - 0.5 * rise, rise < 0.01);
    return hsFogExp(z, density * exp(min(-falloff * lowest, 40.0)) * mean);
}

// The halo of a lamp in thin fog: the integral of 1 / r^2 over the ray's first z scene units.
fn hsHalo(ray: HsRay, z: f32, lamp: vec3f) -> f32 {
    let closest = dot(lamp - ray.origin, ray.direction);
    let gap = max(length(hsAlong(ray, closest) - lamp), 1e-3);
    return (atan((z - closest) / gap) + atan(closest / gap)) / gap;
}
