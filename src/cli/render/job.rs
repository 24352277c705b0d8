//! Takes a renderer's pictures to each kind of output.

use std::io::Write;
use std::path::Path;

use super::Render;
use super::format::{Encoder, Format};
use super::frame_range::FrameRange;
use crate::Project;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::export::image::ImageSequence;
use crate::export::image::JobMark;
use crate::export::image::TiledImage;
use crate::export::image::{Encoding, ImageFormat};
use crate::export::offline_renderer::{OfflineRenderer, Report};
use crate::export::output::Output;
use crate::export::raw::{RawFrameConverter, rgba_layout, unbuffered_stdout};
use crate::export::video::{Film, MAX_GIF_FPS, SourceAudio, VideoFormat, VideoSettings};
use crate::export::wav::{self, WavWriter};
use crate::export::{FrameSnapshot, differing_share, encode_pipeline};
use crate::media::Pattern;
use crate::render::{PackedFormat, Picture, Readback, ReadbackPool};

/// The share of pixels that may differ between a loop's ends. A period such as 6.2832 moves a few across an edge.
const SEAM_TOLERANCE: f64 = 0.002;

pub struct Job<'a> {
    pub options: &'a Render,
    pub output: &'a Path,
    pub span: &'a FrameRange,
    pub encoder: &'a Encoder,
    pub renderer: OfflineRenderer,
    /// For the frames of a numbered output.
    pub mark: Option<JobMark>,
    pub report: Report<'a>,
    /// What to tell the user once the progress bar is gone.
    pub notes: Vec<String>,
}

fn moment_of(project: &Project, span: &FrameRange, number: u32) -> FrameSnapshot {
    let frame = span.frame(span.step(number));
    FrameSnapshot {
        shader: project.name().to_owned(),
        size: span.size,
        parameters: project
            .parameters
            .iter()
            .map(|one| (one.name.clone(), project.value_at(one, frame.time).to_string()))
            .collect(),
        past: span.like.as_ref().map(|like| like.past.clone()).unwrap_or_default(),
        frame,
    }
}

impl Job<'_> {
    pub fn run(&mut self, format: &Format) -> Result<()> {
        let size = self.span.size;
        let compares_ends =
            self.span.is_loop && !matches!(format, Format::Wav) && self.renderer.scene().largest_canvas(size) == size;
        let first = compares_ends
            .then(|| self.picture(self.span.frames.start))
            .transpose()?;
        match format {
            Format::Image(format) => self.still(*format),
            Format::Sequence(format, pattern) => self.sequence(*format, pattern),
            Format::Video(format) => self.film(*format),
            Format::Wav => self.wav(),
            Format::Raw => self.raw(),
        }?;
        first.map_or(Ok(()), |first| self.compare_ends(&first))
    }

    fn still(&mut self, format: ImageFormat) -> Result<()> {
        let mut output = Output::create(self.output)?;
        let (encoding, tile) = (self.encoder.for_image(format), self.options.sampling.tile);
        let moment = moment_of(self.renderer.scene().project(), self.span, self.span.frames.start);
        let still = TiledImage {
            snapshot: &moment,
            play: &|number| self.span.frame(number),
            encoding,
            max_tile_side: tile,
        };
        still.write(&mut self.renderer, &mut output, self.report)?;
        output.replace()
    }

    fn sequence(&mut self, format: ImageFormat, pattern: &Pattern) -> Result<()> {
        let encoding = Encoding {
            job_mark: self.mark,
            ..self.encoder.for_image(format)
        };
        let tile = self.options.sampling.tile;
        let (scene, span) = (self.renderer.scene().clone(), self.span);
        let moment = &|number| moment_of(scene.project(), span, number);
        let sequence = ImageSequence {
            pattern,
            snapshot_of: moment,
            size: span.size,
            play: &|number| self.span.frame(number),
            encoding,
            max_tile_side: tile,
        };
        let frames = self.span.frames.clone();
        if !self.options.resume {
            return sequence.write(&mut self.renderer, frames, self.report);
        }
        let remaining = sequence.remaining_frames(frames.clone());
        let numbers = remaining.numbers;
        let foreign = remaining.from_other_jobs;
        self.notes.push(format!(
            "{} of {} frames were already finished",
            frames.len() - numbers.len(),
            frames.len()
        ));
        if foreign > 0 {
            self.notes.push(format!(
                "{foreign} came from another shader or other options, and were drawn again"
            ));
        }
        sequence.write(&mut self.renderer, numbers.into_iter(), self.report)
    }

    fn film(&mut self, format: VideoFormat) -> Result<()> {
        let (fps, seconds) = (self.span.fps, self.span.seconds());
        let sound = SourceAudio::of(&self.renderer.scene().project().filtered, seconds.clone());
        let plays_its_own = format != VideoFormat::Gif && sound.is_none() && self.renderer.scene().has_sound();
        let settings = VideoSettings {
            times: self.span.times(),
            sound,
            ..self.encoder.for_film(format, self.span.size, fps)
        };
        let is_packed = settings
            .packing()
            .map_or(Ok(false), |packing| self.renderer.pack(PackedFormat::Raw(packing)))?;
        let mut film = Film::start(Output::create(self.output)?, settings, is_packed)?;
        if plays_its_own {
            wav::check_length(self.output, &seconds)?;
            wav::render_audio(
                self.renderer.scene(),
                &seconds,
                |samples| film.push_sound(samples),
                &|_| (),
            )?;
        }
        if format == VideoFormat::Gif && fps > MAX_GIF_FPS {
            self.notes.push(format!(
                "a GIF plays at most {MAX_GIF_FPS} frames a second, so some were left out; --fps {MAX_GIF_FPS} is smoother"
            ));
        }
        self.in_order(|frame| film.push(frame))?;
        film.finish()?.replace()
    }

    fn wav(&self) -> Result<()> {
        if !self.renderer.scene().has_sound() {
            return Err(Error::file(
                "write",
                self.output,
                "the shader has no sound; give it a `mainSound`",
            ));
        }
        let seconds = self.span.seconds();
        wav::check_length(self.output, &seconds)?;
        let mut wav = WavWriter::start(Output::create(self.output)?)?;
        wav::render_audio(
            self.renderer.scene(),
            &seconds,
            |samples| wav.push(samples),
            self.report,
        )?;
        wav.finish()?.replace()
    }

    fn raw(&mut self) -> Result<()> {
        let fail = |cause| Error::file("write to", Path::new("stdout"), cause);
        let (packing, mut stdout) = (
            rgba_layout(self.encoder.depth(), self.encoder.alpha()),
            unbuffered_stdout().map_err(fail)?,
        );
        let mut frames = RawFrameConverter::new(packing, self.renderer.pack(PackedFormat::Raw(packing))?);
        self.in_order(|frame| frames.convert_readback(frame, |bytes| stdout.write_all(bytes).map_err(fail)))
    }

    fn in_order(&mut self, mut take: impl FnMut(Readback) -> Result<()> + Send) -> Result<()> {
        let (span, worker) = (self.span, |frame: encode_pipeline::RenderedFrame| take(frame.readback));
        let numbers = span.frames.clone().map(|number| encode_pipeline::FrameNumbers {
            output: number,
            simulation: span.step(number),
        });
        encode_pipeline::run(
            &mut self.renderer,
            &|step| span.frame(step),
            numbers,
            vec![worker],
            self.report,
        )
    }

    fn picture(&mut self, number: u32) -> Result<Picture> {
        let (span, whole) = (self.span, self.renderer.whole());
        self.renderer
            .shoot(
                &|number| span.frame(number),
                span.step(number),
                whole,
                &ReadbackPool::new(1),
                &|_| (),
            )?
            .into_picture()
    }

    fn compare_ends(&mut self, first: &Picture) -> Result<()> {
        let share = differing_share(first, &self.picture(self.span.frames.end)?);
        if share > SEAM_TOLERANCE {
            let message = format!(
                "the ends of the loop do not meet: {:.1}% of the pixels differ",
                share * 100.0
            );
            let hint = "give a period after which every motion in the shader repeats";
            self.notes.push(Diagnostic::warning(message).hint(hint).to_string());
        }
        Ok(())
    }
}
