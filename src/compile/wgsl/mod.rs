//! The WGSL front end, which turns a pass's tokens into a naga module.
//!
//! Start at [`parse`]. naga lacks several WGSL features that browsers have, so the tokens are rewritten first
//! (`constants`, `halves`, `clamps`, `swizzles`). `source` then adds the built-in declarations and runs naga's parser.
//! Two more gaps are closed on the resulting module (`returns`, `pointers`).

mod clamps;
mod constants;
mod halves;
mod pointers;
mod returns;
mod source;
mod swizzles;

use naga::{Function, Handle, Module, Scalar, TypeInner, VectorSize};

use self::source::{WgslSource, signature_error};
use crate::compile::frontend::{ParsedPass, SourceMap};
use crate::compile::storage::storage_slot;
use crate::diagnostic::Result;
use crate::project::{Pass, Role};
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::source::Sources;

/// The language extensions that naga lacks, and that this front end implements by rewriting the code.
const REWRITTEN_EXTENSIONS: [&str; 2] = ["swizzle_assignment", "unrestricted_pointer_parameters"];

/// Compiles the WGSL code of `pass` to a naga module. Besides naga's errors, this reports an entry point with the wrong
/// signature, and any resource binding that the shader declares itself.
pub fn parse(pass: &Pass, sources: &Sources) -> Result<ParsedPass> {
    let pass = &Pass {
        code: rewrite_for_naga(&pass.code),
        ..pass.clone()
    };
    let source = WgslSource::new(pass);
    let mut module = source.parse(pass, sources)?;
    let WgslSource { text, map, .. } = source;

    module.entry_points.clear();
    returns::fix_unreachable_returns(&mut module);
    pointers::specialize(&mut module).map_err(|error| map.error(error.span, &error.message, sources))?;

    let entry_point = find_function(&module, pass.role.entry_point());
    let is_entry_point_valid = entry_point.is_some_and(|function| has_entry_signature(&module, function, pass.role));
    let main = match find_function(&module, "hs_main") {
        Some(main) if is_entry_point_valid => main,
        _ => return Err(signature_error(pass, sources).into()),
    };
    check_no_user_bindings(&module, &map, pass, sources)?;
    Ok(ParsedPass {
        module,
        main,
        map,
        tables: Vec::new(),
        text,
    })
}

/// Returns `code` with the WGSL features that naga's parser lacks rewritten in terms of ones that it has.
fn rewrite_for_naga(code: &Code) -> Code {
    let code = constants::evaluate_at_run_time(code);
    let code = code.edited(|edits| {
        remove_rewritten_extensions(&code, edits);
        halves::rewrite_bitcasts(&code, edits);
        clamps::rewrite_literal_clamps(&code, edits);
    });
    code.edited(|edits| swizzles::expand_assignments(&code, edits))
}

/// Removes the [`REWRITTEN_EXTENSIONS`], which naga would reject, from each `requires` directive. Each other extension
/// in such a directive gets a `requires` of its own.
fn remove_rewritten_extensions(code: &Code, edits: &mut Edits) {
    let is_rewritten = |at: usize| REWRITTEN_EXTENSIONS.contains(&code.text(at));
    for directive in &code.tree().global_directives {
        if !code[directive.start].is("requires") || !directive.clone().any(is_rewritten) {
            continue;
        }
        edits.remove(directive.clone());
        for name in directive.start + 1..directive.end {
            if code[name].is_word() && !is_rewritten(name) {
                edits.insert(name, "requires");
                edits.insert_copy(name, name..name + 1);
                edits.insert(name, ";");
            }
        }
    }
}

fn find_function(module: &Module, name: &str) -> Option<Handle<Function>> {
    module
        .functions
        .fetch_if(|function| function.name.as_deref() == Some(name))
}

/// Returns whether `function` has the parameter types and the return type that the entry point of a pass with `role`
/// needs.
fn has_entry_signature(module: &Module, function: Handle<Function>, role: Role) -> bool {
    let [vec2, vec3, vec4] = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad].map(|size| TypeInner::Vector {
        size,
        scalar: Scalar::F32,
    });
    let int = TypeInner::Scalar(Scalar::I32);
    let float = TypeInner::Scalar(Scalar::F32);
    let (expected_parameters, expected_result) = match role {
        Role::Image | Role::Buffer => (vec![&vec2], Some(&vec4)),
        Role::Cube => (vec![&vec2, &vec3, &vec3], Some(&vec4)),
        Role::Sound => (vec![&int, &float], Some(&vec2)),
        Role::Compute => (Vec::new(), None),
    };

    let function = &module.functions[function];
    let arguments = function.arguments.iter();
    let parameters = arguments.map(|argument| &module.types[argument.ty].inner);
    let result = function.result.as_ref().map(|result| &module.types[result.ty].inner);
    parameters.eq(expected_parameters) && result == expected_result
}

/// Returns an error if the user's code declares a variable with `@binding`, other than a storage buffer of `pass`.
fn check_no_user_bindings(module: &Module, map: &SourceMap, pass: &Pass, sources: &Sources) -> Result<()> {
    for (handle, global) in module.global_variables.iter() {
        let span = module.global_variables.get_span(handle);
        let is_in_user_code = map.place(span).is_some();
        let is_storage =
            storage_slot(global, pass).is_some_and(|slot| global.name.as_ref() == Some(&pass.storages[slot].name));
        if global.binding.is_some() && is_in_user_code && !is_storage {
            let message =
                "halfshade supplies all bindings; remove this one, and use iTime, iChannel0, #iStorage and the like";
            return Err(map.error(span, message, sources).into());
        }
    }
    Ok(())
}
