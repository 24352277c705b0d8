//! glslang reads a later GLSL than the browser's, with more keywords and built-in functions. So every name that
//! GLSL ES 3.00 does not own gets a prefix, and can clash with none of them.

use std::collections::HashSet;

use super::{legacy, prelude};
use crate::compile::builtins::BUILTIN_VARIABLES;
use crate::compile::frontend::USER_PREFIX;
use crate::project::Pass;
use crate::syntax::lexer::Token;
use crate::syntax::tree::{Declaration, Function, Identifier, NameRole, SymbolId, SymbolKind};
use crate::syntax::types::{Type, parse_swizzle};
use crate::syntax::{Code, GlslProfile, Language, predeclared};

/// To the browser.
fn is_built_in_function(name: &str) -> bool {
    predeclared::function(name, Language::Glsl).is_some() && !legacy::is_old_name(name) && !is_for_storage(name)
}

/// The browser has none of these, so a shader of the site's may have such a name for itself.
fn is_for_storage(name: &str) -> bool {
    let sounds_so = name.starts_with("atomic") || name.contains("arrier");
    sounds_so && predeclared::function(name, Language::Glsl).is_some()
}

/// Browsers allow it for some names, and shaders older than GLSL ES 3.00 define `round` or `inverse` for themselves.
pub fn overloads_built_in(code: &Code) -> bool {
    code.tree()
        .functions
        .iter()
        .any(|function| is_built_in_function(code.text(function.name)))
}

/// Of a function that is no built-in one to glslang: the user's own, or one that we replace.
pub fn calls_in_global_initialiser(code: &Code) -> bool {
    let values = code
        .tree()
        .globals
        .iter()
        .flat_map(|global| &global.variables)
        .filter_map(|one| one.initializer.clone());
    let mut calls = values
        .flat_map(|value| code.identifiers_in(value))
        .filter(|(_, mention)| mention.role == NameRole::Call);
    calls.any(|(at, _)| match code.symbol_at(at) {
        Some(symbol) => matches!(symbol.kind, SymbolKind::Function(_)),
        None => prelude::replaces(code.text(at)),
    })
}

/// Whether `function` has the parameter types of a built-in function, but other qualifiers or another result. glslang
/// refuses that, although a shader that is older than the built-in function may define it in any way.
fn conflicts_with_built_in(code: &Code, function: &Function) -> bool {
    let name = code.text(function.name);
    let Some(built_in) = predeclared::function(name, Language::Glsl) else {
        return false;
    };
    let own = code.signature(function);
    let Some(twin) = built_in.signatures().iter().find(|other| other.types().eq(own.types())) else {
        return false;
    };
    let is_qualified = |parameter: &Declaration| {
        ["const", "out", "inout"]
            .iter()
            .any(|word| parameter.has_qualifier(code, word))
    };
    // The built-in `modf` has an `out` parameter itself.
    twin.result != own.result || name == "modf" || function.parameters.iter().any(is_qualified)
}

/// The tokens with their new texts, each where it was.
pub fn rename(code: &Code, pass: &Pass) -> Vec<Token> {
    let functions = code.tree().functions.iter();
    let conflicting: HashSet<SymbolId> = functions
        .filter(|function| conflicts_with_built_in(code, function))
        .map(|function| function.symbol)
        .collect();
    let is_replaced = |name| {
        prelude::replaces(name) || pass.version == Some(GlslProfile::Desktop) && prelude::replaces_in_desktop(name)
    };
    let mut tokens = code.to_vec();
    for (at, mention) in code.identifiers() {
        let name = code.text(at);
        let is_conflicting = mention.symbol().is_some_and(|symbol| conflicting.contains(&symbol));
        if mention.symbol().is_none() && mention.role == NameRole::Call && is_replaced(name) {
            tokens[at].text = format!("hs_{name}").into();
        } else if !code[at].generated && (is_conflicting || !keeps_name(code, at, mention, pass)) {
            tokens[at].text = smol_str::format_smolstr!("{USER_PREFIX}{name}");
        }
    }
    tokens
}

fn keeps_name(code: &Code, at: usize, mention: Identifier, pass: &Pass) -> bool {
    let name = code.text(at);
    // A struct's field may look like a swizzle, so such names are left alone everywhere. No keyword looks like one.
    if parse_swizzle(name).is_some() || name.starts_with("gl_") || name == pass.role.entry_point() {
        return true;
    }
    let is_type = Type::from_name(name, Language::Glsl).is_some();
    match code.symbol_at(at).map(|symbol| symbol.kind) {
        Some(SymbolKind::Function(_)) => is_built_in_function(name),
        // glslang then says that a type cannot be a name.
        Some(_) => is_type,
        None if mention.role == NameRole::Field => name == "length" && code.text(at + 1) == "(",
        // naga cannot read these two. With the prefix they are unknown, which gets a message with a place.
        None if matches!(name, "packDouble2x32" | "unpackDouble2x32") => false,
        // It may be one of the desktop's further functions.
        None if mention.role == NameRole::Call => {
            is_type || is_built_in_function(name) || is_for_storage(name) || pass.version == Some(GlslProfile::Desktop)
        }
        None => {
            let is_channel = || {
                pass.channel_shapes()
                    .any(|(index, _)| name.strip_prefix("iChannel") == Some(&index.to_string()))
            };
            is_type
                || name.starts_with('i')
                    && (BUILTIN_VARIABLES.iter().any(|variable| variable.name == name) || is_channel())
        }
    }
}
