// One pass of the blur chain: iChannel0, blurred over a few pixels of the smaller buffer that is being drawn.
#iChannel0::WrapMode "Clamp"

fn blurred(fragCoord: vec2f) -> vec4f {
    var sum = vec4f(0.0);
    for (var i = 0; i < 49; i++) {
        let offset = 0.8 * vec2f(f32(i % 7 - 3), f32(i / 7 - 3));
        let uv = (fragCoord + offset) / iResolution.xy;
        sum += exp(-0.4 * dot(offset, offset)) * textureSampleLevel(iChannel0, iChannel0Sampler, uv, 0.0);
    }
    // Alpha is 1 everywhere, so its sum is that of the weights.
    return sum / sum.a;
}
