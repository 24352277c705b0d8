//! The render thread's loop. It answers each job once and in order, with up to two frames on the GPU.

use std::sync::mpsc::{Receiver, RecvTimeoutError};

use super::frame_renderer::{FrameRenderer, Submission, SubmittedFrame};
use super::{FrameEvent, FrameJob, Query, RenderEvent, Start};
use crate::diagnostic::Result;
use crate::render::catch_gpu_panic;
use crate::viewer::event_sender::EventSender;
use crate::viewer::jobs::JobId;

/// A request to the render thread.
pub enum Message {
    Draw(Box<FrameJob>),
    Read(Query),
}

pub struct Worker {
    renderer: FrameRenderer,
    events: EventSender<RenderEvent>,
    /// The frame that is on the GPU and still needs its last answer.
    unanswered: Option<SubmittedFrame>,
    /// Whether the last frame that was tried has failed.
    has_failed: bool,
}

impl Worker {
    pub fn new(renderer: FrameRenderer, events: EventSender<RenderEvent>) -> Self {
        Self {
            renderer,
            events,
            unanswered: None,
            has_failed: false,
        }
    }

    /// Handles messages until the sender is dropped. While a frame is on the GPU, it polls for its completion between
    /// messages, so that it can take the next job at any moment.
    pub fn run(mut self, inbox: &Receiver<Message>) {
        loop {
            let received = if self.unanswered.is_none() {
                inbox.recv().map_err(RecvTimeoutError::from)
            } else if let Ok(Some(interval)) = catch_gpu_panic(|| Ok(self.renderer.poll())) {
                inbox.recv_timeout(interval)
            } else {
                self.wait_for_frame();
                continue;
            };
            match received {
                Ok(Message::Draw(job)) => self.draw(*job),
                Ok(Message::Read(query)) => {
                    self.wait_for_frame();
                    let readings = catch_gpu_panic(|| self.renderer.read(&query));
                    self.events.send(RenderEvent::Read(readings.ok().map(Box::new)));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn draw(&mut self, job: FrameJob) {
        let id = job.id;
        if !self.renderer.can_overlap(&job) {
            self.wait_for_frame();
        }
        if job.start == Start::Overlap && self.has_failed {
            return self.answer(id, FrameEvent::Cancelled);
        }
        self.has_failed = false;
        let submitted = catch_gpu_panic(|| self.renderer.submit(job));

        // Submitting a frame waits for the one before it, so an error belongs to that one.
        if let Some(previous) = self.unanswered.take() {
            if let Err(error) = submitted {
                self.finish(previous, Err(error));
                return self.answer(id, FrameEvent::Cancelled);
            }
            self.finish(previous, Ok(()));
        }
        match submitted {
            Ok(Submission::Queued(frame)) => {
                let event = FrameEvent::Submitted {
                    image: frame.early_image(),
                    overlap_after: self.renderer.overlap_after(),
                };
                self.answer(id, event);
                self.unanswered = Some(*frame);
            }
            Ok(Submission::Cancelled) => self.answer(id, FrameEvent::Cancelled),
            Ok(Submission::TimedOut) => self.answer(id, FrameEvent::TimedOut),
            Err(error) => self.answer(id, FrameEvent::Failed(error)),
        }
    }

    /// Waits for the frame on the GPU, if there is one, and answers its job.
    fn wait_for_frame(&mut self) {
        if let Some(frame) = self.unanswered.take() {
            let completed = catch_gpu_panic(|| self.renderer.wait());
            self.finish(frame, completed);
        }
    }

    fn finish(&mut self, frame: SubmittedFrame, completed: Result<()>) {
        let id = frame.job;
        match completed.and_then(|()| catch_gpu_panic(|| self.renderer.complete(frame))) {
            Ok(drawn) => self.answer(id, FrameEvent::Done(Box::new(drawn))),
            Err(error) => self.answer(id, FrameEvent::Failed(error)),
        }
    }

    fn answer(&mut self, job: JobId, event: FrameEvent) {
        self.has_failed |= matches!(event, FrameEvent::Failed(_));
        self.events.send(RenderEvent::Frame(job, event));
    }
}
