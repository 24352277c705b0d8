//! Warns about settings that another viewer would read and halfshade ignores: VEDA's header and Shader Studio's JSON
//! file.
//!
//! Without those settings a shader lacks its textures and buffers, and would be black for no visible reason.

use std::path::{Path, PathBuf};

use super::hosted::find_json_header;
use crate::diagnostic::{Diagnostic, options};
use crate::project::Pass;
use crate::syntax::files::Files;
use crate::syntax::source::{FileId, Origin, SourceSpan};

/// Shader Studio keeps the passes and channels of `name.glsl` in `name.sha.json`.
const SHADER_STUDIO_EXTENSION: &str = "sha.json";
/// The keys of VEDA's header. The header is JSON5, so the keys may be unquoted.
const VEDA_KEYS: [&str; 14] = [
    "IMPORTED",
    "PASSES",
    "pixelRatio",
    "frameskip",
    "vertexCount",
    "vertexMode",
    "audio",
    "midi",
    "osc",
    "camera",
    "keyboard",
    "gamepad",
    "glslify",
    "server",
];

/// The hint that explains how to port the settings in a Shader Studio file.
pub const SHADER_STUDIO_HINT: &str = "declare each channel in the shader, as in #iChannel0 \"buffer.glsl\" or \"image.png\", and #include the common file";

/// Whether `path` has the extension of Shader Studio's settings file.
pub fn is_shader_studio_file(path: &Path) -> bool {
    path.to_string_lossy().ends_with(&format!(".{SHADER_STUDIO_EXTENSION}"))
}

/// Adds a warning if the shader's main file, `entry`, has a VEDA header, or has a Shader Studio settings file beside
/// it. `passes` are the passes that were loaded from that file.
pub fn warn_about_ignored_settings(files: &mut Files, entry: FileId, passes: &[Pass]) {
    warn_about_veda_header(files, entry);
    // A shader that declares a channel or includes a file has been ported already.
    let is_ported = |pass: &Pass| !pass.includes.is_empty() || pass.channels.iter().any(Option::is_some);
    if let Some(settings) = find_shader_studio_file(files, entry)
        && !passes.iter().any(is_ported)
    {
        let message = format!(
            "halfshade does not read Shader Studio's {}, so its passes and channels are missing",
            settings.display()
        );
        let warning = Diagnostic::warning(message).hint(SHADER_STUDIO_HINT);
        files.warnings.insert(0, warning.at(files.sources.file_location(entry)));
    }
}

/// Returns the path of the Shader Studio settings file beside the shader file `entry`, if there is one.
fn find_shader_studio_file(files: &Files, entry: FileId) -> Option<PathBuf> {
    let Origin::Disk(shader) = &files.sources[entry].origin else {
        return None;
    };
    let settings = shader.with_extension(SHADER_STUDIO_EXTENSION);
    settings.is_file().then_some(settings)
}

/// Adds a warning if `file` starts with a JSON comment that contains one of VEDA's settings. The warning goes before
/// all others.
fn warn_about_veda_header(files: &mut Files, file: FileId) {
    let text = &files.sources[file].text;
    let Some(header) = find_json_header(text) else { return };
    let mut words = text[header.clone()].split(|character: char| !character.is_alphanumeric());
    if !words.any(|word| VEDA_KEYS.contains(&word)) {
        return;
    }
    let span = SourceSpan {
        file,
        start: header.start as u32,
        end: header.start as u32 + 1,
    };
    let warning = Diagnostic::warning(
        "halfshade does not read VEDA's header, so its IMPORTED files, PASSES and other settings have no effect",
    )
    .hint(format!(
        "name each file after its sampler, as in `uniform sampler2D wall; // wall.png`, or with {}",
        options::TEXTURE
    ))
    .hint("put each pass in a file of its own, read it with #iChannel0 \"pass.frag\", and remove the header");
    files.warnings.insert(0, warning.at(files.sources.locate(span)));
}
