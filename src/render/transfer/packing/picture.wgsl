// The bindings and helpers that the raw, PNG and JPEG packers share. packer.rs appends one of them to this file.

// The frame to pack, with its bottom row first.
@group(0) @binding(0) var frame: texture_2d<f32>;
// The packed bytes, four to a word with the lowest first. They have the top row first, and no padding between rows.
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

// Returns the pixel at `position`, counted from the top left. A position outside the frame is clamped to its edge.
// The components are clamped to the range from 0 to 1, and NaN becomes 0.
fn load_pixel(position: vec2i) -> vec4f {
    let last = vec2i(textureDimensions(frame)) - 1;
    let flipped = vec2i(position.x, last.y - position.y);
    let color = textureLoad(frame, clamp(flipped, vec2i(), last), 0);
    // Drivers optimise `x != x` away, so the test looks at the bits.
    let is_nan = (bitcast<vec4u>(color) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    return select(saturate(color), vec4f(), is_nan);
}

// Returns the column and the row of element `index` in a row-major grid that is `width` elements wide.
fn grid_position(index: u32, width: u32) -> vec2i {
    return vec2i(vec2u(index % width, index / width));
}
