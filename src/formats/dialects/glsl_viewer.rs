//! glslViewer and The Book of Shaders: uniforms that start with `u_`, and passes that are branches of one file.

use super::uniforms::{IDENTITY, Supply, pointer};
use super::{Adapter, number_after};
use crate::diagnostic::Result;
use crate::limits;
use crate::media::stock::MediaKind;
use crate::media::video::{Timing, VideoFile};
use crate::media::{self, Animation, ColorSpace};
use crate::project::Size;
use crate::syntax::lexer::Token;
use crate::syntax::source::Origin;

const PLATFORM: &str = if cfg!(target_os = "macos") {
    "PLATFORM_OSX 1"
} else if cfg!(windows) {
    "PLATFORM_WIN 1"
} else {
    "PLATFORM_LINUX 1"
};
/// What it defines in each pass of a shader with no mesh. The number is its version, 3.5.2.
pub const MACROS: [&str; 3] = ["GLSLVIEWER 352", PLATFORM, "MODEL_VERTEX_TEXCOORD v_texcoord"];
/// The macro of the pass that reads the main one as `u_scene`.
pub const POSTPROCESSING: &str = "POSTPROCESSING";
pub const SCENE_SAMPLER: &str = "u_scene";
/// The macro that selects a buffer's branch and the uniform that reads it, each before the buffer's number.
const BUFFERS: [(&str, &str); 2] = [("BUFFER_", "u_buffer"), ("DOUBLE_BUFFER_", "u_doubleBuffer")];
const UNDRAWN_BUFFERS: [&str; 3] = ["u_pyramid", "u_flood", "u_sceneBuffer"];
pub const MESH_SAMPLERS: [&str; 4] = ["u_sceneDepth", "u_sceneNormal", "u_scenePosition", "u_lightShadowMap"];
/// After a sampler's name, each of these names a uniform that describes its file.
pub const SAMPLER_SUFFIXES: [&str; 6] = ["Resolution", "Time", "Duration", "Fps", "TotalFrames", "CurrentFrame"];

/// The camera's, at f/16, 1/125 s and ISO 100.
const EXPOSURE: f64 = 1.0 / 38400.0;

/// Whether a uniform of this name is hardly anyone's own.
pub fn is_hallmark(name: &str) -> bool {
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
    best_known.contains(&name) || is_texture || is_buffer(name) || is_undrawn_buffer(name)
}

pub fn is_buffer(name: &str) -> bool {
    name == SCENE_SAMPLER || BUFFERS.iter().any(|(_, uniform)| number_after(uniform, name).is_some())
}

pub fn is_undrawn_buffer(name: &str) -> bool {
    UNDRAWN_BUFFERS
        .iter()
        .any(|uniform| number_after(uniform, name).is_some())
}

pub fn is_its_macro(name: &Token) -> bool {
    let names = [
        "GLSLVIEWER",
        "MODEL_VERTEX_TEXCOORD",
        "PLATFORM_LINUX",
        "PLATFORM_OSX",
        "PLATFORM_WIN",
    ];
    names.contains(&name.text.as_str()) || is_pass_macro(name)
}

pub fn is_pass_macro(name: &Token) -> bool {
    name.is(POSTPROCESSING)
        || BUFFERS
            .iter()
            .any(|(branch, _)| number_after(branch, &name.text).is_some())
}

/// The macro and the uniform of each buffer that the file's conditions ask about, in drawing order.
pub fn buffer_passes(tested: &[Token]) -> Vec<(String, String)> {
    let of_kind = |(branch, uniform): (&str, &str)| {
        let mut numbers: Vec<_> = tested
            .iter()
            .filter_map(|name| number_after(branch, &name.text))
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
            .into_iter()
            .map(|number| (format!("{branch}{number}"), format!("{uniform}{number}")))
            .collect::<Vec<_>>()
    };
    BUFFERS.map(of_kind).concat()
}

/// What `uniform sampler2D u_buffer0; // 256x256` or `// 0.5` asks for.
pub fn buffer_size(text: &str, uniform: &str) -> Option<Size> {
    let declares = |code: &str| code.split_whitespace().eq(["uniform", "sampler2D", uniform]);
    let rest = text
        .lines()
        .filter_map(|line| line.split_once(';'))
        .find(|(code, _)| declares(code))?
        .1;
    let side = |text: &str| text.parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side));
    let word = first_word_of_comment(rest)?;
    match word.split_once('x') {
        Some((width, height)) => Some(Size::Fixed([side(width)?, side(height)?])),
        None => word
            .parse()
            .ok()
            .filter(|scale| (1e-3..=16.0).contains(scale))
            .map(Size::Scaled),
    }
}

/// The name that `typed` is most likely a slip for.
pub fn misspelt(typed: &str) -> Option<&'static str> {
    let is_near = |name: &&str| strsim::damerau_levenshtein(&typed.to_lowercase(), name) <= name.len() / 5;
    ["u_time", "u_resolution", "u_mouse"].into_iter().find(is_near)
}

/// What it gives a shader with no mesh, before anyone has touched the camera.
pub fn supply(name: &str) -> Option<Supply> {
    let live = |code: &str| Supply::Live(code.into());
    let fixed = |numbers: &[f64]| Supply::Fixed(numbers.into());
    Some(match name {
        "u_time" => live("iTime"),
        "u_delta" => live("iTimeDelta"),
        "u_frame" => live("iFrame"),
        "u_date" => live("iDate"),
        "u_resolution" => live("vec4(iResolution, 0)"),
        "u_mouse" => live(&format!("vec4({}, iMouse.zw)", pointer("0"))),
        "u_resolutionChange" => live("iFrame == 0"),
        "u_cameraChange" => live("iFrame == 0 || hs_view_change != 0"),
        "u_play" | "u_pixelDensity" | "u_lightColor" | "u_lightIntensity" => fixed(&[1.0]),
        "u_model" => fixed(&[1.0, 1.0, 1.0]),
        "u_light" => fixed(&[0.0, 1000.0, 1000.0]),
        "u_iblLuminance" => fixed(&[30000.0 * EXPOSURE]),
        "u_camera" => fixed(&[0.0, 0.0, 2.0]),
        "u_cameraTarget" => fixed(&[0.0]),
        "u_cameraDistance" => fixed(&[2.0]),
        "u_cameraNearClip" => fixed(&[0.01]),
        "u_cameraFarClip" => fixed(&[1000.0]),
        "u_cameraFov" => fixed(&[45.0]),
        "u_cameraAperture" => fixed(&[16.0]),
        "u_cameraShutterSpeed" => fixed(&[1.0 / 125.0]),
        "u_cameraSensitivity" => fixed(&[100.0]),
        "u_cameraEv100" => fixed(&[f64::log2(16.0 * 16.0 * 125.0)]),
        "u_cameraExposure" => fixed(&[EXPOSURE]),
        "u_view2d" | "u_modelMatrix" | "u_viewMatrix" | "u_modelViewMatrix" | "u_normalMatrix" => IDENTITY,
        "u_projectionMatrix" | "u_inverseProjectionMatrix" | "u_modelViewProjectionMatrix" => IDENTITY,
        "u_inverseViewMatrix" => Supply::Matrix("mat4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 2, 1)"),
        "u_area" | "u_lightMatrix" | "u_lightDirection" | "u_lightFalloff" | "u_ssaoSamples" | "u_ssaoNoise" => {
            Supply::Missing("halfshade has no meshes to measure or to light")
        }
        "u_SH" => Supply::Missing("halfshade does not work out a cubemap's spherical harmonics"),
        "u_cameraTransformMatrix" | "u_cameraProjectionMatrix" => Supply::Missing("halfshade loads no cameras"),
        "u_tile" | "u_viewport" => Supply::Missing("halfshade draws no quilts"),
        _ => return None,
    })
}

/// The free camera carries `u_camera` along, so that a turn takes it round the origin, as in glslViewer.
pub(super) fn fly_camera(adapter: &mut Adapter) {
    let code = &adapter.pass.code;
    let uniforms = code
        .tree()
        .globals
        .iter()
        .filter(|global| global.has_qualifier(code, "uniform") && code.joined_text(global.ty.clone()) == "vec3");
    let camera = uniforms
        .flat_map(|global| &global.variables)
        .find(|one| code[one.name].is("u_camera") && one.brackets.is_empty());
    let mut edits = code.edits();
    for at in camera.into_iter().flat_map(|camera| code.uses_of(camera.name)) {
        edits.insert(at, "(hs_view * vec4(").insert(at + 1, ", 1)).xyz");
    }
    let edited = edits.apply();
    adapter.apply(edited);
}

/// What the corners of its quad hand on, other than `v_texcoord`.
pub fn varying(name: &str) -> Option<&'static str> {
    match name {
        "v_position" => Some("vec4(2.0 * gl_FragCoord.xy / iResolution.xy - 1.0, 0, 1)"),
        "v_normal" => Some("vec4(0, 0, 1, 1)"),
        "v_color" => Some("vec4(1)"),
        _ => None,
    }
}

/// The uniform that has one of [`SAMPLER_SUFFIXES`] after the name of the sampler on `channel`.
pub(super) fn describe_channel(adapter: &mut Adapter, channel: usize, suffix: &str) -> Result<Supply> {
    let is_connected = adapter.pass.channels.get(channel).is_some_and(Option::is_some)
        || adapter.directives.channels.get(channel).is_some_and(Option::is_some);
    let is_music = is_connected
        && adapter.directives.channels[channel]
            .as_ref()
            .is_some_and(|one| one.kind() == MediaKind::Audio);
    let position = format!("iChannelTime[{channel}]");
    Ok(match suffix {
        "Resolution" if adapter.has_inputs => Supply::Live(format!("vec4(iChannelResolution[{channel}], 0)")),
        "Time" if adapter.has_inputs && !is_connected => Supply::Live("iTime".into()),
        _ if !is_connected => Supply::Missing("its sampler has no file; give the shader a texture"),
        "Resolution" => Supply::Live(format!("vec4(iChannelResolution[{channel}], 0)")),
        "Time" if is_music => Supply::Live(position),
        _ => match (suffix, video_timing(adapter, channel)?) {
            (_, None) => Supply::Missing("its sampler's file is no video"),
            ("Time", Some(_)) => Supply::Live(position),
            ("Fps", Some(timing)) => Supply::Live(format!("{:.6}", timing.rate)),
            ("Duration", Some(timing)) => Supply::Live(format!("{:.6}", timing.frames as f64 / timing.rate)),
            ("TotalFrames", Some(timing)) => Supply::Live(format!("{}.0", timing.frames)),
            // A time that is a frame's start but for rounding belongs to that frame.
            (_, Some(timing)) => Supply::Live(format!("floor({position} * {:.6} + 0.001)", timing.rate)),
        },
    })
}

fn video_timing(adapter: &mut Adapter, channel: usize) -> Result<Option<Timing>> {
    let Some(directive) = &adapter.directives.channels[channel] else {
        return Ok(None);
    };
    let kind = directive.kind();
    let source = &directive.source;
    let Ok(Origin::Disk(path)) = adapter.files.find(source.place.file, source.path()) else {
        return Ok(None);
    };
    let timing = if kind == MediaKind::Texture && media::is_animation(&path) {
        Animation::open(&path, ColorSpace::Raw).map(|animation| animation.times.constant_timing())
    } else if kind == MediaKind::Video && adapter.files.depend_on(&path).real_path().is_some() {
        VideoFile::open(&path).map(|file| file.times.timing)
    } else {
        // A missing file is reported with its channel.
        return Ok(None);
    };
    let timing = timing.map_err(|error| error.with_default_location(adapter.files.sources.locate(source.place)))?;
    Ok(Some(timing))
}

fn first_word_of_comment(rest: &str) -> Option<&str> {
    rest.lines()
        .next()?
        .trim_start()
        .strip_prefix("//")?
        .split_whitespace()
        .next()
}
