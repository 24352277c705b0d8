//! Images that are rendered in tiles.

use super::fixtures::{counter, shader};

/// Uses everything that tiling could get wrong: both pixel coordinates, the resolution and a derivative.
const DETAIL: &str = "float ripple = sin(dot(P, P) * .01 + iTime);
    O = vec4(P / iResolution.xy, fwidth(ripple) + gl_FragCoord.x / 500., .5 + .5 * ripple);";

#[test]
fn a_tiled_image_equals_an_untiled_one() {
    let folder = shader(DETAIL);
    for (options, name) in [
        ("--alpha", "a.png"),
        ("--path compute", "a.png"),
        ("--samples 3 --shutter --depth 16", "a.png"),
        ("", "a.jpg"),
        ("--alpha", "a.exr"),
    ] {
        let [whole, tiled] = ["", "--tile 15"].map(|tile| {
            folder
                .run(&format!(
                    "render a.glsl --size 37x45 --time 1 {options} {tile} -o {name}"
                ))
                .succeeded();
            image::open(folder.path(name)).unwrap()
        });
        assert!(whole == tiled, "{options} {name}");
    }
}

#[test]
fn an_image_wider_than_any_gpu_allows_has_every_pixel_in_the_right_position() {
    let folder = shader("ivec2 at = ivec2(P); O = vec4(at.x % 256, at.x / 256, at.y, 0) / 255.;");
    folder
        .run("render a.glsl --size 40001x3 --frames 0..2 -o %d.png")
        .succeeded();
    for image in [folder.render("a.glsl --size 40001x3"), folder.image("1.png")] {
        assert_eq!(image.dimensions(), (40001, 3));
        for (x, y, pixel) in image.enumerate_pixels() {
            assert_eq!(pixel.0, [x as u8, (x / 256) as u8, 2 - y as u8]);
        }
    }
}

#[test]
fn discarded_pixels_keep_their_earlier_values_in_each_tile() {
    let folder = shader("if (int(P.x + P.y) % 5 != iFrame) discard; O = vec4(P / 16., iFrame, 1);");
    assert_eq!(
        folder.render("a.glsl --frames 3..4 --tile 6"),
        folder.render("a.glsl --frames 3..4")
    );
}

#[test]
fn a_buffer_prevents_tiling_and_the_error_names_it_and_the_largest_size() {
    let folder = counter();
    let run = folder
        .run("render counter.glsl --size 70000x70000 -o a.png")
        .failed(1, "\"tally\" has to hold the whole");
    assert!(
        run.stderr.contains("the largest size of this shape is "),
        "{}",
        run.stderr
    );
    folder
        .run("render counter.glsl --size 16x16 --tile 8 -o a.png")
        .failed(1, "leave out --tile");
    assert_eq!(folder.list("."), ["counter.glsl", "tally.glsl"]);
}
