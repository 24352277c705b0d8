// Follows random paths of light backward from the eye. It keeps their mean in rgb, and their count in alpha.
#include "scene.glsl"
#include <halfshade/fly>
#include <halfshade/light>
#include <halfshade/noise>
#iChannel0 "self"
#iRestart

// The number of paths per pixel in each frame.
const int SAMPLES = 2; // [1, 32]
// At 1 there is only direct light. Each higher value adds one bounce.
const int BOUNCES = 6; // [1, 16]
const vec3 LIGHT = vec3(1.0, 0.92, 0.8); // [color]
const float POWER = 20.0; // [0, 60]
const float ROUGHNESS = 0.12; // [0, 1]
const float REFRACTION = 1.5; // [1, 2.5]
// The radius of the lens. It blurs whatever is nearer or further than FOCUS.
const float APERTURE = 0.02; // [0, 0.3]
const float FOCUS = 6.0; // [1, 12]

const vec3 SKY = vec3(0.1, 0.12, 0.16);
// A new ray starts this far off its surface, so that rounding cannot make it hit that again.
const float GAP = 0.001;

HsCamera camera() {
    return hsFly(hsLookAt(vec3(0.0, 1.45, 6.2), vec3(0.0, 1.45, 0.0), vec3(0.0, 1.0, 0.0), 0.68));
}

int seed = 0;

// A new random number from 0 up to 1 at each call.
float random() {
    seed += 1;
    return hsRandom(seed);
}

// A unit vector, with every direction as likely as any other.
vec3 randomDirection() {
    float y = 2.0 * random() - 1.0;
    float angle = HS_TAU * random();
    float radius = sqrt(1.0 - y * y);
    return vec3(radius * cos(angle), y, radius * sin(angle));
}

// A ray through a random point of the pixel, which smooths edges, from a random point of the lens.
HsRay lensRay(vec2 fragCoord) {
    HsCamera view = camera();
    HsRay pinhole = hsCameraRay(view, fragCoord + vec2(random(), random()) - 0.5, iResolution.xy);
    vec3 sharp = hsAlong(pinhole, FOCUS / dot(pinhole.direction, view.forward));
    float angle = HS_TAU * random();
    vec3 origin = view.eye + APERTURE * sqrt(random()) * (cos(angle) * view.right + sin(angle) * view.up);
    return HsRay(origin, normalize(sharp - origin));
}

// The light that a white matte surface scatters from one random point of the lamp.
vec3 directLight(vec3 p, vec3 normal) {
    vec3 onLamp = LAMP_AT + LAMP_SIZE * vec3(2.0 * random() - 1.0, 0.0, 2.0 * random() - 1.0);
    float reach = distance(p, onLamp);
    vec3 toLamp = (onLamp - p) / reach;
    if (firstSurface(HsRay(p, toLamp)).kind != LAMP) return vec3(0.0);
    // The surface and the lamp each count for less as they tilt away from the other.
    return POWER * LIGHT * hsLambert(normal, toLamp) * max(toLamp.y, 0.0) / (HS_PI * reach * reach);
}

// Glass mirrors a fraction of the light and bends the rest, so a path takes one way or the other by chance.
vec3 throughGlass(vec3 direction, vec3 normal, bool isEntering) {
    vec3 bent = refract(direction, normal, isEntering ? 1.0 / REFRACTION : REFRACTION);
    float headOn = (REFRACTION - 1.0) / (REFRACTION + 1.0);
    // Fresnel's fraction goes by the angle in the air. A ray that cannot get out is bent to zero, and all mirrored.
    float mirrored = hsFresnel(vec3(headOn * headOn), normal, isEntering ? -direction : -bent).x;
    if (random() < mirrored) return reflect(direction, normal);
    return bent;
}

// The light that one random path brings to a pixel.
vec3 tracePath(vec2 fragCoord) {
    HsRay ray = lensRay(fragCoord);
    vec3 light = vec3(0.0);
    vec3 weight = vec3(1.0); // The fraction of light that survives the bounces so far.
    bool hasAimedAtLamp = false;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        Surface surface = firstSurface(ray);
        if (surface.distance >= HS_FAR) return light + weight * SKY;
        if (surface.kind == LAMP) {
            // A matte surface has counted the lamp already.
            if (hasAimedAtLamp) return light;
            return light + weight * POWER * LIGHT / (4.0 * LAMP_SIZE * LAMP_SIZE);
        }

        vec3 p = hsAlong(ray, surface.distance);
        bool isEntering = dot(ray.direction, surface.normal) < 0.0;
        vec3 normal = isEntering ? surface.normal : -surface.normal;
        weight *= surface.color;
        hasAimedAtLamp = surface.kind == MATTE;
        vec3 onward = reflect(ray.direction, normal);
        if (surface.kind == MATTE) {
            // Aiming at the lamp finds it far sooner than waiting for a path to hit it.
            light += weight * directLight(p + GAP * normal, normal);
            // This favours directions near the normal just as Lambert's law does, so no cosine is needed.
            onward = normal + 0.999 * randomDirection();
        } else if (surface.kind == METAL) {
            onward += 0.999 * ROUGHNESS * randomDirection();
            if (dot(onward, normal) < 0.0) onward = reflect(onward, normal);
        } else {
            onward = throughGlass(ray.direction, normal, isEntering);
        }
        ray = HsRay(p + GAP * sign(dot(onward, normal)) * normal, normalize(onward));
    }
    return light;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    // Each pixel of each frame has its own run of random numbers.
    seed = int(hsHash(hsHash(uint(hsCell(vec3(fragCoord, 0.0)))) + uint(iFrame)));
    // An empty buffer has a count of 0, so the first frame needs no case of its own.
    vec4 before = texelFetch(iChannel0, ivec2(fragCoord), 0);
    vec3 sum = before.rgb * before.a;
    for (int i = 0; i < SAMPLES; i++) {
        sum += tracePath(fragCoord);
    }
    float count = before.a + float(SAMPLES);
    fragColor = vec4(sum / count, count);
}
