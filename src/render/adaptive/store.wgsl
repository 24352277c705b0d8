// Writes the pixel buffer into `output`, whose declaration comes before this file.

@group(0) @binding(0) var<storage> pixels: array<StoredPixel>;

@compute @workgroup_size(16, 16)
fn store_pixels(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(output);
    if all(id.xy < size) {
        textureStore(output, id.xy, decode_pixel(pixels[pixel_index(id.xy, size.x)]));
    }
}
