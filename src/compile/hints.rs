//! Advice on the errors that beginners meet most.

use super::front::USER_PREFIX;
use super::interface::VARIABLES;
use crate::diagnostic::{Diagnostic, nearest};
use crate::project::Pass;
use crate::syntax::Language;
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::tree::ExpressionKind;
use crate::syntax::types::{Scalar, Type};

/// Adds what helps with `error`, which a compiler reported at `token`.
pub fn add(error: Diagnostic, token: &Token, pass: &Pass) -> Diagnostic {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| error.message.contains(phrase));
    let typed = token.text.trim_start_matches(USER_PREFIX);
    let hint = if says(&["undeclared identifier", "no definition in scope"]) {
        undeclared_channel(typed)
            .or_else(|| other_language(typed, pass.language()))
            .or_else(|| similar_name(typed, pass))
    } else if says(&["no function of this name"]) {
        let is_unknown = token.text.starts_with(USER_PREFIX) && !pass.code.defines(typed);
        other_language(typed, pass.language())
            .or_else(|| if is_unknown { similar_name(typed, pass) } else { whole_argument(token, pass) })
    } else if says(&["wrong type passed"]) {
        // naga takes a product of a float and an integer to have either type, and complains only where that is used.
        mixed_numbers("i32 f32", pass.language())
            .filter(|_| error.hints.iter().any(|note| note.contains("allowed type: f32")))
    } else {
        mixed_numbers(&error.message, pass.language())
    };
    hint.into_iter().fold(error, Diagnostic::hint)
}

/// For a message that names an integer type and a float type.
pub fn mixed_numbers(message: &str, language: Language) -> Option<String> {
    let has = |types: &[&str]| message.split(|c: char| !c.is_alphanumeric()).any(|word| types.contains(&word));
    let is_mixed =
        has(&["int", "i32", "u32", "Sint", "Uint"]) && has(&["float", "vec2", "vec3", "vec4", "f32", "Float"]);
    is_mixed.then(|| match language {
        Language::Glsl => "an int never becomes a float by itself; write 1.0 for 1, or float(n) for n".into(),
        Language::Wgsl => "an integer variable never becomes a float by itself; write f32(n) for n".into(),
    })
}

/// glslang does not say which argument is wrong, but a bare whole number is the usual one.
fn whole_argument(function: &Token, pass: &Pass) -> Option<String> {
    let (code, tree) = (&pass.code, pass.code.tree());
    let arguments = tree.expressions.iter().find_map(|expression| match &expression.kind {
        ExpressionKind::Call { arguments, .. } if code[expression.tokens.start].place == function.place => {
            Some(arguments)
        }
        _ => None,
    })?;
    let is_number = |tokens: &[Token]| tokens.iter().all(|token| token.kind == Kind::Number || token.is("-"));
    let whole = arguments.iter().map(|&argument| &tree[argument]).find(|argument| {
        argument.ty == Type::vector(Scalar::Int, 1)
            && argument.tokens.len() <= 2
            && is_number(&code[argument.tokens.clone()])
    })?;
    let number = code.text(whole.tokens.end - 1);
    Some(format!("an int never becomes a float by itself; if {number} is meant as a float, write {number}.0"))
}

fn undeclared_channel(name: &str) -> Option<String> {
    let index: u8 = name.strip_prefix("iChannel")?.trim_end_matches("Sampler").parse().ok()?;
    Some(match index {
        ..=9 => format!("declare the channel first, as in #iChannel{index} \"picture.png\""),
        _ => "channels are iChannel0 to iChannel9".into(),
    })
}

fn other_language(name: &str, language: Language) -> Option<String> {
    let twins = [("float", "f32"), ("int", "i32"), ("vec2", "vec2f"), ("vec3", "vec3f"), ("vec4", "vec4f")];
    let functions = [("texture", "textureSample"), ("inversesqrt", "inverseSqrt"), ("dFdx", "dpdx"), ("dFdy", "dpdy")];
    let hlsl = [("lerp", "mix"), ("frac", "fract"), ("float2", "vec2"), ("float3", "vec3"), ("float4", "vec4")];
    let mut twins = twins.into_iter().chain(functions);
    let found = match language {
        Language::Glsl => twins.find(|twin| twin.1 == name).map(|twin| ("WGSL", twin.0)),
        Language::Wgsl => twins.find(|twin| twin.0 == name).map(|twin| ("GLSL", twin.1)),
    };
    let (theirs, ours) = found.or_else(|| hlsl.iter().find(|twin| twin.0 == name).map(|twin| ("HLSL", twin.1)))?;
    Some(format!("`{name}` is {theirs}; here it is `{ours}`"))
}

fn similar_name(typed: &str, pass: &Pass) -> Option<String> {
    if typed.starts_with("u_")
        && pass.language() == Language::Glsl
        && !pass.code.iter().any(|token| token.is("uniform"))
    {
        return Some(format!(
            "a file for glslViewer declares its uniforms, as in `uniform float u_time;`; add one for {typed}"
        ));
    }
    let uniforms = VARIABLES.iter().map(|variable| variable.name).filter(|name| name.starts_with('i'));
    let channels = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];
    let own = pass.code.iter().filter(|other| other.is_word() && !other.generated && !other.is(typed));
    let name = nearest(typed, uniforms.chain(channels).chain(own.map(|other| other.text.as_str())))?;
    Some(format!("did you mean `{name}`?"))
}
