// Leaves the top of the cost's colour scale in the first pixel: a round number above a grid of samples.
fn mainImage(pixel: vec2f) -> vec4f {
    if pixel.x + pixel.y > 1.5 {
        return vec4f();
    }
    var most = 4.0;
    for (var index = 0; index < 576; index++) {
        let at = (vec2f(vec2i(index % 32, index / 32)) + 0.5) / vec2f(32.0, 18.0);
        most = max(most, textureLoad(iChannel0, vec2i(at * iResolution.xy), 0).x);
    }
    // Each of these divides into quarters that are whole numbers.
    var tops = array(4.0, 8.0, 12.0, 20.0);
    var power = 1.0;
    for (var index = 0; index < 36; index++) {
        if tops[index % 4] * power >= most {
            return vec4f(tops[index % 4] * power);
        }
        power *= select(1.0, 10.0, index % 4 == 3);
    }
    return vec4f(most);
}
