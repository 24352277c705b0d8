// A million particles on a swirling wind, each of which adds its light to a pixel with an atomic. Drag to pull.
#include <halfshade/color>
#include <halfshade/noise>

const int COUNT = 1000000;
const float WIND = 0.22; // [0, 1]
const float SWIRLS = 1.7; // [0.5, 6]
const vec3 WARM = vec3(1.0, 0.32, 0.08); // [color]
const vec3 COOL = vec3(0.08, 0.4, 1.0); // [color]

// Positions are in half canvas heights from the middle.
struct Particle { vec2 position; float life; float warmth; };
struct Light { uint warm; uint cool; };

// The particles stay from frame to frame. The light has an element for each pixel, and starts each frame at zero.
#iStorage Particle particles[COUNT]
#iStorage Light light[] cleared
#iCompute advance COUNT

// The wind blows along the contours of noise, so it never piles particles up.
vec2 wind(vec2 p) {
    vec2 drift = vec2(0.07 * iTime, 3.0);
    vec2 slope = hsNoiseSlope(SWIRLS * p + drift).yz + 0.4 * hsNoiseSlope(2.7 * SWIRLS * p - drift).yz;
    return WIND * vec2(slope.y, -slope.x) + 0.05 * p;
}

void advance(int id) {
    Particle particle = particles[id];
    // Storage starts as zeros, so every particle is born in the first frame.
    if (particle.life <= 0.0) {
        int seed = int(hsHash(uint(id)) >> 2) + 3 * iFrame;
        float angle = 6.2831853 * hsRandom(seed);
        particle.position = (0.55 + 0.02 * hsRandom(seed + 1)) * vec2(cos(angle), sin(angle));
        particle.life = 5.0 * hsRandom(seed + 2);
        particle.warmth = smoothstep(-0.6, 0.6, sin(2.0 * angle + 0.3 * iTime));
    }
    vec2 toMouse = (2.0 * iMouse.xy - iResolution.xy) / iResolution.y - particle.position;
    vec2 pull = iMouse.z > 0.0 ? 0.3 * toMouse / (0.1 + dot(toMouse, toMouse)) : vec2(0.0);
    particle.position += (wind(particle.position) + pull) / 60.0;
    particle.life -= 1.0 / 60.0;
    particles[id] = particle;

    // Many particles may meet in one pixel, and atomics take whole numbers.
    vec2 pixel = 0.5 * (particle.position * iResolution.y + iResolution.xy);
    if (any(lessThan(pixel, vec2(0.0))) || any(greaterThanEqual(pixel, iResolution.xy))) return;
    int index = int(pixel.y) * int(iResolution.x) + int(pixel.x);
    float glow = 64.0 * clamp(particle.life, 0.0, 1.0);
    atomicAdd(light[index].warm, uint(glow * particle.warmth));
    atomicAdd(light[index].cool, uint(glow * (1.0 - particle.warmth)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    int index = int(fragCoord.y) * int(iResolution.x) + int(fragCoord.x);
    vec3 gathered = WARM * float(light[index].warm) + COOL * float(light[index].cool);
    // A smaller pixel catches fewer particles.
    vec3 color = gathered * iResolution.y * iResolution.y / (400.0 * float(COUNT));
    fragColor = hsDisplay(hsAces(color + vec3(0.004, 0.005, 0.01)), fragCoord);
}
