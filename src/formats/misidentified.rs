//! Recognises a file that is not what its name says. A compiler would only complain of some token in it.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Error, options};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::{FileId, SourceSpan, Sources};

const ENTRY_POINTS: [&str; 2] = ["mainImage", "main"];

/// Puts the likely cause in the place of `error`, which reading `file` gave.
pub fn explain(error: Error, sources: &Sources, file: FileId) -> Error {
    let language = Language::from_path(Path::new(&sources[file].origin.label()));
    let tokens = tokenize(&sources[file].text, language, file);
    let text = &sources[file].text;
    let cause = mpv_hook(text, file)
        .or_else(|| swallowed_code(text, &tokens, file))
        .or_else(|| other_language(&tokens, language));
    cause.map_or(error, |(place, cause)| cause.at(sources.locate(place)).into())
}

/// mpv's user shaders have `//!HOOK` lines, and a function `hook` for an entry point.
fn mpv_hook(text: &str, file: FileId) -> Option<(SourceSpan, Diagnostic)> {
    const DIRECTIVE: &str = "//!HOOK";
    let starts_line = |start: &usize| *start == 0 || text[..*start].ends_with(['\n', '\r']);
    let start = text
        .match_indices(DIRECTIVE)
        .map(|(start, _)| start)
        .find(starts_line)?;
    let place = SourceSpan {
        file,
        start: start as u32,
        end: (start + DIRECTIVE.len()) as u32,
    };
    let error = Diagnostic::error("this is a user shader for mpv, whose hooks halfshade does not run")
        .hint("to port one pass, turn `hook` into `mainImage`, with `fragCoord / iResolution.xy` for `HOOKED_pos`")
        .hint(format!(
            "write `texture(iChannel0, uv)` for `HOOKED_tex(uv)`, and name the image or video with {}",
            options::INPUT
        ));
    Some((place, error))
}

fn other_language(tokens: &[Token], language: Language) -> Option<(SourceSpan, Diagnostic)> {
    let find = |pattern: &dyn Fn(&Token, &Token, &Token) -> bool| {
        tokens
            .windows(3)
            .find(|three| pattern(&three[0], &three[1], &three[2]))
            .map(|three| three[0].span)
    };
    // GLSL may name a macro `float4`, but has no use for a semantic.
    let hlsl = find(&|first, second, third| {
        ["CGPROGRAM", "HLSLPROGRAM", "SubShader"].contains(&first.text.as_str())
            || first.is(")") && second.is(":") && (third.text.starts_with("SV_") || third.is("COLOR"))
    });
    if let Some(place) = hlsl {
        let error = Diagnostic::error("this is Unity's ShaderLab or HLSL, which halfshade does not read");
        return Some((
            place,
            error.hint("`halfshade gallery` lists scenes with the usual techniques in GLSL and WGSL"),
        ));
    }
    let function = |word: &str| find(&|first, name, open| first.is(word) && name.is_word() && open.is("("));
    let (place, is, not) = match language {
        Language::Glsl if function("void").is_none() => (function("fn")?, "WGSL", "a .wgsl"),
        Language::Wgsl if function("fn").is_none() => (function("void")?, "GLSL", "a .glsl"),
        _ => return None,
    };
    let error = Diagnostic::error(format!("this is {is}, but the file's extension says otherwise"));
    Some((place, error.hint(format!("save it as {not} file"))))
}

/// A listing that lost its line ends is one long line, and the first `//` in it hides all the rest.
fn swallowed_code(text: &str, tokens: &[Token], file: FileId) -> Option<(SourceSpan, Diagnostic)> {
    let count = |text: &str| tokens.iter().filter(|token| token.is(text)).count();
    let is_cut_short = count("{") > count("}") && text.trim().lines().count() <= 3;
    let has_no_entry = ENTRY_POINTS.iter().all(|name| count(name) == 0);
    let mut start = 0;
    let comment = text.split_inclusive('\n').find_map(|line| {
        start += line.len();
        let (_, hidden) = line.split_once("//")?;
        let has_code = hidden.contains(';') && hidden.contains('}');
        (has_code && (is_cut_short || has_no_entry && hidden.contains("main")))
            .then_some((start - hidden.len() - 2) as u32)
    })?;
    let error = Diagnostic::error("this `//` turns the code after it into a comment");
    let hint = "the listing seems to have lost its line ends; copy it again, or break the line after each comment";
    Some((
        SourceSpan {
            file,
            start: comment,
            end: comment + 2,
        },
        error.hint(hint),
    ))
}
