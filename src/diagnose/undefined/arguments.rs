//! Finds constants for which a built-in function or an operator has no defined result.

use super::built_in_name;
use super::constants::{Constants, pairs};
use crate::diagnose::Finding;
use crate::syntax::tree::{ExpressionId, ExpressionKind};
use crate::syntax::types::Scalar;
use crate::syntax::{Code, Language};

const CODE: &str = "undefined-argument";
const INTEGER_BITS: f64 = 32.0;

/// The arguments for which some functions of one argument are undefined.
struct Domain {
    functions: &'static [&'static str],
    is_outside: fn(f64) -> bool,
    /// Describes the arguments that are outside.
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

pub fn find(code: &Code, constants: &Constants) -> Vec<Finding> {
    let checker = Checker { code, constants };
    let check = |kind: &ExpressionKind| match *kind {
        ExpressionKind::Call { callee, ref arguments } => checker.check_call(built_in_name(code, callee)?, arguments),
        // WGSL defines both for values that are known only at run time, and its compiler refuses such constants.
        ExpressionKind::Binary { operator, left, right } if code.language() == Language::Glsl => {
            checker.check_operator(code.text(operator), left, right)
        }
        _ => None,
    };
    let expressions = code.tree().expressions.iter();
    expressions.filter_map(|expression| check(&expression.kind)).collect()
}

struct Checker<'a> {
    code: &'a Code,
    constants: &'a Constants,
}

impl Checker<'_> {
    fn check_call(&self, name: &str, arguments: &[ExpressionId]) -> Option<Finding> {
        match (name, arguments) {
            ("smoothstep", &[low, high, _]) => self.check_smoothstep(low, high),
            ("pow", &[base, exponent]) => self.check_pow(base, exponent),
            ("clamp", &[_, low, high]) => {
                let (least, most) = self.find_pair(low, high, |least, most| least > most)?;
                let message = format!("`clamp` is undefined when its minimum, {least}, is above its maximum, {most}");
                Some(self.finding(low, high, message).hint("swap the two"))
            }
            ("atan" | "atan2", &[y, x]) => {
                self.find_pair(y, x, |y, x| y == 0.0 && x == 0.0)?;
                Some(self.finding(y, x, format!("`{name}` is undefined when both arguments are 0")))
            }
            ("normalize", &[vector]) => {
                let is_zero = self.constants.get(vector)?.iter().all(|&component| component == 0.0);
                is_zero.then(|| self.finding(vector, vector, "`normalize` is undefined for a zero vector"))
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

    fn check_smoothstep(&self, low: ExpressionId, high: ExpressionId) -> Option<Finding> {
        if let Some((edge, _)) = self.find_pair(low, high, |first, second| first == second) {
            let message = format!("`smoothstep` is undefined when its edges are equal, and both are {edge}");
            return Some(self.finding(low, high, message).hint("for a hard edge, use `step`"));
        }
        // WGSL defines it for reversed edges.
        if self.code.language() == Language::Wgsl {
            return None;
        }
        let (first, second) = self.find_pair(low, high, |first, second| first > second)?;
        let message = format!("`smoothstep` is undefined when its first edge, {first}, is above its second, {second}");
        let hint = "swap the edges and subtract the result from 1.0, which gives the same curve on every GPU";
        Some(self.finding(low, high, message).hint(hint))
    }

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

    /// Returns the first component that `is_wrong`, if `expression` is a constant.
    fn find_component(&self, expression: ExpressionId, is_wrong: impl Fn(f64) -> bool) -> Option<f32> {
        let found = self.constants.get(expression)?.iter().find(|&&one| is_wrong(one))?;
        Some(*found as f32)
    }

    /// Returns the first pair of components that `is_wrong`, if both expressions are constants.
    fn find_pair(&self, left: ExpressionId, right: ExpressionId, is_wrong: fn(f64, f64) -> bool) -> Option<(f32, f32)> {
        let mut components = pairs(self.constants.get(left)?, self.constants.get(right)?);
        let (left, right) = components.find(|&(left, right)| is_wrong(left, right))?;
        Some((left as f32, right as f32))
    }

    /// Returns a finding that covers the expressions from `first` to `last`.
    fn finding(&self, first: ExpressionId, last: ExpressionId, message: impl Into<String>) -> Finding {
        let tree = self.code.tree();
        Finding::new(CODE, tree[first].tokens.start..tree[last].tokens.end, message)
    }
}
