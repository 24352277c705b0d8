//! Drives the `progress` parameter of a transition from the clock.

use super::stage::ChainStage;
use crate::diagnostic::{Error, Result};
use crate::formats::{Filtering, LoadContext};
use crate::media::Footage;
use crate::project::parameters::{Parameter, Scalar};
use crate::project::{Pass, Transition};
use crate::syntax::Code;
use crate::syntax::lexer::tokenize_generated;

/// The rounding error, in seconds, that is tolerated when a video's duration is compared with the transition's.
const DURATION_TOLERANCE: f64 = 1e-6;

/// If the shader is a transition, replaces its `progress` parameter with an expression of `iTime`, and returns the
/// transition's timing. Returns None for any other shader, and if the user has set `progress`.
pub fn animate_progress(
    loading: &mut LoadContext,
    stage: &mut ChainStage,
    inputs: &[Footage],
    filtering: &Filtering,
) -> Result<Option<Transition>> {
    let parameters = &mut loading.parameters;
    let is_transition = stage.is_transition || (stage.input_count >= 2 && inputs.len() != 1);
    if !is_transition || parameters.setting(Transition::PARAMETER).is_some() {
        return Ok(None);
    }
    let Some(index) = parameters.found.iter().position(is_progress) else {
        return Ok(None);
    };

    let transition = compute_timing(inputs, filtering)?;
    parameters.found[index].requires_reload = true;
    let expression = transition.progress_expression();
    for pass in &mut stage.passes {
        replace_parameter(pass, index, &expression);
    }
    Ok(Some(transition))
}

/// Returns whether `parameter` is a single float named `progress`.
fn is_progress(parameter: &Parameter) -> bool {
    let value = &parameter.value;
    parameter.name == Transition::PARAMETER && value.scalar == Scalar::Float && value.numbers.len() == 1
}

/// Computes the timing of a transition between the first two `inputs`, with its duration rounded to whole frames. Fails
/// if an input is a video that is shorter than the transition.
fn compute_timing(inputs: &[Footage], filtering: &Filtering) -> Result<Transition> {
    let frame_count = (filtering.transition * filtering.fps).round().max(1.0);
    let overlap = frame_count / filtering.fps;
    for footage in inputs.iter().take(2) {
        if let Some(duration) = footage.duration()
            && duration + DURATION_TOLERANCE < overlap
        {
            let cause = format!("it lasts {duration:.2} s, and the transition {overlap:.2} s; give a shorter duration");
            return Err(Error::file("use", footage.path(), cause));
        }
    }
    let durations = [0, 1].map(|index| inputs.get(index).and_then(Footage::duration));
    Ok(Transition::between(durations, overlap, filtering.fps))
}

/// Replaces the value of the parameter with this `index` by `expression`, wherever it appears in the pass's code.
fn replace_parameter(pass: &mut Pass, index: usize, expression: &str) {
    let mut tokens = Vec::new();
    for run in pass.code.chunk_by(|token, next| token.parameter == next.parameter) {
        if run[0].parameter.map(usize::from) == Some(index) {
            tokens.extend(tokenize_generated(expression, pass.language(), run[0].span));
        } else {
            tokens.extend_from_slice(run);
        }
    }
    pass.code = Code::new(tokens, pass.language());
}
