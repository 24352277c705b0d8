// The clouds, at half size in a corner of the buffer. They are soft, and this pays for four times the steps.
#include <halfshade/fog>
#include <halfshade/noise>
#include <halfshade/volume>
#include "view.wgsl"

const COVER = 0.5; // [0.3, 0.6]
const DENSITY = 120.0; // [5, 300]
const STEPS = 104; // [16, 256]

const TOP = 1.0;
const FAR = 15.0;

// Noise less height: solid at y = 0 and clear above TOP, with billows between.
fn cloud(p: vec3f, octaves: i32) -> f32 {
    var q = 0.9 * hsRotateY(p, 0.6) + vec3f(0.02, -0.02, 0.0) * iTime;
    var excess = 0.55 * hsNoise3(q) + COVER - 0.95 * p.y / TOP;
    var weight = 0.52;
    // Finer octaves only carve creases, so there is no need of them where the air is already clear.
    for (var i = 1; i < octaves && excess > 0.0; i++) {
        q = 1.25 * vec3f(2.0 * q.z, hsNextOctave(q.xy));
        weight *= 0.48;
        excess -= weight * (1.0 - 2.0 * abs(hsNoise3(q) - 0.5));
    }
    return DENSITY * excess;
}

fn hsDensity(p: vec3f) -> f32 {
    return cloud(p, 5);
}

fn hsScatter(p: vec3f, direction: vec3f) -> vec3f {
    // Two rough looks toward the sun: one at this billow, and one at the next bank of cloud.
    var depth = 0.08 * max(cloud(p + 0.05 * toSun(), 4) - 0.012 * DENSITY, 0.0);
    depth += 0.2 * max(cloud(p + 0.35 * toSun(), 2) - 0.14 * DENSITY, 0.0);
    // Light that has bounced many times reaches deeper, and has forgotten its direction.
    let direct = exp(-3.0 * depth) * hsPhase(dot(direction, toSun()), 0.5);
    let bounced = 1.0 / (1.0 + 2.5 * depth);
    let ambient = vec3f(0.055, 0.08, 0.17) * (0.1 + 1.3 * p.y / TOP);
    return hsSunlight(toSun()) * vec3f(1.0, 0.8, 0.7) * (0.2 * direct + 0.25 * bounced) + ambient;
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let ray = viewRay(2.0 * fragCoord);
    let enter = hsRayPlane(ray, vec3f(0.0, 1.0, 0.0), TOP);
    var clouds = vec4f(0.0, 0.0, 0.0, 1.0);
    let margin = 0.5 * iResolution.xy + 2.0 - fragCoord;
    if enter < FAR && min(margin.x, margin.y) > 0.0 {
        let leave = min(hsRayPlane(ray, vec3f(0.0, 1.0, 0.0), 0.0), FAR);
        // Starting each pixel's steps at a different place trades bands for a grain, which the image blurs away.
        let jitter = fract(dot(floor(fragCoord), vec2f(0.5, 0.25)) + 0.125);
        let marched = hsMarchVolume(ray, vec2f(enter, leave), STEPS, jitter);
        clouds = mix(marched, clouds, hsFogSmooth(mix(enter, leave, 0.4), 1.0, 0.8 * FAR));
    }
    return clouds;
}
