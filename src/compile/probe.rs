//! Hands the value that a line assigns to the glue. It is done on tokens, since only they still tell one assignment
//! from the temporary stores around it. The code leaves the value in `hs_probed` and calls `hs_probe_hit`.

use std::fmt::Write;

use super::assignment::{Assignment, Form};
use super::front::Parsed;
use crate::diagnostic::{Error, Result};
use crate::project::Pass;
use crate::syntax::Language;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::Token;
use crate::syntax::source::{Place, Sources};

/// A stub in the user's module, which the rewrite fills.
pub const HIT: &str = "hs_probe_hit";
/// How a value of one to four components, written `#`, is drawn.
const AS_COLOR: [&str; 4] = ["vec3f(f32(#)), 1.0", "vec2f(#), 0.0, 1.0", "vec3f(#), 1.0", "vec4f(#)"];

pub fn parse(pass: &Pass, line: Place, sources: &Sources) -> Result<Parsed> {
    let Assignment { form, ty } =
        Assignment::on(&pass.code, line).ok_or_else(|| sources.error(line, "this line assigns no value"))?;
    let with =
        |edit: &dyn Fn(&mut Edits)| super::parse(&Pass { code: pass.code.edited(edit), ..pass.clone() }, sources).ok();
    let probed = match pass.language() {
        Language::Glsl => with(&|edits| in_glsl(edits, &pass.code, &form)),
        // WGSL has no overloads. Where the tree does not know the size, each is tried.
        Language::Wgsl => ty.as_vector().map_or(1..=4, |(_, width)| width..=width).find_map(|size| {
            let parsed = with(&|edits| in_wgsl(edits, pass.code.len(), &form, size.into()))?;
            super::front::validate(&parsed.module, &parsed.map, sources).is_ok().then_some(parsed)
        }),
    };
    probed.ok_or_else(|| refusal(pass, &form, sources))
}

fn refusal(pass: &Pass, form: &Form, sources: &Sources) -> Error {
    let at = match form {
        Form::Stores { target, .. } | Form::Returns(target) => target.start,
        Form::Counts { variable, .. } => *variable,
    };
    let message = "a probe draws a number or a vector that need not be constant; probe a line that uses this value";
    let own_fault =
        super::parse(pass, sources).and_then(|parsed| super::front::validate(&parsed.module, &parsed.map, sources));
    own_fault.err().unwrap_or_else(|| sources.error(pass.code[at].place, message))
}

/// `hs_probe` returns its argument, and `hs_watch` returns true.
pub fn glsl_functions() -> String {
    let mut text = format!("vec4 hs_probed; int hs_probed_size; void {HIT}() {{}}\n");
    for (scalar, letter) in [("float", ""), ("int", "i"), ("uint", "u"), ("bool", "b")] {
        for (size, color) in (1..).zip(AS_COLOR) {
            let ty = if size == 1 { scalar.into() } else { format!("{letter}vec{size}") };
            let color = color.replace("f32", "float").replace("f(", "(").replace('#', "v");
            let _ = writeln!(
                text,
                "{ty} hs_probe({ty} v) {{ hs_probed = vec4({color}); hs_probed_size = {size}; {HIT}(); return v; }}"
            );
            let _ = writeln!(text, "bool hs_watch({ty} v) {{ hs_probe(v); return true; }}");
        }
    }
    text
}

fn in_glsl(edits: &mut Edits, tokens: &[Token], form: &Form) {
    match form.clone() {
        Form::Stores { operator, end, .. } if tokens[operator].is("=") => {
            edits.insert(operator + 1, "hs_probe(").insert(end, ")")
        }
        Form::Stores { target, operator, end } if operator + 1 == end => edits
            .remove(operator..end)
            .insert(target.start, "hs_probe(")
            .copy(target.start, operator..end)
            .insert(end, ")"),
        Form::Stores { target, operator, end } => {
            edits.insert(target.start.min(operator), "hs_probe(").insert(end, ")")
        }
        Form::Returns(value) => edits.insert(value.start, "hs_probe((").insert(value.end, "))"),
        Form::Counts { variable, condition: test, .. } => {
            edits.insert(test.start, if test.is_empty() { "(true" } else { "(" }).insert(test.end, ") && hs_watch(");
            edits.copy(test.end, variable..variable + 1).insert(test.end, ")")
        }
    };
}

fn in_wgsl(edits: &mut Edits, end_of_code: usize, form: &Form, size: usize) {
    let color = AS_COLOR[size - 1].replace('#', "hs_value");
    let report = format!("; hs_probed = vec4f({color}); hs_probed_size = {size}; {HIT}();");
    let (at, value, last) = match form.clone() {
        Form::Stores { target, end, .. } => (end + 1, target, "}"),
        Form::Counts { variable, body, .. } => (body + 1, variable..variable + 1, "}"),
        Form::Returns(value) => {
            edits.remove(value.start - 1..value.end + 1);
            (value.end + 1, value, "return hs_value; }")
        }
    };
    edits.insert(at, "{ let hs_value =").copy(at, value).insert(at, &report).insert(at, last);
    edits.insert(
        end_of_code,
        &format!("var<private> hs_probed: vec4f; var<private> hs_probed_size: i32; fn {HIT}() {{}}"),
    );
}
