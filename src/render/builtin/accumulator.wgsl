// Sums renderings of a canvas in linear light, and divides the sum to get their mean.

// The number of renderings in one mean.
override count: f32;
// The supersampling factor: a square of this many canvas pixels a side becomes one output pixel.
override scale: u32;

@group(0) @binding(0) var canvas: texture_2d<f32>;
@group(0) @binding(1) var previous_sum: texture_2d<f32>;
@group(0) @binding(2) var sum: texture_storage_2d<rgba32float, write>;
// accumulator.rs fills in the format of this texture.
@group(0) @binding(3) var mean: texture_storage_2d<CANVAS_FORMAT, write>;

// Returns the mean of the canvas pixels that one output pixel covers.
fn box_filter(pixel: vec2u) -> vec4f {
    var total = vec4f();
    for (var y = 0u; y < scale; y++) {
        for (var x = 0u; x < scale; x++) {
            total += sample_to_linear(textureLoad(canvas, pixel * scale + vec2u(x, y), 0));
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

// Writes the mean of the finished sum.
@compute @workgroup_size(8, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(mean)) {
        textureStore(mean, id.xy, mean_of_sum(textureLoad(previous_sum, id.xy, 0), count));
    }
}
