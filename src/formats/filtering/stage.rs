//! One shader of a filter chain, as an importer returns it.

use crate::project::{Input, Pass};

/// The passes of one shader, and what it needs as a filter.
#[derive(Default)]
pub struct ChainStage {
    /// The passes in the order in which they run. The last is the image.
    pub passes: Vec<Pass>,
    /// The number of input images that the shader declares, whether or not it reads them.
    pub input_count: usize,
    pub is_transition: bool,
    /// The pass that renders the shader's input when the user gives none. The default is the test image.
    pub placeholder: Option<Pass>,
    /// The sources for the image inputs that come after the filtered ones, from `--texture`.
    pub textures: Vec<Input>,
}

impl ChainStage {
    /// Creates a stage for a shader whose format does not declare input images.
    pub fn from_passes(passes: Vec<Pass>) -> Self {
        Self {
            passes,
            ..Self::default()
        }
    }

    /// Makes the names of the stage's passes, render targets and storage buffers distinct from those of the `earlier`
    /// passes, by adding the stage's `position` in the chain. A chain may contain one shader twice, or two shaders with
    /// the same buffer names.
    pub(super) fn make_names_unique(&mut self, position: usize, earlier: &[Pass]) {
        let suffix = format!(" of shader {position}");
        for pass in &mut self.passes {
            if earlier.iter().any(|other| other.name == pass.name) {
                pass.name = format!("{} {position}", pass.name);
            }
            pass.target.push_str(&suffix);
            for storage in &mut pass.storages {
                storage.shader = position;
            }
            for channel in pass.channels.iter_mut().flatten() {
                if let Input::Buffer(target) | Input::Cube(target) = &mut channel.input {
                    target.push_str(&suffix);
                }
            }
        }
    }
}
