//! Makes parameters "live": the code reads their values from a uniform, so changing one needs no recompile.

use crate::plan::uniforms::MAX_LIVE_PARAMETERS;
use crate::project::Pass;
use crate::project::parameters::{Parameter, Scalar};
use crate::syntax::Code;
use crate::syntax::lexer::tokenize_generated;

/// The built-in array that has one `vec4` for each parameter.
pub(super) const UNIFORM: &str = "hs_parameters";
/// The uniform holds 32-bit floats, which represent every integer up to this one exactly.
const MAX_EXACT_INTEGER: f64 = (1 << 24) as f64;

/// Returns whether the project's parameter number `index` can be stored in the uniform. Even then, it cannot be live if
/// the code needs it as a compile-time constant, which only a trial compile shows.
pub fn can_be_live(index: usize, parameter: &Parameter) -> bool {
    let value = &parameter.value;
    let fits_in_floats =
        value.scalar == Scalar::Float || value.numbers.iter().all(|number| number.abs() <= MAX_EXACT_INTEGER);
    index < MAX_LIVE_PARAMETERS && !parameter.requires_reload && fits_in_floats
}

/// Returns a copy of `pass` in which the literal value of each live parameter is replaced by a read of the uniform,
/// such as `vec2(hs_parameters[3].xy)`. `is_live` has one flag for each of `parameters`.
pub fn bind_to_uniform(pass: &Pass, parameters: &[Parameter], is_live: &[bool]) -> Pass {
    let language = pass.language();
    let mut tokens = Vec::with_capacity(pass.code.len());
    // The tokens of a parameter's value are adjacent, and each is tagged with the parameter's index.
    for run in pass.code.chunk_by(|token, next| token.parameter == next.parameter) {
        let first = &run[0];
        match first.parameter.map(usize::from) {
            Some(index) if is_live[index] => {
                let value = &parameters[index].value;
                let swizzle = &"xyzw"[..value.numbers.len()];
                let read = format!("{}({UNIFORM}[{index}].{swizzle})", value.type_name(language));
                let span = first.expanded_at.unwrap_or(first.span);
                tokens.extend(tokenize_generated(&read, language, span));
            }
            _ => tokens.extend_from_slice(run),
        }
    }
    Pass {
        code: Code::new(tokens, language),
        ..pass.clone()
    }
}
