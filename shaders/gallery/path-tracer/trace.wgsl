// Follows random paths of light backward from the eye. It keeps their mean in rgb, and their count in alpha.
#include "scene.wgsl"
#include <halfshade/fly>
#include <halfshade/light>
#include <halfshade/noise>
#iChannel0 "self"
#iRestart

// The number of paths per pixel in each frame.
const SAMPLES = 2; // [1, 32]
// At 1 there is only direct light. Each higher value adds one bounce.
const BOUNCES = 6; // [1, 16]
const LIGHT = vec3f(1.0, 0.92, 0.8); // [color]
const POWER = 20.0; // [0, 60]
const ROUGHNESS = 0.12; // [0, 1]
const REFRACTION = 1.5; // [1, 2.5]
// The radius of the lens. It blurs whatever is nearer or further than FOCUS.
const APERTURE = 0.02; // [0, 0.3]
const FOCUS = 6.0; // [1, 12]

const SKY = vec3f(0.1, 0.12, 0.16);
// A new ray starts this far off its surface, so that rounding cannot make it hit that again.
const GAP = 0.001;

fn camera() -> HsCamera {
    return hsFly(hsLookAt(vec3f(0.0, 1.45, 6.2), vec3f(0.0, 1.45, 0.0), vec3f(0.0, 1.0, 0.0), 0.68));
}

var<private> seed = 0;

// A new random number from 0 up to 1 at each call.
fn random() -> f32 {
    seed += 1;
    return hsRandom(seed);
}

// A unit vector, with every direction as likely as any other.
fn randomDirection() -> vec3f {
    let y = 2.0 * random() - 1.0;
    let angle = HS_TAU * random();
    let radius = sqrt(1.0 - y * y);
    return vec3f(radius * cos(angle), y, radius * sin(angle));
}

// A ray through a random point of the pixel, which smooths edges, from a random point of the lens.
fn lensRay(fragCoord: vec2f) -> HsRay {
    let view = camera();
    let pinhole = hsCameraRay(view, fragCoord + vec2f(random(), random()) - 0.5, iResolution.xy);
    let sharp = hsAlong(pinhole, FOCUS / dot(pinhole.direction, view.forward));
    let angle = HS_TAU * random();
    let origin = view.eye + APERTURE * sqrt(random()) * (cos(angle) * view.right + sin(angle) * view.up);
    return HsRay(origin, normalize(sharp - origin));
}

// The light that a white matte surface scatters from one random point of the lamp.
fn directLight(p: vec3f, normal: vec3f) -> vec3f {
    let onLamp = LAMP_AT + LAMP_SIZE * vec3f(2.0 * random() - 1.0, 0.0, 2.0 * random() - 1.0);
    let reach = distance(p, onLamp);
    let toLamp = (onLamp - p) / reach;
    if firstSurface(HsRay(p, toLamp)).kind != LAMP { return vec3f(0.0); }
    // The surface and the lamp each count for less as they tilt away from the other.
    return POWER * LIGHT * hsLambert(normal, toLamp) * max(toLamp.y, 0.0) / (HS_PI * reach * reach);
}

// Glass mirrors a fraction of the light and bends the rest, so a path takes one way or the other by chance.
fn throughGlass(direction: vec3f, normal: vec3f, isEntering: bool) -> vec3f {
    let bent = refract(direction, normal, select(REFRACTION, 1.0 / REFRACTION, isEntering));
    let headOn = (REFRACTION - 1.0) / (REFRACTION + 1.0);
    // Fresnel's fraction goes by the angle in the air. A ray that cannot get out is bent to zero, and all mirrored.
    let mirrored = hsFresnel(vec3f(headOn * headOn), normal, select(-bent, -direction, isEntering)).x;
    if random() < mirrored { return reflect(direction, normal); }
    return bent;
}

// The light that one random path brings to a pixel.
fn tracePath(fragCoord: vec2f) -> vec3f {
    var ray = lensRay(fragCoord);
    var light = vec3f(0.0);
    var weight = vec3f(1.0); // The fraction of light that survives the bounces so far.
    var hasAimedAtLamp = false;
    for (var bounce = 0; bounce < BOUNCES; bounce++) {
        let surface = firstSurface(ray);
        if surface.distance >= HS_FAR { return light + weight * SKY; }
        if surface.kind == LAMP {
            // A matte surface has counted the lamp already.
            if hasAimedAtLamp { return light; }
            return light + weight * POWER * LIGHT / (4.0 * LAMP_SIZE * LAMP_SIZE);
        }

        let p = hsAlong(ray, surface.distance);
        let isEntering = dot(ray.direction, surface.normal) < 0.0;
        let normal = select(-surface.normal, surface.normal, isEntering);
        weight *= surface.color;
        hasAimedAtLamp = surface.kind == MATTE;
        var onward = reflect(ray.direction, normal);
        if surface.kind == MATTE {
            // Aiming at the lamp finds it far sooner than waiting for a path to hit it.
            light += weight * directLight(p + GAP * normal, normal);
            // This favours directions near the normal just as Lambert's law does, so no cosine is needed.
            onward = normal + 0.999 * randomDirection();
        } else if surface.kind == METAL {
            onward += 0.999 * ROUGHNESS * randomDirection();
            if dot(onward, normal) < 0.0 { onward = reflect(onward, normal); }
        } else {
            onward = throughGlass(ray.direction, normal, isEntering);
        }
        ray = HsRay(p + GAP * sign(dot(onward, normal)) * normal, normalize(onward));
    }
    return light;
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    // Each pixel of each frame has its own run of random numbers.
    seed = i32(hsHash(hsHash(u32(hsCell(vec3f(fragCoord, 0.0)))) + u32(iFrame)));
    // An empty buffer has a count of 0, so the first frame needs no case of its own.
    let before = textureLoad(iChannel0, vec2i(fragCoord), 0);
    var sum = before.rgb * before.a;
    for (var i = 0; i < SAMPLES; i++) {
        sum += tracePath(fragCoord);
    }
    let count = before.a + f32(SAMPLES);
    return vec4f(sum / count, count);
}
