// Parallax mapping, which shifts texture coordinates so that a flat surface appears to have depth.

// You supply this: the height of the relief at uv, from 0 (deepest) to 1 (the true surface).
float hsRelief(vec2 uv);

// The uv that the eye meets in a relief `depth` uv units deep, in 10 iterations; `toEye` is in the tangent frame.
vec2 hsParallax(vec2 uv, vec3 toEye, float depth) {
    vec2 shift = -depth * toEye.xy / max(toEye.z, 0.1);
    float previous = 1.0 - hsRelief(uv);
    float sunk = 1.0;
    for (int i = 1; i <= 10; i++) {
        float gap = 1.0 - 0.1 * float(i) - hsRelief(uv + 0.1 * float(i) * shift);
        if (gap <= 0.0) {
            // The relief crosses the line of sight between this layer and the last.
            sunk = 0.1 * (float(i) + gap / max(previous - gap, 1e-6));
            break;
        }
        previous = gap;
    }
    return uv + sunk * shift;
}
