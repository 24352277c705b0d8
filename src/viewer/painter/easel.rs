//! Draws the window's frames, at the size that holds the rate, and keeps a copy of the last good one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::pulse::Heartbeat;
use super::recorder::Recorder;
use super::resolution::ResolutionScaler;
use super::{Kind, Painted, Query, Readings, Request};
use crate::diagnostic::{Error, Result};
use crate::render::{DisplaySettings, GuardedBlit, Progress};
use crate::{Frame, Gpu, Picture, Pixels, Renderer, Scene};

/// The longest that the window's own drawing waits behind a slow shader's.
const SLICE: Duration = Duration::from_millis(40);
/// How long to wait for a frame that could be drawn smaller.
const PATIENCE: Duration = Duration::from_millis(700);

pub struct FrameRenderer {
    pub pulse: Arc<Heartbeat>,
    screen: Gpu,
    shown: Option<Shown>,
    /// A scene that the renderer has yet to take.
    scene: Option<Scene>,
    renderer: Option<Renderer>,
    governor: ResolutionScaler,
    handover: Option<GuardedBlit>,
}

/// A copy of the last good frame. The canvas itself may hold half of the next.
#[derive(Clone)]
pub struct Shown {
    /// The screen's device, which `picture` is on.
    pub gpu: Gpu,
    pub picture: wgpu::Texture,
    pub scene: Scene,
    pub frame: Frame,
    pub viewing: DisplaySettings,
    pub scale: f64,
}

impl FrameRenderer {
    pub fn new(screen: &Gpu, pulse: Arc<Heartbeat>, fps: f64) -> Self {
        let governor = ResolutionScaler::new(fps);
        Self {
            screen: screen.clone(),
            pulse,
            scene: None,
            renderer: None,
            governor,
            shown: None,
            handover: None,
        }
    }

    /// Whether a frame is so like the last, and so quick, that it can go to the screen before it has ended.
    pub fn is_steady(&self, request: &Request) -> bool {
        let Some((renderer, shown)) = self.renderer.as_ref().zip(self.shown.as_ref()) else {
            return false;
        };
        let size = self.size_for(request, renderer.scene());
        let only_plays_on = request.kind == Kind::Next && request.is_played && request.preroll.is_empty();
        only_plays_on
            && request.scene.is_none()
            && self.scene.is_none()
            && size == renderer.size()
            && shown.picture.size() == renderer.executor.canvas().size()
            && renderer.scene().gpu().device == self.screen.device
            && renderer.executor.can_pipeline()
    }

    fn size_for(&self, request: &Request, scene: &Scene) -> [u32; 2] {
        if may_reduce(request, scene) {
            self.governor.reduce(request.size)
        } else {
            request.size
        }
    }

    /// A steady frame is only sent off, and needs [`Self::confirm`] once it has ended.
    pub fn draw(
        &mut self,
        mut request: Request,
        is_steady: bool,
        abandon: &AtomicBool,
        recorder: &Weak<Mutex<Recorder>>,
    ) -> Result<Option<Painted>> {
        self.scene = request.scene.take().or(self.scene.take());
        let Some(scene) = self.scene.as_ref().or(self.renderer.as_ref().map(Renderer::scene)) else {
            return Ok(None);
        };
        let (may_reduce, drawn) = (may_reduce(&request, scene), self.size_for(&request, scene));
        let Request {
            preroll,
            frame,
            mut viewing,
            size,
            kind,
            ..
        } = request;
        let scene = scene.clone();
        let renderer = match &mut self.renderer {
            Some(renderer) if self.scene.is_none() && renderer.size() == drawn => renderer,
            Some(renderer) => renderer.change(scene, drawn).map(|()| renderer)?,
            none => none.insert(Renderer::new(scene, drawn)?),
        };
        self.scene = None;
        let scale = f64::from(drawn[0]) / f64::from(size[0]);
        let frame = if drawn == size {
            frame
        } else {
            shrunk(frame, scale as f32)
        };
        viewing.pinned = viewing
            .pinned
            .map(|pixel| pixel.map(|at| (f64::from(at) * scale) as u32));
        renderer.executor.limit_slice(SLICE);
        renderer.executor.saves_storage = true;
        renderer.executor.viewing = viewing;
        if kind == Kind::Again {
            renderer.executor.roll_back();
        }
        for earlier in &preroll {
            self.pulse.beat();
            renderer.draw(earlier)?;
        }
        if !is_steady {
            renderer.finish()?;
            renderer.executor.take_step_times();
        }

        let deadline = (may_reduce && self.governor.can_drop()).then(|| Instant::now() + PATIENCE);
        let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline);
        // What a lead-up has done to the buffers cannot be taken back.
        let may_abandon = preroll.is_empty();
        let keep_going = || {
            self.pulse.beat();
            !(may_abandon && abandon.load(Ordering::Relaxed) || is_late() || self.pulse.is_dismissed())
        };
        if renderer.draw_while(&frame, &keep_going)? == Progress::Cancelled {
            if is_late() {
                self.governor.drop_far();
            }
            return renderer.finish().map(|()| None);
        }
        let steady = self.shown.as_ref().filter(|_| is_steady);
        if let Some(Shown { picture, .. }) = steady {
            let handover = self
                .handover
                .get_or_insert_with(|| GuardedBlit::new(&self.screen, picture.format()));
            renderer.executor.hand_over(handover, picture)?;
        } else {
            renderer.finish()?;
        }
        self.pulse.rest();
        if self.pulse.is_dismissed() {
            return Ok(None);
        }
        let (cost, pass_times) = (renderer.executor.frame_cost(), renderer.executor.take_step_times());
        cost.filter(|_| may_reduce)
            .into_iter()
            .for_each(|cost| self.governor.learn(cost));
        let painted = Painted {
            shown: None,
            was_sent_ahead: is_steady,
            scale,
            cost,
            pass_times,
        };
        if let Some(last) = steady {
            let shown = Shown {
                scene: renderer.scene().clone(),
                frame,
                viewing,
                scale,
                ..last.clone()
            };
            return Ok(Some(Painted {
                shown: Some(shown),
                ..painted
            }));
        } else if matches!(kind, Kind::Replay { is_last: false }) {
            return Ok(Some(painted));
        }
        if let Some(recorder) = recorder.upgrade() {
            recorder
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take(renderer, &frame)?;
        }
        let picture = copy(renderer, &self.screen, self.shown.as_ref().map(|shown| &shown.picture))?;
        self.shown = Some(Shown {
            gpu: self.screen.clone(),
            picture,
            scene: renderer.scene().clone(),
            frame,
            viewing,
            scale,
        });
        Ok(Some(Painted {
            shown: self.shown.clone(),
            ..painted
        }))
    }

    /// Of the frame that was sent off, on the screen's device.
    pub fn in_flight(&self) -> Option<wgpu::SubmissionIndex> {
        self.renderer.as_ref()?.executor.in_flight()
    }

    pub fn finish(&mut self) -> Result<()> {
        self.renderer.iter_mut().try_for_each(Renderer::finish)
    }

    /// Takes note that a frame that was sent off has ended well.
    pub fn confirm(&mut self, painted: Painted) -> Painted {
        self.shown.clone_from(&painted.shown);
        Painted {
            cost: self
                .renderer
                .as_ref()
                .and_then(|renderer| renderer.executor.frame_cost()),
            ..painted
        }
    }

    pub fn read(&mut self, query: &Query) -> Result<Readings> {
        let (renderer, shown) = self
            .renderer
            .as_mut()
            .zip(self.shown.as_ref())
            .ok_or_else(|| Error::new("there is no picture yet"))?;
        if !Arc::ptr_eq(&renderer.scene().project, &shown.scene.project) {
            return Err(Error::new("this scene has no picture yet"));
        }
        Ok(Readings {
            time: shown.frame.time,
            ..Readings::take(renderer, query, shown.scale)?
        })
    }
}

/// A simulation would lose its state to a change of size.
fn may_reduce(request: &Request, scene: &Scene) -> bool {
    !request.sharp && !scene.keeps_state()
}

/// The mouse stays in its place of a smaller picture, and keeps its signs.
fn shrunk(frame: Frame, scale: f32) -> Frame {
    let shrink = |at: f32| (at.abs() * scale).max(at.abs().min(1.0)).floor().copysign(at);
    Frame {
        mouse: frame.mouse.map(shrink),
        pointer: frame.pointer.map(shrink),
        ..frame
    }
}

/// Copies the canvas to `gpu`: into `spare` if that has the right size, and into a new texture otherwise.
pub fn copy(renderer: &mut Renderer, gpu: &Gpu, spare: Option<&wgpu::Texture>) -> Result<wgpu::Texture> {
    let canvas = renderer.executor.canvas().clone();
    let create = || {
        gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("shown"),
            size: canvas.size(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: canvas.format(),
            usage: wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::RENDER_ATTACHMENT
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        })
    };
    let picture = spare
        .filter(|spare| spare.size() == canvas.size())
        .cloned()
        .map_or_else(|| gpu.catching(create), Ok)?;
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    if renderer.scene().gpu().device == gpu.device {
        encoder.copy_texture_to_texture(canvas.as_image_copy(), picture.as_image_copy(), canvas.size());
    } else {
        let Picture {
            size: [width, _],
            pixels: Pixels::Bytes(bytes),
        } = renderer.picture()?
        else {
            return Err(Error::new("the window cannot show a picture of floats"));
        };
        let bottom_first: Vec<_> = bytes.chunks(4 * width as usize).rev().collect();
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(4 * width),
            rows_per_image: None,
        };
        gpu.queue
            .write_texture(picture.as_image_copy(), &bottom_first.concat(), layout, canvas.size());
    }
    gpu.submit([encoder.finish()]);
    Ok(picture)
}
