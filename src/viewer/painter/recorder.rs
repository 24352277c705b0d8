//! Writes the window's frames to a film. Drawing waits for the encoder, so no frame is dropped.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};

use super::names::Names;
use super::surviving;
use crate::diagnostic::Result;
use crate::export::video::{Container, VideoFormat, VideoRecording};
use crate::media::audio::{SAMPLE_RATE, Stereo};
use crate::prepare::Soundtrack;
use crate::render::{Readback, ReadbackPool};
use crate::{Frame, ParameterValues, Renderer, Scene};

/// Frames that may wait for the encoder.
const QUEUE: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RecordingFormat {
    #[default]
    Mp4,
    Webm,
    Mov,
    /// Needs no ffmpeg, and has no sound
    Gif,
}

pub struct Recording {
    pub format: RecordingFormat,
    pub shader: String,
    pub time: f64,
    pub size: [u32; 2],
    pub fps: f64,
}

/// Dropping it finishes the film.
pub struct Recorder {
    takes: SyncSender<Take>,
    pool: ReadbackPool,
    size: [u32; 2],
}

struct Take {
    readback: Readback,
    scene: Scene,
    parameters: ParameterValues,
    /// What the frame covers of the shader's time.
    seconds: [f64; 2],
}

impl Recorder {
    /// Also returns the work for another thread.
    pub fn start(recording: Recording, folder: &Path) -> (Self, impl FnOnce() -> Result<PathBuf> + Send + use<>) {
        let (format, extension) = match recording.format {
            RecordingFormat::Mp4 => (VideoFormat::Ffmpeg(Container::Mp4), "mp4"),
            RecordingFormat::Webm => (VideoFormat::Ffmpeg(Container::WebM), "webm"),
            RecordingFormat::Mov => (VideoFormat::Ffmpeg(Container::Mov), "mov"),
            RecordingFormat::Gif => (VideoFormat::Gif, "gif"),
        };
        let Recording { size, fps, .. } = recording;
        let names = Names::new(folder, &recording.shader, recording.time, "", extension);
        let (takes, queue) = mpsc::sync_channel(QUEUE);
        (
            Self {
                takes,
                pool: ReadbackPool::new(QUEUE + 2),
                size,
            },
            move || write(VideoRecording::start(names.all(), format, size, fps)?, queue),
        )
    }

    /// A fault of the film is told by its own thread.
    pub fn take(&mut self, renderer: &mut Renderer, frame: &Frame) -> Result<()> {
        if renderer.size() == self.size {
            let readback = renderer
                .executor
                .read(&renderer.executor.canvas().clone(), &self.pool)?;
            let seconds = [frame.time, frame.time + f64::from(frame.delta)];
            let _ = self.takes.send(Take {
                readback,
                scene: renderer.scene().clone(),
                parameters: frame.parameters.clone(),
                seconds,
            });
        }
        Ok(())
    }
}

fn write(mut film: VideoRecording, takes: Receiver<Take>) -> Result<PathBuf> {
    // Whatever ends the filming, a lost GPU too, the frames so far are kept.
    let filming = surviving(|| film_all(&mut film, takes));
    film.finish(filming)
}

fn film_all(film: &mut VideoRecording, takes: Receiver<Take>) -> Result<()> {
    let mut listener = Listener::default();
    for Take {
        readback,
        scene,
        parameters,
        seconds,
    } in takes
    {
        let picture = readback.into_picture()?;
        let sound = match film.next_frame_audio_length() {
            Some(length) if scene.has_sound() => Some(listener.hear(scene, parameters, seconds, length)?),
            _ => None,
        };
        film.push(picture, sound.as_deref())?;
    }
    Ok(())
}

/// Keeps the last block of sound, which lasts hundreds of frames.
#[derive(Default)]
struct Listener {
    scene: Option<Scene>,
    parameters: ParameterValues,
    block: Option<(u64, Vec<Stereo>)>,
}

impl Listener {
    /// `count` samples that span these seconds of the scene's time.
    fn hear(
        &mut self,
        scene: Scene,
        parameters: ParameterValues,
        [start, end]: [f64; 2],
        count: usize,
    ) -> Result<Vec<Stereo>> {
        let is_same = |old: &Scene| Arc::ptr_eq(&old.project, &scene.project);
        if !self.scene.as_ref().is_some_and(is_same) || self.parameters != parameters {
            *self = Self {
                scene: Some(scene.clone()),
                parameters: parameters.clone(),
                block: None,
            };
        }
        let [first, after] = [start, end].map(|time| (time * f64::from(SAMPLE_RATE)).round() as u64);
        let sample = |step: u64| {
            let index = first + step * (after - first) / count as u64;
            let number = index / Soundtrack::BLOCK;
            let (_, samples) = match &mut self.block {
                Some(block) if block.0 == number => block,
                stale => stale.insert((
                    number,
                    scene.sound(
                        &parameters,
                        number * Soundtrack::BLOCK..(number + 1) * Soundtrack::BLOCK,
                    )?,
                )),
            };
            Ok(samples[(index % Soundtrack::BLOCK) as usize])
        };
        (0..count as u64).map(sample).collect()
    }
}
