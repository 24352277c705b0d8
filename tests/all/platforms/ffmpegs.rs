//! Tests for builds of ffmpeg that lack an encoder.

use crate::export::probe;
use crate::support::{Folder, Run, glsl};

/// Runs halfshade with `arguments` and a fake ffmpeg, whose list of encoders is the real one edited by `sed_program`.
/// For any other request, the fake appends its arguments to the file `calls` and runs the shell code `script`.
fn run_with_edited_encoders(sed_program: &str, script: &str, arguments: &str) -> (Folder, Run) {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        glsl("O = vec4(P / 64., 0, 1);") + "vec2 mainSound(int samp, float time) { return vec2(0.1); }",
    );
    folder.mock_ffmpeg(
        &format!("echo \"$@\" >> calls; {script}"),
        &format!("sed -E '{sed_program}'"),
    );
    let run = Run::of(
        folder
            .command()
            .args(arguments.split(' '))
            .env("PATH", folder.path(".")),
    );
    (folder, run)
}

const REAL_FFMPEG: &str = "exec ffmpeg \"$@\"";
const RENDER_VIDEO: &str = "render a.glsl --size 64x64 --frames 0..6 -o";

#[test]
fn without_libx264_another_h264_encoder_is_used() {
    let (folder, run) = run_with_edited_encoders(
        "s/libx264 /libopenh264 /",
        "cat > /dev/null",
        &format!("{RENDER_VIDEO} a.mp4"),
    );
    run.succeeded();
    let calls = folder.read("calls");
    assert!(
        calls.contains("-c:v libopenh264 -pix_fmt yuv420p -b:v") && !calls.contains("-crf"),
        "{calls}"
    );
}

#[test]
fn without_libopus_a_webm_still_has_audio() {
    for (sed_program, codec) in [("/libopus/d", "vorbis"), ("/libopus|libvorbis/d", "opus")] {
        let (folder, run) = run_with_edited_encoders(sed_program, REAL_FFMPEG, &format!("{RENDER_VIDEO} a.webm"));
        run.succeeded();
        assert_eq!(
            probe(&folder, "a.webm", "stream=codec_name"),
            ["codec_name=vp9".into(), format!("codec_name={codec}")]
        );
        assert!(!folder.read("calls").contains("libopus"));
    }
}

#[test]
fn without_an_encoder_the_export_fails_before_it_starts_and_doctor_reports_it() {
    let (folder, run) = run_with_edited_encoders("/264/d", REAL_FFMPEG, &format!("{RENDER_VIDEO} a.mp4"));
    run.failed(1, "install an ffmpeg that has libx264");
    assert_eq!(folder.list("."), ["a.glsl", "ffmpeg"]);

    let report = run_with_edited_encoders("/264|libopus/d", REAL_FFMPEG, "doctor")
        .1
        .succeeded()
        .stdout;
    assert!(
        report.contains("MP4:              no; ") && report.contains("libvpx-vp9 and libvorbis"),
        "{report}"
    );
}
