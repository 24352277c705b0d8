// Draws one texture into another: for mipmaps, for format conversion, and for the window.

@group(0) @binding(0) var source_2d: texture_2d<f32>;
@group(0) @binding(1) var linear_sampler: sampler;
@group(0) @binding(2) var source_3d: texture_3d<f32>;

// Takes one bilinear sample. That averages 2x2 texels for a target of half the size, and copies for one of equal size.
@fragment
fn resample_2d(input: VertexOutput) -> @location(0) vec4f {
    return textureSampleLevel(source_2d, linear_sampler, input.uv, 0.0);
}

// Draws one slice of a 3D texture's next mip level. One linear sample averages 2x2x2 texels.
@fragment
fn downsample_3d(input: VertexOutput) -> @location(0) vec4f {
    let target_depth = f32(max(textureDimensions(source_3d).z / 2u, 1u));
    let w = (f32(input.slice) + 0.5) / target_depth;
    return textureSampleLevel(source_3d, linear_sampler, vec3f(input.uv, w), 0.0);
}

// Draws the canvas upright and opaque. A canvas that is larger than the window is averaged over up to 4x4 taps for each
// pixel, so that it does not alias.
@fragment
fn present(input: VertexOutput) -> @location(0) vec4f {
    let pixel_size = fwidth(input.uv);
    let texels_per_pixel = pixel_size.x * f32(textureDimensions(source_2d).x);
    // The margin keeps a canvas of the window's own size at one tap in spite of rounding errors.
    let taps_per_side = clamp(i32(ceil(texels_per_pixel - 0.01)), 1, 4);
    let tap_count = taps_per_side * taps_per_side;

    var sum = vec3f();
    for (var tap = 0; tap < tap_count; tap++) {
        let cell = vec2f(vec2i(tap % taps_per_side, tap / taps_per_side));
        let offset = (cell + 0.5) / f32(taps_per_side) - 0.5;
        let uv = input.uv + pixel_size * offset;
        sum += textureSampleLevel(source_2d, linear_sampler, vec2f(uv.x, 1.0 - uv.y), 0.0).rgb;
    }
    return vec4f(sum / f32(tap_count), 1.0);
}
