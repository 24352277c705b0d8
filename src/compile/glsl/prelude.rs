//! The GLSL that stands before and after the user's.

use std::collections::HashSet;
use std::fmt::Write;

use crate::compile::builtins::BUILTIN_VARIABLES;
use crate::media::Shape;
use crate::plan::Binding;
use crate::project::{Pass, Role};
use crate::syntax::edits::Edits;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::tree::Declaration;
use crate::syntax::{Code, GlslProfile, Language};

/// The nearest to the browser's GLSL that glslang turns into SPIR-V.
const ES: &str = "#version 310 es\n#extension GL_EXT_shader_non_constant_global_initializers : enable\n";
/// It allows overloads of built-in functions, but also conversions that a browser would refuse.
const ES_WITH_OVERLOADS: &str = "#version 450\n";
/// For files that were written for desktop OpenGL. Like its drivers, this version allows a spare `;` between functions.
const DESKTOP: &str = "#version 460\n";
/// It tells glslang the stage. The real size is the glue's.
pub const COMPUTE: &str = "layout(local_size_x = 1) in;\n";
const HEADER: &str = "precision highp float; precision highp int;
precision highp sampler2D; precision highp samplerCube; precision highp sampler3D;
vec4 hs_color, hs_unused; int hs_failed;
";

/// Built-in functions that we supply ourselves, under the prefix `hs_`.
const REPLACEMENTS: [(&str, &str); 4] = [
    // naga's Metal and HLSL writers have no inverse.
    ("inverse", include_str!("functions/inverse.glsl")),
    // naga does not read modf.
    ("modf", include_str!("functions/modf.glsl")),
    // Outside the texture, a browser reads zero; wgpu may read the edge.
    ("texelFetch", include_str!("functions/texel_fetch.glsl")),
    ("st_assert", include_str!("functions/assert.glsl")),
];

/// Desktop GLSL's functions that we supply in the same way. They are written with the specification's generic types.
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
/// What `genFType`, `genIType` and `genUType` stand for, at each width.
const GENERIC_TYPES: [[&str; 3]; 4] = [
    ["float", "int", "uint"],
    ["vec2", "ivec2", "uvec2"],
    ["vec3", "ivec3", "uvec3"],
    ["vec4", "ivec4", "uvec4"],
];

pub fn replaces(function: &str) -> bool {
    REPLACEMENTS.iter().any(|(name, _)| *name == function)
}

/// Like [`replaces`], for the functions that only desktop GLSL has.
pub fn replaces_in_desktop(function: &str) -> bool {
    DESKTOP_REPLACEMENTS.iter().any(|(names, _)| names.contains(&function))
}

/// Returns the definitions in `generic` once for scalars and once for each width of vector.
fn for_each_width(generic: &str) -> String {
    let mut text = String::new();
    for [float, int, uint] in GENERIC_TYPES {
        text += &generic
            .replace("genFType", float)
            .replace("genIType", int)
            .replace("genUType", uint);
    }
    text
}

/// Declares what `tokens` mention.
pub fn text(tokens: &[Token], pass: &Pass, is_desktop: bool) -> String {
    let mentioned: HashSet<&str> = tokens
        .iter()
        .filter(|token| token.is_word())
        .map(|token| &*token.text)
        .collect();
    let version = match pass.version {
        Some(GlslProfile::Desktop) => DESKTOP,
        _ if is_desktop => ES_WITH_OVERLOADS,
        _ => ES,
    };
    let mut text = [version, HEADER].concat();
    if pass.role == Role::Compute {
        text += COMPUTE;
    }
    for variable in BUILTIN_VARIABLES
        .iter()
        .filter(|variable| mentioned.contains(variable.name))
    {
        let brackets = variable
            .array_length(pass)
            .map(|length| format!("[{length}]"))
            .unwrap_or_default();
        let _ = writeln!(text, "{} {}{brackets};", variable.glsl, variable.name);
    }
    for (index, shape) in pass
        .channel_shapes()
        .filter(|(index, _)| mentioned.contains(&*format!("iChannel{index}")))
    {
        let ty = match shape {
            Shape::Flat => "sampler2D",
            Shape::Cube => "samplerCube",
            Shape::Volume => "sampler3D",
        };
        let _ = writeln!(
            text,
            "layout(binding = {}) uniform {ty} iChannel{index};",
            Binding::channel_number(index)
        );
    }
    text.extend(
        REPLACEMENTS
            .iter()
            .filter(|(name, _)| mentioned.contains(&*format!("hs_{name}")))
            .map(|(_, code)| *code),
    );
    for (names, generic) in DESKTOP_REPLACEMENTS {
        if names.iter().any(|name| mentioned.contains(&*format!("hs_{name}"))) {
            text += &for_each_width(generic);
        }
    }

    if ["hs_probe", "hs_watch", crate::compile::probe_edits::HIT_FUNCTION]
        .iter()
        .any(|name| mentioned.contains(name))
    {
        text += &crate::compile::probe_edits::glsl_functions();
    }
    text
}

/// `main`, placed at the entry point's name so that a wrong signature is reported there.
pub fn entry_point(tokens: &Code, role: Role) -> Vec<Token> {
    let name = role.entry_point();
    let Some(definition) = tokens.definitions(name).next_back() else {
        return Vec::new();
    };
    let has_asserts = role == Role::Image && tokens.free_names().any(|at| tokens[at].is("st_assert"));
    let arguments = match role {
        Role::Image | Role::Buffer if tokens.iter().any(|token| token.generated && token.is("hs_color")) => {
            "hs_unused, hs_FragCoord.xy"
        }
        Role::Image | Role::Buffer => "hs_color, hs_FragCoord.xy",
        Role::Compute => "",
        Role::Cube => "hs_color, hs_FragCoord.xy, vec3(0), hs_direction",
        Role::Sound if tokens.definitions(name).all(|one| one.parameters.len() == 1) => "hs_seconds",
        Role::Sound => "hs_sample, hs_seconds",
    };
    let result = if role == Role::Sound { "hs_color.xy =" } else { "" };
    let finish = if has_asserts {
        "if (hs_failed > 0) hs_color = vec4(hs_failed == 1 || hs_failed == 4, hs_failed == 2 || hs_failed == 4, hs_failed == 3, 1);"
    } else {
        ""
    };
    let main = format!("void main() {{ {result} {name}({arguments}); {finish} }}");

    tokenize_generated(&main, Language::Glsl, tokens[definition.name].span)
}

/// Each storage buffer stands in the code as a plain array.
pub fn wrap_storage(code: &Code, edits: &mut Edits, pass: &Pass) {
    for (slot, storage) in pass.storages.iter().enumerate() {
        let declares_it = |global: &&Declaration| global.variables.iter().any(|one| code[one.name].is(&storage.name));
        if let Some(global) = code.tree().globals.iter().find(declares_it) {
            let head = format!(
                "layout(std430, binding = {}) buffer hs_storage{slot} {{",
                Binding::storage_number(slot)
            );
            edits.insert(global.qualifiers.start, &head).insert(global.end, "; }");
        }
    }
}

/// The site declares the entry point first, so code may call it before its definition.
pub fn declare_entry_point(code: &Code, edits: &mut Edits, role: Role) {
    if code.free_names().any(|at| code[at].is(role.entry_point())) {
        edits.insert(0, &format!("{};", role.signature(Language::Glsl)));
    }
}
