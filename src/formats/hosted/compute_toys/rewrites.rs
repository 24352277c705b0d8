//! Rewrites the WGSL of a compute.toys shader: updates outdated syntax, clamps texture loads, and replaces the
//! prelude's names with halfshade's.

use std::collections::HashMap;

use super::channels::{FIRST_SAMPLER_CHANNEL, KEYBOARD_CHANNEL, SAMPLERS};
use crate::formats::hosted::prelude::is_from_prelude;
use crate::syntax::lexer::Token;
use crate::syntax::source::Sources;
use crate::syntax::tree::{ExpressionKind, NameRole, SymbolKind};
use crate::syntax::{Code, Language, predeclared};

/// Returns the HLSL-style type aliases that compute.toys declares, as pairs of an alias and a WGSL type, such as
/// `("float3", "vec3f")`.
pub fn type_aliases() -> Vec<(String, String)> {
    let mut aliases = Vec::new();
    for (name, scalar, vector_suffix) in [("int", "i32", "i"), ("uint", "u32", "u"), ("float", "f32", "f")] {
        aliases.push((name.to_owned(), scalar.to_owned()));
        for width in 2..=4 {
            aliases.push((format!("{name}{width}"), format!("vec{width}{vector_suffix}")));
        }
    }
    for width in 2..=4 {
        aliases.push((format!("bool{width}"), format!("vec{width}<bool>")));
    }
    for columns in 2..=4 {
        for rows in 2..=4 {
            aliases.push((format!("float{columns}x{rows}"), format!("mat{columns}x{rows}f")));
        }
    }
    aliases
}

/// Updates the syntax of early WGSL drafts in `code`, as compute.toys does when it loads an old shader.
/// `stage(compute)` becomes `compute`, and at module scope `type` becomes `alias` and `let` becomes `const`. Global
/// directives are moved to the top.
pub fn modernize_syntax(code: &Code) -> Code {
    const OLD_COMPUTE_ATTRIBUTE: [&str; 4] = ["stage", "(", "compute", ")"];
    let mut tokens = Vec::new();
    let mut brace_depth = 0;
    let mut at = 0;
    while let Some(token) = code.get(at) {
        brace_depth += i32::from(token.is("{")) - i32::from(token.is("}"));
        let upcoming = (at..at + OLD_COMPUTE_ATTRIBUTE.len()).map(|index| code.text(index));
        let (text, replaced_count) = match token.text.as_str() {
            "stage" if upcoming.eq(OLD_COMPUTE_ATTRIBUTE) => ("compute", OLD_COMPUTE_ATTRIBUTE.len()),
            "type" if brace_depth == 0 && token.starts_line => ("alias", 1),
            "let" if brace_depth == 0 => ("const", 1),
            other => (other, 1),
        };
        tokens.push(Token {
            text: text.into(),
            ..token.clone()
        });
        at += replaced_count;
    }
    hoist_global_directives(&Code::new(tokens, Language::Wgsl))
}

/// Moves WGSL's global directives, such as `enable f16;`, to the start of `code`, where WGSL requires them. Directives
/// about subgroups are removed, since naga supports subgroups without them.
fn hoist_global_directives(code: &Code) -> Code {
    code.edited(|edits| {
        for directive in &code.tree().global_directives {
            edits.remove(directive.clone());
            let mut words = code[directive.clone()].iter();
            if !words.any(|word| word.is("subgroups") || word.is("subgroup_uniformity")) {
                edits.insert_copy(0, directive.clone());
            }
        }
    })
}

/// Replaces each `textureLoad` in the user's `code` with a function of the prelude that clamps the coordinates to the
/// texture. Shaders on compute.toys rely on this, because Chrome does it.
pub fn clamp_texture_loads(code: &Code, sources: &Sources) -> Code {
    let tree = code.tree();
    code.edited(|edits| {
        // Outer calls come first, because an outer and an inner one may insert at the same position.
        for call in tree.expressions.iter().rev() {
            let ExpressionKind::Call { arguments, .. } = &call.kind else {
                continue;
            };
            let name = call.tokens.start;
            let is_builtin_load = code[name].is("textureLoad") && code.symbol_at(name).is_none();
            if !is_builtin_load || is_from_prelude(&code[name], sources) {
                continue;
            }
            let function = match arguments.len() {
                3 => "toy_load",
                4 => "toy_load_layer",
                _ => continue,
            };
            edits.replace(name, function);
            // The built-in function also takes unsigned integers, and the prelude's functions take only signed ones.
            for (&argument, cast) in arguments[1..].iter().zip(["vec2i(", "i32(", "i32("]) {
                let tokens = &tree[argument].tokens;
                edits.insert(tokens.start, cast);
                edits.insert(tokens.end, ")");
            }
        }
    })
}

/// Replaces the names of compute.toys's textures, samplers and type aliases in `code` with halfshade's channels and
/// WGSL's own types, and removes their declarations. The aliases must go, because naga treats an array of an alias as a
/// distinct type.
///
/// A global of the user's that collides with one of halfshade's built-in names gets a trailing `_`.
pub fn translate_names(code: &Code, sources: &Sources) -> Code {
    let translations = name_translations();
    code.edited(|edits| {
        for (at, identifier) in code.global_names() {
            let Some(symbol) = code.symbol_at(at) else { continue };
            let name = code.text(at);
            let is_translatable = is_from_prelude(&code[symbol.name], sources) || symbol.kind == SymbolKind::Alias;
            if is_translatable && let Some(translation) = translations.get(name) {
                if identifier.role == NameRole::Declaration {
                    // The declaration starts with `var` or `alias`, just before the name.
                    let semicolon = (at..code.len()).find(|&end| code[end].is(";")).unwrap_or(at);
                    edits.remove(at - 1..semicolon + 1);
                } else {
                    edits.replace(at, translation);
                }
            } else if predeclared::variable(name, Language::Wgsl).is_some() || name == "mainCompute" {
                // For example, a shader that was ported from Shadertoy may declare its own `iTime`.
                edits.replace(at, &format!("{name}_"));
            }
        }
    })
}

/// Returns a map from each of compute.toys's type aliases, textures and samplers to the name that it has in halfshade.
fn name_translations() -> HashMap<String, String> {
    let mut translations: HashMap<_, _> = type_aliases().into_iter().collect();
    for (name, channel) in [("channel0", 0), ("channel1", 1), ("toy_keyboard", KEYBOARD_CHANNEL)] {
        translations.insert(name.to_owned(), format!("iChannel{channel}"));
    }
    for (channel, (name, _)) in (FIRST_SAMPLER_CHANNEL..).zip(SAMPLERS) {
        translations.insert(name.to_owned(), format!("iChannel{channel}Sampler"));
    }
    translations
}
