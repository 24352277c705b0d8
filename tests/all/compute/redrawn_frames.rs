//! An export that renders a frame several times advances storage buffers only once.

use super::with_file;
use crate::support::{Folder, glsl};

/// Returns a folder with a shader that counts frames in a storage buffer, and shows the count in its red channel.
fn counter() -> Folder {
    let image = glsl("O = vec4(count[0], 0, 0, 255) / 255.;");
    let source = format!("#iStorage uint count[1]\n#iCompute add 1\nvoid add() {{ count[0]++; }}\n{image}");
    with_file("a.glsl", &source)
}

/// Exports the frame counter with `options`, and returns the count that each frame shows.
fn counts(options: &str) -> Vec<u8> {
    let folder = counter();
    folder
        .run(&format!("render a.glsl --size 1x1 {options} -o frames/%d.png"))
        .succeeded();
    let red_of = |name: &String| folder.image(&format!("frames/{name}"))[(0, 0)][0];
    folder.list("frames").iter().map(red_of).collect()
}

#[test]
fn motion_blur_advances_storage_once_in_each_frame() {
    assert_eq!(counts("--frames 0..5 --shutter"), [1, 2, 3, 4, 5]);
    assert_eq!(counts("--frames 3..5 --shutter"), [4, 5]);
}

#[test]
fn frames_between_two_steps_of_a_simulation_do_not_advance_storage() {
    assert_eq!(counts("--frames 0..5 --fps 60 --play-fps 20"), [1, 2, 2, 2, 3]);
}
