//! The dialect of glslViewer and The Book of Shaders: uniforms start with `u_`, and passes are `#ifdef` branches of one
//! file.

use super::adapter::Adapter;
use super::dialect::number_after;
use super::uniform_value::{UniformValue, pointer_position};
use crate::diagnostic::Result;
use crate::limits;
use crate::media::stock::MediaKind;
use crate::media::video::{Timing, VideoFile};
use crate::media::{self, Animation, ColorSpace};
use crate::project::Size;
use crate::syntax::lexer::Token;
use crate::syntax::source::Origin;

const PLATFORM_DEFINITION: &str = if cfg!(target_os = "macos") {
    "PLATFORM_OSX 1"
} else if cfg!(windows) {
    "PLATFORM_WIN 1"
} else {
    "PLATFORM_LINUX 1"
};
/// The macros that glslViewer defines in each pass of a shader without a mesh. 352 means version 3.5.2.
pub const MACRO_DEFINITIONS: [&str; 3] = [
    "GLSLVIEWER 352",
    PLATFORM_DEFINITION,
    "MODEL_VERTEX_TEXCOORD v_texcoord",
];
/// The macro that selects the post-processing pass.
pub const POSTPROCESSING: &str = "POSTPROCESSING";
/// The sampler through which the post-processing pass reads the main pass.
pub const SCENE_SAMPLER: &str = "u_scene";
/// The samplers of buffers that glslViewer renders from a mesh.
pub const MESH_SAMPLERS: [&str; 4] = ["u_sceneDepth", "u_sceneNormal", "u_scenePosition", "u_lightShadowMap"];
/// A sampler's name followed by one of these suffixes is a uniform that describes the sampler's file.
pub const SAMPLER_SUFFIXES: [&str; 6] = ["Resolution", "Time", "Duration", "Fps", "TotalFrames", "CurrentFrame"];

/// How the buffers of one kind are named. The buffer's number follows each prefix.
struct BufferKind {
    /// The prefix of the macro that selects the buffer's pass.
    macro_prefix: &'static str,
    /// The prefix of the sampler that reads the buffer.
    sampler_prefix: &'static str,
}

/// The supported kinds of buffer, in rendering order.
const BUFFER_KINDS: [BufferKind; 2] = [
    BufferKind {
        macro_prefix: "BUFFER_",
        sampler_prefix: "u_buffer",
    },
    BufferKind {
        macro_prefix: "DOUBLE_BUFFER_",
        sampler_prefix: "u_doubleBuffer",
    },
];
const UNSUPPORTED_BUFFER_PREFIXES: [&str; 3] = ["u_pyramid", "u_flood", "u_sceneBuffer"];

/// The exposure of glslViewer's default camera, at f/16, 1/125 s and ISO 100.
const EXPOSURE: f64 = 1.0 / 38400.0;
const IDENTITY: UniformValue = UniformValue::Matrix("mat4(1)");

/// Whether `name` is a uniform that is so typical of glslViewer that a shader for another viewer is unlikely to declare
/// it.
pub fn is_distinctive_name(name: &str) -> bool {
    let best_known = [
        "u_time",
        "u_delta",
        "u_frame",
        "u_date",
        "u_resolution",
        "u_mouse",
        "u_pixelDensity",
        "u_camera",
    ];
    let is_texture = number_after("u_tex", name.trim_end_matches("Resolution")).is_some();
    best_known.contains(&name) || is_texture || is_buffer_sampler(name) || is_unsupported_buffer_sampler(name)
}

/// Whether `name` is the sampler of a glslViewer buffer that halfshade renders: `u_scene`, `u_bufferN` or
/// `u_doubleBufferN`.
pub fn is_buffer_sampler(name: &str) -> bool {
    name == SCENE_SAMPLER
        || BUFFER_KINDS
            .iter()
            .any(|kind| number_after(kind.sampler_prefix, name).is_some())
}

/// Whether `name` is the sampler of a glslViewer buffer that halfshade does not render, such as `u_pyramid0`.
pub fn is_unsupported_buffer_sampler(name: &str) -> bool {
    UNSUPPORTED_BUFFER_PREFIXES
        .iter()
        .any(|prefix| number_after(prefix, name).is_some())
}

/// Whether `name` is one of the macros that glslViewer defines, on any platform and in any pass.
pub fn is_builtin_macro(name: &Token) -> bool {
    let names = [
        "GLSLVIEWER",
        "MODEL_VERTEX_TEXCOORD",
        "PLATFORM_LINUX",
        "PLATFORM_OSX",
        "PLATFORM_WIN",
    ];
    names.contains(&name.text.as_str()) || is_pass_macro(name)
}

/// Whether `name` is a macro that selects one pass of a glslViewer shader: `POSTPROCESSING`, `BUFFER_n` or
/// `DOUBLE_BUFFER_n`.
pub fn is_pass_macro(name: &Token) -> bool {
    name.is(POSTPROCESSING)
        || BUFFER_KINDS
            .iter()
            .any(|kind| number_after(kind.macro_prefix, &name.text).is_some())
}

/// Returns the buffer passes of a glslViewer shader in rendering order, given the macro names that its `#if` and
/// `#ifdef` lines test. Each pass is a pair of its macro and its sampler, such as `("BUFFER_0", "u_buffer0")`.
pub fn buffer_passes(names_in_conditions: &[Token]) -> Vec<(String, String)> {
    let mut passes = Vec::new();
    for kind in BUFFER_KINDS {
        let mut numbers: Vec<_> = names_in_conditions
            .iter()
            .filter_map(|name| number_after(kind.macro_prefix, &name.text))
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        for number in numbers {
            let pass_macro = format!("{}{number}", kind.macro_prefix);
            let sampler = format!("{}{number}", kind.sampler_prefix);
            passes.push((pass_macro, sampler));
        }
    }
    passes
}

/// Returns the size that a comment in `source` requests for the glslViewer buffer called `sampler`.
///
/// `uniform sampler2D u_buffer0; // 256x256` requests a size in pixels, and `// 0.5` a multiple of the canvas size.
/// Returns None if there is no such comment, or if the size is out of range.
pub fn buffer_size(source: &str, sampler: &str) -> Option<Size> {
    let (_, after_semicolon) = source
        .lines()
        .filter_map(|line| line.split_once(';'))
        .find(|(statement, _)| statement.split_whitespace().eq(["uniform", "sampler2D", sampler]))?;
    let comment = after_semicolon.trim_start().strip_prefix("//")?;
    let size = comment.split_whitespace().next()?;

    if let Some((width, height)) = size.split_once('x') {
        let parse_side = |text: &str| text.parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side));
        return Some(Size::Fixed([parse_side(width)?, parse_side(height)?]));
    }
    let scale = size.parse().ok().filter(|scale| (1e-3..=16.0).contains(scale))?;
    Some(Size::Scaled(scale))
}

/// Returns `u_time`, `u_resolution` or `u_mouse` if `typed` looks like a misspelling of that name. Case is ignored, and
/// one edit is allowed for every five letters.
pub fn suggest_uniform_name(typed: &str) -> Option<&'static str> {
    let typed = typed.to_lowercase();
    ["u_time", "u_resolution", "u_mouse"]
        .into_iter()
        .find(|name| strsim::damerau_levenshtein(&typed, name) <= name.len() / 5)
}

/// Returns the value that glslViewer gives to the uniform `name`, in a shader without a mesh and before the camera has
/// been moved. Returns None if `name` is not one of glslViewer's uniforms.
pub fn uniform_value(name: &str) -> Option<UniformValue> {
    let expression = |code: &str| UniformValue::Expression(code.into());
    let constant = |numbers: &[f64]| UniformValue::Constant(numbers.into());
    Some(match name {
        "u_time" => expression("iTime"),
        "u_delta" => expression("iTimeDelta"),
        "u_frame" => expression("iFrame"),
        "u_date" => expression("iDate"),
        "u_resolution" => expression("vec4(iResolution, 0)"),
        "u_mouse" => expression(&format!("vec4({}, iMouse.zw)", pointer_position("0"))),
        "u_resolutionChange" => expression("iFrame == 0"),
        "u_cameraChange" => expression("iFrame == 0 || hs_view_change != 0"),
        "u_play" | "u_pixelDensity" | "u_lightColor" | "u_lightIntensity" => constant(&[1.0]),
        "u_model" => constant(&[1.0, 1.0, 1.0]),
        "u_light" => constant(&[0.0, 1000.0, 1000.0]),
        "u_iblLuminance" => constant(&[30000.0 * EXPOSURE]),
        "u_camera" => constant(&[0.0, 0.0, 2.0]),
        "u_cameraTarget" => constant(&[0.0]),
        "u_cameraDistance" => constant(&[2.0]),
        "u_cameraNearClip" => constant(&[0.01]),
        "u_cameraFarClip" => constant(&[1000.0]),
        "u_cameraFov" => constant(&[45.0]),
        "u_cameraAperture" => constant(&[16.0]),
        "u_cameraShutterSpeed" => constant(&[1.0 / 125.0]),
        "u_cameraSensitivity" => constant(&[100.0]),
        "u_cameraEv100" => constant(&[f64::log2(16.0 * 16.0 * 125.0)]),
        "u_cameraExposure" => constant(&[EXPOSURE]),
        "u_view2d" | "u_modelMatrix" | "u_viewMatrix" | "u_modelViewMatrix" | "u_normalMatrix" => IDENTITY,
        "u_projectionMatrix" | "u_inverseProjectionMatrix" | "u_modelViewProjectionMatrix" => IDENTITY,
        "u_inverseViewMatrix" => UniformValue::Matrix("mat4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 2, 1)"),
        "u_area" | "u_lightMatrix" | "u_lightDirection" | "u_lightFalloff" | "u_ssaoSamples" | "u_ssaoNoise" => {
            UniformValue::Unsupported("halfshade has no meshes to measure or to light")
        }
        "u_SH" => UniformValue::Unsupported("halfshade does not compute a cubemap's spherical harmonics"),
        "u_cameraTransformMatrix" | "u_cameraProjectionMatrix" => {
            UniformValue::Unsupported("halfshade does not load camera files")
        }
        "u_tile" | "u_viewport" => {
            UniformValue::Unsupported("halfshade does not render quilts for holographic displays")
        }
        _ => return None,
    })
}

/// Transforms each use of `uniform vec3 u_camera` by the matrix of halfshade's free camera. Turning the free camera
/// then orbits `u_camera` around the origin, as dragging does in glslViewer.
pub(super) fn apply_free_camera(adapter: &mut Adapter) {
    let code = &adapter.pass.code;
    let globals = code.tree().globals.iter();
    let camera = globals
        .filter(|global| global.has_qualifier(code, "uniform") && code.joined_text(global.ty.clone()) == "vec3")
        .flat_map(|global| &global.variables)
        .find(|variable| code[variable.name].is("u_camera") && variable.brackets.is_empty());
    let Some(camera) = camera else { return };

    let mut edits = code.edits();
    for at in code.uses_of(camera.name) {
        edits.insert(at, "(hs_view * vec4(");
        edits.insert(at + 1, ", 1)).xyz");
    }
    let edited = edits.apply();
    adapter.set_code_if_edited(edited);
}

/// Returns the GLSL expression for a varying of glslViewer's fullscreen quad. Returns None for an unknown `name`, and
/// for `v_texcoord`, which has the default value of any varying.
pub fn varying_value(name: &str) -> Option<&'static str> {
    match name {
        "v_position" => Some("vec4(2.0 * gl_FragCoord.xy / iResolution.xy - 1.0, 0, 1)"),
        "v_normal" => Some("vec4(0, 0, 1, 1)"),
        "v_color" => Some("vec4(1)"),
        _ => None,
    }
}

/// Returns the value of a uniform that describes the file on `channel`, such as `u_tex0Resolution` or `u_tex0Duration`.
/// `suffix` is the part after the sampler's name, and is one of [`SAMPLER_SUFFIXES`].
pub(super) fn sampler_property_value(adapter: &mut Adapter, channel: usize, suffix: &str) -> Result<UniformValue> {
    let directive = adapter.directives.channels.get(channel).and_then(Option::as_ref);
    let is_audio = directive.is_some_and(|directive| directive.kind() == MediaKind::Audio);
    let is_connected = directive.is_some() || adapter.pass.channels.get(channel).is_some_and(Option::is_some);
    let channel_time = format!("iChannelTime[{channel}]");

    let expression = match suffix {
        "Resolution" if is_connected || adapter.has_filter_inputs => format!("vec4(iChannelResolution[{channel}], 0)"),
        "Time" if !is_connected && adapter.has_filter_inputs => "iTime".into(),
        "Time" if is_audio => channel_time,
        _ if !is_connected => {
            return Ok(UniformValue::Unsupported(
                "its sampler has no file; give the shader a texture",
            ));
        }
        _ => match video_timing(adapter, channel)? {
            Some(timing) => video_property(suffix, timing, channel_time),
            None => return Ok(UniformValue::Unsupported("its sampler's file is not a video")),
        },
    };
    Ok(UniformValue::Expression(expression))
}

/// Returns the GLSL expression for the property `suffix` of a video. `channel_time` is the expression for the video's
/// playback position in seconds.
fn video_property(suffix: &str, timing: Timing, channel_time: String) -> String {
    match suffix {
        "Time" => channel_time,
        "Fps" => format!("{:.6}", timing.rate),
        "Duration" => format!("{:.6}", timing.frames as f64 / timing.rate),
        "TotalFrames" => format!("{}.0", timing.frames),
        // "CurrentFrame". The small offset keeps rounding errors at the start of a frame from giving the frame before.
        _ => format!("floor({channel_time} * {:.6} + 0.001)", timing.rate),
    }
}

/// Opens the video or animated image on `channel`, and returns its frame rate and frame count. Returns None if the
/// channel has no such file.
fn video_timing(adapter: &mut Adapter, channel: usize) -> Result<Option<Timing>> {
    let Some(directive) = &adapter.directives.channels[channel] else {
        return Ok(None);
    };
    let kind = directive.kind();
    let source = &directive.source;
    let Ok(Origin::Disk(path)) = adapter.files.find(source.span.file, source.path()) else {
        return Ok(None);
    };

    let timing = if kind == MediaKind::Texture && media::is_animation(&path) {
        Animation::open(&path, ColorSpace::Raw).map(|animation| animation.times.constant_timing())
    } else if kind == MediaKind::Video && adapter.files.depend_on(&path).real_path().is_some() {
        VideoFile::open(&path).map(|file| file.times.timing)
    } else {
        // A missing file is reported later, when its channel is connected.
        return Ok(None);
    };
    match timing {
        Ok(timing) => Ok(Some(timing)),
        Err(error) => Err(error.with_default_location(adapter.files.sources.locate(source.span))),
    }
}
