//! What the user asks a job to do, before anything is loaded.

use std::path::{Path, PathBuf};

use super::format::OutputFormat;
use super::frame_range::FrameRange;
use super::{EncodingOptions, TimingOptions};
use crate::diagnostic::Result;
use crate::export::exposure::Exposure;
use crate::export::image::ImageFormat;
use crate::export::inputs::Inputs;
use crate::project::inspection::Inspection;
use crate::render::DisplaySettings;
use crate::{LoadOptions, Project, SceneOptions};

/// Every option of an export except the output's path.
pub struct Request<'a> {
    pub shader: &'a Path,
    pub loader: &'a dyn ProjectLoader,
    /// The images or videos that the shader filters. One of them may be a folder of such files.
    pub inputs: Vec<PathBuf>,
    /// The canvas size. With `None`, it comes from the `--like` image, or else from the first input.
    pub size: Option<[u32; 2]>,
    /// The canvas size to use if nothing else gives one.
    pub default_size: [u32; 2],
    pub timing: TimingOptions,
    pub sampling: SamplingOptions,
    pub encoding: EncodingOptions,
    /// The pass or debug view to render in place of the shader's image.
    pub inspection: Option<Inspection>,
    pub display: DisplaySettings,
    pub scene_options: SceneOptions,
    /// Part of the name of the GPU to use. With `None`, the fastest is used.
    pub adapter: Option<String>,
    /// Whether to skip the frames of an image sequence that the same job has already written.
    pub resume: bool,
    /// Whether a folder job may replace files that halfshade did not write.
    pub overwrite: bool,
}

impl Request<'_> {
    /// Returns the index of the first input that is a folder, if there is one.
    pub fn input_folder_index(&self) -> Option<usize> {
        self.inputs.iter().position(|input| input.is_dir())
    }
}

/// Loads shaders with the options that all commands share, such as include folders and parameter values.
///
/// Loading has two steps, because a job adjusts the options to the inputs' size and rate before the shader is read.
pub trait ProjectLoader {
    /// Opens `inputs`, and returns the options for loading a shader that filters them. `fps` is the user's frame rate.
    fn open_inputs(&self, inputs: &[PathBuf], fps: Option<f64>) -> Result<LoadOptions>;
    /// Loads `shader`. Also returns every file that was read, so that no output overwrites one.
    fn load_project(&self, shader: &Path, options: &LoadOptions) -> Result<(Project, Inputs)>;
}

/// The options that say how each image is sampled.
pub struct SamplingOptions {
    /// The number of samples per pixel.
    pub samples: u32,
    /// The share of each frame over which motion is blurred.
    pub shutter: Option<f64>,
    /// The number of frames to run for each image with `iTime` frozen.
    pub accumulate: Option<u32>,
    /// The most pixels along a tile's side.
    pub max_tile_side: Option<u32>,
}

impl SamplingOptions {
    /// Returns whether each pixel comes from a single run of the shader.
    pub fn is_single_sample(&self) -> bool {
        self.samples == 1 && self.shutter.is_none() && self.accumulate.is_none()
    }

    /// Returns the exposure with which the frames of `range` are rendered for `format`.
    pub(super) fn exposure(&self, format: &OutputFormat, range: &FrameRange, keeps_alpha: bool) -> Exposure {
        // EXR keeps values outside 0 to 1, and its colours are by convention premultiplied by alpha already.
        let is_exr = format.image_format() == Some(ImageFormat::Exr);
        Exposure {
            samples: self.samples,
            shutter: self.shutter.unwrap_or(0.0),
            steps_per_frame: range.simulation_frames_per_output_frame(),
            accumulate: self.accumulate,
            clamps: !is_exr,
            weighs_alpha: keeps_alpha && !is_exr,
            keeps_alpha,
        }
    }
}
