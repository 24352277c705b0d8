//! Importers for shaders whose host program adds declarations around their source: ISF, gl-transitions, Ghostty,
//! compute.toys, Bonzomatic and twigl.
//!
//! halfshade adds equivalent declarations as source text, called a prelude. The parser, the error messages and the
//! language server therefore know the host's names just as they know the shader's own. Start reading at [`load`], which
//! picks the importer. `prelude` has the steps that the importers share, and `transition` is the simplest importer.

mod bonzomatic;
mod compute_toys;
mod ghostty;
mod isf;
mod prelude;
mod textures;
mod token_search;
mod transition;
mod twigl;

use std::path::Path;

use self::ghostty::YAxis;
pub(super) use self::isf::find_json_header;
use super::filtering::ChainStage;
use super::{LoadContext, LoadOptions, Viewer};
use crate::diagnostic::{Error, Result};
use crate::syntax::Language;
use crate::syntax::source::{FileId, Origin};

/// Detects whether `file` is an ISF, gl-transitions, Ghostty, compute.toys, Bonzomatic or twigl shader, and loads it
/// with the matching importer. Returns None if it is in none of these formats.
pub(super) fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> Option<Result<ChainStage>> {
    let source = &loading.files.sources[file];
    if matches!(source.origin, Origin::BuiltIn(_)) {
        return None;
    }
    let label = source.origin.label();
    if crate::disk::extension(Path::new(&label)) == "slang" {
        let message = "halfshade runs GLSL and WGSL, and this is Slang; of compute.toys, only the WGSL shaders run";
        let location = loading.files.sources.file_location(file);
        return Some(Err(Error::new(message).with_default_location(location)));
    }
    if Language::from_path(Path::new(&label)) == Language::Wgsl {
        if compute_toys::is_compute_toys_shader(&source.text, file) {
            return Some(compute_toys::load(loading, file, options));
        }
        return None;
    }

    let is_twigl_requested = options.dialect == Some(Viewer::Twigl);
    if bonzomatic::is_bonzomatic_shader(&source.text, file) {
        Some(bonzomatic::load(loading, file, options))
    } else if isf::is_isf_shader(source) {
        Some(isf::load(loading, file, options))
    } else if let Some(mode) = twigl::detect_mode(&source.text, file, is_twigl_requested) {
        Some(twigl::load(loading, file, options, mode))
    } else if transition::is_transition_shader(&source.text, file) {
        Some(transition::load(loading, file, options))
    } else if options.dialect == Some(Viewer::GhosttyMetal) {
        Some(ghostty::load(loading, file, options, YAxis::Down))
    } else if options.dialect == Some(Viewer::Ghostty) || ghostty::uses_ghostty_uniforms(loading, file, options) {
        Some(ghostty::load(loading, file, options, YAxis::Up))
    } else {
        None
    }
}
