//! Links the glue's naga module into the user's.

use std::collections::HashMap;

use naga::{Expression, Function, GlobalVariable, Handle, Module, Span, Statement, Type, TypeInner};

use crate::compile::builtins::is_shared_with_glue;
use crate::compile::ir::for_each_statement_mut;

/// A module that contains both the user's code and the glue.
pub struct LinkedModule {
    pub module: Module,
    /// The new handle of each of the user's functions, indexed by its handle before linking.
    pub user_functions: Vec<Handle<Function>>,
    glue_functions: HashMap<String, Handle<Function>>,
}

impl LinkedModule {
    /// Returns the glue's function called `name`, which the user's functions may call. Panics if the glue has no such
    /// function.
    pub fn glue_function(&self, name: &str) -> Handle<Function> {
        self.glue_functions[name]
    }
}

/// Merges the module `glue` into the user's `module`, and makes the glue's entry points call the user's function
/// `main`.
///
/// The last `stub_count` functions of `module` are placeholders, whose calls are redirected to the glue's functions of
/// the same names. The glue must have no constants and no initialisers, and only its entry points may call its stub of
/// `hs_main`.
pub fn link(mut module: Module, main: Handle<Function>, mut glue: Module, stub_count: usize) -> LinkedModule {
    let types = import_types(&mut module, &glue);
    let globals = import_globals(&mut module, &mut glue, &types);

    // A function may only call those before it in the arena, so the glue's functions go first.
    let mut old_user_functions = std::mem::take(&mut module.functions);
    let mut glue_handles = Vec::new();
    let mut glue_functions = HashMap::new();
    for (_, mut function, _) in glue.functions.drain() {
        remap_types_and_globals(&mut function, &types, &globals);
        redirect_calls(&mut function, &glue_handles);
        let name = function.name.clone().unwrap_or_default();
        let handle = module.functions.append(function, Span::UNDEFINED);
        glue_handles.push(handle);
        glue_functions.insert(name, handle);
    }

    // `main` only fills the entries that are not yet known. A function calls only stubs and the functions before it,
    // whose new handles are known by then.
    let user_function_count = old_user_functions.len() - stub_count;
    let mut user_functions = vec![main; user_function_count];
    for (_, stub) in old_user_functions.iter().skip(user_function_count) {
        user_functions.push(glue_functions[stub.name.as_deref().unwrap_or_default()]);
    }
    for (old_handle, mut function, span) in old_user_functions.drain().take(user_function_count) {
        redirect_calls(&mut function, &user_functions);
        user_functions[old_handle.index()] = module.functions.append(function, span);
    }
    user_functions.truncate(user_function_count);

    glue_handles[glue_functions["hs_main"].index()] = user_functions[main.index()];
    for entry_point in &mut glue.entry_points {
        remap_types_and_globals(&mut entry_point.function, &types, &globals);
        redirect_calls(&mut entry_point.function, &glue_handles);
    }
    module.entry_points = glue.entry_points;
    LinkedModule {
        module,
        user_functions,
        glue_functions,
    }
}

/// Copies the types of `glue` into `module`. Returns their new handles, indexed by their handles in `glue`.
fn import_types(module: &mut Module, glue: &Module) -> Vec<Handle<Type>> {
    let mut new_handles: Vec<Handle<Type>> = Vec::new();
    for (_, ty) in glue.types.iter() {
        let mut ty = ty.clone();
        match &mut ty.inner {
            TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => *base = new_handles[base.index()],
            TypeInner::Struct { members, .. } => {
                for member in members {
                    member.ty = new_handles[member.ty.index()];
                }
            }
            _ => {}
        }
        new_handles.push(module.types.insert(ty, Span::UNDEFINED));
    }
    new_handles
}

/// Moves the global variables of `glue` into `module`, and returns their new handles, indexed by their old ones. A
/// built-in variable that `module` already declares is merged with that declaration. `types` has the new handles of the
/// glue's types.
fn import_globals(module: &mut Module, glue: &mut Module, types: &[Handle<Type>]) -> Vec<Handle<GlobalVariable>> {
    let mut new_handles = Vec::new();
    for (_, mut global, _) in glue.global_variables.drain() {
        let is_same_variable = |other: &GlobalVariable| other.space == global.space && other.name == global.name;
        if is_shared_with_glue(&global)
            && let Some(existing) = module.global_variables.fetch_if(is_same_variable)
        {
            new_handles.push(existing);
        } else {
            global.ty = types[global.ty.index()];
            new_handles.push(module.global_variables.append(global, Span::UNDEFINED));
        }
    }
    new_handles
}

/// Updates the handles of types and global variables in a `function` that has moved to another module. `types` and
/// `globals` have the new handles, indexed by the old ones.
fn remap_types_and_globals(function: &mut Function, types: &[Handle<Type>], globals: &[Handle<GlobalVariable>]) {
    let remap = |ty: &mut Handle<Type>| *ty = types[ty.index()];
    for argument in &mut function.arguments {
        remap(&mut argument.ty);
    }
    if let Some(result) = &mut function.result {
        remap(&mut result.ty);
    }
    for (_, local) in function.local_variables.iter_mut() {
        remap(&mut local.ty);
    }
    for (_, expression) in function.expressions.iter_mut() {
        match expression {
            Expression::ZeroValue(ty)
            | Expression::Compose { ty, .. }
            | Expression::AtomicResult { ty, .. }
            | Expression::WorkGroupUniformLoadResult { ty }
            | Expression::SubgroupOperationResult { ty } => remap(ty),
            Expression::GlobalVariable(global) => *global = globals[global.index()],
            _ => {}
        }
    }
}

/// Updates every call in `function` after the module's functions have been reordered. `new_handles` has the new handle
/// of each callee, indexed by its old handle.
pub fn redirect_calls(function: &mut Function, new_handles: &[Handle<Function>]) {
    for (_, expression) in function.expressions.iter_mut() {
        if let Expression::CallResult(callee) = expression {
            *callee = new_handles[callee.index()];
        }
    }
    for_each_statement_mut(&mut function.body, &mut |statement| {
        if let Statement::Call { function: callee, .. } = statement {
            *callee = new_handles[callee.index()];
        }
    });
}
