//! Puts a check after an operation, and writes the glue's function for it.

use std::collections::HashMap;
use std::fmt::Write;

use naga::{Expression, Function, Handle, Span, TypeInner};

use super::INFINITY_BITS;
use super::rules::{Role, Rule};
use crate::compile::instrument::rows::{self, Row};
use crate::compile::instrument::{Cursor, Instrumenter, floats};
use crate::compile::ir::operands;
use crate::plan::trace::{CheckSite, LineLocation};

/// How many numbers and vectors of a struct or an array are checked.
const MAX_ROWS: usize = 32;

/// A value to check, with the code that is blamed for it.
pub struct Check {
    pub function: Handle<Function>,
    pub value: Handle<Expression>,
    pub rule: Rule,
    pub span: Span,
}

pub struct Checks {
    /// The number of each site, from 1.
    sites: HashMap<CheckSite, usize>,
    /// The number in the name of each function of the glue, by its definition.
    definitions: HashMap<String, usize>,
    /// Whether the code names infinity, and so means to work with it.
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

    /// Returns the sites in the order of their numbers.
    pub fn into_operations(self) -> Vec<CheckSite> {
        let mut sites: Vec<_> = self.sites.into_iter().collect();
        sites.sort_by_key(|(_, number)| *number);
        sites.into_iter().map(|(operation, _)| operation).collect()
    }

    pub fn site_number(&mut self, spot: LineLocation, rule: Rule) -> usize {
        let operation = CheckSite {
            location: spot,
            template: rule.form,
            only_propagates: rule.role == Role::Carries,
        };
        let next = self.sites.len() + 1;
        *self.sites.entry(operation).or_insert(next)
    }

    /// Checks every float of a value of any type.
    pub fn add(&mut self, shop: &mut Instrumenter, at: &mut Cursor, check: Check) {
        let Some(spot) = shop.spot(check.span) else {
            return;
        };
        let results = float_rows(shop, at, check.function, check.value);
        if results.is_empty() {
            return;
        }
        let mut rule = check.rule;
        let mut shown = operands(&at.function.expressions[check.value]);
        shown.truncate(rule.form.matches('_').count());
        let is_matrix = |&operand: &_| matches!(shop.type_of(check.function, operand), TypeInner::Matrix { .. });
        if shown.iter().any(is_matrix) {
            rule = rule.with_matrix();
            shown.clear();
        }
        let mut operand_rows = Vec::new();
        for operand in shown {
            operand_rows.extend(float_rows(shop, at, check.function, operand));
        }

        let site = self.site_number(spot, rule);
        for result in results {
            let mut arguments = vec![at.number(site), result.value];
            arguments.extend(operand_rows.iter().map(|row| row.value));
            let definition = self.definition(rule, result.width, &operand_rows);
            let next = self.definitions.len();
            let number = *self.definitions.entry(definition.clone()).or_insert(next);
            shop.call(at, &format!("check_{number}"), &arguments, || definition);
        }
    }

    /// Returns a function of a site's number, its result and its operands. Drivers fold `x != x` away, so the bits
    /// decide.
    fn definition(&self, rule: Rule, width: usize, operands: &[Row]) -> String {
        let ty = floats(width);
        let bits = ["u32", "vec2u", "vec3u", "vec4u"][width - 1];
        let mut parameters = String::new();
        let mut widened = String::new();
        let mut evidence = ["0.0"; 3].map(String::from);
        for (index, (name, operand)) in ["a", "b", "c"].into_iter().zip(operands).enumerate() {
            let _ = write!(parameters, ", given_{name}: {}", operand.ty);
            let _ = write!(widened, "let {name} = {ty}(given_{name});");
            evidence[index] = failing_component(name, width);
        }

        let only_nan_fails = self.allows_infinity && rule.role != Role::Suspect;
        let least_bits = INFINITY_BITS + u32::from(only_nan_fails);
        let mut fails = format!("((bitcast<{bits}>(result) & {bits}(0x7fffffffu)) >= {bits}({least_bits}u))");
        if !rule.undefined.is_empty() {
            let _ = write!(fails, " | ({})", rule.undefined.replace('T', ty));
        }
        let any_fails = if width == 1 { "fails" } else { "any(fails)" };
        let record = if rule.role == Role::Suspect {
            "suspect = site;".to_owned()
        } else {
            let result = failing_component("result", width);
            format!("origin = site; evidence = vec4f({}, {result});", evidence.join(", "))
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

/// Returns the floats and the vectors of floats in a value.
fn float_rows(shop: &Instrumenter, at: &mut Cursor, function: Handle<Function>, value: Handle<Expression>) -> Vec<Row> {
    let mut rows = Vec::new();
    rows::cut(shop, at, value, &shop.type_of(function, value), &mut rows, MAX_ROWS);
    rows.retain(|row| row.is_float);
    rows
}

/// Returns WGSL for a component of the variable `name` in which `fails` is true.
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
