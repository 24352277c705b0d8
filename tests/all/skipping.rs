//! Skipping the passes whose inputs have not changed.

use halfshade::{ErrorKind, Frame, LoadOptions, Pixels, Project, Renderer, Scene, SceneOptions, Timeline, wgpu};

use crate::support::{Folder, GPU, Run, glsl};

/// The body of an image pass that shows the buffer on its first channel.
const SHOW_BUFFER: &str = "O = texelFetch(iChannel0, ivec2(P), 0);";

/// Returns a folder with `buffer` in b.glsl, and an image pass that shows it in a.glsl.
fn folder_with_buffer(buffer: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.glsl", format!("#iChannel0 \"b.glsl\"\n{}", glsl(SHOW_BUFFER)));
    folder.write("b.glsl", buffer);
    folder
}

/// Runs the binary, and returns the name of a pass for each time that it was skipped.
fn skipped_passes(folder: &Folder, arguments: &str) -> Vec<String> {
    let mut command = folder.command();
    command.env("RUST_LOG", "halfshade::render::executor::skipping=trace");
    let run = Run::of(command.args(arguments.split_whitespace())).succeeded();
    let name_in = |line: &str| Some(line.split_once(": skipping ")?.1.split_once(',')?.0.to_owned());
    run.stderr.lines().filter_map(name_in).collect()
}

/// Returns a renderer of one pixel for a.glsl in `folder`.
fn renderer(folder: &Folder) -> Renderer {
    let project = Project::load(folder.path("a.glsl"), &LoadOptions::default()).unwrap();
    let scene = Scene::build(&GPU, project, &SceneOptions::default()).unwrap();
    Renderer::new(scene, [1, 1]).unwrap()
}

/// Draws `frame`, and returns the red component of the first pixel.
fn red(renderer: &mut Renderer, frame: &Frame) -> u8 {
    renderer.draw(frame).unwrap();
    let Pixels::Bytes(bytes) = renderer.picture().unwrap().pixels else {
        panic!("not bytes")
    };
    bytes[0]
}

#[test]
fn a_skipped_buffer_gives_the_frames_that_a_drawn_one_does() {
    let image = "#iChannel0 \"b.glsl\"\n#iChannel0::MinFilter \"LinearMipMapLinear\"\n".to_owned()
        + &glsl("O = textureLod(iChannel0, P / iResolution.xy + iTime, float(iFrame) / 2.);");
    for (discard, skip_count) in [("", 4), ("if (P.x < 3.) discard;", 3)] {
        for path in ["fragment", "compute"] {
            let bake = format!("{discard} O = fract(P.xyxy * vec4(.3, .7, .11, 1));");
            let folder = Folder::new();
            folder.write("a.glsl", &image);
            let render = |output: &str| {
                let arguments = format!("render a.glsl --size 16x16 --path {path} --frames 0..5 -o {output}%d.png");
                skipped_passes(&folder, &arguments)
            };

            folder.write("b.glsl", glsl(&bake));
            assert_eq!(render("skipped"), vec!["b"; skip_count], "{path} {discard}");
            folder.write("b.glsl", glsl(&format!("{bake} if (iTime < 0.) O.x = 0.;")));
            assert!(render("drawn").is_empty());
            for number in 0..5 {
                let [skipped, drawn] = ["skipped", "drawn"].map(|name| folder.image(&format!("{name}{number}.png")));
                assert!(skipped == drawn, "frame {number}, {path} {discard}");
            }
        }
    }
}

#[test]
fn a_buffer_is_drawn_again_when_any_input_that_it_reads_changes() {
    type Change = fn(&mut Frame);
    let cases: [(&str, Change); 10] = [
        ("iTime", |frame| frame.time = 1.0),
        ("iTimeDelta", |frame| frame.delta = 1.0),
        ("iFrameRate", |frame| frame.rate = 1.0),
        ("float(iFrame - 1)", |frame| frame.number = 2),
        ("iDate.w", |frame| frame.date[3] = 1.0),
        ("iBeat", |frame| frame.beat_lead = 1.0),
        ("iMouse.y", |frame| frame.mouse[1] = 1.0),
        ("iViewMatrix[3].x", |frame| frame.viewpoint.position[0] = 1.0),
        ("GAIN", |frame| frame.set_parameter("GAIN", &[1.0])),
        ("texelFetch(iChannel0, ivec2(65, 0), 0).x", |frame| {
            frame.keyboard.set(65, true)
        }),
    ];
    for (value, change) in cases {
        let declarations = "#iChannel0 \"keyboard\"\n#define GAIN 0.5 // [0, 1]\n".to_owned();
        let body = format!("O = vec4({value}, GAIN, 0, 1);");
        let mut renderer = renderer(&folder_with_buffer(&(declarations + &glsl(&body))));
        let mut frame = Frame {
            number: 1,
            ..Frame::default()
        };
        frame.set_parameter("GAIN", &[0.0]);
        for _ in 0..3 {
            assert_eq!(red(&mut renderer, &frame), 0, "{value}");
        }
        change(&mut frame);
        assert_eq!(red(&mut renderer, &frame), 255, "{value}");
    }
}

#[test]
fn a_buffer_is_drawn_again_after_a_resize() {
    let mut renderer = renderer(&folder_with_buffer(&glsl("O = vec4(iResolution.x / 255.);")));
    let timeline = Timeline::default();
    assert_eq!(red(&mut renderer, &timeline.frame(0)), 1);
    renderer.change(renderer.scene().clone(), [7, 1]).unwrap();
    assert_eq!(red(&mut renderer, &timeline.frame(1)), 7);
}

#[test]
fn a_buffer_that_failed_is_not_reused() {
    let mut renderer = renderer(&folder_with_buffer(&glsl(
        "O = vec4(1); while (iMouse.x > 0.) O = sin(O + P.x);",
    )));
    let mut frame = Timeline::default().frame(1);
    for _ in 0..4 {
        assert_eq!(red(&mut renderer, &frame), 255);
    }
    frame.mouse[0] = 1.0;
    for _ in 0..2 {
        let drawn = renderer.draw(&frame).and_then(|()| renderer.finish());
        assert_eq!(drawn.unwrap_err().kind(), ErrorKind::EndlessLoop);
    }
    frame.mouse[0] = 0.0;
    assert_eq!(red(&mut renderer, &frame), 255);
}

#[test]
fn a_buffer_that_reads_a_callers_texture_sees_it_change() {
    let mut renderer = renderer(&folder_with_buffer(&glsl(SHOW_BUFFER)));
    let texture = GPU.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    let frame = Timeline::default().frame(1);
    renderer.set_channel(0, Some(&texture)).unwrap();
    for value in [10, 20, 30] {
        let queue = GPU.queue();
        queue.write_texture(texture.as_image_copy(), &[value; 4], Default::default(), texture.size());
        assert_eq!(red(&mut renderer, &frame), value);
    }
    renderer.set_channel(0, None).unwrap();
    assert_eq!(red(&mut renderer, &frame), 0);
}

#[test]
fn a_buffer_that_reads_a_video_is_drawn_once_for_each_of_its_frames() {
    let buffer = "#iChannel0 \"stock:video-1\"\n".to_owned() + &glsl("O = texture(iChannel0, P / iResolution.xy);");
    let folder = folder_with_buffer(&buffer);
    let skipped = skipped_passes(&folder, "render a.glsl --size 64x64 --fps 120 --frames 0..12 -o %d.png");
    assert!((6..11).contains(&skipped.len()), "{skipped:?}");
    folder
        .run("render a.glsl --size 64x64 --fps 120 --frames 11..12 -o alone%d.png")
        .succeeded();
    assert!(folder.image("11.png") == folder.image("alone11.png"));
}

#[test]
fn bench_skips_only_the_passes_that_playback_skips() {
    let skips = |folder: &Folder| !skipped_passes(folder, "bench a.glsl --size 8x8").is_empty();
    assert!(skips(&folder_with_buffer(&glsl("O = iMouse;"))));
    for body in ["O = vec4(iTime);", "if (P.x > iTime) discard;", "O = iDate;"] {
        assert!(!skips(&folder_with_buffer(&glsl(body))), "{body}");
    }
    let music = "#iChannel0 \"stock:music-1\"\n".to_owned() + &glsl(SHOW_BUFFER);
    assert!(!skips(&folder_with_buffer(&music)));

    let folder = Folder::new();
    for directive in ["", "#iSize 0.5\n"] {
        folder.write("a.glsl", directive.to_owned() + &glsl("O = P.xyxy;"));
        assert!(!skips(&folder), "{directive}");
    }
}
