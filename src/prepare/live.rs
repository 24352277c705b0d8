//! Finds the parameters that can be live. Only a compiler knows where the code needs a constant, so it is asked.

use super::SceneOptions;
use super::passes::bind;
use crate::compile::{self, live};
use crate::diagnostic::Result;
use crate::project::{Pass, Project};

/// Runs `build` with as many parameters live as the code allows, and also returns for each whether it is. None if
/// none can be.
pub fn build_with_most<T>(
    project: &Project,
    options: &SceneOptions,
    build: impl Fn(&[bool]) -> Result<T>,
) -> Option<(T, Vec<bool>)> {
    let attempt = |live: Vec<bool>| Some((live.contains(&true).then(|| build(&live))?.ok()?, live));
    let is_candidate = |(index, parameter)| options.live_parameters && live::is_candidate(index, parameter);
    let candidates: Vec<_> = project.parameters.iter().enumerate().map(is_candidate).collect();
    if !candidates.contains(&true) {
        return None;
    }
    let settings = options.for_compiler(None);
    let compiles = |pass: &Pass, live: &[bool]| {
        let compile = || compile::compile(&bind(pass, project, live), &project.sources, &settings);
        compile::contained(pass, &project.sources, compile).is_ok()
    };
    let compiles_alone = |index: usize| {
        let alone: Vec<_> = (0..candidates.len()).map(|other| other == index).collect();
        let uses = |pass: &&Pass| pass.code.iter().any(|token| token.parameter == Some(index as u16));
        project.passes.iter().filter(uses).all(|pass| compiles(pass, &alone))
    };
    attempt(candidates.clone()).or_else(|| {
        // A fault of the user's own is no reason to try each parameter.
        project.passes.iter().all(|pass| compiles(pass, &[])).then_some(())?;
        attempt(
            (0..candidates.len())
                .map(|index| candidates[index] && compiles_alone(index))
                .collect(),
        )
    })
}

#[cfg(test)]
mod tests {
    use crate::{Frame, Gpu, Pixels, Project, Renderer, Scene, SceneOptions};

    fn scene(gpu: &Gpu, project: Project) -> Scene {
        Scene::build(
            gpu,
            project,
            &SceneOptions {
                live_parameters: true,
                ..SceneOptions::default()
            },
        )
        .unwrap()
    }

    #[test]
    fn only_what_must_be_constant_is_compiled_in() {
        let glsl =
            "#define A 1 // [1, 4]\n#define B 1 // [1, 4]\nconst int C = 1; // [1, 4]\nconst int D = 1; // [1, 4]
            const int TWICE = 2 * D;\n#if A\n#endif
            void mainImage(out vec4 O, vec2 P) {
                float list[B];
                switch (iFrame) { case C: discard; }
                for (int i = 0; i < TWICE; i++) O.g += .1;
            }";
        let wgsl = "const A = 1; // [1, 4]\nconst B = 1; // [1, 4]\nconst C = 1; // [1, 4]\nconst D = 1; // [1, 4]
            const TWICE: i32 = 2 * D;
            fn hides(A: i32) -> i32 { return A; }
            fn mainImage(P: vec2f) -> vec4f {
                var list: array<f32, B>;
                const ROUNDS = TWICE;
                return vec4f(0.0 * C * f32(hides(A)), 0.1 * f32(ROUNDS), 0, 0);
            }";
        let gpu = Gpu::new(None).unwrap();
        for (name, text) in [("a.glsl", glsl), ("a.wgsl", wgsl)] {
            let (scene, mut frame) = (scene(&gpu, Project::from_source(name, text).unwrap()), Frame::default());
            // WGSL's first is hidden by a function's parameter, which does it no harm.
            assert_eq!(
                [0, 1, 2, 3].map(|index| scene.is_live(index)),
                [name == "a.wgsl", false, false, true],
                "{name}"
            );
            frame.set_parameter("D", &[4.0]);
            let mut renderer = Renderer::new(scene, [1, 1]).unwrap();
            renderer.draw(&frame).unwrap();
            assert_eq!(
                renderer.picture().unwrap().pixels,
                Pixels::Bytes(vec![0, 204, 0, 0]),
                "{name}"
            );
        }
    }

    #[test]
    fn the_gallery_has_parameters_and_its_floats_are_live() {
        let gpu = Gpu::new(None).unwrap();
        for name in crate::gallery().into_iter().map(|scene| scene.name) {
            let project = Project::load(format!("gallery:{name}"), &Default::default()).unwrap();
            assert!(
                project.warnings().is_empty() && !project.parameters.is_empty(),
                "{name}"
            );
            let scene = scene(&gpu, project);
            for (index, parameter) in scene.project.parameters.iter().enumerate() {
                let is_float = parameter.value.scalar == crate::project::parameters::Scalar::Float;
                assert!(scene.is_live(index) || !is_float, "{name}: {}", parameter.name);
            }
        }
    }
}
