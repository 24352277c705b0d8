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
use crate::export::video::{self, ExportAudio, MAX_GIF_FPS, SourceAudio, VideoEncoder, VideoFormat, VideoSettings};
use crate::export::wav;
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
            Format::Video(format) => self.write_video(*format),
            Format::Wav => self.write_wav(),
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

    fn write_video(&mut self, format: VideoFormat) -> Result<()> {
        if format == VideoFormat::Gif && self.span.fps > MAX_GIF_FPS {
            self.notes.push(format!(
                "a GIF plays at most {MAX_GIF_FPS} frames a second, so some were left out; --fps {MAX_GIF_FPS} is \
                 smoother"
            ));
        }
        let settings = VideoSettings {
            frame_times: self.span.times(),
            ..self.encoder.for_film(format, self.span.size, self.span.fps)
        };
        let gpu_layout = match settings.gpu_layout() {
            Some(layout) if self.renderer.pack(PackedFormat::Raw(layout))? => Some(layout),
            _ => None,
        };

        // The encoder is declared after the output, so that on an error ffmpeg is killed before its file is removed.
        let output = Output::create(self.output)?;
        let mut encoder = VideoEncoder::for_export(&output, settings, gpu_layout)?;
        let audio = match format {
            VideoFormat::Gif => None,
            VideoFormat::Ffmpeg(_) => self.audio_for_video(&output)?,
        };
        self.in_order(|readback| encoder.push_readback(readback))?;
        video::finish_export(encoder, output, audio)
    }

    /// Returns the audio of the filtered inputs if they have any, and otherwise the shader's own, which is rendered
    /// into a temporary file beside `video`.
    fn audio_for_video(&self, video: &Output) -> Result<Option<ExportAudio>> {
        let scene = self.renderer.scene();
        let seconds = self.span.seconds();
        if let Some(source) = SourceAudio::new(&scene.project().filtered, seconds.clone()) {
            return Ok(Some(ExportAudio::Source(source)));
        }
        let samples = wav::sample_range(&seconds);
        if !scene.has_sound() || samples.is_empty() {
            return Ok(None);
        }
        wav::check_length(self.output, &samples)?;
        let wav = video.create_sibling()?;
        wav::render(scene, samples, &wav, &|_| ())?;
        Ok(Some(ExportAudio::Rendered(wav)))
    }

    fn write_wav(&self) -> Result<()> {
        let scene = self.renderer.scene();
        if !scene.has_sound() {
            let cause = "the shader has no sound; give it a `mainSound`";
            return Err(Error::file("write", self.output, cause));
        }
        let samples = wav::sample_range(&self.span.seconds());
        wav::check_length(self.output, &samples)?;
        let output = Output::create(self.output)?;
        wav::render(scene, samples, &output, self.report)?;
        output.replace()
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
