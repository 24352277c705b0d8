// The uniform block, which must match `Uniforms` in uniforms.rs, and the functions that derive values from it.
struct Frame {
    resolution: vec3f,
    time: f32,
    mouse: vec4f,
    date: vec4f,
    time_delta: f32,
    rate: f32,
    number: i32,
    part: u32,
    offset: vec2f,
    size: vec2u,
    tiles: vec4u,
    pass_number: u32,
    two: u32,
    pointer: vec2f,
    channels: array<vec4f, 10>,
    probe: vec4i,
    display: vec4f,
    view: mat4x4f,
    view_change: vec3i,
    beat_lead: f32,
    grid: vec4u,
    invocations: vec4u,
    parameters: array<vec4f, 64>,
}

// Maps an index in the current submission to the index of a tile, or of a chunk of the work list. Tiles are drawn in a
// scattered order, so that any run of them costs about as much as any other.
fn tile_index(index: u32) -> u32 {
    return select(index, (frame.tiles.x + index) * frame.tiles.y % frame.tiles.z, frame.tiles.z > 1u);
}

// Returns the first pixel of the tile with this index in the current submission.
fn tile_corner(index: u32) -> vec2u {
    let tile = tile_index(index);
    return vec2u(tile % frame.tiles.w, tile / frame.tiles.w) * 32u;
}

// Returns the direction of a pixel on the cubemap face that is being drawn.
fn cube_direction(pixel: vec2f) -> vec3f {
    let p = 2.0 * pixel / vec2f(frame.size) - 1.0;
    var faces = array(
        vec3f(1.0, -p.y, -p.x), vec3f(-1.0, -p.y, p.x),
        vec3f(p.x, 1.0, p.y), vec3f(p.x, -1.0, -p.y),
        vec3f(p.x, -p.y, 1.0), vec3f(-p.x, -p.y, -1.0),
    );
    return normalize(faces[frame.part]);
}

// Returns the index of the audio sample that a pixel generates, within the current block.
fn sample_in_block(pixel: vec2f) -> u32 {
    return u32(pixel.y) * frame.size.x + u32(pixel.x);
}

// Returns the time of the audio sample that a pixel generates. It is summed in two parts as on Shadertoy, because the
// rounding is audible in music that was written there.
fn sample_time(pixel: vec2f) -> f32 {
    return f32(frame.part) / 44100.0 + f32(sample_in_block(pixel)) / 44100.0;
}
