// Fog at a distance z in scene units. Every model gives the amount of fog: color = mix(color, fogColor, amount).
#include <halfshade/ray>

// The amount of fog, rising in a straight line from 0 at `near` to 1 at `far`.
float hsFogLinear(float z, float near, float far) {
    return clamp((z - near) / (far - near), 0.0, 1.0);
}

// The amount of fog in evenly thick air, 1 - exp(-density z); one minus this is the visibility.
float hsFogExp(float z, float density) {
    return 1.0 - exp(-density * z);
}

// The amount of fog, 1 - exp(-density z^2), which leaves the foreground clearer.
float hsFogExp2(float z, float density) {
    return 1.0 - exp(-density * z * z);
}

// The amount of fog, 1 - exp(-density z^3), which closes in like a wall; try a density of 0.0002.
float hsFogExp3(float z, float density) {
    return 1.0 - exp(-density * z * z * z);
}

// The amount of fog, easing from 0 at `near` to 1 at `far`.
float hsFogSmooth(float z, float near, float far) {
    return smoothstep(near, far, z);
}

// The amount of fog, (z / far)^2, up to 1.
float hsFogSquared(float z, float far) {
    return min(z * z / (far * far), 1.0);
}

// The amount of fog, (z / far)^exponent, up to 1.
float hsFogPower(float z, float far, float exponent) {
    return pow(clamp(z / far, 1e-30, 1.0), exponent);
}

// The amount of fog along a ray through air whose density at height y is density * exp(-falloff y).
float hsFogHeight(HsRay ray, float z, float density, float falloff) {
    // Integrating from the lower end keeps the exponentials from overflowing.
    float lowest = min(ray.origin.y, hsAlong(ray, z).y);
    float rise = abs(falloff * ray.direction.y * z);
    float mean = rise < 0.01 ? 1.0 - 0.5 * rise : (1.0 - exp(-rise)) / rise;
    return hsFogExp(z, density * exp(min(-falloff * lowest, 40.0)) * mean);
}

// The halo of a lamp in thin fog: the integral of 1 / r^2 over the ray's first z scene units.
float hsHalo(HsRay ray, float z, vec3 lamp) {
    float closest = dot(lamp - ray.origin, ray.direction);
    float gap = max(length(hsAlong(ray, closest) - lamp), 1e-3);
    return (atan((z - closest) / gap) + atan(closest / gap)) / gap;
}
