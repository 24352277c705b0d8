// Patterns and maps that add detail to a smooth surface.

// A chequerboard of unit squares, 0 or 1, averaged over a square `width` across so that it fades without moire.
fn hsChecker(p: vec2f, width: f32) -> f32 {
    // A triangle wave is the integral of a square wave, so its rise over a span gives the mean.
    let reach = 0.5 * max(width, 1e-3);
    let mean = (abs(fract(0.5 * (p + reach)) - 0.5) - abs(fract(0.5 * (p - reach)) - 0.5)) / reach;
    return 0.5 - 0.5 * mean.x * mean.y;
}

// The frame (tangent, bitangent, normal) of a map whose u runs roughly along `along`; v * frame enters it.
fn hsTangentFrame(normal: vec3f, along: vec3f) -> mat3x3f {
    let tangent = normalize(along - normal * dot(along, normal));
    return mat3x3f(tangent, cross(normal, tangent), normal);
}

// The texel of a normal map, 0 to 1 with green up, for a relief that rises by `slope` along u and v.
fn hsEncodeNormal(slope: vec2f) -> vec3f {
    return 0.5 + 0.5 * normalize(vec3f(-slope, 1.0));
}

// The unit normal in the scene for a normal map's texel; `strength` scales the slopes, and 0 is flat.
fn hsNormalMap(frame: mat3x3f, texel: vec3f, strength: f32) -> vec3f {
    let local = 2.0 * texel - 1.0;
    return normalize(frame * vec3f(strength * local.xy, max(local.z, 1e-4)));
}
