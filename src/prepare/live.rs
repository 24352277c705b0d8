//! Finds the parameters that can be live, which means read from the uniforms instead of compiled in as constants.
//!
//! Only a compiler knows where the code needs a constant, such as for an array's length, so this tries to compile.

use super::SceneOptions;
use super::passes::bind;
use crate::compile::{self, live};
use crate::diagnostic::Result;
use crate::project::{Pass, Project};

/// Calls `build` with as many live parameters as the code allows.
///
/// `build` gets one flag for each of the project's parameters, which is true for a live one. Returns its result and the
/// flags that it succeeded with, or `None` if no parameter can be live.
pub fn build_with_live_parameters<T>(
    project: &Project,
    options: &SceneOptions,
    build: impl Fn(&[bool]) -> Result<T>,
) -> Option<(T, Vec<bool>)> {
    if !options.live_parameters {
        return None;
    }
    let mut is_live = Vec::new();
    for (index, parameter) in project.parameters.iter().enumerate() {
        is_live.push(live::can_be_live(index, parameter));
    }
    if !is_live.contains(&true) {
        return None;
    }

    // Usually all candidates can be live, and one build is enough.
    if let Ok(built) = build(&is_live) {
        return Some((built, is_live));
    }

    // If the shader also fails with no live parameter, the error is the user's, and further tries would be wasted.
    let settings = options.for_compiler(None);
    if !project
        .passes
        .iter()
        .all(|pass| compiles(project, pass, &[], &settings))
    {
        return None;
    }

    for (index, is_live) in is_live.iter_mut().enumerate() {
        *is_live = *is_live && compiles_with_only(project, index, &settings);
    }
    if !is_live.contains(&true) {
        return None;
    }
    let built = build(&is_live).ok()?;
    Some((built, is_live))
}

/// Whether all passes that use the parameter at index `parameter` compile when it is the only live one.
fn compiles_with_only(project: &Project, parameter: usize, settings: &compile::Options) -> bool {
    let mut is_live = vec![false; project.parameters.len()];
    is_live[parameter] = true;
    let uses_parameter = |pass: &&Pass| pass.code.iter().any(|token| token.parameter == Some(parameter as u16));
    project
        .passes
        .iter()
        .filter(uses_parameter)
        .all(|pass| compiles(project, pass, &is_live, settings))
}

/// Whether `pass` compiles when the parameters that `is_live` marks are read from the uniforms.
fn compiles(project: &Project, pass: &Pass, is_live: &[bool], settings: &compile::Options) -> bool {
    let result = compile::run_on_compiler_thread(pass, &project.sources, || {
        let bound = bind(pass, project, is_live);
        compile::compile(&bound, &project.sources, settings)
    });
    result.is_ok()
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
            let scene = scene(&gpu, Project::from_source(name, text).unwrap());
            let mut frame = Frame::default();
            // In the WGSL, a function's parameter shadows `A`, which does not stop `A` from being live.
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
