//! The WGSL round a pass's code: what fills its variables, and the entry points.

use std::fmt::Write;

use crate::compile::builtins::BuiltinVariable;
use crate::plan::{Binding, uniforms};
use crate::project::Pass;

pub const FRAGMENT_ENTRY: &str = "fs_main";
pub const VERTEX_ENTRY: &str = "vs_main";

/// Three vertices with no buffer, which cover the target.
pub const VERTEX_SHADER: &str = "@vertex
fn vs_main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}
";

/// The player has the renderer's own uniforms, and draws the bottom row first as that does.
pub fn player(pass: &Pass, variables: &[&BuiltinVariable]) -> String {
    let values: Vec<_> = variables.iter().map(|&variable| (variable, variable.value)).collect();
    let uniforms = Binding::Uniforms.wgsl_declaration() + uniforms::WGSL;
    uniforms + &linked_entry(pass, &values, "position.xy", "hs_color")
}

/// An entry point that runs the stub which `link` replaces. The rest is as for [`fragment_entry`].
pub fn linked_entry(pass: &Pass, values: &[(&BuiltinVariable, &str)], pixel: &str, color: &str) -> String {
    let stub = "var<private> hs_color: vec4f;\nfn hs_main() {}\n";
    stub.to_owned() + &fragment_entry(pass, values, pixel, &format!("hs_main();\n    return {color};"))
}

/// Declares each variable, and an entry point that works out `pixel`, gives them their values and ends in `rest`.
pub fn fragment_entry(pass: &Pass, values: &[(&BuiltinVariable, &str)], pixel: &str, rest: &str) -> String {
    let mut text: String = values
        .iter()
        .map(|(variable, _)| variable.wgsl_declaration(pass))
        .collect();
    let _ = writeln!(
        text,
        "\n@fragment\nfn {FRAGMENT_ENTRY}(@builtin(position) position: vec4f) -> @location(0) vec4f {{"
    );
    let _ = writeln!(text, "    let pixel = {pixel};");
    for (variable, value) in values {
        let name = variable.name;
        match variable.array_length(pass) {
            Some(length) => {
                let element = |index: usize| format!("    {name}[#] = {value};\n").replace('#', &index.to_string());
                text.extend((0..length).map(element));
            }
            None => text += &format!("    {name} = {value};\n"),
        }
    }
    text + "    " + rest + "\n}\n"
}
