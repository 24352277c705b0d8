//! PNG, JPEG and EXR images, raw frames, and options that do not suit the output.

use super::fixtures::shader;
use super::outputs::{assert_near, raw_frames};
use crate::support::Folder;

/// Returns the header and the text chunks of the PNG `name`.
fn png_info(folder: &Folder, name: &str) -> png::Info<'static> {
    let bytes = std::io::Cursor::new(std::fs::read(folder.path(name)).unwrap());
    png::Decoder::new(bytes).read_info().unwrap().info().clone()
}

#[test]
fn every_format_is_upright_and_keeps_half_grey() {
    let folder = shader("O = vec4(gl_FragCoord.y > 8. ? .5 : 0.);");
    for name in ["a.png", "a.jpg", "a.JPEG", "a.exr"] {
        let run = folder.run(&format!("render a.glsl --size 9x16 -o {name}")).succeeded();
        assert_eq!(run.stdout.trim(), name);
        let image = folder.image(name);
        assert_eq!(image.dimensions(), (9, 16));
        assert_near(&[image[(4, 0)][0], image[(4, 15)][0]], &[128, 0], 1, name);
    }
}

#[test]
fn a_percent_sign_that_is_not_a_frame_number_pattern_stays_in_the_name() {
    let folder = shader("O = vec4(1);");
    folder.run("render a.glsl --size 2x2 -o out/my%20dog.png").succeeded();
    folder
        .run("render a.glsl --size 2x2 --frames 7..8 -o out/%02d-my%20dog.png")
        .succeeded();
    assert_eq!(folder.list("out"), ["07-my%20dog.png", "my%20dog.png"]);
}

#[test]
fn a_png_is_opaque_unless_alpha_is_asked_for() {
    let folder = shader("O = vec4(1, 0, 0, .2);");
    for (option, alpha) in [("", 255), ("--alpha", 51), ("--alpha --depth 16", 51)] {
        folder
            .run(&format!("render a.glsl --size 2x2 {option} -o a.png"))
            .succeeded();
        assert_eq!(
            image::open(folder.path("a.png")).unwrap().into_rgba8()[(0, 0)].0,
            [255, 0, 0, alpha]
        );
    }
}

#[test]
fn a_16_bit_png_keeps_full_precision_and_is_clamped() {
    let folder = shader("O = vec4(1000. / 65535., 2, -1, 1);");
    folder.run("render a.glsl --size 2x2 --depth 16 -o a.png").succeeded();
    assert_eq!(
        image::open(folder.path("a.png")).unwrap().into_rgb16()[(1, 1)].0,
        [1000, 65535, 0]
    );
}

#[test]
fn exr_is_unclamped() {
    let folder = shader("O = vec4(70000.5, -2, .125, .5);");
    for (option, alpha) in [("", 1.0), ("--alpha", 0.5)] {
        folder
            .run(&format!("render a.glsl --size 3x2 {option} -o a.exr"))
            .succeeded();
        assert_eq!(
            image::open(folder.path("a.exr")).unwrap().into_rgba32f()[(2, 1)].0,
            [70000.5, -2.0, 0.125, alpha]
        );
    }
}

#[test]
fn a_png_records_its_colour_space_density_and_shader_name_but_no_path() {
    let folder = shader("O = vec4(1);");
    folder.write("secret/sea.glsl", folder.read("a.glsl"));
    folder
        .run("render secret/sea.glsl --size 2x2 --time 1.5 --dpi 300 -o a.png")
        .succeeded();
    let info = png_info(&folder, "a.png");
    assert!(info.srgb.is_some());
    assert_eq!(info.pixel_dims.unwrap().xppu, 11811);
    let texts: Vec<_> = info
        .uncompressed_latin1_text
        .iter()
        .map(|chunk| format!("{}={}", chunk.keyword, chunk.text))
        .collect();
    assert!(
        texts.contains(&"Title=sea".into()) && texts.contains(&"halfshade:time=1.5".into()),
        "{texts:?}"
    );
    assert!(!texts.concat().contains("secret"));
}

#[test]
fn quality_sets_the_size_of_a_jpeg() {
    let folder = shader("O = vec4(fract(sin(dot(P, vec2(12.9, 78.2))) * 437.5));");
    let [low, high] = [20, 95].map(|quality| {
        folder
            .run(&format!("render a.glsl --size 32x32 --quality {quality} -o a.jpg"))
            .succeeded();
        folder.path("a.jpg").metadata().unwrap().len()
    });
    assert!(low < high);
}

#[test]
fn raw_output_writes_only_the_frames_to_stdout() {
    let folder = shader("O = vec4(iFrame, P.y, 0, 7) / 255. - vec4(0, .5 / 255., 0, 0);");
    let raw = |options: &str| raw_frames(&folder, &format!("a.glsl --size 1x2 --frames 3..5 {options}"));
    assert_eq!(raw(""), [3, 1, 0, 255, 3, 0, 0, 255, 4, 1, 0, 255, 4, 0, 0, 255]);
    assert_eq!(raw("--alpha")[..4], [3, 1, 0, 7]);
    assert_eq!(raw("--depth 16")[..8], [3, 3, 1, 1, 0, 0, 255, 255]);
    assert_eq!(folder.list("."), ["a.glsl"]);
}

#[test]
fn options_that_do_not_suit_the_output_are_usage_errors() {
    let folder = shader("O = vec4(1);");
    for (arguments, cause) in [
        ("-o a.bmp", "cannot tell the format"),
        ("-o a.png --duration 1", "numbered output"),
        ("-o a.mp4", "how long"),
        ("-o a.mp4 --duration 1 --alpha", "--alpha"),
        ("-o a.gif --duration 1 --resume", "--resume"),
        ("-o a.gif --duration 1 --encoder crf=1", "--encoder"),
        ("-o a.gif --loop 0", "shorter than one frame"),
        ("-o a.jpg --depth 16", "--depth"),
        ("-o a.jpg --size 70000x2", "65535"),
        ("-o a.exr --dpi 300", "--dpi"),
        ("-o a.png --samples 0", "--samples"),
        ("-o a.png --shutter 180", "180 degree"),
        ("-o a.png --size 4000000000x4000000000", "pixels a side"),
    ] {
        folder.run(&format!("render a.glsl {arguments}")).failed(2, cause);
    }
    assert_eq!(folder.list("."), ["a.glsl"]);
}
