// A million particles on a swirling wind, each of which adds its light to a pixel with an atomic. Drag to pull.
#include <halfshade/color>
#include <halfshade/noise>

const COUNT = 1000000;
const WIND = 0.22; // [0, 1]
const SWIRLS = 1.7; // [0.5, 6]
const WARM = vec3f(1.0, 0.32, 0.08); // [color]
const COOL = vec3f(0.08, 0.4, 1.0); // [color]

// Positions are in half canvas heights from the middle.
struct Particle { position: vec2f, life: f32, warmth: f32 }
struct Light { warm: atomic<u32>, cool: atomic<u32> }

// The particles stay from frame to frame. The light has an element for each pixel, and starts each frame at zero.
#iStorage Particle particles[COUNT]
#iStorage Light light[] cleared
#iCompute advance COUNT

// The wind blows along the contours of noise, so it never piles particles up.
fn wind(p: vec2f) -> vec2f {
    let drift = vec2f(0.07 * iTime, 3.0);
    let slope = hsNoiseSlope(SWIRLS * p + drift).yz + 0.4 * hsNoiseSlope(2.7 * SWIRLS * p - drift).yz;
    return WIND * vec2f(slope.y, -slope.x) + 0.05 * p;
}

fn advance(id: i32) {
    var particle = particles[id];
    // Storage starts as zeros, so every particle is born in the first frame.
    if particle.life <= 0.0 {
        let seed = i32(hsHash(u32(id)) >> 2) + 3 * iFrame;
        let angle = 6.2831853 * hsRandom(seed);
        particle.position = (0.55 + 0.02 * hsRandom(seed + 1)) * vec2f(cos(angle), sin(angle));
        particle.life = 5.0 * hsRandom(seed + 2);
        particle.warmth = smoothstep(-0.6, 0.6, sin(2.0 * angle + 0.3 * iTime));
    }
    let toMouse = (2.0 * iMouse.xy - iResolution.xy) / iResolution.y - particle.position;
    let pull = select(vec2f(0.0), 0.3 * toMouse / (0.1 + dot(toMouse, toMouse)), iMouse.z > 0.0);
    particle.position += (wind(particle.position) + pull) / 60.0;
    particle.life -= 1.0 / 60.0;
    particles[id] = particle;

    // Many particles may meet in one pixel, and atomics take whole numbers.
    let pixel = 0.5 * (particle.position * iResolution.y + iResolution.xy);
    if any(pixel < vec2f(0.0)) || any(pixel >= iResolution.xy) { return; }
    let index = i32(pixel.y) * i32(iResolution.x) + i32(pixel.x);
    let glow = 64.0 * clamp(particle.life, 0.0, 1.0);
    atomicAdd(&light[index].warm, u32(glow * particle.warmth));
    atomicAdd(&light[index].cool, u32(glow * (1.0 - particle.warmth)));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let index = i32(fragCoord.y) * i32(iResolution.x) + i32(fragCoord.x);
    let gathered = WARM * f32(atomicLoad(&light[index].warm)) + COOL * f32(atomicLoad(&light[index].cool));
    // A smaller pixel catches fewer particles.
    let color = gathered * iResolution.y * iResolution.y / (400.0 * f32(COUNT));
    return hsDisplay(hsAces(color + vec3f(0.004, 0.005, 0.01)), fragCoord);
}
