//! Chooses the adapter to draw with: the fastest one that works.

use wgpu::util::DeviceExt;
use wgpu::{DeviceType, TextureUsages};

use crate::diagnostic::{Error, ErrorKind, Result};
use crate::render::{Gpu, Pixels, ReadbackPool, injected_faults};

const NO_ADAPTER: &str = "no GPU adapter was found; install your GPU's Vulkan driver or, to draw on the CPU, Mesa's \
    (Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)";

/// The reason for rejecting an adapter is cut to this many characters, since a compiler's error can fill a screen.
const MAX_REASON_LENGTH: usize = 200;

const TEST_COLOR: [u8; 4] = [51, 102, 153, 255];

/// Ranks an adapter by its type. A lower rank is expected to be faster.
pub fn speed_rank(adapter: &wgpu::Adapter) -> u8 {
    match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    }
}

impl Gpu {
    /// Opens the fastest adapter that can draw, or the first whose name contains `name`.
    pub fn new(name: Option<&str>) -> Result<Self> {
        let instance = Self::instance(wgpu::InstanceDescriptor::new_without_display_handle());
        Self::open_best(Self::adapters(&instance), name)
    }

    /// Lists the adapters, with the fastest type first.
    pub(crate) fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.sort_by_key(speed_rank);
        adapters
    }

    /// Opens the first of `adapters` whose name contains `name`. Without a name, opens the first that can draw.
    pub(crate) fn open_best(mut adapters: Vec<wgpu::Adapter>, name: Option<&str>) -> Result<Self> {
        if adapters.is_empty() {
            return Err(Error::with_kind(ErrorKind::Gpu, NO_ADAPTER));
        }
        let Some(wanted) = name.map(str::to_lowercase) else {
            return Self::open_first_that_draws(adapters);
        };
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        let Some(chosen) = names.iter().position(|name| name.to_lowercase().contains(&wanted)) else {
            let message = format!("no adapter is named like \"{wanted}\"; there are: {}", names.join(", "));
            return Err(Error::with_kind(ErrorKind::Gpu, message));
        };
        Self::open(adapters.swap_remove(chosen))
    }

    /// Tests each adapter in turn. The last one is not tested, since there is no other to fall back on.
    fn open_first_that_draws(mut adapters: Vec<wgpu::Adapter>) -> Result<Self> {
        let mut rejected = Vec::new();
        while adapters.len() > 1 {
            let adapter = adapters.remove(0);
            let wgpu::AdapterInfo { name, backend, .. } = adapter.get_info();
            let tested = Self::open(adapter).and_then(|gpu| {
                if injected_faults().first_adapter_fails && rejected.is_empty() {
                    gpu.device.destroy();
                }
                draw_test_pixel(&gpu)?;
                Ok(gpu)
            });
            match tested {
                Ok(mut gpu) => {
                    gpu.rejected_adapters = rejected.into();
                    return Ok(gpu);
                }
                Err(error) => {
                    let reason: String = error.diagnostics()[0].message.chars().take(MAX_REASON_LENGTH).collect();
                    rejected.push(format!("{name} cannot draw through {backend:?} ({reason})"));
                }
            }
        }
        let mut gpu = Self::open(adapters.remove(0))?;
        gpu.rejected_adapters = rejected.into();
        Ok(gpu)
    }
}

/// Draws one pixel with a texture lookup and checks its colour. Some adapters open, but then cannot compile a shader or
/// bind a texture.
fn draw_test_pixel(gpu: &Gpu) -> Result<()> {
    let create_pixel = |color: [u8; 4]| {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("adapter test"),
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
        let target = create_pixel([0; 4]);
        gpu.mipmapper.convert(&mut encoder, &create_pixel(TEST_COLOR), &target);
        target
    })?;
    let readback = ReadbackPool::new(1).copy(gpu, &mut encoder, target.texture())?;
    gpu.wait(gpu.submit([encoder.finish()]))?;
    match readback.into_picture()?.pixels {
        Pixels::Bytes(drawn) if drawn == TEST_COLOR => Ok(()),
        _ => Err(Error::with_kind(
            ErrorKind::Gpu,
            "a test pixel came out in the wrong colour",
        )),
    }
}
