//! The window under simulated platform differences: keyboard layouts, GPUs, and the event loop of Windows.

use std::process::Command;

use super::harness::*;
use crate::support::{FAULTS_VARIABLE, Folder, Run, glsl};

fn open_with_faults<'a>(folder: &'a Folder, faults: &str, options: &str) -> Viewer<'a> {
    let arguments = format!("a.glsl --size 64x48 --fps 20 --sharp {options}");
    Viewer::with_faults(folder, faults, &arguments)
}

#[test]
fn keys_have_the_codes_that_a_browser_gives_on_any_layout() {
    let folder = Folder::new();
    let held = "int held() { for (int key = 32; key < 256; key++) if (texelFetch(iChannel0, ivec2(key, 0), 0).x > .5) return key; return 0; }";
    folder.write(
        "a.glsl",
        format!("#iChannel0 \"keyboard\"\n{held}\n{}", numbers_shader(&["held()"])),
    );
    let viewer = Viewer::open_small(&folder, "");
    viewer.expect_numbers([0]);
    // The virtual keyboard gets its own layout when it is first used.
    viewer.press("shift");
    // The X11 key codes of Q, E, X, M, 1, comma and apostrophe on a US keyboard.
    let [q, e, x, m, one, comma, apostrophe] = [24, 26, 53, 58, 10, 59, 48];
    for (layout, keys) in [
        (
            "us(dvorak)",
            vec![(q, 222), (e, 190), (x, b'Q'), (comma, b'W'), (apostrophe, 189)],
        ),
        ("fr", vec![(q, b'A'), (m, 188), (comma, 186), (one, b'1')]),
        ("ru", vec![(q, b'Q'), (comma, 188)]),
    ] {
        let mut set = Command::new("setxkbmap");
        Run::of(set.args(["-display", &viewer.display.name, "-layout", layout])).succeeded();
        for (key, code) in keys {
            // On Dvorak, Ctrl with the physical Q or E key must not trigger the Ctrl+Q or Ctrl+E shortcut.
            let control = if layout.contains("dvorak") && [q, e].contains(&key) {
                "37"
            } else {
                ""
            };
            viewer.xdotool(&format!("keydown {control} {key}"));
            viewer.expect_numbers([code.into()]);
            viewer.xdotool(&format!("keyup {key} {control}"));
            viewer.expect_numbers([0]);
        }
    }
    assert!(!viewer.title().contains("recording"));
}

#[test]
fn rendering_and_reloading_continue_while_windows_blocks_the_event_loop() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["iFrame"]));
    let viewer = open_with_faults(&folder, "dragged,one-device", "");
    viewer.wait_for_numbers(|[frame]| frame > 20);
    folder.write("a.glsl", flat_shader(BLUE));
    viewer.wait_for_color(BLUE);
}

#[test]
fn a_simulation_gets_each_frame_once_on_a_shared_device_and_on_its_own() {
    let folder = Folder::new();
    let count = "texelFetch(iChannel0, ivec2(0), 0).x";
    folder.write(
        "count.glsl",
        format!("#iChannel0 \"self\"\n{}", glsl(&format!("O = vec4({count} + 1.);"))),
    );
    folder.write(
        "a.glsl",
        format!("#iChannel0 \"count.glsl\"\n{}", numbers_shader(&["iFrame", count])),
    );
    for faults in ["", "one-device", "one-device,kills=7"] {
        let viewer = open_with_faults(&folder, faults, "");
        let [frame, count] = viewer.wait_for_numbers(|[frame, _]| frame > 30);
        assert_eq!(count, frame + 1, "{faults}");
    }
}

#[test]
fn a_frame_that_fails_after_it_is_submitted_is_never_shown() {
    let folder = Folder::new();
    let infinite_loop = "float x = P.x; while (iFrame == 30 && x > -1.) x = abs(sin(x));";
    folder.write(
        "a.glsl",
        glsl(&format!(
            "{infinite_loop} O = vec4(iFrame, 255, step(1e9, x), 255) / 255.;"
        )),
    );
    let viewer = open_with_faults(&folder, "one-device", "--show --shots shots");
    viewer.wait_for_notice("this loop did not end");
    viewer.wait_for_color([29, 255, 0]);
    wait_grace_period();
    viewer.wait_for_color([29, 255, 0]);
    assert_eq!(center(&viewer.capture("F12").1), [29, 255, 0]);
}

#[test]
fn the_window_and_the_studio_work_on_a_gpu_with_minimal_features() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["iFrame"]));
    let viewer = open_with_faults(&folder, "no-features,default-limits,one-device", "");
    viewer.wait_for_numbers(|[frame]| frame > 5);
    viewer.press("F2");
    viewer.wait_for_pixels("the studio", |pixels| pixels.width() > 64);
    viewer.press("F2");
    let [frame] = viewer.wait_for_numbers(|[frame]| (6..100_000).contains(&frame));
    viewer.wait_for_numbers(|[later]| later > frame + 5);
    assert!(!viewer.stderr().contains("error"), "{}", viewer.stderr());
}

#[test]
fn an_unsized_storage_array_is_not_copied_in_every_frame() {
    let folder = Folder::new();
    let shader = "#storage counts array<atomic<u32>>
        #workgroup_count add 1 1 1
        @compute @workgroup_size(1) fn add() { atomicAdd(&counts[0], 1u); }
        @compute @workgroup_size(16, 16) fn main_image(@builtin(global_invocation_id) id: vec3u) {
            let has_played = atomicLoad(&counts[0]) > 120u;
            textureStore(screen, id.xy, vec4f(0.0, f32(has_played), 0.0, 1.0));
        }";
    folder.write("a.wgsl", shader);
    // The second set of faults simulates Metal, in a run in which no pass is killed.
    for faults in ["one-device", "one-device,kills=1000000"] {
        let viewer = Viewer::open_with(&folder, "a.wgsl --size 32x32 --show", |command| {
            command
                .env(FAULTS_VARIABLE, faults)
                .env("RUST_LOG", "halfshade::render::executor=debug")
        });
        viewer.wait_for_color(GREEN);
        let copies = viewer.stderr().matches("copying storage").count();
        // A frame that a busy machine makes slow is copied too.
        assert!(
            (1..110).contains(&copies),
            "{copies} copies in 120 frames with {faults}"
        );
    }
}
