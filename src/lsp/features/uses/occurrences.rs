//! Finds a name in a file's text before preprocessing, and tells from the directive around it what it can mean.

use crate::syntax::lexer::Token;
use crate::syntax::source::SourceSpan;

/// The words that start a clause of an `#iCompute` line.
const COMPUTE_CLAUSES: [&str; 3] = ["group", "repeat", "once"];

/// One spelling of a name.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub place: SourceSpan,
    pub context: Context,
    /// The name of the macro whose `#define` line it is on.
    pub within_macro: Option<SourceSpan>,
    /// Whether it follows a dot, as a field does.
    pub follows_dot: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// Outside any directive.
    Code,
    /// The name that a `#define` defines.
    MacroDefinition,
    /// In a condition or an `#undef`.
    MacroTest,
    /// A macro's parameter, in its list or in the body.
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

/// Every occurrence of `name` among a file's tokens, in live and in dead branches.
pub fn find(tokens: &[Token], name: &str) -> Vec<Occurrence> {
    let mut found = Vec::new();
    for line in lines(tokens) {
        let defines_macro = line.len() > 2 && line[0].is("#") && (line[1].is("define") || line[1].is("calcdefine"));
        for at in (0..line.len()).filter(|&at| line[at].is(name)) {
            if let Some(context) = context(line, at) {
                found.push(Occurrence {
                    place: line[at].span,
                    context,
                    within_macro: defines_macro.then(|| line[2].span),
                    follows_dot: at > 0 && line[at - 1].is("."),
                });
            }
        }
    }
    found
}

/// None where the word at `at` is a keyword, or is in a directive that names nothing in the code.
fn context(line: &[Token], at: usize) -> Option<Context> {
    if !line[0].is("#") {
        return Some(Context::Code);
    }
    // The `#` and the directive's name come before the first argument.
    let index = at.checked_sub(2)?;
    let arguments = &line[2..];
    let word = arguments[index].text.as_str();
    match line[1].text.as_str() {
        "define" | "calcdefine" if index == 0 => Some(Context::MacroDefinition),
        "define" if macro_parameters(arguments).any(|parameter| parameter.is(word)) => Some(Context::MacroParameter),
        "if" | "elif" if word == "defined" => None,
        "if" | "elif" | "ifdef" | "ifndef" | "undef" => Some(Context::MacroTest),
        "iUniform" => (uniform_name(arguments) == Some(index)).then_some(Context::Uniform),
        "iCompute" if index > 0 && COMPUTE_CLAUSES.contains(&word) => None,
        "iStorage" if index + 1 == arguments.len() && word == "cleared" => None,
        "define" | "calcdefine" | "iCompute" | "iStorage" | "iSize" | "storage" | "workgroup_count"
        | "dispatch_count" | "dispatch_once" => Some(Context::Operand),
        _ => None,
    }
}

/// The tokens in the parameter list of a `#define`, given what follows the directive's name.
fn macro_parameters(arguments: &[Token]) -> impl Iterator<Item = &Token> {
    let list = match arguments {
        [_, open, rest @ ..] if open.is("(") && !open.after_space => rest,
        _ => &[],
    };
    list.iter().take_while(|token| !token.is(")"))
}

/// The index of NAME in `TYPE NAME = VALUE in { LEAST, MOST } step STEP`.
fn uniform_name(arguments: &[Token]) -> Option<usize> {
    let ends_declaration = |at: &usize| ["=", ";", "in", "step"].contains(&arguments[*at].text.as_str());
    let end = (2..arguments.len()).find(ends_declaration);
    end.unwrap_or(arguments.len()).checked_sub(1)
}
