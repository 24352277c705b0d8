// Converts samples to linear light, in which they are summed, and converts their sum back to a colour.

// Whether each sample is clamped to the range from 0 to 1.
override clamps: bool;
// Whether colours are weighted by their alpha.
override weighs_alpha: bool;

// Decodes sRGB. The curve is continued above 1 and mirrored below 0, so that unclamped colours survive.
fn srgb_to_linear(color: vec3f) -> vec3f {
    let magnitude = abs(color);
    let power_segment = pow((magnitude + 0.055) / 1.055, vec3f(2.4));
    let linear_segment = magnitude / 12.92;
    return sign(color) * select(power_segment, linear_segment, magnitude <= vec3f(0.04045));
}

// The inverse of `srgb_to_linear`.
fn linear_to_srgb(color: vec3f) -> vec3f {
    let magnitude = abs(color);
    let power_segment = 1.055 * pow(magnitude, vec3f(1.0 / 2.4)) - 0.055;
    let linear_segment = magnitude * 12.92;
    return sign(color) * select(power_segment, linear_segment, magnitude <= vec3f(0.0031308));
}

// Returns a sample in linear light, premultiplied if `weighs_alpha` is set.
fn sample_to_linear(sample_color: vec4f) -> vec4f {
    var color = sample_color;
    // One NaN would spoil the whole sum. Drivers optimise `x != x` away, so the test looks at the bits.
    let is_nan = (bitcast<vec4u>(color) & vec4u(0x7fffffff)) > vec4u(0x7f800000);
    color = select(color, vec4f(), is_nan);
    color = select(color, saturate(color), clamps);
    let weight = select(1.0, color.a, weighs_alpha);
    return vec4f(srgb_to_linear(color.rgb) * weight, color.a);
}

// Divides a sum of `sample_count` samples by its weight, and encodes the result as sRGB.
fn mean_of_sum(total: vec4f, sample_count: f32) -> vec4f {
    let weight = select(sample_count, max(total.a, 1e-20), weighs_alpha);
    return vec4f(linear_to_srgb(total.rgb / weight), total.a / sample_count);
}
