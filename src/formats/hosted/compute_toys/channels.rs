//! Maps the textures, the samplers, the keyboard and the mouse movement of compute.toys onto halfshade's channels.

use super::settings::Settings;
use crate::formats::hosted::textures;
use crate::formats::{LoadContext, LoadOptions, site_media};
use crate::plan::TargetFormat;
use crate::project::{Channel, Filter, Input, Pass, Role, Sampling, Size, Wrap};
use crate::syntax::source::SourceSpan;

/// The number of textures, `channel0` and `channel1`. They are on the first channels.
const TEXTURE_COUNT: usize = 2;
/// The channel of the first of the [`SAMPLERS`]. Each sampler has a channel of its own, which has no texture.
pub const FIRST_SAMPLER_CHANNEL: usize = TEXTURE_COUNT;
pub const KEYBOARD_CHANNEL: usize = 8;
/// The channel of the buffer that tracks the mouse's position and movement.
pub const MOUSE_TRACKER_CHANNEL: usize = 9;

/// The name and the settings of each sampler that compute.toys declares.
pub const SAMPLERS: [(&str, Sampling); 6] = [
    ("nearest", NEAREST),
    ("bilinear", Sampling::without_mipmaps(Filter::Linear, Wrap::Clamp)),
    ("trilinear", trilinear(Wrap::Clamp)),
    (
        "nearest_repeat",
        Sampling::without_mipmaps(Filter::Nearest, Wrap::Repeat),
    ),
    (
        "bilinear_repeat",
        Sampling::without_mipmaps(Filter::Linear, Wrap::Repeat),
    ),
    ("trilinear_repeat", trilinear(Wrap::Repeat)),
];
const NEAREST: Sampling = Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp);

/// The size of compute.toys's blank texture.
const BLANK_SIZE: [u32; 2] = [128; 2];
const BLACK: &str = "fn mainImage(at: vec2f) -> vec4f { return vec4f(0.0, 0.0, 0.0, 1.0); }";
/// Stores the mouse's position in xy, and in zw the distance that it has been dragged since the previous frame.
const TRACK_MOUSE: &str = "fn mainImage(at: vec2f) -> vec4f {
    let is_dragged = iMouse.z > 0.0 && iMouse.w <= 0.0;
    return vec4f(iMouse.xy, select(vec2f(), iMouse.xy - textureLoad(iChannel0, vec2i(), 0).xy, is_dragged));
}";
/// Flips the image on channel 0 so that its top row comes first, and decodes it from sRGB to linear colour.
const FLIP_AND_LINEARIZE: &str = "fn mainImage(at: vec2f) -> vec4f {
    let color = textureSampleLevel(iChannel0, iChannel0Sampler, vec2f(at.x, iResolution.y - at.y) / iResolution.xy, 0.0);
    let light = pow((max(color.rgb, vec3f()) + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(light, color.rgb / 12.92, color.rgb <= vec3f(0.04045)), color.a);
}";

/// Returns sampling that filters linearly both within and between mip levels.
const fn trilinear(wrap: Wrap) -> Sampling {
    Sampling {
        mipmap: Some(Filter::Linear),
        ..Sampling::without_mipmaps(Filter::Linear, wrap)
    }
}

/// Connects the channels of a compute.toys `shader`: its samplers, the keyboard, and the textures that its code uses.
/// Passes that prepare a texture are added to `passes`.
///
/// The textures take, in order, the filter's inputs and then the files of `--texture`. Any other texture is the one
/// that the JSON `settings` name, or black if they name none.
pub fn connect_channels(
    loading: &mut LoadContext,
    shader: &mut Pass,
    settings: &Settings,
    options: &LoadOptions,
    passes: &mut Vec<Pass>,
) {
    for (index, (_, sampling)) in SAMPLERS.into_iter().enumerate() {
        shader.channels[FIRST_SAMPLER_CHANNEL + index] = Some(channel(Input::Blank, sampling));
    }
    shader.channels[KEYBOARD_CHANNEL] = Some(channel(Input::Keyboard { has_release_row: false }, NEAREST));

    for index in 0..TEXTURE_COUNT {
        let name = format!("iChannel{index}");
        let Some(first_use) = shader.code.iter().find(|token| token.is(&name)) else {
            continue;
        };
        let input = if index < loading.input_count {
            let pass = add_texture_pass(loading, passes, index, FLIP_AND_LINEARIZE);
            pass.channels[0] = Some(Channel::clamped(Input::filter_input(index)));
            pass.output()
        } else if let Some(path) = options.textures.get(index - loading.input_count) {
            textures::linear_texture_from_path(loading, path)
        } else if let Some(stem) = texture_stem(settings, index) {
            find_named_texture(loading, options, stem, first_use.span)
        } else {
            let pass = add_texture_pass(loading, passes, index, BLACK);
            pass.size = Size::Fixed(BLANK_SIZE);
            pass.output()
        };
        shader.channels[index] = Some(channel(input, trilinear(Wrap::Clamp)));
    }
}

fn channel(input: Input, sampling: Sampling) -> Channel {
    Channel {
        input,
        sampling,
        location: None,
    }
}

/// Appends to `passes` a half-float buffer pass that renders the texture `channel{index}` with the WGSL `code`, and
/// returns the new pass.
fn add_texture_pass<'a>(
    loading: &mut LoadContext,
    passes: &'a mut Vec<Pass>,
    index: usize,
    code: &str,
) -> &'a mut Pass {
    let name = format!("channel{index}");
    let mut pass = Pass::generated(&name, Role::Buffer, code, &[], &mut loading.files.sources);
    pass.format = Some(TargetFormat::Half);
    let position = passes.len();
    passes.push(pass);
    &mut passes[position]
}

/// Returns the file name, without its extension, of the texture that the JSON `settings` put on channel `index`.
/// Returns None if they name no texture there, or the blank one.
fn texture_stem(settings: &Settings, index: usize) -> Option<&str> {
    match site_media::url_stem(&settings.textures.get(index)?.img) {
        "" | "blank" => None,
        stem => Some(stem),
    }
}

/// Returns the user's copy of the compute.toys texture whose file name is `stem`. If there is no copy in the media
/// folders, warns at `span` and returns a placeholder: the same texture from Shadertoy if there is one, and a
/// photograph otherwise.
fn find_named_texture(loading: &mut LoadContext, options: &LoadOptions, stem: &str, span: SourceSpan) -> Input {
    if let Some(texture) = textures::find_linear_texture(loading, options, &[stem]) {
        return texture;
    }
    textures::warn_about_placeholder(loading, stem, span);
    textures::linear_placeholder(match stem {
        "noise0" => "gray-noise-small",
        "noise1" => "gray-noise-medium",
        "noise2" => "rgba-noise-small",
        "noise3" => "rgba-noise-medium",
        "noise4" => "blue-noise",
        "bayer0" => "bayer",
        "font0" | "codepage12" => "font",
        "anim0" => "nyancat",
        _ => "london",
    })
}

/// Returns a one-pixel feedback pass that tracks how far the mouse moves in each frame, and connects its output to
/// `shader`, which reads `mouse.delta` from it.
pub fn connect_mouse_tracker(loading: &mut LoadContext, shader: &mut Pass) -> Pass {
    let mut tracker = Pass::generated("last mouse", Role::Buffer, TRACK_MOUSE, &[], &mut loading.files.sources);
    let output = channel(tracker.output(), NEAREST);
    tracker.size = Size::Fixed([1; 2]);
    tracker.channels[0] = Some(output.clone());
    shader.channels[MOUSE_TRACKER_CHANNEL] = Some(output);
    tracker
}
