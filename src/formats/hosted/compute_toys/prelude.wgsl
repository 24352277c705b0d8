struct Time { elapsed: f32, delta: f32, frame: u32 }
struct Mouse { pos: vec2i, zoom: f32, click: i32, start: vec2i, delta: vec2i }
struct DispatchInfo { id: u32 }

// Seconds since the start, seconds that the last frame took, and the frame's number.
var<private> time: Time;
// The mouse's state. Positions are in pixels from the top left.
var<private> mouse: Mouse;
// The index of this dispatch among the entry point's dispatches in one frame.
var<private> dispatch: DispatchInfo;
// The values of the sliders.
var<private> custom: Custom;

var channel0: texture_2d<f32>;
var channel1: texture_2d<f32>;
var nearest: sampler;
var bilinear: sampler;
var trilinear: sampler;
var nearest_repeat: sampler;
var bilinear_repeat: sampler;
var trilinear_repeat: sampler;
var toy_keyboard: texture_2d<f32>;

// Whether the key of this JavaScript keyCode is held.
fn keyDown(code: u32) -> bool { return code < 256u && textureLoad(toy_keyboard, vec2u(code, 0u), 0).r > 0.5; }
// One bit for each JavaScript keyCode, which is set while that key is held.
var<private> _keyboard: array<vec4u, 2>;
// Fills `_keyboard` from the keyboard texture.
fn toy_read_keys() {
    for (var code = 0u; code < 256u; code++) { _keyboard[code / 128u][code / 32u % 4u] |= u32(keyDown(code)) << (code % 32u); }
}
// Whether this is its subgroup's first invocation. naga lacks this built-in function.
fn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }
// Accepts compute.toys's assertions, and ignores them.
fn assert(index: i32, holds: bool) {}
// Loads a texel as Chrome's textureLoad does: an index that is out of range, or negative, reads the last texel or
// level.
fn toy_load(image: texture_2d<f32>, pixel: vec2i, level: i32) -> vec4f {
    let valid_level = min(u32(level), textureNumLevels(image) - 1u);
    return textureLoad(image, min(vec2u(pixel), textureDimensions(image, valid_level) - 1u), valid_level);
}
// Loads a texel from one of four layers. An index that is out of range, or negative, reads the last texel or layer.
fn toy_load_layer(image: texture_2d_array<f32>, pixel: vec2i, layer: i32, level: i32) -> vec4f {
    return textureLoad(image, min(vec2u(pixel), textureDimensions(image) - 1u), min(u32(layer), 3u), 0);
}
// Writes a pixel in one of four layers, for later dispatches to read.
fn passStore(layer: i32, pixel: vec2i, value: vec4f) { textureStore(pass_out, pixel, layer, value); }
// Reads a pixel that an earlier dispatch has stored with passStore.
fn passLoad(layer: i32, pixel: vec2i, level: i32) -> vec4f {
    return toy_load_layer(pass_in, pixel, layer, level);
}
// Samples a layer that an earlier dispatch has stored, with bilinear filtering. `uv` repeats outside 0 to 1.
fn passSampleLevelBilinearRepeat(layer: i32, uv: vec2f, level: f32) -> vec4f {
    if toy_has_full_floats { return textureSampleLevel(pass_in, bilinear_repeat, uv, layer, 0.0); }
    return textureSampleLevel(pass_in, bilinear, fract(uv), layer, 0.0);
}
