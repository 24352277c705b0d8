//! Presents by reading each frame back from the GPU and handing its pixels to the window system. That is how a GPU
//! draws for a remote desktop or a forwarded display, to which it cannot present itself.

use std::num::NonZeroU32;
use std::sync::Arc;

use winit::raw_window_handle::{DisplayHandle, HandleError, HasDisplayHandle, RawDisplayHandle, XlibDisplayHandle};
use winit::window::Window;

use super::driver_support::is_on_x11;
use crate::Gpu;
use crate::diagnostic::{Error, Result};
use crate::render::{ReadbackPool, injected_faults};

pub struct ReadbackOutput {
    gpu: Gpu,
    surface: softbuffer::Surface<PresenterDisplay, Arc<Window>>,
    /// The texture that frames are drawn into. It is None until the output is configured.
    target: Option<wgpu::Texture>,
    readbacks: ReadbackPool,
}

/// Makes softbuffer open its own X11 connection. Sharing winit's could consume input events without waking the event
/// thread.
struct PresenterDisplay(Arc<Window>);

impl HasDisplayHandle for PresenterDisplay {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let handle = self.0.display_handle()?;
        let RawDisplayHandle::Xlib(shared) = handle.as_raw() else {
            return Ok(handle);
        };
        let unconnected = XlibDisplayHandle::new(None, shared.screen);
        // SAFETY: This handle has no pointer that could dangle. It selects the default display, which winit opened too.
        Ok(unsafe { DisplayHandle::borrow_raw(unconnected.into()) })
    }
}

impl ReadbackOutput {
    /// The bytes of this format are in the order of the window system's pixels.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;

    pub fn new(gpu: &Gpu, window: &Arc<Window>) -> Result<Self> {
        if injected_faults().software_presentation_fails {
            return Err(Error::new("software presentation failed (an injected fault)"));
        }
        let context = softbuffer::Context::new(PresenterDisplay(Arc::clone(window))).map_err(to_error)?;
        Ok(Self {
            gpu: gpu.clone(),
            surface: softbuffer::Surface::new(&context, Arc::clone(window)).map_err(to_error)?,
            target: None,
            readbacks: ReadbackPool::new(1),
        })
    }

    /// Allocates the texture and the window system's buffer for a window of `size`, unless they have that size already.
    pub fn configure(&mut self, size: [u32; 2]) -> Result<()> {
        let [width, height] = size.map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
        let extent = wgpu::Extent3d {
            width: width.get(),
            height: height.get(),
            depth_or_array_layers: 1,
        };
        if self.target.as_ref().is_some_and(|target| target.size() == extent) {
            return Ok(());
        }
        self.surface.resize(width, height).map_err(to_error)?;
        let descriptor = wgpu::TextureDescriptor {
            label: Some("window"),
            size: extent,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: Self::FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        self.target = Some(self.gpu.catching(|| self.gpu.device.create_texture(&descriptor))?);
        Ok(())
    }

    fn target(&self) -> &wgpu::Texture {
        self.target
            .as_ref()
            .expect("the output is configured before it is used")
    }

    pub fn target_view(&self) -> wgpu::TextureView {
        self.target().create_view(&Default::default())
    }

    /// Runs the commands that draw a frame into the target, and puts its pixels on the screen. `on_queued` is called
    /// once the commands are submitted, so that the next frame is drawn while this one is copied.
    pub fn present(&mut self, mut commands: Vec<wgpu::CommandBuffer>, on_queued: impl FnOnce()) -> Result<()> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let readback = self.readbacks.copy(&self.gpu, &mut encoder, self.target())?;
        commands.push(encoder.finish());
        let submission = self.gpu.submit(commands);
        self.surface.window().pre_present_notify();
        on_queued();
        self.gpu.wait(submission)?;

        let mut buffer = self.surface.buffer_mut().map_err(to_error)?;
        let width = buffer.width().get() as usize;
        let height = buffer.height().get() as usize;
        readback.with_bytes(|bytes| {
            let padded_rows = bytes.chunks_exact(bytes.len() / height);
            for (row, padded_row) in buffer.chunks_exact_mut(width).zip(padded_rows) {
                // The top byte of each pixel has to be zero.
                for (pixel, bgra) in row.iter_mut().zip(padded_row.as_chunks().0) {
                    *pixel = u32::from_le_bytes(*bgra) & 0x00ff_ffff;
                }
            }
        })?;
        buffer.present().map_err(to_error)?;
        self.flush()
    }

    /// On X11, softbuffer sends its request only when the buffer is next borrowed, so this borrows it. Without that,
    /// the last frame before a pause would never appear.
    fn flush(&mut self) -> Result<()> {
        if is_on_x11(self.surface.window()) {
            self.surface.buffer_mut().map_err(to_error)?;
        }
        Ok(())
    }
}

fn to_error(cause: softbuffer::SoftBufferError) -> Error {
    Error::new(cause.to_string())
}
