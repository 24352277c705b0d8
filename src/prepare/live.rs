//! Finds the parameters that can be live. Only a compiler knows where the code needs a constant, so it is asked.

use super::{SceneOptions, compile_pass};
use crate::compile::{self, live};
use crate::diagnostic::Result;
use crate::project::{Pass, Project};

/// Runs `build` with as many parameters live as the code allows. Its argument has an entry for each parameter.
pub fn build_with_most<T>(
    project: &Project,
    options: &SceneOptions,
    build: impl Fn(Vec<bool>) -> Result<T>,
) -> Result<T> {
    let none = || vec![false; project.parameters.len()];
    let candidates = project
        .parameters
        .iter()
        .enumerate()
        .map(|(index, one)| options.live_parameters && live::is_candidate(index, one));
    let candidates: Vec<_> = candidates.collect();
    if !candidates.contains(&true) {
        return build(candidates);
    }
    build(candidates.clone()).or_else(|_| {
        // A fault of the user's own shows here, and as it would with no studio.
        let baked = build(none())?;
        let compiles_alone = |index: usize| {
            let alone: Vec<_> = (0..candidates.len()).map(|other| other == index).collect();
            let uses = |pass: &&Pass| pass.tokens.iter().any(|token| token.parameter == Some(index as u16));
            project.passes.iter().filter(uses).all(|pass| {
                let settings = options.for_compiler(None);
                compile::contained(pass, &project.sources, || {
                    compile_pass(pass, project, &alone, &settings, options.path)
                })
                .is_ok()
            })
        };
        let live = candidates.iter().enumerate().map(|(index, &is_candidate)| is_candidate && compiles_alone(index));
        Ok(build(live.collect()).unwrap_or(baked))
    })
}
