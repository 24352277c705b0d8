//! Where glslang and a browser work constants out differently: it knows fewer functions, and has more digits.

use std::collections::HashSet;

use crate::project::edits::Edits;
use crate::project::lexer::{Kind, Token};
use crate::project::outline::{Outline, skip};

/// What glslang does not fold, and what we replace with functions of our own.
const NOT_FOLDED: [&str; 25] = [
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
    "iResolution",
    "iTime",
    "hs_parameters",
    "hs_probe",
    "hs_pointer",
];

/// A hash such as `fract(0.96 * 43758.5453)` is made of rounding errors, and glslang would round it in 64 bits. Drivers
/// would reorder it. So its numbers are hidden from both, and it is worked out as written when the shader runs.
pub fn defer_hashes(tokens: &[Token], outline: &Outline, edits: &mut Edits) {
    let constants = outline.globals.iter().filter(|global| global.qualifier(tokens, "const").is_some());
    let constants: HashSet<_> =
        constants.flat_map(|one| &one.variables).map(|variable| &tokens[variable.name].text).collect();
    let is_constant = |token: &Token| {
        !token.is_word()
            || constants.contains(&token.text)
            || super::names::is_value_type(&token.text)
            || token.is("sin")
            || token.is("cos")
            || token.is("dot")
    };
    let mut at = 0;
    while let Some(call) =
        (at..tokens.len().saturating_sub(1)).find(|&at| tokens[at].is("fract") && tokens[at + 1].is("("))
    {
        let argument = call + 1..skip(tokens, call + 1);
        at = call + 1;
        if tokens[argument.clone()].iter().all(is_constant) {
            at = argument.end;
            for number in argument.filter(|&at| tokens[at].kind == Kind::Number && tokens[at].text.contains('.')) {
                edits.insert(number, "intBitsToFloat(floatBitsToInt(").insert(number + 1, ") ^ hs_nought)");
            }
        }
    }
}

/// Takes the `const` off variables that depend on those, so that they are worked out when the shader runs.
pub fn relax(tokens: &[Token], outline: &Outline, edits: &mut Edits) {
    let mut unknown: HashSet<&str> = NOT_FOLDED.into();
    let mut declarations: Vec<_> = outline.functions.iter().flat_map(|function| &function.locals).collect();
    declarations.extend(&outline.globals);
    declarations.sort_by_key(|declaration| declaration.ty.start);
    for declaration in declarations {
        let Some(keyword) = declaration.qualifier(tokens, "const") else { continue };
        let mut values = declaration.variables.iter().filter_map(|variable| variable.value.clone()).flatten();
        let names = declaration.variables.iter().map(|variable| tokens[variable.name].text.as_str());
        if values.any(|at| unknown.contains(tokens[at].text.as_str()) && !tokens[at - 1].is(".")) {
            edits.remove(keyword..keyword + 1);
            unknown.extend(names);
        } else {
            // The name now means a true constant.
            names.for_each(|name| _ = unknown.remove(name));
        }
    }
}
