//! Makes parameters live: their values become reads of a uniform, so a new value needs no compile.

use crate::plan::uniforms::MAX_LIVE_PARAMETERS;
use crate::project::Pass;
use crate::project::parameters::{Parameter, Scalar};
use crate::syntax::Code;
use crate::syntax::lexer::tokenize_generated;

const UNIFORM: &str = "hs_parameters";

/// Whether a uniform can stand for parameter number `index`, unless the code needs it as a constant.
pub fn can_be_live(index: usize, parameter: &Parameter) -> bool {
    // The uniform holds floats, which count exactly up to here.
    let is_exact = |number: &f64| parameter.value.scalar == Scalar::Float || number.abs() <= f64::from(1 << 24);
    index < MAX_LIVE_PARAMETERS && !parameter.requires_reload && parameter.value.numbers.iter().all(is_exact)
}

/// `pass` with the parameters for which `live` is true read from the uniform.
pub fn bind_to_uniform(pass: &Pass, parameters: &[Parameter], live: &[bool]) -> Pass {
    let mut tokens = Vec::with_capacity(pass.code.len());
    for run in pass.code.chunk_by(|one, next| one.parameter == next.parameter) {
        let Some(index) = run[0].parameter.map(usize::from).filter(|&index| live[index]) else {
            tokens.extend_from_slice(run);
            continue;
        };
        let value = &parameters[index].value;
        let read = format!(
            "{}({UNIFORM}[{index}].{})",
            value.type_name(pass.language()),
            &"xyzw"[..value.numbers.len()]
        );
        tokens.extend(tokenize_generated(
            &read,
            pass.language(),
            run[0].expanded_at.unwrap_or(run[0].span),
        ));
    }
    Pass {
        code: Code::new(tokens, pass.language()),
        ..pass.clone()
    }
}
