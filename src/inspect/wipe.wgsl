// Shows channel 1, the filter's input, left of a white vertical line, and channel 0, the filtered image, right of it.
fn mainImage(at: vec2f) -> vec4f {
    let from_line = at.x - hs_display.z * iResolution.x;
    if abs(from_line) < max(1.0, iResolution.x / 1500.0) { return vec4f(1.0); }
    let uv = at / iResolution.xy;
    return select(
        textureSampleLevel(iChannel0, iChannel0Sampler, uv, 0.0),
        textureSampleLevel(iChannel1, iChannel1Sampler, uv, 0.0),
        from_line < 0.0,
    );
}
