//! glslViewer and The Book of Shaders: uniforms that start with `u_`, and passes that are branches of one file.

use std::path::Path;

use super::Adapter;
use crate::diagnostic::Result;
use crate::limits;
use crate::project::directives::{ChannelDirective, Quoted};
use crate::project::lexer::Token;
use crate::project::{Input, Size, Wrap};

/// The macro that each pass of it defines.
pub const VIEWER: &str = "GLSLVIEWER";
/// The macro of the pass that reads the main one as `u_scene`.
pub const POSTPROCESSING: &str = "POSTPROCESSING";
pub const SCENE: &str = "u_scene";
/// The macro that selects a buffer's branch and the uniform that reads it, each before the buffer's number.
const BUFFERS: [(&str, &str); 2] = [("BUFFER_", "u_buffer"), ("DOUBLE_BUFFER_", "u_doubleBuffer")];
const NOT_READ: [&str; 3] = ["u_pyramid", "u_flood", "u_sceneBuffer"];

fn number_after(prefix: &str, name: &str) -> Option<usize> {
    name.strip_prefix(prefix)?.parse().ok()
}

pub fn selects_branch(name: &Token) -> bool {
    name.is(VIEWER)
        || name.is(POSTPROCESSING)
        || BUFFERS.iter().any(|(branch, _)| number_after(branch, &name.text).is_some())
}

/// The macro and the uniform of each buffer that the file's conditions ask about, in drawing order.
pub fn buffers(tested: &[Token]) -> Vec<(String, String)> {
    let of_kind = |(branch, uniform): (&str, &str)| {
        let mut numbers: Vec<_> = tested.iter().filter_map(|name| number_after(branch, &name.text)).collect();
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
    let rest = text.lines().filter_map(|line| line.split_once(';')).find(|(code, _)| declares(code))?.1;
    let side = |text: &str| text.parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side));
    let word = first_word_of_comment(rest)?;
    match word.split_once('x') {
        Some((width, height)) => Some(Size::Fixed([side(width)?, side(height)?])),
        None => word.parse().ok().filter(|scale| (1e-3..=16.0).contains(scale)).map(Size::Scaled),
    }
}

/// The name that `typed` is most likely a slip for.
pub fn misspelt(typed: &str) -> Option<&'static str> {
    let is_near = |name: &&str| strsim::damerau_levenshtein(&typed.to_lowercase(), name) <= name.len() / 5;
    ["u_time", "u_resolution", "u_mouse"].into_iter().find(is_near)
}

pub fn value(name: &str) -> Option<String> {
    let value = match name {
        "u_time" => "iTime",
        "u_delta" => "iTimeDelta",
        "u_frame" => "iFrame",
        "u_date" => "iDate",
        "u_resolution" => "iResolution",
        "u_mouse" => "vec4(hs_pointer, iMouse.zw)",
        "u_pixelDensity" => "1",
        "u_camera" => "vec3(0, 0, 3)",
        _ => {
            let channel = number_after("u_tex", name.strip_suffix("Resolution")?)?;
            return Some(format!("iChannelResolution[{channel}]"));
        }
    };
    Some(value.into())
}

/// The channel that a sampler of this name reads. `end` is the declaration's semicolon.
pub fn sampler(adapter: &mut Adapter, name: &Token, end: Option<&Token>) -> Result<Option<String>> {
    if name.is(SCENE) || BUFFERS.iter().any(|(_, uniform)| number_after(uniform, &name.text).is_some()) {
        return adapter.connect(Input::Buffer(name.text.to_string()), Wrap::Repeat, name.place).map(Some);
    } else if NOT_READ.iter().any(|uniform| number_after(uniform, &name.text).is_some()) {
        let message =
            format!("halfshade does not draw glslViewer's `{}`; it has BUFFER_n and DOUBLE_BUFFER_n", name.text);
        return Err(adapter.files.sources.error(name.place, message));
    }
    let index = number_after("u_tex", &name.text);
    let Some((index, slot)) = index.and_then(|index| Some((index, adapter.directives.channels.get_mut(index)?))) else {
        return Ok(None);
    };
    // The Book of Shaders' editor names the picture in a comment.
    let word = end
        .and_then(|end| first_word_of_comment(&adapter.files.sources[end.place.file].text[end.place.end as usize..]));
    if let Some(picture) = word.filter(|word| image::ImageFormat::from_path(Path::new(word)).is_ok()) {
        slot.get_or_insert(ChannelDirective::new(Quoted { text: picture.into(), place: name.place }));
    }
    Ok(Some(format!("iChannel{index}")))
}

fn first_word_of_comment(rest: &str) -> Option<&str> {
    rest.lines().next()?.trim_start().strip_prefix("//")?.split_whitespace().next()
}
