//! Connects a pass's channels to textures and samplers, and caches its bind groups.

use std::collections::HashMap;

use wgpu::BindingResource;

use super::storage::StorageBuffers;
use super::streams::StreamTextures;
use super::targets::RenderTargets;
use crate::diagnostic::Result;
use crate::limits;
use crate::media::{Shape, Texels, Texture};
use crate::plan::uniforms::Uniforms;
use crate::plan::{Binding, Filter, Resource, Sampling, Step, StepKind, Wrap};
use crate::render::adaptive::AdaptiveCanvas;
use crate::render::batch::Batch;
use crate::render::texture::TextureLayout;
use crate::render::{Frame, Gpu, GpuTexture, Keyboard, LoadedPlan};

pub struct Bindings {
    /// What a channel with nothing on it reads.
    black: GpuTexture,
    /// Shadertoy's keyboard texture, which has three rows.
    keyboard: GpuTexture,
    /// The keyboard texture with a fourth row, for keys that were just released.
    keyboard_with_releases: GpuTexture,
    /// The state that both keyboard textures hold.
    uploaded_keys: Keyboard,
    streams: StreamTextures,
    /// The textures of the calling program, by channel number.
    external_channels: [Option<ExternalChannel>; limits::CHANNELS],
    samplers: HashMap<Sampling, wgpu::Sampler>,
    /// A buffer alternates between two sides, so the same few bind groups are used again and again.
    bind_groups: HashMap<BindGroupKey, wgpu::BindGroup>,
}

#[derive(PartialEq, Eq, Hash)]
struct BindGroupKey {
    step: usize,
    /// For each of the step's bindings, the texture that it reads, or else the step's output.
    views: Vec<wgpu::TextureView>,
}

/// A texture of the calling program.
struct ExternalChannel {
    source: wgpu::Texture,
    /// The copy that shaders read, which has its bottom row first and has mipmaps.
    copy: GpuTexture,
}

/// The resources that a step is bound to, besides its channels.
pub struct StepResources<'a> {
    pub targets: &'a RenderTargets,
    pub storage: &'a StorageBuffers,
    pub batch: &'a Batch,
    pub adaptive: Option<&'a AdaptiveCanvas>,
    pub output: &'a wgpu::TextureView,
}

impl Bindings {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let upload = |width, height, texels| {
            let texture = Texture {
                shape: Shape::Flat,
                size: [width, height, 1],
                texels,
            };
            GpuTexture::upload(gpu, &texture, false)
        };
        let keyboard = |rows: u32| upload(256, rows, Texels::Gray8(vec![0; 256 * rows as usize]));
        Ok(Self {
            black: upload(1, 1, Texels::Rgba8(vec![0, 0, 0, 255]))?,
            keyboard: keyboard(3)?,
            keyboard_with_releases: keyboard(4)?,
            uploaded_keys: Keyboard::default(),
            streams: StreamTextures::default(),
            external_channels: Default::default(),
            samplers: HashMap::new(),
            bind_groups: HashMap::new(),
        })
    }

    /// Prepares for another plan, or for new targets.
    pub fn fit(&mut self, loaded: &LoadedPlan) {
        self.bind_groups.clear();
        self.streams.fit(loaded);
    }

    /// Puts a texture of the calling program on a channel, or with None takes it off.
    pub fn set_external_channel(&mut self, gpu: &Gpu, channel: usize, source: Option<&wgpu::Texture>) -> Result<()> {
        let slot = &mut self.external_channels[channel];
        if let (Some(old), Some(source)) = (slot.as_mut(), source)
            && old.source.size() == source.size()
            && old.source.format() == source.format()
        {
            old.source = source.clone();
            return Ok(());
        }
        *slot = source.map(|source| ExternalChannel::new(gpu, source)).transpose()?;
        self.bind_groups.clear();
        Ok(())
    }

    pub fn has_external_channels(&self) -> bool {
        self.external_channels.iter().any(Option::is_some)
    }

    /// Returns whether [`Self::upload`] has to be called before `frame` is drawn.
    pub fn needs_upload(&self, loaded: &LoadedPlan, frame: &Frame) -> bool {
        self.uploaded_keys != frame.keyboard || !loaded.streams.is_empty() || self.has_external_channels()
    }

    /// Limits how long an upload waits for a video's frame before it keeps an older one. With None, there is no limit.
    pub fn limit_video_wait(&mut self, max_wait: Option<std::time::Duration>) {
        self.streams.max_wait = max_wait;
    }

    /// Updates the textures of the keyboard, the audio and video channels, and the calling program.
    pub fn upload(&mut self, loaded: &LoadedPlan, frame: &Frame, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        for keyboard in [&self.keyboard, &self.keyboard_with_releases] {
            let rows = &frame.keyboard.0[..keyboard.texture.height() as usize];
            keyboard.write(&loaded.gpu, rows.as_flattened());
        }
        self.uploaded_keys = frame.keyboard.clone();
        self.streams.update(loaded, frame.time, encoder)?;
        for ExternalChannel { source, copy } in self.external_channels.iter().flatten() {
            loaded
                .gpu
                .flipper
                .record(&loaded.gpu.device, encoder, source, &copy.texture);
            copy.mipmaps.record(encoder);
        }
        loaded.gpu.check()
    }

    /// Returns the texture of a resource, or None if the resource is black.
    pub fn texture<'a>(
        &'a self,
        loaded: &'a LoadedPlan,
        targets: &'a RenderTargets,
        resource: Resource,
    ) -> Option<&'a GpuTexture> {
        match resource {
            Resource::Target(id) => Some(&targets[id].front().texture),
            Resource::StaticImage(id) => Some(&loaded.images[id.0]),
            Resource::Stream(id) => self.streams.texture(id),
            Resource::Keyboard { has_release_row: false } => Some(&self.keyboard),
            Resource::Keyboard { has_release_row: true } => Some(&self.keyboard_with_releases),
            Resource::Blank => None,
        }
    }

    /// Returns the texture of the calling program that replaces a channel of `step`, if one does.
    fn external_texture(&self, step: &Step, channel: usize) -> Option<&GpuTexture> {
        let external = self.external_channels.get(channel)?.as_ref()?;
        step.channels[channel].is_replaceable.then_some(&external.copy)
    }

    /// Returns whether the code of `step` reads a texture of the calling program.
    pub fn reads_external_texture(&self, step: &Step) -> bool {
        step.bindings.iter().any(|binding| match *binding {
            Binding::Texture { channel, .. } => self.external_texture(step, channel).is_some(),
            _ => false,
        })
    }

    /// Returns the version of each audio or video texture that the code of `step` reads.
    pub fn stream_versions(&self, step: &Step) -> Vec<u64> {
        let version_of = |resource| match resource {
            Resource::Stream(id) => self.streams.version(id),
            _ => None,
        };
        step.resources_read().filter_map(version_of).collect()
    }

    /// Returns `iChannelResolution` and `iChannelTime` for each channel of a step.
    pub fn channel_uniforms(
        &self,
        loaded: &LoadedPlan,
        targets: &RenderTargets,
        step: &Step,
    ) -> [[f32; 4]; limits::CHANNELS] {
        std::array::from_fn(|index| {
            let channel = step.channels[index];
            let external = self.external_texture(step, index);
            if let (Resource::Stream(id), None) = (channel.resource, external) {
                let stream = &loaded.streams[id.0];
                let [width, height] = stream.size();
                let time = match step.kind {
                    StepKind::Sound => 0.0,
                    _ => stream.position(self.streams.time),
                };
                return [width as f32, height as f32, 1.0, time as f32];
            }
            match external.or_else(|| self.texture(loaded, targets, channel.resource)) {
                Some(GpuTexture { texture, .. }) if channel.reports_size => {
                    let is_volume = texture.dimension() == wgpu::TextureDimension::D3;
                    let depth = if is_volume { texture.depth_or_array_layers() } else { 1 };
                    [texture.width() as f32, texture.height() as f32, depth as f32, 0.0]
                }
                _ => [0.0; 4],
            }
        })
    }

    /// Returns the bind group for the step with this index, with the current front side of each target.
    pub fn bind_group(&mut self, loaded: &LoadedPlan, index: usize, resources: &StepResources) -> wgpu::BindGroup {
        let step = &loaded.plan.steps[index];
        let view_of = |binding: &Binding| {
            let Binding::Texture { channel, .. } = *binding else {
                return resources.output.clone();
            };
            let own_texture = || self.texture(loaded, resources.targets, step.channels[channel].resource);
            let texture = self.external_texture(step, channel).or_else(own_texture);
            texture.unwrap_or(&self.black).view.clone()
        };
        let key = BindGroupKey {
            step: index,
            views: step.bindings.iter().map(view_of).collect(),
        };
        if let Some(group) = self.bind_groups.get(&key) {
            return group.clone();
        }
        let group = self.create_bind_group(loaded, &key, resources);
        self.bind_groups.insert(key, group.clone());
        group
    }

    fn create_bind_group(
        &mut self,
        loaded: &LoadedPlan,
        key: &BindGroupKey,
        resources: &StepResources,
    ) -> wgpu::BindGroup {
        let device = &loaded.gpu.device;
        let step = &loaded.plan.steps[key.step];
        let pipeline = &loaded.pipelines[key.step];
        for channel in &step.channels {
            let sampler = self.samplers.entry(channel.sampling);
            sampler.or_insert_with(|| create_sampler(device, channel.sampling));
        }
        let buffer_range = |buffer, offset: usize, size: usize| {
            BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: offset as u64,
                size: wgpu::BufferSize::new(size as u64),
            })
        };
        let entries = step.bindings.iter().zip(&key.views).filter_map(|(&binding, view)| {
            let resource = match binding {
                Binding::Uniforms => buffer_range(&resources.batch.uniforms, 0, size_of::<Uniforms>()),
                Binding::GuardStatus => resources.batch.guard_status.buffer.as_entire_binding(),
                Binding::Trace => {
                    let bytes = loaded.plan.trace_range(key.step);
                    buffer_range(&resources.batch.trace.buffer, bytes.start, bytes.len())
                }
                Binding::Storage { slot, .. } => {
                    let used = step.storages.iter().find(|used| used.slot == slot)?;
                    resources.storage[used.id].binding()
                }
                Binding::WorkList => resources.adaptive?.work_list.buffer.as_entire_binding(),
                Binding::Pixels => resources.adaptive?.pixels.as_entire_binding(),
                Binding::Tables => pipeline.tables.as_ref()?.as_entire_binding(),
                Binding::Output(_) | Binding::Texture { .. } => BindingResource::TextureView(view),
                Binding::Sampler { channel, .. } => {
                    BindingResource::Sampler(&self.samplers[&step.channels[channel].sampling])
                }
            };
            Some(wgpu::BindGroupEntry {
                binding: binding.number(),
                resource,
            })
        });
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&step.name),
            layout: &pipeline.layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}

impl ExternalChannel {
    fn new(gpu: &Gpu, source: &wgpu::Texture) -> Result<Self> {
        let format = match source.format() {
            wgpu::TextureFormat::Rgba32Float if gpu.has(wgpu::Features::FLOAT32_FILTERABLE) => source.format(),
            _ => wgpu::TextureFormat::Rgba16Float,
        };
        let layout = TextureLayout {
            shape: Shape::Flat,
            size: [source.width(), source.height(), 1],
            format,
            mipmapped: true,
            storage: false,
        };
        Ok(Self {
            source: source.clone(),
            copy: GpuTexture::new(gpu, "external channel", layout)?,
        })
    }
}

fn create_sampler(device: &wgpu::Device, sampling: Sampling) -> wgpu::Sampler {
    let filter_mode = |filter| match filter {
        Filter::Linear => wgpu::FilterMode::Linear,
        Filter::Nearest => wgpu::FilterMode::Nearest,
    };
    let address_mode = match sampling.wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    };
    let mipmap_filter = match sampling.mipmap {
        Some(Filter::Linear) => wgpu::MipmapFilterMode::Linear,
        _ => wgpu::MipmapFilterMode::Nearest,
    };
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address_mode,
        address_mode_v: address_mode,
        address_mode_w: address_mode,
        mag_filter: filter_mode(sampling.magnify),
        min_filter: filter_mode(sampling.minify),
        mipmap_filter,
        // A limit of 0.25 keeps to level 0, and still lets the GPU tell minification from magnification.
        lod_max_clamp: if sampling.mipmap.is_some() { 32.0 } else { 0.25 },
        ..Default::default()
    })
}
