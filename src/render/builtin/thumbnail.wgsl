// Draws a thumbnail of a texture. Like every render target, the thumbnail has its bottom row first.
// thumbnail.rs appends the function `panorama` to this file.

@group(0) @binding(0) var source_2d: texture_2d<f32>;
@group(0) @binding(1) var source_cube: texture_cube<f32>;
@group(0) @binding(2) var source_3d: texture_3d<f32>;
@group(0) @binding(3) var nearest_sampler: sampler;

// Averages a grid of 4x4 taps for each pixel, because the source may not be filterable.
@fragment
fn thumbnail_2d(input: VertexOutput) -> @location(0) vec4f {
    let pixel_size = fwidth(input.uv);
    var sum = vec3f();
    for (var tap = 0; tap < 16; tap++) {
        let cell = vec2f(vec2i(tap % 4, tap / 4));
        let uv = input.uv + pixel_size * ((cell - 1.5) / 4.0);
        sum += saturate(textureSampleLevel(source_2d, nearest_sampler, uv, 0.0).rgb);
    }
    return vec4f(sum / 16.0, 1.0);
}

// Shows a cubemap as an equirectangular panorama.
@fragment
fn thumbnail_cube(input: VertexOutput) -> @location(0) vec4f {
    let direction = panorama(input.uv);
    return vec4f(textureSampleLevel(source_cube, nearest_sampler, direction, 0.0).rgb, 1.0);
}

// Shows the middle slice of a 3D texture.
@fragment
fn thumbnail_3d(input: VertexOutput) -> @location(0) vec4f {
    let uvw = vec3f(input.uv, 0.5);
    return vec4f(textureSampleLevel(source_3d, nearest_sampler, uvw, 0.0).rgb, 1.0);
}
