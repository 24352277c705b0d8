//! Exports of a shader with state: `--play-fps`, `--shutter` and `--loop`.

use crate::support::{Folder, glsl};

/// Creates a folder with the feedback shader `a.glsl`, in whose `body` the variable `last` is the previous frame's
/// pixel.
fn feedback_shader_folder(body: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        format!(
            "#iChannel0 \"self\"\n{}",
            glsl(&format!("vec4 last = texelFetch(iChannel0, ivec2(P), 0); {body}"))
        ),
    );
    folder
}

/// Renders `a.glsl` as an image sequence with `options`, and returns the colour of each frame's first pixel. Asserts
/// that there is no warning about the ends of a loop.
fn frame_colors(folder: &Folder, options: &str) -> Vec<[u8; 3]> {
    let _ = std::fs::remove_dir_all(folder.path("out"));
    let run = folder
        .run(&format!("render a.glsl --size 2x2 {options} -o out/%02d.png"))
        .succeeded();
    assert!(!run.stderr.contains("do not meet"), "{}", run.stderr);
    folder
        .list("out")
        .iter()
        .map(|name| folder.image(&format!("out/{name}"))[(0, 0)].0)
        .collect()
}

#[test]
fn play_fps_runs_the_simulation_at_its_own_rate() {
    let folder = feedback_shader_folder("O = vec4(last.r + 1. / 255., iTimeDelta * 600. / 255., 0, 1);");
    assert_eq!(
        frame_colors(&folder, "--fps 25 --play-fps 60 --frames 3..6"),
        [[9, 10, 0], [11, 10, 0], [13, 10, 0]]
    );
    assert_eq!(
        frame_colors(&folder, "--fps 60 --play-fps 30 --frames 0..4"),
        [[1, 20, 0], [2, 20, 0], [2, 20, 0], [3, 20, 0]]
    );
    assert_eq!(folder.render("a.glsl --like out/03.png")[(0, 0)].0, [3, 20, 0]);
}

#[test]
fn the_shutter_blurs_frames_without_changing_the_simulation() {
    let folder = feedback_shader_folder("O = vec4(last.r + 10. / 255., iFrame % 2, fract(iTime) < .25, 1);");
    // Half of the light is 188 in sRGB.
    assert_eq!(
        frame_colors(&folder, "--fps 1 --shutter 0.5 --duration 3"),
        [[10, 0, 188], [20, 255, 188], [30, 0, 188]]
    );
    let played = frame_colors(&folder, "--fps 1 --play-fps 4 --shutter 0.5 --duration 3");
    assert!(
        played
            .iter()
            .zip([15, 55, 95])
            .all(|(found, red)| found[0].abs_diff(red) <= 1 && found[1] == 188),
        "{played:?}"
    );
}

#[test]
fn a_loop_first_plays_one_period() {
    let folder = feedback_shader_folder("O = mix(last, vec4(fract(iTime + .01)), .8);");
    let looped = frame_colors(&folder, "--fps 5 --loop 1");
    assert_eq!(looped, frame_colors(&folder, "--fps 5 --frames 5..10"));
}
