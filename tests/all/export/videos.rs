//! Video and GIF.

use image::RgbImage;

use super::{assert_near, probe, shader, video_pixels};
use crate::support::Folder;

const VIDEOS: [&str; 3] = ["a.mp4", "a.webm", "a.mov"];

/// Each frame's delay in hundredths of a second and its pixels, and how often it repeats.
fn gif(folder: &Folder) -> (Vec<(u16, Vec<u8>)>, gif::Repeat) {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options
        .read_info(std::fs::File::open(folder.path("a.gif")).unwrap())
        .unwrap();
    let repeat = decoder.repeat();
    (
        decoder
            .into_iter()
            .map(Result::unwrap)
            .map(|frame| (frame.delay, frame.buffer.into_owned()))
            .collect(),
        repeat,
    )
}

fn mean_error(found: &[[u8; 4]], expected: &RgbImage) -> f64 {
    let pairs = found
        .iter()
        .zip(expected.pixels())
        .flat_map(|(found, expected)| found.iter().zip(expected.0));
    pairs
        .map(|(found, expected)| f64::from(found.abs_diff(expected)))
        .sum::<f64>()
        / expected.len() as f64
}

#[test]
fn video_has_its_frames_its_duration_its_tags_and_the_windows_colours() {
    let folder = shader("O = P.y > 16. ? vec4(204, 51, 102, 0) / 255. : vec4(iFrame * 20, 230, 25, 0) / 255.;");
    for name in VIDEOS {
        folder
            .run(&format!("render a.glsl --size 32x32 --fps 20 --duration 0.5 -o {name}"))
            .succeeded();
        let facts = probe(&folder, name, "stream:format=duration");
        for fact in [
            "nb_read_frames=10",
            "duration=0.500000",
            "color_space=bt709",
            "color_primaries=bt709",
            "color_transfer=iec61966-2-1",
            "color_range=tv",
        ] {
            assert!(facts.contains(&fact.into()), "{name} lacks {fact}: {facts:?}");
        }
        assert!(!facts.contains(&"codec_type=audio".into()));
        for (frame, pixels) in (0..).zip(video_pixels(&folder, name).chunks(32 * 32)) {
            assert_near(&pixels[4 * 32], &[204, 51, 102, 255], 3, name);
            assert_near(&pixels[28 * 32], &[frame * 20, 230, 25, 255], 3, name);
        }
    }
}

#[test]
fn an_mp4_has_its_index_first() {
    let folder = shader("O = vec4(1);");
    for options in ["", "--encoder preset=fast"] {
        folder
            .run(&format!("render a.glsl --size 16x16 --frames 0..2 {options} -o a.mp4"))
            .succeeded();
        let bytes = std::fs::read(folder.path("a.mp4")).unwrap();
        let [index, data] = [b"moov", b"mdat"].map(|name| bytes.windows(4).position(|four| four == name).unwrap());
        assert!(index < data, "{options}");
    }
}

#[test]
fn fine_detail_and_a_dark_ramp_survive_the_default_quality() {
    let folder = shader("O = vec4(P.y > 32. ? .5 + .4 * sin(dot(P, P) * .012) : P.x / 128. * .1);");
    let still = folder.render("a.glsl --size 128x64");
    for name in VIDEOS {
        folder
            .run(&format!("render a.glsl --size 128x64 --frames 0..2 -o {name}"))
            .succeeded();
        let pixels = video_pixels(&folder, name);
        let error = mean_error(&pixels, &still);
        assert!(error < 1.5, "{name}: {error}");
        (0..128).for_each(|x| assert_near(&pixels[56 * 128 + x as usize], &still[(x, 56)].0, 3, name));
    }
}

#[test]
fn webm_and_mov_keep_alpha_and_take_odd_sizes() {
    let folder = shader("O = vec4(1, 0, 0, .4);");
    for name in ["a.webm", "a.mov"] {
        folder
            .run(&format!("render a.glsl --size 17x15 --frames 0..1 --alpha -o {name}"))
            .succeeded();
        let pixels = video_pixels(&folder, name);
        assert_eq!(pixels.len(), 17 * 15);
        assert_near(&pixels[0], &[255, 0, 0, 102], 3, name);
    }
}

#[test]
fn encoder_options_override_ours_and_a_fractional_rate_is_exact() {
    let folder = shader("O = vec4(1);");
    let options = "--encoder pix_fmt=yuv444p --encoder vf=transpose --fps 30000/1001";
    folder
        .run(&format!("render a.glsl --size 17x15 --frames 0..3 {options} -o a.mp4"))
        .succeeded();
    let facts = probe(&folder, "a.mp4", "stream=width,pix_fmt,color_space,r_frame_rate");
    assert_eq!(
        facts,
        [
            "width=15",
            "pix_fmt=yuv444p",
            "color_space=bt709",
            "r_frame_rate=30000/1001"
        ]
    );
}

#[test]
fn a_gif_lasts_as_long_as_asked_at_any_rate_repeats_and_needs_no_ffmpeg() {
    let folder = shader("O = vec4(iFrame, 51, 204, 0) / 255.;");
    for (fps, seconds, count) in [
        (60, 2.0, 100),
        (30, 2.0, 60),
        (24, 1.0, 24),
        (100, 0.05, 2),
        (60, 0.05, 2),
    ] {
        let arguments = format!("render a.glsl --size 4x4 --fps {fps} --duration {seconds} -o a.gif");
        crate::support::Run::of(folder.command().args(arguments.split(' ')).env("PATH", "")).succeeded();
        let (frames, repeat) = gif(&folder);
        assert_eq!((frames.len(), repeat), (count, gif::Repeat::Infinite), "{fps}");
        assert_eq!(
            f64::from(frames.iter().map(|(delay, _)| delay).sum::<u16>()),
            seconds * 100.0
        );
        assert!(
            frames.iter().all(|(delay, _)| *delay >= 2),
            "browsers slow shorter frames down"
        );
        assert!(frames.is_sorted_by_key(|(_, pixels)| pixels[0]));
        assert_eq!(frames[0].1[..4], [0, 51, 204, 255]);
    }
}

#[test]
fn a_colourful_gif_is_close_and_keeps_its_holes() {
    let folder = shader("O = vec4(P / 200. + .3, .5, P.x != 1.5);");
    folder
        .run("render a.glsl --size 48x48 --frames 0..1 -o a.gif")
        .succeeded();
    let error = mean_error(gif(&folder).0[0].1.as_chunks().0, &folder.render("a.glsl --size 48x48"));
    assert!(error < 3.0, "{error}");
    folder
        .run("render a.glsl --size 48x48 --frames 0..1 --alpha -o a.gif")
        .succeeded();
    let pixels = &gif(&folder).0[0].1;
    assert_eq!([pixels[3], pixels[7]], [255, 0]);
}

#[test]
fn a_loop_is_fitted_to_whole_frames_and_warns_if_its_ends_differ() {
    let folder = shader("O = vec4(.5 + .5 * sin(iTime + P.x));");
    let run = folder
        .run("render a.glsl --size 8x8 --fps 2 --loop 6.2832 -o a.gif")
        .succeeded();
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    assert_eq!(
        gif(&folder).0.iter().map(|(delay, _)| *delay).collect::<Vec<_>>(),
        [50; 13]
    );
    let run = folder
        .run("render a.glsl --size 8x8 --fps 2 --loop 6 -o a.gif")
        .succeeded();
    assert!(
        run.stderr.contains("warning: the ends of the loop do not meet"),
        "{}",
        run.stderr
    );
}
