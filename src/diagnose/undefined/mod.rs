//! Warns about undefined behaviour in a pass that compiles. halfshade gives much of it a defined result, but other
//! viewers and GPUs may give a different one.
//!
//! Start reading at [`check_pass`], which runs the checks in `arguments`, `returns` and `unset`. A warning on correct
//! code is worse than a missing warning, so each check reports only what it can prove.

mod arguments;
mod built_ins;
mod constants;
mod dead_code;
mod returns;
mod unset;

use self::constants::Constants;
use super::finding::MAX_FINDINGS;
use super::report;
use crate::diagnostic::{Diagnostic, Severity};
use crate::project::{Pass, Project};
use crate::syntax::Language;
use crate::syntax::source::{Origin, Sources};

/// Returns the warnings about undefined behaviour in the user's own code, for all passes of `project`. A file that
/// several passes include gets each warning only once.
pub fn undefined_behavior_warnings(project: &Project) -> Vec<Diagnostic> {
    let mut warnings: Vec<Diagnostic> = Vec::new();
    for pass in &project.passes {
        for warning in check_pass(pass, &project.sources) {
            if warnings.iter().all(|other| other.location != warning.location) {
                warnings.push(warning);
            }
        }
    }
    warnings
}

/// Returns the first warnings about undefined behaviour in `pass`, in source order. It skips generated code, the
/// built-in library and code that a constant condition may switch off. A pass with syntax errors gets no warnings.
fn check_pass(pass: &Pass, sources: &Sources) -> Vec<Diagnostic> {
    let code = &pass.original_code;
    if !code.tree().errors.is_empty() {
        return Vec::new();
    }
    let maybe_dead = dead_code::maybe_dead_tokens(code);
    let constants = Constants::evaluate_all(code);
    let mut findings = arguments::find_undefined_arguments(code, &constants);
    // WGSL initializes every variable to zero, and its compiler rejects a missing return.
    if code.language() == Language::Glsl {
        findings.extend(returns::find_missing_returns(code, &maybe_dead));
        findings.extend(unset::find_unset_variables(code, &constants));
    }
    findings.retain(|finding| {
        let token = &code[finding.tokens.start];
        let file = token.span.file;
        let is_user_code = !token.generated && !sources.is_library(file) && sources[file].origin != Origin::Generated;
        is_user_code && !maybe_dead[finding.tokens.start]
    });
    findings.sort_by_key(|finding| finding.tokens.start);

    let original_pass = Pass {
        code: code.clone(),
        ..pass.clone()
    };
    // A problem in a macro's body is found at each invocation, but is reported once.
    let mut reported_spans = Vec::new();
    let mut warnings = Vec::new();
    for finding in &findings {
        let span = code[finding.tokens.start].span;
        if warnings.len() < MAX_FINDINGS && !reported_spans.contains(&span) {
            reported_spans.push(span);
            warnings.push(Diagnostic {
                severity: Severity::Warning,
                ..report::finding_to_diagnostic(finding, &original_pass, sources)
            });
        }
    }
    warnings
}
