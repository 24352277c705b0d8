//! Notes the first operation in each pixel that is undefined, or makes a NaN or an infinity.
//!
//! What is undefined is judged by its operands, since drivers differ in what they make of it. This file chooses the
//! values to check, `rules` says what can go wrong in each operation, and `checks` writes the code.

mod checks;
mod rules;

use std::collections::{HashMap, HashSet};

use naga::{AddressSpace, Arena, Expression, Function, Handle, Literal, ScalarKind, Span, Statement};

use self::checks::{Check, Checks};
use self::rules::{Role, Rule};
use super::{Cursor, Instrumenter, is_supplied, root_of, source_name};
use crate::compile::ir::operands;
use crate::plan::trace::TraceLayout;

const INFINITY_BITS: u32 = 0x7f80_0000;

pub(super) fn fit(shop: &mut Instrumenter) -> (Option<TraceLayout>, String) {
    shop.glue += include_str!("report.wgsl");
    let mut checks = Checks::new(names_infinity(shop));
    for &handle in shop.functions {
        let survey = Survey::of(shop, handle);
        shop.rewrite(handle, |shop, at, statement, span| {
            for check in survey.checks_before(shop, at.function, &statement, span) {
                checks.add(shop, at, check);
            }
            let later_checks = survey.checks_after(shop, at, &statement, span);
            at.block.push(statement, span);
            for check in later_checks {
                checks.add(shop, at, check);
            }
        });
    }

    let mut run = String::from("hs_main();");
    let code = &shop.pass.code;
    if shop.pass.dispatch.is_some() {
        run += "hs_color = report_origin(vec2u(pixel), global_id, true);";
    } else {
        // Whatever way one has taken into the colour, the pixel is reported.
        if let Some(entry_point) = code.definitions(shop.pass.role.entry_point()).next_back() {
            let name = &code[entry_point.name];
            let spot = shop.spot_at(name.expanded_at.unwrap_or(name.span));
            run += &format!("check_color({}u);", checks.site_number(spot, rules::COLOR));
        }
        run += "hs_color = report_origin(vec2u(pixel), vec3u(), all(vec2u(pixel) < frame.size));";
    }
    (Some(TraceLayout::Origins(checks.into_operations())), run)
}

fn names_infinity(shop: &Instrumenter) -> bool {
    shop.functions.iter().any(|&handle| {
        let expressions = &shop.module.functions[handle].expressions;
        let mut bits = expressions.iter().map(|(one, _)| constant_bits(shop, expressions, one));
        bits.any(|bits| bits == Some(INFINITY_BITS))
    })
}

/// Returns the bits, without the sign, of a constant that naga cannot hold and the front end builds from an integer.
fn constant_bits(shop: &Instrumenter, expressions: &Arena<Expression>, handle: Handle<Expression>) -> Option<u32> {
    let Expression::As {
        expr,
        kind: ScalarKind::Float,
        convert: None,
    } = expressions[handle]
    else {
        return None;
    };
    let bits = match expressions[expr] {
        Expression::Constant(named) => &shop.module.global_expressions[shop.module.constants[named].init],
        ref other => other,
    };
    match *bits {
        Expression::Literal(Literal::U32(bits)) => Some(bits & !(1 << 31)),
        _ => None,
    }
}

/// What has to be known of a whole function to choose its checks.
struct Survey {
    function: Handle<Function>,
    /// The results that go into an operation on their own line whose check covers them.
    passed_on: HashSet<Handle<Expression>>,
    /// The constants that are not finite. The compiler has folded them, so they are blamed where they are used.
    constants: HashMap<Handle<Expression>, Rule>,
}

impl Survey {
    fn of(shop: &mut Instrumenter, function: Handle<Function>) -> Self {
        let mut survey = Self {
            function,
            passed_on: HashSet::new(),
            constants: HashMap::new(),
        };
        let expressions = shop.module.functions[function].expressions.clone();
        for (handle, expression) in expressions.iter() {
            let parts = operands(expression);
            let constant = match constant_bits(shop, &expressions, handle) {
                Some(INFINITY_BITS) => Some(rules::INFINITE_CONSTANT),
                Some(bits) if bits > INFINITY_BITS => Some(rules::NAN_CONSTANT),
                _ if matches!(expression, Expression::Compose { .. }) => survey.common_constant(&parts),
                _ => None,
            };
            if let Some(rule) = constant {
                survey.constants.insert(handle, rule);
            } else if Rule::of(expression).is_some_and(|rule| rule.role == Role::MakesAndPassesOn) {
                let spot = shop.spot(expressions.get_span(handle));
                let is_on_same_line = |part: &Handle<Expression>| shop.spot(expressions.get_span(*part)) == spot;
                survey.passed_on.extend(parts.into_iter().filter(is_on_same_line));
            }
        }
        survey
    }

    /// Returns the rule of a vector that is made of nothing but constants which are not finite.
    fn common_constant(&self, parts: &[Handle<Expression>]) -> Option<Rule> {
        let rules: Option<Vec<Rule>> = parts.iter().map(|part| self.constants.get(part).copied()).collect();
        rules?.into_iter().max_by_key(|rule| rule.role == Role::Makes)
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

    /// Returns the checks of the values that a statement uses.
    fn checks_before(&self, shop: &Instrumenter, function: &Function, statement: &Statement, span: Span) -> Vec<Check> {
        let (used, is_written_to_storage) = match *statement {
            Statement::Store { pointer, value } => (vec![value], is_in_storage(shop, function, pointer)),
            Statement::ImageStore { value, .. } => (vec![value], true),
            Statement::Return { value } => (Vec::from_iter(value), false),
            Statement::Call { ref arguments, .. } => (arguments.clone(), false),
            _ => return Vec::new(),
        };
        let mut checks = self.constant_checks(&used, span);
        if is_written_to_storage {
            checks.push(self.check(used[0], rules::STORAGE_STORE, span));
        }
        checks
    }

    /// Returns the checks of the values that a statement makes.
    fn checks_after(&self, shop: &Instrumenter, at: &Cursor, statement: &Statement, span: Span) -> Vec<Check> {
        let mut checks = Vec::new();
        match *statement {
            Statement::Emit(ref range) => {
                for value in range.clone().filter(|value| !self.constants.contains_key(value)) {
                    let span = at.function.expressions.get_span(value);
                    checks.extend(self.constant_checks(&operands(&at.function.expressions[value]), span));
                    let rule = self.rule_for(shop, at.function, value);
                    checks.extend(rule.map(|rule| self.check(value, rule, span)));
                }
            }
            // The built-in functions that we supply have no lines, so the call stands for all that they do.
            Statement::Call {
                function,
                result: Some(result),
                ..
            } if is_supplied(&shop.module.functions[function]) => {
                let rule = Rule::of_supplied(source_name(&shop.module.functions[function].name));
                checks.push(self.check(result, rule, span));
            }
            _ => {}
        }
        checks
    }

    fn rule_for(&self, shop: &Instrumenter, function: &Function, value: Handle<Expression>) -> Option<Rule> {
        let expression = &function.expressions[value];
        if let Expression::Load { pointer } = *expression {
            return is_in_storage(shop, function, pointer).then_some(rules::STORAGE_LOAD);
        }
        let rule = Rule::of(expression)?;
        let is_covered = rule.role == Role::MakesAndPassesOn && self.passed_on.contains(&value);
        (!is_covered).then_some(rule)
    }
}

fn is_in_storage(shop: &Instrumenter, function: &Function, pointer: Handle<Expression>) -> bool {
    match function.expressions[root_of(function, pointer)] {
        Expression::GlobalVariable(global) => {
            matches!(shop.module.global_variables[global].space, AddressSpace::Storage { .. })
        }
        _ => false,
    }
}
