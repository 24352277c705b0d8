//! A shader with state, in a film of another rate.

use crate::support::{Folder, glsl};

fn with_state(body: &str) -> Folder {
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

fn frames(folder: &Folder, options: &str) -> Vec<[u8; 3]> {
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
fn it_is_played_at_its_own_rate() {
    let folder = with_state("O = vec4(last.r + 1. / 255., iTimeDelta * 600. / 255., 0, 1);");
    assert_eq!(
        frames(&folder, "--fps 25 --play-fps 60 --frames 3..6"),
        [[9, 10, 0], [11, 10, 0], [13, 10, 0]]
    );
    assert_eq!(
        frames(&folder, "--fps 60 --play-fps 30 --frames 0..4"),
        [[1, 20, 0], [2, 20, 0], [2, 20, 0], [3, 20, 0]]
    );
    assert_eq!(folder.render("a.glsl --like out/03.png")[(0, 0)].0, [3, 20, 0]);
}

#[test]
fn the_shutter_blurs_it_and_leaves_its_course_alone() {
    let folder = with_state("O = vec4(last.r + 10. / 255., iFrame % 2, fract(iTime) < .25, 1);");
    // Half of the light is 188 in sRGB.
    assert_eq!(
        frames(&folder, "--fps 1 --shutter 0.5 --duration 3"),
        [[10, 0, 188], [20, 255, 188], [30, 0, 188]]
    );
    let played = frames(&folder, "--fps 1 --play-fps 4 --shutter 0.5 --duration 3");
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
    let folder = with_state("O = mix(last, vec4(fract(iTime + .01)), .8);");
    let looped = frames(&folder, "--fps 5 --loop 1");
    assert_eq!(looped, frames(&folder, "--fps 5 --frames 5..10"));
}
