//! Screenshots and recordings. Each is read back and written by a thread of its own, which quitting waits for.

mod looks;
mod names;
mod recording;
mod screenshot;

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

pub use self::looks::{Look, find_looks};
use self::recording::RecordedFrame;
pub use self::recording::{RecordingFormat, RecordingSettings};
pub use self::screenshot::Screenshot;
use super::command::ScreenshotSize;
use super::event_sender::EventSender;
use super::jobs::JobId;
use super::render_thread::DrawnFrame;
use crate::diagnostic::{Error, Result};
use crate::render::catch_gpu_panic;
use crate::{terminal, threads};

/// Drawing waits while this many frames are waiting for the encoder.
const MAX_QUEUED_FRAMES: usize = 3;

pub enum CaptureEvent {
    /// The recording with this id has taken a frame from its queue.
    FrameTaken(JobId),
    /// The screenshot or the recording with this id has been written, or has failed.
    Finished(JobId, Result<PathBuf>),
}

enum Recording {
    Off,
    /// The file is created when the first frame has been drawn.
    Starting(RecordingSettings),
    Running {
        id: JobId,
        size: [u32; 2],
        /// Dropping the sender finishes the video.
        frames: Sender<RecordedFrame>,
        queued_frames: usize,
    },
}

pub struct Captures {
    /// The screenshots that are waiting for a frame to start.
    requested: Vec<ScreenshotSize>,
    /// The screenshots that are waiting for the frame in flight to end.
    awaiting_frame: Vec<ScreenshotSize>,
    recording: Recording,
    /// Each thread returns whether it has saved its file.
    writers: Vec<JoinHandle<bool>>,
    /// How many of the writers that have been joined did not save their files.
    lost: usize,
    events: EventSender<CaptureEvent>,
}

impl Captures {
    pub fn new(events: EventSender<CaptureEvent>) -> Self {
        Self {
            requested: Vec::new(),
            awaiting_frame: Vec::new(),
            recording: Recording::Off,
            writers: Vec::new(),
            lost: 0,
            events,
        }
    }

    pub fn request_screenshot(&mut self, size: ScreenshotSize) {
        self.requested.push(size);
    }

    pub fn has_pending_screenshots(&self) -> bool {
        !self.requested.is_empty() || !self.awaiting_frame.is_empty()
    }

    /// Makes the requested screenshots those of the frame that has just started.
    pub fn frame_has_started(&mut self) {
        self.awaiting_frame.append(&mut self.requested);
    }

    /// Saves the screenshots that were waiting for the frame that has just ended. `take_screenshot` collects the data
    /// for each. If it fails for one, the others are still saved, and its last error is returned.
    pub fn frame_has_ended(
        &mut self,
        take_screenshot: impl Fn(ScreenshotSize) -> Result<Screenshot>,
        folder: impl Fn() -> PathBuf,
    ) -> Result<()> {
        let mut outcome = Ok(());
        for size in std::mem::take(&mut self.awaiting_frame) {
            match take_screenshot(size) {
                Ok(screenshot) => {
                    let folder = folder();
                    self.start_writer("screenshot", move |_| screenshot.save(&folder));
                }
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    /// Returns the size of the recording in progress, if there is one.
    pub fn recording_size(&self) -> Option<[u32; 2]> {
        match &self.recording {
            Recording::Off => None,
            Recording::Starting(settings) => Some(settings.size),
            Recording::Running { size, .. } => Some(*size),
        }
    }

    /// Returns whether drawing has to wait for the video encoder.
    pub fn is_encoder_behind(&self) -> bool {
        matches!(self.recording, Recording::Running { queued_frames, .. } if queued_frames >= MAX_QUEUED_FRAMES)
    }

    pub fn start_recording(&mut self, settings: RecordingSettings) {
        self.recording = Recording::Starting(settings);
    }

    /// Ends the recording, and returns whether it has any frames.
    pub fn stop_recording(&mut self) -> bool {
        let has_frames = matches!(self.recording, Recording::Running { .. });
        self.recording = Recording::Off;
        has_frames
    }

    /// Adds a frame to the recording.
    pub fn record(&mut self, drawn: DrawnFrame) {
        let Some(image) = drawn.image.filter(|image| Some(image.size()) == self.recording_size()) else {
            return;
        };
        if let Recording::Starting(settings) = &self.recording {
            self.recording = self.start_encoder(settings.clone());
        }
        if let Recording::Running {
            frames, queued_frames, ..
        } = &mut self.recording
        {
            *queued_frames += 1;
            // If the encoder has failed, its own thread says so.
            let _ = frames.send(RecordedFrame {
                image,
                scene: drawn.scene,
                frame: drawn.frame,
            });
        }
    }

    /// Returns the outcome of a capture if the event ends one.
    pub fn on_event(&mut self, event: CaptureEvent) -> Option<Result<PathBuf>> {
        match event {
            CaptureEvent::FrameTaken(recording) => {
                if let Recording::Running { id, queued_frames, .. } = &mut self.recording
                    && *id == recording
                {
                    *queued_frames -= 1;
                }
                None
            }
            CaptureEvent::Finished(capture, outcome) => {
                // A video that ends while it is still being recorded has failed.
                if matches!(self.recording, Recording::Running { id, .. } if id == capture) {
                    self.recording = Recording::Off;
                }
                Some(outcome)
            }
        }
    }

    /// Waits for all files that are being written. Fails if any capture was lost since the window opened.
    pub fn finish(&mut self) -> Result<()> {
        self.stop_recording();
        self.join_writers(|_| true);
        match self.lost {
            0 => Ok(()),
            1 => Err(Error::new("a capture was not saved whole")),
            many => Err(Error::new(format!("{many} captures were not saved whole"))),
        }
    }

    fn start_encoder(&mut self, settings: RecordingSettings) -> Recording {
        let size = settings.size;
        let (frames, queue) = mpsc::channel();
        let events = self.events.clone();
        let id = self.start_writer("recording", move |id| {
            let on_frame_taken = || events.send(CaptureEvent::FrameTaken(id));
            recording::record(&settings, queue, on_frame_taken)
        });
        Recording::Running {
            id,
            size,
            frames,
            queued_frames: 0,
        }
    }

    fn start_writer(&mut self, name: &str, write: impl FnOnce(JobId) -> Result<PathBuf> + Send + 'static) -> JobId {
        self.join_writers(JoinHandle::is_finished);
        let id = JobId::unique();
        let events = self.events.clone();
        self.writers.push(threads::spawn(name, move || {
            let outcome = catch_gpu_panic(|| write(id));
            // This thread prints the outcome, because the event thread may have ended.
            match &outcome {
                Ok(path) => terminal::print_written_path(path),
                Err(error) => terminal::print_notice(error),
            }
            let is_saved = outcome.is_ok();
            events.send(CaptureEvent::Finished(id, outcome));
            is_saved
        }));
        id
    }

    fn join_writers(&mut self, should_join: impl Fn(&JoinHandle<bool>) -> bool) {
        for writer in self.writers.extract_if(.., |writer| should_join(writer)) {
            if !matches!(writer.join(), Ok(true)) {
                self.lost += 1;
            }
        }
    }
}
