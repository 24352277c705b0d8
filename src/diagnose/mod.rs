//! Explains why a compiler has rejected a pass: it reports every independent error, with the types involved and a fix.
//!
//! Start reading at [`explain_compile_error`]. `checker` searches the syntax tree for errors, and `report` turns them
//! into diagnostics. The checker's errors are shown only after glslang or naga has rejected the code, so it can never
//! reject a valid shader. An error that the checker does not recognise keeps the compiler's own message.
//!
//! For a pass that does compile, `undefined` finds warnings about undefined behaviour.

mod checker;
mod finding;
mod hidden_causes;
mod report;
mod statements;
mod undefined;

pub use self::checker::find_errors;
use self::finding::{Finding, MAX_FINDINGS};
use self::statements::{statement_containing, without_statements};
pub use self::undefined::undefined_behavior_warnings;
use crate::diagnostic::Diagnostic;
use crate::project::Pass;
use crate::syntax::source::Sources;
use crate::syntax::{Code, Language};

/// How many times the pass is compiled again without its known errors, in order to discover further ones.
const MAX_RECOMPILES: usize = 4;

/// Returns the diagnostics to show the user in place of `compiler_error`, with which a compiler has rejected `pass`.
/// They are sorted by location.
///
/// `converts_ints` says whether integers convert to floats implicitly, as in desktop GLSL. `compile` compiles other
/// code in place of the pass's, and returns the first error.
pub fn explain_compile_error(
    pass: &Pass,
    sources: &Sources,
    converts_ints: bool,
    compiler_error: &Diagnostic,
    compile: impl Fn(Code) -> Option<Diagnostic>,
) -> Vec<Diagnostic> {
    // A stray semicolon in a macro breaks every statement that uses the macro, so it is removed before checking the
    // rest.
    let mut diagnostics = Vec::new();
    let mut pass = pass.clone();
    while diagnostics.len() < MAX_FINDINGS
        && let Some(finding) = hidden_causes::find_semicolon_in_macro(&pass.code, sources)
    {
        diagnostics.push(report::finding_to_diagnostic(&finding, &pass, sources));
        let kept_tokens = pass.code.iter().filter(|token| Some(token.span) != finding.span);
        pass.code = Code::new(kept_tokens.cloned().collect(), pass.language());
    }

    let remaining_error = if diagnostics.is_empty() {
        Some(compiler_error.clone())
    } else {
        compile(pass.code.clone())
    };
    if let Some(error) = remaining_error {
        diagnostics.extend(collect_errors(&pass, sources, converts_ints, error, compile));
    }

    diagnostics.sort_by_key(|diagnostic| {
        let location = diagnostic.location.as_ref()?;
        Some((
            location.file.clone(),
            location.pass.clone(),
            location.line,
            location.column,
        ))
    });
    diagnostics.dedup_by(|a, b| a.location == b.location);
    diagnostics
}

/// Returns the errors that the checker finds in `pass`, followed by the compiler errors that those do not explain.
///
/// A compiler stops at `compiler_error`, its first error. To discover more, the statements with known errors are
/// removed and the rest is passed to `compile`, up to [`MAX_RECOMPILES`] times.
fn collect_errors(
    pass: &Pass,
    sources: &Sources,
    converts_ints: bool,
    compiler_error: Diagnostic,
    compile: impl Fn(Code) -> Option<Diagnostic>,
) -> Vec<Diagnostic> {
    let code = &pass.code;
    let has_syntax_errors = !code.tree().errors.is_empty();
    let mut error_position = report::token_position(&compiler_error, code, sources);
    let rejected_statement = error_position.map_or(0..0, |at| statement_containing(code, at));
    let compiler_agrees = |finding: &Finding| rejected_statement.contains(&finding.tokens.start);

    let mut findings = find_errors(pass, sources, converts_ints);
    findings.retain(|finding| !finding.needs_confirmation || compiler_agrees(finding));
    let mut diagnostics: Vec<_> = findings
        .iter()
        .take(MAX_FINDINGS)
        .map(|finding| report::finding_to_diagnostic(finding, pass, sources))
        .collect();
    let mut known_positions: Vec<usize> = findings.iter().flat_map(Finding::positions).collect();

    // naga reports some errors far from their cause, and a syntax error may be reported anywhere after its cause.
    let may_be_misplaced = code.language() == Language::Wgsl || has_syntax_errors;
    let is_explained = findings.iter().any(compiler_agrees) || (!findings.is_empty() && may_be_misplaced);
    let mut unexplained_error = if is_explained { None } else { Some(compiler_error) };

    for _ in 0..MAX_RECOMPILES {
        if let Some(error) = unexplained_error {
            diagnostics.push(report::improve_compiler_error(error, error_position, pass, sources));
            let Some(at) = error_position else { break };
            known_positions.push(at);
        }
        if has_syntax_errors {
            break;
        }
        let Some(next_error) = without_statements(code, &known_positions).and_then(&compile) else {
            break;
        };
        error_position = report::token_position(&next_error, code, sources);
        if !error_position.is_some_and(|at| is_independent_error(code, at, &known_positions)) {
            break;
        }
        unexplained_error = Some(next_error);
    }
    diagnostics
}

/// Whether an error at token position `at` is inside a function, in a statement that contains none of the errors at
/// `known_positions`.
fn is_independent_error(code: &Code, at: usize, known_positions: &[usize]) -> bool {
    let statement = statement_containing(code, at);
    code.tree().enclosing_function(at).is_some() && !known_positions.iter().any(|known| statement.contains(known))
}
