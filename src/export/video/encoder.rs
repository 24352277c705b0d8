//! The video encoder that exports and recordings share.

use std::fs::File;
use std::path::Path;

use super::arguments::FfmpegArguments;
use super::destination::Destination;
use super::gif::GifEncoder;
use super::{Container, ExportAudio, SourceAudio, VideoFormat, VideoSettings, matroska};
use crate::diagnostic::Result;
use crate::export::BitDepth;
use crate::export::output::Output;
use crate::export::raw::{RawFrameConverter, rgba_layout};
use crate::media::audio::{SAMPLE_RATE, Stereo};
use crate::media::ffmpeg::FileWriter;
use crate::render::{Picture, PixelLayout, Readback};

/// Encodes frames into one file. It does not name, keep or remove the file: its owner does.
///
/// Pushing a frame blocks while the encoder is behind, so no frame is lost. Dropping an unfinished encoder kills its
/// ffmpeg, so drop it before its file is removed.
pub struct VideoEncoder {
    backend: Backend,
    frame_count: usize,
}

enum Backend {
    Gif(Box<GifEncoder>),
    Ffmpeg(Box<FfmpegBackend>),
}

impl VideoEncoder {
    /// Starts encoding an export into the part file of `output`. End it with [`finish_export`](super::finish_export).
    ///
    /// `gpu_layout` is the layout of the frames if the GPU packs them. See [`VideoSettings::gpu_layout`].
    pub fn for_export(output: &Output, settings: VideoSettings, gpu_layout: Option<PixelLayout>) -> Result<Self> {
        Self::start(Destination::for_output(output), output.open()?, settings, gpu_layout)
    }

    /// Starts encoding a recording into `file`, which is at `path`. The file stays playable while it grows.
    pub(super) fn for_recording(file: File, path: &Path, settings: VideoSettings) -> Result<Self> {
        let destination = Destination::Recording { path: path.to_owned() };
        Self::start(destination, file, settings, None)
    }

    fn start(
        destination: Destination,
        file: File,
        settings: VideoSettings,
        gpu_layout: Option<PixelLayout>,
    ) -> Result<Self> {
        let backend = match settings.format {
            VideoFormat::Gif => {
                let gif = GifEncoder::start(file, destination.final_path(), settings)?;
                Backend::Gif(Box::new(gif))
            }
            VideoFormat::Ffmpeg(container) => {
                let ffmpeg = FfmpegBackend::start(destination, container, settings, gpu_layout)?;
                Backend::Ffmpeg(Box::new(ffmpeg))
            }
        };
        Ok(Self {
            backend,
            frame_count: 0,
        })
    }

    /// Returns the number of frames that have been pushed.
    pub(super) fn frame_count(&self) -> usize {
        self.frame_count
    }

    /// Makes the `audio` of a filter's inputs ready for [`finish_export`](super::finish_export), in files beside
    /// `output`. Returns `None` for a GIF, which has no audio.
    pub fn prepare_audio(&self, audio: &SourceAudio, output: &Output) -> Result<Option<ExportAudio>> {
        match &self.backend {
            Backend::Gif(_) => Ok(None),
            Backend::Ffmpeg(ffmpeg) => audio.prepare(output, &ffmpeg.arguments).map(Some),
        }
    }

    /// Waits for `readback`, and encodes it as the next frame.
    pub fn push_readback(&mut self, readback: Readback) -> Result<()> {
        let number = self.frame_count;
        self.frame_count += 1;
        match &mut self.backend {
            Backend::Gif(gif) => gif.push(readback.into_picture()?),
            Backend::Ffmpeg(ffmpeg) => {
                let send = |bytes: &[u8]| ffmpeg.pipe.send_frame(number, bytes, None);
                ffmpeg.converter.convert_readback(readback, send)
            }
        }
    }

    /// Encodes `picture` as the next frame. In a recording, `audio` plays during that frame, and `None` is silence.
    pub(super) fn push_picture(&mut self, picture: Picture, audio: Option<&[Stereo]>) -> Result<()> {
        let number = self.frame_count;
        self.frame_count += 1;
        match &mut self.backend {
            Backend::Gif(gif) => gif.push(picture),
            Backend::Ffmpeg(ffmpeg) => {
                let send = |bytes: &[u8]| ffmpeg.pipe.send_frame(number, bytes, audio);
                ffmpeg.converter.convert_picture(picture, send)
            }
        }
    }

    /// Waits until every frame is in the file. Returns the arguments for remuxing the file, or `None` for a GIF.
    pub(super) fn finish(self) -> Result<Option<FfmpegArguments>> {
        match self.backend {
            Backend::Gif(mut gif) => {
                gif.finish()?;
                Ok(None)
            }
            Backend::Ffmpeg(mut ffmpeg) => {
                ffmpeg.pipe.finish()?;
                Ok(Some(ffmpeg.arguments))
            }
        }
    }
}

struct FfmpegBackend {
    converter: RawFrameConverter,
    pipe: FramePipe,
    arguments: FfmpegArguments,
}

impl FfmpegBackend {
    fn start(
        destination: Destination,
        container: Container,
        settings: VideoSettings,
        gpu_layout: Option<PixelLayout>,
    ) -> Result<Self> {
        let arguments = FfmpegArguments::new(container, settings.clone())?;
        let is_recording = matches!(destination, Destination::Recording { .. });
        let layout = match gpu_layout {
            Some(layout) => layout,
            // The window's 8-bit pixels are sent unchanged, and ffmpeg drops their alpha.
            None if is_recording => rgba_layout(BitDepth::Eight, true),
            None => rgba_layout(container.bit_depth(), settings.alpha),
        };
        let framing = if is_recording {
            Framing::MatroskaWithAudio
        } else if settings.frame_times.is_some() {
            Framing::Matroska
        } else {
            Framing::Raw
        };
        let ffmpeg = destination.start_ffmpeg(if is_recording {
            arguments.encode_recording(layout)
        } else {
            arguments.encode_export(layout)
        })?;
        Ok(Self {
            converter: RawFrameConverter::new(layout, gpu_layout.is_some()),
            pipe: FramePipe {
                ffmpeg,
                destination,
                framing,
                layout,
                settings,
            },
            arguments,
        })
    }
}

/// How frames are wrapped on their way to ffmpeg.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Framing {
    /// Frames follow each other with nothing between them. An export at a constant frame rate uses this.
    Raw,
    /// Each frame has a timestamp. An export at a variable frame rate uses this.
    Matroska,
    /// Each frame has a timestamp and is followed by its audio. A recording uses this even for a silent shader, because
    /// a reload can add audio at any time.
    MatroskaWithAudio,
}

/// Sends frames to ffmpeg's stdin.
struct FramePipe {
    ffmpeg: FileWriter,
    destination: Destination,
    framing: Framing,
    layout: PixelLayout,
    settings: VideoSettings,
}

impl FramePipe {
    /// Sends the `pixels` of frame `number`, and its `audio` if the framing has an audio track.
    fn send_frame(&mut self, number: usize, pixels: &[u8], audio: Option<&[Stereo]>) -> Result<()> {
        if self.framing == Framing::Raw {
            return self.write(pixels);
        }
        let has_audio_track = self.framing == Framing::MatroskaWithAudio;
        if number == 0 {
            let header = matroska::stream_header(self.settings.size, self.settings.fps, self.layout, has_audio_track);
            self.write(&header)?;
        }
        self.write(&matroska::frame_header(self.settings.frame_time(number), pixels.len()))?;
        self.write(pixels)?;
        if has_audio_track {
            self.send_audio(number, audio)?;
        }
        Ok(())
    }

    /// Sends the audio of frame `number`, or as much silence if there is none.
    fn send_audio(&mut self, number: usize, audio: Option<&[Stereo]>) -> Result<()> {
        let sample_range = self.settings.audio_samples_of(number);
        if sample_range.is_empty() {
            return Ok(());
        }
        let seconds = sample_range.start as f64 / f64::from(SAMPLE_RATE);
        let cluster = match audio {
            Some(samples) => matroska::audio_cluster(seconds, samples),
            None => matroska::audio_cluster(seconds, &vec![[0.0; 2]; sample_range.len()]),
        };
        self.write(&cluster)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.ffmpeg
            .write(bytes)
            .map_err(|error| self.destination.describe(error))
    }

    fn finish(&mut self) -> Result<()> {
        self.ffmpeg.finish().map_err(|error| self.destination.describe(error))
    }
}
