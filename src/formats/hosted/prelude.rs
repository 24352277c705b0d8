//! The steps that the importers of hosted formats share: preprocessing a shader after a prelude of generated
//! declarations, and then connecting those declarations to channels and values.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use crate::diagnostic::{Error, Result};
use crate::formats::plain::COPY_BUFFER_WGSL;
use crate::formats::{LoadContext, LoadOptions, parameters};
use crate::limits;
use crate::plan::TargetFormat;
use crate::project::{Channel, Input, Pass, Role};
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::preprocess::{PreprocessOptions, preprocess};
use crate::syntax::source::{FileId, Origin, SourceSpan, Sources};
use crate::syntax::tree::SymbolKind;
use crate::syntax::{Code, GlslProfile, Language};

/// Whether `token` comes from a prelude, rather than from one of the user's files.
pub fn is_from_prelude(token: &Token, sources: &Sources) -> bool {
    sources[token.span.file].origin == Origin::Generated
}

/// Preprocesses `prelude` and then `file` as desktop GLSL, and returns the result as an image pass.
///
/// Errors are recorded in `loading`, and the pass then has as much of the code as could be read.
pub fn preprocess_with_prelude(loading: &mut LoadContext, prelude: &str, file: FileId, options: &LoadOptions) -> Pass {
    preprocess_between(loading, prelude, file, "", options)
}

/// Preprocesses `prelude`, `file` and `epilogue` in that order as desktop GLSL, and returns the result as an image
/// pass.
///
/// Errors are recorded in `loading`, and the pass then has as much of the code as could be read. halfshade's own
/// directives, such as `#iChannel0`, are errors here.
pub fn preprocess_between(
    loading: &mut LoadContext,
    prelude: &str,
    file: FileId,
    epilogue: &str,
    options: &LoadOptions,
) -> Pass {
    let LoadContext { files, parameters, .. } = loading;
    let prelude_file = files
        .sources
        .add(Origin::Generated, format!("#version 430\n{prelude}\n"));
    let preprocess_options = PreprocessOptions {
        include_folders: &options.include_folders,
        epilogue: Some((epilogue, SourceSpan::start_of(file))),
        ..PreprocessOptions::default()
    };
    let preprocessed = preprocess(
        files,
        parameters,
        &[prelude_file, file],
        Language::Glsl,
        &preprocess_options,
    );

    let mut errors = preprocessed.errors;
    for line in &preprocessed.directives {
        let message = format!(
            "#{} has no meaning in this kind of file, because its host program connects the inputs",
            line[0].text
        );
        errors.extend_from_slice(files.sources.error(line[0].span, message).diagnostics());
    }
    let label = files.sources[file].origin.label();
    loading.record_error(Error::fail_if_any(errors));

    let name = Path::new(&label).file_stem().unwrap_or_default().to_string_lossy();
    Pass {
        includes: preprocessed.includes,
        preprocessing: preprocessed.record,
        version: Some(GlslProfile::Desktop),
        is_adapted: true,
        ..Pass::new(name.into_owned(), Role::Image, preprocessed.code, vec![file])
    }
}

/// Connects the global variables of `pass` to their inputs, and then declares the parameters in its code.
///
/// Each sampler that the code uses is replaced with the `iChannelN` of a channel that reads `sampler_input(name)`. Each
/// variable of the prelude that the code uses gets its initialiser from `values`, if that has one for its name. The
/// prelude's unused variables are removed, so that an image which does not depend on the time is rendered only once.
pub fn bind_globals(
    loading: &mut LoadContext,
    pass: &mut Pass,
    values: &HashMap<String, Vec<Token>>,
    sampler_input: impl Fn(&str) -> Option<Input>,
) -> Result<()> {
    let code = pass.code.clone();
    let sources = &loading.files.sources;
    let mut edits = code.edits();
    let mut removed: Vec<Range<usize>> = Vec::new();
    // Going backwards, a variable is known to be unused even if the initialiser of a later, unused variable refers to
    // it.
    for global in code.tree().globals.iter().rev() {
        let is_sampler = global.has_qualifier(&code, "uniform") && code.text(global.ty.start).starts_with("sampler");
        let mut keep_declaration = !is_sampler;
        for variable in &global.variables {
            let name = &code[variable.name];
            let uses: Vec<_> = code
                .uses_of(variable.name)
                .filter(|at| !removed.iter().any(|range| range.contains(at)))
                .collect();
            if is_sampler {
                let Some(&first_use) = uses.first() else { continue };
                let Some(input) = sampler_input(&name.text) else {
                    return Err(sources.error(name.span, format!("no image is connected to `{}`", name.text)));
                };
                let Some(index) = find_or_add_channel(pass, input) else {
                    let message = format!("a pass reads at most {} images", limits::TEXTURES);
                    return Err(sources.error(code[first_use].span, message));
                };
                for at in uses {
                    edits.replace(at, &format!("iChannel{index}"));
                }
            } else if is_from_prelude(name, sources) {
                keep_declaration = !uses.is_empty();
                if keep_declaration && let Some(value) = values.get(name.text.as_str()) {
                    edits.insert(global.end, "=");
                    edits.insert_tokens(global.end, value.clone());
                }
            }
        }
        if !keep_declaration {
            let declaration = global.qualifiers.start..global.end + 1;
            edits.remove(declaration.clone());
            removed.push(declaration);
        }
    }

    let bound = match edits.apply() {
        Some(tokens) => Code::new(tokens, Language::Glsl),
        None => code.clone(),
    };
    pass.code = parameters::declare_in_code(&mut loading.files, &mut loading.parameters, &bound, &[])?;
    Ok(())
}

/// Puts `input` on the first channel of `pass` that is free or already reads it, and returns that channel's number.
/// Returns None if all the channels are taken.
fn find_or_add_channel(pass: &mut Pass, input: Input) -> Option<usize> {
    let index = pass
        .channels
        .iter()
        .position(|slot| slot.as_ref().is_none_or(|channel| channel.input == input))?;
    pass.channels[index] = Some(Channel::clamped(input));
    Some(index)
}

/// Returns the passes that render the `image` pass, which may read its own previous frame.
///
/// Only buffers keep their previous frame. So an image pass that reads its own output is turned into a buffer pass with
/// the given `format`, and is followed by a generated pass that copies the buffer to the screen.
pub fn passes_with_feedback(loading: &mut LoadContext, mut image: Pass, format: TargetFormat) -> Vec<Pass> {
    let output = image.output();
    if !image.channels.iter().flatten().any(|channel| channel.input == output) {
        return vec![image];
    }
    image.role = Role::Buffer;
    image.format = Some(format);
    let sources = &mut loading.files.sources;
    let display = Pass::generated("feedback", Role::Image, COPY_BUFFER_WGSL, &[output], sources);
    vec![image, display]
}

/// Returns `code` without those variables and functions of the prelude whose names the user's code also declares
/// globally.
pub fn remove_overridden_declarations(code: &Code, sources: &Sources) -> Code {
    let tree = code.tree();
    let user_names: HashSet<_> = tree
        .symbols
        .iter()
        .filter(|symbol| symbol.is_global && symbol.kind != SymbolKind::Field)
        .filter(|symbol| !is_from_prelude(&code[symbol.name], sources))
        .map(|symbol| code.text(symbol.name))
        .collect();
    let is_overridden = |name: usize| is_from_prelude(&code[name], sources) && user_names.contains(code.text(name));

    code.edited(|edits| {
        for global in &tree.globals {
            if global.variables.first().is_some_and(|first| is_overridden(first.name)) {
                edits.remove(global.qualifiers.start..global.end + 1);
            }
        }
        for function in &tree.functions {
            if is_overridden(function.name) {
                edits.remove(function.tokens.clone());
            }
        }
    })
}

/// Tokenizes generated GLSL as if the user had written it at `span`, where its errors are then reported.
///
/// Use this for code that refers to names which the user's code or a prelude declares. Later steps rename those names
/// only in tokens that are not marked as generated.
pub fn tokenize_as_user_code(text: &str, span: SourceSpan) -> Vec<Token> {
    let mut tokens = tokenize_generated(text, Language::Glsl, span);
    for token in &mut tokens {
        token.generated = false;
    }
    tokens
}
