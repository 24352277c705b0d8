// A filter: a film's curve, its red halo round lights, its grain and a lens's dark corners. Give it an --input.
#iChannel0 "input"
#include <halfshade/color>
#include <halfshade/noise>

const float CONTRAST = 0.5; // [0, 1]
const float WARMTH = 0.4; // [-1, 1]
const float HALATION = 0.5; // [0, 2]
const float GRAIN = 0.4; // [0, 2]
const float VIGNETTE = 0.45; // [0, 1]

const int TAPS = 32;
const float GOLDEN_ANGLE = 2.3999632;

// Light that passes through the film comes back off its base, and exposes the red layer first.
float halo(vec2 uv) {
    float sum = 0.0;
    for (int i = 0; i < TAPS; i++) {
        // Taps crowd towards the middle, so the halo fades outwards.
        float radius = 0.02 * (float(i) + 0.5) / float(TAPS);
        float angle = float(i) * GOLDEN_ANGLE;
        vec2 offset = radius * vec2(cos(angle), sin(angle)) * iResolution.y / iResolution.xy;
        sum += smoothstep(0.5, 1.0, hsLuminance(hsFromSrgb(textureLod(iChannel0, uv + offset, 0.0).rgb)));
    }
    return sum / float(TAPS);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy;
    vec4 source = textureLod(iChannel0, uv, 0.0);

    // What the lens does happens to light, so it is worked out on linear values.
    vec3 light = hsFromSrgb(source.rgb) + HALATION * halo(uv) * vec3(0.5, 0.1, 0.03);
    light *= 1.0 - VIGNETTE * smoothstep(0.3, 0.85, length(uv - 0.5));

    // An S-shaped curve, with warm lights and cool shadows that never reach black.
    vec3 color = clamp(hsToSrgb(light), 0.0, 1.0);
    color = mix(color, smoothstep(0.0, 1.0, color), CONTRAST);
    float tone = hsLuminance(color);
    color = 0.035 + 0.94 * color + WARMTH * (tone - 0.35) * vec3(0.1, 0.02, -0.12);

    // Grain is strongest in the middle tones, and new in each of 24 frames a second.
    float shot = floor(24.0 * iTime);
    vec2 shift = 200.0 * vec2(fract(0.7549 * shot), fract(0.5698 * shot));
    float grain = hsNoise2(fragCoord * min(900.0 / iResolution.y, 0.83) + shift) - 0.5;
    fragColor = vec4(color + GRAIN * grain * (0.05 + 0.8 * tone * (1.0 - tone)), source.a);
}
