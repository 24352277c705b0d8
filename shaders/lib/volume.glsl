// Volumetric ray marching, with fixed steps through a density field, for clouds and uneven fog.
#include <halfshade/ray>

// You supply this: how much light is stopped per scene unit at a point; 0 is clear air.
float hsDensity(vec3 p);
// You supply this: the colour that the medium at a point sends back along a ray of this direction.
vec3 hsScatter(vec3 p, vec3 direction);

// The light gathered (rgb) and the fraction let through (a) from span.x to span.y; jitter 0 to 1 shifts the steps.
vec4 hsMarchVolume(HsRay ray, vec2 span, int steps, float jitter) {
    float stride = (span.y - span.x) / float(steps);
    vec3 color = vec3(0.0);
    float through = 1.0;
    for (int i = 0; i < steps && through > 0.01; i++) {
        vec3 p = hsAlong(ray, span.x + (float(i) + jitter) * stride);
        float density = hsDensity(p);
        if (density > 0.0) {
            // Exact for a step of even density, so the brightness does not depend on the number of steps.
            float stopped = through * (1.0 - exp(-density * stride));
            color += stopped * hsScatter(p, ray.direction);
            through -= stopped;
        }
    }
    return vec4(color, through);
}

// The fraction of light, 0 to 1, that gets through the ray's first `far` scene units: the shadow in a cloud.
float hsTransmittance(HsRay ray, float far, int steps) {
    float stride = far / float(steps);
    float depth = 0.0;
    for (int i = 0; i < steps; i++) {
        depth += stride * max(hsDensity(hsAlong(ray, (float(i) + 0.5) * stride)), 0.0);
    }
    return exp(-depth);
}

// The Henyey-Greenstein phase function of an angle's cosine, 1 on average; `forward` is 0 (isotropic) to near 1.
float hsPhase(float cosine, float forward) {
    float spread = 1.0 + forward * forward - 2.0 * forward * cosine;
    return (1.0 - forward * forward) / (spread * sqrt(spread));
}
