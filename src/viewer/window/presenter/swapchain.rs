//! Presents through the GPU's own swapchain, in step with the screen's refresh.

use std::sync::Arc;
use std::time::Duration;

use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

use super::{PresentOutcome, can_query_surface};
use crate::Gpu;
use crate::diagnostic::{Error, Result};
use crate::render::injected_faults;

/// How long to wait before trying again when the surface gave no texture.
const RETRY_DELAY: Duration = Duration::from_millis(100);
/// How many times in a row the swapchain may fail at one size before it is given up.
const MAX_FAILURES: u32 = 5;

pub struct Swapchain {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    failures: u32,
    window: Arc<Window>,
}

impl Swapchain {
    /// Fails if the GPU says that it cannot present to the window.
    pub fn new(instance: &wgpu::Instance, gpu: &Gpu, window: &Arc<Window>) -> Result<Self> {
        let cannot_present = || Error::new(format!("{} cannot present to this display", gpu.name()));
        if injected_faults().cannot_present || !can_query_surface(&gpu.adapter, window) {
            return Err(cannot_present());
        }
        let surface = instance.create_surface(Arc::clone(window));
        let surface = surface.map_err(|cause| Error::new(cause.to_string()))?;
        let mut configuration = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .ok_or_else(cannot_present)?;
        // A shader's numbers go to the screen as they are. An sRGB format would encode them again and wash them out.
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain_formats = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        if let Some(plain) = plain_formats.into_iter().find(|format| formats.contains(format)) {
            configuration.format = plain;
        }
        if configuration.format.is_srgb() {
            configuration.view_formats = vec![configuration.format.remove_srgb_suffix()];
        }
        // Every driver has this mode, and it never tears. `AutoVsync` would tear whenever a frame is late.
        configuration.present_mode = wgpu::PresentMode::Fifo;
        Ok(Self {
            gpu: gpu.clone(),
            surface,
            configuration,
            is_configured: false,
            failures: 0,
            window: Arc::clone(window),
        })
    }

    /// Returns the format that frames are drawn in.
    pub fn view_format(&self) -> wgpu::TextureFormat {
        self.configuration.format.remove_srgb_suffix()
    }

    pub fn view_of(&self, texture: &wgpu::SurfaceTexture) -> wgpu::TextureView {
        texture.texture.create_view(&wgpu::TextureViewDescriptor {
            format: Some(self.view_format()),
            ..Default::default()
        })
    }

    /// Creates the swapchain for a window of `size`, unless it has that size already.
    pub fn configure(&mut self, size: [u32; 2]) -> Result<()> {
        let configuration = &mut self.configuration;
        if size != [configuration.width, configuration.height] {
            configuration.width = size[0];
            configuration.height = size[1];
            self.is_configured = false;
            self.failures = 0;
        }
        if self.is_configured {
            return Ok(());
        }
        if injected_faults().swapchain_fails {
            return Err(Error::new("the swapchain cannot be created"));
        }
        let gpu = &self.gpu;
        log::debug!("configuring the swapchain with {:?}", self.configuration.present_mode);
        gpu.with_submissions_blocked(|| gpu.catching(|| self.surface.configure(&gpu.device, &self.configuration)))?;
        self.is_configured = true;
        Ok(())
    }

    /// Waits for the next texture to draw into. If there is none for now, it returns the answer for the event thread
    /// instead. It fails once the swapchain has failed too often.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Result<wgpu::SurfaceTexture, PresentOutcome>> {
        let acquired = self
            .configure(size)
            .and_then(|()| self.gpu.catching(|| self.surface.get_current_texture()));
        let (error, retry_delay) = match acquired {
            Ok(CurrentSurfaceTexture::Success(texture)) => {
                self.failures = 0;
                return Ok(Ok(texture));
            }
            Ok(CurrentSurfaceTexture::Suboptimal(texture)) => {
                self.failures = 0;
                self.is_configured = false;
                return Ok(Ok(texture));
            }
            Ok(CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded) => {
                return Ok(Err(PresentOutcome::RetryAfter(RETRY_DELAY)));
            }
            Ok(CurrentSurfaceTexture::Lost) => return Ok(Err(PresentOutcome::SurfaceLost)),
            // This is usual during a resize, so the first retry comes at once.
            Ok(CurrentSurfaceTexture::Outdated) => (
                Error::new("the swapchain stays out of date"),
                RETRY_DELAY * self.failures,
            ),
            Ok(CurrentSurfaceTexture::Validation) => (Error::new("the swapchain gives no texture"), RETRY_DELAY),
            Err(error) => (error, RETRY_DELAY),
        };
        self.is_configured = false;
        self.failures += 1;
        if self.failures >= MAX_FAILURES {
            return Err(error);
        }
        Ok(Err(PresentOutcome::RetryAfter(retry_delay)))
    }

    /// Presents a texture whose commands have been submitted. `on_queued` is called just before, since presenting can
    /// wait for the frame to complete.
    pub fn present(&self, texture: wgpu::SurfaceTexture, on_queued: impl FnOnce()) {
        self.window.pre_present_notify();
        on_queued();
        self.gpu.queue.present(texture);
    }
}
