//! Handles the constant expressions that glslang evaluates differently from a browser. glslang can fold fewer
//! functions, and computes with more precision.

use crate::compile::constants::{needed_at_compile_time, run_time_constants};
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{Expression, ExpressionKind, NameRole, SymbolKind, Variable};
use crate::syntax::types::Type;

/// The names that cannot appear in a constant expression: functions that glslang does not fold, functions that we
/// replace with our own, and built-in variables that our rewrites may put into a constant.
const NOT_FOLDED: [&str; 37] = [
    "inverse",
    "transpose",
    "determinant",
    "matrixCompMult",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "acosh",
    "atanh",
    "floatBitsToInt",
    "floatBitsToUint",
    "intBitsToFloat",
    "uintBitsToFloat",
    "packSnorm2x16",
    "packUnorm2x16",
    "packHalf2x16",
    "unpackSnorm2x16",
    "unpackUnorm2x16",
    "unpackHalf2x16",
    "packSnorm4x8",
    "packUnorm4x8",
    "unpackSnorm4x8",
    "unpackUnorm4x8",
    "bitCount",
    "bitfieldReverse",
    "bitfieldExtract",
    "bitfieldInsert",
    "findLSB",
    "findMSB",
    "ldexp",
    "iResolution",
    "iTime",
    "hs_parameters",
    "hs_probe",
    "hs_pointer",
    "hs_view",
];

/// Makes constant hashes such as `fract(0.96 * 43758.5453)` be computed as written, in 32 bits, when the shader runs.
///
/// The value of such a hash consists of rounding errors. glslang would fold it in 64 bits, and drivers would reorder
/// it. To hide its float literals from both, each is XORed with a zero that is only known at run time.
pub fn defer_hashes(code: &Code, edits: &mut Edits) {
    let expressions = code.tree().expressions.iter();
    let hashes: Vec<_> = expressions.filter(|call| is_constant_hash(code, call)).collect();
    if hashes.is_empty() {
        return;
    }
    let must_stay_constant = needed_at_compile_time(code);
    for at in hashes.into_iter().flat_map(|hash| hash.tokens.clone()) {
        let is_float_literal = code[at].kind == TokenKind::Number && code[at].text.contains('.');
        if is_float_literal && !must_stay_constant[at] {
            edits.insert(at, "intBitsToFloat(floatBitsToInt(");
            edits.insert(at + 1, ") ^ hs_opaque_zero)");
        }
    }
}

/// Returns whether `expression` is a call of `fract` whose argument uses only literals, global constants, constructors,
/// and the functions `sin`, `cos` and `dot`.
fn is_constant_hash(code: &Code, expression: &Expression) -> bool {
    let tokens = &expression.tokens;
    if !matches!(expression.kind, ExpressionKind::Call { .. }) || !code[tokens.start].is("fract") {
        return false;
    }
    let tree = code.tree();
    let mut identifiers = code.identifiers_in(tokens.start + 1..tokens.end);
    identifiers.all(|(at, identifier)| match identifier.symbol() {
        Some(symbol) => tree[symbol].kind == SymbolKind::Constant && tree[symbol].is_global,
        None if identifier.role == NameRole::Call => {
            let name = code.text(at);
            matches!(name, "sin" | "cos" | "dot") || Type::from_name(name, code.language()).is_some()
        }
        None => false,
    })
}

/// Rewrites finite float literals of 2^127 or more, such as the largest float, as `uintBitsToFloat` of their bits. In
/// GLSL ES, glslang would turn them into infinity.
pub fn keep_largest_floats(code: &Code, edits: &mut Edits) {
    for (at, token) in code.iter().enumerate() {
        // No shorter literal is large enough, so most numbers need not be parsed.
        if token.kind != TokenKind::Number || token.text.len() < "2e38".len() {
            continue;
        }
        let digits = token.text.trim_end_matches(['f', 'F']);
        let value: f32 = digits.parse().unwrap_or_default();
        if value.is_finite() && value >= 2f32.powi(127) {
            edits.replace(at, &format!("uintBitsToFloat({}u)", value.to_bits()));
        }
    }
}

/// Removes `const` from the constants that glslang cannot fold, so that they become variables which are computed when
/// the shader runs. These are the constants that depend on a name in [`NOT_FOLDED`].
pub fn demote_to_variables(code: &Code, edits: &mut Edits) {
    let demoted = run_time_constants(code, |name| NOT_FOLDED.contains(&name));
    let is_demoted = |variable: &Variable| demoted.contains(&variable.symbol);
    for declaration in code.tree().declarations() {
        let Some(keyword) = declaration.find_qualifier(code, "const") else {
            continue;
        };
        if declaration.variables.first().is_some_and(is_demoted) {
            edits.remove(keyword..keyword + 1);
        }
        // Other names in the same declaration may have to stay constant, so it is split wherever the two kinds meet.
        for pair in declaration.variables.windows(2) {
            let next = &pair[1];
            if is_demoted(&pair[0]) != is_demoted(next) {
                let comma = next.name - 1;
                edits.replace(comma, if is_demoted(next) { ";" } else { "; const" });
                edits.insert_copy(comma, declaration.ty.clone());
            }
        }
    }
}
