// Writes the top of the heat map's colour scale to the first pixel. It is a round number that is at least the largest
// value in a 32x18 grid of samples.
fn mainImage(pixel: vec2f) -> vec4f {
    if pixel.x + pixel.y > 1.5 {
        return vec4f();
    }
    var largest = 4.0;
    for (var index = 0; index < 576; index++) {
        let at = (vec2f(vec2i(index % 32, index / 32)) + 0.5) / vec2f(32.0, 18.0);
        largest = max(largest, textureLoad(iChannel0, vec2i(at * iResolution.xy), 0).x);
    }
    // Each of these divides into quarters that are whole numbers.
    var tops = array(4.0, 8.0, 12.0, 20.0);
    var power = 1.0;
    for (var index = 0; index < 36; index++) {
        if tops[index % 4] * power >= largest {
            return vec4f(tops[index % 4] * power);
        }
        power *= select(1.0, 10.0, index % 4 == 3);
    }
    return vec4f(largest);
}
