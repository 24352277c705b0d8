//! Replaces operations that another host would reject, or would compute differently, with calls to small WGSL
//! functions.

use std::collections::BTreeMap;

use naga::{BinaryOperator, DerivativeAxis, Expression, Function, Handle, MathFunction, ScalarKind, TypeInner};

use super::unlinked::UnlinkedPass;
use crate::compile::glue::LinkedModule;
use crate::compile::ir;

/// The expressions of a pass that are to become calls, and the functions that they call.
#[derive(Default)]
pub struct Substitutes {
    /// The WGSL definition of each substitute function, by its name.
    functions: BTreeMap<String, String>,
    calls: Vec<Call>,
}

/// An expression in the function `caller` that becomes a call to the substitute function `callee`.
struct Call {
    caller: Handle<Function>,
    replaced: Handle<Expression>,
    callee: String,
    arguments: Vec<Handle<Expression>>,
}

/// A WGSL function that replaces one expression, with the arguments to call it with.
struct Substitute {
    name: String,
    definition: String,
    arguments: Vec<Handle<Expression>>,
}

/// The type and number of the components of a scalar or a vector.
#[derive(Clone, Copy)]
struct Components {
    kind: ScalarKind,
    count: usize,
}

impl Substitutes {
    /// Finds the operations that GLSL ES 3.00 lacks or leaves to the driver: a componentwise `select` of non-floats,
    /// the remainder of signed integers, and packing four bytes.
    pub fn for_webgl(code: &UnlinkedPass) -> Self {
        Self::find(code, |expression, components| match *expression {
            Expression::Select {
                condition,
                accept,
                reject,
            } => Substitute::select([reject, accept, condition], components(accept)?, components(condition)?),
            Expression::Binary {
                op: BinaryOperator::Modulo,
                left,
                right,
            } => Substitute::remainder([left, right], components(left)?, components(right)?),
            Expression::Math {
                fun: MathFunction::Pack4x8unorm,
                arg,
                ..
            } => Some(Substitute::pack_bytes(arg, 0, 255)),
            Expression::Math {
                fun: MathFunction::Pack4x8snorm,
                arg,
                ..
            } => Some(Substitute::pack_bytes(arg, -1, 127)),
            _ => None,
        })
    }

    /// Finds the derivatives along y, and negates them. That is needed on APIs that count rows from the top, since the
    /// shader expects y to point up.
    pub fn for_top_down_rows(code: &UnlinkedPass) -> Self {
        Self::find(code, |expression, components| {
            let Expression::Derivative {
                axis: DerivativeAxis::Y,
                expr,
                ..
            } = *expression
            else {
                return None;
            };
            let value = components(expr)?;
            let name = format!("upward_derivative{}", value.count);
            let ty = value.wgsl_type();
            let definition = format!("fn {name}(value: {ty}) -> {ty} {{ return -dpdy(value); }}");
            Some(Substitute {
                name,
                definition,
                arguments: vec![expr],
            })
        })
    }

    /// Collects a substitute for each expression of the pass for which `substitute_for` returns one. The callback
    /// receives the expression, and a function that returns the components of any value in the same function.
    fn find(
        pass: &UnlinkedPass,
        substitute_for: impl Fn(&Expression, &dyn Fn(Handle<Expression>) -> Option<Components>) -> Option<Substitute>,
    ) -> Self {
        let module = &pass.parsed.module;
        let mut found = Self::default();
        for &caller in &pass.functions {
            let components = |value: Handle<Expression>| {
                Components::from_type(pass.info[caller][value].ty.inner_with(&module.types))
            };
            for (replaced, expression) in module.functions[caller].expressions.iter() {
                if let Some(substitute) = substitute_for(expression, &components) {
                    found.functions.insert(substitute.name.clone(), substitute.definition);
                    found.calls.push(Call {
                        caller,
                        replaced,
                        callee: substitute.name,
                        arguments: substitute.arguments,
                    });
                }
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    /// Returns the WGSL of all substitute functions, which must be linked before [`Self::apply`] is called.
    pub fn definitions(&self) -> String {
        self.functions
            .values()
            .flat_map(|definition| [definition, "\n"])
            .collect()
    }

    /// Turns each expression that was found into a call to its substitute function in the linked module.
    pub fn apply(self, linked: &mut LinkedModule) {
        for calls_in_function in self.calls.chunk_by(|call, next| call.caller == next.caller) {
            let caller = linked.user_functions[calls_in_function[0].caller.index()];
            let calls = calls_in_function
                .iter()
                .map(|call| {
                    (
                        call.replaced,
                        linked.glue_function(&call.callee),
                        call.arguments.clone(),
                    )
                })
                .collect();
            ir::turn_into_calls(&mut linked.module.functions[caller], calls);
        }
    }
}

impl Substitute {
    /// Returns a function that selects between two integer or boolean vectors one component at a time, because GLSL ES
    /// 3.00 can do that only for floats. Returns None if the `chosen` values are floats or there is only one condition.
    fn select(arguments: [Handle<Expression>; 3], chosen: Components, conditions: Components) -> Option<Self> {
        if chosen.kind == ScalarKind::Float || conditions.count == 1 {
            return None;
        }
        let name = format!("select_{:?}{}", chosen.kind, chosen.count);
        let ty = chosen.wgsl_type();
        let test = conditions.wgsl_type();
        let parts: Vec<_> = (0..chosen.count)
            .map(|at| format!("select(no[{at}], yes[{at}], test[{at}])"))
            .collect();
        let body = format!("return {ty}({});", parts.join(", "));
        let definition = format!("fn {name}(no: {ty}, yes: {ty}, test: {test}) -> {ty} {{ {body} }}");
        Some(Self {
            name,
            definition,
            arguments: arguments.into(),
        })
    }

    /// Returns a function that packs four floats into the bytes of a `u32`, as `pack4x8unorm` and `pack4x8snorm` do.
    /// Each float is clamped to the range from `min` to 1, and multiplied by `scale`.
    fn pack_bytes(value: Handle<Expression>, min: i32, scale: i32) -> Self {
        let name = format!("pack_bytes{scale}");
        let definition = format!(
            "fn {name}(value: vec4f) -> u32 {{
                let bytes = vec4u(vec4i(floor(0.5 + {scale} * clamp(value, vec4f({min}), vec4f(1)))) & vec4i(255));
                return bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
            }}"
        );
        Self {
            name,
            definition,
            arguments: vec![value],
        }
    }

    /// Returns a function for the remainder of signed integers, because GLSL leaves `%` undefined for negative operands
    /// and drivers differ. Returns None for other types, and if the operands have different widths.
    fn remainder(arguments: [Handle<Expression>; 2], left: Components, right: Components) -> Option<Self> {
        if left.kind != ScalarKind::Sint || left.count != right.count {
            return None;
        }
        let name = format!("remainder{}", left.count);
        let ty = left.wgsl_type();
        let definition = format!("fn {name}(a: {ty}, b: {ty}) -> {ty} {{ return a - a / b * b; }}");
        Some(Self {
            name,
            definition,
            arguments: arguments.into(),
        })
    }
}

impl Components {
    /// Returns None for a type that is neither a scalar nor a vector.
    fn from_type(ty: &TypeInner) -> Option<Self> {
        let (size, scalar) = ty.vector_size_and_scalar()?;
        Some(Self {
            kind: scalar.kind,
            count: size.map_or(1, |size| size as usize),
        })
    }

    /// Returns the name of the type in WGSL, such as `i32` or `vec3<f32>`.
    fn wgsl_type(self) -> String {
        let scalar = match self.kind {
            ScalarKind::Sint => "i32",
            ScalarKind::Uint => "u32",
            ScalarKind::Bool => "bool",
            _ => "f32",
        };
        if self.count == 1 {
            scalar.into()
        } else {
            format!("vec{}<{scalar}>", self.count)
        }
    }
}
