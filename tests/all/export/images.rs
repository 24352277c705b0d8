//! Single pictures, raw frames and `--like`.

use super::{assert_near, counter, shader};
use crate::support::{Folder, assert_flat};

fn png_info(folder: &Folder, name: &str) -> png::Info<'static> {
    let bytes = std::io::Cursor::new(std::fs::read(folder.path(name)).unwrap());
    png::Decoder::new(bytes).read_info().unwrap().info().clone()
}

#[test]
fn every_format_is_upright_and_keeps_half_grey() {
    let folder = shader("O = vec4(gl_FragCoord.y > 8. ? .5 : 0.);");
    for name in ["a.png", "a.jpg", "a.JPEG", "a.exr"] {
        assert_eq!(
            folder
                .run(&format!("render a.glsl --size 9x16 -o {name}"))
                .succeeded()
                .stdout
                .trim(),
            name
        );
        let image = folder.image(name);
        assert_eq!(image.dimensions(), (9, 16));
        assert_near(&[image[(4, 0)][0], image[(4, 15)][0]], &[128, 0], 1, name);
    }
}

#[test]
fn a_percent_sign_that_is_no_place_for_a_number_is_itself() {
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
fn sixteen_bits_hold_what_eight_cannot() {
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
fn a_png_tells_its_colours_its_density_and_its_shader_but_no_path() {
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
        .map(|one| format!("{}={}", one.keyword, one.text))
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
fn raw_frames_are_all_that_stdout_holds() {
    let folder = shader("O = vec4(iFrame, P.y, 0, 7) / 255. - vec4(0, .5 / 255., 0, 0);");
    let raw = |options: &str| {
        let arguments = format!("render a.glsl --size 1x2 --frames 3..5 -o - {options}");
        folder
            .command()
            .args(arguments.split_whitespace())
            .output()
            .unwrap()
            .stdout
    };
    assert_eq!(raw(""), [3, 1, 0, 255, 3, 0, 0, 255, 4, 1, 0, 255, 4, 0, 0, 255]);
    assert_eq!(raw("--alpha")[..4], [3, 1, 0, 7]);
    assert_eq!(raw("--depth 16")[..8], [3, 3, 1, 1, 0, 0, 255, 255]);
    assert_eq!(folder.list("."), ["a.glsl"]);
}

#[test]
fn like_draws_the_same_moment_at_any_size() {
    let folder = shader(
        "bool disc = distance(P, iMouse.xy) < iResolution.y / 8.;
        O = disc ? vec4(1) : vec4(iTime * 10., iFrame, iDate.z + mod(iDate.w, 60.) + iFrameRate, 1) / 255.;",
    );
    folder
        .run("render a.glsl --size 32x16 --time 2 --fps 25 --mouse 24,4 --date 2025-06-15T12:30:00 -o shot.png")
        .succeeded();
    folder.run("render a.glsl --like shot.png -o same.png").succeeded();
    assert_eq!(folder.image("same.png"), folder.image("shot.png"));
    let large = folder.render("a.glsl --like shot.png --size 128x64");
    assert_eq!([large[(96, 48)].0, large[(24, 60)].0], [[255; 3], [20, 50, 42]]);
}

/// People keep their screenshots, so these chunks have to be understood for good.
#[test]
fn like_reads_every_chunk_of_the_first_release() {
    let folder = Folder::new();
    let body = "O = vec4(iTime == 2.5 && iFrame == 5 && iTimeDelta == .5 && iFrameRate == 2.,
        iDate == vec4(2025, 5, 15, 45002.5) && iMouse == vec4(1, 2, 1, -2), GAIN, 1);";
    folder.write(
        "a.glsl",
        format!("#define GAIN 1. // [0, 1]\n{}", crate::support::glsl(body)),
    );
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("old.png")).unwrap(), 1, 1);
    for (keyword, text) in [
        ("Title", "a"),
        ("halfshade:time", "2.5"),
        ("halfshade:frame", "5"),
        ("halfshade:delta,rate", "0.5,2"),
        ("halfshade:date", "2025,5,15,45002.5"),
        ("halfshade:mouse", "1,2,1,-2"),
        ("halfshade:pointer", "1,2"),
        ("halfshade:size", "3,4"),
        ("halfshade:set", "GAIN=0.2"),
    ] {
        encoder.add_text_chunk(keyword.into(), text.into()).unwrap();
    }
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    folder.run("render a.glsl --like old.png -o new.png").succeeded();
    assert_eq!(folder.image("new.png").dimensions(), (3, 4));
    assert_flat(&folder.image("new.png"), [255, 255, 51], "the old moment");
}

/// These chunks are those of a real screenshot in version 2 of the format, after a flight with W and three frames of Space.
#[test]
fn like_replays_the_keys_and_the_camera_of_a_version_2_screenshot() {
    let folder = Folder::new();
    let header =
        "#iChannel0 \"self\"\n#iChannel1 \"keyboard\"\n#include <halfshade/fly>\nconst float GAIN = 1.; // [0, 9]";
    let body = "HsCamera camera = hsFly(hsLookAt(vec3(0), vec3(1, 0, 0), vec3(0, 1, 0), 1.));
        vec4 last = texelFetch(iChannel0, ivec2(P), 0);
        float space = texelFetch(iChannel1, ivec2(32, 0), 0).x;
        O = vec4(last.r + GAIN / 255., last.g + 10. * space / 255., camera.eye.x / 4., 1);";
    folder.write("v2.glsl", format!("{header}\n{}", crate::support::glsl(body)));
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("old.png")).unwrap(), 1, 1);
    for (keyword, text) in [
        ("Title", "v2"),
        ("halfshade:time", "3.5"),
        ("halfshade:frame", "8"),
        ("halfshade:delta,rate", "0.256102,1.9859201"),
        ("halfshade:date", "2027,0,2,49756.67"),
        ("halfshade:mouse", "0,0,0,0"),
        ("halfshade:pointer", "32,30"),
        ("halfshade:size", "64,48"),
        ("halfshade:set", "GAIN=3"),
        ("halfshade:keys", "[[32],[],[32,87],[]]"),
        (
            "halfshade:viewpoint",
            r#"{"has_moved":false,"pitch":0.0,"position":[0.0,0.0,-0.9002798199653625],"yaw":0.0}"#,
        ),
    ] {
        encoder.add_text_chunk(keyword.into(), text.into()).unwrap();
    }
    let input_log = include_str!("input_log_version_2.jsonl");
    encoder
        .add_ztxt_chunk("halfshade:past".into(), input_log.into())
        .unwrap();
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    assert_flat(
        &folder.render("v2.glsl --like old.png"),
        [27, 30, 57],
        "the screenshot's pixels",
    );
}

#[test]
fn like_takes_a_numbered_frame() {
    let folder = shader("O = vec4(iFrame, iMouse.x, 0, 1) / 255.;");
    folder
        .run("render a.glsl --size 4x4 --frames 9..10 --mouse 3,1 -o %d.png")
        .succeeded();
    assert_flat(
        &folder.render("a.glsl --like 9.png --size 4x4"),
        [9, 3, 0],
        "the frame again",
    );
}

#[test]
fn like_plays_buffers_up_to_the_moment_and_says_what_it_cannot_know() {
    let folder = counter();
    folder
        .run("render counter.glsl --size 4x4 --time 1 --fps 10 -o shot.png")
        .succeeded();
    let run = folder
        .run("render counter.glsl --like shot.png --size 8x8 -o again.png")
        .succeeded();
    assert!(run.stderr.contains("\"tally\" keeps state"), "{}", run.stderr);
    assert_flat(&folder.image("again.png"), [11, 10, 0], "again.png");
}

#[test]
fn like_refuses_a_file_with_no_moment() {
    let folder = shader("O = vec4(1);");
    image::RgbImage::new(1, 1).save(folder.path("other.png")).unwrap();
    folder
        .run("render a.glsl --like other.png -o a.png")
        .failed(1, "does not record which frame it shows");
    folder
        .run("render a.glsl --like a.glsl -o a.png")
        .failed(1, "not a PNG");
    folder
        .run("render a.glsl --like gone.png -o a.png")
        .failed(1, "gone.png");
}

#[test]
fn options_that_cannot_apply_are_wrong_usage() {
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
