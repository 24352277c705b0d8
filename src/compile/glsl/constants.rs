//! A browser works out any built-in function in a `const` initialiser, and glslang only some.

use std::collections::HashSet;

use crate::project::edits::Edits;
use crate::project::lexer::Token;
use crate::project::outline::Outline;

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
