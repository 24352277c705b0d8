//! `halfshade render`

mod fingerprint;
mod folder;
mod format;
mod frame_range;
mod job;
mod origins;
mod pixel;
mod progress;
mod resume;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, value_parser};

use self::format::{Encoder, Format};
use self::frame_range::{FrameRange, Start, Timing};
use self::job::Job;
use self::progress::Progress;
use super::inspecting::Inspecting;
use super::options::{Compiling, Drawing, Loading};
use super::{Failure, Outcome};
use crate::diagnostic::{Diagnostic, Error, printable};
use crate::export::FrameSnapshot;
use crate::export::exposure::Exposure;
use crate::export::image::ImageFormat;
use crate::export::input_log::InputLog;
use crate::export::inputs::Inputs;
use crate::export::offline_renderer::{OfflineRenderer, Report};
use crate::export::output::Output;
use crate::interrupt;
use crate::project::inspection::Inspection;
use crate::{Footage, Gpu, Project, Renderer, Scene, SceneOptions, limits, terminal};

#[derive(Args)]
pub struct Render {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME
    shader: PathBuf,
    /// A .png, .jpg, .exr, .gif, .mp4, .webm, .mov or .wav file, a pattern such as frames/%04d.png, - for raw RGBA, or a folder
    #[arg(short, long, value_name = "OUT", required_unless_present_any = ["pixel", "json", "view"])]
    output: Option<PathBuf>,
    /// With a folder as --input, the extension that its pictures or its films get; may be repeated [default: their own]
    #[arg(long, value_name = "EXTENSION", value_parser = folder::EXTENSIONS)]
    format: Vec<String>,
    /// Prints the numbers of --pixel, or the lines that --view nan finds, as one JSON object
    #[arg(long)]
    json: bool,
    /// Skips the frames of a numbered output that the same shader and options have already drawn
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    timing: Timing,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    encoder: Encoder,
    #[command(flatten)]
    inspecting: Inspecting,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    compiling: Compiling,
}

#[derive(Args)]
#[command(next_help_heading = "Sampling")]
struct Sampling {
    /// Samples a pixel, averaged in linear light; a shader with buffers is drawn larger and filtered down
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=limits::SAMPLES))]
    samples: u32,
    /// Blurs motion over this share of each frame, in 16 samples unless --samples is given; alone, it means 0.5
    #[arg(long, value_name = "SHARE", value_parser = share, num_args = 0..=1, default_missing_value = "0.5")]
    shutter: Option<f64>,
    /// Runs N frames for each picture with iTime frozen, for path tracers
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    accumulate: Option<u32>,
    /// Draws pictures in tiles of at most N pixels a side [default: as the GPU and memory need]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    tile: Option<u32>,
}

/// A shader as it is to be drawn on its inputs.
struct Prepared {
    project: Project,
    span: FrameRange,
    encoder: Encoder,
    /// All that the run reads.
    inputs: Inputs,
}

/// What lasts from one file of a folder to the next.
#[derive(Default)]
struct SceneCache {
    gpu: Option<Gpu>,
    /// The last one that was built for bytes, and for floats.
    scenes: [Option<Scene>; 2],
}

impl Render {
    pub(super) fn run(self) -> Outcome {
        match self.inspecting.pixel {
            Some(pixel) => self.print_pixel(pixel)?,
            None if self.json || self.output.is_none() => self.print_origins()?,
            None => {}
        }
        self.output.as_ref().map_or(Ok(()), |output| self.write(output))
    }

    /// A value that the user sets holds all the way to the moment of `--like`.
    fn like(&self) -> Result<Option<FrameSnapshot>, Error> {
        let (mut like, settings) = (
            self.timing.like.as_deref().map(FrameSnapshot::read).transpose()?,
            &self.loading.settings,
        );
        if let Some(FrameSnapshot {
            past: InputLog::Frames(frames),
            ..
        }) = like.as_mut().filter(|_| !settings.is_empty())
        {
            for frame in Arc::make_mut(frames) {
                Arc::make_mut(&mut frame.parameters.0)
                    .retain(|name, _| settings.iter().all(|setting| setting.name != *name));
            }
        }
        Ok(like)
    }

    /// With no `format`, the project is inspected for its numbers.
    fn prepare(&self, inputs: &[PathBuf], format: Option<&Format>) -> Result<Prepared, Failure> {
        let (like, mut options) = (self.like()?, self.loading.options_for(inputs, self.drawing.fps)?);
        let filtering = &mut options.filtering;
        let encoder = self.encoder.following(&filtering.inputs, format);
        let size = self
            .drawing
            .size
            .or(like.as_ref().map(|like| like.size))
            .or(filtering.inputs.first().map(Footage::size));
        let start = Start {
            size: size.unwrap_or(self.drawing.headless_size()),
            fps: filtering.fps,
            like,
        };
        // With samples, the passes may be drawn larger.
        filtering.canvas = Some(start.size).filter(|_| self.sampling.samples == 1);
        filtering.transition = self.timing.duration.unwrap_or(filtering.transition);
        options.keeps_alpha = encoder.alpha();
        options
            .settings
            .splice(0..0, start.like.iter().flat_map(FrameSnapshot::settings));

        let (mut project, mut inputs) = self.loading.load_quietly(&self.shader, &options)?;
        inputs.add(&self.timing.like, "given as --like");
        inputs.add(self.encoder.values(), "given to --encoder");
        inputs.protect_from_stdout()?;
        let span = self.timing.span(&self.drawing, start, &project.filtered, format)?;
        if let Some(inspection) = self
            .inspecting
            .inspection()
            .or(format.is_none().then(Inspection::default))
        {
            project = project.inspect(
                &inspection,
                format.is_none_or(|format| format.image() == Some(ImageFormat::Exr)),
            )?;
        }
        Ok(Prepared {
            project,
            span,
            encoder,
            inputs,
        })
    }

    /// A renderer that has drawn the one frame that the options name, with its numbers as they are.
    fn measure(&self, option: &str) -> Result<Renderer, Failure> {
        let Prepared { project, mut span, .. } = self.prepare(&self.loading.inputs, None)?;
        let (
            Sampling {
                samples,
                shutter,
                accumulate,
                ..
            },
            [width, height],
        ) = (&self.sampling, span.size);
        let [x, y] = self.inspecting.pixel.unwrap_or_default();
        first_mistake([
            (
                x >= width || y >= height,
                &format!("the pixel {x},{y} is outside the canvas of {width}x{height}"),
            ),
            (
                span.frames.len() > 1,
                &format!("{option} reads one frame; pick it with --time"),
            ),
            (
                *samples > 1 || shutter.is_some() || accumulate.is_some(),
                &format!("{option} reads one sample; leave out the sampling options"),
            ),
            (
                self.output.as_deref().is_some_and(|output| output == "-"),
                &format!("{option} and -o - would share stdout"),
            ),
        ])
        .map_err(Failure::Usage)?;
        let mut renderer = Renderer::new(
            self.scene(&mut SceneCache::default(), project, &mut span, true)?,
            span.size,
        )?;
        renderer.set_display_settings(self.inspecting.viewing());
        let step = span.step(span.frames.start);
        (renderer.first_frame_to_draw(&span.frame(step))..=step)
            .try_for_each(|step| renderer.draw(&span.frame(step)))?;
        Ok(renderer)
    }

    /// Prints the warnings of the cache's first.
    fn scene(
        &self,
        cache: &mut SceneCache,
        project: Project,
        span: &mut FrameRange,
        float_image: bool,
    ) -> Result<Scene, Error> {
        let is_first = cache.gpu.is_none();
        project
            .warnings()
            .iter()
            .filter(|_| is_first)
            .for_each(terminal::notice);
        let gpu = match &cache.gpu {
            Some(gpu) => gpu,
            None => cache.gpu.insert(self.drawing.gpu()?),
        };
        let (options, kept) = (
            SceneOptions {
                float_image,
                ..self.compiling.options()
            },
            &mut cache.scenes[usize::from(float_image)],
        );
        let scene = kept.insert(Scene::rebuild(gpu, project, &options, kept.as_ref())?);
        scene.warnings().iter().filter(|_| is_first).for_each(terminal::notice);
        if scene.keeps_state() {
            span.like.iter().try_for_each(FrameSnapshot::check_past)?;
            self.timing.play(span);
        }
        Ok(scene.clone())
    }

    fn write(&self, output: &Path) -> Outcome {
        let progress = Progress::new();
        let on_signal = progress.clone();
        interrupt::exit_on_signal(move || {
            on_signal.clear();
            terminal::notice(Error::new("interrupted; what was unfinished has been removed"));
        });
        if let Some(slot) = self.loading.inputs.iter().position(|input| input.is_dir()) {
            return self.write_folder(slot, output, &progress);
        } else if !self.format.is_empty() {
            return Err(Failure::Usage(
                "--format is for a folder as --input; otherwise -o names the format".into(),
            ));
        }

        let format = Format::of(output).map_err(Failure::Usage)?;
        let prepared = self.prepare(&self.loading.inputs, Some(&format))?;
        self.encoder
            .check(&format, prepared.span.size)
            .map_err(Failure::Usage)?;
        let notes = self.draw(&mut SceneCache::default(), prepared, output, &format, &|share| {
            progress.report(share)
        });
        progress.clear();
        notes?.iter().for_each(terminal::notice);
        if !matches!(format, Format::Raw) && self.inspecting.pixel.is_none() && !self.json {
            terminal::written(output);
        }
        Ok(())
    }

    /// Returns what to tell the user once the progress bar is gone.
    fn draw(
        &self,
        cache: &mut SceneCache,
        prepared: Prepared,
        output: &Path,
        format: &Format,
        report: Report,
    ) -> Result<Vec<String>, Failure> {
        let Prepared {
            project,
            mut span,
            encoder,
            inputs,
        } = prepared;
        self.check(format, &span).map_err(Failure::Usage)?;
        check_place(output, format, &span, &inputs)?;
        let is_first = cache.gpu.is_none();
        let scene = self.scene(cache, project, &mut span, encoder.needs_floats(format))?;
        let mut renderer = OfflineRenderer::new(scene, span.size, self.exposure(format, &span, &encoder))?;
        renderer.viewing = self.inspecting.viewing();
        let scene = renderer.scene();
        let doubts = span.like.iter().flat_map(|moment| doubts_about(moment, scene));
        renderer
            .exposure()
            .warnings(scene, span.size)
            .into_iter()
            .chain(doubts)
            .filter(|_| is_first)
            .for_each(terminal::notice);

        let mut mark = None;
        if let Format::Sequence(image, pattern) = format {
            let mark = mark.insert(self.job_mark(&renderer, &span, &encoder.for_image(*image))?);
            if self.resume {
                resume::adopt_date(mark, &mut span, pattern, *image);
            }
        }
        let mut notes = vec![format!(
            "drawn by the {} path on {}",
            scene.plan().path(),
            printable(&scene.gpu().name())
        )];
        if renderer.scale() > 1 {
            let [width, height] = span.size.map(|side| side * renderer.scale());
            notes.push(format!(
                "every pass was drawn for a canvas of {width}x{height}, which was filtered down"
            ));
        }
        let mut job = Job {
            options: self,
            output,
            span: &span,
            encoder: &encoder,
            renderer,
            mark,
            report,
            notes,
        };
        job.run(format)?;
        Ok(job.notes)
    }

    fn check(&self, format: &Format, span: &FrameRange) -> Result<(), String> {
        let is_still = matches!(format, Format::Image(_));
        let needs_length = matches!(format, Format::Video(_) | Format::Wav);
        let too_large = format!("a picture has at most {} pixels a side", limits::STILL_SIDE);
        first_mistake([
            (
                is_still && span.frames.len() > 1,
                "a range of frames needs a film or a numbered output, such as -o frames/%04d.png",
            ),
            (
                needs_length && !span.has_length,
                "say how long it is, with --duration, --loop or --frames",
            ),
            (
                self.resume && !matches!(format, Format::Sequence(..)),
                "--resume needs a numbered output, such as -o frames/%04d.png",
            ),
            (
                self.sampling.tile.is_some() && format.image().is_none(),
                "--tile is for PNG, JPEG and EXR",
            ),
            (span.size.iter().any(|&side| side > limits::STILL_SIDE), &too_large),
        ])
    }

    fn exposure(&self, format: &Format, span: &FrameRange, encoder: &Encoder) -> Exposure {
        let Sampling {
            samples,
            shutter,
            accumulate,
            ..
        } = self.sampling;
        let clamps = format.image() != Some(ImageFormat::Exr);
        // In EXR, colours are taken to be multiplied by alpha already.
        Exposure {
            samples,
            shutter: shutter.unwrap_or(0.0),
            accumulate,
            clamps,
            steps_per_frame: span.steps_per_frame(),
            weighs_alpha: clamps && encoder.alpha(),
        }
    }
}

/// Refuses an output that cannot be written or would land on an input, before the shader is compiled.
fn check_place(output: &Path, format: &Format, span: &FrameRange, inputs: &Inputs) -> Result<(), Error> {
    match format {
        Format::Raw => Ok(()),
        Format::Sequence(_, pattern) => {
            drop(Output::create(&pattern.path(span.frames.start))?);
            let taken = pattern.taken(span.frames.clone());
            taken
                .into_iter()
                .try_for_each(|number| inputs.protect_from(&pattern.path(number)))
        }
        _ => {
            drop(Output::create(output)?);
            inputs.protect_from(output)
        }
    }
}

fn first_mistake<const N: usize>(rules: [(bool, &str); N]) -> Result<(), String> {
    rules
        .into_iter()
        .find(|(is_broken, _)| *is_broken)
        .map_or(Ok(()), |(_, message)| Err(message.into()))
}

/// Why the picture may differ from the one that `--like` named.
fn doubts_about(moment: &FrameSnapshot, scene: &Scene) -> impl Iterator<Item = Diagnostic> {
    let name = scene.project().name();
    let other =
        (moment.shader != name).then(|| format!("that picture is of \"{}\", and this is \"{name}\"", moment.shader));
    let history = scene.plan().state_holder().filter(|_| moment.past == InputLog::Even).map(|pass| {
        format!(
            "\"{}\" keeps state, and this PNG does not carry its past; it is played from frame 0 with the mouse at rest",
            pass.name
        )
    });
    other.into_iter().chain(history).map(Diagnostic::warning)
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("give a share of the frame from 0 to 1; a 180 degree shutter is 0.5")
}
