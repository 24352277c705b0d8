//! MP4, WebM and MOV output.

use super::fixtures::shader;
use super::outputs::{assert_near, mean_error, probe, video_pixels};

const VIDEOS: [&str; 3] = ["a.mp4", "a.webm", "a.mov"];

#[test]
fn a_video_has_the_right_frames_duration_tags_and_colours() {
    let folder = shader("O = P.y > 16. ? vec4(204, 51, 102, 0) / 255. : vec4(iFrame * 20, 230, 25, 0) / 255.;");
    for name in VIDEOS {
        folder
            .run(&format!("render a.glsl --size 32x32 --fps 20 --duration 0.5 -o {name}"))
            .succeeded();
        let properties = probe(&folder, name, "stream:format=duration");
        for property in [
            "nb_read_frames=10",
            "duration=0.500000",
            "color_space=bt709",
            "color_primaries=bt709",
            "color_transfer=iec61966-2-1",
            "color_range=tv",
        ] {
            assert!(
                properties.contains(&property.into()),
                "{name} lacks {property}: {properties:?}"
            );
        }
        assert!(!properties.contains(&"codec_type=audio".into()));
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
        let [index, data] = [b"moov", b"mdat"].map(|name| bytes.windows(4).position(|window| window == name).unwrap());
        assert!(index < data, "{options}");
    }
}

#[test]
fn fine_detail_and_a_dark_ramp_survive_the_default_quality() {
    let folder = shader("O = vec4(P.y > 32. ? .5 + .4 * sin(dot(P, P) * .012) : P.x / 128. * .1);");
    let reference = folder.render("a.glsl --size 128x64");
    for name in VIDEOS {
        folder
            .run(&format!("render a.glsl --size 128x64 --frames 0..2 -o {name}"))
            .succeeded();
        let pixels = video_pixels(&folder, name);
        let error = mean_error(&pixels, &reference);
        assert!(error < 1.5, "{name}: {error}");
        // Row 56 is in the dark ramp.
        for x in 0..128 {
            assert_near(&pixels[56 * 128 + x as usize], &reference[(x, 56)].0, 3, name);
        }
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
fn encoder_options_override_the_defaults_and_a_fractional_rate_is_exact() {
    let folder = shader("O = vec4(1);");
    let options = "--encoder pix_fmt=yuv444p --encoder vf=transpose --fps 30000/1001";
    folder
        .run(&format!("render a.glsl --size 17x15 --frames 0..3 {options} -o a.mp4"))
        .succeeded();
    let properties = probe(&folder, "a.mp4", "stream=width,pix_fmt,color_space,r_frame_rate");
    assert_eq!(
        properties,
        [
            "width=15",
            "pix_fmt=yuv444p",
            "color_space=bt709",
            "r_frame_rate=30000/1001"
        ]
    );
}
