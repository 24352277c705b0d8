//! `--like` renders the frame that a PNG records again, including PNGs from earlier releases.

use std::fs::File;

use super::fixtures::{counter, shader};
use crate::support::{Folder, assert_flat, glsl};

#[test]
fn like_renders_the_same_frame_at_any_size() {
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

/// People keep their screenshots, so every later release must be able to read these chunks.
#[test]
fn like_reads_every_chunk_of_the_first_release() {
    let folder = Folder::new();
    let body = "O = vec4(iTime == 2.5 && iFrame == 5 && iTimeDelta == .5 && iFrameRate == 2.,
        iDate == vec4(2025, 5, 15, 45002.5) && iMouse == vec4(1, 2, 1, -2), GAIN, 1);";
    folder.write("a.glsl", format!("#define GAIN 1. // [0, 1]\n{}", glsl(body)));
    let mut encoder = png::Encoder::new(File::create(folder.path("old.png")).unwrap(), 1, 1);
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
    assert_flat(&folder.image("new.png"), [255, 255, 51], "the recorded frame");
}

/// The chunks come from a real screenshot in version 2 of the format. It was taken after flying forward with W, and
/// holding Space for three frames.
#[test]
fn like_replays_the_keys_and_the_camera_of_a_version_2_screenshot() {
    let folder = Folder::new();
    let header =
        "#iChannel0 \"self\"\n#iChannel1 \"keyboard\"\n#include <halfshade/fly>\nconst float GAIN = 1.; // [0, 9]";
    let body = "HsCamera camera = hsFly(hsLookAt(vec3(0), vec3(1, 0, 0), vec3(0, 1, 0), 1.));
        vec4 last = texelFetch(iChannel0, ivec2(P), 0);
        float space = texelFetch(iChannel1, ivec2(32, 0), 0).x;
        O = vec4(last.r + GAIN / 255., last.g + 10. * space / 255., camera.eye.x / 4., 1);";
    folder.write("v2.glsl", format!("{header}\n{}", glsl(body)));
    let mut encoder = png::Encoder::new(File::create(folder.path("old.png")).unwrap(), 1, 1);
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
fn like_accepts_a_frame_of_a_sequence() {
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
fn like_replays_buffers_up_to_the_frame_and_warns_that_they_keep_state() {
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
fn like_rejects_a_file_that_records_no_frame() {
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
