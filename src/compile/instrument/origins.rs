//! Notes the first operation in each pixel that is undefined, or makes a NaN or an infinity.
//!
//! What is undefined is judged by its operands, since drivers differ in what they make of it.

use std::collections::{HashMap, HashSet};

use naga::{
    Arena, BinaryOperator as Op, Expression, Function, Handle, Literal, MathFunction as Math, ScalarKind, Statement,
};

use super::{Cursor, Workshop, floats, plain_name, scalar_and_width};
use crate::compile::ir::operands;
use crate::plan::gauge::{Gauge, Operation};

const INFINITY_BITS: u32 = 0x7f80_0000;
const LOOKUP: &str = "a lookup that holds one already";
const NAN_CONSTANT: &str = "a constant that is NaN";

#[derive(Clone, Copy)]
struct Rule {
    /// With `_` for each operand that is shown.
    form: &'static str,
    /// WGSL for when it is undefined, of the operands `a` and `b`. `T` is their type.
    undefined: &'static str,
    /// Its result is not finite if an operand is not, so that of a chain of these only the last needs a look.
    passes_on: bool,
}

fn rule(expression: &Expression) -> Option<Rule> {
    let partial = |form, undefined| Rule {
        form,
        undefined,
        passes_on: false,
    };
    let total = |form| Rule {
        form,
        undefined: "",
        passes_on: true,
    };
    Some(match *expression {
        Expression::Binary { op, .. } => match op {
            Op::Add => total("_ + _"),
            Op::Subtract => total("_ - _"),
            Op::Multiply => total("_ * _"),
            Op::Divide => partial("_ / _", "b == T()"),
            Op::Modulo => partial("_ % _", "b == T()"),
            _ => return None,
        },
        Expression::Math { fun, .. } => match fun {
            Math::Pow => partial("pow(_, _)", "(a < T()) | ((a == T()) & (b <= T()))"),
            Math::Sqrt => partial("sqrt(_)", "a < T()"),
            Math::InverseSqrt => partial("inversesqrt(_)", "a <= T()"),
            Math::Log => partial("log(_)", "a <= T()"),
            Math::Log2 => partial("log2(_)", "a <= T()"),
            Math::Asin => partial("asin(_)", "abs(a) > T(1)"),
            Math::Acos => partial("acos(_)", "abs(a) > T(1)"),
            Math::Acosh => partial("acosh(_)", "a < T(1)"),
            Math::Atanh => partial("atanh(_)", "abs(a) >= T(1)"),
            Math::Atan2 => partial("atan(_, _)", "(a == T()) & (b == T())"),
            Math::SmoothStep => partial("smoothstep(_, _, _)", "a == b"),
            Math::Normalize => partial("normalize of a length of _", "T(dot(a, a)) == T()"),
            Math::Exp => partial("exp(_)", ""),
            Math::Exp2 => partial("exp2(_)", ""),
            Math::Sinh => partial("sinh(_)", ""),
            Math::Cosh => partial("cosh(_)", ""),
            Math::Tan => partial("tan(_)", ""),
            Math::Mix => total("mix(_, _, _)"),
            Math::Fma => total("fma(_, _, _)"),
            Math::Dot => total("an overflow in dot"),
            Math::Cross => total("an overflow in cross"),
            Math::Length => total("an overflow in length"),
            Math::Distance => total("an overflow in distance"),
            _ => return None,
        },
        Expression::ImageSample { .. } | Expression::ImageLoad { .. } => partial(LOOKUP, ""),
        _ => return None,
    })
}

/// The bits of a constant that naga cannot hold, as the front end builds it.
fn bits_of(shop: &Workshop, expressions: &Arena<Expression>, handle: Handle<Expression>) -> Option<u32> {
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
    if let Expression::Literal(Literal::U32(bits)) = *bits {
        Some(bits & !(1 << 31))
    } else {
        None
    }
}

struct Judge {
    /// Each with its number.
    operations: HashMap<Operation, usize>,
    /// The same for the glue's functions.
    definitions: HashMap<String, usize>,
    /// The least bits of a faulty result. Code that names infinity means to work with it.
    faulty_bits: u32,
}

pub(super) fn fit(shop: &mut Workshop) -> (Option<Gauge>, String) {
    shop.glue += include_str!("origins.wgsl");
    let names_infinity = shop.functions.iter().any(|&handle| {
        let expressions = &shop.module.functions[handle].expressions;
        expressions
            .iter()
            .any(|(one, _)| bits_of(shop, expressions, one) == Some(INFINITY_BITS))
    });
    let mut judge = Judge {
        operations: HashMap::new(),
        definitions: HashMap::new(),
        faulty_bits: INFINITY_BITS + u32::from(names_infinity),
    };
    for &handle in shop.functions {
        let (passed_on, nans) = survey(shop, handle);
        shop.rewrite(handle, |shop, at, statement, span| {
            let (emitted, used) = match statement {
                Statement::Emit(ref range) => (range.clone().collect(), None),
                Statement::Store { value, .. } | Statement::Return { value: Some(value) } => (Vec::new(), Some(value)),
                _ => (Vec::new(), None),
            };
            let nan = Rule {
                form: NAN_CONSTANT,
                undefined: "",
                passes_on: false,
            };
            if let Some(value) = used.filter(|value| nans.contains(value)) {
                judge.look_at(shop, at, (handle, value), nan, span);
            }
            // Our own texelFetch has no line, so its call stands for it.
            let is_fetch =
                |callee: Handle<Function>| plain_name(&shop.module.functions[callee].name) == "hs_texelFetch";
            let fetched = match statement {
                Statement::Call { function, result, .. } if is_fetch(function) => result,
                _ => None,
            };
            at.block.push(statement, span);
            if let Some(result) = fetched {
                judge.look_at(shop, at, (handle, result), Rule { form: LOOKUP, ..nan }, span);
            }
            for one in emitted {
                let (expression, span) = (&at.function.expressions[one], at.function.expressions.get_span(one));
                let own = rule(expression).filter(|rule| !(rule.passes_on && passed_on.contains(&one)));
                match operands(expression).into_iter().find(|operand| nans.contains(operand)) {
                    Some(operand) if !nans.contains(&one) => judge.look_at(shop, at, (handle, operand), nan, span),
                    _ => own
                        .into_iter()
                        .for_each(|rule| judge.look_at(shop, at, (handle, one), rule, span)),
                }
            }
        });
    }
    let mut operations: Vec<_> = judge.operations.into_iter().collect();
    operations.sort_by_key(|(_, number)| *number);
    let gauge = Gauge::Origins(operations.into_iter().map(|(operation, _)| operation).collect());
    (Some(gauge), "hs_main(); hs_color = report_origin(pixel);".into())
}

/// The results that go into a chain on their own line, and the constants that are NaN, which the compiler has folded
/// and are blamed where they are used.
fn survey(shop: &mut Workshop, handle: Handle<Function>) -> (HashSet<Handle<Expression>>, HashSet<Handle<Expression>>) {
    let (expressions, mut passed_on, mut nans) = (
        shop.module.functions[handle].expressions.clone(),
        HashSet::new(),
        HashSet::new(),
    );
    for (one, expression) in expressions.iter() {
        let (parts, spot) = (operands(expression), shop.spot(expressions.get_span(one)));
        let is_composed =
            matches!(expression, Expression::Compose { .. }) && parts.iter().all(|part| nans.contains(part));
        if is_composed || bits_of(shop, &expressions, one) > Some(INFINITY_BITS) {
            nans.insert(one);
        } else if rule(expression).is_some_and(|rule| rule.passes_on) {
            passed_on.extend(
                parts
                    .into_iter()
                    .filter(|&part| shop.spot(expressions.get_span(part)) == spot),
            );
        }
    }
    (passed_on, nans)
}

impl Judge {
    fn look_at(
        &mut self,
        shop: &mut Workshop,
        at: &mut Cursor,
        (function, result): (Handle<Function>, Handle<Expression>),
        rule: Rule,
        span: naga::Span,
    ) {
        let width_of = |value| {
            let (scalar, width) = scalar_and_width(&shop.type_of(function, value))?;
            (scalar == naga::Scalar::F32).then_some(width)
        };
        let Some(width) = width_of(result) else { return };
        let mut shown = operands(&at.function.expressions[result]);
        shown.truncate(rule.form.matches('_').count());
        let (rule, widths) = match shown
            .iter()
            .map(|&operand| width_of(operand))
            .collect::<Option<Vec<_>>>()
        {
            Some(widths) => (rule, widths),
            None => (
                Rule {
                    form: "a product with a matrix",
                    ..rule
                },
                Vec::new(),
            ),
        };
        let Some(spot) = shop.spot(span) else { return };
        let next = self.operations.len() + 1;
        let number = *self
            .operations
            .entry(Operation {
                spot,
                form: rule.form,
                is_lookup: rule.form == LOOKUP,
            })
            .or_insert(next);
        let arguments = [&[at.number(number), result], &shown[..widths.len()]].concat();
        let definition = self.definition(rule, width, &widths);
        let count = self.definitions.len();
        let name = format!("judge_{}", self.definitions.entry(definition.clone()).or_insert(count));
        shop.call(at, &name, &arguments, || definition);
    }

    /// A function of a site's number, its result and its operands. Drivers fold `x != x` away, so the bits decide.
    fn definition(&self, rule: Rule, width: usize, operand_widths: &[usize]) -> String {
        let (ty, bits) = (floats(width), ["u32", "vec2u", "vec3u", "vec4u"][width - 1]);
        let components = if width == 1 {
            &[""][..]
        } else {
            &[".x", ".y", ".z", ".w"][..width]
        };
        let faulty_one = |name: &str| {
            let first = format!("{name}{}", components[0]);
            components[1..].iter().fold(first, |others, part| {
                format!("select({others}, {name}{part}, faults{part})")
            })
        };
        let (mut parameters, mut widened, mut evidence) = (String::new(), String::new(), ["0.0"; 3].map(String::from));
        for ((name, &width), shown) in ["a", "b", "c"].iter().zip(operand_widths).zip(&mut evidence) {
            parameters += &format!(", given_{name}: {}", floats(width));
            widened += &format!("let {name} = {ty}(given_{name});");
            *shown = faulty_one(name);
        }
        let undefined = if rule.undefined.is_empty() {
            String::new()
        } else {
            format!("| ({})", rule.undefined.replace('T', ty))
        };
        format!(
            "(site: u32, result: {ty}{parameters}) {{
                {widened}
                let faults = ((bitcast<{bits}>(result) & {bits}(0x7fffffffu)) >= {bits}({}u)) {undefined};
                if {} & (origin == 0u) & !discarded {{ origin = site; evidence = vec4f({}, {}); }}
            }}",
            self.faulty_bits,
            if width == 1 { "faults" } else { "any(faults)" },
            evidence.join(", "),
            faulty_one("result"),
        )
    }
}
