//! Pixel conversions that run on the GPU: to and from YUV, PNG's row filter and JPEG's DCT.
//!
//! A software driver uses them only with `--path compute`, so the tests can compare them with the CPU's conversions.

use std::process::Command;

use super::outputs::{raw_frames, video_pixels};
use crate::support::{Folder, Run, glsl};

/// Returns a folder with three shaders: `a.glsl` has smooth gradients, `busy.glsl` has noise and sharp edges, and
/// `copy.glsl` shows its input.
fn test_shaders() -> Folder {
    let smooth = "vec2 uv = P / iResolution.xy; O = vec4(uv, .5 + .4 * sin(9. * uv.x + iTime), .3 + .7 * uv.y);";
    let busy =
        "O = fract(sin(vec4(1, 2, 3, 4) * floor(P.x + 57. * P.y)) * 99.) * step(P.x, 24.) + step(P, vec2(9)).xyxy;";
    let folder = Folder::new();
    folder.write("a.glsl", glsl(smooth));
    folder.write("busy.glsl", glsl(busy));
    folder.write("copy.glsl", glsl("O = texture(iChannel0, P / iResolution.xy);"));
    folder
}

/// Returns the mean absolute difference between two buffers, which must have the same length and not be empty.
fn mean_difference(first: &[u8], second: &[u8]) -> f64 {
    assert!(first.len() == second.len() && !first.is_empty());
    let differences = first.iter().zip(second).map(|(a, b)| f64::from(a.abs_diff(*b)));
    differences.sum::<f64>() / first.len() as f64
}

#[test]
fn a_png_in_a_sequence_has_the_same_pixels_as_a_single_image() {
    let folder = test_shaders();
    for options in ["", " --alpha", " --depth 16", " --depth 16 --alpha"] {
        folder
            .run(&format!(
                "render busy.glsl --size 37x21 --path compute -o single.png{options}"
            ))
            .succeeded();
        folder
            .run(&format!(
                "render busy.glsl --size 37x21 --path compute --frames 0..9 -o %d.png{options}"
            ))
            .succeeded();
        let [single, numbered] = ["single.png", "8.png"].map(|name| image::open(folder.path(name)).unwrap());
        assert!(single == numbered, "{options}");
    }
    let resumed =
        folder.run("render busy.glsl --size 37x21 --path compute --frames 0..9 -o %d.png --depth 16 --alpha --resume");
    assert!(resumed.succeeded().stderr.contains("9 of 9"));
}

#[test]
fn a_jpeg_in_a_sequence_is_as_accurate_as_a_single_image() {
    let folder = test_shaders();
    let exact = folder.render("busy.glsl --size 37x21");
    for quality in [5, 90, 100] {
        let options = format!("busy.glsl --size 37x21 --path compute --quality {quality} --dpi 300");
        folder.run(&format!("render {options} -o single.jpg")).succeeded();
        folder
            .run(&format!("render {options} --frames 0..2 -o %d.jpg"))
            .succeeded();
        let [single, numbered] = ["single.jpg", "1.jpg"].map(|name| mean_difference(&folder.image(name), &exact));
        assert!(
            numbered < 1.05 * single + 0.1,
            "{numbered} against {single} at {quality}"
        );
        let resumed = folder.run(&format!("render {options} --frames 0..2 -o %d.jpg --resume"));
        assert!(resumed.succeeded().stderr.contains("2 of 2"));
    }
}

/// The shader is smooth, because the two conversions place subsampled chroma differently: ffmpeg centres it between the
/// pixels, and the GPU puts it where H.264 specifies.
#[test]
fn videos_and_raw_frames_match_the_cpus_conversion() {
    let folder = test_shaders();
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
            video_pixels(&folder, name).into_flattened()
        });
        let difference = mean_difference(&by_cpu, &by_gpu);
        assert!(difference < 1.5, "{name} {options}: {difference}");
    }
    for options in ["8", "16 --alpha"] {
        let [by_cpu, by_gpu] = ["fragment", "compute"].map(|path| {
            raw_frames(
                &folder,
                &format!("copy.glsl --input a.mov --path {path} --depth {options}"),
            )
        });
        assert!(mean_difference(&by_cpu, &by_gpu) < 0.01, "{options}");
    }
}

#[test]
fn yuv_input_matches_the_cpus_conversion_with_either_colour_matrix() {
    let folder = test_shaders();
    folder
        .run("render a.glsl --size 270x186 --frames 0..12 -o hd.mp4")
        .succeeded();
    // halfshade tags its videos as BT.709. A small video without tags is read as BT.601.
    let create_untagged =
        "-v error -f lavfi -i gradients=s=270x186:d=0.2:seed=1:c0=red:c1=blue -pix_fmt yuv420p sd.mkv";
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(create_untagged.split(' '));
    Run::of(ffmpeg.current_dir(folder.path("."))).succeeded();

    for video in ["hd.mp4", "sd.mkv"] {
        let [by_cpu, by_gpu] = ["fragment", "compute"]
            .map(|path| raw_frames(&folder, &format!("copy.glsl --input {video} --path {path}")));
        let difference = mean_difference(&by_cpu, &by_gpu);
        assert!(difference < 0.8, "{video}: {difference}");
    }
}

#[test]
fn a_sequence_ends_at_the_first_frame_that_fails() {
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
fn a_hardware_encoder_gets_its_own_quality_option() {
    use std::os::unix::fs::PermissionsExt;
    let folder = test_shaders();
    folder.write("bin/ffmpeg", "#!/bin/sh\necho \"$@\" > asked\n/bin/cat > /dev/null\n");
    std::fs::set_permissions(folder.path("bin/ffmpeg"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let arguments = "render a.glsl --size 8x8 --frames 0..2 -o a.mp4 --encoder c:v=h264_nvenc".split(' ');
    Run::of(folder.command().args(arguments).env("PATH", folder.path("bin"))).succeeded();
    let ffmpeg_arguments = folder.read("asked");
    assert!(
        ffmpeg_arguments.contains("-cq 17")
            && ffmpeg_arguments.contains("-c:v h264_nvenc")
            && !ffmpeg_arguments.contains("-aq-"),
        "{ffmpeg_arguments}"
    );
}
