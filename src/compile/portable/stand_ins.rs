//! Rewrites of what a host would refuse, get upside down, or run slowly.

use std::collections::{BTreeMap, HashMap};

use naga::{
    AddressSpace, DerivativeAxis, Expression, Function, GlobalVariable, Handle, LocalVariable, Module, ScalarKind,
    Span, Statement, TypeInner,
};

use super::Unlinked;
use crate::compile::glue::Linked;
use crate::compile::ir;

/// glslang's name for the copy that it makes of a constant array, each time it reads one at a computed index.
const TABLE_COPY: &str = "indexable";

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
    /// GLSL ES 3.00 chooses by a vector of conditions only between floats.
    pub fn for_webgl(code: &Unlinked) -> Self {
        Self::find(code, |expression, components| {
            let Expression::Select { condition, accept, reject } = *expression else { return None };
            let chosen = components(accept).filter(|chosen| chosen.kind != ScalarKind::Float)?;
            let conditions = components(condition).filter(|conditions| conditions.count > 1)?;
            let (name, ty) = (format!("select_{:?}{}", chosen.kind, chosen.count), chosen.wgsl());
            let parts: Vec<_> =
                (0..chosen.count).map(|at| format!("select(no[{at}], yes[{at}], test[{at}])")).collect();
            let (test, parts) = (conditions.wgsl(), parts.join(", "));
            let definition =
                format!("fn {name}(no: {ty}, yes: {ty}, test: {test}) -> {ty} {{ return {ty}({parts}); }}");
            Some(StandIn { name, definition, arguments: vec![reject, accept, condition] })
        })
    }

    /// Where rows count from the top, a derivative along y has the other sign.
    pub fn for_rows_from_the_top(code: &Unlinked) -> Self {
        Self::find(code, |expression, components| {
            let Expression::Derivative { axis: DerivativeAxis::Y, expr, .. } = *expression else { return None };
            let value = components(expr)?;
            let (name, ty) = (format!("upward_derivative{}", value.count), value.wgsl());
            let definition = format!("fn {name}(value: {ty}) -> {ty} {{ return -dpdy(value); }}");
            Some(StandIn { name, definition, arguments: vec![expr] })
        })
    }

    fn find(
        Unlinked { parsed, info, functions, .. }: &Unlinked,
        stand_in: impl Fn(&Expression, &dyn Fn(Handle<Expression>) -> Option<Components>) -> Option<StandIn>,
    ) -> Self {
        let (mut found, module) = (Self::default(), &parsed.module);
        for &owner in functions {
            let components =
                |value: Handle<Expression>| Components::of(info[owner][value].ty.inner_with(&module.types));
            for (replaced, expression) in module.functions[owner].expressions.iter() {
                if let Some(StandIn { name, definition, arguments }) = stand_in(expression, &components) {
                    found.functions.insert(name.clone(), definition);
                    found.calls.push(Call { owner, replaced, callee: name, arguments });
                }
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn definitions(&self) -> String {
        self.functions.values().flat_map(|definition| [definition, "\n"]).collect()
    }

    pub fn apply(self, linked: &mut Linked) {
        for calls in self.calls.chunk_by(|one, next| one.owner == next.owner) {
            let owner = linked.user_functions[calls[0].owner.index()];
            let calls = calls.iter().map(|call| (call.replaced, linked.helper(&call.callee), call.arguments.clone()));
            let calls = calls.collect();
            ir::turn_into_calls(&mut linked.module.functions[owner], calls);
        }
    }
}

impl Components {
    fn of(ty: &TypeInner) -> Option<Self> {
        let (size, scalar) = ty.vector_size_and_scalar()?;
        Some(Self { kind: scalar.kind, count: size.map_or(1, |size| size as usize) })
    }

    fn wgsl(self) -> String {
        let scalar = match self.kind {
            ScalarKind::Sint => "i32",
            ScalarKind::Uint => "u32",
            ScalarKind::Bool => "bool",
            _ => "f32",
        };
        if self.count == 1 { scalar.into() } else { format!("vec{}<{scalar}>", self.count) }
    }
}

/// Makes one variable, filled once, of all the copies of a constant array.
pub fn share_tables(module: &mut Module) {
    let Module { functions, constants, global_variables, .. } = module;
    let mut tables = HashMap::new();
    for (_, Function { expressions, local_variables, body, .. }) in functions.iter_mut() {
        let is_copy = |local: &LocalVariable| local.name.as_deref() == Some(TABLE_COPY);
        ir::rewrite(body, &mut |statement, span, block| {
            if let Statement::Store { pointer, value } = statement
                && let Expression::LocalVariable(local) = expressions[pointer]
                && let Expression::Constant(constant) = expressions[value]
                && is_copy(&local_variables[local])
            {
                let table = tables.entry(constant).or_insert_with(|| {
                    let table = GlobalVariable {
                        name: Some("table".into()),
                        space: AddressSpace::Private,
                        binding: None,
                        ty: constants[constant].ty,
                        init: Some(constants[constant].init),
                        memory_decorations: Default::default(),
                    };
                    global_variables.append(table, Span::UNDEFINED)
                });
                // The pointers that are derived from it follow, and the local is left with no use.
                expressions[pointer] = Expression::GlobalVariable(*table);
                local_variables[local].ty = element_of(&module.types, constants[constant].ty);
            } else {
                block.push(statement, span);
            }
        });
    }
}

/// A local cannot be taken out of its arena, but it can be made small.
fn element_of(types: &naga::UniqueArena<naga::Type>, ty: Handle<naga::Type>) -> Handle<naga::Type> {
    if let TypeInner::Array { base, .. } = types[ty].inner { base } else { ty }
}
