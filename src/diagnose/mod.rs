//! Explains why a compiler has refused a pass: every independent mistake, with its types and its cure.
//!
//! It speaks only after a refusal, so it can never reject valid code. What it does not know is left in the compiler's words.
//! For a pass that does compile, `undefined` finds warnings.

mod calls;
mod channels;
mod grammar;
mod names;
mod report;
mod undefined;
mod values;

use std::collections::HashSet;
use std::ops::Range;

pub use self::undefined::undefined_behavior_warnings;
use crate::diagnostic::Diagnostic;
use crate::project::Pass;
use crate::syntax::source::{SourceSpan, Sources};
use crate::syntax::tree::{ExpressionId, ExpressionKind, StatementKind, SymbolKind, Tree};
use crate::syntax::types::{Scalar, Type};
use crate::syntax::{Code, Language};

/// More than anybody mends at once.
const MOST_ERRORS: usize = 20;
/// How often to compile again, with the known mistakes taken out, to hear of others.
const MOST_RETRIES: usize = 4;

/// One mistake. Positions are indices into the pass's tokens.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub code: &'static str,
    pub tokens: Range<usize>,
    /// Where to show it, if not on those tokens.
    pub span: Option<SourceSpan>,
    pub message: String,
    pub hints: Vec<String>,
    pub notes: Vec<(String, SourceSpan)>,
    pub fix: Option<(String, Vec<(SourceSpan, String)>)>,
    /// It may be right in a later GLSL, so it counts only where the compiler agrees.
    pub needs_confirmation: bool,
    /// Further tokens with the same mistake, which are not reported.
    pub repeats: Vec<usize>,
}

impl Finding {
    /// The first token of the mistake, and those of its repeats.
    fn positions(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.tokens.start).chain(self.repeats.iter().copied())
    }

    fn new(code: &'static str, tokens: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            code,
            tokens,
            message: message.into(),
            ..Self::default()
        }
    }

    fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }
}

struct Checker<'a> {
    code: &'a Code,
    tree: &'a Tree,
    pass: &'a Pass,
    sources: &'a Sources,
    /// Whether an int becomes a float by itself, as in desktop GLSL.
    converts: bool,
    findings: Vec<Finding>,
    /// Those that have a mistake in them, of which no more is said.
    spoilt: HashSet<ExpressionId>,
    /// The positions of the names of variables whose types were inferred from those.
    spoilt_variables: HashSet<usize>,
}

/// All that looks wrong in a pass, in the order of its code.
pub fn find_errors(pass: &Pass, sources: &Sources, converts: bool) -> Vec<Finding> {
    let (code, tree) = (&pass.code, pass.code.tree());
    let mut checker = Checker {
        code,
        tree,
        pass,
        sources,
        converts,
        findings: Vec::new(),
        spoilt: HashSet::new(),
        spoilt_variables: HashSet::new(),
    };
    checker.check_names();
    checker.check_expressions();
    checker.check_uses_of_values();
    checker.check_grammar();
    let mut findings = checker.findings;
    findings.sort_by_key(|finding| finding.tokens.start);
    findings
}

/// Takes the compiler's refusal, and returns what to tell the user. `compile` tries other code in the pass's place.
pub fn explain_compile_error(
    pass: &Pass,
    sources: &Sources,
    converts: bool,
    refusal: &Diagnostic,
    compile: impl Fn(Code) -> Option<Diagnostic>,
) -> Vec<Diagnostic> {
    // A macro's semicolon breaks every statement that it is in, so the rest is judged without it.
    let (mut told, mut pass) = (Vec::new(), pass.clone());
    while let Some(finding) = grammar::macro_with_semicolon(&pass.code, sources).filter(|_| told.len() < MOST_ERRORS) {
        told.push(report::of_finding(&finding, &pass, sources));
        let kept = pass.code.iter().filter(|token| Some(token.span) != finding.span);
        pass.code = Code::new(kept.cloned().collect(), pass.language());
    }
    let refusal = if told.is_empty() {
        Some(refusal.clone())
    } else {
        compile(pass.code.clone())
    };
    told.extend(
        refusal
            .into_iter()
            .flat_map(|refusal| explain_statements(&pass, sources, converts, &refusal, &compile)),
    );
    told.sort_by_key(|told| {
        told.location
            .as_ref()
            .map(|at| (at.file.clone(), at.pass.clone(), at.line, at.column))
    });
    told.dedup_by(|one, other| one.location == other.location);
    told
}

fn explain_statements(
    pass: &Pass,
    sources: &Sources,
    converts: bool,
    refusal: &Diagnostic,
    compile: impl Fn(Code) -> Option<Diagnostic>,
) -> Vec<Diagnostic> {
    let (code, tree) = (&pass.code, pass.code.tree());
    let mut refused = report::token_of(refusal, code, sources);
    let mut found = find_errors(pass, sources, converts);
    let agrees =
        |finding: &Finding| refused.is_some_and(|at| statement_around(code, at).contains(&finding.tokens.start));
    found.retain(|finding| !finding.needs_confirmation || agrees(finding));
    let mut told: Vec<_> = found
        .iter()
        .take(MOST_ERRORS)
        .map(|finding| report::of_finding(finding, pass, sources))
        .collect();
    let mut faulty: Vec<_> = found.iter().flat_map(Finding::positions).collect();

    // naga places some faults far from their cause, and a fault of grammar may show anywhere after it.
    let is_explained =
        found.iter().any(agrees) || !found.is_empty() && (code.language() == Language::Wgsl || !tree.errors.is_empty());
    let mut next = (!is_explained).then(|| refusal.clone());
    for _ in 0..MOST_RETRIES {
        if let Some(refusal) = next {
            told.push(report::of_refusal(refusal, refused, pass, sources));
            let Some(at) = refused else { break };
            faulty.push(at);
        }
        next = without_statements(code, &faulty)
            .filter(|_| tree.errors.is_empty())
            .and_then(&compile);
        refused = next
            .as_ref()
            .and_then(|refusal| report::token_of(refusal, code, sources));
        let is_new = |at: usize| {
            let statement = statement_around(code, at);
            tree.enclosing_function(at).is_some() && !faulty.iter().any(|old| statement.contains(old))
        };
        if !refused.is_some_and(is_new) {
            break;
        }
    }
    told
}

/// The tokens from one semicolon or brace to the next.
fn statement_around(code: &Code, at: usize) -> Range<usize> {
    let is_end = |at: &usize| matches!(code.text(*at), ";" | "{" | "}");
    (0..at).rfind(is_end).map_or(0, |end| end + 1)..(at..code.len()).find(is_end).map_or(code.len(), |end| end + 1)
}

/// None unless each is in a statement or a local's value that nothing else depends on.
fn without_statements(code: &Code, faulty: &[usize]) -> Option<Code> {
    let (tree, mut edits) = (code.tree(), code.edits());
    for at in faulty {
        let statement = tree
            .statements
            .iter()
            .find(|one| one.tokens.contains(at) && matches!(one.kind, StatementKind::Expression(_)));
        let value = || {
            let symbol = tree.symbols.iter().find(|symbol| {
                symbol
                    .initializer
                    .is_some_and(|value| (symbol.name..tree[value].tokens.end).contains(at))
            })?;
            let is_optional =
                symbol.kind == SymbolKind::Variable && code.language() == Language::Glsl && symbol.ty.array_depth == 0;
            symbol
                .initializer
                .filter(|_| is_optional && symbol.name < *at)
                .map(|value| tree[value].tokens.start - 1..tree[value].tokens.end)
        };
        edits.remove(
            statement
                .map(|one| one.tokens.start..one.tokens.end - 1)
                .or_else(value)?,
        );
    }
    edits.apply().map(|tokens| Code::new(tokens, code.language()))
}

impl Checker<'_> {
    fn is_glsl(&self) -> bool {
        self.code.language() == Language::Glsl
    }

    fn name_of(&self, ty: Type) -> String {
        self.code.type_name(ty)
    }

    /// "a `vec3`", or "an `int`"
    fn a(&self, ty: Type) -> String {
        let name = self.name_of(ty);
        let is_vowel = name.starts_with(['i', 'a', 'A', 'E', 'I', 'O']) || name == "f32";
        format!("{} `{name}`", if is_vowel { "an" } else { "a" })
    }

    fn fits(&self, given: Type, wanted: Type) -> bool {
        let widens = |scalar| {
            self.converts
                && matches!(given.as_vector(), Some((Scalar::Int | Scalar::Uint, _)))
                && given.with_scalar(scalar).converts_to(wanted)
        };
        given.converts_to(wanted) || widens(Scalar::Float) || widens(Scalar::Uint)
    }

    /// Where these tokens stand in the text, if they do so as they are.
    fn place_of(&self, tokens: Range<usize>) -> Option<SourceSpan> {
        let (first, last) = (self.code.get(tokens.start)?, self.code.get(tokens.end.checked_sub(1)?)?);
        let is_plain = self.code[tokens]
            .iter()
            .all(|token| !token.generated && token.expanded_at == first.expanded_at);
        let place = SourceSpan {
            end: last.span.end,
            ..first.span
        };
        let is_one_line = || place.start <= place.end && !self.sources.text(place).contains(['\n', '\r']);
        (is_plain && first.span.file == last.span.file && is_one_line()).then_some(place)
    }

    /// Gives the finding the edit that puts `text` in the place of `tokens`.
    fn replacing(&self, finding: Finding, tokens: Range<usize>, text: &str) -> Finding {
        let fix = self
            .place_of(tokens)
            .map(|place| (format!("Write `{text}`"), vec![(place, text.to_owned())]));
        Finding { fix, ..finding }
    }

    fn check_expressions(&mut self) {
        let named: HashSet<_> = self.findings.iter().flat_map(Finding::positions).collect();
        let inferred: std::collections::HashMap<_, _> = self
            .tree
            .symbols
            .iter()
            .filter(|symbol| symbol.declared_type.is_none())
            .filter_map(|symbol| Some((symbol.initializer?, symbol.name)))
            .collect();
        for id in self.tree.expression_ids() {
            let expression = &self.tree[id];
            let first = expression.tokens.start;
            let is_spoilt = match expression.kind {
                ExpressionKind::Missing => true,
                ExpressionKind::Name | ExpressionKind::Type { .. } => {
                    named.contains(&first)
                        || self
                            .code
                            .symbol_at(first)
                            .is_some_and(|symbol| self.spoilt_variables.contains(&symbol.name))
                }
                ref other => other.operands().iter().any(|operand| self.spoilt.contains(operand)),
            };
            let finding = match expression.kind {
                _ if is_spoilt || self.findings.len() > MOST_ERRORS => None,
                ExpressionKind::Call { callee, ref arguments } => self
                    .check_call(callee, arguments)
                    .or_else(|| self.check_channel_shape(callee, arguments)),
                ExpressionKind::Member { base, name } => self.check_field(self.tree[base].ty, name),
                ExpressionKind::Binary { operator, left, right } => self.check_operator(operator, left, right),
                ExpressionKind::Conditional {
                    condition,
                    accept,
                    reject,
                } => self.check_choice(id, [condition, accept, reject]),
                _ => None,
            };
            if is_spoilt || finding.is_some() {
                self.spoilt.insert(id);
                self.spoilt_variables.extend(inferred.get(&id));
            }
            self.findings.extend(finding);
        }
    }
}
