//! Accepts what older tutorials write, and drops what means nothing here. A valid shader's meaning never changes.

use std::collections::HashSet;

use crate::compile::interface::VARIABLES;
use crate::project::Pass;
use crate::project::edits::Edits;
use crate::project::lexer::Token;
use crate::project::outline::{Declaration, Outline};

/// Names that mean something else unless the user declares them.
const OLD_NAMES: [(&str, &str); 22] = [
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
    ("gl_FrontFacing", "true"),
    ("gl_PointCoord", "vec2(0)"),
    // The site's own variables. It overwrites whatever a shader puts in them, or does not use it.
    ("gl_FragDepth", "hs_unused.x"),
    ("outColor", "hs_unused"),
    ("shadertoy_out_color", "hs_unused"),
    ("iSampleOffset", "(hs_sample & ~0x3ffff)"),
    ("iTimeOffset", "(float(hs_sample & ~0x3ffff) / iSampleRate)"),
];

pub fn modernise(tokens: &[Token], outline: &Outline, edits: &mut Edits) {
    let declared: HashSet<_> = outline.names().map(|at| tokens[at].text.as_str()).collect();
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_word()) {
        if declared.contains(token.text.as_str()) {
            continue;
        } else if let Some((_, new)) = OLD_NAMES.iter().find(|(old, _)| token.is(old)) {
            edits.replace(at, new);
        } else if let Some(field) = channel_field(&tokens[at..]) {
            edits.remove(at..at + 3).insert(at, &field);
        }
    }
    if tokens.iter().any(|token| token.is("gl_FragColor")) {
        share_color(tokens, outline, edits);
    }
}

/// Everything is highp, as on a desktop GPU. Left in, a prototype and its definition would have to agree.
pub fn without_precision(mut tokens: Vec<Token>) -> Vec<Token> {
    let mut statement_left = 0;
    tokens.retain(|token| {
        if token.is("precision") {
            statement_left = "precision highp float ;".split(' ').count();
        }
        let keep = statement_left == 0 && !matches!(token.text.as_str(), "highp" | "mediump" | "lowp");
        statement_left = statement_left.saturating_sub(1);
        keep
    });
    tokens
}

/// Drops repeats of the site's uniforms. The user's own become plain variables, which are zero as nothing sets them.
pub fn settle_uniforms(tokens: &[Token], outline: &Outline, edits: &mut Edits, pass: &Pass) {
    let is_ours = |name: &Token| {
        let current = OLD_NAMES.iter().find(|(old, _)| name.is(old)).map_or(name.text.as_str(), |(_, new)| new);
        VARIABLES.iter().any(|variable| variable.name == current)
            || pass.channel_shapes().any(|(index, _)| current.strip_prefix("iChannel") == Some(&index.to_string()))
    };
    let (mut samplers, mut is_declaration) = (HashSet::new(), vec![false; tokens.len()]);
    let is_input =
        |one: &&Declaration| ["uniform", "in", "out"].iter().any(|word| one.qualifier(tokens, word).is_some());
    for declaration in outline.globals.iter().filter(is_input) {
        let start = declaration.qualifiers.start;
        edits.remove(start..declaration.end + 1);
        is_declaration[start..declaration.end].fill(true);
        for variable in declaration.variables.iter().filter(|variable| !is_ours(&tokens[variable.name])) {
            if tokens[declaration.ty.start].text.contains("sampler") {
                samplers.insert(&tokens[variable.name].text);
            } else {
                let end = variable.value.as_ref().map_or(variable.brackets.end, |value| value.end);
                edits.copy(start, declaration.ty.clone()).copy(start, variable.name..end).insert(start, ";");
            }
        }
    }
    // A sampler that nothing assigns stays on texture unit 0.
    for at in (0..tokens.len()).filter(|&at| samplers.contains(&tokens[at].text) && !is_declaration[at]) {
        edits.replace(at, "iChannel0");
    }
}

/// The site's `iCh0.size` and its like.
fn channel_field(tokens: &[Token]) -> Option<String> {
    let [name, dot, field, ..] = tokens else { return None };
    let index: u8 = name.text.strip_prefix("iCh")?.parse().ok().filter(|&index| index < 4 && dot.is("."))?;
    match field.text.as_str() {
        "sampler" => Some("iChannel0".into()),
        "size" => Some(format!("iChannelResolution[{index}]")),
        "time" => Some(format!("iChannelTime[{index}]")),
        "loaded" => Some(format!("int(iChannelResolution[{index}].x > 0.)")),
        _ => None,
    }
}

/// Makes mainImage's colour and `gl_FragColor` one variable.
fn share_color(tokens: &[Token], outline: &Outline, edits: &mut Edits) {
    for function in outline.definitions(tokens, "mainImage") {
        let (Some(color), Some(body)) = (function.parameters.first(), function.body.clone()) else { continue };
        let name = color.variables[0].name;
        for at in body.clone().filter(|&at| tokens[at].text == tokens[name].text && !tokens[at - 1].is(".")) {
            edits.replace(at, "hs_color");
        }
        edits.replace(name, "hs_ignored");
    }
}
