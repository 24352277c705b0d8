//! The names that a shader declares, but that cannot be renamed because a shader viewer looks for them.

use super::occurrences::declared_name;
use crate::project::{Pass, Project};
use crate::syntax::tree::{Declaration, Symbol, SymbolKind};
use crate::syntax::{Code, Language};

const ENTRY_POINTS: [&str; 3] = ["mainImage", "mainSound", "mainCubemap"];
/// The entry points of gl-transitions and wgpu-shadertoy. Other shaders are free to use these names.
const HOSTED_ENTRY_POINTS: [&str; 2] = ["transition", "shader_main"];

/// Returns the error message for renaming a name that the shader's viewer provides.
pub fn viewer_name_message(name: &str) -> String {
    format!("`{name}` cannot be renamed, because shader viewers look for this name")
}

/// Returns the reason why a global symbol cannot be renamed, or `None` if it can.
///
/// Entry points are reserved. In GLSL, so are the varyings and uniforms that a viewer connects by name, except those
/// that the shader's own ISF header declares.
pub fn reason_for_global(project: &Project, pass: &Pass, symbol: &Symbol) -> Option<String> {
    let code = &pass.original_code;
    let name = code.text(symbol.name);
    if matches!(symbol.kind, SymbolKind::Function(_)) {
        if is_entry_point(pass, name) {
            return Some(format!("`{name}` is the entry point"));
        }
        return None;
    }
    let declaration = global_declaration(code, symbol)?;
    if code.language() != Language::Glsl || pass.header_names.iter().any(|&span| project.sources.text(span) == name) {
        return None;
    }
    if is_varying(code, symbol)
        && !declaration.has_qualifier(code, "out")
        && !declaration.has_qualifier(code, "location")
    {
        return Some(format!(
            "`{name}` cannot be renamed, because the viewer's vertex shader sets it by name"
        ));
    }
    let is_set_by_name = if code.text(declaration.ty.start).starts_with("sampler") {
        // The number in `u_tex0` or `iChannel1` selects the texture. Any other sampler gets the next free one.
        (name.starts_with("u_") || name.starts_with("iChannel")) && name.ends_with(|last: char| last.is_ascii_digit())
    } else {
        // Every uniform that the viewer does not set has become a parameter, and a parameter can be renamed.
        pass.is_adapted
            && project
                .parameters
                .iter()
                .all(|parameter| declared_name(&parameter.name) != name)
    };
    if declaration.has_qualifier(code, "uniform") && is_set_by_name {
        return Some(viewer_name_message(name));
    }
    None
}

/// Returns whether a function with this name is one that the viewer calls in `pass`.
fn is_entry_point(pass: &Pass, name: &str) -> bool {
    let code = &pass.original_code;
    let has_usual_entry_point = code.defines("mainImage") || code.defines("main");
    ENTRY_POINTS.contains(&name)
        || name == "main" && code.language() == Language::Glsl
        || HOSTED_ENTRY_POINTS.contains(&name) && pass.is_adapted && !has_usual_entry_point
}

/// Returns whether a global symbol is declared `varying`, `in` or `out`.
pub fn is_varying(code: &Code, symbol: &Symbol) -> bool {
    let has_direction = |declaration: &Declaration| {
        ["varying", "in", "out"]
            .iter()
            .any(|word| declaration.has_qualifier(code, word))
    };
    global_declaration(code, symbol).is_some_and(has_direction)
}

/// Returns the global variable declaration that declares `symbol`.
fn global_declaration<'a>(code: &'a Code, symbol: &Symbol) -> Option<&'a Declaration> {
    let declares_symbol = |global: &&Declaration| global.variables.iter().any(|variable| variable.name == symbol.name);
    code.tree().globals.iter().find(declares_symbol)
}
