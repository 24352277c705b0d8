//! WGSL with its own `@fragment` entry point, as WebGPU's tutorials write it.
//!
//! It sees WebGPU's origin at the top left. Its inputs come from its own vertex shader where that needs no buffers:
//! the first three vertices are its triangle. If they are all corners of the canvas, they are half of a quad that fills it.

use std::ops::Range;

use super::Adapter;
use crate::syntax::Code;
use crate::syntax::lexer::Token;
use crate::syntax::tree::Declaration;

const POSITION: &str = "vec4f(hs_pixel.x, iResolution.y - hs_pixel.y, 0.0, 1.0)";
/// Leaves the weights of the three vertices in `hs_w`. `#` stands for the way to a vertex's position.
const WEIGHTS: &str = "let hs_p = 2.0 * hs_pixel / iResolution.xy - 1.0;
    let hs_a = hs_v0#.xy / hs_v0#.w - hs_p; let hs_b = hs_v1#.xy / hs_v1#.w - hs_p; let hs_c = hs_v2#.xy / hs_v2#.w - hs_p;
    let hs_areas = cross(vec3f(hs_a.x, hs_b.x, hs_c.x), vec3f(hs_a.y, hs_b.y, hs_c.y));
    let hs_w = hs_areas / dot(hs_areas, vec3f(1.0));
    let hs_is_quad = all(abs(hs_v0#.xy) * abs(hs_v1#.xy) * abs(hs_v2#.xy) == vec2f(1.0));
    let hs_covered = hs_is_quad || all(hs_w >= vec3f(0.0));";

/// A parameter, a struct's member, or a result, which has no name.
struct Item {
    /// Such as `@builtin(position)`, with no spaces.
    attributes: String,
    name: String,
    ty: String,
}

struct Entry {
    name: String,
    parameters: Vec<Item>,
    result: Option<Item>,
}

pub(super) fn adapt(adapter: &mut Adapter) {
    let tokens = adapter.pass.code.clone();
    let Some((at, fragment)) = entry(&tokens, "fragment") else {
        return;
    };
    let place = tokens[at].span;
    let takes_only_builtins = |vertex: &Entry| vertex.parameters.iter().all(|one| one.attributes.contains("@builtin"));
    let vertex = entry(&tokens, "vertex")
        .map(|(_, vertex)| vertex)
        .filter(takes_only_builtins);
    let outputs = vertex
        .iter()
        .flat_map(|vertex| &vertex.result)
        .flat_map(|result| members(&tokens, &result.ty));
    let outputs: Vec<_> = outputs.collect();

    let mut body = String::new();
    let is_position = |item: &&Item| item.attributes.contains("(position)");
    let member = outputs
        .iter()
        .find(is_position)
        .map(|position| format!(".{}", position.name));
    let way_to_position = member.or_else(|| vertex.as_ref()?.result.iter().find(is_position).map(|_| String::new()));
    if let Some((vertex, way_to_position)) = vertex.zip(way_to_position) {
        for index in 0..3 {
            let argument = |one: &Item| {
                if one.attributes.contains("vertex_index") {
                    index.to_string()
                } else {
                    "0".into()
                }
            };
            let arguments: Vec<_> = vertex.parameters.iter().map(argument).collect();
            body += &format!("let hs_v{index} = {}({});", vertex.name, arguments.join(","));
        }
        body += &WEIGHTS.replace('#', &way_to_position);
    }
    let arguments: Vec<_> = fragment
        .parameters
        .iter()
        .map(|parameter| input(&tokens, parameter, &outputs))
        .collect();
    let result = fragment.result.iter().flat_map(|result| members(&tokens, &result.ty));
    let color = result
        .filter(|member| member.attributes.contains("@location(0)"))
        .map(|member| format!(".{}", member.name));
    let call = format!(
        "{}({}){}",
        fragment.name,
        arguments.join(","),
        color.collect::<String>()
    );
    // It runs outside the triangle too, for the derivatives along its edges.
    let call = if body.is_empty() {
        call
    } else {
        format!("select(vec4f(0, 0, 0, 1), {call}, hs_covered)")
    };

    adapter.apply(without_stage_attributes(&tokens));
    for derivative in ["dpdy", "dpdyFine", "dpdyCoarse"] {
        adapter.rename(derivative, &format!("-{derivative}"));
    }
    adapter.append(
        &format!("fn mainImage(hs_pixel: vec2f) -> vec4f {{ {body} return {call}; }}"),
        place,
    );
}

/// The value for one of the fragment shader's inputs. `outputs` are the vertex shader's.
fn input(tokens: &Code, item: &Item, outputs: &[Item]) -> String {
    let location = |item: &Item| {
        Some(
            item.attributes
                .split_once("@location(")?
                .1
                .split_once(')')?
                .0
                .to_owned(),
        )
    };
    let source = outputs
        .iter()
        .find(|output| location(item).is_some() && location(output) == location(item));
    match source.map(|output| (&output.name, output.attributes.contains("flat"))) {
        Some((name, true)) => format!("hs_v0.{name}"),
        Some((name, false)) => format!("hs_w.x * hs_v0.{name} + hs_w.y * hs_v1.{name} + hs_w.z * hs_v2.{name}"),
        None if item.attributes.contains("(position)") => POSITION.into(),
        None if item.attributes.contains("(front_facing)") => "true".into(),
        None if item.ty.starts_with("vec2") => format!("{POSITION}.xy / iResolution.xy"),
        None => {
            let members = members(tokens, &item.ty)
                .into_iter()
                .filter(|member| !member.attributes.is_empty());
            let members = members.filter(|_| item.attributes.is_empty());
            format!(
                "{}({})",
                item.ty,
                members
                    .map(|member| input(tokens, &member, outputs))
                    .collect::<Vec<_>>()
                    .join(",")
            )
        }
    }
}

/// The first function with this stage's attribute, and the position of its name.
fn entry(code: &Code, stage: &str) -> Option<(usize, Entry)> {
    let tree = code.tree();
    let function = tree.functions.iter().find(|function| {
        tree.attributes_in(function.tokens.start..function.name)
            .iter()
            .any(|one| code.text(one.start + 1) == stage)
    })?;
    let result = (!function.result.is_empty()).then(|| {
        let after_parameters = function.parameters.last().map_or(function.name, |last| last.end);
        let attributes = attributes(code, after_parameters..function.result.start);
        Item {
            attributes,
            name: String::new(),
            ty: code.joined_text(function.result.clone()),
        }
    });
    Some((
        function.name,
        Entry {
            name: code.text(function.name).into(),
            parameters: items(code, &function.parameters),
            result,
        },
    ))
}

/// Empty if `ty` is no struct.
fn members(code: &Code, ty: &str) -> Vec<Item> {
    let found = code
        .tree()
        .structs
        .iter()
        .find(|structure| structure.name.is_some_and(|name| code[name].is(ty)));
    found.map_or_else(Vec::new, |structure| items(code, &structure.fields))
}

fn items(code: &Code, declarations: &[Declaration]) -> Vec<Item> {
    let item = |declaration: &Declaration| Item {
        attributes: attributes(code, declaration.qualifiers.clone()),
        name: declaration
            .variables
            .iter()
            .map(|variable| code.text(variable.name))
            .collect(),
        ty: code.joined_text(declaration.ty.clone()),
    };
    declarations.iter().map(item).collect()
}

fn attributes(code: &Code, within: Range<usize>) -> String {
    code.tree()
        .attributes_in(within)
        .iter()
        .map(|attribute| code.joined_text(attribute.clone()))
        .collect()
}

/// Makes entry points plain functions, which can be called.
fn without_stage_attributes(code: &Code) -> Option<Vec<Token>> {
    let mut edits = code.edits();
    let names = ["vertex", "fragment", "builtin", "location", "interpolate", "invariant"];
    for attribute in code
        .tree()
        .attributes
        .iter()
        .filter(|attribute| names.contains(&code.text(attribute.start + 1)))
    {
        edits.remove(attribute.clone());
    }
    edits.apply()
}
