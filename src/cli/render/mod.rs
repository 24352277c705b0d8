//! `halfshade render`

mod fingerprint;
mod format;
mod job;
mod origins;
mod pixel;
mod progress;
mod resume;
mod span;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, value_parser};

use self::format::{Encoder, Format};
use self::job::Job;
use self::progress::Progress;
use self::span::{Span, Timing};
use super::inspecting::Inspecting;
use super::options::{Compiling, Drawing, Loading};
use super::{Failure, Outcome};
use crate::diagnostic::{Diagnostic, Error, printable};
use crate::export::camera::Camera;
use crate::export::exposure::Exposure;
use crate::export::image::ImageFormat;
use crate::export::inputs::Inputs;
use crate::export::output::Output;
use crate::export::past::Past;
use crate::export::{Moment, interrupt};
use crate::project::inspection::Inspection;
use crate::{Project, Renderer, Scene, SceneOptions, limits, terminal};

#[derive(Args)]
pub struct Render {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME
    shader: PathBuf,
    /// A .png, .jpg, .exr, .gif, .mp4, .webm, .mov or .wav file, a pattern such as frames/%04d.png, or - for raw RGBA
    #[arg(short, long, value_name = "OUT", required_unless_present_any = ["pixel", "json"])]
    output: Option<PathBuf>,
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

impl Render {
    pub(super) fn run(self) -> Outcome {
        match self.inspecting.pixel {
            Some(pixel) => self.print_pixel(pixel)?,
            None if self.json => self.print_origins()?,
            None => {}
        }
        self.output.as_ref().map_or(Ok(()), |output| self.write(output))
    }

    /// A value that the user sets holds all the way to the moment of `--like`.
    fn span(&self) -> Result<Span, Failure> {
        let (mut span, settings) = (self.timing.span(&self.drawing)?, self.loading.options()?.settings);
        if let Some(Moment { past: Past::Frames(frames), .. }) = span.like.as_mut().filter(|_| !settings.is_empty()) {
            for frame in Arc::make_mut(frames) {
                Arc::make_mut(&mut frame.parameters.0)
                    .retain(|name, _| settings.iter().all(|setting| setting.name != *name));
            }
        }
        Ok(span)
    }

    /// The project as it is to be drawn, and all that the run reads.
    /// With `raw`, an inspection gives numbers and not their colour scale.
    fn project(&self, span: &Span, inspection: Option<Inspection>, raw: bool) -> Result<(Project, Inputs), Failure> {
        let earlier = span.like.as_ref().map(Moment::settings).unwrap_or_default();
        let (project, mut inputs) = self.loading.load(&self.shader, &earlier, self.encoder.alpha)?;
        inputs.add(&self.timing.like, "given as --like");
        inputs.add(self.encoder.values(), "given to --encoder");
        inputs.protect_from_stdout()?;
        let project = if let Some(inspection) = inspection { project.inspect(&inspection, raw)? } else { project };
        Ok((project, inputs))
    }

    /// A renderer that has drawn the one frame of `span`, with its numbers as they are.
    fn measure(&self, span: &Span, option: &str) -> Result<Renderer, Failure> {
        let Sampling { samples, shutter, accumulate, .. } = self.sampling;
        first_mistake([
            (span.frames.len() > 1, &format!("{option} reads one frame; pick it with --time")),
            (
                samples > 1 || shutter.is_some() || accumulate.is_some(),
                &format!("{option} reads one sample; leave out the sampling options"),
            ),
            (
                self.output.as_deref().is_some_and(|output| output == "-"),
                &format!("{option} and -o - would share stdout"),
            ),
        ])
        .map_err(Failure::Usage)?;
        let (project, _) = self.project(span, Some(self.inspecting.inspection().unwrap_or_default()), true)?;
        let mut renderer = Renderer::new(self.scene(project, span, true)?, span.size)?;
        renderer.executor.viewing = self.inspecting.viewing();
        let first = if renderer.scene().keeps_state() { 0 } else { span.frames.start };
        (first..span.frames.end).try_for_each(|number| renderer.draw(&span.frame(number)))?;
        Ok(renderer)
    }

    fn scene(&self, project: Project, span: &Span, float_image: bool) -> Result<Scene, Error> {
        let scene =
            Scene::build(&self.drawing.gpu()?, project, &SceneOptions { float_image, ..self.compiling.options() })?;
        scene.warnings().iter().for_each(terminal::notice);
        span.like.iter().filter(|_| scene.keeps_state()).try_for_each(Moment::check_past)?;
        Ok(scene)
    }

    fn write(&self, output: &Path) -> Outcome {
        let progress = Progress::new();
        let on_signal = progress.clone();
        interrupt::exit_on_signal(move || {
            on_signal.clear();
            terminal::notice(Error::new("interrupted; what was unfinished has been removed"));
        });

        let format = Format::of(output).map_err(Failure::Usage)?;
        let mut span = self.span()?;
        self.check(&format, &span).map_err(Failure::Usage)?;
        let raw = format.image() == Some(ImageFormat::Exr);
        let (project, inputs) = self.project(&span, self.inspecting.inspection(), raw)?;
        check_place(output, &format, &span, &inputs)?;
        let scene = self.scene(project, &span, self.encoder.needs_floats(&format))?;
        let mut camera = Camera::new(scene, span.size, self.exposure(&format))?;
        camera.viewing = self.inspecting.viewing();
        let scene = camera.scene();
        let doubts = span.like.iter().flat_map(|moment| doubts_about(moment, scene));
        camera.exposure().warnings(scene, span.size).into_iter().chain(doubts).for_each(terminal::notice);

        let mut mark = None;
        if let Format::Sequence(image, pattern) = &format {
            let mark = mark.insert(self.job_mark(&camera, &span, *image)?);
            if self.resume {
                resume::adopt_date(mark, &mut span, pattern, *image);
            }
        }
        let moment = Moment {
            shader: scene.project().name().to_owned(),
            frame: span.frame(span.frames.start),
            size: span.size,
            parameters: scene.project.parameters.iter().map(|one| (one.name.clone(), one.value.to_string())).collect(),
            past: span.like.as_ref().map(|like| like.past.clone()).unwrap_or_default(),
        };
        let mut notes =
            vec![format!("drawn by the {} path on {}", scene.plan().path(), printable(&scene.gpu().name()))];
        if camera.scale() > 1 {
            let [width, height] = span.size.map(|side| side * camera.scale());
            notes.push(format!("every pass was drawn for a canvas of {width}x{height}, which was filtered down"));
        }
        let report = &|share| progress.report(share);
        let mut job = Job { options: self, output, span: &span, moment, camera, mark, report, notes };
        let outcome = job.run(&format);
        progress.clear();
        outcome?;
        job.notes.iter().for_each(terminal::notice);
        if !matches!(format, Format::Raw) && self.inspecting.pixel.is_none() && !self.json {
            terminal::written(output);
        }
        Ok(())
    }

    fn check(&self, format: &Format, span: &Span) -> Result<(), String> {
        let is_still = matches!(format, Format::Still(_));
        let needs_length = matches!(format, Format::Film(_) | Format::Wav);
        let too_large = format!("a picture has at most {} pixels a side", limits::STILL_SIDE);
        first_mistake([
            (
                is_still && span.frames.len() > 1,
                "a range of frames needs a film or a numbered output, such as -o frames/%04d.png",
            ),
            (needs_length && !self.timing.is_range(), "say how long it is, with --duration, --loop or --frames"),
            (
                self.resume && !matches!(format, Format::Sequence(..)),
                "--resume needs a numbered output, such as -o frames/%04d.png",
            ),
            (self.sampling.tile.is_some() && format.image().is_none(), "--tile is for PNG, JPEG and EXR"),
            (span.size.iter().any(|&side| side > limits::STILL_SIDE), &too_large),
        ])?;
        self.encoder.check(format, span.size)
    }

    fn exposure(&self, format: &Format) -> Exposure {
        let Sampling { samples, shutter, accumulate, .. } = self.sampling;
        let clamps = format.image() != Some(ImageFormat::Exr);
        // In EXR, colours are taken to be multiplied by alpha already.
        Exposure {
            samples,
            shutter: shutter.unwrap_or(0.0),
            accumulate,
            clamps,
            weighs_alpha: clamps && self.encoder.alpha,
        }
    }
}

/// Refuses an output that cannot be written or would land on an input, before the shader is compiled.
fn check_place(output: &Path, format: &Format, span: &Span, inputs: &Inputs) -> Result<(), Error> {
    match format {
        Format::Raw => Ok(()),
        Format::Sequence(_, pattern) => {
            drop(Output::create(&pattern.path(span.frames.start))?);
            let taken = pattern.taken(span.frames.clone());
            taken.into_iter().try_for_each(|number| inputs.protect_from(&pattern.path(number)))
        }
        _ => {
            drop(Output::create(output)?);
            inputs.protect_from(output)
        }
    }
}

fn first_mistake<const N: usize>(rules: [(bool, &str); N]) -> Result<(), String> {
    rules.into_iter().find(|(is_broken, _)| *is_broken).map_or(Ok(()), |(_, message)| Err(message.into()))
}

/// Why the picture may differ from the one that `--like` named.
fn doubts_about(moment: &Moment, scene: &Scene) -> impl Iterator<Item = Diagnostic> {
    let name = scene.project().name();
    let other =
        (moment.shader != name).then(|| format!("that picture is of \"{}\", and this is \"{name}\"", moment.shader));
    let history = scene.plan().state_holder().filter(|_| moment.past == Past::Even).map(|pass| {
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
