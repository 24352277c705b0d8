//! Warns of undefined behaviour in a pass that compiles. halfshade gives much of it a value, but other viewers and GPUs
//! need not give the same one.
//!
//! A warning on correct code is worse than a missing one, so each check stays silent unless it has a proof.

mod arguments;
mod constants;
mod returns;
mod unset;

use std::collections::HashSet;

use self::constants::Constants;
use super::{MOST_ERRORS, report};
use crate::diagnostic::{Diagnostic, Severity};
use crate::project::{Pass, Project};
use crate::syntax::source::{Origin, Sources};
use crate::syntax::tree::{ExpressionId, ExpressionKind, NameResolution, NameRole, SymbolKind};
use crate::syntax::{Code, Language};

/// Returns the warnings for the user's own code in each pass of `project`.
pub fn undefined_behavior_warnings(project: &Project) -> Vec<Diagnostic> {
    let mut warnings: Vec<Diagnostic> = Vec::new();
    for warning in project
        .passes
        .iter()
        .flat_map(|pass| check_pass(pass, &project.sources))
    {
        // Each pass finds the mistakes in an include again.
        if warnings.iter().all(|other| other.location != warning.location) {
            warnings.push(warning);
        }
    }
    warnings
}

/// Returns the first warnings of `pass`, in the order of its code.
fn check_pass(pass: &Pass, sources: &Sources) -> Vec<Diagnostic> {
    let code = &pass.original_code;
    if !code.tree().errors.is_empty() {
        return Vec::new();
    }
    let maybe_dead = maybe_dead_tokens(code);
    let constants = Constants::of(code);
    let mut findings = arguments::find(code, &constants);
    // WGSL sets every variable to zero, and its compiler refuses a missing return.
    if code.language() == Language::Glsl {
        findings.extend(returns::find(code, &maybe_dead));
        findings.extend(unset::find(code, &constants));
    }
    findings.retain(|finding| {
        let token = &code[finding.tokens.start];
        let file = token.span.file;
        let is_ours = token.generated || sources.is_library(file) || sources[file].origin == Origin::Generated;
        !is_ours && !maybe_dead[finding.tokens.start]
    });
    findings.sort_by_key(|finding| finding.tokens.start);

    let written = Pass {
        code: code.clone(),
        ..pass.clone()
    };
    // A mistake in a macro is found at each use.
    let mut places = Vec::new();
    let mut warnings = Vec::new();
    for finding in &findings {
        let place = code[finding.tokens.start].span;
        if warnings.len() < MOST_ERRORS && !places.contains(&place) {
            places.push(place);
            warnings.push(Diagnostic {
                severity: Severity::Warning,
                ..report::of_finding(finding, &written, sources)
            });
        }
    }
    warnings
}

/// For each token, whether a constant condition may keep it from running, as in `if (N > 1) x /= N - 1;`.
fn maybe_dead_tokens(code: &Code) -> Vec<bool> {
    let tree = code.tree();
    let switches = Switches::of(code);
    let mut maybe_dead = vec![false; code.len()];
    for expression in &tree.expressions {
        let guard = match expression.kind {
            ExpressionKind::Conditional { condition, .. } => condition,
            ExpressionKind::Binary { operator, left, .. } if is_logical(code.text(operator)) => left,
            _ => continue,
        };
        if switches.contains(guard) {
            maybe_dead[expression.tokens.clone()].fill(true);
        }
    }
    for &condition in tree
        .conditions
        .iter()
        .filter(|&&condition| switches.contains(condition))
    {
        let at = tree[condition].tokens.start;
        // Statements come after those inside them, so the first one is the innermost.
        let Some(statement) = tree.statements.iter().find(|one| one.tokens.contains(&at)) else {
            continue;
        };
        let mut guarded = statement.tokens.clone();
        let has_jump = guarded
            .clone()
            .any(|at| matches!(code.text(at), "return" | "break" | "continue" | "discard"));
        if has_jump && let Some(function) = tree.enclosing_function(at) {
            guarded.end = function.tokens.end;
        }
        maybe_dead[guarded].fill(true);
    }
    maybe_dead
}

fn is_logical(operator: &str) -> bool {
    matches!(operator, "&&" | "||")
}

/// The expressions that constants may decide alone: those of constants only, and `&&` or `||` with one of those.
struct Switches(HashSet<ExpressionId>);

impl Switches {
    fn of(code: &Code) -> Self {
        let tree = code.tree();
        let mut constant = HashSet::new();
        let mut switches = HashSet::new();
        for id in tree.expression_ids() {
            let expression = &tree[id];
            let operands = expression.kind.operands();
            let is_constant = match expression.kind {
                ExpressionKind::Name | ExpressionKind::Type { .. } => is_constant_name(code, expression.tokens.start),
                _ => operands.iter().all(|operand| constant.contains(operand)),
            };
            let passes_on = match expression.kind {
                ExpressionKind::Binary { operator, .. } => is_logical(code.text(operator)),
                ExpressionKind::Parenthesized(_) | ExpressionKind::Unary { .. } => true,
                _ => false,
            };
            if is_constant {
                constant.insert(id);
            }
            if is_constant || passes_on && operands.iter().any(|operand| switches.contains(operand)) {
                switches.insert(id);
            }
        }
        Self(switches)
    }

    fn contains(&self, expression: ExpressionId) -> bool {
        self.0.contains(&expression)
    }
}

/// Whether the name at `at` is that of a constant, or of a built-in function or type.
fn is_constant_name(code: &Code, at: usize) -> bool {
    code.identifiers_in(at..at + 1)
        .all(|(_, mention)| match mention.resolves_to {
            NameResolution::Symbol(symbol) => code.tree()[symbol].kind == SymbolKind::Constant,
            NameResolution::Predeclared => mention.role != NameRole::Value,
            NameResolution::Unknown => false,
        })
}

/// Returns the name of the built-in function or type that `callee` stands for. None if it is anything else.
fn built_in_name(code: &Code, callee: ExpressionId) -> Option<&str> {
    let at = code.tree()[callee].tokens.start;
    let mention = code.tree().identifiers[at]?;
    (mention.resolves_to == NameResolution::Predeclared).then(|| code.text(at))
}
