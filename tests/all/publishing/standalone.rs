//! `--standalone`, run in plain wgpu with only what docs/publishing.md says.

use halfshade::wgpu::{self, util::DeviceExt};
use image::{Rgb, RgbImage};

use super::assert_alike;
use crate::support::{Folder, GPU, glsl, wgsl};

pub const SIZE: [u32; 2] = [64, 36];
/// The `render` options for the frame that the tests compare.
pub const FRAME_OPTIONS: &str = "--size 64x36 --fps 2 --time 2.5 --mouse 20,10 --date 2025-06-15T12:30:00";

/// Returns the contents of the uniform buffer for the frame of [`FRAME_OPTIONS`].
pub fn uniform_block() -> Vec<u8> {
    let mut floats = [0.0_f32; 36];
    floats[..12].copy_from_slice(&[
        64.0, 36.0, 1.0, 2.5, 20.0, 10.0, 20.0, -10.0, 2025.0, 5.0, 15.0, 45002.5,
    ]);
    floats[12..19].copy_from_slice(&[0.5, 2.0, f32::from_bits(5), 44100.0, 1.0, 2.0, 1.0]);
    bytemuck::cast_slice(&floats).to_vec()
}

/// Writes the test shaders into `folder`, and returns their names. Some keep their source when bundled, and some must
/// be translated. Channel 0 is two texels high, with red 200 above red 9.
pub fn write_shaders(folder: &Folder) -> [&'static str; 7] {
    RgbImage::from_fn(1, 2, |_, y| Rgb([[200, 9][y as usize], 0, 0]))
        .save(folder.path("two.png"))
        .unwrap();
    let channel = "#iChannel0 \"two.png\"\n#iChannel0::MagFilter \"Nearest\"\n#iChannel0::MinFilter \"Nearest\"\n";
    let sum = "iTime * iTimeDelta * iFrameRate / 9. + iMouse.w / 99. + iDate.z / 60. + iChannelResolution[0].y / 9.";
    let in_glsl =
        format!("O = vec4(texture(iChannel0, P / iResolution.xy).r, {sum}, float(iFrame) / 9. + dFdy(P.y) / 4., 0);");
    let in_wgsl = format!(
        "return vec4f(textureSample(iChannel0, iChannel0Sampler, P / iResolution.xy).r, {sum}, f32(iFrame) / 9., 0);"
    );
    folder.write("all.glsl", channel.to_owned() + &glsl(&in_glsl));
    folder.write("all.wgsl", channel.to_owned() + &wgsl(&in_wgsl));
    folder.write(
        "old.glsl",
        "float t = iGlobalTime;\n".to_owned() + &glsl("O = vec4(P / 64., (t + iBeat) / 9., 1);"),
    );
    folder.write(
        "macro.wgsl",
        "#define SUM 1. + 1.\n".to_owned() + &wgsl("return vec4f(P / 64., SUM * -.5, 1);"),
    );
    folder.write(
        "canvas.frag",
        "uniform vec2 u_resolution; void main() { gl_FragColor = vec4(gl_FragCoord.xy / u_resolution, 0, 1); }",
    );
    [
        "all.glsl",
        "all.wgsl",
        "old.glsl",
        "macro.wgsl",
        "canvas.frag",
        "gallery:first-light.glsl",
        "gallery:first-light.wgsl",
    ]
}

/// Renders a standalone WGSL shader with plain wgpu.
fn draw(source: &str) -> RgbImage {
    let device = GPU.device();
    let queue = GPU.queue();
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some("vs_main"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some("fs_main"),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let texture = |[width, height]: [u32; 2], usage, texels: &[u8]| {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        };
        device.create_texture_with_data(queue, &descriptor, Default::default(), texels)
    };
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let black = vec![0; (4 * SIZE[0] * SIZE[1]) as usize];
    let target = texture(
        SIZE,
        wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        &black,
    );
    let channel = texture(
        [1, 2],
        wgpu::TextureUsages::TEXTURE_BINDING,
        &[9, 0, 0, 255, 200, 0, 0, 255],
    );
    let channel = channel.create_view(&Default::default());
    let sampler = device.create_sampler(&Default::default());
    let uniforms = buffer(&uniform_block(), wgpu::BufferUsages::UNIFORM);
    let pixels = buffer(&black, wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
    let resources = [
        uniforms.as_entire_binding(),
        wgpu::BindingResource::TextureView(&channel),
        wgpu::BindingResource::Sampler(&sampler),
    ];
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    let entries = &entries[..if source.contains("// iChannel0, ") { 3 } else { 1 }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let view = target.create_view(&Default::default());
    let attachment = wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    let layout = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(4 * SIZE[0]),
        ..Default::default()
    };
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        wgpu::TexelCopyBufferInfo {
            buffer: &pixels,
            layout,
        },
        target.size(),
    );
    #[expect(clippy::disallowed_methods, reason = "this device has no surface")]
    queue.submit([encoder.finish()]);
    let (sender, mapped) = std::sync::mpsc::channel();
    pixels.map_async(wgpu::MapMode::Read, .., move |outcome| sender.send(outcome).unwrap());
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    let rgba = image::RgbaImage::from_raw(SIZE[0], SIZE[1], pixels.get_mapped_range(..).unwrap().to_vec()).unwrap();
    assert!(rgba.pixels().all(|pixel| pixel[3] == 255));
    image::DynamicImage::from(rgba).into_rgb8()
}

#[test]
fn standalone_wgsl_matches_render() {
    let folder = Folder::new();
    for shader in write_shaders(&folder) {
        folder
            .run(&format!("bundle {shader} --standalone -o whole.wgsl"))
            .succeeded();
        assert_alike(
            &draw(&folder.read("whole.wgsl")),
            &folder.render(&format!("{shader} {FRAME_OPTIONS}")),
            shader,
        );
    }
}

#[test]
fn output_in_the_same_language_keeps_comments_and_a_translation_keeps_the_credit() {
    let folder = Folder::new();
    for (from, to) in [("glsl", "wgsl"), ("wgsl", "glsl")] {
        folder.run(&format!("new a.{from}")).succeeded();
        let [same_language, translated] = [from, to].map(|extension| {
            folder
                .run(&format!(
                    "bundle a.{from} --standalone --set FOG=0.025 -o whole.{extension}"
                ))
                .succeeded();
            folder.read(&format!("whole.{extension}"))
        });
        assert!(
            same_language.contains("// The colour seen through one point")
                && same_language.contains("0.025; // [0.001, 0.05]"),
            "{same_language}"
        );
        for text in [same_language, translated] {
            let parts = [
                "// A lit, shadowed, foggy scene.",
                "MIT or Apache-2.0",
                "//    12  float iTime",
                "0.025",
            ];
            assert!(parts.iter().all(|part| text.contains(part)), "{text}");
        }
    }
}

#[test]
fn hlsl_metal_and_spirv_have_the_slots_that_are_documented() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        "#iChannel2 \"stock:bayer\"\n".to_owned() + &glsl("O = texture(iChannel2, P * iTime);"),
    );
    for extension in ["hlsl", "metal", "spv"] {
        folder
            .run(&format!("bundle a.glsl --standalone -o whole.{extension}"))
            .succeeded();
    }
    let hlsl = folder.read("whole.hlsl");
    let metal = folder.read("whole.metal");
    assert!(
        ["register(b0)", "register(t2)", "register(s2)"]
            .iter()
            .all(|slot| hlsl.contains(slot)),
        "{hlsl}"
    );
    assert!(
        ["[[buffer(0)]]", "[[texture(2)]]", "[[sampler(2)]]"]
            .iter()
            .all(|slot| metal.contains(slot)),
        "{metal}"
    );
    assert!(!hlsl.contains("Heap"), "{hlsl}");

    let words = std::fs::read(folder.path("whole.spv")).unwrap();
    let module = naga::front::spv::parse_u8_slice(&words, &Default::default()).unwrap();
    let mut bindings: Vec<_> = module
        .global_variables
        .iter()
        .filter_map(|(_, variable)| Some(variable.binding?.binding))
        .collect();
    bindings.sort_unstable();
    let entries: Vec<_> = module.entry_points.iter().map(|entry| entry.name.as_str()).collect();
    assert_eq!((bindings, entries), (vec![0, 5, 6], vec!["fs_main", "vs_main"]));
}
