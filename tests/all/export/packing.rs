//! Frames that the GPU packs, filters or transforms, which the software driver does on the compute path.

use std::process::Command;

use crate::support::{Folder, Run, glsl};

const SCENE: &str = "vec2 uv = P / iResolution.xy; O = vec4(uv, .5 + .4 * sin(9. * uv.x + iTime), .3 + .7 * uv.y);";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("a.glsl", glsl(SCENE));
    folder.write(
        "busy.glsl",
        glsl(
            "O = fract(sin(vec4(1, 2, 3, 4) * floor(P.x + 57. * P.y)) * 99.) * step(P.x, 24.) + step(P, vec2(9)).xyxy;",
        ),
    );
    folder.write("copy.glsl", glsl("O = texture(iChannel0, P / iResolution.xy);"));
    folder
}

/// As 8-bit RGBA.
fn decoded(folder: &Folder, name: &str) -> Vec<u8> {
    let decoder = if name.ends_with("webm") { "-c:v libvpx-vp9 " } else { "" };
    let words = format!(
        "-v error -y {decoder}-i {name} -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba out.raw"
    );
    Run::of(
        Command::new("ffmpeg")
            .args(words.split(' '))
            .current_dir(folder.path(".")),
    )
    .succeeded();
    std::fs::read(folder.path("out.raw")).unwrap()
}

fn mean_difference(one: &[u8], other: &[u8]) -> f64 {
    assert!(one.len() == other.len() && !one.is_empty());
    one.iter()
        .zip(other)
        .map(|(one, other)| f64::from(one.abs_diff(*other)))
        .sum::<f64>()
        / one.len() as f64
}

#[test]
fn a_numbered_png_has_the_pixels_of_an_image() {
    let folder = folder();
    for options in ["", " --alpha", " --depth 16", " --depth 16 --alpha"] {
        folder
            .run(&format!(
                "render busy.glsl --size 37x21 --path compute -o still.png{options}"
            ))
            .succeeded();
        folder
            .run(&format!(
                "render busy.glsl --size 37x21 --path compute --frames 0..9 -o %d.png{options}"
            ))
            .succeeded();
        let [still, numbered] = ["still.png", "8.png"].map(|name| image::open(folder.path(name)).unwrap());
        assert!(still == numbered, "{options}");
    }
    let resumed =
        folder.run("render busy.glsl --size 37x21 --path compute --frames 0..9 -o %d.png --depth 16 --alpha --resume");
    assert!(resumed.succeeded().stderr.contains("9 of 9"));
}

#[test]
fn a_numbered_jpeg_is_as_near_to_the_picture_as_an_image() {
    let folder = folder();
    let exact = folder.render("busy.glsl --size 37x21");
    for quality in [5, 90, 100] {
        let options = format!("busy.glsl --size 37x21 --path compute --quality {quality} --dpi 300");
        folder.run(&format!("render {options} -o still.jpg")).succeeded();
        folder
            .run(&format!("render {options} --frames 0..2 -o %d.jpg"))
            .succeeded();
        let [still, numbered] = ["still.jpg", "1.jpg"].map(|name| mean_difference(&folder.image(name), &exact));
        assert!(numbered < 1.05 * still + 0.1, "{numbered} against {still} at {quality}");
        assert!(
            folder
                .run(&format!("render {options} --frames 0..2 -o %d.jpg --resume"))
                .succeeded()
                .stderr
                .contains("2 of 2")
        );
    }
}

/// The pictures are gentle, since ffmpeg puts a shared colour between its pixels, and the GPU where H.264 has it.
#[test]
fn raw_frames_and_videos_are_those_that_the_cpu_makes() {
    let folder = folder();
    for (name, options) in [
        ("a.mp4", "288x192"),
        ("a.webm", "287x191 --alpha"),
        ("a.mov", "287x191"),
        ("a.mov", "288x192 --alpha"),
    ] {
        let [by_cpu, by_gpu] = ["fragment", "compute"].map(|path| {
            folder
                .run(&format!(
                    "render a.glsl --frames 0..3 --path {path} -o {name} --size {options}"
                ))
                .succeeded();
            decoded(&folder, name)
        });
        assert!(
            mean_difference(&by_cpu, &by_gpu) < 1.5,
            "{name} {options}: {}",
            mean_difference(&by_cpu, &by_gpu)
        );
    }
    for options in ["8", "16 --alpha"] {
        let [by_cpu, by_gpu] = ["fragment", "compute"].map(|path| {
            let words = format!("render copy.glsl --input a.mov --path {path} -o - --depth {options}");
            folder.command().args(words.split(' ')).output().unwrap().stdout
        });
        assert!(mean_difference(&by_cpu, &by_gpu) < 0.01, "{options}");
    }
}

#[test]
fn a_video_that_comes_in_as_planes_has_the_same_colours_in_either_matrix() {
    let folder = folder();
    folder
        .run("render a.glsl --size 270x186 --frames 0..12 -o hd.mp4")
        .succeeded();
    let untagged = "-v error -f lavfi -i gradients=s=270x186:d=0.2:seed=1:c0=red:c1=blue -pix_fmt yuv420p sd.mkv";
    Run::of(
        Command::new("ffmpeg")
            .args(untagged.split(' '))
            .current_dir(folder.path(".")),
    )
    .succeeded();
    for clip in ["hd.mp4", "sd.mkv"] {
        let [by_cpu, by_gpu] = ["fragment", "compute"].map(|path| {
            folder
                .command()
                .args(["render", "copy.glsl", "--input", clip, "--path", path, "-o", "-"])
                .output()
                .unwrap()
                .stdout
        });
        assert!(
            mean_difference(&by_cpu, &by_gpu) < 0.8,
            "{clip}: {}",
            mean_difference(&by_cpu, &by_gpu)
        );
    }
}

#[test]
fn frames_in_flight_end_at_the_first_that_fails() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("while (iFrame == 30 && O.x < 1.) O.y++;"));
    for path in ["fragment", "compute"] {
        let run = folder.run(&format!(
            "render a.glsl --size 8x8 --frames 0..60 --loop-budget 999 --path {path} -o {path}/%02d.png"
        ));
        run.failed(1, "this loop did not end");
        assert_eq!(
            folder.list(path),
            (0..30).map(|number| format!("{number:02}.png")).collect::<Vec<_>>()
        );
    }
}

#[test]
#[cfg(unix)]
fn a_hardware_encoder_gets_its_own_measure_of_quality() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder();
    folder.write("bin/ffmpeg", "#!/bin/sh\necho \"$@\" > asked\n/bin/cat > /dev/null\n");
    std::fs::set_permissions(folder.path("bin/ffmpeg"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let words = "render a.glsl --size 8x8 --frames 0..2 -o a.mp4 --encoder c:v=h264_nvenc".split(' ');
    Run::of(folder.command().args(words).env("PATH", folder.path("bin"))).succeeded();
    let asked = folder.read("asked");
    assert!(
        asked.contains("-cq 17") && asked.contains("-c:v h264_nvenc") && !asked.contains("-aq-"),
        "{asked}"
    );
}
