//! Finds a name in a file's tokens before preprocessing, and classifies each occurrence by the directive that it is in.

use crate::syntax::lexer::Token;
use crate::syntax::source::SourceSpan;

/// The words that start a clause of an `#iCompute` line.
const COMPUTE_CLAUSES: [&str; 3] = ["group", "repeat", "once"];

/// One appearance of a name in the source text.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub span: SourceSpan,
    pub context: OccurrenceContext,
    /// If the occurrence is on a `#define` line, the span of that macro's name.
    pub within_macro: Option<SourceSpan>,
    /// Whether the occurrence follows a dot, as a field does.
    pub follows_dot: bool,
}

/// The syntactic position of an occurrence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OccurrenceContext {
    /// Outside any directive.
    Code,
    /// The name that a `#define` defines.
    MacroDefinition,
    /// In a condition or an `#undef`.
    MacroTest,
    /// A macro's parameter, in the parameter list or in the body.
    MacroParameter,
    /// The name that an `#iUniform` declares.
    Uniform,
    /// In a macro's body, or an argument of a directive such as `#iCompute`.
    Operand,
}

/// Splits a file's tokens into lines.
pub fn lines(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.chunk_by(|_, next| !next.starts_line)
}

/// Returns every occurrence of `name` among a file's unpreprocessed tokens, in both active and inactive `#if` branches.
pub fn find(tokens: &[Token], name: &str) -> Vec<Occurrence> {
    let mut found = Vec::new();
    for line in lines(tokens) {
        let defines_macro = line.len() > 2 && line[0].is("#") && (line[1].is("define") || line[1].is("calcdefine"));
        for index in (0..line.len()).filter(|&index| line[index].is(name)) {
            if let Some(context) = context(line, index) {
                found.push(Occurrence {
                    span: line[index].span,
                    context,
                    within_macro: defines_macro.then(|| line[2].span),
                    follows_dot: index > 0 && line[index - 1].is("."),
                });
            }
        }
    }
    found
}

/// Classifies the word at `line[index]` by its position in the line's directive. Returns `None` if the word is one of
/// the directive's keywords, or if the directive does not refer to names in the code.
fn context(line: &[Token], index: usize) -> Option<OccurrenceContext> {
    if !line[0].is("#") {
        return Some(OccurrenceContext::Code);
    }
    // The `#` and the directive's name come before the first argument.
    let argument = index.checked_sub(2)?;
    let arguments = &line[2..];
    let word = arguments[argument].text.as_str();
    match line[1].text.as_str() {
        "define" | "calcdefine" if argument == 0 => Some(OccurrenceContext::MacroDefinition),
        "define" if macro_parameters(arguments).any(|parameter| parameter.is(word)) => {
            Some(OccurrenceContext::MacroParameter)
        }
        "if" | "elif" if word == "defined" => None,
        "if" | "elif" | "ifdef" | "ifndef" | "undef" => Some(OccurrenceContext::MacroTest),
        "iUniform" => (uniform_name_index(arguments) == Some(argument)).then_some(OccurrenceContext::Uniform),
        "iCompute" if argument > 0 && COMPUTE_CLAUSES.contains(&word) => None,
        "iStorage" if argument + 1 == arguments.len() && word == "cleared" => None,
        "define" | "calcdefine" | "iCompute" | "iStorage" | "iSize" | "storage" | "workgroup_count"
        | "dispatch_count" | "dispatch_once" => Some(OccurrenceContext::Operand),
        _ => None,
    }
}

/// Returns the tokens in the parameter list of a `#define`, or none for an object-like macro. `arguments` are the
/// tokens after the word `define`.
fn macro_parameters(arguments: &[Token]) -> impl Iterator<Item = &Token> {
    let list = match arguments {
        [_, open, rest @ ..] if open.is("(") && !open.after_space => rest,
        _ => &[],
    };
    list.iter().take_while(|token| !token.is(")"))
}

/// Returns the index of NAME among the arguments of `#iUniform TYPE NAME = VALUE in { MIN, MAX } step STEP`, in which
/// everything after NAME is optional.
fn uniform_name_index(arguments: &[Token]) -> Option<usize> {
    let ends_declaration = |index: &usize| ["=", ";", "in", "step"].contains(&arguments[*index].text.as_str());
    let end = (2..arguments.len()).find(ends_declaration);
    end.unwrap_or(arguments.len()).checked_sub(1)
}

/// Returns the identifier that declares a parameter. This differs from the parameter's name when several parameters
/// have the same identifier: the second is named `NAME.2`, and so on.
pub fn declared_name(parameter_name: &str) -> &str {
    parameter_name.split('.').next().unwrap_or_default()
}
