//! Connects a pass's channels to textures and samplers.

use std::collections::HashMap;

use wgpu::BindingResource;

use super::feeds::Feeds;
use super::submission::Submission;
use super::targets::Targets;
use super::{Frame, Gpu, GpuTexture, Keyboard, Scene};
use crate::compile::interface::{self, Uniforms};
use crate::diagnostic::Result;
use crate::limits;
use crate::media::{Shape, Texels, Texture};
use crate::project::inspect::Instrument;
use crate::project::{Channel, Filter, Input, Role, Sampling, Wrap};

pub struct Bindings {
    black: GpuTexture,
    /// With three rows and with four, and what they hold.
    keyboard: ([GpuTexture; 2], Keyboard),
    pub feeds: Feeds,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    /// By the pass, and the textures that it draws and reads. A buffer alternates between two, so these repeat.
    groups: HashMap<(usize, Vec<wgpu::TextureView>), wgpu::BindGroup>,
}

impl Bindings {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let flat = |size, texels| GpuTexture::upload(gpu, &Texture { shape: Shape::Flat, size, texels }, false);
        let black = flat([1, 1, 1], Texels::Rgba8(vec![0, 0, 0, 255]))?;
        let keys = |rows: u32| flat([256, rows, 1], Texels::Gray8(vec![0; 256 * rows as usize]));
        let keyboard = ([keys(3)?, keys(4)?], Keyboard::default());
        Ok(Self { black, keyboard, feeds: Feeds::default(), samplers: HashMap::new(), groups: HashMap::new() })
    }

    /// Call it when the scene or the targets change.
    pub fn forget(&mut self) {
        self.groups.clear();
        self.feeds.forget_scene();
    }

    /// Whether `frame` needs anything uploaded.
    pub fn is_stale(&self, scene: &Scene, frame: &Frame) -> bool {
        self.keyboard.1 != frame.keyboard || self.feeds.may_be_stale(scene)
    }

    pub fn update(&mut self, scene: &Scene, frame: &Frame) -> Result<()> {
        for texture in &self.keyboard.0 {
            texture.write(&scene.gpu, frame.keyboard.0[..texture.texture.height() as usize].as_flattened());
        }
        self.keyboard.1 = frame.keyboard.clone();
        self.feeds.update(scene, frame.time)?;
        scene.gpu.check()
    }

    /// None where the channel is black.
    fn texture<'a>(&'a self, scene: &'a Scene, targets: &'a Targets, channel: &Channel) -> Option<&'a GpuTexture> {
        match &channel.input {
            Input::Buffer(name) | Input::Cube(name) => Some(&targets[name].drawn_last().texture),
            Input::Keyboard { tells_releases } => Some(&self.keyboard.0[usize::from(*tells_releases)]),
            Input::Still(still) => Some(&scene.stills[&(still.clone(), channel.sampling.mipmap.is_some())]),
            Input::Audio(_) | Input::Video { .. } | Input::Microphone | Input::Webcam { .. } => {
                self.feeds.texture(&channel.input)
            }
        }
    }

    /// The texture of `input`, as any of the channels that read it sees it.
    pub fn any_texture<'a>(&'a self, scene: &'a Scene, targets: &'a Targets, input: &Input) -> Option<&'a GpuTexture> {
        let drawn = input.target().map(|name| &targets[name].drawn_last().texture);
        drawn
            .or_else(|| self.texture(scene, targets, scene.project.channels().find(|channel| channel.input == *input)?))
    }

    /// `iChannelResolution` and `iChannelTime` of a pass.
    pub fn channel_uniforms(&self, scene: &Scene, targets: &Targets, pass: usize) -> [[f32; 4]; limits::CHANNELS] {
        let pass = &scene.project.passes[pass];
        pass.channels.each_ref().map(|channel| {
            if let Some(stream) = channel.as_ref().and_then(|channel| scene.streams.get(&channel.input)) {
                let time = if pass.role == Role::Sound { 0.0 } else { stream.position(self.feeds.time) };
                let [width, height] = stream.size();
                return [width as f32, height as f32, 1.0, time as f32];
            }
            // The site leaves these two at zero, and shaders have come to depend on what it does.
            let reported = channel.as_ref().filter(|channel| match &channel.input {
                Input::Still(still) => still.shape != Shape::Cube,
                Input::Keyboard { .. } => pass.role != Role::Cube,
                _ => true,
            });
            reported
                .and_then(|channel| {
                    Some((self.texture(scene, targets, channel)?.texture.size(), channel.input.shape()))
                })
                .map_or([0.0; 4], |(size, shape)| {
                    let depth = if shape == Shape::Volume { size.depth_or_array_layers } else { 1 };
                    [size.width as f32, size.height as f32, depth as f32, 0.0]
                })
        })
    }

    pub fn group(
        &mut self,
        scene: &Scene,
        targets: &Targets,
        pass: usize,
        output: &wgpu::TextureView,
        submission: &Submission,
    ) -> wgpu::BindGroup {
        let (device, pipeline) = (&scene.gpu.device, &scene.pipelines[pass].1);
        let channels =
            || pipeline.facts.usage.channels.iter().map(|&index| (index, &scene.project.passes[pass].channels[index]));
        let view = |channel: &Option<Channel>| {
            channel
                .as_ref()
                .and_then(|channel| self.texture(scene, targets, channel))
                .unwrap_or(&self.black)
                .view
                .clone()
        };
        let views: Vec<_> = channels().map(|(_, channel)| view(channel)).chain([output.clone()]).collect();
        let group = self.groups.entry((pass, views)).or_insert_with_key(|(_, views)| {
            let samplers = channels().map(|(_, channel)| {
                let sampling =
                    channel.as_ref().map_or(Sampling::plain(Filter::Nearest, Wrap::Repeat), |one| one.sampling);
                self.samplers.entry(sampling).or_insert_with(|| sampler(device, sampling)).clone()
            });
            let samplers: Vec<_> = samplers.collect();
            let size = wgpu::BufferSize::new(size_of::<Uniforms>() as u64);
            let uniforms = wgpu::BufferBinding { buffer: &submission.uniforms, offset: 0, size };
            let mut resources = vec![(interface::UNIFORMS_BINDING, BindingResource::Buffer(uniforms))];
            resources.extend(
                pipeline
                    .facts
                    .is_guarded
                    .then(|| (interface::REPORT_BINDING, submission.report.buffer.as_entire_binding())),
            );
            resources
                .extend(pipeline.tables.iter().map(|tables| (interface::TABLES_BINDING, tables.as_entire_binding())));
            let is_probed = matches!(scene.project.passes[pass].instrument, Some(Instrument::Probe(_)));
            resources
                .extend(is_probed.then(|| (interface::TRACE_BINDING, submission.trace.buffer.as_entire_binding())));
            resources.extend(
                pipeline.facts.compute.then_some((interface::OUTPUT_BINDING, BindingResource::TextureView(output))),
            );
            for (((index, _), view), sampler) in channels().zip(views).zip(&samplers) {
                let binding = interface::channel_binding(index);
                resources.extend([
                    (binding, BindingResource::TextureView(view)),
                    (binding + 1, BindingResource::Sampler(sampler)),
                ]);
            }
            let entries: Vec<_> =
                resources.into_iter().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.layout,
                entries: &entries,
            })
        });
        group.clone()
    }
}

fn sampler(device: &wgpu::Device, sampling: Sampling) -> wgpu::Sampler {
    let filter = |filter| if filter == Filter::Linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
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
        mipmap_filter: if blends_levels { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        // A quarter keeps to level 0, and still lets the GPU tell shrinking from enlarging.
        lod_max_clamp: if sampling.mipmap.is_some() { 32.0 } else { 0.25 },
        ..Default::default()
    })
}
