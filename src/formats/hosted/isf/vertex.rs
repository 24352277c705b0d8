//! The `.vs` beside an ISF file. Each pixel runs it for the canvas's four corners, and blends what they hand on.

use std::fmt::Write;

use crate::diagnostic::Result;
use crate::formats::hosted::beside_the_users;
use crate::syntax::lexer::Token;
use crate::syntax::source::{Origin, Sources};
use crate::syntax::tree::Declaration;
use crate::syntax::{Code, Language};

pub const PRELUDE: &str = include_str!("vertex.glsl");

fn varyings<'a>(code: &'a Code, direction: &'a str) -> impl Iterator<Item = &'a Declaration> {
    code.tree()
        .globals
        .iter()
        .filter(move |global| global.has_qualifier(code, "varying") || global.has_qualifier(code, direction))
}

/// Refuses a varying that is read and that `vertex` does not hand on.
pub fn check(fragment: &Code, vertex: Option<&Code>, sources: &Sources) -> Result<()> {
    let handed_on = |name: &str| {
        vertex.is_some_and(|code| {
            varyings(code, "out")
                .flat_map(|one| &one.variables)
                .any(|one| code[one.name].is(name))
        })
    };
    let mut read = varyings(fragment, "in")
        .flat_map(|one| &one.variables)
        .filter(|one| fragment.uses_of(one.name).next().is_some());
    let Some(name) = read
        .find(|one| !handed_on(fragment.text(one.name)))
        .map(|one| &fragment[one.name])
    else {
        return Ok(());
    };
    let cause = if vertex.is_some() {
        "the .vs does not declare it"
    } else {
        "there is no .vs of this file's name beside it"
    };
    Err(sources.error(
        name.span,
        format!("`{}` comes from a vertex shader, and {cause}", name.text),
    ))
}

/// One program of both. Each begins with the same prelude.
pub fn join(fragment: &Code, vertex: Option<&Code>, sources: &Sources) -> Code {
    let fragment = fragment.edited(|edits| {
        varyings(fragment, "in").for_each(|one| _ = edits.remove(one.qualifiers.start..one.end + 1));
    });
    let Some(vertex) = vertex else { return fragment };
    let is_ours = |token: &Token| sources[token.expanded_at.unwrap_or(token.span).file].origin == Origin::Generated;
    let prelude_length = fragment.iter().take_while(|token| is_ours(token)).count();
    let Some(place) = vertex.definitions("main").next().map(|main| vertex[main.name].span) else {
        return fragment;
    };

    let handed_on: Vec<_> = varyings(vertex, "out")
        .flat_map(|one| one.variables.iter().map(move |variable| (one, variable)))
        .collect();
    let is_shared = |name: usize| is_ours(&vertex[name]) || handed_on.iter().any(|(_, variable)| variable.name == name);
    let own = renamed(vertex, |name| !is_shared(name), "_vertex");
    let own = own.edited(|edits| {
        edits.remove(0..own.iter().take_while(|token| is_ours(token)).count());
        varyings(&own, "out").for_each(|one| _ = edits.remove(one.qualifiers.clone()));
    });
    let rest = renamed(&fragment, |name| fragment[name].is("main"), "_fragment");

    let (mut sums, mut add, mut keep) = (String::new(), String::new(), String::new());
    for (declaration, variable) in handed_on.iter().filter(|(one, _)| !one.has_qualifier(vertex, "flat")) {
        let (name, ty) = (vertex.text(variable.name), vertex.joined_text(declaration.ty.clone()));
        let _ = write!(
            sums,
            "{ty} {name}_sum{};",
            vertex.joined_text(variable.brackets.clone())
        );
        let _ = write!(keep, "{name} = {name}_sum;");
        let _ = if ty.contains('[') || !variable.brackets.is_empty() {
            write!(
                add,
                "for (int isf_i = 0; isf_i < {name}.length(); isf_i++) {name}_sum[isf_i] += isf_weights[isf_corner] * {name}[isf_i];"
            )
        } else {
            write!(add, "{name}_sum += isf_weights[isf_corner] * {name};")
        };
    }
    let corners = |body: &str| {
        (0..4)
            .map(|corner| format!("isf_corner = {corner}; main_vertex(); {body}"))
            .collect::<String>()
    };
    let (weigh, place_it) = if own.iter().any(|token| token.is("isf_Position")) {
        let moved = corners("isf_corners[isf_corner] = isf_Position;");
        (
            format!("mat4 isf_corners; {moved} vec4 isf_weights = isf_movedWeights(isf_corners);"),
            "isf_weights.yz + isf_weights.w",
        )
    } else {
        ("vec4 isf_weights = isf_evenWeights();".into(), "isf_place")
    };
    let main = format!(
        "void main() {{ {weigh} {sums} {} {keep} isf_FragNormCoord = {place_it}; if (isf_weights != vec4(0)) main_fragment(); }}",
        corners(&add)
    );
    let tokens = [
        &rest[..prelude_length],
        &own[..],
        &rest[prelude_length..],
        &beside_the_users(&main, place),
    ]
    .concat();
    Code::new(tokens, Language::Glsl)
}

/// With `suffix` after each global name whose declaration `is_meant`.
fn renamed(code: &Code, is_meant: impl Fn(usize) -> bool, suffix: &str) -> Code {
    let mut tokens = code.to_vec();
    for (at, _) in code
        .global_names()
        .filter(|(at, _)| code.symbol_at(*at).is_some_and(|symbol| is_meant(symbol.name)))
    {
        tokens[at].text = format!("{}{suffix}", code.text(at)).into();
    }
    Code::new(tokens, Language::Glsl)
}
