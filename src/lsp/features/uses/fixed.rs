//! The names that a shader declares but that its viewer looks for, and that therefore cannot be renamed.

use super::links::declared_name;
use crate::project::{Pass, Project};
use crate::syntax::tree::{Declaration, Symbol, SymbolKind};
use crate::syntax::{Code, Language};

const ENTRY_POINTS: [&str; 3] = ["mainImage", "mainSound", "mainCubemap"];
/// The entry points of gl-transitions and wgpu-shadertoy. Other shaders are free to use these names.
const HOSTED_ENTRY_POINTS: [&str; 2] = ["transition", "shader_main"];

/// The reason to give for a name that a viewer provides.
pub fn supplied(name: &str) -> String {
    format!("`{name}` is a name that the shader's viewer fixes")
}

/// Why a global symbol must keep its name. None if it need not.
pub fn reason_for_global(project: &Project, pass: &Pass, symbol: &Symbol) -> Option<String> {
    let code = &pass.original_code;
    let name = code.text(symbol.name);
    if matches!(symbol.kind, SymbolKind::Function(_)) {
        return is_entry_point(pass, name).then(|| format!("`{name}` is the entry point"));
    }
    let declaration = declaration_of(code, symbol)?;
    if code.language() != Language::Glsl || pass.header_names.iter().any(|&at| project.sources.text(at) == name) {
        return None;
    }
    if is_varying(code, symbol)
        && !declaration.has_qualifier(code, "out")
        && !declaration.has_qualifier(code, "location")
    {
        return Some(format!("`{name}` comes by its name from the viewer's vertex shader"));
    }
    let is_set_by_name = if code.text(declaration.ty.start).starts_with("sampler") {
        // `u_tex0` and `iChannel1` name their textures. Any other sampler takes the next one.
        (name.starts_with("u_") || name.starts_with("iChannel")) && name.ends_with(|last: char| last.is_ascii_digit())
    } else {
        // A uniform that no viewer sets becomes a parameter.
        pass.is_adapted && project.parameters.iter().all(|one| declared_name(&one.name) != name)
    };
    (declaration.has_qualifier(code, "uniform") && is_set_by_name).then(|| supplied(name))
}

fn is_entry_point(pass: &Pass, name: &str) -> bool {
    let code = &pass.original_code;
    let has_usual_entry_point = code.defines("mainImage") || code.defines("main");
    ENTRY_POINTS.contains(&name)
        || name == "main" && code.language() == Language::Glsl
        || HOSTED_ENTRY_POINTS.contains(&name) && pass.is_adapted && !has_usual_entry_point
}

/// Whether a global symbol is an input or an output of its stage.
pub fn is_varying(code: &Code, symbol: &Symbol) -> bool {
    let has_direction = |declaration: &Declaration| {
        ["varying", "in", "out"]
            .iter()
            .any(|word| declaration.has_qualifier(code, word))
    };
    declaration_of(code, symbol).is_some_and(has_direction)
}

fn declaration_of<'a>(code: &'a Code, symbol: &Symbol) -> Option<&'a Declaration> {
    let declares_it = |global: &&Declaration| global.variables.iter().any(|one| one.name == symbol.name);
    code.tree().globals.iter().find(declares_it)
}
