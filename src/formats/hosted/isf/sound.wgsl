// Lays a row of a sound channel out as ISF's image. ROW is declared before this.
fn mainImage(pixel: vec2f) -> vec4f {
    let span = 512.0 / iResolution.x;
    let first = i32(floor(pixel.x) * span);
    // A band is the mean of those that it covers, and the mean of a wave would be silence.
    let count = select(1, max(i32(span), 1), ROW == 0);
    var sum = 0.0;
    for (var index = 0; index < count; index++) {
        sum += textureLoad(iChannel0, vec2i(first + index, ROW), 0).r;
    }
    return vec4f(vec3f(sum / f32(count)), 1.0);
}
