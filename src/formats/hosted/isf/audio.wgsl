// Resamples one row of a 512-wide audio texture to the width of an ISF audio image. The importer declares ROW before
// this code: it is 0 for the spectrum and 1 for the waveform.
fn mainImage(pixel: vec2f) -> vec4f {
    let span = 512.0 / iResolution.x;
    let first = i32(floor(pixel.x) * span);
    // A spectrum pixel averages all the bins that it covers. A waveform is point-sampled, since averaging would silence
    // it.
    let count = select(1, max(i32(span), 1), ROW == 0);
    var sum = 0.0;
    for (var index = 0; index < count; index++) {
        sum += textureLoad(iChannel0, vec2i(first + index, ROW), 0).r;
    }
    return vec4f(vec3f(sum / f32(count)), 1.0);
}
