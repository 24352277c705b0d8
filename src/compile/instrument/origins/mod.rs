//! Finds where a NaN starts: records the first operation in each pixel that is undefined, or produces a NaN or an
//! infinity.
//!
//! An undefined operation is detected from its operands, because drivers differ in what they return for it. This file
//! chooses the values to check, `rules` says what can go wrong in each operation, and `checks` generates the code.

mod checks;
mod rules;

use std::collections::{HashMap, HashSet};

use naga::{AddressSpace, Arena, Expression, Function, Handle, Literal, ScalarKind, Span, Statement};

use self::checks::{Check, Checks};
use self::rules::{INFINITY_BITS, Role, Rule};
use super::instrumenter::{Cursor, InstrumentOutput, Instrumenter};
use super::queries::{is_supplied, root_pointer, source_name};
use crate::compile::ir::operands;
use crate::plan::trace::TraceLayout;

const SIGN_BIT: u32 = 1 << 31;

/// Inserts NaN checks around the statements of every function. The pass then draws whether a NaN or an infinity
/// occurred in each pixel, and counts the failures of each check in its trace.
pub(super) fn instrument(instrumenter: &mut Instrumenter) -> InstrumentOutput {
    instrumenter.glue += include_str!("report.wgsl");
    let mut checks = Checks::new(has_infinite_constant(instrumenter));
    for &handle in instrumenter.functions {
        let survey = FunctionSurvey::analyze(instrumenter, handle);
        instrumenter.rewrite_function(handle, |instrumenter, cursor, statement, span| {
            for check in survey.checks_before(instrumenter, cursor.function, &statement, span) {
                checks.add(instrumenter, cursor, check);
            }
            let later_checks = survey.checks_after(instrumenter, cursor, &statement, span);
            cursor.block.push(statement, span);
            for check in later_checks {
                checks.add(instrumenter, cursor, check);
            }
        });
    }

    let entry_statements = entry_statements(instrumenter, &mut checks);
    InstrumentOutput {
        trace_layout: Some(TraceLayout::Origins(checks.into_sites())),
        entry_statements,
    }
}

/// Returns the WGSL that runs the shader and then reports its first failed NaN check.
///
/// A pass that draws also checks its output colour, so that a pixel is reported however a NaN got there. That check is
/// attributed to the line of the shader's entry point.
fn entry_statements(instrumenter: &mut Instrumenter, checks: &mut Checks) -> String {
    let mut statements = String::from("hs_main();");
    let pass = instrumenter.pass;
    if pass.dispatch.is_some() {
        return statements + "hs_color = report_origin(vec2u(pixel), global_id, true);";
    }
    if let Some(entry_point) = pass.code.definitions(pass.role.entry_point()).next_back() {
        let name = &pass.code[entry_point.name];
        let line = instrumenter.line_containing(name.expanded_at.unwrap_or(name.span));
        statements += &format!("check_color({}u);", checks.site_number(line, rules::COLOR));
    }
    statements + "hs_color = report_origin(vec2u(pixel), vec3u(), all(vec2u(pixel) < frame.size));"
}

/// Returns whether any function of the pass has an infinite constant, such as `1. / 0.`.
fn has_infinite_constant(instrumenter: &Instrumenter) -> bool {
    instrumenter.functions.iter().any(|&handle| {
        let expressions = &instrumenter.module.functions[handle].expressions;
        let mut values = expressions.iter();
        values.any(|(value, _)| constant_bits(instrumenter, expressions, value) == Some(INFINITY_BITS))
    })
}

/// If an expression is a constant `u32` that is bit-cast to a float, returns those bits without the sign. naga has no
/// literals for NaN and infinity, so the front end writes them in this way.
fn constant_bits(
    instrumenter: &Instrumenter,
    expressions: &Arena<Expression>,
    handle: Handle<Expression>,
) -> Option<u32> {
    let Expression::As {
        expr,
        kind: ScalarKind::Float,
        convert: None,
    } = expressions[handle]
    else {
        return None;
    };
    let module = &*instrumenter.module;
    let operand = match expressions[expr] {
        Expression::Constant(named) => &module.global_expressions[module.constants[named].init],
        ref other => other,
    };
    match *operand {
        Expression::Literal(Literal::U32(bits)) => Some(bits & !SIGN_BIT),
        _ => None,
    }
}

/// The facts about a whole function that are needed to choose its checks.
struct FunctionSurvey {
    function: Handle<Function>,
    /// The values that are operands of a propagating operation on the same line, whose check also covers them.
    covered: HashSet<Handle<Expression>>,
    /// The constants that are not finite. The compiler has folded them, so they are reported where they are used.
    constants: HashMap<Handle<Expression>, Rule>,
}

impl FunctionSurvey {
    /// Finds a function's non-finite constants, and the values whose NaN check can be left to a later operation on the
    /// same line.
    fn analyze(instrumenter: &mut Instrumenter, function: Handle<Function>) -> Self {
        let mut survey = Self {
            function,
            covered: HashSet::new(),
            constants: HashMap::new(),
        };
        let expressions = instrumenter.module.functions[function].expressions.clone();
        for (handle, expression) in expressions.iter() {
            let parts = operands(expression);
            let constant = match constant_bits(instrumenter, &expressions, handle) {
                Some(INFINITY_BITS) => Some(rules::INFINITE_CONSTANT),
                Some(bits) if bits > INFINITY_BITS => Some(rules::NAN_CONSTANT),
                _ if matches!(expression, Expression::Compose { .. }) => survey.vector_constant_rule(&parts),
                _ => None,
            };
            if let Some(rule) = constant {
                survey.constants.insert(handle, rule);
            } else if Rule::for_expression(expression).is_some_and(|rule| rule.role == Role::ProducesAndPropagates) {
                let line = instrumenter.line_of(expressions.get_span(handle));
                let is_on_same_line =
                    |part: &Handle<Expression>| instrumenter.line_of(expressions.get_span(*part)) == line;
                survey.covered.extend(parts.into_iter().filter(is_on_same_line));
            }
        }
        survey
    }

    /// Returns the rule for a vector whose `parts` are all non-finite constants, or None if any part is not. The rule
    /// for a NaN takes precedence over the rule for an infinity.
    fn vector_constant_rule(&self, parts: &[Handle<Expression>]) -> Option<Rule> {
        let rules: Option<Vec<Rule>> = parts.iter().map(|part| self.constants.get(part).copied()).collect();
        rules?.into_iter().max_by_key(|rule| rule.role == Role::Produces)
    }

    fn check(&self, value: Handle<Expression>, rule: Rule, span: Span) -> Check {
        Check {
            function: self.function,
            value,
            rule,
            span,
        }
    }

    /// Returns a check for each of `values` that is a constant and is not finite.
    fn constant_checks(&self, values: &[Handle<Expression>], span: Span) -> Vec<Check> {
        let check_of = |value: &Handle<Expression>| Some(self.check(*value, *self.constants.get(value)?, span));
        values.iter().filter_map(check_of).collect()
    }

    /// Returns the NaN checks to insert before a statement: for non-finite constants that it stores, returns or passes,
    /// and for any value that it writes to storage.
    fn checks_before(
        &self,
        instrumenter: &Instrumenter,
        function: &Function,
        statement: &Statement,
        span: Span,
    ) -> Vec<Check> {
        let (used, is_written_to_storage) = match *statement {
            Statement::Store { pointer, value } => (vec![value], is_in_storage(instrumenter, function, pointer)),
            Statement::ImageStore { value, .. } => (vec![value], true),
            Statement::Return { value: Some(value) } => (vec![value], false),
            Statement::Call { ref arguments, .. } => (arguments.clone(), false),
            _ => return Vec::new(),
        };
        let mut checks = self.constant_checks(&used, span);
        if is_written_to_storage {
            checks.push(self.check(used[0], rules::STORAGE_STORE, span));
        }
        checks
    }

    /// Returns the NaN checks to insert after a statement: for the expressions that it evaluates and their constant
    /// operands, or for the result of a built-in function that halfshade supplies.
    fn checks_after(
        &self,
        instrumenter: &Instrumenter,
        cursor: &Cursor,
        statement: &Statement,
        span: Span,
    ) -> Vec<Check> {
        let mut checks = Vec::new();
        match *statement {
            Statement::Emit(ref range) => {
                for value in range.clone().filter(|value| !self.constants.contains_key(value)) {
                    let span = cursor.function.expressions.get_span(value);
                    checks.extend(self.constant_checks(&operands(&cursor.function.expressions[value]), span));
                    if let Some(rule) = self.rule_for(instrumenter, cursor.function, value) {
                        checks.push(self.check(value, rule, span));
                    }
                }
            }
            // A supplied function has no source lines, so its call is reported for anything that goes wrong inside it.
            Statement::Call {
                function,
                result: Some(result),
                ..
            } if is_supplied(&instrumenter.module.functions[function]) => {
                let rule = Rule::for_supplied_function(source_name(&instrumenter.module.functions[function].name));
                checks.push(self.check(result, rule, span));
            }
            _ => {}
        }
        checks
    }

    /// Returns how to check the expression `value` for NaN and infinity. Returns None if it needs no check, or if a
    /// later operation on its line covers it. A load is only checked if it reads storage.
    fn rule_for(&self, instrumenter: &Instrumenter, function: &Function, value: Handle<Expression>) -> Option<Rule> {
        let expression = &function.expressions[value];
        if let Expression::Load { pointer } = *expression {
            return is_in_storage(instrumenter, function, pointer).then_some(rules::STORAGE_LOAD);
        }
        let rule = Rule::for_expression(expression)?;
        let is_covered = rule.role == Role::ProducesAndPropagates && self.covered.contains(&value);
        (!is_covered).then_some(rule)
    }
}

/// Returns whether `pointer` points into a storage buffer.
fn is_in_storage(instrumenter: &Instrumenter, function: &Function, pointer: Handle<Expression>) -> bool {
    match function.expressions[root_pointer(function, pointer)] {
        Expression::GlobalVariable(global) => {
            matches!(
                instrumenter.module.global_variables[global].space,
                AddressSpace::Storage { .. }
            )
        }
        _ => false,
    }
}
