// Scales the image on channel 0 to the canvas, centred and with its aspect ratio kept. The Rust code prepends two
// constants: COVERS crops the image instead of letterboxing it, and PREMULTIPLIES multiplies the colours by alpha.

// The most samples along each axis that are averaged for one pixel when the image is scaled down.
const MAX_TAPS = 24.0;

fn mainImage(pixel: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(iChannel0));
    if all(size == iResolution.xy) {
        let texel = textureLoad(iChannel0, vec2i(pixel), 0);
        return vec4f(texel.rgb * select(1.0, texel.a, PREMULTIPLIES), texel.a);
    }
    let ratios = size / iResolution.xy;
    var scale = vec2f(select(max(ratios.x, ratios.y), min(ratios.x, ratios.y), COVERS));
    // If the aspect ratios differ only by rounding, stretch the image slightly instead of leaving a thin bar.
    if all(abs(size / scale - iResolution.xy) < vec2f(1.5)) { scale = ratios; }
    let center = 0.5 * size + (pixel - 0.5 * iResolution.xy) * scale;
    if any(center < vec2f(0.0)) || any(center > size) { return vec4f(0.0); }

    // Box-filter the area that the pixel covers. Colours are weighted by alpha, so transparent texels add no colour.
    let taps = i32(clamp(ceil(scale.x - 0.001), 1.0, MAX_TAPS));
    var weighted = vec4f(0.0);
    var unweighted = vec3f(0.0);
    for (var tap = 0; tap < taps * taps; tap++) {
        let offset = (vec2f(vec2i(tap % taps, tap / taps)) + 0.5) / f32(taps) - 0.5;
        let texel = textureSampleLevel(iChannel0, iChannel0Sampler, (center + offset * scale) / size, 0.0);
        weighted += vec4f(texel.rgb * texel.a, texel.a);
        unweighted += texel.rgb;
    }
    let count = f32(taps * taps);
    if PREMULTIPLIES { return weighted / count; }
    return vec4f(select(unweighted / count, weighted.rgb / weighted.a, weighted.a > 0.0), weighted.a / count);
}
