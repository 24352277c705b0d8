//! Conditional compilation: `#if`, `#ifdef`, `#ifndef`, `#elif`, `#else` and `#endif`.

use super::{Preprocessor, expression};
use crate::diagnostic::Result;
use crate::syntax::lexer::Token;
use crate::syntax::source::SourceSpan;

/// An `#if` block whose `#endif` has not been reached yet.
pub struct Conditional {
    /// The name of the directive that opened the block.
    opened_by: Token,
    /// Whether the code in the current branch is compiled.
    is_active: bool,
    /// Whether all later branches are inactive, because a branch has been taken or the whole block is in inactive code.
    skips_later_branches: bool,
    /// Whether the current branch is the `#else` branch.
    is_in_else: bool,
}

impl Preprocessor<'_> {
    /// Whether the code that is being read is compiled, and not in a branch of an `#if` that is skipped.
    pub(super) fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.is_active)
    }

    /// Executes the `#if`, `#ifdef` or `#ifndef` whose name is `directive`. In inactive code the condition is not
    /// evaluated.
    pub(super) fn open_conditional(&mut self, directive: &Token, condition: &[Token]) -> Result<()> {
        let is_active = self.is_active() && self.evaluate_or_recover(directive, condition)?;
        let skips_later_branches = is_active || !self.is_active();
        self.conditionals.push(Conditional {
            opened_by: directive.clone(),
            is_active,
            skips_later_branches,
            is_in_else: false,
        });
        Ok(())
    }

    /// Executes the `#elif`, `#else` or `#endif` whose name is `directive`. Only an `#elif` has a `condition`.
    pub(super) fn continue_conditional(&mut self, directive: &Token, condition: &[Token]) -> Result<()> {
        let follows_else = self.conditionals.last().is_some_and(|innermost| innermost.is_in_else);
        if follows_else && !directive.is("endif") {
            return Err(self.error(directive, format!("this #{} comes after the #else", directive.text)));
        }
        let Some(mut conditional) = self.conditionals.pop() else {
            return Err(self.error(directive, format!("this #{} has no #if", directive.text)));
        };
        if directive.is("endif") {
            return Ok(());
        }

        conditional.is_in_else = directive.is("else");
        conditional.is_active = !conditional.skips_later_branches
            && (conditional.is_in_else || self.evaluate_or_recover(directive, condition)?);
        conditional.skips_later_branches |= conditional.is_active;
        self.conditionals.push(conditional);
        Ok(())
    }

    /// Fails if an `#if` block is still open. It is called at the end of the code.
    pub(super) fn check_conditionals_closed(&self) -> Result<()> {
        match self.conditionals.last() {
            Some(Conditional { opened_by, .. }) => {
                Err(self.error(opened_by, format!("this #{} has no #endif", opened_by.text)))
            }
            None => Ok(()),
        }
    }

    /// Updates the list of inactive source ranges after the directive at `directive` has been executed. `was_active`
    /// says whether the code before it was active. An inactive range is extended up to each directive that follows in
    /// its file, and a new one starts where a directive turns the code off.
    pub(super) fn record_inactive_text(&mut self, directive: SourceSpan, was_active: bool) {
        let is_active = self.is_active();
        let inactive = &mut self.output.record.inactive_branches;
        if !was_active
            && let Some(last) = inactive.last_mut()
            && last.file == directive.file
        {
            last.end = directive.start.max(last.start);
        } else if was_active && !is_active {
            inactive.push(SourceSpan {
                start: directive.end,
                ..directive
            });
        }
    }

    /// Evaluates the `condition` of a conditional directive. An invalid condition is recorded as an error and counts as
    /// false.
    fn evaluate_or_recover(&mut self, directive: &Token, condition: &[Token]) -> Result<bool> {
        let result = self.evaluate_condition(directive, condition);
        self.recover(result)
    }

    /// Returns whether the `condition` of the `#if`, `#elif`, `#ifdef` or `#ifndef` called `directive` is true. The
    /// names in the condition are recorded in the output.
    fn evaluate_condition(&mut self, directive: &Token, condition: &[Token]) -> Result<bool> {
        let names = condition.iter().filter(|token| token.is_word());
        self.output.names_in_conditions.extend(names.cloned());

        if directive.is("ifdef") || directive.is("ifndef") {
            let name = self.expect_macro_name(directive, condition)?;
            return Ok(self.is_defined(&name.text) == directive.is("ifdef"));
        }
        let expanded = self.expand_condition(condition)?;
        self.require_constant_parameters(&expanded);
        expression::evaluate(directive, &expanded, &self.files.sources)
    }
}
