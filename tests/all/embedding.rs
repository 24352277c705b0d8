//! The library inside a program that has its own device and textures.

use halfshade::wgpu::util::DeviceExt;
use halfshade::{
    ErrorKind, Frame, Gpu, HotReload, LoadOptions, Pixels, Project, Renderer, Scene, SceneOptions, Setting, wgpu,
};
use wgpu::{TextureFormat, TextureUsages};

use crate::support::{Folder, GPU, glsl, wgsl};

/// Returns a renderer for the GLSL shader `text` with a canvas of `size`.
fn renderer(gpu: &Gpu, text: &str, size: [u32; 2]) -> Renderer {
    let project = Project::from_source("a.glsl", text).unwrap();
    let scene = Scene::build(gpu, project, &SceneOptions::default()).unwrap();
    Renderer::new(scene, size).unwrap()
}

/// Renders `frame`, and returns its pixels as 8-bit RGBA.
fn render_bytes(renderer: &mut Renderer, frame: &Frame) -> Vec<u8> {
    renderer.draw(frame).unwrap();
    let Pixels::Bytes(bytes) = renderer.picture().unwrap().pixels else {
        panic!("not bytes")
    };
    bytes
}

/// Creates a texture that is one pixel wide and two high. `texels` has the top pixel first.
fn texture(gpu: &Gpu, format: TextureFormat, usage: TextureUsages, texels: [u8; 8]) -> wgpu::Texture {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: 1,
            height: 2,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    gpu.device()
        .create_texture_with_data(gpu.queue(), &descriptor, Default::default(), &texels)
}

#[test]
fn a_callers_device_draws_from_its_texture_into_its_texture() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let gpu = Gpu::from_device(&adapter, &device, &queue);
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
    for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
        let input = texture(&gpu, format, usage, [200, 0, 0, 255, 50, 0, 0, 255]);
        let output = texture(&gpu, format, usage, [0; 8]);
        let body = "O = vec4(texture(iChannel1, P / iResolution.xy).r, P.y > 1., iChannelResolution[1].y / 5., 1);";
        let mut first = renderer(&gpu, &glsl(body), [9, 9]);
        first.set_channel(1, Some(&input)).unwrap();
        first.draw_into(&Frame::default(), &output).unwrap();
        let expected = [200, 255, 102, 255, 50, 0, 102, 255];
        assert_eq!(render_bytes(&mut first, &Frame::default()), expected, "{format:?}");

        let mut second = renderer(&gpu, &glsl("O = texelFetch(iChannel0, ivec2(P), 0);"), [1, 2]);
        second.set_channel(0, Some(&output)).unwrap();
        assert_eq!(render_bytes(&mut second, &Frame::default()), expected, "{format:?}");
        second.set_channel(0, None).unwrap();
        assert_eq!(render_bytes(&mut second, &Frame::default())[4..], [0, 0, 0, 255]);
    }
}

#[test]
fn a_texture_without_the_required_usage_is_an_error() {
    let mut renderer = renderer(&GPU, &glsl(""), [1, 2]);
    let unusable = texture(&GPU, TextureFormat::Rgba8Unorm, TextureUsages::COPY_DST, [0; 8]);
    assert_eq!(
        renderer.set_channel(0, Some(&unusable)).unwrap_err().kind(),
        ErrorKind::Gpu
    );
    assert_eq!(
        renderer.draw_into(&Frame::default(), &unusable).unwrap_err().kind(),
        ErrorKind::Gpu
    );
}

#[test]
fn parameters_are_listed_and_are_set_per_frame() {
    let declarations = "#define GAIN 0.2 // [0, 2]\nconst vec3 TINT = vec3(1); // [color]\n#define N 2 // [1, 4]\n";
    let mut renderer = renderer(
        &GPU,
        &(declarations.to_owned() + &glsl("float a[N]; O = vec4(GAIN * TINT, 1);")),
        [1, 1],
    );
    let listed = renderer.scene().project().parameters();
    let [gain, tint] = ["GAIN", "TINT"].map(|name| listed.iter().find(|parameter| parameter.name == name).unwrap());
    assert_eq!(
        (&gain.value, &gain.range, tint.is_color),
        (&vec![0.2], &Some(vec![[0.0, 2.0]]), true)
    );

    let mut frame = Frame::default();
    frame.set_parameter("GAIN", &[0.4]);
    frame.set_parameter("TINT", &[1.0, 0.5, 0.0]);
    assert_eq!(render_bytes(&mut renderer, &frame), [102, 51, 0, 255]);
    assert_eq!(render_bytes(&mut renderer, &Frame::default()), [51, 51, 51, 255]);
    for name in ["N", "GIAN"] {
        let mut frame = Frame::default();
        frame.set_parameter(name, &[3.0]);
        assert_eq!(
            renderer.draw(&frame).unwrap_err().kind(),
            ErrorKind::Parameter,
            "{name}"
        );
    }
}

#[test]
fn hot_reload_fires_once_per_change_including_a_new_include_file() {
    let folder = Folder::new();
    folder.write("a.wgsl", "#include \"b.wgsl\"\n".to_owned() + &wgsl("return vec4f(B);"));
    let mut reload = HotReload::new(
        &GPU,
        folder.path("a.wgsl"),
        LoadOptions::default(),
        SceneOptions::default(),
    );
    assert_eq!(
        reload.poll().unwrap().err().map(|error| error.kind()),
        Some(ErrorKind::File)
    );
    assert!(reload.poll().is_none());
    folder.write("b.wgsl", "const B = 0.2;");
    assert_eq!(
        render_bytes(
            &mut Renderer::new(reload.poll().unwrap().unwrap(), [1, 1]).unwrap(),
            &Frame::default()
        ),
        [51; 4]
    );
    assert!(reload.poll().is_none());
}

#[test]
fn unsaved_text_overrides_the_disk_even_for_files_that_do_not_exist() {
    let folder = Folder::new();
    folder.write("a.glsl", "broken");
    let unsaved = [("a.glsl", "#include \"new.glsl\"".to_owned()), ("new.glsl", glsl(""))]
        .map(|(name, text)| (folder.path(name), text));
    Project::load(
        folder.path("a.glsl"),
        &LoadOptions {
            unsaved: unsaved.into(),
            ..LoadOptions::default()
        },
    )
    .unwrap()
    .check()
    .unwrap();
}

#[test]
fn loading_reports_all_directive_errors_together() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        "#include \"x.glsl\"\n#iChannel0 \"y.png\"\n#nonsense\n".to_owned() + &glsl(""),
    );
    let error = Project::load(folder.path("a.glsl"), &LoadOptions::default()).unwrap_err();
    let mut lines: Vec<_> = error
        .diagnostics()
        .iter()
        .map(|diagnostic| diagnostic.location.as_ref().unwrap().line)
        .collect();
    lines.sort_unstable();
    assert_eq!(lines, [1, 2, 3]);
}

#[test]
fn errors_have_kinds_and_mention_no_command_line_options() {
    let folder = Folder::new();
    folder.write("bad.png", "no picture");
    let first_error = |text: &str, settings: Vec<Setting>| {
        let options = SceneOptions {
            loop_budget: 9,
            ..SceneOptions::default()
        };
        let project = Project::load(
            folder.write("a.glsl", text).path("a.glsl"),
            &LoadOptions {
                settings,
                ..LoadOptions::default()
            },
        );
        let renderer = project.and_then(|project| Renderer::new(Scene::build(&GPU, project, &options)?, [1, 1]));
        renderer
            .and_then(|mut renderer| renderer.draw(&Frame::default()).and_then(|()| renderer.finish()))
            .unwrap_err()
    };
    for (text, settings, kind) in [
        (glsl("O = nothing;"), Vec::new(), ErrorKind::Shader),
        ("#include <nowhere>".into(), Vec::new(), ErrorKind::Shader),
        (
            "#iChannel0 \"https://example.org/a.png\"\n".to_owned() + &glsl(""),
            Vec::new(),
            ErrorKind::File,
        ),
        (
            "#iChannel0 \"bad.png\"\n".to_owned() + &glsl(""),
            Vec::new(),
            ErrorKind::Media,
        ),
        (glsl(""), vec![Setting::new("X", "1")], ErrorKind::Parameter),
        (
            glsl("while (P.x > 0.) O = sin(O + P.x);"),
            Vec::new(),
            ErrorKind::EndlessLoop,
        ),
    ] {
        let error = first_error(&text, settings);
        assert_eq!(error.kind(), kind, "{error}");
        assert!(
            !error.to_string().contains(" --") && !error.to_string().contains(" -I"),
            "{error}"
        );
    }
}
