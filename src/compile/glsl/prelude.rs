//! Generates the GLSL around the user's code: the declarations before it, and the `main` function after it.

use std::collections::HashSet;
use std::fmt::Write;

use super::glslang::COMPUTE_MARKER;
use crate::compile::builtins::BUILTIN_VARIABLES;
use crate::compile::probe_edits;
use crate::media::Shape;
use crate::plan::Binding;
use crate::project::{Pass, Role};
use crate::syntax::edits::Edits;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::tree::Declaration;
use crate::syntax::{Code, GlslProfile, Language};

/// The version closest to a browser's GLSL that glslang can compile to SPIR-V.
const ES: &str = "#version 310 es\n#extension GL_EXT_shader_non_constant_global_initializers : enable\n";
/// The version for browser shaders that overload built-in functions. It also allows implicit conversions that a browser
/// would reject.
const ES_WITH_OVERLOADS: &str = "#version 450\n";
/// The version for files that were written for desktop OpenGL. Like desktop drivers, it allows a stray `;` between
/// functions.
const DESKTOP: &str = "#version 460\n";
const HEADER: &str = "precision highp float; precision highp int;
precision highp sampler2D; precision highp samplerCube; precision highp sampler3D;
vec4 hs_color, hs_unused; int hs_failed;
";
/// The statement that colours a pixel red, green, blue or yellow if a call of Shadertoy's `st_assert` has failed in it.
const SHOW_FAILED_ASSERT: &str = "if (hs_failed > 0) \
    hs_color = vec4(hs_failed == 1 || hs_failed == 4, hs_failed == 2 || hs_failed == 4, hs_failed == 3, 1);";

/// Built-in functions that we supply ourselves, under the prefix `hs_`.
const REPLACEMENTS: [(&str, &str); 4] = [
    // naga's Metal and HLSL writers have no inverse.
    ("inverse", include_str!("functions/inverse.glsl")),
    // naga does not read modf.
    ("modf", include_str!("functions/modf.glsl")),
    // Outside the texture, a browser reads zero, whereas wgpu may read the edge.
    ("texelFetch", include_str!("functions/texel_fetch.glsl")),
    ("st_assert", include_str!("functions/assert.glsl")),
];

/// Built-in functions of desktop GLSL that we supply ourselves. They are written with the specification's generic
/// types.
const DESKTOP_REPLACEMENTS: [(&[&str], &str); 7] = [
    // naga gives these the type of their argument, where GLSL's result is always signed.
    (&["bitCount"], include_str!("functions/bit_count.glsl")),
    (&["findLSB"], include_str!("functions/find_lsb.glsl")),
    (&["findMSB"], include_str!("functions/find_msb.glsl")),
    // naga does not read the instructions that have two results.
    (&["uaddCarry"], include_str!("functions/add_carry.glsl")),
    (&["usubBorrow"], include_str!("functions/sub_borrow.glsl")),
    (
        &["umulExtended", "imulExtended"],
        include_str!("functions/mul_extended.glsl"),
    ),
    (&["frexp"], include_str!("functions/frexp.glsl")),
];
/// The types that replace `genFType`, `genIType` and `genUType`, for one to four components.
const GENERIC_TYPES: [[&str; 3]; 4] = [
    ["float", "int", "uint"],
    ["vec2", "ivec2", "uvec2"],
    ["vec3", "ivec3", "uvec3"],
    ["vec4", "ivec4", "uvec4"],
];

/// Returns whether calls of the built-in `function` go to our own implementation, which is named `hs_FUNCTION`.
pub fn replaces(function: &str) -> bool {
    REPLACEMENTS.iter().any(|(name, _)| *name == function)
}

/// Returns whether `function` is built into desktop GLSL only, and its calls go to our own implementation.
pub fn replaces_in_desktop(function: &str) -> bool {
    DESKTOP_REPLACEMENTS.iter().any(|(names, _)| names.contains(&function))
}

/// Returns the definitions in `generic` once for scalars and once for each width of vector.
fn instantiate_generic_types(generic: &str) -> String {
    let mut text = String::new();
    for [float, int, uint] in GENERIC_TYPES {
        text += &generic
            .replace("genFType", float)
            .replace("genIType", int)
            .replace("genUType", uint);
    }
    text
}

/// Returns whether `name` is a variable that halfshade declares for `pass`: a built-in variable or one of its channels.
pub fn is_supplied_variable(name: &str, pass: &Pass) -> bool {
    if let Some(number) = name.strip_prefix("iChannel")
        && pass.channel_shapes().any(|(index, _)| number == index.to_string())
    {
        return true;
    }
    BUILTIN_VARIABLES.iter().any(|variable| variable.name == name)
}

/// Returns the GLSL that goes before `tokens`: the `#version` line, and declarations of the built-in variables,
/// channels and helper functions that the tokens mention. `needs_desktop` is whether the code must be compiled as
/// desktop GLSL.
pub fn declarations(tokens: &[Token], pass: &Pass, needs_desktop: bool) -> String {
    let mentioned: HashSet<&str> = tokens
        .iter()
        .filter(|token| token.is_word())
        .map(|token| &*token.text)
        .collect();
    let version = match pass.version {
        Some(GlslProfile::Desktop) => DESKTOP,
        _ if needs_desktop => ES_WITH_OVERLOADS,
        _ => ES,
    };
    let mut text = [version, HEADER].concat();
    if pass.role == Role::Compute {
        text += COMPUTE_MARKER;
    }
    write_variables(&mut text, &mentioned, pass);
    write_helper_functions(&mut text, &mentioned);
    text
}

/// Appends GLSL declarations to `text` for the built-in variables and the channels of `pass` whose names are
/// `mentioned`.
fn write_variables(text: &mut String, mentioned: &HashSet<&str>, pass: &Pass) {
    for variable in &BUILTIN_VARIABLES {
        if !mentioned.contains(variable.name) {
            continue;
        }
        let brackets = match variable.array_length(pass) {
            Some(length) => format!("[{length}]"),
            None => String::new(),
        };
        let _ = writeln!(text, "{} {}{brackets};", variable.glsl, variable.name);
    }
    for (index, shape) in pass.channel_shapes() {
        let name = format!("iChannel{index}");
        if !mentioned.contains(name.as_str()) {
            continue;
        }
        let ty = match shape {
            Shape::Flat => "sampler2D",
            Shape::Cube => "samplerCube",
            Shape::Volume => "sampler3D",
        };
        let binding = Binding::channel_number(index);
        let _ = writeln!(text, "layout(binding = {binding}) uniform {ty} {name};");
    }
}

/// Appends to `text` the definitions of our own GLSL functions whose names are `mentioned`: the replacements for
/// built-in functions, and the functions that a probe calls.
fn write_helper_functions(text: &mut String, mentioned: &HashSet<&str>) {
    let is_called = |name: &str| mentioned.contains(format!("hs_{name}").as_str());
    for (name, definition) in REPLACEMENTS {
        if is_called(name) {
            *text += definition;
        }
    }
    for (names, generic_definition) in DESKTOP_REPLACEMENTS {
        if names.iter().copied().any(is_called) {
            *text += &instantiate_generic_types(generic_definition);
        }
    }
    let probe_functions = ["hs_probe", "hs_watch", probe_edits::HIT_FUNCTION];
    if probe_functions.iter().any(|name| mentioned.contains(name)) {
        *text += &probe_edits::glsl_functions();
    }
}

/// Returns the tokens of a `main` function that calls the user's entry point for `role`, such as `mainImage`. Returns
/// no tokens if `code` does not define that entry point.
///
/// The tokens have the source location of the entry point's name, so that a wrong signature is reported there.
pub fn main_function(code: &Code, role: Role) -> Vec<Token> {
    let name = role.entry_point();
    let Some(definition) = code.definitions(name).next_back() else {
        return Vec::new();
    };
    let arguments = match role {
        // A shader that uses `gl_FragColor` has been rewritten to write `hs_color` directly.
        Role::Image | Role::Buffer if code.iter().any(|token| token.generated && token.is("hs_color")) => {
            "hs_unused, hs_FragCoord.xy"
        }
        Role::Image | Role::Buffer => "hs_color, hs_FragCoord.xy",
        Role::Compute => "",
        Role::Cube => "hs_color, hs_FragCoord.xy, vec3(0), hs_direction",
        // The older form of `mainSound` takes only the time.
        Role::Sound if code.definitions(name).all(|function| function.parameters.len() == 1) => "hs_seconds",
        Role::Sound => "hs_sample, hs_seconds",
    };
    let store_result = if role == Role::Sound { "hs_color.xy =" } else { "" };
    let has_asserts = role == Role::Image && code.free_names().any(|at| code[at].is("st_assert"));
    let show_failed_assert = if has_asserts { SHOW_FAILED_ASSERT } else { "" };
    let main = format!("void main() {{ {store_result} {name}({arguments}); {show_failed_assert} }}");

    tokenize_generated(&main, Language::Glsl, code[definition.name].span)
}

/// Wraps the declaration of each storage buffer of `pass`, which is a plain global array in `code`, in a `buffer` block
/// with the right binding.
pub fn wrap_storage_in_blocks(code: &Code, edits: &mut Edits, pass: &Pass) {
    for (slot, storage) in pass.storages.iter().enumerate() {
        let declares_storage = |declaration: &&Declaration| {
            let mut variables = declaration.variables.iter();
            variables.any(|variable| code[variable.name].is(&storage.name))
        };
        if let Some(declaration) = code.tree().globals.iter().find(declares_storage) {
            let binding = Binding::storage_number(slot);
            let block_start = format!("layout(std430, binding = {binding}) buffer hs_storage{slot} {{");
            edits.insert(declaration.qualifiers.start, &block_start);
            edits.insert(declaration.end, "; }");
        }
    }
}

/// Inserts a prototype of the entry point at the start if `code` calls it before defining it. Shadertoy allows such a
/// call, because its own wrapper declares the entry point first.
pub fn declare_entry_point(code: &Code, edits: &mut Edits, role: Role) {
    if code.free_names().any(|at| code[at].is(role.entry_point())) {
        edits.insert(0, &format!("{};", role.signature(Language::Glsl)));
    }
}
