// Sums renderings of a canvas in linear light, and divides the sum to get their mean.

// The number of renderings in one mean.
override count: f32;
// The supersampling factor: a square of this many canvas pixels a side becomes one output pixel.
override scale: u32;
// Whether each sample is clamped to the range from 0 to 1.
override clamps: bool;
// Whether colours are weighted by their alpha.
override weighs_alpha: bool;

@group(0) @binding(0) var canvas: texture_2d<f32>;
@group(0) @binding(1) var previous_sum: texture_2d<f32>;
@group(0) @binding(2) var sum: texture_storage_2d<rgba32float, write>;
// accumulator.rs fills in the format of this texture.
@group(0) @binding(3) var mean: texture_storage_2d<CANVAS_FORMAT, write>;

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

// Returns one canvas pixel in linear light, premultiplied if `weighs_alpha` is set.
fn load_sample(pixel: vec2u) -> vec4f {
    var color = textureLoad(canvas, pixel, 0);
    // One NaN would spoil the whole sum. Drivers optimise `x != x` away, so the test looks at the bits.
    let is_nan = (bitcast<vec4u>(color) & vec4u(0x7fffffff)) > vec4u(0x7f800000);
    color = select(color, vec4f(), is_nan);
    color = select(color, saturate(color), clamps);
    let weight = select(1.0, color.a, weighs_alpha);
    return vec4f(srgb_to_linear(color.rgb) * weight, color.a);
}

// Returns the mean of the canvas pixels that one output pixel covers.
fn box_filter(pixel: vec2u) -> vec4f {
    var total = vec4f();
    for (var y = 0u; y < scale; y++) {
        for (var x = 0u; x < scale; x++) {
            total += load_sample(pixel * scale + vec2u(x, y));
        }
    }
    return total / f32(scale * scale);
}

// Starts a new sum with the canvas.
@compute @workgroup_size(8, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(sum)) {
        textureStore(sum, id.xy, box_filter(id.xy));
    }
}

// Adds the canvas to the previous sum.
@compute @workgroup_size(8, 8)
fn add(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(sum)) {
        textureStore(sum, id.xy, textureLoad(previous_sum, id.xy, 0) + box_filter(id.xy));
    }
}

// Divides the finished sum by its weight, and encodes the result as sRGB.
@compute @workgroup_size(8, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(mean)) {
        let total = textureLoad(previous_sum, id.xy, 0);
        let weight = select(count, max(total.a, 1e-20), weighs_alpha);
        textureStore(mean, id.xy, vec4f(linear_to_srgb(total.rgb / weight), total.a / count));
    }
}
