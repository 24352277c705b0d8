//! Builds of ffmpeg that lack an encoder.

use crate::export::probe;
use crate::support::{Folder, Run, glsl};

/// Runs the binary with an ffmpeg whose list of encoders has gone through this program of sed's. It notes what it is
/// asked for in `asked`.
fn run_with_list(edit: &str, script: &str, arguments: &str) -> (Folder, Run) {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        glsl("O = vec4(P / 64., 0, 1);") + "vec2 mainSound(int samp, float time) { return vec2(0.1); }",
    );
    folder.stand_in_for_ffmpeg(&format!("echo \"$@\" >> asked; {script}"), &format!("sed -E '{edit}'"));
    let run = Run::of(
        folder
            .command()
            .args(arguments.split(' '))
            .env("PATH", folder.path(".")),
    );
    (folder, run)
}

const REAL: &str = "exec ffmpeg \"$@\"";
const FILM: &str = "render a.glsl --size 64x64 --frames 0..6 -o";

#[test]
fn without_libx264_another_encoder_of_h264_is_used() {
    let (folder, run) = run_with_list("s/libx264 /libopenh264 /", "cat > /dev/null", &format!("{FILM} a.mp4"));
    run.succeeded();
    let asked = folder.read("asked");
    assert!(
        asked.contains("-c:v libopenh264 -pix_fmt yuv420p -b:v") && !asked.contains("-crf"),
        "{asked}"
    );
}

#[test]
fn without_libopus_a_webm_still_has_sound() {
    for (edit, codec) in [("/libopus/d", "vorbis"), ("/libopus|libvorbis/d", "opus")] {
        let (folder, run) = run_with_list(edit, REAL, &format!("{FILM} a.webm"));
        run.succeeded();
        assert_eq!(
            probe(&folder, "a.webm", "stream=codec_name"),
            ["codec_name=vp9".into(), format!("codec_name={codec}")]
        );
        assert!(!folder.read("asked").contains("libopus"));
    }
}

#[test]
fn with_no_encoder_the_film_is_refused_before_it_starts_and_doctor_says_so() {
    let (folder, run) = run_with_list("/264/d", REAL, &format!("{FILM} a.mp4"));
    run.failed(1, "install an ffmpeg that has libx264");
    assert_eq!(folder.list("."), ["a.glsl", "ffmpeg"]);

    let report = run_with_list("/264|libopus/d", REAL, "doctor").1.succeeded().stdout;
    assert!(
        report.contains("MP4:              no; ") && report.contains("libvpx-vp9 and libvorbis"),
        "{report}"
    );
}
