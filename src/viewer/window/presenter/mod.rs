//! The thread that puts a window's contents on the screen.
//!
//! The event thread lays out the overlay and hands it over with the image, so it never waits for vsync or for the GPU.
//! The `compositor` draws both into the `swapchain`. If the GPU cannot present to the window, it draws them into a
//! texture, and `software` reads that back and hands the pixels to the window system.

mod compositor;
mod driver_support;
mod messages;
mod software;
mod swapchain;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use winit::window::Window;

use self::compositor::Compositor;
pub use self::driver_support::can_query_surface;
pub use self::messages::{PresentOutcome, PresenterEvent, WindowFrame};
use self::software::ReadbackOutput;
use self::swapchain::Swapchain;
use crate::diagnostic::{Error, Result};
use crate::render::catch_gpu_panic;
use crate::viewer::event_sender::EventSender;
use crate::viewer::jobs::JobId;
use crate::viewer::render_thread::Image;
use crate::{Gpu, threads};

/// How frames reach the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PresentMethod {
    Swapchain,
    Software,
}

/// A window's connection to the screen. It is created on the event thread, as macOS requires.
pub enum Output {
    Swapchain(Swapchain),
    Software(ReadbackOutput),
}

impl Output {
    /// Opens the first way of presenting that the GPU and the window claim to support, starting with `method`. The
    /// error that ruled out the swapchain is returned with software presentation.
    pub fn open(
        instance: &wgpu::Instance,
        gpu: &Gpu,
        window: &Arc<Window>,
        method: PresentMethod,
    ) -> Result<(Self, Option<Error>)> {
        let mut swapchain_error = None;
        if method == PresentMethod::Swapchain {
            match Swapchain::new(instance, gpu, window) {
                Ok(swapchain) => return Ok((Self::Swapchain(swapchain), None)),
                Err(error) => swapchain_error = Some(error),
            }
        }
        Ok((Self::Software(ReadbackOutput::new(gpu, window)?), swapchain_error))
    }

    pub fn method(&self) -> PresentMethod {
        match self {
            Self::Swapchain(_) => PresentMethod::Swapchain,
            Self::Software(_) => PresentMethod::Software,
        }
    }

    /// Allocates the buffers for a window of `size`, which is where most outputs that do not work fail.
    pub fn configure(&mut self, size: [u32; 2]) -> Result<()> {
        match self {
            Self::Swapchain(swapchain) => swapchain.configure(size),
            Self::Software(software) => software.configure(size),
        }
    }

    fn format(&self) -> wgpu::TextureFormat {
        match self {
            Self::Swapchain(swapchain) => swapchain.view_format(),
            Self::Software(_) => ReadbackOutput::FORMAT,
        }
    }
}

/// A handle to the thread, which ends when the handle is dropped.
pub struct Presenter {
    pub id: JobId,
    pub method: PresentMethod,
    frames: Sender<WindowFrame>,
}

impl Presenter {
    pub fn start(gpu: &Gpu, output: Output, events: EventSender<PresenterEvent>) -> Self {
        let id = JobId::unique();
        let method = output.method();
        let (frames, inbox) = mpsc::channel();
        let gpu = gpu.clone();
        threads::spawn("present", move || {
            let answer = |frame, outcome| {
                events.send(PresenterEvent {
                    presenter: id,
                    frame,
                    outcome,
                });
            };
            // A window can have only one surface, so the output is gone before the event thread hears of its end.
            if let Some((frame, outcome)) = present_all(gpu, output, &inbox, &answer) {
                answer(frame, outcome);
            }
        });
        Self { id, method, frames }
    }

    pub fn present(&self, frame: WindowFrame) {
        let _ = self.frames.send(frame);
    }
}

/// Presents frames until their sender is dropped. If the output stops working first, it returns the last answer.
fn present_all(
    gpu: Gpu,
    mut output: Output,
    inbox: &Receiver<WindowFrame>,
    answer: &dyn Fn(JobId, PresentOutcome),
) -> Option<(JobId, PresentOutcome)> {
    let mut compositor = Compositor::new(&gpu, output.format());
    while let Ok(mut frame) = inbox.recv() {
        // Only the newest frame is drawn, but it needs the textures of those before it.
        for mut newer in inbox.try_iter() {
            frame.textures.append(newer.textures);
            newer.textures = frame.textures;
            frame = newer;
        }
        let presented = catch_gpu_panic(|| present(&gpu, &mut output, &mut compositor, &frame, answer));
        match presented {
            Ok(None) => {}
            Ok(Some(PresentOutcome::SurfaceLost)) => return Some((frame.id, PresentOutcome::SurfaceLost)),
            Ok(Some(outcome)) => answer(frame.id, outcome),
            Err(error) => return Some((frame.id, PresentOutcome::Failed(error))),
        }
    }
    None
}

/// Presents one frame, and answers it as soon as the next frame may start. Returns the answer instead if nothing was
/// presented.
fn present(
    gpu: &Gpu,
    output: &mut Output,
    compositor: &mut Compositor,
    frame: &WindowFrame,
    answer: &dyn Fn(JobId, PresentOutcome),
) -> Result<Option<PresentOutcome>> {
    compositor.update_textures(&frame.textures);
    let answer_presented = |cpu_time: Duration| {
        let image = frame.image.as_ref().map(Image::id);
        let cpu_time = cpu_time + frame.layout_time;
        answer(frame.id, PresentOutcome::Presented { image, cpu_time });
    };
    let mut draw_into = |target: &wgpu::TextureView| {
        let start = Instant::now();
        let commands = compositor.draw(frame, target);
        (commands, start.elapsed())
    };
    match output {
        Output::Swapchain(swapchain) => {
            let texture = match swapchain.acquire(frame.size)? {
                Ok(texture) => texture,
                Err(outcome) => return Ok(Some(outcome)),
            };
            let (commands, cpu_time) = draw_into(&swapchain.view_of(&texture));
            gpu.submit(commands);
            swapchain.present(texture, || answer_presented(cpu_time));
        }
        Output::Software(software) => {
            software.configure(frame.size)?;
            let (commands, cpu_time) = draw_into(&software.target_view());
            software.present(commands, || answer_presented(cpu_time))?;
        }
    }
    gpu.check()?;
    Ok(None)
}
