//! Inserts a check for NaN and infinity after an operation, and generates the glue function that performs it.

use std::collections::HashMap;
use std::fmt::Write;

use naga::{Expression, Function, Handle, Span, TypeInner};

use super::rules::{INFINITY_BITS, Role, Rule};
use crate::compile::instrument::instrumenter::{Cursor, Instrumenter};
use crate::compile::instrument::queries::float_type;
use crate::compile::instrument::rows::{Flattener, Row};
use crate::compile::ir::operands;
use crate::plan::trace::{CheckSite, LineLocation};

/// How many scalars and vectors of a struct or an array are checked.
const MAX_ROWS: usize = 32;

/// A value to check. `span` is the code that is reported if the check fails.
pub struct Check {
    pub function: Handle<Function>,
    pub value: Handle<Expression>,
    pub rule: Rule,
    pub span: Span,
}

/// The checks that have been inserted into a pass.
pub struct Checks {
    /// The number of each check site, counted from 1.
    sites: HashMap<CheckSite, usize>,
    /// The number in the name of each generated check function, by its definition, so that equal checks share one.
    definitions: HashMap<String, usize>,
    /// Whether the pass has an infinite constant, and so uses infinities on purpose.
    allows_infinity: bool,
}

impl Checks {
    pub fn new(allows_infinity: bool) -> Self {
        Self {
            sites: HashMap::new(),
            definitions: HashMap::new(),
            allows_infinity,
        }
    }

    /// Returns the check sites in the order of their numbers, which is their order in the trace.
    pub fn into_sites(self) -> Vec<CheckSite> {
        let mut sites: Vec<_> = self.sites.into_iter().collect();
        sites.sort_by_key(|(_, number)| *number);
        sites.into_iter().map(|(site, _)| site).collect()
    }

    /// Returns the number that identifies a check with this rule on this line, counted from 1. A new combination gets
    /// the next free number.
    pub fn site_number(&mut self, location: LineLocation, rule: Rule) -> usize {
        let site = CheckSite {
            location,
            template: rule.template,
            only_propagates: rule.role == Role::Propagates,
        };
        let next = self.sites.len() + 1;
        *self.sites.entry(site).or_insert(next)
    }

    /// Inserts code at `cursor` that checks every float in a value of any type for NaN and infinity. The operation's
    /// operands are passed to the check too, so that they can be tested and reported. Generated code is not checked.
    pub fn add(&mut self, instrumenter: &mut Instrumenter, cursor: &mut Cursor, check: Check) {
        let Some(location) = instrumenter.line_of(check.span) else {
            return;
        };
        let results = float_rows(instrumenter, cursor, check.function, check.value);
        if results.is_empty() {
            return;
        }
        let mut rule = check.rule;
        let mut shown_operands = operands(&cursor.function.expressions[check.value]);
        shown_operands.truncate(rule.template.matches('_').count());
        let is_matrix =
            |&operand: &_| matches!(instrumenter.type_of(check.function, operand), TypeInner::Matrix { .. });
        if shown_operands.iter().any(is_matrix) {
            rule = rule.for_matrix_operands();
            shown_operands.clear();
        }
        let mut operand_rows = Vec::new();
        for operand in shown_operands {
            operand_rows.extend(float_rows(instrumenter, cursor, check.function, operand));
        }

        let site = self.site_number(location, rule);
        for result in results {
            let mut arguments = vec![cursor.u32_literal(site), result.value];
            arguments.extend(operand_rows.iter().map(|row| row.value));
            let definition = self.check_function(rule, result.width, &operand_rows);
            let next = self.definitions.len();
            let number = *self.definitions.entry(definition.clone()).or_insert(next);
            instrumenter.call_glue(cursor, &format!("check_{number}"), &arguments, || definition);
        }
    }

    /// Returns the parameter list and body of a WGSL function that checks a result with `width` components.
    ///
    /// The function takes a site number, the result and the `operands`. The check fails if the result is not finite, or
    /// if the operands make the operation undefined. The first failure in a pixel is recorded with the failing
    /// component of each operand. Bits are tested, because drivers optimise `x != x` away.
    fn check_function(&self, rule: Rule, width: usize, operands: &[Row]) -> String {
        let ty = float_type(width);
        let bits = ["u32", "vec2u", "vec3u", "vec4u"][width - 1];
        let mut parameters = String::new();
        let mut widened = String::new();
        let mut shown_components = ["0.0"; 3].map(String::from);
        for (index, (name, operand)) in ["a", "b", "c"].into_iter().zip(operands).enumerate() {
            let _ = write!(parameters, ", given_{name}: {}", operand.ty);
            let _ = write!(widened, "let {name} = {ty}(given_{name});");
            shown_components[index] = failing_component(name, width);
        }

        let only_nan_fails = self.allows_infinity && rule.role != Role::MayBeDeliberate;
        let min_failing_bits = INFINITY_BITS + u32::from(only_nan_fails);
        let mut fails = format!("((bitcast<{bits}>(result) & {bits}(0x7fffffffu)) >= {bits}({min_failing_bits}u))");
        if !rule.undefined_when.is_empty() {
            let _ = write!(fails, " | ({})", rule.undefined_when.replace('T', ty));
        }
        let any_fails = if width == 1 { "fails" } else { "any(fails)" };
        let record = if rule.role == Role::MayBeDeliberate {
            "suspect = site;".to_owned()
        } else {
            let result = failing_component("result", width);
            format!(
                "origin = site; evidence = vec4f({}, {result});",
                shown_components.join(", ")
            )
        };
        format!(
            "(site: u32, result: {ty}{parameters}) {{
                {widened}
                let fails = {fails};
                if {any_fails} & (origin == 0u) & !discarded {{ {record} }}
            }}"
        )
    }
}

/// Flattens a value of any type, and returns the rows that are floats or vectors of floats.
fn float_rows(
    instrumenter: &Instrumenter,
    cursor: &mut Cursor,
    function: Handle<Function>,
    value: Handle<Expression>,
) -> Vec<Row> {
    let mut flattener = Flattener::new(instrumenter.module, MAX_ROWS);
    flattener.add(cursor, value, &instrumenter.type_of(function, value));
    let mut rows = flattener.rows;
    rows.retain(|row| row.is_float);
    rows
}

/// Returns a WGSL expression that selects a component of the vector `name` for which the WGSL variable `fails` is true.
/// `width` is the number of components.
fn failing_component(name: &str, width: usize) -> String {
    if width == 1 {
        return name.to_owned();
    }
    let mut text = format!("{name}.x");
    for component in &["x", "y", "z", "w"][1..width] {
        text = format!("select({text}, {name}.{component}, fails.{component})");
    }
    text
}
