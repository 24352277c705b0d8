// Shows the current shader if progress is 0, and its amplified difference from the other shader if progress is 1.
uniform float gain; // = 1.0

vec4 transition(vec2 uv) {
    vec3 current = getToColor(uv).rgb;
    // Both images have 8 bits. Rounding removes the error of sampling them, which the gain would make visible.
    vec3 difference = round(255.0 * abs(current - getFromColor(uv).rgb)) / 255.0;
    return vec4(mix(current, gain * difference, progress), 1.0);
}
