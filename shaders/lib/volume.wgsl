// Volumetric ray marching, with fixed steps through a density field, for clouds and uneven fog.
#include <halfshade/ray>

// You supply this: how much light is stopped per scene unit at a point; 0 is clear air.
//     fn hsDensity(p: vec3f) -> f32
// You supply this: the colour that the medium at a point sends back along a ray of this direction.
//     fn hsScatter(p: vec3f, direction: vec3f) -> vec3f

// The light gathered (rgb) and the fraction let through (a) from span.x to span.y; jitter 0 to 1 shifts the steps.
fn hsMarchVolume(ray: HsRay, span: vec2f, steps: i32, jitter: f32) -> vec4f {
    let stride = (span.y - span.x) / f32(steps);
    var color = vec3f(0.0);
    var through = 1.0;
    for (var i = 0; i < steps && through > 0.01; i++) {
        let p = hsAlong(ray, span.x + (f32(i) + jitter) * stride);
        let density = hsDensity(p);
        if density > 0.0 {
            // Exact for a step of even density, so the brightness does not depend on the number of steps.
            let stopped = through * (1.0 - exp(-density * stride));
            color += stopped * hsScatter(p, ray.direction);
            through -= stopped;
        }
    }
    return vec4f(color, through);
}

// The fraction of light, 0 to 1, that gets through the ray's first `far` scene units: the shadow in a cloud.
fn hsTransmittance(ray: HsRay, far: f32, steps: i32) -> f32 {
    let stride = far / f32(steps);
    var depth = 0.0;
    for (var i = 0; i < steps; i++) {
        depth += stride * max(hsDensity(hsAlong(ray, (f32(i) + 0.5) * stride)), 0.0);
    }
    return exp(-depth);
}

// The Henyey-Greenstein phase function of an angle's cosine, 1 on average; `forward` is 0 (isotropic) to near 1.
fn hsPhase(cosine: f32, forward: f32) -> f32 {
    let spread = 1.0 + forward * forward - 2.0 * forward * cosine;
    return (1.0 - forward * forward) / (spread * sqrt(spread));
}
