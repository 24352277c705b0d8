//! Writes the window's frames to a video. Drawing waits for the encoder, so no frame is dropped.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use super::names::CaptureNames;
use crate::diagnostic::Result;
use crate::export::video::{Container, VideoFormat, VideoRecording};
use crate::media::audio::{SAMPLE_RATE, Stereo};
use crate::prepare::Soundtrack;
use crate::render::{ReadbackPool, catch_gpu_panic};
use crate::viewer::render_thread::Image;
use crate::{Frame, ParameterValues, Scene};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RecordingFormat {
    #[default]
    Mp4,
    Webm,
    Mov,
    /// An animated GIF, which needs no ffmpeg and has no audio
    Gif,
}

/// What a recording is, which is fixed when it starts.
#[derive(Clone)]
pub struct RecordingSettings {
    pub format: RecordingFormat,
    pub folder: PathBuf,
    /// The shader's name and its time at the start, which name the file.
    pub shader: String,
    pub time: f64,
    pub size: [u32; 2],
    pub fps: f64,
}

/// A frame on its way to the encoder.
pub struct RecordedFrame {
    pub image: Image,
    pub scene: Scene,
    pub frame: Frame,
}

/// Encodes frames until their sender is dropped, and returns the video's path. `on_frame_taken` is called when a frame
/// has left the queue. Whatever ends the recording, a lost GPU too, the frames so far are kept.
pub fn record(
    settings: &RecordingSettings,
    frames: Receiver<RecordedFrame>,
    on_frame_taken: impl Fn(),
) -> Result<PathBuf> {
    let (format, extension) = match settings.format {
        RecordingFormat::Mp4 => (VideoFormat::Ffmpeg(Container::Mp4), "mp4"),
        RecordingFormat::Webm => (VideoFormat::Ffmpeg(Container::WebM), "webm"),
        RecordingFormat::Mov => (VideoFormat::Ffmpeg(Container::Mov), "mov"),
        RecordingFormat::Gif => (VideoFormat::Gif, "gif"),
    };
    let names = CaptureNames::new(&settings.folder, &settings.shader, settings.time, "", extension);
    let mut video = VideoRecording::start(names.all(), format, settings.size, settings.fps)?;
    let readbacks = ReadbackPool::new(1);
    let mut audio = AudioCache::default();
    let encoded = catch_gpu_panic(|| {
        for RecordedFrame { image, scene, frame } in frames {
            let picture = image.read(&readbacks)?;
            drop(image);
            on_frame_taken();
            let samples = match video.next_frame_audio_length() {
                Some(count) if scene.has_audio() => Some(audio.samples_during(&scene, &frame, count)?),
                _ => None,
            };
            video.push(picture, samples.as_deref())?;
        }
        Ok(())
    });
    video.finish(encoded)
}

/// Keeps the last block of a scene's audio, which lasts for hundreds of frames.
#[derive(Default)]
struct AudioCache {
    block: Option<AudioBlock>,
}

struct AudioBlock {
    scene: Scene,
    parameters: ParameterValues,
    /// The indices of the samples in the scene's audio.
    range: Range<u64>,
    samples: Vec<Stereo>,
}

impl AudioCache {
    /// Returns `count` samples that span the part of the scene's time that `frame` covers.
    fn samples_during(&mut self, scene: &Scene, frame: &Frame, count: usize) -> Result<Vec<Stereo>> {
        let index_at = |time: f64| (time * f64::from(SAMPLE_RATE)).round() as u64;
        let first = index_at(frame.time);
        let span = index_at(frame.time + f64::from(frame.delta)) - first;
        let count = count as u64;
        let indices = (0..count).map(|step| first + step * span / count);
        indices
            .map(|index| self.sample(scene, &frame.parameters, index))
            .collect()
    }

    fn sample(&mut self, scene: &Scene, parameters: &ParameterValues, index: u64) -> Result<Stereo> {
        let block = match self.block.take() {
            Some(block)
                if block.range.contains(&index)
                    && Arc::ptr_eq(&block.scene.project, &scene.project)
                    && block.parameters == *parameters =>
            {
                block
            }
            _ => {
                let start = index - index % Soundtrack::BLOCK;
                let range = start..start + Soundtrack::BLOCK;
                AudioBlock {
                    samples: scene.render_audio(parameters, range.clone())?,
                    scene: scene.clone(),
                    parameters: parameters.clone(),
                    range,
                }
            }
        };
        let sample = block.samples[(index - block.range.start) as usize];
        self.block = Some(block);
        Ok(sample)
    }
}
