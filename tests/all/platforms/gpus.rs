//! Tests for GPUs that lack optional features or have low limits.

use super::{FRAME_FIVE, simulation};
use crate::support::{Folder, GREEN, assert_flat, glsl};

/// The `HALFSHADE_PRETEND` value for a GPU with no optional features and only wgpu's default limits.
const WEAKEST_GPU: &str = "no-features,default-limits";

#[test]
fn a_simulation_needs_no_feature_and_no_zeroed_memory() {
    let folder = simulation();
    for words in [WEAKEST_GPU, "dirty-memory", "dirty-memory,fxc"] {
        folder.run_with_faults(words, FRAME_FIVE).succeeded();
        assert_flat(&folder.image("a.png"), GREEN, words);
    }
}

#[test]
fn the_gallery_needs_no_feature_but_float_filtering() {
    let folder = Folder::new();
    for scene in halfshade::gallery() {
        let render = format!("render gallery:{} --size 16x9 -o a.png", scene.name);
        let run = folder.run_with_faults(WEAKEST_GPU, &render);
        if run.status != Some(0) {
            run.failed(1, "this GPU cannot filter 32-bit float textures");
            folder
                .run_with_faults("no-subgroups,no-timestamps,default-limits", &render)
                .succeeded();
        }
    }
}

#[test]
fn a_missing_gpu_feature_is_reported() {
    let folder = Folder::new();
    let report = folder.run_with_faults(WEAKEST_GPU, "doctor").succeeded().stdout;
    assert!(
        report.contains("quad operations:  no") && report.contains("8192 pixels"),
        "{report}"
    );

    folder.write("a.glsl", glsl("O = vec4(0, dFdx(P.x), 0, 1);"));
    let render = "render a.glsl --size 8x8 -o a.png";
    folder
        .run_with_faults("no-subgroups", &format!("{render} --path compute"))
        .failed(1, "no quad operations");
    folder.run_with_faults("no-subgroups", render).succeeded();
    assert_flat(&folder.image("a.png"), GREEN, "fragments");
    folder
        .run_with_faults("no-timestamps", "bench a.glsl --size 8x8")
        .succeeded();
    folder
        .run_with_faults("no-such-thing", render)
        .failed(1, "unknown word");
}

#[test]
fn an_image_wider_than_the_default_limits_is_rendered_in_tiles() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(0, iResolution.x == 9000., 0, 1);"));
    folder
        .run_with_faults("default-limits", "render a.glsl --size 9000x2 -o a.png")
        .succeeded();
    assert_flat(&folder.image("a.png"), GREEN, "the poster");
}

#[test]
#[cfg(target_os = "linux")]
fn the_next_adapter_is_used_if_the_first_cannot_draw() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(0, 1, 0, 1);"));
    // Two copies of the manifest of Mesa's software driver give two adapters.
    let manifests = std::fs::read_dir("/usr/share/vulkan/icd.d").unwrap().flatten();
    let manifest = manifests
        .map(|entry| entry.path())
        .find(|path| path.to_string_lossy().contains("lvp_icd"))
        .unwrap();
    let manifest = std::fs::read(manifest).unwrap();
    folder.write("one.json", &manifest).write("two.json", &manifest);
    let drivers = std::env::join_paths([folder.path("one.json"), folder.path("two.json")]).unwrap();
    for (words, notices) in [("", 0), ("first-adapter-fails", 1)] {
        let mut command = folder.command();
        command
            .env("VK_ICD_FILENAMES", &drivers)
            .env("HALFSHADE_PRETEND", words);
        let run = crate::support::Run::of(command.args("render a.glsl --size 8x8 -o a.png".split(' '))).succeeded();
        assert_eq!(
            run.stderr.matches("cannot draw through Vulkan").count(),
            notices,
            "{}",
            run.stderr
        );
        assert_flat(&folder.image("a.png"), GREEN, words);
    }
}
