// The picture on channel 1 to the left of a line, and that on channel 0 to the right.
fn mainImage(at: vec2f) -> vec4f {
    let past = at.x - hs_display.z * iResolution.x;
    if abs(past) < max(1.0, iResolution.x / 1500.0) { return vec4f(1.0); }
    let uv = at / iResolution.xy;
    return select(
        textureSampleLevel(iChannel0, iChannel0Sampler, uv, 0.0),
        textureSampleLevel(iChannel1, iChannel1Sampler, uv, 0.0),
        past < 0.0,
    );
}
