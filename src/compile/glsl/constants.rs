//! Where glslang and a browser work constants out differently: it knows fewer functions, and has more digits.

use crate::compile::constants::{needed_at_compile_time, run_time_constants};
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{ExpressionKind, Identifier, NameRole, SymbolKind, Variable};
use crate::syntax::types::Type;

/// What glslang does not fold, and what we replace with functions of our own.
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

/// A hash such as `fract(0.96 * 43758.5453)` is made of rounding errors, and glslang would round it in 64 bits. Drivers
/// would reorder it. So its numbers are hidden from both, and it is worked out as written when the shader runs.
pub fn defer_hashes(code: &Code, edits: &mut Edits) {
    let tree = code.tree();
    let is_constant = |(at, mention): (usize, Identifier)| match mention.symbol() {
        Some(symbol) => tree[symbol].kind == SymbolKind::Constant && tree[symbol].is_global,
        None if mention.role == NameRole::Call => {
            matches!(code.text(at), "sin" | "cos" | "dot") || Type::from_name(code.text(at), code.language()).is_some()
        }
        None => false,
    };
    let calls = tree
        .expressions
        .iter()
        .filter(|one| matches!(one.kind, ExpressionKind::Call { .. }));
    let fracts = calls
        .map(|call| call.tokens.clone())
        .filter(|call| code[call.start].is("fract"));
    let hashes: Vec<_> = fracts
        .filter(|call| code.identifiers_in(call.start + 1..call.end).all(is_constant))
        .collect();
    if hashes.is_empty() {
        return;
    }
    let is_needed = needed_at_compile_time(code);
    for at in hashes.into_iter().flatten().filter(|&at| !is_needed[at]) {
        if code[at].kind == TokenKind::Number && code[at].text.contains('.') {
            edits
                .insert(at, "intBitsToFloat(floatBitsToInt(")
                .insert(at + 1, ") ^ hs_nought)");
        }
    }
}

/// For OpenGL ES, glslang makes infinity of every literal from 2^127 on, and so of the largest float.
pub fn keep_largest_floats(code: &Code, edits: &mut Edits) {
    for (at, token) in code
        .iter()
        .enumerate()
        .filter(|(_, token)| token.kind == TokenKind::Number && token.text.len() > 3)
    {
        let value = token
            .text
            .trim_end_matches(['f', 'F'])
            .parse::<f32>()
            .unwrap_or_default();
        if value.is_finite() && value >= 2f32.powi(127) {
            edits.replace(at, &format!("uintBitsToFloat({}u)", value.to_bits()));
        }
    }
}

/// Takes the `const` off variables that depend on those, so that they are worked out when the shader runs.
pub fn relax(code: &Code, edits: &mut Edits) {
    let relaxed = run_time_constants(code, |name| NOT_FOLDED.contains(&name));
    for declaration in code.tree().declarations() {
        let is_relaxed = |variable: &Variable| relaxed.contains(&variable.symbol);
        let Some(keyword) = declaration.find_qualifier(code, "const") else {
            continue;
        };
        if declaration.variables.first().is_some_and(is_relaxed) {
            edits.remove(keyword..keyword + 1);
        }
        // Its neighbours in one declaration may have to stay constants.
        for pair in declaration
            .variables
            .windows(2)
            .filter(|pair| is_relaxed(&pair[0]) != is_relaxed(&pair[1]))
        {
            let comma = pair[1].name - 1;
            edits
                .replace(comma, if is_relaxed(&pair[1]) { ";" } else { "; const" })
                .insert_copy(comma, declaration.ty.clone());
        }
    }
}
