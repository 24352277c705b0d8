//! The microphone and the camera, which open only with the user's permission.

use super::{COPY_CHANNEL, run_with_local_path, shader_reading};
use crate::support::Folder;

#[test]
fn without_permission_a_placeholder_is_used_and_one_notice_names_the_option() {
    let folder = Folder::new();
    for (source, device, other) in [
        ("microphone", "microphone", "camera"),
        ("webcam", "camera", "microphone"),
    ] {
        folder.write(
            "a.glsl",
            format!("{}#iChannel1 \"{source}\"\n", shader_reading(source, COPY_CHANNEL)),
        );
        let run = run_with_local_path(
            &folder,
            &format!("render a.glsl --allow {other} --time 1 --size 4x2 -o a.png"),
        );
        assert_eq!(run.succeeded().stderr.matches(&format!("--allow {device}")).count(), 1);
        assert!(folder.image("a.png").pixels().all(|pixel| pixel[0] > 0), "{source}");
    }
}

#[cfg(unix)]
#[test]
fn an_allowed_camera_is_read_through_ffmpeg_but_never_by_check() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new();
    folder.write("a.glsl", shader_reading("webcam", COPY_CHANNEL));
    let render = "render a.glsl --allow camera --size 1x1 -o a.png";
    run_with_local_path(&folder, render).failed(1, "a.glsl:1:12: error: cannot open the camera: ffmpeg is needed");
    run_with_local_path(&folder, "check a.glsl --allow camera").succeeded();

    // This fake ffmpeg acts as a camera that rejects the first size, and then sends one pixel until the pipe closes.
    let camera = "#!/bin/sh\ncase \"$*\" in *1280x720*) exit 1;; esac
        while printf 'P7\\nWIDTH 1\\nHEIGHT 1\\nENDHDR\\nABCD'; do :; done\n";
    folder.write("bin/ffmpeg", camera);
    std::fs::set_permissions(folder.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    assert!(
        !run_with_local_path(&folder, render)
            .succeeded()
            .stderr
            .contains("--allow camera")
    );
    crate::support::assert_flat(&folder.image("a.png"), *b"ABC", "the camera's pixel");
}
