//! Shows a hot-reloaded shader on a swaying card, inside a wgpu program that has its own window, device and scene.
//!
//!     cargo run --example wgpu_scene -- shader.glsl
//!
//! The shader gets this program's chequer on `iChannel0`, and its first parameter sweeps through its range.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use halfshade::{Frame, Gpu, HotReload, LoadOptions, Renderer, SceneOptions, wgpu};
use wgpu::util::DeviceExt;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const CARD_SIZE: [u32; 2] = [640, 360];
/// The program's own scene. The instance's number carries the time, in milliseconds.
const SCENE: &str = "
@group(0) @binding(0) var card: texture_2d<f32>;
@group(0) @binding(1) var smooth_lookup: sampler;

struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) milliseconds: u32) -> Corner {
    let uv = vec2f(vec2u(vertex & 1u, vertex >> 1u));
    let angle = 0.7 * sin(f32(milliseconds) / 1500.0);
    let at = (uv * 2.0 - 1.0) * vec2f(1.0, -1.0);
    return Corner(vec4f(at.x * cos(angle), at.y, 0.5, 1.6 + 0.5 * at.x * sin(angle)), uv);
}

@fragment fn paint(corner: Corner) -> @location(0) vec4f {
    return vec4f(textureSample(card, smooth_lookup, corner.uv).rgb, 1.0);
}";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Everything that is halfshade's.
struct Card {
    texture: wgpu::Texture,
    chequer: wgpu::Texture,
    reload: HotReload,
    renderer: Option<Renderer>,
    frames: u32,
}

impl Card {
    fn draw(&mut self, time: f64) -> halfshade::Result<()> {
        if let Some(scene) = self.reload.poll() {
            match &mut self.renderer {
                Some(renderer) => renderer.change(scene?, CARD_SIZE)?,
                None => self
                    .renderer
                    .insert(Renderer::new(scene?, CARD_SIZE)?)
                    .set_channel(0, Some(&self.chequer))?,
            }
        }
        let Some(renderer) = &mut self.renderer else {
            return Ok(());
        };
        let mut frame = Frame {
            number: self.frames,
            time,
            ..Frame::default()
        };
        if let Some(parameter) = renderer
            .scene()
            .project()
            .parameters()
            .first()
            .filter(|first| !first.is_whole)
        {
            let share = 0.5 + 0.5 * time.sin() as f32;
            let value: Vec<_> = parameter
                .range
                .iter()
                .flatten()
                .map(|[least, most]| least + share * (most - least))
                .collect();
            frame.set_parameter(
                &parameter.name,
                if value.is_empty() { &parameter.value } else { &value },
            );
        }
        self.frames += 1;
        renderer.draw_into(&frame, &self.texture)
    }
}

struct Stage {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    card: Card,
    start: Instant,
    last_error: Option<halfshade::Error>,
}

fn describe(size: [u32; 2], usage: wgpu::TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: size[0],
            height: size[1],
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

impl Stage {
    fn open(event_loop: &ActiveEventLoop, shader: &str) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title("embedded"))?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle(display));
        let surface = instance.create_surface(Arc::clone(&window))?;
        let wanted = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let wanted = wgpu::DeviceDescriptor {
            required_features: adapter.features() & Gpu::FEATURES,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        let size = window.inner_size();
        let configuration = surface
            .get_default_config(&adapter, size.width, size.height)
            .ok_or("no surface")?;
        surface.configure(&device, &configuration);

        let squares: Vec<u8> = (0..64 * 64)
            .flat_map(|at| [if (at / 8 + at / 512) % 2 == 0 { 255 } else { 40 }; 4])
            .collect();
        let gpu = Gpu::from_device(&adapter, &device, &queue);
        let card = Card {
            texture: device.create_texture(&describe(CARD_SIZE, wgpu::TextureUsages::RENDER_ATTACHMENT)),
            chequer: device.create_texture_with_data(
                &queue,
                &describe([64; 2], wgpu::TextureUsages::empty()),
                Default::default(),
                &squares,
            ),
            reload: HotReload::new(&gpu, shader, LoadOptions::default(), SceneOptions::default()),
            renderer: None,
            frames: 0,
        };
        let (pipeline, group) = own_scene(&device, configuration.format, &card.texture);
        Ok(Self {
            window,
            surface,
            configuration,
            device,
            queue,
            pipeline,
            group,
            card,
            start: Instant::now(),
            last_error: None,
        })
    }

    fn redraw(&mut self) {
        let time = self.start.elapsed();
        // After a mistake, the card keeps its last picture.
        let error = self.card.draw(time.as_secs_f64()).err();
        if let Some(error) = error.as_ref().filter(|_| error != self.last_error) {
            eprintln!("{:?}: {error}", error.kind());
        }
        self.last_error = error;

        self.window.request_redraw();
        let wgpu::CurrentSurfaceTexture::Success(output) = self.surface.get_current_texture() else {
            return self.surface.configure(&self.device, &self.configuration);
        };
        let (view, mut encoder) = (
            output.texture.create_view(&Default::default()),
            self.device.create_command_encoder(&Default::default()),
        );
        let load = wgpu::LoadOp::Clear(wgpu::Color {
            r: 0.02,
            g: 0.03,
            b: 0.05,
            a: 1.0,
        });
        let ops = wgpu::Operations {
            load,
            store: wgpu::StoreOp::Store,
        };
        let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
            view: &view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        let milliseconds = time.as_millis() as u32;
        pass.draw(0..4, milliseconds..milliseconds + 1);
        drop(pass);
        #[expect(clippy::disallowed_methods, reason = "this queue is the program's own")]
        self.queue.submit([encoder.finish()]);
        self.queue.present(output);
    }
}

fn own_scene(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    card: &wgpu::Texture,
) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SCENE.into()),
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let linear = wgpu::FilterMode::Linear;
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: linear,
        min_filter: linear,
        ..Default::default()
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry {
                binding: 0,
                resource: wgpu::BindingResource::TextureView(&card.create_view(&Default::default())),
            },
            wgpu::BindGroupEntry {
                binding: 1,
                resource: wgpu::BindingResource::Sampler(&sampler),
            },
        ],
    });
    (pipeline, group)
}

struct Program {
    shader: String,
    stage: Option<Result<Stage>>,
}

impl ApplicationHandler for Program {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self
            .stage
            .get_or_insert_with(|| Stage::open(event_loop, &self.shader))
            .is_err()
        {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Ok(stage)) = &mut self.stage else { return };
        match event {
            WindowEvent::RedrawRequested => stage.redraw(),
            WindowEvent::Resized(size) => {
                stage.configuration.width = size.width.max(1);
                stage.configuration.height = size.height.max(1);
                stage.surface.configure(&stage.device, &stage.configuration);
            }
            WindowEvent::CloseRequested => event_loop.exit(),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface has to go before the display does.
        self.stage.take_if(|stage| stage.is_ok());
    }
}

fn main() -> Result<()> {
    halfshade::isolate_compiler();
    let mut program = Program {
        shader: std::env::args().nth(1).unwrap_or("gallery:showcase".into()),
        stage: None,
    };
    EventLoop::new()?.run_app(&mut program)?;
    program.stage.transpose().map(drop)
}
