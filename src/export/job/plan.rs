//! Turns a [`Request`] into a plan for one job, and checks the plan before any time is spent on the GPU.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Request;
use super::encoding::EncodingSettings;
use super::error::{JobResult, usage_error};
use super::format::OutputFormat;
use super::frame_range::FrameRange;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::FrameSnapshot;
use crate::export::image::ImageFormat;
use crate::export::input_log::InputLog;
use crate::export::inputs::Inputs;
use crate::export::output::Output;
use crate::project::inspection::Inspection;
use crate::{Footage, Project, Setting, limits};

/// A loaded shader, with the frames to render and their encoding.
pub struct JobPlan {
    pub range: FrameRange,
    pub(super) project: Project,
    pub(super) encoding: EncodingSettings,
    /// Every file that the job reads.
    inputs: Inputs,
}

impl JobPlan {
    /// Plans a job that filters `input_paths` and writes `format`.
    pub(super) fn for_export(request: &Request, input_paths: &[PathBuf], format: &OutputFormat) -> JobResult<Self> {
        let mut plan = Self::load(request, input_paths, Some(format))?;
        if let Some(inspection) = &request.inspection {
            // EXR stores an inspection's raw numbers. Every other format stores colours that visualise them.
            let wants_numbers = format.image_format() == Some(ImageFormat::Exr);
            plan.project = plan.project.inspect(inspection, wants_numbers)?;
        }
        Ok(plan)
    }

    /// Plans a frame whose raw numbers are read back, and not written to a file.
    pub fn for_measurement(request: &Request) -> JobResult<Self> {
        let mut plan = Self::load(request, &request.inputs, None)?;
        let plain = Inspection::default();
        let inspection = request.inspection.as_ref().unwrap_or(&plain);
        let raw = true;
        plan.project = plan.project.inspect(inspection, raw)?;
        Ok(plan)
    }

    /// Opens the inputs, loads the shader and selects the frames. `format` is `None` if no file is written.
    fn load(request: &Request, input_paths: &[PathBuf], format: Option<&OutputFormat>) -> JobResult<Self> {
        let timing = &request.timing;
        let like = timing.like.as_deref().map(FrameSnapshot::read).transpose()?;
        let mut options = request.loader.open_inputs(input_paths, timing.fps)?;
        let user_settings = std::mem::take(&mut options.settings);
        options.settings = like.as_ref().map(FrameSnapshot::settings).unwrap_or_default();
        // Of two settings for the same name, the later one counts.
        options.settings.extend_from_slice(&user_settings);

        let footage = &options.filtering.inputs;
        let encoding = request.encoding.resolve(footage, format);
        let size = match (request.size, &like) {
            (Some(size), _) => size,
            (None, Some(snapshot)) => snapshot.default_size()?,
            (None, None) => footage.first().map_or(request.default_size, Footage::size),
        };

        options.keeps_alpha = encoding.alpha;
        if let Some(duration) = timing.duration {
            options.filtering.transition = duration;
        }
        // With more samples, the passes may be supersampled, so the size of their canvas is not known yet.
        if request.sampling.samples == 1 {
            options.filtering.canvas = Some(size);
        }
        let (mut project, mut inputs) = request.loader.load_project(request.shader, &options)?;

        inputs.add(&timing.like, "given as --like");
        // The value of an ffmpeg option may be the name of a file that ffmpeg reads.
        let ffmpeg_values = request.encoding.ffmpeg_options.iter().map(|option| &option.value);
        inputs.add(ffmpeg_values, "given to --encoder");
        inputs.protect_from_stdout()?;

        let fps = options.filtering.fps;
        let range = match like {
            Some(snapshot) => {
                let warning = snapshot.unanchored_literals_warning(&project);
                project.warnings.extend(warning.map(Diagnostic::warning));
                let mut snapshot = snapshot.follow_literals(&project)?;
                remove_logged_values(&mut snapshot, &user_settings);
                FrameRange::from_snapshot(snapshot, timing, size, fps)
            }
            None => FrameRange::from_options(timing, size, fps, &project.filter_state, format)?,
        };
        Ok(Self {
            range,
            project,
            encoding,
            inputs,
        })
    }

    /// Fails if the frames, the size or the options of `request` do not suit `format`.
    pub(super) fn check_options(&self, request: &Request, format: &OutputFormat) -> JobResult<()> {
        if matches!(format, OutputFormat::Image(_)) && self.range.frames.len() > 1 {
            return usage_error("a range of frames needs a video or a numbered output, such as -o frames/%04d.png");
        }
        if matches!(format, OutputFormat::Video(_) | OutputFormat::Wav) && !self.range.has_length {
            return usage_error("say how long it is, with --duration, --loop or --frames");
        }
        if request.resume && !matches!(format, OutputFormat::Sequence { .. }) {
            return usage_error("--resume needs a numbered output, such as -o frames/%04d.png");
        }
        if request.sampling.max_tile_side.is_some() && format.image_format().is_none() {
            return usage_error("--tile is for PNG, JPEG and EXR");
        }
        if self.range.size.iter().any(|&side| side > limits::TILED_IMAGE_SIDE) {
            return usage_error(format!(
                "a picture has at most {} pixels a side",
                limits::TILED_IMAGE_SIDE
            ));
        }
        Ok(())
    }

    /// Fails if `output` cannot be written, or would overwrite a file that the job reads.
    pub(super) fn check_destination(&self, output: &Path, format: &OutputFormat) -> Result<()> {
        // Creating an `Output` and dropping it proves that the path is writable. It also creates the folders, which
        // `protect_from` needs.
        match format {
            OutputFormat::Raw => {}
            OutputFormat::Sequence { pattern, .. } => {
                Output::create(&pattern.path(self.range.frames.start))?;
                for number in pattern.existing_frames(self.range.frames.clone()) {
                    self.inputs.protect_from(&pattern.path(number))?;
                }
            }
            OutputFormat::Image(_) | OutputFormat::Video(_) | OutputFormat::Wav => {
                Output::create(output)?;
                self.inputs.protect_from(output)?;
            }
        }
        Ok(())
    }
}

/// Removes the values that the user has set from the input log of a `--like` snapshot, so that the user's values also
/// hold in every frame that leads up to it.
fn remove_logged_values(snapshot: &mut FrameSnapshot, user_settings: &[Setting]) {
    if !user_settings.is_empty()
        && let InputLog::Frames(frames) = &mut snapshot.input_log
    {
        for frame in Arc::make_mut(frames) {
            let logged_values = Arc::make_mut(&mut frame.parameters.0);
            for setting in user_settings {
                logged_values.remove(&setting.name);
            }
        }
    }
}
