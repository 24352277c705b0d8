// One pass of the blur chain: iChannel0, blurred over a few pixels of the smaller buffer that is being drawn.
#iChannel0::WrapMode "Clamp"

vec4 blurred(vec2 fragCoord) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 49; i++) {
        vec2 offset = 0.8 * vec2(float(i % 7 - 3), float(i / 7 - 3));
        sum += exp(-0.4 * dot(offset, offset)) * textureLod(iChannel0, (fragCoord + offset) / iResolution.xy, 0.0);
    }
    // Alpha is 1 everywhere, so its sum is that of the weights.
    return sum / sum.a;
}
