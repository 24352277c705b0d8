//! Edits a pass so that it copies the values of a probed line into variables, and then calls a marker function.
//!
//! This works on tokens, because in naga's IR an assignment cannot be distinguished from the temporary stores around
//! it. `instrument::probe` later replaces the marker call with code that reports the variables.

use std::ops::Range;

use super::probe_target::{ProbeKind, ProbeTarget, ProbedValue};
use crate::project::Pass;
use crate::syntax::edits::Edits;
use crate::syntax::source::SourceSpan;
use crate::syntax::types::{BaseType, Type};
use crate::syntax::{Code, Language};

/// The name of the marker function, which is called each time that the probed values are available.
pub const HIT_FUNCTION: &str = "hs_probe_hit";
/// The variables that hold the probed values have this name followed by a number.
pub const VALUE_PREFIX: &str = "hs_value";

/// Returns the code of `pass` with a probe of the source line `line`, or `None` if that line has nothing to probe.
pub fn insert_probe(pass: &Pass, line: SourceSpan) -> Option<Code> {
    let code = &pass.code;
    let target = ProbeTarget::find(code, line)?;
    Some(code.edited(|edits| match pass.language() {
        Language::Glsl => insert_glsl_probe(edits, code, &target),
        Language::Wgsl => insert_wgsl_probe(edits, code, &target.kind),
    }))
}

/// Returns GLSL definitions of the two functions that capture a value, with `#` in place of its type. `hs_probe`
/// returns its argument, and `hs_watch` returns true.
fn glsl_overload_template() -> String {
    format!(
        "# hs_probe(# v) {{ # {VALUE_PREFIX}0 = v; {HIT_FUNCTION}(); return v; }} \
         bool hs_watch(# v) {{ hs_probe(v); return true; }}\n"
    )
}

/// Returns the GLSL functions that probed code calls: the marker function, and the overloads of `hs_probe` and
/// `hs_watch` for every scalar, vector and matrix type.
pub fn glsl_functions() -> String {
    let mut types = ["float", "int", "uint", "bool"].map(String::from).to_vec();
    for size in 2..=4 {
        for prefix in ["vec", "ivec", "uvec", "bvec", "mat2x", "mat3x", "mat4x"] {
            types.push(format!("{prefix}{size}"));
        }
    }
    let template = glsl_overload_template();
    let mut text = format!("void {HIT_FUNCTION}() {{}}\n");
    for ty in &types {
        text += &template.replace('#', ty);
    }
    text
}

/// Inserts `template` before the token `at`, with each `#` replaced by the name of `ty` without array brackets.
fn insert_with_type(edits: &mut Edits, code: &Code, at: usize, template: &str, ty: Type) {
    for (index, part) in template.split('#').enumerate() {
        if index > 0 {
            insert_base_type(edits, code, at, ty.base);
        }
        edits.insert(at, part);
    }
}

/// Inserts the name of the type `base` before the token `at`. A struct's name is copied from the user's own token, so
/// that it is renamed along with the struct.
fn insert_base_type(edits: &mut Edits, code: &Code, at: usize, base: BaseType) {
    if let BaseType::Struct(index) = base {
        let name = code.tree().structs[index].name;
        edits.insert_copy(at, name.map_or(0..0, |name| name..name + 1));
    } else {
        edits.insert(at, &code.type_name(base.into()));
    }
}

/// Adds the edits that probe `target` in GLSL. Most values are wrapped in a call of `hs_probe`.
fn insert_glsl_probe(edits: &mut Edits, code: &Code, target: &ProbeTarget) {
    // The prelude has no overloads for the user's structs.
    if matches!(target.ty.base, BaseType::Struct(_))
        && let Some(function) = code.tree().enclosing_function(target.position)
    {
        insert_with_type(edits, code, function.tokens.start, &glsl_overload_template(), target.ty);
    }
    match target.kind.clone() {
        // `x = value` becomes `x = hs_probe(value)`.
        ProbeKind::Assignment { operator, end, .. } if code[operator].is("=") => {
            edits.insert(operator + 1, "hs_probe(");
            edits.insert(end, ")");
        }
        // `x++` becomes `hs_probe(++x)`, which shows the new value.
        ProbeKind::Assignment { target, operator, end } if operator + 1 == end => {
            edits.remove(operator..end);
            edits.insert(target.start, "hs_probe(");
            edits.insert_copy(target.start, operator..end);
            edits.insert(end, ")");
        }
        // `x += value` and `++x` are wrapped as a whole.
        ProbeKind::Assignment { target, operator, end } => {
            edits.insert(target.start.min(operator), "hs_probe(");
            edits.insert(end, ")");
        }
        ProbeKind::Return(value) | ProbeKind::Condition(value) => {
            edits.insert(value.start, "hs_probe((");
            edits.insert(value.end, "))");
        }
        // The loop's condition becomes `(condition) && hs_watch(variable)`.
        ProbeKind::LoopCounter {
            variable, condition, ..
        } => {
            edits.insert(condition.start, if condition.is_empty() { "(true" } else { "(" });
            edits.insert(condition.end, ") && hs_watch(");
            edits.insert_copy(condition.end, variable..variable + 1);
            edits.insert(condition.end, ")");
        }
        ProbeKind::Variables { after, values } => insert_glsl_capture(edits, code, after, &values),
    }
}

/// Inserts a GLSL block that copies `values` into the probe's variables and calls the marker function. The block goes
/// after the statement with the tokens `after`, or at that position if the range is empty.
fn insert_glsl_capture(edits: &mut Edits, code: &Code, after: Range<usize>, values: &[ProbedValue]) {
    // The statement may be the whole body of an `if`, so it needs braces around both itself and the new block.
    let needs_braces = !after.is_empty();
    if needs_braces {
        edits.insert(after.start, "{");
    }
    let at = after.end;
    edits.insert(at, "{");
    for (index, value) in values.iter().enumerate() {
        insert_with_type(edits, code, at, &format!("# {VALUE_PREFIX}{index}"), value.ty);
        if value.ty.array_depth > 0 {
            edits.insert(at, "[");
            edits.insert_copy(at, value.tokens.clone());
            edits.insert(at, ".length()]");
        }
        edits.insert(at, "=");
        edits.insert_copy(at, value.tokens.clone());
        edits.insert(at, ";");
    }
    edits.insert(at, &format!("{HIT_FUNCTION}(); }}"));
    if needs_braces {
        edits.insert(at, "}");
    }
}

/// Adds the edits for a probe in WGSL. The language has no overloads, so values are copied in a block of their own.
/// Only conditions, which are always `bool`, are wrapped in a call of `hs_probe`.
fn insert_wgsl_probe(edits: &mut Edits, code: &Code, kind: &ProbeKind) {
    let untyped = |tokens| ProbedValue {
        tokens,
        ty: Type::UNKNOWN,
    };
    match kind.clone() {
        ProbeKind::Assignment { target, end, .. } => insert_wgsl_capture(edits, end + 1, &[untyped(target)]),
        ProbeKind::LoopCounter { variable, body, .. } => {
            insert_wgsl_capture(edits, body + 1, &[untyped(variable..variable + 1)]);
        }
        ProbeKind::Variables { after, values } => insert_wgsl_capture(edits, after.end, &values),
        ProbeKind::Condition(condition) => {
            edits.insert(condition.start, "hs_probe(");
            edits.insert(condition.end, ")");
        }
        // `return value;` becomes `{ var hs_value0: TYPE = value; hs_probe_hit(); return hs_value0; }`.
        ProbeKind::Return(value) => {
            let function = code.tree().enclosing_function(value.start);
            let return_type = function.map_or(0..0, |function| function.result.clone());
            edits.remove(value.start - 1..value.start);
            edits.insert(value.start, &format!("{{ var {VALUE_PREFIX}0:"));
            edits.insert_copy(value.start, return_type);
            edits.insert(value.start, "=");
            edits.insert(value.end + 1, &format!("{HIT_FUNCTION}(); return {VALUE_PREFIX}0; }}"));
        }
    }
    let functions = format!(
        "fn {HIT_FUNCTION}() {{}} \
         fn hs_probe(v: bool) -> bool {{ var {VALUE_PREFIX}0 = v; {HIT_FUNCTION}(); return v; }}"
    );
    edits.insert(code.len(), &functions);
}

/// Inserts a WGSL block before the token `at` that copies `values` into the probe's variables, dereferencing pointers,
/// and then calls the marker function.
fn insert_wgsl_capture(edits: &mut Edits, at: usize, values: &[ProbedValue]) {
    edits.insert(at, "{");
    for (index, value) in values.iter().enumerate() {
        let dereference = if value.ty.is_pointer { "*" } else { "" };
        edits.insert(at, &format!("var {VALUE_PREFIX}{index} = {dereference}"));
        edits.insert_copy(at, value.tokens.clone());
        edits.insert(at, ";");
    }
    edits.insert(at, &format!("{HIT_FUNCTION}(); }}"));
}
