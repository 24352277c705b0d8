//! Screenshots and recordings.

use super::harness::*;
use crate::support::{Folder, assert_flat, glsl};

fn animated_shader() -> String {
    glsl("O = vec4(fract(P / 37. + iTime), fract(iTime * 7.), .2);")
}

#[test]
fn a_screenshot_equals_render_at_the_time_in_its_name() {
    let folder = Folder::new();
    folder.write("a.glsl", animated_shader());
    let viewer = Viewer::open(&folder, "a.glsl --size 200x150 --time 3 --shots shots/new");
    viewer.wait_for_pixels("the picture", |pixels| pixels[(199, 149)].0 != BLACK);
    viewer.press("F1");
    let playing = viewer.capture("ctrl+s");
    viewer.pause();
    for (path, screenshot) in [playing, viewer.capture("F12")] {
        let time = path.strip_prefix("shots/new/a-").unwrap().split('s').next().unwrap();
        assert!(
            screenshot == folder.render(&format!("a.glsl --size 200x150 --time {time}")),
            "{path}"
        );
        assert!(
            image::open(folder.path(&path))
                .unwrap()
                .into_rgba8()
                .pixels()
                .all(|pixel| pixel[3] == 255)
        );
    }
}

#[test]
fn a_screenshot_never_overwrites_a_file() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN)).write("a-2.000s.png", "mine");
    let viewer = Viewer::open_small(&folder, "--paused --time 2");
    viewer.wait_for_color(GREEN);
    assert_eq!(
        [viewer.capture("F12").0, viewer.capture("F12").0],
        ["a-2.000s-2.png", "a-2.000s-3.png"]
    );
    assert_eq!(folder.read("a-2.000s.png"), "mine");
}

#[test]
fn quitting_waits_for_pending_screenshots() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = fract(sin(P.xyxy * P.yxxy + iTime) * 999.);"));
    let viewer = Viewer::open_small(&folder, "--size 1600x900 --shots shots --paused");
    viewer.wait_for_pixels("the picture", |pixels| center(pixels) != BLACK);
    viewer.press("--delay 0 F12 F12 ctrl+q");
    let run = viewer.wait_for_exit().succeeded();
    assert_eq!((run.stdout.lines().count(), folder.list("shots").len()), (2, 2));
    assert!(
        run.stdout
            .lines()
            .all(|path| folder.image(path).dimensions() == (1600, 900))
    );
}

#[test]
fn a_screenshot_write_error_is_reported_and_the_viewer_keeps_running() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN)).write("shots", "a file");
    let viewer = Viewer::open_small(&folder, "--shots shots");
    viewer.wait_for_color(GREEN);
    viewer.press("F12");
    viewer.wait_until("the cause", || viewer.stderr().contains("cannot write"));
    std::fs::remove_file(folder.path("shots")).unwrap();
    assert_flat(&viewer.capture("F12").1, GREEN, "the screenshot");
    viewer.press("ctrl+q");
    viewer.wait_for_exit().failed(1, "a capture was not saved");
}

#[test]
fn resizing_loses_no_capture() {
    let folder = Folder::new();
    let shader_with_tone = |pitch: u32| {
        format!(
            "vec2 mainSound(float time) {{ return vec2(sin({pitch}. * time)); }}\n{}",
            animated_shader()
        )
    };
    folder.write("a.glsl", shader_with_tone(1));
    let viewer = Viewer::open_small(&folder, "--shots shots --size 64x48");
    viewer.wait_for_pixels("the picture", |pixels| center(pixels) != BLACK);
    viewer.press("F9");
    for round in 0..12 {
        folder.write("a.glsl", shader_with_tone(round));
        let resizes: String = (0..8)
            .map(|step| format!("windowsize WINDOW {} 150 sleep 0.02 ", 200 + 9 * step))
            .collect();
        viewer.xdotool(&format!("{resizes} key ctrl+shift+s F12 {resizes}"));
    }
    viewer.press("ctrl+q");
    let run = viewer.wait_for_exit().succeeded();
    assert_eq!(
        (run.stdout.lines().count(), folder.list("shots").len()),
        (25, 25),
        "{}",
        run.stderr
    );
}

#[test]
fn a_large_screenshot_keeps_the_framing_and_like_reproduces_a_screenshot() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        glsl("O.g = float(distance(P, iMouse.xy) < iResolution.y * .1); O.b = fract(iTime);"),
    );
    let viewer = Viewer::open_small(&folder, "--mouse 60,30 --paused --time 2.2");
    viewer.wait_for_color([0, 0, 51]);
    let (_, large) = viewer.capture("ctrl+shift+s");
    assert_eq!(large.dimensions(), (960, 540));
    assert_eq!([large[(240, 420)].0, large[(300, 420)].0], [[0, 255, 51], [0, 0, 51]]);
    assert!(
        large.pixels().any(|pixel| (1..255).contains(&pixel[1])),
        "it is not supersampled"
    );
    let (path, screenshot) = viewer.capture("ctrl+s");
    assert!(screenshot == folder.render(&format!("a.glsl --like {path} --size 240x135")));
}

#[test]
fn a_large_screenshot_replays_a_simulation_unless_its_code_has_changed() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        "#iChannel0 \"self\"\n".to_owned() + &glsl("O = texture(iChannel0, P) + vec4(0, 1, 0, 1);"),
    );
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_color(GREEN);
    assert_eq!(viewer.capture("ctrl+shift+s").1[(959, 0)].0, GREEN);
    folder.write("a.glsl", folder.read("a.glsl").replace("0, 1, 0, 1", "0, 0, 1, 1"));
    viewer.wait_for_color([0, 255, 255]);
    viewer.press("ctrl+shift+s");
    viewer.wait_until("the reason", || viewer.stderr().contains("its code changed on the way"));
}

#[test]
fn a_recording_has_every_frame_the_mouse_and_the_audio_and_is_finalized_on_quit() {
    let folder = Folder::new();
    // Five bars show the frame number at 20 fps in binary, and the sixth shows the mouse button.
    let body = "int bar = int(P.x / iResolution.x * 6.); O = vec4(bar < 5 ? (int(iTime * 20. + .5) >> bar & 1) > 0 : iMouse.z > 0.);";
    folder.write(
        "a.glsl",
        "vec2 mainSound(float time) { return vec2(.5 * sin(2764.6 * time)); }\n".to_owned() + &glsl(body),
    );
    let viewer = Viewer::open_small(&folder, "--shots shots");
    viewer.wait_for_pixels("the picture", |pixels| center(pixels) != BLACK);
    viewer.press("F9");
    viewer.wait_for_title("240x134 ");
    for color in [BLACK, [255; 3], BLACK] {
        viewer.wait_for_color(color);
    }
    viewer.pause();
    viewer.press("ctrl+p");
    viewer.point_at(50, 50);
    viewer.xdotool("mousedown 1");
    viewer.wait_for_pixels("the button", |pixels| pixels[(220, 80)].0 != BLACK);
    viewer.press("ctrl+q");
    let run = viewer.wait_for_exit().succeeded();
    let path = run.stdout.trim();
    assert_eq!(folder.list("shots"), [path.strip_prefix("shots/").unwrap()]);

    let decode = |options: &str| {
        let mut ffmpeg = std::process::Command::new("ffmpeg");
        ffmpeg
            .args(["-v", "error", "-i"])
            .arg(folder.path(path))
            .args(options.split(' '))
            .arg("-")
            .output()
            .unwrap()
            .stdout
    };
    let frames = decode("-f rawvideo -pix_fmt gray -vf scale=6:1:flags=area");
    let bits = |frame: &[u8]| {
        frame
            .iter()
            .rev()
            .fold(0, |bits, &bar| 2 * bits + usize::from(bar > 127))
    };
    let frames: Vec<_> = frames.chunks(6).map(bits).collect();
    assert!(
        frames.len() > 8 && frames.windows(2).all(|pair| (pair[0] + 1) % 32 == pair[1] % 32),
        "{frames:?}"
    );
    assert!(frames[0] < 32 && frames[frames.len() - 1] >= 32, "{frames:?}");
    let samples = decode("-f u8 -ac 1 -ar 44100");
    let crossings = samples[..frames.len() * 2205]
        .windows(2)
        .filter(|pair| pair[0] < 160 && pair[1] >= 160)
        .count();
    assert!(
        crossings.abs_diff(frames.len() * 22) <= 2,
        "{crossings} cycles in {} frames",
        frames.len()
    );
}

#[test]
fn recording_a_video_without_ffmpeg_is_an_error_but_a_gif_works() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN));
    let open = |options: &str| {
        Viewer::open_with(&folder, &format!("a.glsl --size 64x48 --fps 20 {options}"), |command| {
            command.env("PATH", "")
        })
    };
    let viewer = open("");
    viewer.wait_for_pixels("the picture", |pixels| pixels[(1, 1)].0 == GREEN);
    viewer.press("ctrl+e");
    viewer.wait_until("the cause", || viewer.stderr().contains("video needs ffmpeg"));
    viewer.wait_until("the recording to end", || !viewer.title().contains("recording"));
    let viewer = open("--record-as gif");
    viewer.wait_for_pixels("the picture", |pixels| pixels[(1, 1)].0 == GREEN);
    viewer.press("ctrl+e");
    viewer.wait_for_title("recording");
    viewer.wait_until("the first frame", || {
        let mut files = std::fs::read_dir(folder.path("")).unwrap().flatten();
        files.any(|file| file.path().extension() == Some("gif".as_ref()) && file.metadata().unwrap().len() > 0)
    });
    let gif = std::fs::File::open(folder.path(&viewer.capture_path("ctrl+e"))).unwrap();
    let mut gif = gif::DecodeOptions::new().read_info(gif).unwrap();
    assert_eq!(
        gif.read_next_frame().unwrap().map(|frame| [frame.width, frame.height]),
        Some([64, 48])
    );
}
