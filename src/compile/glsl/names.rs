//! Prefixes the user's identifiers so that they cannot clash with glslang's.
//!
//! glslang implements a later version of GLSL than browsers do, with more keywords and built-in functions. Every name
//! that is not reserved in GLSL ES 3.00 therefore gets the prefix [`USER_PREFIX`].

use std::collections::HashSet;

use super::{legacy, prelude};
use crate::compile::frontend::USER_PREFIX;
use crate::project::Pass;
use crate::syntax::lexer::Token;
use crate::syntax::tree::{Declaration, Function, Identifier, NameRole, SymbolId, SymbolKind};
use crate::syntax::types::{Type, parse_swizzle};
use crate::syntax::{Code, GlslProfile, Language, predeclared};

/// Returns whether `name` is a built-in function in a browser, which implements GLSL ES 3.00.
fn is_built_in_function(name: &str) -> bool {
    predeclared::function(name, Language::Glsl).is_some() && !legacy::is_old_name(name) && !is_atomic_or_barrier(name)
}

/// Returns whether `name` is a built-in atomic or barrier function. Browsers have none of these, so a Shadertoy shader
/// may use such a name for something of its own.
fn is_atomic_or_barrier(name: &str) -> bool {
    // This matches both `barrier` and names such as `memoryBarrier`.
    let has_matching_name = name.starts_with("atomic") || name.contains("arrier");
    has_matching_name && predeclared::function(name, Language::Glsl).is_some()
}

/// Returns whether `code` declares a function with the name of a built-in one. Browsers allow that for some names, and
/// shaders older than GLSL ES 3.00 often define their own `round` or `inverse`.
pub fn overloads_built_in(code: &Code) -> bool {
    let mut functions = code.tree().functions.iter();
    functions.any(|function| is_built_in_function(code.text(function.name)))
}

/// Returns whether the initialiser of a global variable calls a function that is not built into glslang: either one of
/// the user's, or a built-in function that we replace with our own.
pub fn calls_function_in_global_initializer(code: &Code) -> bool {
    let globals = code.tree().globals.iter().flat_map(|global| &global.variables);
    let mut calls = globals
        .filter_map(|variable| variable.initializer.clone())
        .flat_map(|initializer| code.identifiers_in(initializer))
        .filter(|(_, identifier)| identifier.role == NameRole::Call);
    calls.any(|(at, _)| match code.symbol_at(at) {
        Some(symbol) => matches!(symbol.kind, SymbolKind::Function(_)),
        None => prelude::replaces(code.text(at)),
    })
}

/// Returns whether `function` has the name and parameter types of a built-in function, but different qualifiers or a
/// different return type. glslang rejects that, although a shader that is older than the built-in function may define
/// it in any way.
fn conflicts_with_built_in(code: &Code, function: &Function) -> bool {
    let name = code.text(function.name);
    let Some(built_in) = predeclared::function(name, Language::Glsl) else {
        return false;
    };
    let signature = code.signature(function);
    let overloads = built_in.signatures();
    let Some(overload) = overloads.iter().find(|other| other.types().eq(signature.types())) else {
        return false;
    };
    let is_qualified = |parameter: &Declaration| {
        let mut qualifiers = ["const", "out", "inout"].iter();
        qualifiers.any(|word| parameter.has_qualifier(code, word))
    };
    // The built-in `modf` has an `out` parameter itself.
    overload.result != signature.result || name == "modf" || function.parameters.iter().any(is_qualified)
}

/// Returns the tokens of `code` with the user's identifiers prefixed, and with calls of the built-in functions that we
/// replace renamed to `hs_NAME`. No token is added, removed or moved.
pub fn rename(code: &Code, pass: &Pass) -> Vec<Token> {
    let functions = code.tree().functions.iter();
    let conflicting: HashSet<SymbolId> = functions
        .filter(|function| conflicts_with_built_in(code, function))
        .map(|function| function.symbol)
        .collect();
    let is_desktop = pass.version == Some(GlslProfile::Desktop);

    let mut tokens = code.to_vec();
    for (at, identifier) in code.identifiers() {
        let name = code.text(at);
        let calls_undeclared = identifier.symbol().is_none() && identifier.role == NameRole::Call;
        let is_conflicting = identifier.symbol().is_some_and(|symbol| conflicting.contains(&symbol));
        if calls_undeclared && (prelude::replaces(name) || (is_desktop && prelude::replaces_in_desktop(name))) {
            tokens[at].text = format!("hs_{name}").into();
        } else if !code[at].generated && (is_conflicting || !keeps_name(code, at, identifier, pass)) {
            tokens[at].text = smol_str::format_smolstr!("{USER_PREFIX}{name}");
        }
    }
    tokens
}

/// Returns whether the `identifier` at the token `at` must reach glslang without a prefix, because it names something
/// that GLSL or halfshade defines.
fn keeps_name(code: &Code, at: usize, identifier: Identifier, pass: &Pass) -> bool {
    let name = code.text(at);
    // A struct's field may look like a swizzle, so such names are left alone everywhere. No keyword looks like one.
    if parse_swizzle(name).is_some() || name.starts_with("gl_") || name == pass.role.entry_point() {
        return true;
    }
    let is_type = Type::from_name(name, Language::Glsl).is_some();
    match code.symbol_at(at).map(|symbol| symbol.kind) {
        Some(SymbolKind::Function(_)) => is_built_in_function(name),
        // A variable that is named after a type keeps its name, so that glslang reports the error.
        Some(_) => is_type,
        None if identifier.role == NameRole::Field => name == "length" && code.text(at + 1) == "(",
        // naga cannot read these two. With the prefix they are unknown to glslang, whose error has a source location.
        None if matches!(name, "packDouble2x32" | "unpackDouble2x32") => false,
        // In desktop GLSL, any unknown function may be one of that profile's additional built-in functions.
        None if identifier.role == NameRole::Call => {
            is_type
                || is_built_in_function(name)
                || is_atomic_or_barrier(name)
                || pass.version == Some(GlslProfile::Desktop)
        }
        // Built-in variables that start with `hs_` are internal, so the user's code cannot name them.
        None => is_type || (name.starts_with('i') && prelude::is_supplied_variable(name, pass)),
    }
}
