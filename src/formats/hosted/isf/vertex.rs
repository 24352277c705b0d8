//! Emulates the vertex shader, the `.vs` file, of an ISF effect inside its fragment shader.
//!
//! Each pixel runs the vertex shader for the four corners of the canvas, interpolates the varyings itself, and then
//! runs the fragment shader.

use crate::diagnostic::Result;
use crate::formats::hosted::prelude::tokenize_as_user_code;
use crate::syntax::lexer::Token;
use crate::syntax::source::{Origin, Sources};
use crate::syntax::tree::{Declaration, Variable};
use crate::syntax::{Code, Language};

/// The part of the prelude that only an effect with a vertex shader needs.
pub const PRELUDE: &str = include_str!("vertex.glsl");

/// Returns the global declarations in `code` that have the qualifier `varying` or `direction`, which is "in" or "out".
fn varying_declarations<'a>(code: &'a Code, direction: &'a str) -> impl Iterator<Item = &'a Declaration> {
    let globals = code.tree().globals.iter();
    globals.filter(move |global| global.has_qualifier(code, "varying") || global.has_qualifier(code, direction))
}

/// Returns the variables in `code` that have the qualifier `varying` or `direction`, which is "in" or "out".
fn varyings<'a>(code: &'a Code, direction: &'a str) -> impl Iterator<Item = &'a Variable> {
    varying_declarations(code, direction).flat_map(|declaration| &declaration.variables)
}

/// Returns an error if the `fragment` shader uses a varying that the `vertex` shader does not declare, or uses any
/// varying when there is no vertex shader.
pub fn check_varyings(fragment: &Code, vertex: Option<&Code>, sources: &Sources) -> Result<()> {
    for input in varyings(fragment, "in") {
        if fragment.uses_of(input.name).next().is_none() {
            continue;
        }
        let name = &fragment[input.name];
        let cause = match vertex {
            Some(vertex) if varyings(vertex, "out").any(|output| vertex[output.name].is(&name.text)) => continue,
            Some(_) => "the .vs does not declare it",
            None => "there is no .vs of this file's name beside it",
        };
        let message = format!("`{}` comes from a vertex shader, and {cause}", name.text);
        return Err(sources.error(name.span, message));
    }
    Ok(())
}

/// Merges an ISF effect's `vertex` shader into its `fragment` shader, and returns the combined code. Both must start
/// with the same prelude.
///
/// The varyings become ordinary globals, the two `main` functions become `main_vertex` and `main_fragment`, and a new
/// `main` calls both. Without a vertex shader, only the fragment shader's declarations of varyings are removed.
pub fn merge_stages(fragment: &Code, vertex: Option<&Code>, sources: &Sources) -> Code {
    let fragment = fragment.edited(|edits| {
        for declaration in varying_declarations(fragment, "in") {
            edits.remove(declaration.qualifiers.start..declaration.end + 1);
        }
    });
    let Some(vertex) = vertex else { return fragment };
    let Some(vertex_main) = vertex.definitions("main").next() else {
        return fragment;
    };

    let vertex_part = isolate_vertex_code(vertex, sources);
    let fragment = add_suffix_to_globals(&fragment, |name| fragment[name].is("main"), "_fragment");
    let (prelude, fragment_part) = fragment.split_at(prelude_length(&fragment, sources));
    let moves_vertices = vertex_part.iter().any(|token| token.is("isf_Position"));
    let main = tokenize_as_user_code(&generate_main(vertex, moves_vertices), vertex[vertex_main.name].span);
    Code::new(
        [prelude, &vertex_part[..], fragment_part, &main].concat(),
        Language::Glsl,
    )
}

/// Whether `token` is part of the prelude. A token that one of the prelude's macros expands to in the user's code is
/// not.
fn is_in_prelude(token: &Token, sources: &Sources) -> bool {
    sources[token.expanded_at.unwrap_or(token.span).file].origin == Origin::Generated
}

/// Returns the number of tokens in the prelude at the start of `code`.
fn prelude_length(code: &Code, sources: &Sources) -> usize {
    code.iter().take_while(|token| is_in_prelude(token, sources)).count()
}

/// Prepares the `vertex` shader's code for being placed beside the fragment shader's. Its prelude is removed, its
/// varyings become ordinary globals, and its other global names get the suffix `_vertex` so that they cannot collide.
fn isolate_vertex_code(vertex: &Code, sources: &Sources) -> Code {
    let is_shared_with_fragment = |name: usize| {
        is_in_prelude(&vertex[name], sources) || varyings(vertex, "out").any(|variable| variable.name == name)
    };
    let renamed = add_suffix_to_globals(vertex, |name| !is_shared_with_fragment(name), "_vertex");
    renamed.edited(|edits| {
        edits.remove(0..prelude_length(&renamed, sources));
        for declaration in varying_declarations(&renamed, "out") {
            edits.remove(declaration.qualifiers.clone());
        }
    })
}

/// Returns the GLSL of a `main` that runs the `vertex` shader at the four corners of the canvas, sets each varying to
/// the weighted sum of its four values, and then runs the fragment shader. A `flat` varying keeps the last corner's
/// value.
///
/// If the vertex shader `moves_vertices`, it is first run four more times to find the corners' positions, from which
/// the weights are computed. Pixels outside the moved quad are not shaded.
fn generate_main(vertex: &Code, moves_vertices: bool) -> String {
    let mut declare_sums = String::new();
    let mut accumulate = String::new();
    let mut store_sums = String::new();
    for declaration in varying_declarations(vertex, "out") {
        if declaration.has_qualifier(vertex, "flat") {
            continue;
        }
        let ty = vertex.joined_text(declaration.ty.clone());
        for variable in &declaration.variables {
            let name = vertex.text(variable.name);
            declare_sums += &format!("{ty} {name}_sum{};", vertex.joined_text(variable.brackets.clone()));
            store_sums += &format!("{name} = {name}_sum;");
            let is_array = ty.contains('[') || !variable.brackets.is_empty();
            accumulate += &if is_array {
                format!(
                    "for (int isf_i = 0; isf_i < {name}.length(); isf_i++) {name}_sum[isf_i] += isf_weights[isf_corner] * {name}[isf_i];"
                )
            } else {
                format!("{name}_sum += isf_weights[isf_corner] * {name};")
            };
        }
    }

    let compute_weights;
    let normalized_coord;
    if moves_vertices {
        let find_corners = run_at_corners("isf_corners[isf_corner] = isf_Position;");
        compute_weights = format!("mat4 isf_corners; {find_corners} vec4 isf_weights = isf_movedWeights(isf_corners);");
        normalized_coord = "isf_weights.yz + isf_weights.w";
    } else {
        compute_weights = "vec4 isf_weights = isf_evenWeights();".into();
        normalized_coord = "isf_place";
    }
    format!(
        "void main() {{ {compute_weights} {declare_sums} {} {store_sums} isf_FragNormCoord = {normalized_coord}; \
         if (isf_weights != vec4(0)) main_fragment(); }}",
        run_at_corners(&accumulate)
    )
}

/// Returns GLSL that runs the vertex shader for each of the canvas's four corners, followed each time by `statements`.
fn run_at_corners(statements: &str) -> String {
    (0..4)
        .map(|corner| format!("isf_corner = {corner}; main_vertex(); {statements}"))
        .collect()
}

/// Returns `code` with `suffix` appended to some of its global names, in their declarations and in all their uses.
/// `should_rename` selects the names, and is given the token index of a name's declaration.
fn add_suffix_to_globals(code: &Code, should_rename: impl Fn(usize) -> bool, suffix: &str) -> Code {
    let mut tokens = code.to_vec();
    for (at, _) in code.global_names() {
        if code.symbol_at(at).is_some_and(|symbol| should_rename(symbol.name)) {
            tokens[at].text = format!("{}{suffix}", code.text(at)).into();
        }
    }
    Code::new(tokens, Language::Glsl)
}
