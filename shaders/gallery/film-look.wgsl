// A filter: a film's curve, its red halo round lights, its grain and a lens's dark corners. Give it an --input.
#iChannel0 "input"
#include <halfshade/color>
#include <halfshade/noise>

const CONTRAST = 0.5; // [0, 1]
const WARMTH = 0.4; // [-1, 1]
const HALATION = 0.5; // [0, 2]
const GRAIN = 0.4; // [0, 2]
const VIGNETTE = 0.45; // [0, 1]

const TAPS = 32;
const GOLDEN_ANGLE = 2.3999632;

// Light that passes through the film comes back off its base, and exposes the red layer first.
fn halo(uv: vec2f) -> f32 {
    var sum = 0.0;
    for (var i = 0; i < TAPS; i++) {
        // Taps crowd towards the middle, so the halo fades outwards.
        let radius = 0.02 * (f32(i) + 0.5) / f32(TAPS);
        let angle = f32(i) * GOLDEN_ANGLE;
        let offset = radius * vec2f(cos(angle), sin(angle)) * iResolution.y / iResolution.xy;
        let tap = textureSampleLevel(iChannel0, iChannel0Sampler, uv + offset, 0.0);
        sum += smoothstep(0.5, 1.0, hsLuminance(hsFromSrgb(tap.rgb)));
    }
    return sum / f32(TAPS);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let uv = fragCoord / iResolution.xy;
    let source = textureSampleLevel(iChannel0, iChannel0Sampler, uv, 0.0);

    // What the lens does happens to light, so it is worked out on linear values.
    var light = hsFromSrgb(source.rgb) + HALATION * halo(uv) * vec3f(0.5, 0.1, 0.03);
    light *= 1.0 - VIGNETTE * smoothstep(0.3, 0.85, length(uv - 0.5));

    // An S-shaped curve, with warm lights and cool shadows that never reach black.
    var color = saturate(hsToSrgb(light));
    color = mix(color, smoothstep(vec3f(0.0), vec3f(1.0), color), CONTRAST);
    let tone = hsLuminance(color);
    color = 0.035 + 0.94 * color + WARMTH * (tone - 0.35) * vec3f(0.1, 0.02, -0.12);

    // Grain is strongest in the middle tones, and new in each of 24 frames a second.
    let shot = floor(24.0 * iTime);
    let shift = 200.0 * vec2f(fract(0.7549 * shot), fract(0.5698 * shot));
    let grain = hsNoise2(fragCoord * min(900.0 / iResolution.y, 0.83) + shift) - 0.5;
    return vec4f(color + GRAIN * grain * (0.05 + 0.8 * tone * (1.0 - tone)), source.a);
}
