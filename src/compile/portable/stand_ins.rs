//! Small functions in the place of what a host would refuse, or work out otherwise.

use std::collections::BTreeMap;

use naga::{BinaryOperator, DerivativeAxis, Expression, Function, Handle, MathFunction, ScalarKind, TypeInner};

use super::Unlinked;
use crate::compile::glue::LinkedModule;
use crate::compile::ir;

/// Expressions that become calls of small functions.
#[derive(Default)]
pub struct StandIns {
    /// Their WGSL, by their names.
    functions: BTreeMap<String, String>,
    calls: Vec<Call>,
}

struct Call {
    owner: Handle<Function>,
    replaced: Handle<Expression>,
    callee: String,
    arguments: Vec<Handle<Expression>>,
}

struct StandIn {
    name: String,
    definition: String,
    arguments: Vec<Handle<Expression>>,
}

/// The components of a number or a vector.
#[derive(Clone, Copy)]
struct Components {
    kind: ScalarKind,
    count: usize,
}

impl StandIns {
    pub fn for_webgl(code: &Unlinked) -> Self {
        Self::find(code, |expression, components| match *expression {
            Expression::Select {
                condition,
                accept,
                reject,
            } => StandIn::select([reject, accept, condition], components(accept)?, components(condition)?),
            Expression::Binary {
                op: BinaryOperator::Modulo,
                left,
                right,
            } => StandIn::remainder([left, right], components(left)?, components(right)?),
            Expression::Math {
                fun: MathFunction::Pack4x8unorm,
                arg,
                ..
            } => Some(StandIn::pack_bytes(arg, 0, 255)),
            Expression::Math {
                fun: MathFunction::Pack4x8snorm,
                arg,
                ..
            } => Some(StandIn::pack_bytes(arg, -1, 127)),
            _ => None,
        })
    }

    /// Where rows count from the top, a derivative along y has the other sign.
    pub fn for_rows_from_the_top(code: &Unlinked) -> Self {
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
            let (name, ty) = (format!("upward_derivative{}", value.count), value.wgsl());
            let definition = format!("fn {name}(value: {ty}) -> {ty} {{ return -dpdy(value); }}");
            Some(StandIn {
                name,
                definition,
                arguments: vec![expr],
            })
        })
    }

    fn find(
        Unlinked {
            parsed,
            info,
            functions,
            ..
        }: &Unlinked,
        stand_in: impl Fn(&Expression, &dyn Fn(Handle<Expression>) -> Option<Components>) -> Option<StandIn>,
    ) -> Self {
        let (mut found, module) = (Self::default(), &parsed.module);
        for &owner in functions {
            let components =
                |value: Handle<Expression>| Components::of(info[owner][value].ty.inner_with(&module.types));
            for (replaced, expression) in module.functions[owner].expressions.iter() {
                if let Some(StandIn {
                    name,
                    definition,
                    arguments,
                }) = stand_in(expression, &components)
                {
                    found.functions.insert(name.clone(), definition);
                    found.calls.push(Call {
                        owner,
                        replaced,
                        callee: name,
                        arguments,
                    });
                }
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn definitions(&self) -> String {
        self.functions
            .values()
            .flat_map(|definition| [definition, "\n"])
            .collect()
    }

    pub fn apply(self, linked: &mut LinkedModule) {
        for calls in self.calls.chunk_by(|one, next| one.owner == next.owner) {
            let owner = linked.user_functions[calls[0].owner.index()];
            let calls = calls.iter().map(|call| {
                (
                    call.replaced,
                    linked.glue_function(&call.callee),
                    call.arguments.clone(),
                )
            });
            let calls = calls.collect();
            ir::turn_into_calls(&mut linked.module.functions[owner], calls);
        }
    }
}

impl StandIn {
    /// GLSL ES 3.00 chooses by a vector of conditions only between floats.
    fn select(arguments: [Handle<Expression>; 3], chosen: Components, conditions: Components) -> Option<Self> {
        if chosen.kind == ScalarKind::Float || conditions.count == 1 {
            return None;
        }
        let (name, ty, test) = (
            format!("select_{:?}{}", chosen.kind, chosen.count),
            chosen.wgsl(),
            conditions.wgsl(),
        );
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

    /// Four numbers from `least` to 1 as bytes, of which `scale` stands for 1.
    fn pack_bytes(value: Handle<Expression>, least: i32, scale: i32) -> Self {
        let name = format!("pack_bytes{scale}");
        let definition = format!(
            "fn {name}(value: vec4f) -> u32 {{
                let bytes = vec4u(vec4i(floor(0.5 + {scale} * clamp(value, vec4f({least}), vec4f(1)))) & vec4i(255));
                return bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
            }}"
        );
        Self {
            name,
            definition,
            arguments: vec![value],
        }
    }

    /// GLSL leaves the remainder of a negative number to the driver, and drivers differ.
    fn remainder(arguments: [Handle<Expression>; 2], left: Components, right: Components) -> Option<Self> {
        if left.kind != ScalarKind::Sint || left.count != right.count {
            return None;
        }
        let (name, ty) = (format!("remainder{}", left.count), left.wgsl());
        let definition = format!("fn {name}(a: {ty}, b: {ty}) -> {ty} {{ return a - a / b * b; }}");
        Some(Self {
            name,
            definition,
            arguments: arguments.into(),
        })
    }
}

impl Components {
    fn of(ty: &TypeInner) -> Option<Self> {
        let (size, scalar) = ty.vector_size_and_scalar()?;
        Some(Self {
            kind: scalar.kind,
            count: size.map_or(1, |size| size as usize),
        })
    }

    fn wgsl(self) -> String {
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
