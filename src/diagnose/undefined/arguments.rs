//! Finds constant arguments for which a built-in function or an operator has no defined result.

use super::built_ins::built_in_name;
use super::constants::{Constants, component_pairs};
use crate::diagnose::finding::Finding;
use crate::syntax::tree::{ExpressionId, ExpressionKind};
use crate::syntax::types::Scalar;
use crate::syntax::{Code, Language};

const FINDING_CODE: &str = "undefined-argument";
const INTEGER_BITS: f64 = 32.0;

/// The domain of a group of built-in functions that take one argument.
struct Domain {
    functions: &'static [&'static str],
    /// Whether the functions are undefined for an argument.
    is_outside: fn(f64) -> bool,
    /// The words that follow "is undefined" in the warning.
    outside: &'static str,
}

const DOMAINS: [Domain; 5] = [
    Domain {
        functions: &["sqrt"],
        is_outside: |x| x < 0.0,
        outside: "below 0",
    },
    Domain {
        functions: &["log", "log2", "inversesqrt", "inverseSqrt"],
        is_outside: |x| x <= 0.0,
        outside: "at 0 and below",
    },
    Domain {
        functions: &["asin", "acos"],
        is_outside: |x| x.abs() > 1.0,
        outside: "below -1 and above 1",
    },
    Domain {
        functions: &["acosh"],
        is_outside: |x| x < 1.0,
        outside: "below 1",
    },
    Domain {
        functions: &["atanh"],
        is_outside: |x| x.abs() >= 1.0,
        outside: "unless its argument is between -1 and 1",
    },
];

/// Returns a warning for each call of a built-in function, and each GLSL integer division or shift, that has a constant
/// operand for which the result is undefined.
pub fn find_undefined_arguments(code: &Code, constants: &Constants) -> Vec<Finding> {
    let checker = ArgumentChecker { code, constants };
    let expressions = code.tree().expressions.iter();
    expressions
        .filter_map(|expression| checker.check_expression(&expression.kind))
        .collect()
}

struct ArgumentChecker<'a> {
    code: &'a Code,
    constants: &'a Constants,
}

impl ArgumentChecker<'_> {
    /// Returns a warning if an expression of this `kind` is a built-in call or an operator with an undefined result.
    fn check_expression(&self, kind: &ExpressionKind) -> Option<Finding> {
        match *kind {
            ExpressionKind::Call { callee, ref arguments } => {
                self.check_call(built_in_name(self.code, callee)?, arguments)
            }
            // WGSL defines division and shifts for all run-time values, and its compiler rejects invalid constants.
            ExpressionKind::Binary { operator, left, right } if self.code.language() == Language::Glsl => {
                self.check_operator(self.code.text(operator), left, right)
            }
            _ => None,
        }
    }

    /// Returns a warning if the built-in function `name` is undefined for those of its `arguments` that are constants.
    fn check_call(&self, name: &str, arguments: &[ExpressionId]) -> Option<Finding> {
        match (name, arguments) {
            ("smoothstep", &[low, high, _]) => self.check_smoothstep(low, high),
            ("pow", &[base, exponent]) => self.check_pow(base, exponent),
            ("clamp", &[_, low, high]) => {
                let (min, max) = self.find_pair(low, high, |min, max| min > max)?;
                let message = format!("`clamp` is undefined when its minimum, {min}, is above its maximum, {max}");
                Some(self.finding(low, high, message).hint("swap the two"))
            }
            ("atan" | "atan2", &[y, x]) => {
                self.find_pair(y, x, |y, x| y == 0.0 && x == 0.0)?;
                Some(self.finding(y, x, format!("`{name}` is undefined when both arguments are 0")))
            }
            ("normalize", &[vector]) if self.constants.is_zero(vector) => {
                Some(self.finding(vector, vector, "`normalize` is undefined for a zero vector"))
            }
            (_, &[argument]) => {
                let domain = DOMAINS.iter().find(|domain| domain.functions.contains(&name))?;
                let value = self.find_component(argument, domain.is_outside)?;
                let message = format!("`{name}` is undefined {}, and this is {value}", domain.outside);
                Some(self.finding(argument, argument, message))
            }
            _ => None,
        }
    }

    /// Returns a warning if the edges `low` and `high` of a `smoothstep` are equal constants, or in GLSL are reversed.
    fn check_smoothstep(&self, low: ExpressionId, high: ExpressionId) -> Option<Finding> {
        if let Some((edge, _)) = self.find_pair(low, high, |first, second| first == second) {
            let message = format!("`smoothstep` is undefined when its edges are equal, and both are {edge}");
            return Some(self.finding(low, high, message).hint("for a hard edge, use `step`"));
        }
        // WGSL defines `smoothstep` for reversed edges.
        if self.code.language() == Language::Wgsl {
            return None;
        }
        let (first, second) = self.find_pair(low, high, |first, second| first > second)?;
        let message = format!("`smoothstep` is undefined when its first edge, {first}, is above its second, {second}");
        let hint = "swap the edges and subtract the result from 1.0, which gives the same curve on every GPU";
        Some(self.finding(low, high, message).hint(hint))
    }

    /// Returns a warning if a `pow` has a negative constant `base`, or a base of 0 with an `exponent` that is not
    /// positive.
    fn check_pow(&self, base: ExpressionId, exponent: ExpressionId) -> Option<Finding> {
        if let Some(value) = self.find_component(base, |base| base < 0.0) {
            let message = format!("`pow` is undefined for a negative base, and this is {value}");
            let hint = "take the power of the absolute value, and apply the sign yourself";
            return Some(self.finding(base, base, message).hint(hint));
        }
        self.find_pair(base, exponent, |base, exponent| base == 0.0 && exponent <= 0.0)?;
        Some(self.finding(
            base,
            exponent,
            "`pow` of 0 is undefined unless the exponent is positive",
        ))
    }

    /// Returns a warning for an integer division or remainder by a constant 0, and for a shift by a constant outside 0
    /// to 31.
    fn check_operator(&self, operator: &str, left: ExpressionId, right: ExpressionId) -> Option<Finding> {
        let is_integer = |operand: ExpressionId| {
            let ty = self.code.tree()[operand].ty;
            matches!(ty.as_vector(), Some((Scalar::Int | Scalar::Uint, _)))
        };
        if !is_integer(left) || !is_integer(right) {
            return None;
        }
        let message = match operator {
            "/" | "/=" | "%" | "%=" => {
                self.find_component(right, |divisor| divisor == 0.0)?;
                "an integer division by 0 is undefined".to_owned()
            }
            "<<" | "<<=" | ">>" | ">>=" => {
                let count = self.find_component(right, |count| !(0.0..INTEGER_BITS).contains(&count))?;
                format!("a shift is undefined unless it is by 0 to 31 bits, and this is {count}")
            }
            _ => return None,
        };
        Some(self.finding(right, right, message))
    }

    /// If `expression` is a constant, returns its first component for which `is_wrong` is true.
    fn find_component(&self, expression: ExpressionId, is_wrong: impl Fn(f64) -> bool) -> Option<f32> {
        let found = self
            .constants
            .get(expression)?
            .iter()
            .find(|&&component| is_wrong(component))?;
        Some(*found as f32)
    }

    /// If `left` and `right` are constants, returns the first pair of corresponding components for which `is_wrong` is
    /// true.
    fn find_pair(&self, left: ExpressionId, right: ExpressionId, is_wrong: fn(f64, f64) -> bool) -> Option<(f32, f32)> {
        let mut components = component_pairs(self.constants.get(left)?, self.constants.get(right)?);
        let (left, right) = components.find(|&(left, right)| is_wrong(left, right))?;
        Some((left as f32, right as f32))
    }

    /// Returns an `undefined-argument` warning that marks the expressions from `first` to `last`.
    fn finding(&self, first: ExpressionId, last: ExpressionId, message: impl Into<String>) -> Finding {
        let tree = self.code.tree();
        Finding::new(FINDING_CODE, tree[first].tokens.start..tree[last].tokens.end, message)
    }
}
