// Patterns and maps that add detail to a smooth surface.

// A chequerboard of unit squares, 0 or 1, averaged over a square `width` across so that it fades without moire.
float hsChecker(vec2 p, float width) {
    // A triangle wave is the integral of a square wave, so its rise over a span gives the mean.
    float reach = 0.5 * max(width, 1e-3);
    vec2 mean = (abs(fract(0.5 * (p + reach)) - 0.5) - abs(fract(0.5 * (p - reach)) - 0.5)) / reach;
    return 0.5 - 0.5 * mean.x * mean.y;
}

// The frame (tangent, bitangent, normal) of a map whose u runs roughly along `along`; v * frame enters it.
mat3 hsTangentFrame(vec3 normal, vec3 along) {
    vec3 tangent = normalize(along - normal * dot(along, normal));
    return mat3(tangent, cross(normal, tangent), normal);
}

// The texel of a normal map, 0 to 1 with green up, for a relief that rises by `slope` along u and v.
vec3 hsEncodeNormal(vec2 slope) {
    return 0.5 + 0.5 * normalize(vec3(-slope, 1.0));
}

// The unit normal in the scene for a normal map's texel; `strength` scales the slopes, and 0 is flat.
vec3 hsNormalMap(mat3 frame, vec3 texel, float strength) {
    vec3 local = 2.0 * texel - 1.0;
    return normalize(frame * vec3(strength * local.xy, max(local.z, 1e-4)));
}
