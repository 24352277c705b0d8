//! Generates the WGSL entry points around a pass's code, which set its built-in variables and call it.

use std::fmt::Write;

use crate::compile::builtins::BuiltinVariable;
use crate::plan::{Binding, uniforms};
use crate::project::Pass;

pub const FRAGMENT_ENTRY: &str = "fs_main";
pub const VERTEX_ENTRY: &str = "vs_main";

/// A vertex shader for a fullscreen triangle, which needs no vertex buffer.
pub const VERTEX_SHADER: &str = "@vertex
fn vs_main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}
";

/// A built-in variable, such as `iTime`, with the value that the entry point gives it.
pub struct Assignment<'a> {
    pub variable: &'a BuiltinVariable,
    /// A WGSL expression. For an array, `#` stands for the index of the element.
    pub value: String,
}

/// Returns the WGSL entry point for the web player, which sets the built-in `variables`. The player has the same
/// uniform block as the native renderer, and also draws the bottom row first.
pub fn player_entry(pass: &Pass, variables: &[&BuiltinVariable]) -> String {
    let assignments: Vec<_> = variables
        .iter()
        .map(|&variable| Assignment {
            variable,
            value: variable.value.into(),
        })
        .collect();
    let uniforms = Binding::Uniforms.wgsl_declaration() + uniforms::WGSL;
    uniforms + &linkable_entry(pass, &assignments, "position.xy", "hs_color")
}

/// Returns a WGSL fragment entry point that calls the stub `hs_main`, which linking replaces with the pass's code, and
/// then returns the expression `color`. The other arguments are those of [`fragment_entry`].
pub fn linkable_entry(pass: &Pass, assignments: &[Assignment], pixel: &str, color: &str) -> String {
    let stub = "var<private> hs_color: vec4f;\nfn hs_main() {}\n";
    stub.to_owned() + &fragment_entry(pass, assignments, pixel, &format!("hs_main();\n    return {color};"))
}

/// Returns WGSL that declares the built-in variables in `assignments`, followed by a fragment entry point. That
/// computes the pixel position from the expression `pixel`, assigns each variable its value, and ends with the
/// statements `body`.
pub fn fragment_entry(pass: &Pass, assignments: &[Assignment], pixel: &str, body: &str) -> String {
    let mut text = String::new();
    for assignment in assignments {
        text += &assignment.variable.wgsl_declaration(pass);
    }
    let _ = writeln!(
        text,
        "\n@fragment\nfn {FRAGMENT_ENTRY}(@builtin(position) position: vec4f) -> @location(0) vec4f {{"
    );
    let _ = writeln!(text, "    let pixel = {pixel};");
    for Assignment { variable, value } in assignments {
        let name = variable.name;
        match variable.array_length(pass) {
            Some(length) => {
                for index in 0..length {
                    let _ = writeln!(
                        text,
                        "    {name}[{index}] = {};",
                        value.replace('#', &index.to_string())
                    );
                }
            }
            None => text += &format!("    {name} = {value};\n"),
        }
    }
    text + "    " + body + "\n}\n"
}
