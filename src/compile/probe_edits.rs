//! Puts the values of a probed line into variables, and marks the place with a call. It is done on tokens, since only
//! they still tell one assignment from the temporary stores around it. `instrument::probe` does the rest.

use std::ops::Range;

use super::frontend::ParsedPass;
use super::probe_target::{Form, ProbeTarget};
use crate::diagnostic::Result;
use crate::project::Pass;
use crate::syntax::edits::Edits;
use crate::syntax::source::{SourceSpan, Sources};
use crate::syntax::types::{BaseType, Type};
use crate::syntax::{Code, Language};

/// The function whose call marks the place.
pub const HIT_FUNCTION: &str = "hs_probe_hit";
/// With a number after it, the name of each variable.
pub const VALUE_PREFIX: &str = "hs_value";

pub fn parse(pass: &Pass, line: SourceSpan, sources: &Sources) -> Result<ParsedPass> {
    let refusal = || {
        sources.error(
            line,
            "cannot probe this value, which has to be a constant or has a local type; probe a line that uses it",
        )
    };
    let (code, probed) = (&pass.code, ProbeTarget::find(&pass.code, line).ok_or_else(refusal)?);
    let edited = code.edited(|edits| match pass.language() {
        Language::Glsl => in_glsl(edits, code, &probed),
        Language::Wgsl => in_wgsl(edits, code, &probed.form),
    });
    let valid = |pass: &Pass| {
        let parsed = super::parse(pass, sources)?;
        super::frontend::validate(&parsed.module, &parsed.map, sources).map(|_| parsed)
    };
    valid(&Pass {
        code: edited,
        ..pass.clone()
    })
    .map_err(|_| valid(pass).err().unwrap_or_else(refusal))
}

/// `hs_probe` returns its argument, and `hs_watch` returns true. `#` stands for the type.
fn glsl_overloads() -> String {
    format!(
        "# hs_probe(# v) {{ # {VALUE_PREFIX}0 = v; {HIT_FUNCTION}(); return v; }} bool hs_watch(# v) {{ hs_probe(v); return true; }}\n"
    )
}

pub fn glsl_functions() -> String {
    let mut types = ["float", "int", "uint", "bool"].map(String::from).to_vec();
    for size in 2..=4 {
        types.extend(["vec", "ivec", "uvec", "bvec", "mat2x", "mat3x", "mat4x"].map(|kind| format!("{kind}{size}")));
    }
    types.iter().fold(format!("void {HIT_FUNCTION}() {{}}\n"), |text, ty| {
        text + &glsl_overloads().replace('#', ty)
    })
}

/// Inserts `text`, with the name of `ty` for each `#`. That of a struct is the user's own token.
fn insert_with_type(edits: &mut Edits, code: &Code, at: usize, text: &str, ty: Type) {
    for (index, part) in text.split('#').enumerate() {
        match ty.base {
            _ if index == 0 => &mut *edits,
            BaseType::Struct(index) => {
                edits.insert_copy(at, code.tree().structs[index].name.map_or(0..0, |name| name..name + 1))
            }
            base => edits.insert(at, &code.type_name(base.into())),
        }
        .insert(at, part);
    }
}

fn in_glsl(edits: &mut Edits, code: &Code, ProbeTarget { form, ty, at }: &ProbeTarget) {
    if let (BaseType::Struct(_), Some(function)) = (ty.base, code.tree().enclosing_function(*at)) {
        insert_with_type(edits, code, function.tokens.start, &glsl_overloads(), *ty);
    }
    match form.clone() {
        Form::Stores { operator, end, .. } if code[operator].is("=") => {
            edits.insert(operator + 1, "hs_probe(").insert(end, ")")
        }
        Form::Stores { target, operator, end } if operator + 1 == end => edits
            .remove(operator..end)
            .insert(target.start, "hs_probe(")
            .insert_copy(target.start, operator..end)
            .insert(end, ")"),
        Form::Stores { target, operator, end } => {
            edits.insert(target.start.min(operator), "hs_probe(").insert(end, ")")
        }
        Form::Returns(value) | Form::Tests(value) => edits.insert(value.start, "hs_probe((").insert(value.end, "))"),
        Form::Counts {
            variable,
            condition: test,
            ..
        } => {
            edits
                .insert(test.start, if test.is_empty() { "(true" } else { "(" })
                .insert(test.end, ") && hs_watch(");
            edits
                .insert_copy(test.end, variable..variable + 1)
                .insert(test.end, ")")
        }
        Form::Shows { after, values } => {
            // It may be all that an `if` runs.
            let is_statement = !after.is_empty();
            edits
                .insert(after.start, if is_statement { "{" } else { "" })
                .insert(after.end, "{");
            for (index, (value, ty)) in values.into_iter().enumerate() {
                insert_with_type(edits, code, after.end, &format!("# {VALUE_PREFIX}{index}"), ty);
                if ty.array_depth > 0 {
                    edits
                        .insert(after.end, "[")
                        .insert_copy(after.end, value.clone())
                        .insert(after.end, ".length()]");
                }
                edits
                    .insert(after.end, "=")
                    .insert_copy(after.end, value)
                    .insert(after.end, ";");
            }
            edits.insert(
                after.end,
                &format!("{HIT_FUNCTION}(); }} {}", if is_statement { "}" } else { "" }),
            )
        }
    };
}

fn in_wgsl(edits: &mut Edits, code: &Code, form: &Form) {
    let show = |edits: &mut Edits, at: usize, values: &[(Range<usize>, Type)]| {
        edits.insert(at, "{");
        for (index, (value, ty)) in values.iter().enumerate() {
            let star = if ty.is_pointer { "*" } else { "" };
            edits
                .insert(at, &format!("var {VALUE_PREFIX}{index} = {star}"))
                .insert_copy(at, value.clone())
                .insert(at, ";");
        }
        edits.insert(at, &format!("{HIT_FUNCTION}(); }}"));
    };
    match form.clone() {
        Form::Stores { target, end, .. } => show(edits, end + 1, &[(target, Type::UNKNOWN)]),
        Form::Counts { variable, body, .. } => show(edits, body + 1, &[(variable..variable + 1, Type::UNKNOWN)]),
        Form::Shows { after, values } => show(edits, after.end, &values),
        Form::Tests(condition) => drop(edits.insert(condition.start, "hs_probe(").insert(condition.end, ")")),
        Form::Returns(value) => {
            let result = code
                .tree()
                .enclosing_function(value.start)
                .map_or(0..0, |function| function.result.clone());
            edits
                .remove(value.start - 1..value.start)
                .insert(value.start, &format!("{{ var {VALUE_PREFIX}0:"));
            edits.insert_copy(value.start, result).insert(value.start, "=");
            edits.insert(value.end + 1, &format!("{HIT_FUNCTION}(); return {VALUE_PREFIX}0; }}"));
        }
    }
    let functions = format!(
        "fn {HIT_FUNCTION}() {{}} fn hs_probe(v: bool) -> bool {{ var {VALUE_PREFIX}0 = v; {HIT_FUNCTION}(); return v; }}"
    );
    edits.insert(code.len(), &functions);
}
