//! The change from one shader to the next. The outgoing shader plays on, alone until the incoming one has a picture,
//! and then blended with it.

use std::time::{Duration, Instant};

use super::blender::Blender;
use crate::Frame;
use crate::diagnostic::Result;
use crate::render::DisplaySettings;
use crate::viewer::active_shader::ActiveShader;
use crate::viewer::jobs::JobId;
use crate::viewer::open_shader::Pacer;
use crate::viewer::render_thread::{FrameEvent, Image};
use crate::viewer::timers::{Timer, Timers};

#[derive(Default)]
pub enum Transition {
    #[default]
    None,
    /// The incoming shader has no picture yet.
    Waiting {
        outgoing: Outgoing,
        length: Duration,
    },
    Blending(Blend),
}

pub enum Outgoing {
    Playing(Box<ActiveShader>),
    /// The picture of an earlier transition, which stands still where that was cut short.
    Frozen(Image),
}

pub struct Blend {
    outgoing: Outgoing,
    started_at: Instant,
    length: Duration,
    pacer: Pacer,
    /// The number of the transition shader's next frame.
    frame_number: u32,
    /// The blend that the render thread is drawing.
    job: Option<JobId>,
    blended: Option<Image>,
}

impl Outgoing {
    fn image(&self) -> Option<&Image> {
        match self {
            Self::Playing(active) => active.image(),
            Self::Frozen(image) => Some(image),
        }
    }
}

impl Transition {
    /// Starts a transition of `length` away from `replaced`, the shader that was current until now.
    pub fn begin(&mut self, replaced: ActiveShader, length: Duration) {
        let shown = self.image().cloned();
        let outgoing = match std::mem::take(self) {
            // The replaced shader was never seen, so the one before it goes on playing.
            Self::Waiting { outgoing, .. } => Some(outgoing),
            Self::Blending(_) => shown.map(Outgoing::Frozen),
            Self::None if replaced.image().is_some() => Some(Outgoing::Playing(Box::new(replaced))),
            Self::None => None,
        };
        if let Some(outgoing) = outgoing {
            *self = Self::Waiting { outgoing, length };
        }
    }

    pub fn is_active(&self) -> bool {
        !matches!(self, Self::None)
    }

    /// Returns the image to show instead of the incoming shader's, if there is one.
    pub fn image(&self) -> Option<&Image> {
        match self {
            Self::None => None,
            Self::Waiting { outgoing, .. } => outgoing.image(),
            Self::Blending(blend) => blend.blended.as_ref().or(blend.outgoing.image()),
        }
    }

    pub fn outgoing(&self) -> Option<&ActiveShader> {
        match self {
            Self::Waiting { outgoing, .. } | Self::Blending(Blend { outgoing, .. }) => match outgoing {
                Outgoing::Playing(active) => Some(active),
                Outgoing::Frozen(_) => None,
            },
            Self::None => None,
        }
    }

    pub fn outgoing_mut(&mut self) -> Option<&mut ActiveShader> {
        match self {
            Self::Waiting { outgoing, .. } | Self::Blending(Blend { outgoing, .. }) => match outgoing {
                Outgoing::Playing(active) => Some(active),
                Outgoing::Frozen(_) => None,
            },
            Self::None => None,
        }
    }

    /// Starts to blend once the incoming shader has a picture, and ends the transition when its time is over.
    pub fn update(&mut self, incoming: &ActiveShader, timers: &mut Timers, now: Instant) {
        *self = match std::mem::take(self) {
            Self::Waiting { outgoing, length } if incoming.drawn().is_some() => Self::Blending(Blend {
                outgoing,
                started_at: now,
                length,
                pacer: Pacer::default(),
                frame_number: 0,
                job: None,
                blended: None,
            }),
            unchanged => unchanged,
        };
        if let Self::Blending(blend) = self {
            let end = blend.started_at + blend.length;
            if now >= end {
                *self = Self::None;
            } else {
                timers.set(Timer::TransitionEnd, end);
            }
        }
    }

    /// Takes an answer from the blender's render thread. It fails if the blend did.
    pub fn on_frame_event(&mut self, job: JobId, event: FrameEvent) -> Result<()> {
        let Self::Blending(blend) = self else { return Ok(()) };
        if blend.job != Some(job) {
            return Ok(());
        }
        match event {
            FrameEvent::Submitted { .. } => return Ok(()),
            FrameEvent::Done(drawn) => blend.blended = drawn.image,
            FrameEvent::Cancelled | FrameEvent::TimedOut => {}
            FrameEvent::Failed(error) => return Err(error),
        }
        blend.job = None;
        Ok(())
    }
}

impl Blend {
    /// Returns whether the blender is drawing a frame.
    pub fn is_drawing(&self) -> bool {
        self.job.is_some()
    }

    /// Starts the transition's next frame if one is due at `frame_rate`.
    pub fn draw(
        &mut self,
        blender: &mut Blender,
        incoming: &ActiveShader,
        canvas: [u32; 2],
        frame_rate: f64,
        timers: &mut Timers,
        now: Instant,
    ) -> Result<()> {
        if self.is_drawing() || blender.is_building() {
            return Ok(());
        }
        if let Some(due) = self.pacer.wait_until(now) {
            timers.set(Timer::Frame, due);
            return Ok(());
        }
        let (Some(from), Some(to), Some(drawn)) = (self.outgoing.image(), incoming.image(), incoming.drawn()) else {
            return Ok(());
        };
        let elapsed = now - self.started_at;
        let mut frame = Frame {
            number: self.frame_number,
            time: elapsed.as_secs_f64(),
            delta: drawn.frame.delta,
            rate: drawn.frame.rate,
            date: drawn.frame.date,
            ..Frame::default()
        };
        let progress = elapsed.div_duration_f32(self.length);
        frame.set_parameter(crate::project::Transition::PARAMETER, &[progress]);
        let inputs = [from.clone(), to.clone()];
        self.job = Some(blender.blend(inputs, frame, DisplaySettings::default(), canvas)?);
        self.frame_number += 1;
        self.pacer.start_frame(frame_rate, now);
        Ok(())
    }
}
