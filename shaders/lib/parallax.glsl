// Parallax: shifts a map's coordinates so that a flat surface seems carved.

// You supply this: the height of the relief at uv, from 0 (deepest) to 1 (the true surface).
float hsRelief(vec2 uv);

// The uv that the eye meets in a relief `depth` uv units deep, in 10 rounds; `toEye` is in the tangent frame.
vec2 hsParallax(vec2 uv, vec3 toEye, float depth) {
    vec2 shift = -depth * toEye.xy / max(toEye.z, 0.1);
    float previous = 1.0 - hsRelief(uv);
    for (int i = 1; i <= 10; i++) {
        float sunk = 0.1 * float(i);
        float gap = 1.0 - sunk - hsRelief(uv + sunk * shift);
        if (gap <= 0.0) return uv + (sunk + 0.1 * gap / max(previous - gap, 1e-6)) * shift;
        previous = gap;
    }
    return uv + shift;
}
