//! Opens the GPU for the window. Drawing and presenting are separate choices: the fastest adapter draws, whether or not
//! it can present to the window.

use std::sync::Arc;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, OwnedDisplayHandle};
use winit::window::{Window, WindowId};

use super::placement;
use super::presenter::{Output, PresentMethod, can_query_surface};
use crate::Gpu;
use crate::diagnostic::{Error, Result};
use crate::render::speed_rank;

/// The device that the windows present from, and the instance that their surfaces are made with.
pub struct Graphics {
    pub instance: wgpu::Instance,
    pub gpu: Gpu,
}

impl Graphics {
    /// Opens the fastest adapter that can draw, or the first whose name contains `adapter_name`.
    pub fn open(display: OwnedDisplayHandle, window: &Arc<Window>, adapter_name: Option<&str>) -> Result<Self> {
        let instance = Gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display)));
        let mut adapters = Gpu::adapters(&instance);
        // Of two adapters of the same type, one that can present saves a copy of every frame.
        let has_tie = adapters.len() > 1 && speed_rank(&adapters[0]) == speed_rank(&adapters[1]);
        if has_tie && let Ok(surface) = instance.create_surface(Arc::clone(window)) {
            let can_present =
                |adapter: &wgpu::Adapter| can_query_surface(adapter, window) && adapter.is_surface_supported(&surface);
            adapters.sort_by_cached_key(|adapter| (speed_rank(adapter), !can_present(adapter)));
        }
        let gpu = Gpu::open_best(adapters, adapter_name)?;
        gpu.wait_by_polling();
        Ok(Self { instance, gpu })
    }
}

/// Opens a hidden window, and says which adapter would draw in it and how its frames would reach the screen.
pub fn describe_presentation(adapter_name: Option<&str>) -> Result<String> {
    let event_loop = EventLoop::new().map_err(|_| Error::new("there is no display"))?;
    let mut check = PresentationCheck {
        adapter_name,
        outcome: Err(Error::new("the display did not answer")),
    };
    event_loop.run_app(&mut check).map_err(placement::cannot_open)?;
    check.outcome
}

struct PresentationCheck<'a> {
    adapter_name: Option<&'a str>,
    outcome: Result<String>,
}

impl PresentationCheck<'_> {
    fn run(&self, event_loop: &ActiveEventLoop) -> Result<String> {
        let window = placement::create_window(event_loop, "halfshade doctor", false)?;
        let Graphics { instance, gpu } = Graphics::open(event_loop.owned_display_handle(), &window, self.adapter_name)?;
        let size = window.inner_size().into();
        let name = gpu.name();

        let (mut output, mut swapchain_error) = Output::open(&instance, &gpu, &window, PresentMethod::Swapchain)?;
        if output.method() == PresentMethod::Swapchain {
            match output.configure(size) {
                Ok(()) => return Ok(format!("{name} draws, and presents through its own swapchain")),
                Err(error) => swapchain_error = Some(error),
            }
            drop(output);
            output = Output::open(&instance, &gpu, &window, PresentMethod::Software)?.0;
        }
        output.configure(size)?;
        let reason = swapchain_error.map(|error| format!(" ({})", error.diagnostics()[0].message));
        let reason = reason.unwrap_or_default();
        Ok(format!(
            "{name} draws, and its frames are read back and presented in software{reason}"
        ))
    }
}

impl ApplicationHandler for PresentationCheck<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.outcome = self.run(event_loop);
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}
