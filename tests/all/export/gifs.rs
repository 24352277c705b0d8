//! The colours and the size of a GIF.

use std::process::Command;

use crate::support::{Folder, Run, glsl};

const GLOW: &str = "vec2 p = (2. * P - iResolution.xy) / iResolution.y;
    O.rgb = (.5 + .5 * cos(atan(p.y, p.x) + iTime + vec3(0, 2, 4))) * pow(max(0., 1. - length(p)), 3.);";
const RANGE: &str = "--size 160x90 --fps 50 --frames 0..6";

/// Returns the RGBA of all frames of `a.glsl`.
fn exact_frames(folder: &Folder, options: &str) -> Vec<u8> {
    let arguments = format!("render a.glsl {RANGE} {options} -o -");
    folder
        .command()
        .args(arguments.split_whitespace())
        .output()
        .unwrap()
        .stdout
}

/// Exports `a.glsl` as a GIF. Returns its size in bytes, and the RGBA of all frames as another decoder shows them.
fn gif_frames(folder: &Folder, options: &str) -> (u64, Vec<u8>) {
    folder
        .run(&format!("render a.glsl {RANGE} {options} -o a.gif"))
        .succeeded();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args("-v error -y -i a.gif -f rawvideo -pix_fmt rgba a.raw".split(' '));
    Run::of(ffmpeg.current_dir(folder.path("."))).succeeded();
    let size = folder.path("a.gif").metadata().unwrap().len();
    (size, std::fs::read(folder.path("a.raw")).unwrap())
}

#[test]
fn quality_trades_size_for_error_and_black_stays_black() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl(GLOW));
    let exact = exact_frames(&folder, "");
    let mut last_size = 0;
    let mut last_error = u64::MAX;
    for quality in [1, 50, 100] {
        let (size, shown) = gif_frames(&folder, &format!("--quality {quality}"));
        assert_eq!(shown.len(), exact.len());
        for (shown, exact) in shown.chunks(4).zip(exact.chunks(4)) {
            assert!(exact != [0, 0, 0, 255] || shown == exact, "black became {shown:?}");
        }
        let error = shown.iter().zip(&exact).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
        assert!(
            size > last_size && error < last_error,
            "{quality}: {size} bytes, error {error}"
        );
        last_size = size;
        last_error = error;
    }
    assert!(last_error < exact.len() as u64, "{last_error}");
}

#[test]
fn up_to_256_colours_are_kept_exactly_while_things_move() {
    let folder = Folder::new();
    for body in [
        "O = vec4(float((int(P.x) + 7 * int(P.y) + iFrame) % 256) / 255.);",
        "O.r = distance(P, vec2(10 * iFrame, 40)) < 9. ? float(iFrame) / 5. : .2; O.b = .4;",
        "O.g = 1.;",
    ] {
        folder.write("a.glsl", glsl(body));
        assert!(gif_frames(&folder, "").1 == exact_frames(&folder, ""), "{body}");
    }
}

#[test]
fn what_stands_still_is_stored_once() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl(&GLOW.replace("iTime", "0.")));
    let (six_frames, _) = gif_frames(&folder, "");
    folder
        .run("render a.glsl --size 160x90 --frames 0..1 -o one.gif")
        .succeeded();
    let one_frame = folder.path("one.gif").metadata().unwrap().len();
    assert!(six_frames < one_frame + 5 * 800, "{six_frames} against {one_frame}");
}

#[test]
fn a_moving_shape_with_alpha_leaves_no_trail() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        glsl("O = vec4(1, 0, 0, distance(P, vec2(30 * iFrame - 20, 40)) < 9.);"),
    );
    let alphas = |rgba: Vec<u8>| rgba.into_iter().skip(3).step_by(4).collect::<Vec<_>>();
    assert!(alphas(gif_frames(&folder, "--alpha").1) == alphas(exact_frames(&folder, "--alpha")));
}
