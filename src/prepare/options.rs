//! The options for building a scene, and the compiler options that are derived from them.

use std::path::PathBuf;

use super::Sensor;
use crate::compile;
use crate::plan::adaptive;
use crate::render::Gpu;

/// How passes run on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum DrawPath {
    /// Use compute shaders if a short benchmark shows that they are at least twice as fast
    #[default]
    Auto,
    /// Use fragment shaders, as a browser does
    Fragment,
    /// Use compute shaders, which data-centre GPUs run many times faster
    Compute,
}

/// Which pixels of the image run the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Shading {
    /// Run the shader for every pixel, which is exact
    #[default]
    Full,
    /// Interpolate the pixels in smooth areas, which makes a slow shader about three times as fast
    Adaptive,
}

/// How to build a [`Scene`](crate::Scene).
#[derive(Clone, Debug)]
pub struct SceneOptions {
    /// How passes run.
    pub path: DrawPath,
    /// Which pixels of the image run the shader.
    pub shading: Shading,
    /// How many loop iterations one pixel may run before the frame fails. At most 2^30.
    pub loop_budget: u32,
    /// Whether the image is rendered as unclamped floats instead of bytes.
    pub float_image: bool,
    /// The devices that a shader may open. For the others it gets a placeholder.
    pub allowed: Vec<Sensor>,
    /// Part of the name of the audio input to use as the microphone. With None, the system's default is used.
    pub sound_input: Option<String>,
    /// Whether to compile up front for frames that set parameters. Otherwise the first such frame causes a compile.
    pub live_parameters: bool,
    /// Where to keep the driver's compiled pipelines between runs. With None, nothing is written.
    pub cache_folder: Option<PathBuf>,
    /// Where to write each pass as it is compiled: the generated text, SPIR-V, Metal and HLSL.
    pub dump_folder: Option<PathBuf>,
}

impl SceneOptions {
    pub(crate) const DEFAULT_LOOP_BUDGET: u32 = 1_000_000;
    pub(crate) const MAX_LOOP_BUDGET: u32 = 1 << 30;

    /// The canvas size for the first compile of code that needs the size as a constant.
    pub(super) const FIRST_CANVAS: [u32; 2] = [800, 450];

    /// Returns whether adaptive shading is requested, and `gpu` can hold its buffers for a canvas of this size.
    pub(super) fn shades_adaptively(&self, gpu: &Gpu, canvas: [u32; 2]) -> bool {
        self.shading == Shading::Adaptive && adaptive::fits(canvas, gpu.caps.limits.max_storage_buffer_binding_size)
    }

    /// Returns the compiler's options for `gpu`, or with None for a check that needs no GPU. [`DrawPath::Auto`]
    /// gets the fragment stage here, and a scene's build changes that if the path probe prefers compute.
    pub(super) fn for_compiler(&self, gpu: Option<&Gpu>) -> compile::Options {
        compile::Options {
            canvas: Self::FIRST_CANVAS,
            loop_budget: self.loop_budget.clamp(1, Self::MAX_LOOP_BUDGET),
            driver_limits_loops: gpu.is_some_and(Gpu::is_software),
            for_dx12: gpu.is_some_and(|gpu| gpu.caps.is_dx12),
            stage_preference: match self.path {
                DrawPath::Compute => compile::StagePreference::Compute,
                DrawPath::Auto | DrawPath::Fragment => compile::StagePreference::Fragment,
            },
            has_quad_operations: gpu.is_none_or(|gpu| gpu.has(wgpu::Features::SUBGROUP)),
            float_image: self.float_image,
            shades_adaptively: false,
        }
    }
}

impl Default for SceneOptions {
    fn default() -> Self {
        Self {
            path: DrawPath::Auto,
            shading: Shading::Full,
            loop_budget: Self::DEFAULT_LOOP_BUDGET,
            float_image: false,
            allowed: Vec::new(),
            sound_input: None,
            live_parameters: false,
            cache_folder: None,
            dump_folder: None,
        }
    }
}
