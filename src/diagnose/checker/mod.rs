//! Searches the syntax tree of a pass for the errors that shader authors make most often.
//!
//! Start reading at [`find_errors`]. Each other file adds one group of checks to [`Checker`]. An expression that
//! already has an error is marked as poisoned, so that the expressions around it report no follow-up errors.

mod calls;
mod channels;
mod conversions;
mod fields;
mod grammar;
mod names;
mod suggestions;
mod values;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::finding::{Finding, MAX_FINDINGS};
use crate::project::Pass;
use crate::syntax::source::{SourceSpan, Sources};
use crate::syntax::tree::{ExpressionId, ExpressionKind, Tree};
use crate::syntax::types::Type;
use crate::syntax::{Code, Language};

/// Returns everything that looks like an error in `pass`, in source order: undeclared names, wrong types and syntax
/// errors. `converts_ints` says whether integers convert to floats implicitly, as in desktop GLSL.
pub fn find_errors(pass: &Pass, sources: &Sources, converts_ints: bool) -> Vec<Finding> {
    let mut checker = Checker {
        code: &pass.code,
        tree: pass.code.tree(),
        pass,
        sources,
        converts_ints,
        findings: Vec::new(),
        poisoned_expressions: HashSet::new(),
        poisoned_variables: HashSet::new(),
    };
    checker.check_names();
    checker.check_expressions();
    checker.check_initializers();
    checker.check_conditions();
    checker.check_returns();
    checker.check_grammar();

    let mut findings = checker.findings;
    findings.sort_by_key(|finding| finding.tokens.start);
    findings
}

struct Checker<'a> {
    code: &'a Code,
    tree: &'a Tree,
    pass: &'a Pass,
    sources: &'a Sources,
    /// Whether an integer converts to a float implicitly, as in desktop GLSL.
    converts_ints: bool,
    findings: Vec<Finding>,
    /// The expressions that contain an error. No further errors are reported about them.
    poisoned_expressions: HashSet<ExpressionId>,
    /// The variables whose types were inferred from poisoned expressions, by the position of their declared name.
    poisoned_variables: HashSet<usize>,
}

impl<'a> Checker<'a> {
    fn is_glsl(&self) -> bool {
        self.code.language() == Language::Glsl
    }

    /// Returns the name of `ty` in backticks with its indefinite article, such as "a `vec3`" or "an `int`".
    fn type_with_article(&self, ty: Type) -> String {
        let name = self.code.type_name(ty);
        let starts_with_vowel_sound = name.starts_with(['i', 'a', 'A', 'E', 'I', 'O']) || name == "f32";
        let article = if starts_with_vowel_sound { "an" } else { "a" };
        format!("{article} `{name}`")
    }

    /// Returns the one span of source text that consists of exactly these `tokens`. Returns None unless they are all
    /// written by the user, on one line, and in the same macro expansion or in none.
    fn source_span(&self, tokens: Range<usize>) -> Option<SourceSpan> {
        let first = self.code.get(tokens.start)?;
        let last = self.code.get(tokens.end.checked_sub(1)?)?;
        let is_written_together = self.code[tokens]
            .iter()
            .all(|token| !token.generated && token.expanded_at == first.expanded_at);
        if !is_written_together || first.span.file != last.span.file {
            return None;
        }
        let span = SourceSpan {
            end: last.span.end,
            ..first.span
        };
        let is_one_line = span.start <= span.end && !self.sources.text(span).contains(['\n', '\r']);
        is_one_line.then_some(span)
    }

    /// Returns the text of `expression` as the user wrote it, if it is one piece of text on a single line.
    fn source_text(&self, expression: ExpressionId) -> Option<&'a str> {
        let span = self.source_span(self.tree[expression].tokens.clone())?;
        Some(self.sources.text(span))
    }

    /// Returns `finding` with a quick fix that replaces `tokens` with `text`. It gets no fix if the tokens are not one
    /// piece of the user's text.
    fn with_replacement(&self, finding: Finding, tokens: Range<usize>, text: &str) -> Finding {
        match self.source_span(tokens) {
            Some(span) => finding.with_fix(format!("Write `{text}`"), span, text),
            None => finding,
        }
    }

    /// Checks every call, member access and operator, operands first. An expression that has an error, or contains one,
    /// is marked as poisoned, and so is a variable whose type is inferred from it. This runs after
    /// [`Self::check_names`].
    fn check_expressions(&mut self) {
        let undeclared_names: HashSet<usize> = self.findings.iter().flat_map(Finding::positions).collect();
        let inferred_variables: HashMap<ExpressionId, usize> = self
            .tree
            .symbols
            .iter()
            .filter(|symbol| symbol.declared_type.is_none())
            .filter_map(|symbol| Some((symbol.initializer?, symbol.name)))
            .collect();

        for id in self.tree.expression_ids() {
            let mut is_poisoned = self.contains_known_error(id, &undeclared_names);
            if !is_poisoned
                && self.findings.len() <= MAX_FINDINGS
                && let Some(finding) = self.check_expression(id)
            {
                self.findings.push(finding);
                is_poisoned = true;
            }
            if is_poisoned {
                self.poisoned_expressions.insert(id);
                if let Some(&variable) = inferred_variables.get(&id) {
                    self.poisoned_variables.insert(variable);
                }
            }
        }
    }

    /// Whether the expression `id` could not be parsed, is one of the names at the positions `undeclared_names`, is a
    /// poisoned variable, or has a poisoned operand.
    fn contains_known_error(&self, id: ExpressionId, undeclared_names: &HashSet<usize>) -> bool {
        let expression = &self.tree[id];
        match &expression.kind {
            ExpressionKind::Missing => true,
            ExpressionKind::Name | ExpressionKind::Type { .. } => {
                let at = expression.tokens.start;
                let symbol = self.code.symbol_at(at);
                undeclared_names.contains(&at)
                    || symbol.is_some_and(|symbol| self.poisoned_variables.contains(&symbol.name))
            }
            other => other
                .operands()
                .iter()
                .any(|operand| self.poisoned_expressions.contains(operand)),
        }
    }

    /// Returns the error in the expression `id` itself, assuming that its operands are correct.
    fn check_expression(&self, id: ExpressionId) -> Option<Finding> {
        match self.tree[id].kind {
            ExpressionKind::Call { callee, ref arguments } => self
                .check_call(callee, arguments)
                .or_else(|| self.check_channel_arguments(callee, arguments)),
            ExpressionKind::Member { base, name } => self.check_field(self.tree[base].ty, name),
            ExpressionKind::Binary { operator, left, right } => self.check_binary(operator, left, right),
            ExpressionKind::Conditional {
                condition,
                accept,
                reject,
            } => self.check_ternary(id, condition, accept, reject),
            _ => None,
        }
    }
}
