//! GIF output: its colours, file size and frame timing.

use std::fs::{self, File};
use std::process::Command;

use super::fixtures::shader;
use super::outputs::{mean_error, raw_frames};
use crate::support::{Folder, Run, glsl};

/// A turning colour wheel that fades to black, with far more colours than a GIF palette has.
const GLOW: &str = "vec2 p = (2. * P - iResolution.xy) / iResolution.y;
    O.rgb = (.5 + .5 * cos(atan(p.y, p.x) + iTime + vec3(0, 2, 4))) * pow(max(0., 1. - length(p)), 3.);";
const RANGE: &str = "--size 160x90 --fps 50 --frames 0..6";

/// Returns the RGBA of all frames of `a.glsl`, without any compression.
fn exact_frames(folder: &Folder, options: &str) -> Vec<u8> {
    raw_frames(folder, &format!("a.glsl {RANGE} {options}"))
}

struct ExportedGif {
    file_size: u64,
    /// The pixels of all frames, as ffmpeg composites them.
    rgba: Vec<u8>,
}

/// Exports `a.glsl` as a GIF, and decodes that with ffmpeg, which shares no code with halfshade's encoder.
fn export_gif(folder: &Folder, options: &str) -> ExportedGif {
    folder
        .run(&format!("render a.glsl {RANGE} {options} -o a.gif"))
        .succeeded();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args("-v error -y -i a.gif -f rawvideo -pix_fmt rgba a.raw".split(' '));
    Run::of(ffmpeg.current_dir(folder.path("."))).succeeded();
    ExportedGif {
        file_size: folder.path("a.gif").metadata().unwrap().len(),
        rgba: fs::read(folder.path("a.raw")).unwrap(),
    }
}

struct StoredGif {
    /// The frames as they are stored, with RGBA pixels and with delays in hundredths of a second.
    frames: Vec<gif::Frame<'static>>,
    repeat: gif::Repeat,
}

/// Parses the folder's `a.gif`.
fn read_gif(folder: &Folder) -> StoredGif {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let file = File::open(folder.path("a.gif")).unwrap();
    let decoder = options.read_info(file).unwrap();
    let repeat = decoder.repeat();
    let frames = decoder.into_iter().map(Result::unwrap).collect();
    StoredGif { frames, repeat }
}

#[test]
fn quality_trades_size_for_error_and_black_stays_black() {
    let folder = shader(GLOW);
    let exact = exact_frames(&folder, "");
    let mut last_size = 0;
    let mut last_error = u64::MAX;
    for quality in [1, 50, 100] {
        let ExportedGif { file_size, rgba: shown } = export_gif(&folder, &format!("--quality {quality}"));
        assert_eq!(shown.len(), exact.len());
        for (shown, exact) in shown.chunks(4).zip(exact.chunks(4)) {
            assert!(exact != [0, 0, 0, 255] || shown == exact, "black became {shown:?}");
        }
        let error = shown.iter().zip(&exact).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
        assert!(
            file_size > last_size && error < last_error,
            "{quality}: {file_size} bytes, error {error}"
        );
        last_size = file_size;
        last_error = error;
    }
    assert!(last_error < exact.len() as u64, "{last_error}");
}

#[test]
fn up_to_256_colours_are_kept_exactly_while_things_move() {
    let folder = Folder::new();
    for body in [
        "O = vec4(float((int(P.x) + 7 * int(P.y) + iFrame) % 256) / 255.);",
        "O.r = distance(P, vec2(10 * iFrame, 40)) < 9. ? float(iFrame) / 5. : .2; O.b = .4;",
        "O.g = 1.;",
    ] {
        folder.write("a.glsl", glsl(body));
        assert!(export_gif(&folder, "").rgba == exact_frames(&folder, ""), "{body}");
    }
}

#[test]
fn pixels_that_do_not_change_are_stored_once() {
    let folder = shader(&GLOW.replace("iTime", "0."));
    let six_frames = export_gif(&folder, "").file_size;
    folder
        .run("render a.glsl --size 160x90 --frames 0..1 -o one.gif")
        .succeeded();
    let one_frame = folder.path("one.gif").metadata().unwrap().len();
    assert!(six_frames < one_frame + 5 * 800, "{six_frames} against {one_frame}");
}

#[test]
fn a_moving_shape_with_alpha_leaves_no_trail() {
    let folder = shader("O = vec4(1, 0, 0, distance(P, vec2(30 * iFrame - 20, 40)) < 9.);");
    let alphas = |rgba: Vec<u8>| rgba.into_iter().skip(3).step_by(4).collect::<Vec<_>>();
    assert!(alphas(export_gif(&folder, "--alpha").rgba) == alphas(exact_frames(&folder, "--alpha")));
}

#[test]
fn a_gif_has_the_requested_duration_at_any_rate_repeats_and_needs_no_ffmpeg() {
    let folder = shader("O = vec4(iFrame, 51, 204, 0) / 255.;");
    for (fps, seconds, frame_count) in [
        (60, 2.0, 100),
        (30, 2.0, 60),
        (24, 1.0, 24),
        (100, 0.05, 2),
        (60, 0.05, 2),
    ] {
        let arguments = format!("render a.glsl --size 4x4 --fps {fps} --duration {seconds} -o a.gif");
        Run::of(folder.command().args(arguments.split(' ')).env("PATH", "")).succeeded();

        let StoredGif { frames, repeat } = read_gif(&folder);
        assert_eq!(frames.len(), frame_count, "{fps}");
        assert_eq!(repeat, gif::Repeat::Infinite, "{fps}");
        let total_delay: u16 = frames.iter().map(|frame| frame.delay).sum();
        assert_eq!(f64::from(total_delay), seconds * 100.0);
        assert!(
            frames.iter().all(|frame| frame.delay >= 2),
            "browsers slow shorter frames down"
        );
        // Red is the frame's number.
        assert!(frames.is_sorted_by_key(|frame| frame.buffer[0]));
        assert_eq!(frames[0].buffer[..4], [0, 51, 204, 255]);
    }
}

#[test]
fn a_gif_with_many_colours_is_close_to_the_image_and_keeps_transparent_pixels() {
    let folder = shader("O = vec4(P / 200. + .3, .5, P.x != 1.5);");
    folder
        .run("render a.glsl --size 48x48 --frames 0..1 -o a.gif")
        .succeeded();
    let opaque = read_gif(&folder);
    let (pixels, _) = opaque.frames[0].buffer.as_chunks();
    let error = mean_error(pixels, &folder.render("a.glsl --size 48x48"));
    assert!(error < 3.0, "{error}");

    folder
        .run("render a.glsl --size 48x48 --frames 0..1 --alpha -o a.gif")
        .succeeded();
    let with_alpha = read_gif(&folder);
    let rgba = &with_alpha.frames[0].buffer;
    assert_eq!([rgba[3], rgba[7]], [255, 0]);
}

#[test]
fn a_loop_is_fitted_to_whole_frames_and_warns_if_its_ends_differ() {
    let folder = shader("O = vec4(.5 + .5 * sin(iTime + P.x));");
    let run = folder
        .run("render a.glsl --size 8x8 --fps 2 --loop 6.2832 -o a.gif")
        .succeeded();
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    let delays: Vec<_> = read_gif(&folder).frames.iter().map(|frame| frame.delay).collect();
    assert_eq!(delays, [50; 13]);

    let run = folder
        .run("render a.glsl --size 8x8 --fps 2 --loop 6 -o a.gif")
        .succeeded();
    assert!(
        run.stderr.contains("warning: the ends of the loop do not meet"),
        "{}",
        run.stderr
    );
}
