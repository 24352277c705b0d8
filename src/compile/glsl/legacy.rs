//! Accepts what older tutorials write, and drops what means nothing here. A valid shader's meaning never changes.

use crate::compile::builtins::BUILTIN_VARIABLES;
use crate::project::Pass;
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::Token;
use crate::syntax::tree::Declaration;

/// Names that mean something else unless the user declares them.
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
    // The site's own variables. It overwrites whatever a shader puts in them, or does not use it.
    ("gl_FragDepth", "hs_unused.x"),
    ("outColor", "hs_unused"),
    ("shadertoy_out_color", "hs_unused"),
    ("iSampleOffset", "(hs_sample & ~0x3ffff)"),
    ("iTimeOffset", "(float(hs_sample & ~0x3ffff) / iSampleRate)"),
];

pub fn is_old_name(name: &str) -> bool {
    OLD_NAMES.iter().any(|(old, _)| *old == name)
}

pub fn current_name(name: &str) -> &str {
    OLD_NAMES
        .iter()
        .find(|(old, _)| *old == name)
        .map_or(name, |(_, new)| new)
}

pub fn modernise(code: &Code, edits: &mut Edits) {
    for at in code.free_names() {
        if let Some((_, new)) = OLD_NAMES.iter().find(|(old, _)| code[at].is(old)) {
            edits.replace(at, new);
        } else if let Some(field) = channel_field(&code[at..]) {
            edits.remove(at..at + 3).insert(at, &field);
        }
    }
    if code.free_names().any(|at| code[at].is("gl_FragColor")) {
        share_color(code, edits);
    }
}

/// Everything is highp, as on a desktop GPU. Left in, a prototype and its definition would have to agree.
pub fn drop_precision(code: &Code, edits: &mut Edits) {
    for setting in &code.tree().global_directives {
        edits.remove(setting.clone());
    }
    for at in (0..code.len()).filter(|&at| matches!(code.text(at), "highp" | "mediump" | "lowp")) {
        edits.remove(at..at + 1);
    }
}

/// Drops repeats of the site's uniforms. The user's own become plain variables, which are zero as nothing sets them.
pub fn settle_uniforms(tokens: &Code, edits: &mut Edits, pass: &Pass) {
    let is_ours = |name: &Token| {
        let current = current_name(&name.text);
        BUILTIN_VARIABLES.iter().any(|variable| variable.name == current)
            || pass
                .channel_shapes()
                .any(|(index, _)| current.strip_prefix("iChannel") == Some(&index.to_string()))
    };
    let is_input = |one: &&Declaration| {
        !one.variables.is_empty()
            && ["uniform", "in", "out"]
                .iter()
                .any(|word| one.has_qualifier(tokens, word))
    };
    for declaration in tokens.tree().globals.iter().filter(is_input) {
        let start = declaration.qualifiers.start;
        edits.remove(start..declaration.end + 1);
        for variable in declaration
            .variables
            .iter()
            .filter(|variable| !is_ours(&tokens[variable.name]))
        {
            if tokens.text(declaration.ty.start).contains("sampler") {
                // A sampler that nothing assigns stays on texture unit 0.
                for at in tokens.uses_of(variable.name) {
                    edits.replace(at, "iChannel0");
                }
            } else {
                let end = variable
                    .initializer
                    .as_ref()
                    .map_or(variable.brackets.end, |value| value.end);
                edits
                    .insert_copy(start, declaration.ty.clone())
                    .insert_copy(start, variable.name..end)
                    .insert(start, ";");
            }
        }
    }
}

/// The site's `iCh0.size` and its like.
fn channel_field(tokens: &[Token]) -> Option<String> {
    let [name, dot, field, ..] = tokens else { return None };
    let index: u8 = name
        .text
        .strip_prefix("iCh")?
        .parse()
        .ok()
        .filter(|&index| index < 4 && dot.is("."))?;
    match field.text.as_str() {
        "sampler" => Some("iChannel0".into()),
        "size" => Some(format!("iChannelResolution[{index}]")),
        "time" => Some(format!("iChannelTime[{index}]")),
        "loaded" => Some(format!("int(iChannelResolution[{index}].x > 0.)")),
        _ => None,
    }
}

/// Makes mainImage's colour and `gl_FragColor` one variable.
fn share_color(code: &Code, edits: &mut Edits) {
    for function in code.definitions("mainImage") {
        let Some(color) = function.parameters.first().and_then(|color| color.variables.first()) else {
            continue;
        };
        let name = color.name;
        for at in code.uses_of(name) {
            edits.replace(at, "hs_color");
        }
        edits.replace(name, "hs_ignored");
    }
}
