//! Runs the front end for a pass's language, and improves the error if that fails.

use naga::valid::ModuleInfo;

use super::frontend::{self, ParsedPass};
use super::{glsl, probe_edits, wgsl};
use crate::diagnose;
use crate::diagnostic::options::GHOSTTY;
use crate::diagnostic::{Error, Result};
use crate::project::Pass;
use crate::project::inspection::Instrument;
use crate::syntax::source::{Origin, SourceSpan, Sources};
use crate::syntax::tree::NameResolution;
use crate::syntax::{GlslProfile, Language};

/// Parses `pass` to a naga module and validates it. If the pass is being probed, the module includes the probe's code.
pub fn parse_and_validate(pass: &Pass, sources: &Sources) -> Result<(ParsedPass, ModuleInfo)> {
    match &pass.instrument {
        Some(Instrument::Probe { line, .. }) => parse_with_probe(pass, *line, sources),
        _ => parse_as_written(pass, sources),
    }
}

/// Parses and validates the code of `pass`, ignoring any instrument.
fn parse_as_written(pass: &Pass, sources: &Sources) -> Result<(ParsedPass, ModuleInfo)> {
    let parsed = match pass.language() {
        Language::Glsl => glsl::parse(pass, sources)?,
        Language::Wgsl => wgsl::parse(pass, sources)?,
    };
    let info = frontend::validate(&parsed.module, &parsed.map, sources)?;
    Ok((parsed, info))
}

/// Parses and validates `pass` with added code that captures the value computed on the source line `line`.
///
/// If that fails, the error is the shader's own if it has one, and otherwise says that this line cannot be probed.
fn parse_with_probe(pass: &Pass, line: SourceSpan, sources: &Sources) -> Result<(ParsedPass, ModuleInfo)> {
    if let Some(code) = probe_edits::insert_probe(pass, line) {
        let probed_pass = Pass { code, ..pass.clone() };
        if let Ok(parsed) = parse_as_written(&probed_pass, sources) {
            return Ok(parsed);
        }
        parse_as_written(pass, sources)?;
    }
    let message = "cannot probe this value, which has to be a constant or has a local type; probe a line that uses it";
    Err(sources.error(line, message))
}

/// Improves on a front end's `error`, which has only the first problem in the compiler's words. The result lists all
/// errors that `diagnose` can find in `pass`, with suggested fixes.
///
/// An error without a source location is returned unchanged. It comes from a limit or a crash, which further compiles
/// would only hit again.
pub fn explain_error(error: Error, pass: &Pass, sources: &Sources) -> Error {
    let Some(first) = error.diagnostics().first().filter(|first| first.location.is_some()) else {
        return error;
    };
    let uninstrumented = Pass {
        instrument: None,
        ..pass.clone()
    };
    let first_error_in = |code| {
        let edited = Pass {
            code,
            ..uninstrumented.clone()
        };
        let error = parse_as_written(&edited, sources).err()?;
        error.diagnostics().first().cloned()
    };
    let is_desktop = glsl::needs_desktop_glsl(&pass.code, pass);
    let mut diagnostics = diagnose::explain_compile_error(pass, sources, is_desktop, first, first_error_in);

    if let Some(first) = diagnostics.first_mut()
        && would_run_in_ghostty(&uninstrumented, sources)
    {
        first.hints.push(format!(
            "desktop GLSL allows this; if the shader is for Ghostty, give {GHOSTTY}"
        ));
    }
    diagnostics.into_iter().collect()
}

/// Returns whether `pass`, which has failed to compile as a Shadertoy shader, may be a shader for the Ghostty terminal.
///
/// Ghostty's shaders compile as desktop GLSL, and read the terminal's image from `iChannel0` without declaring that
/// channel. Nothing else distinguishes them from Shadertoy's.
fn would_run_in_ghostty(pass: &Pass, sources: &Sources) -> bool {
    let is_shadertoy_glsl = pass.language() == Language::Glsl && pass.version.is_none() && !pass.is_adapted;
    if !is_shadertoy_glsl || !matches!(sources[pass.file].origin, Origin::Disk(_)) {
        return false;
    }
    let declares_channels = pass.channels.iter().flatten().any(|channel| channel.location.is_some());
    let reads_channel_0 = pass.code.free_names().any(|at| pass.code[at].is("iChannel0"));
    if declares_channels || !reads_channel_0 {
        return false;
    }
    let desktop_pass = Pass {
        version: Some(GlslProfile::Desktop),
        ..pass.clone()
    };
    parse_as_written(&desktop_pass, sources).is_ok()
}

/// Logs the names that our own syntax tree cannot resolve, and the errors that `diagnose` finds in it. If the shader
/// compiles nevertheless, each logged line points to a bug in our parser or type checker.
pub fn log_syntax_tree_problems(pass: &Pass, sources: &Sources) {
    let code = &pass.code;
    for (at, identifier) in code.identifiers() {
        if identifier.resolves_to == NameResolution::Unknown && !code[at].generated {
            let location = sources.locate(code[at].span);
            log::debug!("{location}: the name `{}` is not resolved", code.text(at));
        }
    }
    for finding in diagnose::find_errors(pass, sources, glsl::needs_desktop_glsl(code, pass)) {
        let token = code.get(finding.tokens.start);
        let location = token.map(|token| sources.locate(token.span)).unwrap_or_default();
        log::debug!("{location}: {}", finding.message);
    }
}
