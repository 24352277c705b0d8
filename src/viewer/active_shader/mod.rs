//! An open shader together with the threads that work for it: its builders, its render thread and its supersampler.
//!
//! [`OpenShader`] makes all decisions. This module carries its requests to the threads, brings their answers back, and
//! keeps what the answers contain: images, readings and timings.

mod adaptive_builder;
mod event;
mod slow_work;
mod stall;
mod studio_data;
mod supersampler;

use std::time::{Duration, Instant};

use self::adaptive_builder::AdaptiveBuilder;
pub use self::event::ShaderEvent;
use self::stall::StallDetector;
pub use self::studio_data::{StudioData, StudioNeeds};
pub use self::supersampler::Supersampling;
use self::supersampler::{SupersampleEvent, SupersampleRequest, Supersampler};
use super::builder::{BuildOutcome, Builder, BuiltScene};
use super::event_sender::EventSender;
use super::jobs::JobId;
use super::open_shader::{BuildConditions, FrameConditions, FrameOutcome, OpenShader, Stage};
use super::render_thread::{DrawnFrame, FrameEvent, FrameJob, Image, ImageId, RenderThread};
use super::timers::{Timer, Timers};
use crate::diagnostic::Result;
use crate::render::injected_faults;
use crate::{Gpu, Scene};

/// How often to look at a build or a frame that is running, since one that drags on sends no event.
const SLOW_WORK_INTERVAL: Duration = Duration::from_millis(175);

/// Returns the device for a shader to draw on. The software driver compiles inside its queue, which would stop the
/// window too, so there each shader gets a device of its own. A copy between two such devices costs little.
pub fn open_shader_gpu(window_gpu: &Gpu) -> Result<Gpu> {
    if window_gpu.is_software() && !injected_faults().shares_device {
        window_gpu.open_sibling()
    } else {
        Ok(window_gpu.clone())
    }
}

pub struct ActiveShader {
    pub shader: OpenShader,
    pub studio_data: StudioData,
    events: EventSender<ShaderEvent>,
    builder: Builder,
    adaptive_builder: AdaptiveBuilder,
    supersampler: Supersampler,
    /// This is None while there is no GPU.
    drawing: Option<Drawing>,
    times_passes: bool,
    /// The newest image, whose frame may still be on the GPU.
    image: Option<Image>,
    /// The newest frame that is complete and has an image.
    drawn: Option<DrawnFrame>,
    /// Whether the files have changed since the scene that the render thread has was read from them.
    is_outdated: bool,
}

struct Drawing {
    window_gpu: Gpu,
    shader_gpu: Gpu,
    thread: RenderThread,
    stall: StallDetector,
}

/// What a frame event means for the rest of the window.
pub enum FrameNews {
    Nothing,
    /// A frame is complete. It has the flag if it belongs in the recording.
    Done {
        drawn: Box<DrawnFrame>,
        is_recorded: bool,
    },
    Cancelled,
    /// A frame of the newest scene has failed.
    Failed,
}

impl ActiveShader {
    /// Wraps a shader that has no GPU yet. With `times_passes`, each frame reports its GPU time.
    pub fn new(shader: OpenShader, times_passes: bool, events: EventSender<ShaderEvent>) -> Self {
        let takes_snapshots = shader.options().keeps_history && shader.options().data_folder.is_some();
        Self {
            builder: Builder::new(takes_snapshots, events.wrapping(ShaderEvent::Build)),
            adaptive_builder: AdaptiveBuilder::new(events.clone()),
            supersampler: Supersampler::new(events.clone()),
            studio_data: StudioData::new(events.clone()),
            shader,
            events,
            drawing: None,
            times_passes,
            image: None,
            drawn: None,
            is_outdated: false,
        }
    }

    /// Starts a render thread that draws on `shader_gpu`. An error in opening that device is shown as the shader's.
    pub fn attach_gpu(&mut self, window_gpu: &Gpu, shader_gpu: Result<Gpu>) {
        let shader_gpu = shader_gpu.unwrap_or_else(|error| {
            self.shader.raise_error(Stage::Draw, error);
            window_gpu.clone()
        });
        self.drawing = Some(Drawing {
            thread: RenderThread::start(window_gpu, self.times_passes, self.events.wrapping(ShaderEvent::Render)),
            window_gpu: window_gpu.clone(),
            shader_gpu,
            stall: StallDetector::default(),
        });
    }

    /// Lets go of everything that is on the GPU. The threads end by themselves.
    pub fn release_gpu(&mut self) {
        self.leave_shader_gpu();
        self.image = None;
        self.drawn = None;
    }

    fn leave_shader_gpu(&mut self) {
        self.builder.cancel();
        self.adaptive_builder.cancel();
        self.supersampler.reset();
        self.shader.drop_scene();
        self.studio_data.forget_query();
        self.drawing = None;
    }

    pub fn has_lost_gpu(&self) -> bool {
        self.drawing
            .as_ref()
            .is_some_and(|drawing| drawing.shader_gpu.is_lost())
    }

    pub fn image(&self) -> Option<&Image> {
        self.image.as_ref()
    }

    pub fn drawn(&self) -> Option<&DrawnFrame> {
        self.drawn.as_ref()
    }

    /// Returns the newest complete frame, unless it is approximate.
    pub fn exact_frame(&self) -> Option<&DrawnFrame> {
        self.drawn.as_ref().filter(|drawn| drawn.stats.quality.is_exact())
    }

    /// Returns the supersampled version of the newest complete frame, once there is one.
    pub fn supersampled_image(&self) -> Option<&Image> {
        self.supersampler.image_of(self.drawn_image_id()?)
    }

    pub fn supersampling(&self) -> Option<Supersampling> {
        self.supersampler.status_of(self.drawn_image_id()?)
    }

    fn drawn_image_id(&self) -> Option<ImageId> {
        self.drawn.as_ref()?.image.as_ref().map(Image::id)
    }

    /// Builds the shader again, because its text has changed.
    pub fn reload(&mut self) {
        self.is_outdated = true;
        self.shader.reload();
    }

    /// Starts with a scene that was built ahead of time. The first build then compiles only what has been edited since,
    /// and has the files watched.
    pub fn use_prefetched(&mut self, built: BuiltScene, canvas: [u32; 2], now: Instant) {
        self.shader.finish_build(BuildOutcome::Built(built), canvas, now);
    }

    /// Starts a build if the shader needs one. `previous` is another shader, whose microphone and camera can be shared.
    pub fn update_build(
        &mut self,
        conditions: BuildConditions,
        previous: Option<&OpenShader>,
        timers: &mut Timers,
        now: Instant,
    ) {
        self.leave_stalled_device(now);
        let Some(drawing) = &self.drawing else { return };
        if let Some(mut request) = self.shader.next_build(conditions, timers, now) {
            request.other_scene = previous.and_then(OpenShader::scene).cloned();
            self.builder.start(&drawing.shader_gpu, request);
        }
        if self.shader.building_since().is_some() {
            timers.set(Timer::SlowWork, now + SLOW_WORK_INTERVAL);
        }
        if let Some(scene) = self.shader.next_adaptive_build() {
            self.adaptive_builder.start(scene);
        } else if !self.shader.is_building_adaptive() {
            self.adaptive_builder.cancel();
        }
    }

    pub fn on_adaptive_built(&mut self, build: JobId, scene: Option<Box<Scene>>, now: Instant) {
        if self.adaptive_builder.is_newest(build) {
            self.shader.finish_adaptive_build(scene, now);
        }
    }

    pub fn is_newest_build(&self, build: JobId) -> bool {
        self.builder.is_newest(build)
    }

    /// Notes that the newest text does not build. With nothing newer to draw, the driver may as well finish its
    /// compile.
    pub fn build_has_failed(&mut self) {
        self.is_outdated &= self.shader.has_undrawn_scene();
    }

    /// Starts a frame if one is due. Returns whether it did.
    pub fn update_frames(&mut self, conditions: FrameConditions, timers: &mut Timers, now: Instant) -> bool {
        if self.drawing.is_none() {
            return false;
        }
        let job = self.shader.next_frame_job(conditions, timers, now);
        let has_started = job.is_some();
        self.run_frame_job(job, timers, now);
        self.update_supersampling(conditions, timers, now);
        has_started
    }

    /// Starts the next job on the way to the newest picture of `leader`, which this shader is compared with.
    pub fn follow(&mut self, leader: &Self, conditions: FrameConditions, timers: &mut Timers, now: Instant) {
        let mut job = None;
        if let Some(target) = leader.exact_frame()
            && self.drawing.is_some()
        {
            job = self.shader.next_following_job(&leader.shader, target, conditions);
        }
        self.run_frame_job(job, timers, now);
    }

    /// Hands a job to the render thread, if there is one, and watches that thread for a stall.
    fn run_frame_job(&mut self, job: Option<FrameJob>, timers: &mut Timers, now: Instant) {
        let Some(drawing) = &mut self.drawing else { return };
        if let Some(job) = job {
            if job.scene.is_some() && self.shader.building_since().is_none() {
                self.is_outdated = false;
            }
            drawing.thread.draw(job);
        }
        // Only the software driver compiles in a draw.
        let may_stall = self.shader.frames_in_flight() > 0 && drawing.shader_gpu.is_software();
        drawing
            .stall
            .observe(may_stall.then(|| drawing.thread.heartbeat()), now);
        if may_stall {
            timers.set(Timer::SlowWork, now + SLOW_WORK_INTERVAL);
        }
    }

    /// Starts to supersample a picture that has come to rest, and cancels that as soon as it is no longer at rest.
    fn update_supersampling(&mut self, conditions: FrameConditions, timers: &mut Timers, now: Instant) {
        let Some(samples) = self.shader.samples_at_rest() else {
            return self.supersampler.cancel();
        };
        if !conditions.is_visible || self.shader.is_leader() || !self.shader.is_at_rest(conditions.canvas, timers, now)
        {
            return self.supersampler.cancel();
        }
        if let Some(source) = self.drawn_image_id()
            && !self.supersampler.has_started(source)
            && let Some(request) = self.supersample_request(samples)
        {
            self.supersampler.start(source, request);
        }
    }

    fn supersample_request(&self, samples: u32) -> Option<SupersampleRequest> {
        let drawn = self.drawn.as_ref()?;
        let size = drawn.image.as_ref()?.size();
        let mut snapshot = self.shader.snapshot_of(&drawn.scene, &drawn.frame, size);
        snapshot.samples = samples;
        Some(SupersampleRequest {
            scene: drawn.scene.clone(),
            text: self.shader.loaded_text()?.clone(),
            options: self.shader.options().scene.clone(),
            snapshot,
            display: drawn.display,
            window_gpu: self.drawing.as_ref()?.window_gpu.clone(),
        })
    }

    /// Takes a report of the supersampler, and shows its image once that is complete. Returns a message for the user.
    pub fn on_supersample_event(&mut self, job: JobId, event: SupersampleEvent) -> Option<String> {
        let message = self.supersampler.on_event(job, event);
        // A frame in flight may have presented its image already.
        if self.shader.frames_in_flight() == 0
            && let Some(image) = self.supersampled_image()
        {
            self.image = Some(image.clone());
        }
        message
    }

    /// Asks the render thread for what the studio needs of the last frame. A preview is not read.
    pub fn update_readings(&mut self, needs: &StudioNeeds, timers: &mut Timers, now: Instant) {
        if let Some(drawing) = &self.drawing
            && self.shader.scene().is_some()
            && self.shader.quality().is_exact()
            && let Some(query) = self.studio_data.next_query(needs, timers, now)
        {
            drawing.thread.read(query);
        }
    }

    pub fn on_frame_event(&mut self, job: JobId, event: FrameEvent, now: Instant) -> FrameNews {
        let outcome = match event {
            FrameEvent::Submitted { image, overlap_after } => {
                if self.shader.frame_was_submitted(job, overlap_after, now) && image.is_some() {
                    self.image = image;
                }
                return FrameNews::Nothing;
            }
            FrameEvent::Done(drawn) => return self.on_frame_done(job, drawn, now),
            // The window recovers from a lost device, so that is no error of the shader's.
            FrameEvent::Failed(error) if !self.has_lost_gpu() => FrameOutcome::Failed(error),
            FrameEvent::Failed(_) | FrameEvent::Cancelled => FrameOutcome::Cancelled,
            FrameEvent::TimedOut => FrameOutcome::TimedOut,
        };
        let is_failure = matches!(outcome, FrameOutcome::Failed(_));
        match self.shader.finish_frame(job, outcome, now) {
            Some(_) if is_failure && self.shader.has_failed() => FrameNews::Failed,
            Some(_) => FrameNews::Cancelled,
            None => FrameNews::Nothing,
        }
    }

    fn on_frame_done(&mut self, job: JobId, drawn: Box<DrawnFrame>, now: Instant) -> FrameNews {
        let Some(is_recorded) = self
            .shader
            .finish_frame(job, FrameOutcome::Done(drawn.stats.clone()), now)
        else {
            return FrameNews::Nothing;
        };
        self.studio_data.frame_was_drawn(&drawn);
        if drawn.image.is_some() {
            self.supersampler.reset();
            self.image.clone_from(&drawn.image);
            self.drawn = Some(DrawnFrame::clone(&drawn));
        }
        FrameNews::Done { drawn, is_recorded }
    }
}
