//! Explains a file that failed to load because it is not what its extension says, or was damaged by copying. A compiler
//! would only complain about some token in it.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Error, options};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::{FileId, SourceSpan, Sources};

const ENTRY_POINTS: [&str; 2] = ["mainImage", "main"];
/// Words that occur only in Unity's ShaderLab.
const SHADERLAB_KEYWORDS: [&str; 3] = ["CGPROGRAM", "HLSLPROGRAM", "SubShader"];

/// The likely reason why a file failed to load, and the text that shows it.
struct Explanation {
    diagnostic: Diagnostic,
    span: SourceSpan,
}

/// Replaces `error`, which loading `file` produced, with a more helpful one if the file is an mpv shader, has lost its
/// line breaks, or is in another language. Otherwise it returns `error` unchanged.
pub fn explain(error: Error, sources: &Sources, file: FileId) -> Error {
    let language = Language::from_path(Path::new(&sources[file].origin.label()));
    let text = &sources[file].text;
    let tokens = tokenize(text, language, file);
    let explanation = detect_mpv_shader(text, file)
        .or_else(|| detect_lost_line_breaks(text, &tokens, file))
        .or_else(|| detect_hlsl(&tokens))
        .or_else(|| detect_wrong_extension(&tokens, language));
    match explanation {
        Some(Explanation { diagnostic, span }) => diagnostic.at(sources.locate(span)).into(),
        None => error,
    }
}

/// Detects a user shader for the video player mpv, by a line that starts with `//!HOOK`.
fn detect_mpv_shader(text: &str, file: FileId) -> Option<Explanation> {
    const DIRECTIVE: &str = "//!HOOK";
    let start = text
        .match_indices(DIRECTIVE)
        .map(|(start, _)| start)
        .find(|&start| start == 0 || text[..start].ends_with(['\n', '\r']))?;
    let span = SourceSpan {
        file,
        start: start as u32,
        end: (start + DIRECTIVE.len()) as u32,
    };
    let diagnostic = Diagnostic::error("this is a user shader for mpv, whose hooks halfshade does not run")
        .hint("to port one pass, turn `hook` into `mainImage`, with `fragCoord / iResolution.xy` for `HOOKED_pos`")
        .hint(format!(
            "write `texture(iChannel0, uv)` for `HOOKED_tex(uv)`, and name the image or video with {}",
            options::INPUT
        ));
    Some(Explanation { diagnostic, span })
}

/// Detects Unity's ShaderLab by its keywords, and HLSL by a semantic such as `) : SV_Target`. Type names would not be
/// proof, because GLSL may define a macro `float4`.
fn detect_hlsl(tokens: &[Token]) -> Option<Explanation> {
    let (start, ..) = triples(tokens).find(|(first, second, third)| {
        let is_semantic = first.is(")") && second.is(":") && (third.text.starts_with("SV_") || third.is("COLOR"));
        is_semantic || SHADERLAB_KEYWORDS.contains(&first.text.as_str())
    })?;
    Some(Explanation {
        diagnostic: Diagnostic::error("this is Unity's ShaderLab or HLSL, which halfshade does not read")
            .hint("`halfshade gallery` lists scenes with the usual techniques in GLSL and WGSL"),
        span: start.span,
    })
}

/// Detects WGSL in a GLSL file, or the reverse. Such a file declares functions with the other language's keyword, `fn`
/// or `void`, and none with the keyword of `expected`.
fn detect_wrong_extension(tokens: &[Token], expected: Language) -> Option<Explanation> {
    let wgsl_function = find_function(tokens, "fn");
    let glsl_function = find_function(tokens, "void");
    let (span, actual, extension) = match expected {
        Language::Glsl if glsl_function.is_none() => (wgsl_function?, "WGSL", "wgsl"),
        Language::Wgsl if wgsl_function.is_none() => (glsl_function?, "GLSL", "glsl"),
        _ => return None,
    };
    let diagnostic = Diagnostic::error(format!("this is {actual}, but the file's extension says otherwise"))
        .hint(format!("save it as a .{extension} file"));
    Some(Explanation { diagnostic, span })
}

/// Returns the span of the keyword in the first occurrence of `keyword NAME (`.
fn find_function(tokens: &[Token], keyword: &str) -> Option<SourceSpan> {
    let (start, ..) =
        triples(tokens).find(|(first, name, open)| first.is(keyword) && name.is_word() && open.is("("))?;
    Some(start.span)
}

/// Returns every run of three consecutive tokens.
fn triples(tokens: &[Token]) -> impl Iterator<Item = (&Token, &Token, &Token)> {
    tokens.windows(3).map(|window| (&window[0], &window[1], &window[2]))
}

/// Detects code that lost its line breaks when it was copied, so that a `//` comment hides the rest of it. The signs
/// are a comment that contains code, together with unclosed braces in a very short file or a commented-out entry point.
fn detect_lost_line_breaks(text: &str, tokens: &[Token], file: FileId) -> Option<Explanation> {
    let count = |wanted: &str| tokens.iter().filter(|token| token.is(wanted)).count();
    let is_truncated = count("{") > count("}") && text.trim().lines().count() <= 3;
    let lacks_entry_point = ENTRY_POINTS.iter().all(|name| count(name) == 0);

    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        if let Some((code, comment)) = line.split_once("//") {
            let contains_code = comment.contains(';') && comment.contains('}');
            let hides_entry_point = lacks_entry_point && comment.contains("main");
            if contains_code && (is_truncated || hides_entry_point) {
                let start = (line_start + code.len()) as u32;
                let end = start + "//".len() as u32;
                let hint =
                    "the listing seems to have lost its line ends; copy it again, or break the line after each comment";
                return Some(Explanation {
                    diagnostic: Diagnostic::error("this `//` turns the code after it into a comment").hint(hint),
                    span: SourceSpan { file, start, end },
                });
            }
        }
        line_start += line.len();
    }
    None
}
