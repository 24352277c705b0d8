//! Chooses the adapter to draw with: the fastest that works.

use wgpu::util::DeviceExt;
use wgpu::{DeviceType, TextureUsages};

use crate::diagnostic::{Error, ErrorKind, Result};
use crate::render::{Gpu, Pixels, ReadbackPool};

const NO_ADAPTER: &str = "no GPU adapter was found; install your GPU's Vulkan driver or, to draw on the CPU, Mesa's \
    (Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)";

/// A shader compiler's refusal can fill a screen.
const LONGEST_CAUSE: usize = 200;

const TRIAL_COLOR: [u8; 4] = [51, 102, 153, 255];

impl Gpu {
    /// The adapters, fastest kind first.
    pub(crate) fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        });
        adapters
    }

    pub(crate) fn open(instance: &wgpu::Instance, name: Option<&str>, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let mut adapters = Self::adapters(instance);
        adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        let Some(wanted) = name.filter(|_| !names.is_empty()).map(str::to_lowercase) else {
            return Self::first_that_draws(adapters);
        };
        let Some(chosen) = names.iter().position(|name| name.to_lowercase().contains(&wanted)) else {
            let message = format!("no adapter is named like \"{wanted}\"; there are: {}", names.join(", "));
            return Err(Error::of(ErrorKind::Gpu, message));
        };
        Self::on(adapters.swap_remove(chosen))
    }

    /// The last needs no trial, since there is nothing for it to give way to.
    fn first_that_draws(mut adapters: Vec<wgpu::Adapter>) -> Result<Self> {
        let last = adapters.pop().ok_or_else(|| Error::of(ErrorKind::Gpu, NO_ADAPTER))?;
        let mut passed_over = Vec::new();
        for adapter in adapters {
            let wgpu::AdapterInfo { name, backend, .. } = adapter.get_info();
            let tried = Self::on(adapter).and_then(|gpu| {
                if gpu.injected.first_adapter_fails && passed_over.is_empty() {
                    gpu.device.destroy();
                }
                draw_trial(&gpu).map(|()| gpu)
            });
            match tried {
                Ok(gpu) => return Ok(gpu.after(passed_over)),
                Err(fault) => {
                    let cause: String = fault.diagnostics()[0].message.chars().take(LONGEST_CAUSE).collect();
                    passed_over.push(format!("{name} cannot draw through {backend:?} ({cause})"));
                }
            }
        }
        Self::on(last).map(|gpu| gpu.after(passed_over))
    }

    fn after(mut self, passed_over: Vec<String>) -> Self {
        self.passed_over = passed_over;
        self
    }
}

/// Some adapters open, and then compile no shader or bind no texture. So this draws one pixel with a lookup.
fn draw_trial(gpu: &Gpu) -> Result<()> {
    let pixel = |color: [u8; 4]| {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("trial"),
            size: wgpu::Extent3d::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        let texture = gpu
            .device
            .create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &color);
        texture.create_view(&Default::default())
    };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let target = gpu.catching(|| {
        let target = pixel([0; 4]);
        gpu.mipmapper.convert(&mut encoder, &pixel(TRIAL_COLOR), &target);
        target
    })?;
    let readback = ReadbackPool::new(1).copy(gpu, &mut encoder, target.texture())?;
    gpu.wait(gpu.submit([encoder.finish()]))?;
    match readback.into_picture()?.pixels {
        Pixels::Bytes(drawn) if drawn == TRIAL_COLOR => Ok(()),
        _ => Err(Error::of(ErrorKind::Gpu, "a trial came out in the wrong colour")),
    }
}
