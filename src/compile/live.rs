//! Makes parameters live: their values become reads of a uniform, so a new value needs no compile.

use std::collections::HashSet;

use super::interface::LIVE_PARAMETERS;
use crate::limits;
use crate::project::lexer::{Token, generate};
use crate::project::outline::skip;
use crate::project::parameters::{Parameter, Scalar};
use crate::project::{Language, Pass};

const UNIFORM: &str = "hs_parameters";

/// Whether a uniform can stand for parameter number `index`, unless the code needs it as a constant.
pub fn is_candidate(index: usize, parameter: &Parameter) -> bool {
    // The uniform holds floats, which count exactly up to here.
    let is_exact = |number: &f64| parameter.value.scalar == Scalar::Float || number.abs() <= f64::from(1 << 24);
    index < LIVE_PARAMETERS && !parameter.shapes_code && parameter.value.numbers.iter().all(is_exact)
}

/// `pass` with the parameters for which `live` is true read from the uniform. None if that cannot be written.
pub fn bind(pass: &Pass, parameters: &[Parameter], live: &[bool]) -> Option<Pass> {
    let mut tokens = Vec::with_capacity(pass.tokens.len());
    for run in pass.tokens.chunk_by(|one, next| one.parameter == next.parameter) {
        let Some(index) = run[0].parameter.map(usize::from).filter(|&index| live[index]) else {
            tokens.extend_from_slice(run);
            continue;
        };
        let value = &parameters[index].value;
        let read = format!("{}({UNIFORM}[{index}].{})", value.type_name(pass.language), &"xyzw"[..value.numbers.len()]);
        tokens.extend(generate(&read, pass.language, run[0].expanded_at.unwrap_or(run[0].place)));
    }
    if pass.language == Language::Wgsl {
        tokens = relax_local_constants(inline_global_constants(tokens)?);
    }
    Some(Pass { tokens, ..pass.clone() })
}

/// WGSL has no global that is worked out at run time. So a global constant that depends on a live parameter gives
/// way to its expression, wherever it is used.
fn inline_global_constants(mut tokens: Vec<Token>) -> Option<Vec<Token>> {
    loop {
        let (mut inlined, mut kept, mut at) = (None, Vec::new(), 0);
        while at < tokens.len() {
            let end = if tokens[at].is("const") { statement_end(&tokens, at) } else { skip(&tokens, at) };
            let item = &tokens[at..end];
            // One at a time, so that each is complete when it is copied into those that depend on it.
            if item[0].is("const") && inlined.is_none() && item.iter().any(|token| token.is(UNIFORM)) {
                inlined = Some((item[1].text.clone(), as_expression(item)?));
            } else {
                kept.extend_from_slice(item);
            }
            at = end;
        }
        let Some((name, expression)) = inlined else { return Some(tokens) };
        let locals = local_names(&kept);
        if locals.contains(name.as_str())
            || expression.iter().any(|token| locals.contains(token.text.as_str()) && !token.generated)
        {
            return None;
        }
        tokens = Vec::new();
        for (at, token) in kept.iter().enumerate() {
            let is_member = at > 0 && kept[at - 1].is(".") || kept.get(at + 1).is_some_and(|next| next.is(":"));
            tokens.extend_from_slice(if token.text == name && !is_member { &expression } else { &kept[at..=at] });
            if tokens.len() > limits::TOKENS {
                return None;
            }
        }
    }
}

/// `const NAME: TYPE = VALUE;` as `TYPE(VALUE)`.
fn as_expression(declaration: &[Token]) -> Option<Vec<Token>> {
    let equals = declaration.iter().position(|token| token.is("="))?;
    let (ty, value) =
        (declaration.get(3..equals).unwrap_or_default(), declaration.get(equals + 1..declaration.len() - 1)?);
    let is_value_type = ty.first().is_some_and(|name| name.text.starts_with("vec") || name.text.ends_with("32"));
    let bracket = |text| generate(text, Language::Wgsl, declaration[0].place);
    Some([if is_value_type { ty } else { &[] }, &bracket("("), value, &bracket(")")].concat())
}

/// The names of all parameters and local variables, which could hide a global.
fn local_names(tokens: &[Token]) -> HashSet<&str> {
    let (mut names, mut at) = (HashSet::new(), 0);
    while let Some(start) = (at..tokens.len()).find(|&at| tokens[at].is("fn")) {
        at = (start..tokens.len()).find(|&at| tokens[at].is("{")).map_or(tokens.len(), |body| skip(tokens, body));
        let is_declared = |three: &&[Token]| ["let", "var", "const"].contains(&&*three[0].text) || three[2].is(":");
        names.extend(tokens[start..at].windows(3).filter(is_declared).map(|three| three[1].text.as_str()));
    }
    names
}

fn relax_local_constants(mut tokens: Vec<Token>) -> Vec<Token> {
    let (mut unknown, mut depth) = (HashSet::from([UNIFORM.into()]), 0);
    for at in 0..tokens.len() {
        depth += i32::from(tokens[at].is("{")) - i32::from(tokens[at].is("}"));
        let is_unknown = |statement: &[Token]| statement.iter().any(|token| unknown.contains(&token.text));
        if depth > 0 && tokens[at].is("const") && is_unknown(&tokens[at..statement_end(&tokens, at)]) {
            tokens[at].text = "let".into();
            unknown.insert(tokens[at + 1].text.clone());
        }
    }
    tokens
}

fn statement_end(tokens: &[Token], start: usize) -> usize {
    (start..tokens.len()).find(|&at| tokens[at].is(";")).map_or(tokens.len(), |semicolon| semicolon + 1)
}
