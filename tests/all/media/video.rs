//! Video files on a channel.

use halfshade::{Frame, LoadOptions, Pixels, Project, Renderer, Scene, SceneOptions, Timeline};

use super::{
    COPY_CHANNEL, assert_decode_error, assert_near, ffmpeg, first_texel, run_with_local_path, shader_reading,
    truncate_file, write_tone,
};
use crate::support::{Folder, GPU, glsl, shader_floats};

/// The ffmpeg input for two seconds of video at 10 fps, in which frame N has the gray level 12 N.
const COUNTER: &str = "-f lavfi -i color=s=32x32:r=10:d=2,format=gbrp,geq=r=12*N:g=12*N:b=12*N";
/// The ffmpeg options for one frame, 4 wide and 2 high, with a red top row and a blue bottom row.
const FLAG: &str = "-f lavfi -i color=s=4x2:d=0.04,format=gbrp,geq=r=255*(1-Y):g=0:b=255*Y -c:v png";

/// Returns a 1x1 renderer for a shader that copies the file `video` to its output.
fn video_renderer(folder: &Folder, video: &str) -> Renderer {
    folder.write("a.glsl", shader_reading(video, COPY_CHANNEL));
    let project = Project::load(folder.path("a.glsl"), &LoadOptions::default()).unwrap();
    let scene = Scene::build(&GPU, project, &SceneOptions::default()).unwrap_or_else(|error| panic!("{error}"));
    Renderer::new(scene, [1, 1]).unwrap()
}

fn frame_at(time: f64) -> Frame {
    Frame {
        time,
        ..Frame::default()
    }
}

/// Renders `frame`, and returns the number of the [`COUNTER`] frame that the shader read.
fn shown_frame_number(renderer: &mut Renderer, frame: &Frame) -> u32 {
    renderer.draw(frame).unwrap();
    let Pixels::Bytes(bytes) = renderer.picture().unwrap().pixels else {
        panic!("not bytes")
    };
    (u32::from(bytes[1]) + 6) / 12
}

#[test]
fn frames_follow_the_clock_at_any_rate_and_loop() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{COUNTER} -c:v ffv1 count.mkv"));
    for fps in [3, 10, 24] {
        let mut renderer = video_renderer(&folder, "count.mkv");
        let timeline = Timeline {
            fps: fps.into(),
            ..Timeline::default()
        };
        for number in 0..3 * fps {
            assert_eq!(
                shown_frame_number(&mut renderer, &timeline.frame(number)),
                number * 10 / fps % 20,
                "frame {number} at {fps}"
            );
        }
    }
}

#[test]
fn a_seek_finds_the_frame_in_any_container() {
    let folder = Folder::new();
    let names = [
        "b-frames.mp4",
        "vp9.webm",
        "theora.ogv",
        "plain.avi",
        "loop.gif",
        "late.mkv",
    ];
    let outputs = "-g 7 -pix_fmt yuv420p b-frames.mp4 -g 7 -pix_fmt yuv420p vp9.webm -g 7 -q:v 9 theora.ogv \
        -q:v 2 plain.avi -pix_fmt gray loop.gif -c:v ffv1 -output_ts_offset 5 late.mkv";
    ffmpeg(&folder, &format!("{COUNTER} {outputs}"));
    for name in names {
        let mut renderer = video_renderer(&folder, name);
        for (time, expected) in [(1.99, 19), (1.3, 13), (200.65, 6), (0.0, 0)] {
            assert_eq!(
                shown_frame_number(&mut renderer, &frame_at(time)),
                expected,
                "{name} at {time}"
            );
        }
    }
}

#[test]
fn uneven_frames_keep_their_times() {
    let folder = Folder::new();
    ffmpeg(
        &folder,
        &format!("{COUNTER},select=lt(n\\,3)+gt(n\\,16) -fps_mode vfr -c:v ffv1 gap.mkv"),
    );
    let mut renderer = video_renderer(&folder, "gap.mkv");
    for (time, expected) in [(1.6, 2), (1.7, 17), (0.15, 1), (2.0, 0)] {
        assert_eq!(
            shown_frame_number(&mut renderer, &frame_at(time)),
            expected,
            "at {time}"
        );
    }
}

#[test]
fn a_video_reports_its_size_and_time() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{COUNTER} -s 6x4 -c:v ffv1 count.mkv"));
    folder.write(
        "a.glsl",
        shader_reading("count.mkv", "O = vec4(iChannelResolution[0], iChannelTime[0]);"),
    );
    assert_eq!(
        shader_floats(folder.path("a.glsl"), [1, 1], 2.25),
        [[6.0, 4.0, 1.0, 0.25]]
    );
}

#[test]
fn a_video_is_upright_unless_flipping_is_off_and_can_have_mipmaps() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{FLAG} flag.mov"));
    let bottom_left = |setting: &str, body: &str| {
        folder.write("a.glsl", format!("{}{setting}\n", shader_reading("flag.mov", body)));
        shader_floats(folder.path("a.glsl"), [1, 1], 3.0)[0].map(|value| (value * 10.0).round() as u8)
    };
    assert_eq!(bottom_left("", COPY_CHANNEL), [0, 0, 10, 10]);
    assert_eq!(bottom_left("#iChannel0::Flip \"false\"", COPY_CHANNEL), [10, 0, 0, 10]);
    let coarsest = "O = textureLod(iChannel0, vec2(.1), 9.);";
    assert_eq!(
        bottom_left("#iChannel0::MinFilter \"LinearMipMapLinear\"", coarsest),
        [5, 0, 5, 10]
    );
}

#[cfg(unix)]
#[test]
fn a_file_name_is_never_read_as_an_option_or_a_protocol() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{FLAG} flag.mov"));
    for name in ["-version.mov", "concat:a|b.mov", "pipe:0 %d.mov"] {
        std::fs::copy(folder.path("flag.mov"), folder.path(name)).unwrap();
        crate::support::assert_flat(
            &folder
                .write("a.glsl", shader_reading(name, COPY_CHANNEL))
                .render("a.glsl --size 1x1"),
            [0, 0, 255],
            name,
        );
    }
}

#[test]
fn a_playlist_that_poses_as_a_video_is_not_followed() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{FLAG} flag.mov"));
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let url = format!("http://{}/a.ts", server.local_addr().unwrap());
    let remote =
        format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n");
    for list in [&remote, "ffconcat version 1.0\nfile flag.mov\n"] {
        folder
            .write("list.mp4", list)
            .write("a.glsl", shader_reading("list.mp4", COPY_CHANNEL));
        folder.run("check a.glsl").failed(1, "cannot decode list.mp4");
    }
    assert!(server.accept().is_err());
}

#[test]
fn a_bad_video_and_a_missing_ffmpeg_are_errors_with_their_source_location_and_cause() {
    let folder = Folder::new();
    write_tone(&folder, "tone.wav", 440.0, 8000);
    ffmpeg(&folder, "-i tone.wav -c copy sound.mkv");
    folder.write("junk.mp4", [7; 5000]);
    for (name, cause) in [
        ("sound.mkv", "it has no video stream"),
        ("junk.mp4", "cannot decode junk.mp4: ffmpeg says: "),
    ] {
        folder
            .write("a.glsl", shader_reading(name, COPY_CHANNEL))
            .run("check a.glsl")
            .failed(1, cause)
            .failed(1, "a.glsl:1:12: error");
    }
    for command in ["check a.glsl", "render a.glsl -o a.png"] {
        run_with_local_path(&folder, command).failed(1, "a.glsl:1:12: error: cannot decode junk.mp4: ffmpeg is needed");
    }
}

#[test]
fn a_video_that_goes_missing_later_is_an_error() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{FLAG} flag.mov"));
    let mut renderer = video_renderer(&folder, "flag.mov");
    std::fs::remove_file(folder.path("flag.mov")).unwrap();
    let error = renderer.draw(&Frame::default()).unwrap_err().to_string();
    assert!(error.contains("a.glsl:1:12: error: cannot decode"), "{error}");
}

#[test]
fn the_green_screen_placeholders_show_a_figure_and_need_no_ffmpeg() {
    let folder = Folder::new();
    for name in ["stock:video-1", "stock:video-2"] {
        folder.write(
            "a.glsl",
            shader_reading(name, "O = texture(iChannel0, P / iResolution.xy);"),
        );
        run_with_local_path(&folder, "render a.glsl --size 32x18 -o a.png").succeeded();
        let keyed = folder
            .image("a.png")
            .pixels()
            .filter(|pixel| pixel[1] > pixel[0].max(pixel[2]).saturating_add(99))
            .count();
        assert!((450..560).contains(&keyed), "{name}: {keyed} of 576 pixels are green");
    }
}

#[test]
fn every_frame_is_on_time_with_b_frames_and_in_broadcast_containers() {
    let folder = Folder::new();
    for (name, codec) in [
        ("h264.avi", "libx264 -bf 2"),
        ("mpeg4.avi", "mpeg4 -bf 2 -q:v 2"),
        ("a.mpg", "mpeg2video -bf 2 -q:v 2"),
        ("a.ts", "libx264"),
        ("a.m2ts", "libx264"),
        ("a.wmv", "wmv2 -q:v 2"),
        ("a.flv", "libx264"),
    ] {
        ffmpeg(
            &folder,
            &format!("{COUNTER} -pix_fmt yuv420p -g 9 -sc_threshold 1000000000 -c:v {codec} {name}"),
        );
        // Backwards, each frame is found by a seek.
        for numbers in [(0..22).collect(), vec![19, 17, 15, 10, 6]] {
            let mut renderer = video_renderer(&folder, name);
            for number in numbers {
                let frame = frame_at(f64::from(number) / 10.0);
                assert_eq!(
                    shown_frame_number(&mut renderer, &frame),
                    number % 20,
                    "{name}, frame {number}"
                );
            }
        }
    }
}

#[test]
fn alpha_is_read_from_our_own_exports_and_from_vp8() {
    let folder = Folder::new();
    folder.write("source.glsl", glsl("O = vec4(.8, .4, .2, .4);"));
    for name in ["own.webm", "own.mov"] {
        folder
            .run(&format!(
                "render source.glsl --alpha --size 16x16 --frames 0..2 -o {name}"
            ))
            .succeeded();
    }
    ffmpeg(
        &folder,
        "-i own.mov -vf scale=out_color_matrix=bt601 -c:v libvpx -pix_fmt yuva420p -auto-alt-ref 0 vp8.webm",
    );
    ffmpeg(&folder, "-i own.webm -c copy copy.mkv");
    for name in ["own.webm", "own.mov", "vp8.webm", "copy.mkv"] {
        assert_near(first_texel(&folder, name, ""), [204.0, 102.0, 51.0, 102.0], 3.0, name);
    }
}

#[test]
fn ten_bits_are_kept_from_black_to_white() {
    let folder = Folder::new();
    for luma in [64, 502, 503, 940] {
        let source = format!("color=s=16x16:d=0.04,format=yuva420p10le,geq=lum={luma}:cb=512:cr=512:a=1023");
        ffmpeg(&folder, &format!("-f lavfi -i {source} -c:v ffv1 deep.mkv"));
        let gray = (luma - 64) as f32 / 876.0 * 255.0;
        assert_near(
            first_texel(&folder, "deep.mkv", ""),
            [gray, gray, gray, 255.0],
            0.05,
            "10 bits",
        );
    }
}

#[test]
fn untagged_video_has_the_matrix_that_is_usual_for_its_size() {
    let folder = Folder::new();
    let bt601 = [180.5, 82.6, 40.6, 255.0];
    let bt709 = [189.6, 89.6, 37.4, 255.0];
    for (size, tag, expected) in [
        ("1280x720", "", bt709),
        ("720x1280", "", bt709),
        ("720x576", "", bt601),
        (
            "1280x720",
            ",setparams=colorspace=smpte170m -colorspace smpte170m",
            bt601,
        ),
        // An old ffmpeg reads only the option, and a new one would convert the frames if their tag differed.
        ("64x64", ",setparams=colorspace=bt709 -colorspace bt709", bt709),
    ] {
        let source = format!("color=s=2x2:d=0.04,format=yuv444p,geq=lum=108:cb=95:cr=174,scale={size}");
        ffmpeg(&folder, &format!("-f lavfi -i {source}{tag} -c:v ffv1 a.mkv"));
        assert_near(
            first_texel(&folder, "a.mkv", ""),
            expected,
            1.5,
            &format!("{size} {tag}"),
        );
    }
}

#[test]
fn a_truncated_download_is_an_error_in_any_container() {
    let folder = Folder::new();
    let names = [
        "a.mkv", "a.webm", "a.avi", "a.ogv", "a.gif", "a.wmv", "a.flv", "a.mpg", "a.ts", "a.mov",
    ];
    let source = "-f lavfi -i testsrc2=s=64x64:r=25:d=1";
    let outputs = names.join(" ");
    ffmpeg(
        &folder,
        &format!("{source} {outputs} -movflags faststart a.mp4 -movflags frag_keyframe fragments.mp4"),
    );
    for name in names.into_iter().chain(["a.mp4", "fragments.mp4"]) {
        folder
            .write("a.glsl", shader_reading(name, COPY_CHANNEL))
            .run("check a.glsl")
            .succeeded();
        truncate_file(&folder, name);
        assert_decode_error(&folder, name, "it is truncated");
    }
}

#[test]
fn a_live_recording_and_a_video_with_longer_audio_do_not_count_as_truncated() {
    let folder = Folder::new();
    ffmpeg(
        &folder,
        &format!("{COUNTER} -live 1 live.webm -seekable 0 -q:v 2 piped.avi"),
    );
    ffmpeg(
        &folder,
        &format!("{COUNTER} -f lavfi -i sine=d=5 -pix_fmt yuv420p long.mp4"),
    );
    for name in ["live.webm", "piped.avi", "long.mp4"] {
        assert_eq!(
            shown_frame_number(&mut video_renderer(&folder, name), &frame_at(1.9)),
            19,
            "{name}"
        );
    }
}
