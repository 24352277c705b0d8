//! Joins the glue's module to the user's. Private variables of one name become one variable.

use std::collections::HashMap;

use naga::{Arena, Expression, Function, GlobalVariable, Handle, Module, Span, Statement, Type, TypeInner};

use crate::compile::ir::for_each_statement_mut;

pub struct LinkedModule {
    pub module: Module,
    /// The new handles of the user's functions, by their old indices.
    pub user_functions: Vec<Handle<Function>>,
    glue_functions: HashMap<String, Handle<Function>>,
}

impl LinkedModule {
    /// A function of the glue, which the user's functions may call.
    pub fn glue_function(&self, name: &str) -> Handle<Function> {
        self.glue_functions[name]
    }
}

/// The glue has no constants and no initialisers, and only its entry point calls its stub of `hs_main`.
/// The last `stubs` of the user's functions stand for the glue's of the same names.
pub fn link(mut module: Module, main: Handle<Function>, mut glue: Module, stubs: usize) -> LinkedModule {
    let mut types: Vec<Handle<Type>> = Vec::new();
    for (_, ty) in glue.types.iter() {
        let mut ty = ty.clone();
        match &mut ty.inner {
            TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => *base = types[base.index()],
            TypeInner::Struct { members, .. } => members
                .iter_mut()
                .for_each(|member| member.ty = types[member.ty.index()]),
            _ => {}
        }
        types.push(module.types.insert(ty, Span::UNDEFINED));
    }
    let import_global = |(_, global, _): (_, GlobalVariable, _)| {
        let is_shared = crate::compile::builtins::is_shared_with_glue(&global);
        let shared = module
            .global_variables
            .fetch_if(|own| is_shared && own.space == global.space && own.name == global.name);
        let global = GlobalVariable {
            ty: types[global.ty.index()],
            ..global
        };
        shared.unwrap_or_else(|| module.global_variables.append(global, Span::UNDEFINED))
    };
    let globals: Vec<_> = glue.global_variables.drain().map(import_global).collect();

    // An arena allows no forward reference, so the glue's helpers go first.
    let mut own_functions = std::mem::replace(&mut module.functions, Arena::new());
    let (mut helpers, mut glue_functions) = (Vec::new(), HashMap::new());
    for (_, mut function, _) in glue.functions.drain() {
        import(&mut function, &types, &globals);
        redirect_calls(&mut function, &helpers);
        let name = function.name.clone().unwrap_or_default();
        let handle = module.functions.append(function, Span::UNDEFINED);
        helpers.push(handle);
        glue_functions.insert(name, handle);
    }
    let count = own_functions.len() - stubs;
    let stand_ins = own_functions
        .iter()
        .skip(count)
        .map(|(_, stub)| glue_functions[stub.name.as_deref().unwrap_or_default()]);
    // A function calls only stubs and those before it, whose handles are known by then.
    let mut user_functions: Vec<_> = std::iter::repeat_n(main, count).chain(stand_ins).collect();
    for (old, mut function, span) in own_functions.drain().take(count) {
        redirect_calls(&mut function, &user_functions);
        user_functions[old.index()] = module.functions.append(function, span);
    }
    user_functions.truncate(count);
    helpers[glue_functions["hs_main"].index()] = user_functions[main.index()];
    for entry in &mut glue.entry_points {
        import(&mut entry.function, &types, &globals);
        redirect_calls(&mut entry.function, &helpers);
    }
    module.entry_points = glue.entry_points;
    LinkedModule {
        module,
        user_functions,
        glue_functions,
    }
}

fn import(function: &mut Function, types: &[Handle<Type>], globals: &[Handle<GlobalVariable>]) {
    let mut used_types: Vec<&mut Handle<Type>> = Vec::new();
    used_types.extend(function.arguments.iter_mut().map(|argument| &mut argument.ty));
    used_types.extend(function.result.iter_mut().map(|result| &mut result.ty));
    used_types.extend(function.local_variables.iter_mut().map(|(_, local)| &mut local.ty));
    for (_, expression) in function.expressions.iter_mut() {
        match expression {
            Expression::ZeroValue(ty)
            | Expression::Compose { ty, .. }
            | Expression::AtomicResult { ty, .. }
            | Expression::WorkGroupUniformLoadResult { ty }
            | Expression::SubgroupOperationResult { ty } => used_types.push(ty),
            Expression::GlobalVariable(global) => *global = globals[global.index()],
            _ => {}
        }
    }
    used_types.into_iter().for_each(|ty| *ty = types[ty.index()]);
}

/// `to` has each callee's new handle, by its old index.
pub fn redirect_calls(function: &mut Function, to: &[Handle<Function>]) {
    for (_, expression) in function.expressions.iter_mut() {
        if let Expression::CallResult(callee) = expression {
            *callee = to[callee.index()];
        }
    }
    for_each_statement_mut(&mut function.body, &mut |statement| {
        if let Statement::Call { function: callee, .. } = statement {
            *callee = to[callee.index()];
        }
    });
}
