//! Renders the frames of a planned job, and passes them to the encoder for its output format.

use std::io::Write;
use std::path::Path;

use super::Request;
use super::encoding::EncodingSettings;
use super::format::OutputFormat;
use super::frame_range::FrameRange;
use crate::diagnostic::{Diagnostic, Error, Result, printable};
use crate::export::encode_pipeline::{self, FrameNumbers, RenderedFrame};
use crate::export::image::{ImageFormat, ImageSequence, JobMark, TiledImage};
use crate::export::offline_renderer::{OfflineRenderer, Report};
use crate::export::output::Output;
use crate::export::pixels::differing_share;
use crate::export::raw::{RawFrameConverter, rgba_layout, unbuffered_stdout};
use crate::export::video::{self, ExportAudio, MAX_GIF_FPS, SourceAudio, VideoEncoder, VideoFormat, VideoMetadata};
use crate::export::wav;
use crate::media::FramePattern;
use crate::render::{PackedFormat, Picture, Readback, ReadbackPool};

/// The share of pixels that may differ between the two ends of a loop. A rounded period such as 6.2832 moves a few
/// pixels across an edge.
const LOOP_SEAM_TOLERANCE: f64 = 0.002;

/// A job that is ready to render.
pub struct JobWriter<'a> {
    pub request: &'a Request<'a>,
    pub output: &'a Path,
    pub range: &'a FrameRange,
    pub encoding: &'a EncodingSettings,
    pub renderer: OfflineRenderer,
    /// The mark for the frames of an image sequence.
    pub job_mark: Option<JobMark>,
    pub report: Report<'a>,
    /// Messages for the user, which are collected and shown when the job is done.
    pub notes: Vec<String>,
}

impl JobWriter<'_> {
    /// Writes the output, and returns notes for the user on how it was rendered.
    pub fn write(mut self, format: &OutputFormat) -> Result<Vec<String>> {
        self.note_how_frames_are_rendered();

        // A loop's first frame is rendered before the rest, because a scene with state can only move forward.
        let fits_on_gpu = self.renderer.scene().largest_canvas(self.range.size) == self.range.size;
        let mut first_frame_of_loop = None;
        if self.range.is_loop && fits_on_gpu && !matches!(format, OutputFormat::Wav) {
            first_frame_of_loop = Some(self.render_picture(self.range.frames.start)?);
        }

        match format {
            OutputFormat::Image(format) => self.write_image(*format)?,
            OutputFormat::Sequence { format, pattern } => self.write_sequence(*format, pattern)?,
            OutputFormat::Video(format) => self.write_video(*format)?,
            OutputFormat::Wav => self.write_wav()?,
            OutputFormat::Raw => self.write_raw_frames()?,
        }

        if let Some(first_frame) = first_frame_of_loop {
            self.note_if_loop_has_a_seam(&first_frame)?;
        }
        Ok(self.notes)
    }

    fn note_how_frames_are_rendered(&mut self) {
        let scene = self.renderer.scene();
        let gpu_name = printable(&scene.gpu().name());
        self.notes.push(format!(
            "drawn by the {} path on {gpu_name}",
            scene.plan().draw_path_name()
        ));
        let scale = self.renderer.scale();
        if scale > 1 {
            let [width, height] = self.range.size.map(|side| side * scale);
            self.notes.push(format!(
                "every pass was drawn for a canvas of {width}x{height}, which was filtered down"
            ));
        }
    }

    fn write_image(&mut self, format: ImageFormat) -> Result<()> {
        let range = self.range;
        let mut output = Output::create(self.output)?;
        let image = TiledImage {
            snapshot: &range.snapshot(self.renderer.scene(), range.frames.start),
            play: &|number| range.simulation_frame(number),
            encoding: self.encoding.for_image(format),
            max_tile_side: self.request.sampling.max_tile_side,
        };
        image.write(&mut self.renderer, &mut output, self.report)?;
        output.replace()
    }

    fn write_sequence(&mut self, format: ImageFormat, pattern: &FramePattern) -> Result<()> {
        let range = self.range;
        let scene = self.renderer.scene().clone();
        let mut encoding = self.encoding.for_image(format);
        encoding.job_mark = self.job_mark;
        let sequence = ImageSequence {
            pattern,
            snapshot_of: &|number| range.snapshot(&scene, number),
            size: range.size,
            play: &|number| range.simulation_frame(number),
            encoding,
            max_tile_side: self.request.sampling.max_tile_side,
        };
        if !self.request.resume {
            return sequence.write(&mut self.renderer, range.frames.clone(), self.report);
        }

        let remaining = sequence.remaining_frames(range.frames.clone());
        let total = range.frames.len();
        let finished = total - remaining.numbers.len();
        self.notes
            .push(format!("{finished} of {total} frames were already finished"));
        if remaining.from_other_jobs > 0 {
            self.notes.push(format!(
                "{} came from another shader or other options, and were drawn again",
                remaining.from_other_jobs
            ));
        }
        sequence.write(&mut self.renderer, remaining.numbers.into_iter(), self.report)
    }

    fn write_video(&mut self, format: VideoFormat) -> Result<()> {
        if format == VideoFormat::Gif && self.range.fps > MAX_GIF_FPS {
            self.notes.push(format!(
                "a GIF plays at most {MAX_GIF_FPS} frames a second, so some were left out; --fps {MAX_GIF_FPS} is \
                 smoother"
            ));
        }
        let settings = self.encoding.for_video(format, self.range);
        let gpu_layout = match settings.gpu_layout() {
            Some(layout) if self.renderer.convert_on_gpu(PackedFormat::Raw(layout))? => Some(layout),
            _ => None,
        };

        // The encoder is declared after the output, so that on an error ffmpeg is killed before its file is removed.
        let output = Output::create(self.output)?;
        let mut encoder = VideoEncoder::for_export(&output, settings, gpu_layout)?;
        let mut audio = None;
        let mut metadata = VideoMetadata::default();
        if format != VideoFormat::Gif {
            let filtered = &self.renderer.scene().project().filter_state;
            let policy = self.request.encoding.metadata;
            metadata = VideoMetadata::of_inputs(filtered, &self.range.audio_seconds(), policy)?;
            audio = self.audio_for_video(&encoder, &output)?;
            for warning in SourceAudio::warnings(filtered).iter().chain(&metadata.warnings) {
                self.notes.push(warning.to_string());
            }
        }
        self.render_in_order(|readback| encoder.push_readback(readback))?;
        video::finish_export(encoder, output, audio, &metadata)
    }

    /// Returns the audio of the filtered inputs if they have any, and otherwise the shader's own. Either may be
    /// written into a temporary file beside `video`.
    fn audio_for_video(&self, encoder: &VideoEncoder, video: &Output) -> Result<Option<ExportAudio>> {
        let scene = self.renderer.scene();
        let seconds = self.range.audio_seconds();
        if let Some(source) = SourceAudio::new(&scene.project().filter_state, seconds.clone()) {
            return encoder.prepare_audio(&source, video);
        }
        let samples = wav::sample_range(&seconds);
        if !scene.has_audio() || samples.is_empty() {
            return Ok(None);
        }
        wav::check_length(self.output, &samples)?;
        let wav = video.create_sibling()?;
        wav::render(scene, samples, &wav, &|_| ())?;
        Ok(Some(ExportAudio::Rendered(wav)))
    }

    fn write_wav(&self) -> Result<()> {
        let scene = self.renderer.scene();
        if !scene.has_audio() {
            let cause = "the shader has no audio; give it a `mainSound`";
            return Err(Error::file("write", self.output, cause));
        }
        let samples = wav::sample_range(&self.range.audio_seconds());
        wav::check_length(self.output, &samples)?;
        let output = Output::create(self.output)?;
        wav::render(scene, samples, &output, self.report)?;
        output.replace()
    }

    fn write_raw_frames(&mut self) -> Result<()> {
        let stdout_error = |cause| Error::file("write to", Path::new("stdout"), cause);
        let mut stdout = unbuffered_stdout().map_err(stdout_error)?;
        let layout = rgba_layout(self.encoding.depth, self.encoding.alpha);
        let is_packed_on_gpu = self.renderer.convert_on_gpu(PackedFormat::Raw(layout))?;
        let mut converter = RawFrameConverter::new(layout, is_packed_on_gpu);
        self.render_in_order(|readback| {
            converter.convert_readback(readback, |bytes| stdout.write_all(bytes).map_err(stdout_error))
        })
    }

    /// Renders every frame of the range, and passes each in order to `encode`, which runs on another thread.
    fn render_in_order(&mut self, mut encode: impl FnMut(Readback) -> Result<()> + Send) -> Result<()> {
        let range = self.range;
        let play = |number| range.simulation_frame(number);
        let frames = range.frames.clone().map(|number| FrameNumbers {
            output: number,
            simulation: range.simulation_number(number),
        });
        let worker = |frame: RenderedFrame| encode(frame.readback);
        encode_pipeline::run(&mut self.renderer, &play, frames, vec![worker], self.report)
    }

    /// Renders output frame `number` into memory.
    fn render_picture(&mut self, number: u32) -> Result<Picture> {
        let range = self.range;
        let play = |number| range.simulation_frame(number);
        let simulation_number = range.simulation_number(number);
        let region = self.renderer.whole();
        let pool = ReadbackPool::new(1);
        let readback = self
            .renderer
            .render_region(&play, simulation_number, region, &pool, &|_| ())?;
        readback.into_picture()
    }

    /// Renders the frame after a loop's last, and adds a warning if it differs from the loop's `first_frame`.
    fn note_if_loop_has_a_seam(&mut self, first_frame: &Picture) -> Result<()> {
        let frame_after_last = self.render_picture(self.range.frames.end)?;
        let share = differing_share(first_frame, &frame_after_last);
        if share > LOOP_SEAM_TOLERANCE {
            let percent = share * 100.0;
            let message = format!("the ends of the loop do not meet: {percent:.1}% of the pixels differ");
            let hint = "give a period after which every motion in the shader repeats";
            self.notes.push(Diagnostic::warning(message).hint(hint).to_string());
        }
        Ok(())
    }
}
