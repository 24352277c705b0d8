//! Files whose viewer adds declarations to their text: ISF, gl-transitions, Ghostty, compute.toys, Bonzomatic and twigl.
//!
//! Ours are a text too, so the tree, the messages and the language server know those names as they know any other.

mod bonzomatic;
mod ghostty;
mod isf;
mod stand_ins;
mod toys;
mod transition;
mod twigl;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

pub(super) use self::isf::json_header;
use super::filtering::ChainStage;
use super::plain::{COPY_BUFFER_WGSL, media_input};
use super::{LoadContext, LoadOptions, parameters, site_media};
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::media::stock::MediaKind;
use crate::plan::TargetFormat;
use crate::project::{Channel, Input, Pass, Role};
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::preprocess::{PreprocessOptions, preprocess};
use crate::syntax::source::{FileId, Origin, SourceSpan, Sources};
use crate::syntax::tree::SymbolKind;
use crate::syntax::{Code, GlslProfile, Language};

/// A program whose shaders can look like the site's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Viewer {
    /// The terminal Ghostty on Linux, where y runs up
    Ghostty,
    /// The same on a Mac, where y runs down
    GhosttyMetal,
    /// twigl.app, in any of its four modes
    Twigl,
}

/// None if the file is of another kind.
pub(super) fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> Option<Result<ChainStage>> {
    let source = &loading.files.sources[file];
    let label = source.origin.label();
    if matches!(source.origin, Origin::BuiltIn(_)) {
        None
    } else if crate::disk::extension(Path::new(&label)) == "slang" {
        let message = "halfshade runs GLSL and WGSL, and this is Slang; of compute.toys, only the WGSL shaders run";
        Some(Err(
            Error::new(message).with_default_location(loading.files.sources.file_location(file))
        ))
    } else if Language::from_path(Path::new(&label)) == Language::Wgsl {
        toys::is_toy(&source.text, file).then(|| toys::load(loading, file, options))
    } else if bonzomatic::is_its_file(&source.text, file) {
        Some(bonzomatic::load(loading, file, options))
    } else if isf::is_isf(source) {
        Some(isf::load(loading, file, options))
    } else if let Some(mode) = twigl::Mode::of(&source.text, file, options.dialect == Some(Viewer::Twigl)) {
        Some(twigl::load(loading, file, options, mode))
    } else if transition::is_transition(&source.text, file) {
        Some(transition::load(loading, file, options))
    } else {
        let viewer = options
            .dialect
            .filter(|&viewer| viewer != Viewer::Twigl)
            .or_else(|| ghostty::reads_its_names(loading, file, options).then_some(Viewer::Ghostty))?;
        Some(ghostty::load(loading, file, options, viewer))
    }
}

/// Reads `file` after `prelude`, as desktop GLSL. Its faults are noted, and the code is as far as it could be read.
fn read(loading: &mut LoadContext, prelude: &str, file: FileId, options: &LoadOptions) -> Pass {
    read_between(loading, [prelude, ""], file, options)
}

/// The same, with code after the file too.
fn read_between(
    loading: &mut LoadContext,
    [prelude, epilogue]: [&str; 2],
    file: FileId,
    options: &LoadOptions,
) -> Pass {
    let LoadContext { files, parameters, .. } = loading;
    let own = files
        .sources
        .add(Origin::Generated, format!("#version 430\n{prelude}\n"));
    let epilogue = Some((epilogue, SourceSpan::start_of(file)));
    let setup = PreprocessOptions {
        include_folders: &options.include_folders,
        epilogue,
        ..PreprocessOptions::default()
    };
    let read = preprocess(files, parameters, &[own, file], Language::Glsl, &setup);
    let refusals = read.directives.iter().flat_map(|line| {
        let message = format!(
            "#{} has no meaning in this kind of file, whose viewer connects it",
            line[0].text
        );
        files.sources.error(line[0].span, message).diagnostics().to_vec()
    });
    let faults = Error::fail_if_any(read.errors.into_iter().chain(refusals).collect());
    let label = files.sources[file].origin.label();
    loading.record_error(faults);
    let name = Path::new(&label)
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    Pass {
        includes: read.includes,
        survey: read.record,
        version: Some(GlslProfile::Desktop),
        is_adapted: true,
        ..Pass::new(name, Role::Image, read.code, vec![file])
    }
}

/// Puts each sampler that is read on the channel of its input, and gives the prelude's variables their `values`. Those
/// that nothing reads are dropped, so that a picture which ignores the time is drawn once.
fn settle(
    loading: &mut LoadContext,
    pass: &mut Pass,
    values: &HashMap<String, Vec<Token>>,
    input_of: impl Fn(&str) -> Option<Input>,
) -> Result<()> {
    let (code, sources) = (pass.code.clone(), &loading.files.sources);
    let (mut edits, mut dropped) = (code.edits(), Vec::<Range<usize>>::new());
    for global in code.tree().globals.iter().rev() {
        let is_sampler = global.has_qualifier(&code, "uniform") && code.text(global.ty.start).starts_with("sampler");
        let mut is_needed = !is_sampler;
        for variable in &global.variables {
            let name = &code[variable.name];
            let uses: Vec<_> = code
                .uses_of(variable.name)
                .filter(|at| !dropped.iter().any(|range| range.contains(at)))
                .collect();
            if let (true, Some(&first)) = (is_sampler, uses.first()) {
                let input = input_of(&name.text);
                let input = input
                    .ok_or_else(|| sources.error(name.span, format!("nothing puts a picture on `{}`", name.text)))?;
                let too_many = || {
                    sources.error(
                        code[first].span,
                        format!("a pass reads at most {} images", limits::TEXTURES),
                    )
                };
                let channel = format!("iChannel{}", channel_for(pass, input).ok_or_else(too_many)?);
                uses.iter().for_each(|&at| _ = edits.replace(at, &channel));
            } else if !is_sampler && sources[name.span.file].origin == Origin::Generated {
                is_needed = !uses.is_empty();
                if let Some(value) = values.get(name.text.as_str()).filter(|_| is_needed) {
                    edits.insert(global.end, "=").insert_tokens(global.end, value.clone());
                }
            }
        }
        if !is_needed {
            let whole = global.qualifiers.start..global.end + 1;
            edits.remove(whole.clone());
            dropped.push(whole);
        }
    }
    let settled = edits
        .apply()
        .map_or_else(|| code.clone(), |tokens| Code::new(tokens, Language::Glsl));
    pass.code = parameters::declare_in_code(&mut loading.files, &mut loading.parameters, &settled, &[])?;
    Ok(())
}

/// The image has no last frame. So one that reads its own becomes a buffer, which a pass of ours shows.
fn with_last_frame(loading: &mut LoadContext, mut image: Pass, format: TargetFormat) -> Vec<Pass> {
    if image
        .channels
        .iter()
        .flatten()
        .all(|channel| channel.input != image.output())
    {
        return vec![image];
    }
    (image.role, image.format) = (Role::Buffer, Some(format));
    let display = Pass::generated(
        "feedback",
        Role::Image,
        COPY_BUFFER_WGSL,
        &[image.output()],
        &mut loading.files.sources,
    );
    vec![image, display]
}

/// Drops what a prelude declares and the user declares too.
fn yield_to_user(code: &Code, sources: &Sources) -> Code {
    let tree = code.tree();
    let is_ours = |name: usize| sources[code[name].span.file].origin == Origin::Generated;
    let theirs = tree
        .symbols
        .iter()
        .filter(|symbol| symbol.is_global && symbol.kind != SymbolKind::Field);
    let theirs: HashSet<_> = theirs
        .filter(|symbol| !is_ours(symbol.name))
        .map(|symbol| code.text(symbol.name))
        .collect();
    let variables = tree
        .globals
        .iter()
        .filter_map(|one| Some((one.variables.first()?.name, one.qualifiers.start..one.end + 1)));
    let functions = tree
        .functions
        .iter()
        .map(|function| (function.name, function.tokens.clone()));
    code.edited(|edits| {
        for (_, tokens) in variables
            .chain(functions)
            .filter(|(name, _)| is_ours(*name) && theirs.contains(code.text(*name)))
        {
            edits.remove(tokens);
        }
    })
}

fn channel_for(pass: &mut Pass, input: Input) -> Option<usize> {
    let index = pass
        .channels
        .iter()
        .position(|slot| slot.as_ref().is_none_or(|channel| channel.input == input))?;
    pass.channels[index] = Some(Channel::clamped(input));
    Some(index)
}

/// Code of ours that names what the user's code or a prelude declares. Its faults are shown at `place`.
fn beside_the_users(text: &str, place: SourceSpan) -> Vec<Token> {
    tokenize_generated(text, Language::Glsl, place)
        .into_iter()
        .map(|token| Token {
            generated: false,
            ..token
        })
        .collect()
}

/// The options' textures: the sounds, and the pictures.
fn textures(loading: &mut LoadContext, options: &LoadOptions) -> (Vec<Input>, Vec<Input>) {
    let inputs = options.textures.iter().filter_map(|path| {
        let kind = match site_media::media_kind(path) {
            MediaKind::Volume => MediaKind::Texture,
            other => other,
        };
        let media = site_media::flat_texture(loading, path);
        Some(media_input(kind, loading.record_error(media)?, None))
    });
    inputs.partition(|input| matches!(input, Input::Audio(_)))
}
