// What every packer starts from. Its bytes have the top row first, and no padding.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;

// From the top left. Past an edge, it is the nearest.
fn pixel(at: vec2i) -> vec4f {
    let last = vec2i(textureDimensions(picture)) - 1;
    let color = textureLoad(picture, clamp(vec2i(at.x, last.y - at.y), vec2i(), last), 0);
    let is_nan = (bitcast<vec4u>(color) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    return select(saturate(color), vec4f(), is_nan);
}

fn place(index: u32, width: u32) -> vec2i {
    return vec2i(vec2u(index % width, index / width));
}
