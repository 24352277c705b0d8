//! Shows a hot-reloaded shader on a swaying card, inside a wgpu program that has its own window, device and scene.
//!
//!     cargo run --example wgpu_scene -- shader.glsl
//!
//! The shader gets this program's checkerboard texture on `iChannel0`, and its first parameter sweeps through its
//! range.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use halfshade::{Frame, Gpu, HotReload, LoadOptions, Project, Renderer, SceneOptions, wgpu};
use wgpu::util::DeviceExt;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const CARD_SIZE: [u32; 2] = [640, 360];
const CHECKERBOARD_SIDE: u32 = 64;
/// The program's own shader, which draws the swaying card. The instance index carries the time, in milliseconds.
const CARD_WGSL: &str = "
@group(0) @binding(0) var card: texture_2d<f32>;
@group(0) @binding(1) var linear_sampler: sampler;

struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex fn vertex_main(@builtin(vertex_index) vertex: u32, @builtin(instance_index) milliseconds: u32) -> Corner {
    let uv = vec2f(vec2u(vertex & 1u, vertex >> 1u));
    let angle = 0.7 * sin(f32(milliseconds) / 1500.0);
    let at = (uv * 2.0 - 1.0) * vec2f(1.0, -1.0);
    return Corner(vec4f(at.x * cos(angle), at.y, 0.5, 1.6 + 0.5 * at.x * sin(angle)), uv);
}

@fragment fn fragment_main(corner: Corner) -> @location(0) vec4f {
    return vec4f(textureSample(card, linear_sampler, corner.uv).rgb, 1.0);
}";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The texture on the card, and the halfshade objects that render the user's shader into it.
struct Card {
    texture: wgpu::Texture,
    checkerboard: wgpu::Texture,
    reload: HotReload,
    renderer: Option<Renderer>,
    frame_number: u32,
}

impl Card {
    /// Renders the user's shader at `time` seconds into the card's texture, after reloading it if its files have
    /// changed.
    fn draw(&mut self, time: f64) -> halfshade::Result<()> {
        if let Some(scene) = self.reload.poll() {
            let scene = scene?;
            if let Some(renderer) = &mut self.renderer {
                renderer.change(scene, CARD_SIZE)?;
            } else {
                let renderer = self.renderer.insert(Renderer::new(scene, CARD_SIZE)?);
                renderer.set_channel(0, Some(&self.checkerboard))?;
            }
        }
        let Some(renderer) = &mut self.renderer else {
            return Ok(());
        };

        let mut frame = Frame {
            number: self.frame_number,
            time,
            ..Frame::default()
        };
        sweep_first_parameter(renderer.scene().project(), &mut frame);
        self.frame_number += 1;
        renderer.draw_into(&frame, &self.texture)
    }
}

/// Sets the first parameter of `project` in `frame`, to a value that swings through the parameter's range over time. An
/// integer parameter is left alone.
fn sweep_first_parameter(project: &Project, frame: &mut Frame) {
    let parameters = project.parameters();
    let Some(parameter) = parameters.first().filter(|parameter| !parameter.is_whole) else {
        return;
    };
    let fraction = 0.5 + 0.5 * frame.time.sin() as f32;
    let value: Vec<f32> = match &parameter.range {
        Some(ranges) => ranges.iter().map(|[min, max]| min + fraction * (max - min)).collect(),
        None => parameter.value.clone(),
    };
    frame.set_parameter(&parameter.name, &value);
}

/// The window and the program's own wgpu objects.
struct Graphics {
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

/// Describes an 8-bit sRGB texture of `size` that can be sampled, and also used as `usage` says.
fn texture_descriptor(size: [u32; 2], usage: wgpu::TextureUsages) -> wgpu::TextureDescriptor<'static> {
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

/// Returns the RGBA pixels of a checkerboard with squares of 8 by 8 pixels.
fn checkerboard_pixels() -> Vec<u8> {
    let mut pixels = Vec::new();
    for y in 0..CHECKERBOARD_SIDE {
        for x in 0..CHECKERBOARD_SIDE {
            let is_light = (x / 8 + y / 8).is_multiple_of(2);
            pixels.extend([if is_light { 255 } else { 40 }; 4]);
        }
    }
    pixels
}

impl Graphics {
    /// Opens the window, creates a wgpu device, and shares that device with halfshade to render the file `shader`.
    fn open(event_loop: &ActiveEventLoop, shader: &str) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title("embedded"))?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle(display));
        let surface = instance.create_surface(Arc::clone(&window))?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & Gpu::FEATURES,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let size = window.inner_size();
        let configuration = surface
            .get_default_config(&adapter, size.width, size.height)
            .ok_or("no surface")?;
        surface.configure(&device, &configuration);

        let gpu = Gpu::from_device(&adapter, &device, &queue);
        let card = Card {
            texture: device.create_texture(&texture_descriptor(CARD_SIZE, wgpu::TextureUsages::RENDER_ATTACHMENT)),
            checkerboard: device.create_texture_with_data(
                &queue,
                &texture_descriptor([CHECKERBOARD_SIDE; 2], wgpu::TextureUsages::empty()),
                Default::default(),
                &checkerboard_pixels(),
            ),
            reload: HotReload::new(&gpu, shader, LoadOptions::default(), SceneOptions::default()),
            renderer: None,
            frame_number: 0,
        };
        let (pipeline, group) = create_card_pipeline(&device, configuration.format, &card.texture);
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

    /// Renders the user's shader into the card's texture, then draws the card in the window and requests the next
    /// frame.
    fn redraw(&mut self) {
        let time = self.start.elapsed();
        // After an error, the card keeps its last image. An error that repeats in every frame is printed once.
        let error = self.card.draw(time.as_secs_f64()).err();
        if error != self.last_error
            && let Some(error) = &error
        {
            eprintln!("{:?}: {error}", error.kind());
        }
        self.last_error = error;

        self.window.request_redraw();
        let wgpu::CurrentSurfaceTexture::Success(output) = self.surface.get_current_texture() else {
            return self.surface.configure(&self.device, &self.configuration);
        };
        let view = output.texture.create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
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

/// Creates the pipeline that draws the swaying card into a target of `format`, and the bind group with its texture
/// `card`.
fn create_card_pipeline(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    card: &wgpu::Texture,
) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(CARD_WGSL.into()),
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

struct App {
    shader: String,
    /// This is `None` until the event loop has started, and an error if the window could not be opened.
    graphics: Option<Result<Graphics>>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self
            .graphics
            .get_or_insert_with(|| Graphics::open(event_loop, &self.shader))
            .is_err()
        {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Ok(graphics)) = &mut self.graphics else { return };
        match event {
            WindowEvent::RedrawRequested => graphics.redraw(),
            WindowEvent::Resized(size) => {
                graphics.configuration.width = size.width.max(1);
                graphics.configuration.height = size.height.max(1);
                graphics.surface.configure(&graphics.device, &graphics.configuration);
            }
            WindowEvent::CloseRequested => event_loop.exit(),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must be dropped before the display is. An error is kept, for `main` to return.
        self.graphics.take_if(|graphics| graphics.is_ok());
    }
}

fn main() -> Result<()> {
    halfshade::isolate_compiler();
    let mut app = App {
        shader: std::env::args().nth(1).unwrap_or("gallery:showcase".into()),
        graphics: None,
    };
    EventLoop::new()?.run_app(&mut app)?;
    app.graphics.transpose().map(drop)
}
