//! Converts WGSL that has its own `@fragment` entry point, as WebGPU tutorials write it.
//!
//! The fragment shader sees WebGPU's origin at the top left. If the file has a vertex shader that needs no vertex
//! buffers, each pixel runs it for the first three vertices, and interpolates its outputs across that triangle. If all
//! three vertices are corners of the canvas, the triangle is taken to be half of a fullscreen quad, and the whole
//! canvas is drawn.

use std::ops::Range;

use super::adapter::Adapter;
use crate::syntax::Code;
use crate::syntax::lexer::Token;
use crate::syntax::tree::{Declaration, Function};

/// The value of `@builtin(position)`, with the origin at the top left.
const POSITION: &str = "vec4f(hs_pixel.x, iResolution.y - hs_pixel.y, 0.0, 1.0)";
/// Computes the pixel's barycentric weights `hs_w` in the triangle of the vertex outputs `hs_v0` to `hs_v2`, and
/// whether the pixel is covered. Each `#` is replaced with the member access that gives a vertex's position.
const BARYCENTRIC_WEIGHTS: &str = "let hs_p = 2.0 * hs_pixel / iResolution.xy - 1.0;
    let hs_a = hs_v0#.xy / hs_v0#.w - hs_p; let hs_b = hs_v1#.xy / hs_v1#.w - hs_p; let hs_c = hs_v2#.xy / hs_v2#.w - hs_p;
    let hs_areas = cross(vec3f(hs_a.x, hs_b.x, hs_c.x), vec3f(hs_a.y, hs_b.y, hs_c.y));
    let hs_w = hs_areas / dot(hs_areas, vec3f(1.0));
    let hs_is_quad = all(abs(hs_v0#.xy) * abs(hs_v1#.xy) * abs(hs_v2#.xy) == vec2f(1.0));
    let hs_covered = hs_is_quad || all(hs_w >= vec3f(0.0));";

/// An input or output of a shader stage: a function's parameter, a function's result, or a member of a struct.
struct StageVariable {
    /// All the attributes, such as `@builtin(position)`, joined without spaces.
    attributes: String,
    /// The variable's name, which is empty for a function's result.
    name: String,
    ty: String,
}

impl StageVariable {
    /// Whether the variable has the attribute `@builtin(position)`.
    fn is_position(&self) -> bool {
        self.attributes.contains("(position)")
    }

    /// Returns the text of N in the variable's `@location(N)` attribute.
    fn location(&self) -> Option<&str> {
        let (_, rest) = self.attributes.split_once("@location(")?;
        let (number, _) = rest.split_once(')')?;
        Some(number)
    }
}

/// A `@vertex` or `@fragment` function.
struct EntryPoint {
    name: Token,
    parameters: Vec<StageVariable>,
    result: Option<StageVariable>,
    /// The members of the result, if it is a struct.
    result_members: Vec<StageVariable>,
}

/// Converts a WGSL pass that has a `@fragment` function: turns its entry points into ordinary functions, and appends a
/// `mainImage` that calls them.
pub(super) fn adapt(adapter: &mut Adapter) {
    let code = adapter.pass.code.clone();
    let Some(fragment) = find_entry_point(&code, "fragment") else {
        return;
    };
    let vertex = find_entry_point(&code, "vertex").filter(takes_only_builtins);
    let main_image = generate_main_image(&code, &fragment, vertex.as_ref());

    adapter.set_code_if_edited(remove_stage_attributes(&code));
    // WebGPU's y runs down and halfshade's runs up, so vertical derivatives change their sign.
    for derivative in ["dpdy", "dpdyFine", "dpdyCoarse"] {
        adapter.rename(derivative, &format!("-{derivative}"));
    }
    adapter.append(&main_image, fragment.name.span);
}

/// Whether all the parameters of a vertex shader are built-in inputs, so that it can run without vertex buffers.
fn takes_only_builtins(vertex: &EntryPoint) -> bool {
    let mut parameters = vertex.parameters.iter();
    parameters.all(|parameter| parameter.attributes.contains("@builtin"))
}

/// Returns the WGSL of a `mainImage` that calls the `fragment` shader, with inputs interpolated from the `vertex`
/// shader if there is one. Pixels outside the vertex shader's triangle are black.
fn generate_main_image(code: &Code, fragment: &EntryPoint, vertex: Option<&EntryPoint>) -> String {
    let vertex_outputs = vertex.map_or(&[][..], |vertex| &vertex.result_members);
    let arguments: Vec<_> = fragment
        .parameters
        .iter()
        .map(|parameter| fragment_input_value(code, parameter, vertex_outputs))
        .collect();
    let mut color = format!("{}({})", fragment.name.text, arguments.join(","));
    for member in &fragment.result_members {
        if member.attributes.contains("@location(0)") {
            color += &format!(".{}", member.name);
        }
    }

    let body = match vertex.and_then(rasterization_statements) {
        // The fragment shader runs outside the triangle too, so that derivatives are valid along its edges.
        Some(statements) => format!("{statements} return select(vec4f(0, 0, 0, 1), {color}, hs_covered);"),
        None => format!("return {color};"),
    };
    format!("fn mainImage(hs_pixel: vec2f) -> vec4f {{ {body} }}")
}

/// Returns WGSL statements that run the `vertex` shader for vertices 0 to 2, and compute the pixel's barycentric
/// weights in their triangle. Returns None if the vertex shader does not output a position.
fn rasterization_statements(vertex: &EntryPoint) -> Option<String> {
    let position_access = if let Some(member) = vertex.result_members.iter().find(|member| member.is_position()) {
        format!(".{}", member.name)
    } else if vertex.result.as_ref()?.is_position() {
        String::new()
    } else {
        return None;
    };

    let mut statements = String::new();
    for vertex_index in 0..3 {
        let mut arguments = Vec::new();
        for parameter in &vertex.parameters {
            let is_vertex_index = parameter.attributes.contains("vertex_index");
            let value = if is_vertex_index { vertex_index } else { 0 };
            arguments.push(value.to_string());
        }
        statements += &format!(
            "let hs_v{vertex_index} = {}({});",
            vertex.name.text,
            arguments.join(",")
        );
    }
    statements += &BARYCENTRIC_WEIGHTS.replace('#', &position_access);
    Some(statements)
}

/// Returns the WGSL expression for one `input` of a fragment shader.
///
/// An input is interpolated from the element of `vertex_outputs` that has the same `@location`. Without one, a `vec2`
/// runs from 0 to 1 across the canvas, a struct is built member by member, and any other type is zero.
fn fragment_input_value(code: &Code, input: &StageVariable, vertex_outputs: &[StageVariable]) -> String {
    if let Some(location) = input.location()
        && let Some(output) = vertex_outputs.iter().find(|output| output.location() == Some(location))
    {
        let name = &output.name;
        return if output.attributes.contains("flat") {
            format!("hs_v0.{name}")
        } else {
            format!("hs_w.x * hs_v0.{name} + hs_w.y * hs_v1.{name} + hs_w.z * hs_v2.{name}")
        };
    }

    if input.is_position() {
        POSITION.into()
    } else if input.attributes.contains("(front_facing)") {
        "true".into()
    } else if input.ty.starts_with("vec2") {
        format!("{POSITION}.xy / iResolution.xy")
    } else if input.attributes.is_empty() {
        let values: Vec<_> = struct_members(code, &input.ty)
            .iter()
            .filter(|member| !member.attributes.is_empty())
            .map(|member| fragment_input_value(code, member, vertex_outputs))
            .collect();
        format!("{}({})", input.ty, values.join(","))
    } else {
        format!("{}()", input.ty)
    }
}

/// Returns the first function in `code` that has the attribute `stage`, which is "vertex" or "fragment".
fn find_entry_point(code: &Code, stage: &str) -> Option<EntryPoint> {
    let tree = code.tree();
    let function = tree.functions.iter().find(|function| {
        let attributes = tree.attributes_in(function.tokens.start..function.name);
        attributes
            .iter()
            .any(|attribute| code.text(attribute.start + 1) == stage)
    })?;
    let result = function_result(code, function);
    let result_members = match &result {
        Some(result) => struct_members(code, &result.ty),
        None => Vec::new(),
    };
    Some(EntryPoint {
        name: code[function.name].clone(),
        parameters: stage_variables(code, &function.parameters),
        result,
        result_members,
    })
}

/// Returns the type and the attributes of the value that `function` returns, or None if it returns nothing.
fn function_result(code: &Code, function: &Function) -> Option<StageVariable> {
    if function.result.is_empty() {
        return None;
    }
    let after_parameters = function.parameters.last().map_or(function.name, |last| last.end);
    Some(StageVariable {
        attributes: joined_attributes(code, after_parameters..function.result.start),
        name: String::new(),
        ty: code.joined_text(function.result.clone()),
    })
}

/// Returns the members of the struct called `ty`, or nothing if `code` declares no such struct.
fn struct_members(code: &Code, ty: &str) -> Vec<StageVariable> {
    let mut structs = code.tree().structs.iter();
    match structs.find(|structure| structure.name.is_some_and(|name| code[name].is(ty))) {
        Some(structure) => stage_variables(code, &structure.fields),
        None => Vec::new(),
    }
}

/// Returns the attributes, the name and the type of each of a function's parameters or a struct's members.
fn stage_variables(code: &Code, declarations: &[Declaration]) -> Vec<StageVariable> {
    let mut variables = Vec::new();
    for declaration in declarations {
        let names = declaration.variables.iter().map(|variable| code.text(variable.name));
        variables.push(StageVariable {
            attributes: joined_attributes(code, declaration.qualifiers.clone()),
            name: names.collect(),
            ty: code.joined_text(declaration.ty.clone()),
        });
    }
    variables
}

/// Returns the text of all the attributes within the token range `tokens`, joined without spaces.
fn joined_attributes(code: &Code, tokens: Range<usize>) -> String {
    code.tree()
        .attributes_in(tokens)
        .iter()
        .map(|attribute| code.joined_text(attribute.clone()))
        .collect()
}

/// Returns the tokens of `code` without the attributes of entry points and of their inputs and outputs, or None if it
/// has no such attributes. WGSL does not allow calling an entry point, so this turns them into ordinary functions.
fn remove_stage_attributes(code: &Code) -> Option<Vec<Token>> {
    let names = ["vertex", "fragment", "builtin", "location", "interpolate", "invariant"];
    let mut edits = code.edits();
    for attribute in &code.tree().attributes {
        if names.contains(&code.text(attribute.start + 1)) {
            edits.remove(attribute.clone());
        }
    }
    edits.apply()
}
