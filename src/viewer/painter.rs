//! The thread that owns the renderer. It draws one frame for each request, and hands over only frames that ended well.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::gate::Gate;
use super::resolution::Governor;
use super::{Event, Mailbox, Options, screenshot};
use crate::diagnostic::{Error, Result};
use crate::render::{Progress, ReadbackPool};
use crate::{Frame, Gpu, Renderer, Scene, terminal};

/// The longest that the window's own drawing waits behind a slow shader's.
const SLICE: Duration = Duration::from_millis(40);
/// How long to wait for a frame that could be drawn smaller.
const PATIENCE: Duration = Duration::from_millis(700);

pub struct Request {
    /// The scene to change to first.
    pub scene: Option<Scene>,
    pub frame: Frame,
    pub size: [u32; 2],
    /// Draws at full size, however long it takes.
    pub sharp: bool,
}

pub struct Painted {
    pub picture: wgpu::Texture,
    /// The picture's share of the canvas's width.
    pub scale: f64,
}

enum Command {
    Draw(Box<Request>, Arc<AtomicBool>),
    Screenshot,
}

pub struct Painter {
    commands: Sender<Command>,
    abandon: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl Painter {
    pub fn start(gpu: &Gpu, gate: &Gate, options: &Options, mailbox: Mailbox) -> Self {
        let (commands, queue) = mpsc::channel();
        let mut easel = Easel {
            gpu: gpu.clone(),
            gate: gate.clone(),
            scene: None,
            renderer: None,
            governor: Governor::new(options.fps),
            shown: None,
            shots: options.shots.clone(),
        };
        let thread = thread::spawn(move || {
            // The scope ends only when every screenshot is written.
            thread::scope(|writers| {
                for command in queue {
                    match command {
                        Command::Draw(request, abandon) => {
                            mailbox.post(Event::Painted(surviving(|| easel.draw(*request, &abandon))));
                        }
                        Command::Screenshot => {
                            let (write, mailbox) = (surviving(|| easel.screenshot()), mailbox.clone());
                            writers
                                .spawn(move || mailbox.post(Event::Saved(announced(write.and_then(|write| write())))));
                        }
                    }
                }
            });
        });
        Self { commands, abandon: Arc::default(), thread }
    }

    /// Ends in [`Event::Painted`], with no picture if the frame was abandoned.
    pub fn draw(&mut self, request: Request) {
        self.abandon = Arc::default();
        let _ = self.commands.send(Command::Draw(Box::new(request), Arc::clone(&self.abandon)));
    }

    /// Saves the picture of the last request, and ends in [`Event::Saved`]. That frame can no longer be abandoned.
    pub fn screenshot(&mut self) {
        self.abandon = Arc::default();
        let _ = self.commands.send(Command::Screenshot);
    }

    /// Gives up the frame in progress, if it is slow enough to be drawn in parts.
    pub fn abandon(&self) {
        self.abandon.store(true, Ordering::Relaxed);
    }

    /// Waits for the screenshots that were asked for.
    pub fn stop(self) {
        self.abandon();
        drop(self.commands);
        let _ = self.thread.join();
    }
}

/// wgpu panics if the device is lost while it is being waited for, and the window must still get its answer.
fn surviving<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::new("the GPU stopped answering")))
}

/// Printed here and not by the event thread, which may have ended.
fn announced(saved: Result<PathBuf>) -> Result<PathBuf> {
    saved.inspect(|path| terminal::written(path)).inspect_err(|error| terminal::notice(error))
}

struct Easel {
    gpu: Gpu,
    gate: Gate,
    /// A scene that the renderer has yet to take.
    scene: Option<Scene>,
    renderer: Option<Renderer>,
    governor: Governor,
    shown: Option<Shown>,
    shots: PathBuf,
}

/// A copy of the last good frame. The canvas itself may hold half of the next.
struct Shown {
    picture: wgpu::Texture,
    shader: String,
    time: f64,
}

impl Easel {
    fn draw(
        &mut self,
        Request { scene, frame, size, sharp }: Request,
        abandon: &AtomicBool,
    ) -> Result<Option<Painted>> {
        self.scene = scene.or(self.scene.take());
        let Some(scene) = self.scene.as_ref().or(self.renderer.as_ref().map(Renderer::scene)) else { return Ok(None) };
        // A simulation would lose its state to a change of size.
        let may_reduce = !sharp && !scene.keeps_state();
        let drawn = if may_reduce { self.governor.reduce(size) } else { size };
        let scene = scene.clone();
        let renderer = match &mut self.renderer {
            Some(renderer) if self.scene.is_none() && renderer.size() == drawn => renderer,
            Some(renderer) => renderer.change(scene, drawn).map(|()| renderer)?,
            none => none.insert(Renderer::new(scene, drawn)?),
        };
        self.scene = None;
        renderer.set_slice(SLICE);

        let scale = f64::from(drawn[0]) / f64::from(size[0]);
        let mouse = frame.mouse.map(|at| (at.abs() * scale as f32).max(at.abs().min(1.0)).floor().copysign(at));
        let frame = Frame { mouse: if drawn == size { frame.mouse } else { mouse }, ..frame };
        let deadline = (may_reduce && self.governor.can_drop()).then(|| Instant::now() + PATIENCE);
        let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline);
        let go_on = || {
            self.gate.pass();
            !abandon.load(Ordering::Relaxed) && !is_late()
        };
        if renderer.draw_while(&frame, &go_on)? == Progress::Abandoned {
            if is_late() {
                self.governor.drop_far();
            }
            return Ok(None);
        }
        renderer.finish()?;
        if let Some(cost) = renderer.frame_cost().filter(|_| may_reduce) {
            self.governor.learn(cost);
        }
        let picture = copy(&self.gpu, renderer.canvas(), self.shown.as_ref().map(|shown| &shown.picture))?;
        let shader = renderer.scene().project().name().to_owned();
        self.shown = Some(Shown { picture: picture.clone(), shader, time: frame.time });
        Ok(Some(Painted { picture, scale }))
    }

    /// Takes the picture off the GPU, and returns the rest of the work for another thread.
    fn screenshot(&self) -> Result<impl FnOnce() -> Result<PathBuf> + use<>> {
        let shown = self.shown.as_ref().ok_or_else(|| Error::new("there is no picture to save yet"))?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let readback = ReadbackPool::new(1).copy(&self.gpu, &mut encoder, &shown.picture)?;
        self.gpu.wait(self.gpu.queue.submit([encoder.finish()]))?;
        let (folder, shader, time) = (self.shots.clone(), shown.shader.clone(), shown.time);
        Ok(move || screenshot::save(&readback.into_picture()?, &folder, &shader, time))
    }
}

/// Copies into `spare` if that has the right size, and into a new texture otherwise.
fn copy(gpu: &Gpu, canvas: &wgpu::Texture, spare: Option<&wgpu::Texture>) -> Result<wgpu::Texture> {
    let create = || {
        gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("shown"),
            size: canvas.size(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: canvas.format(),
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        })
    };
    let picture =
        spare.filter(|spare| spare.size() == canvas.size()).cloned().map_or_else(|| gpu.catching(create), Ok)?;
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_texture(canvas.as_image_copy(), picture.as_image_copy(), canvas.size());
    gpu.queue.submit([encoder.finish()]);
    Ok(picture)
}
