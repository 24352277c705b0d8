//! Mends what old files of the site's write, and puts halfshade's names in the place of the prelude's.

use std::collections::HashMap;

use crate::syntax::lexer::Token;
use crate::syntax::source::{Origin, Sources};
use crate::syntax::tree::{ExpressionKind, NameRole, SymbolKind};
use crate::syntax::{Code, Language, predeclared};

pub const SAMPLERS: [&str; 6] = [
    "nearest",
    "bilinear",
    "trilinear",
    "nearest_repeat",
    "bilinear_repeat",
    "trilinear_repeat",
];
/// Each sampler has a channel of its own, after the two textures.
pub const FIRST_SAMPLER: usize = 2;
pub const KEYBOARD: usize = 8;

/// Each with the type that it stands for.
pub fn aliases() -> Vec<(String, String)> {
    let mut aliases = Vec::new();
    for (name, ty) in [("int", "i32"), ("uint", "u32"), ("float", "f32"), ("bool", "bool")] {
        aliases.extend((name != ty).then(|| (name.to_owned(), ty.to_owned())));
        let suffix = if name == ty { "<bool>" } else { &ty[..1] };
        aliases.extend((2..=4).map(|width| (format!("{name}{width}"), format!("vec{width}{suffix}"))));
    }
    for columns in 2..=4 {
        aliases.extend((2..=4).map(|rows| (format!("float{columns}x{rows}"), format!("mat{columns}x{rows}f"))));
    }
    aliases
}

/// As the site does when it loads one.
pub fn modernise(code: &Code) -> Code {
    let (mut depth, mut tokens, mut rest) = (0, Vec::<Token>::new(), &code[..]);
    while let Some((token, after)) = rest.split_first() {
        depth += i32::from(token.is("{")) - i32::from(token.is("}"));
        let starts_with = |words: &[&str]| {
            rest.iter()
                .map(|one| one.text.as_str())
                .take(words.len())
                .eq(words.iter().copied())
        };
        let (text, skipped) = match token.text.as_str() {
            "stage" if starts_with(&["stage", "(", "compute", ")"]) => ("compute", 3),
            "type" if depth == 0 && token.starts_line => ("alias", 0),
            "let" if depth == 0 => ("const", 0),
            other => (other, 0),
        };
        tokens.push(Token {
            text: text.into(),
            ..token.clone()
        });
        rest = &after[skipped..];
    }
    let code = Code::new(tokens, Language::Wgsl);
    code.edited(|edits| {
        // They must come first. naga has subgroups without being asked.
        for setting in &code.tree().global_directives {
            edits.remove(setting.clone());
            if !code[setting.clone()]
                .iter()
                .any(|word| word.is("subgroups") || word.is("subgroup_uniformity"))
            {
                edits.insert_copy(0, setting.clone());
            }
        }
    })
}

/// Sends each `textureLoad` of the shader's through the prelude, which keeps it inside the texture as Chrome does.
pub fn clamp_loads(code: &Code, sources: &Sources) -> Code {
    let tree = code.tree();
    code.edited(|edits| {
        // Outer calls come first, because an outer and an inner one may insert at the same position.
        for call in tree.expressions.iter().rev() {
            let ExpressionKind::Call { arguments, .. } = &call.kind else {
                continue;
            };
            let name = call.tokens.start;
            let is_preludes = sources[code[name].span.file].origin == Origin::Generated;
            if !code[name].is("textureLoad") || code.symbol_at(name).is_some() || is_preludes {
                continue;
            }
            let function = match arguments.len() {
                3 => "toy_load",
                4 => "toy_load_layer",
                _ => continue,
            };
            edits.replace(name, function);
            // The built-in function takes signed and unsigned integers.
            for (&argument, cast) in arguments[1..].iter().zip(["vec2i(", "i32(", "i32("]) {
                let tokens = &tree[argument].tokens;
                edits.insert(tokens.start, cast).insert(tokens.end, ")");
            }
        }
    })
}

/// The aliases give way to their types too, since naga takes an array of one for another type.
pub fn translate(code: &Code, sources: &Sources) -> Code {
    let mut ours: HashMap<_, _> = aliases().into_iter().collect();
    let channels = [("channel0", 0), ("channel1", 1), ("toy_keyboard", KEYBOARD)];
    ours.extend(channels.map(|(name, channel)| (name.to_owned(), format!("iChannel{channel}"))));
    ours.extend(
        (FIRST_SAMPLER..)
            .zip(SAMPLERS)
            .map(|(channel, name)| (name.to_owned(), format!("iChannel{channel}Sampler"))),
    );
    code.edited(|edits| {
        for (at, mention) in code.global_names() {
            let (name, Some(symbol)) = (code.text(at), code.symbol_at(at)) else {
                continue;
            };
            let is_preludes = sources[code[symbol.name].span.file].origin == Origin::Generated;
            match ours
                .get(name)
                .filter(|_| is_preludes || symbol.kind == SymbolKind::Alias)
            {
                Some(_) if mention.role == NameRole::Declaration => {
                    let end = (at..code.len()).find(|&end| code[end].is(";")).unwrap_or(at);
                    edits.remove(at - 1..end + 1);
                }
                Some(new) => _ = edits.replace(at, new),
                // A port from Shadertoy may have such a variable of its own.
                None if predeclared::variable(name, Language::Wgsl).is_some() || name == "mainCompute" => {
                    edits.replace(at, &format!("{name}_"));
                }
                None => {}
            }
        }
    })
}
