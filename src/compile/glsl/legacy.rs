//! Accepts the GLSL of older tutorials and older Shadertoy shaders, and removes declarations that have no effect here.
//! The meaning of a valid shader never changes.

use super::prelude::is_supplied_variable;
use crate::project::Pass;
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::Token;

/// Names that are replaced unless the shader declares them itself, each with its replacement.
const OLD_NAMES: [(&str, &str); 27] = [
    ("iGlobalTime", "iTime"),
    ("iGlobalDelta", "iTimeDelta"),
    ("iGlobalFrame", "iFrame"),
    ("texture2D", "texture"),
    ("texture3D", "texture"),
    ("textureCube", "texture"),
    ("texture2DLod", "textureLod"),
    ("texture2DLodEXT", "textureLod"),
    ("textureCubeLod", "textureLod"),
    ("textureCubeLodEXT", "textureLod"),
    ("texture2DGradEXT", "textureGrad"),
    ("textureCubeGradEXT", "textureGrad"),
    ("texture2DProj", "textureProj"),
    ("gl_FragColor", "hs_color"),
    ("gl_FragCoord", "hs_FragCoord"),
    ("gl_GlobalInvocationID", "hs_global_invocation_id"),
    ("gl_LocalInvocationID", "hs_local_invocation_id"),
    ("gl_LocalInvocationIndex", "hs_local_invocation_index"),
    ("gl_WorkGroupID", "hs_workgroup_id"),
    ("gl_NumWorkGroups", "hs_num_workgroups"),
    ("gl_FrontFacing", "true"),
    ("gl_PointCoord", "vec2(0)"),
    // These belong to Shadertoy's own wrapper code, which overwrites or ignores whatever a shader stores in them.
    ("gl_FragDepth", "hs_unused.x"),
    ("outColor", "hs_unused"),
    ("shadertoy_out_color", "hs_unused"),
    ("iSampleOffset", "(hs_sample & ~0x3ffff)"),
    ("iTimeOffset", "(float(hs_sample & ~0x3ffff) / iSampleRate)"),
];

/// Returns the code that replaces the legacy name `name`, or `None` if it is not one.
fn replacement(name: &str) -> Option<&'static str> {
    let &(_, replacement) = OLD_NAMES.iter().find(|(old, _)| *old == name)?;
    Some(replacement)
}

pub fn is_old_name(name: &str) -> bool {
    replacement(name).is_some()
}

/// Returns the name under which `name` is compiled, such as `iTime` for `iGlobalTime`. Most names are unchanged.
pub fn canonical_name(name: &str) -> &str {
    replacement(name).unwrap_or(name)
}

/// Replaces the legacy names that `code` uses without declaring them, such as `texture2D`, `gl_FragColor` and
/// `iCh0.size`.
pub fn replace_old_names(code: &Code, edits: &mut Edits) {
    for at in code.free_names() {
        if let Some(new_name) = replacement(code.text(at)) {
            edits.replace(at, new_name);
        } else if let Some(expression) = channel_field_replacement(&code[at..]) {
            edits.remove(at..at + 3);
            edits.insert(at, &expression);
        }
    }
    if code.free_names().any(|at| code[at].is("gl_FragColor")) {
        alias_color_parameter(code, edits);
    }
}

/// Removes all precision statements and qualifiers, so that everything is `highp`, as on a desktop GPU. If they were
/// left in, glslang would require a function's prototype and its definition to agree on them.
pub fn remove_precision(code: &Code, edits: &mut Edits) {
    for statement in &code.tree().global_directives {
        edits.remove(statement.clone());
    }
    for at in 0..code.len() {
        if matches!(code.text(at), "highp" | "mediump" | "lowp") {
            edits.remove(at..at + 1);
        }
    }
}

/// Removes the shader's global `uniform`, `in` and `out` declarations.
///
/// A variable that halfshade supplies, such as `iTime`, needs no replacement. Uses of any other sampler become
/// `iChannel0`. All remaining variables become ordinary globals, which are zero or keep their initialiser, since
/// nothing sets them.
pub fn replace_uniforms(code: &Code, edits: &mut Edits, pass: &Pass) {
    for declaration in &code.tree().globals {
        let mut qualifiers = ["uniform", "in", "out"].iter();
        if declaration.variables.is_empty() || !qualifiers.any(|word| declaration.has_qualifier(code, word)) {
            continue;
        }
        let start = declaration.qualifiers.start;
        edits.remove(start..declaration.end + 1);

        for variable in &declaration.variables {
            if is_supplied_variable(canonical_name(code.text(variable.name)), pass) {
                continue;
            }
            if code.text(declaration.ty.start).contains("sampler") {
                // In OpenGL, a sampler uniform that is never set reads texture unit 0.
                for at in code.uses_of(variable.name) {
                    edits.replace(at, "iChannel0");
                }
            } else {
                let initializer = variable.initializer.as_ref();
                let end = initializer.map_or(variable.brackets.end, |initializer| initializer.end);
                edits.insert_copy(start, declaration.ty.clone());
                edits.insert_copy(start, variable.name..end);
                edits.insert(start, ";");
            }
        }
    }
}

/// If `tokens` start with a field of Shadertoy's structs `iCh0` to `iCh3`, such as `iCh0.size`, returns the expression
/// that replaces those three tokens.
fn channel_field_replacement(tokens: &[Token]) -> Option<String> {
    let [name, dot, field, ..] = tokens else { return None };
    let index: u8 = name.text.strip_prefix("iCh")?.parse().ok()?;
    if index >= 4 || !dot.is(".") {
        return None;
    }
    match field.text.as_str() {
        "sampler" => Some("iChannel0".into()),
        "size" => Some(format!("iChannelResolution[{index}]")),
        "time" => Some(format!("iChannelTime[{index}]")),
        "loaded" => Some(format!("int(iChannelResolution[{index}].x > 0.)")),
        _ => None,
    }
}

/// Makes the colour parameter of `mainImage` and `gl_FragColor` the same variable, by replacing each use of the
/// parameter with the global output `hs_color`.
fn alias_color_parameter(code: &Code, edits: &mut Edits) {
    for function in code.definitions("mainImage") {
        let Some(color) = function.parameters.first().and_then(|color| color.variables.first()) else {
            continue;
        };
        for at in code.uses_of(color.name) {
            edits.replace(at, "hs_color");
        }
        edits.replace(color.name, "hs_ignored");
    }
}
