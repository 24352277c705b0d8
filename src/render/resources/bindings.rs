//! Connects a pass's channels to textures and samplers.

use std::collections::HashMap;

use wgpu::BindingResource;

use super::storage::StorageBuffers;
use super::streams::StreamTextures;
use super::targets::RenderTargets;
use super::texture::TextureLayout;
use crate::diagnostic::Result;
use crate::limits;
use crate::media::{Shape, Texels, Texture};
use crate::plan::uniforms::Uniforms;
use crate::plan::{Binding, Filter, Resource, Sampling, Step, StepKind, Wrap};
use crate::render::builtin::flip;
use crate::render::executor::batch::Batch;
use crate::render::{Frame, Gpu, GpuTexture, Keyboard, LoadedPlan};

pub struct Bindings {
    black: GpuTexture,
    /// With three rows and with four.
    keyboards: [GpuTexture; 2],
    /// What those hold.
    keys: Keyboard,
    pub feeds: StreamTextures,
    /// By the channel.
    hosted: [Option<ExternalChannel>; limits::CHANNELS],
    samplers: HashMap<Sampling, wgpu::Sampler>,
    /// By the step, and the textures that it draws and reads. A buffer alternates between two, so these repeat.
    groups: HashMap<(usize, Vec<wgpu::TextureView>), wgpu::BindGroup>,
}

/// A texture of the calling program's, and our copy of it, which is the right way up and has mipmaps.
struct ExternalChannel {
    source: wgpu::Texture,
    copy: GpuTexture,
}

impl Bindings {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let flat = |size, texels| {
            GpuTexture::upload(
                gpu,
                &Texture {
                    shape: Shape::Flat,
                    size,
                    texels,
                },
                false,
            )
        };
        let keyboard = |rows: u32| flat([256, rows, 1], Texels::Gray8(vec![0; 256 * rows as usize]));
        Ok(Self {
            black: flat([1, 1, 1], Texels::Rgba8(vec![0, 0, 0, 255]))?,
            keyboards: [keyboard(3)?, keyboard(4)?],
            keys: Keyboard::default(),
            feeds: StreamTextures::default(),
            hosted: Default::default(),
            samplers: HashMap::new(),
            groups: HashMap::new(),
        })
    }

    /// Call it when the plan or the targets change.
    pub fn fit(&mut self, loaded: &LoadedPlan) {
        self.groups.clear();
        self.feeds.fit(loaded);
    }

    pub fn host(&mut self, gpu: &Gpu, channel: usize, source: Option<&wgpu::Texture>) -> Result<()> {
        let new = |source: &wgpu::Texture| -> Result<ExternalChannel> {
            let is_exact =
                source.format() == wgpu::TextureFormat::Rgba32Float && gpu.has(wgpu::Features::FLOAT32_FILTERABLE);
            let format = if is_exact {
                source.format()
            } else {
                wgpu::TextureFormat::Rgba16Float
            };
            let size = [source.width(), source.height(), 1];
            let layout = TextureLayout {
                shape: Shape::Flat,
                size,
                format,
                mipmapped: true,
                storage: false,
            };
            Ok(ExternalChannel {
                source: source.clone(),
                copy: GpuTexture::new(gpu, "caller's channel", layout)?,
            })
        };
        let is_alike =
            |old: &wgpu::Texture, new: &wgpu::Texture| (old.size(), old.format()) == (new.size(), new.format());
        match (&mut self.hosted[channel], source) {
            (Some(old), Some(source)) if is_alike(&old.source, source) => old.source = source.clone(),
            (slot, _) => {
                *slot = source.map(new).transpose()?;
                self.groups.clear();
            }
        }
        Ok(())
    }

    /// Whether the calling program may change what a frame reads, once that frame is recorded.
    pub fn has_hosted(&self) -> bool {
        self.hosted.iter().any(Option::is_some)
    }

    /// Whether `frame` needs anything uploaded.
    pub fn is_stale(&self, loaded: &LoadedPlan, frame: &Frame) -> bool {
        self.keys != frame.keyboard || !loaded.streams.is_empty() || self.has_hosted()
    }

    pub fn update(&mut self, loaded: &LoadedPlan, frame: &Frame, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        for texture in &self.keyboards {
            texture.write(
                &loaded.gpu,
                frame.keyboard.0[..texture.texture.height() as usize].as_flattened(),
            );
        }
        self.keys = frame.keyboard.clone();
        self.feeds.update(loaded, frame.time, encoder)?;
        for ExternalChannel { source, copy } in self.hosted.iter().flatten() {
            flip::record(&loaded.gpu, encoder, source, &copy.texture);
            copy.mipmaps.record(encoder);
        }
        loaded.gpu.check()
    }

    /// None where it is black.
    pub fn texture<'a>(
        &'a self,
        loaded: &'a LoadedPlan,
        targets: &'a RenderTargets,
        resource: Resource,
    ) -> Option<&'a GpuTexture> {
        match resource {
            Resource::Target(id) => Some(&targets[id].drawn_last().texture),
            Resource::Still(id) => Some(&loaded.stills[id.0]),
            Resource::Stream(id) => self.feeds.texture(id),
            Resource::Keyboard { tells_releases } => Some(&self.keyboards[usize::from(tells_releases)]),
            Resource::Nothing => None,
        }
    }

    fn hosted_on(&self, step: &Step, channel: usize) -> Option<&GpuTexture> {
        self.hosted
            .get(channel)?
            .as_ref()
            .filter(|_| step.channels[channel].is_replaceable)
            .map(|hosted| &hosted.copy)
    }

    /// `iChannelResolution` and `iChannelTime` of a step.
    pub fn channel_uniforms(
        &self,
        loaded: &LoadedPlan,
        targets: &RenderTargets,
        step: &Step,
    ) -> [[f32; 4]; limits::CHANNELS] {
        std::array::from_fn(|index| {
            let (channel, hosted) = (step.channels[index], self.hosted_on(step, index));
            if let (Resource::Stream(id), None) = (channel.resource, hosted) {
                let stream = &loaded.streams[id.0];
                let time = if step.kind == StepKind::Sound {
                    0.0
                } else {
                    stream.position(self.feeds.time)
                };
                let [width, height] = stream.size();
                return [width as f32, height as f32, 1.0, time as f32];
            }
            let texture = hosted
                .or_else(|| self.texture(loaded, targets, channel.resource))
                .filter(|_| channel.tells_size);
            texture.map_or([0.0; 4], |GpuTexture { texture, .. }| {
                let is_volume = texture.dimension() == wgpu::TextureDimension::D3;
                let depth = if is_volume { texture.depth_or_array_layers() } else { 1 };
                [texture.width() as f32, texture.height() as f32, depth as f32, 0.0]
            })
        })
    }

    pub fn group(
        &mut self,
        loaded: &LoadedPlan,
        (targets, stores): (&RenderTargets, &StorageBuffers),
        index: usize,
        output: &wgpu::TextureView,
        submission: &Batch,
    ) -> wgpu::BindGroup {
        let (device, step, pipeline) = (&loaded.gpu.device, &loaded.plan.steps[index], &loaded.pipelines[index]);
        let view = |binding: &Binding| match *binding {
            Binding::Texture { channel, .. } => {
                let own = || self.texture(loaded, targets, step.channels[channel].resource);
                self.hosted_on(step, channel)
                    .or_else(own)
                    .unwrap_or(&self.black)
                    .view
                    .clone()
            }
            _ => output.clone(),
        };
        let views: Vec<_> = step.bindings.iter().map(view).collect();
        let group = self.groups.entry((index, views)).or_insert_with_key(|(_, views)| {
            for channel in &step.channels {
                self.samplers
                    .entry(channel.sampling)
                    .or_insert_with(|| sampler(device, channel.sampling));
            }
            let size = wgpu::BufferSize::new(size_of::<Uniforms>() as u64);
            let entries = step.bindings.iter().zip(views).filter_map(|(&binding, view)| {
                let resource = match binding {
                    Binding::Uniforms => BindingResource::Buffer(wgpu::BufferBinding {
                        buffer: &submission.uniforms,
                        offset: 0,
                        size,
                    }),
                    Binding::Report => submission.report.buffer.as_entire_binding(),
                    Binding::Trace => {
                        let (buffer, own) = (&submission.trace.buffer, loaded.plan.trace_of(index));
                        let size = wgpu::BufferSize::new(own.len() as u64);
                        BindingResource::Buffer(wgpu::BufferBinding {
                            buffer,
                            offset: own.start as u64,
                            size,
                        })
                    }
                    Binding::Storage { slot, .. } => {
                        stores[step.storages.iter().find(|used| used.slot == slot)?.id].binding()
                    }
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
            let entries: Vec<_> = entries.collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(&step.name),
                layout: &pipeline.layout,
                entries: &entries,
            })
        });
        group.clone()
    }
}

fn sampler(device: &wgpu::Device, sampling: Sampling) -> wgpu::Sampler {
    let filter = |filter| {
        if filter == Filter::Linear {
            wgpu::FilterMode::Linear
        } else {
            wgpu::FilterMode::Nearest
        }
    };
    let wrap = match sampling.wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    };
    let blends_levels = sampling.mipmap == Some(Filter::Linear);
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wrap,
        address_mode_v: wrap,
        address_mode_w: wrap,
        mag_filter: filter(sampling.magnify),
        min_filter: filter(sampling.minify),
        mipmap_filter: if blends_levels {
            wgpu::MipmapFilterMode::Linear
        } else {
            wgpu::MipmapFilterMode::Nearest
        },
        // A quarter keeps to level 0, and still lets the GPU tell shrinking from enlarging.
        lod_max_clamp: if sampling.mipmap.is_some() { 32.0 } else { 0.25 },
        ..Default::default()
    })
}
