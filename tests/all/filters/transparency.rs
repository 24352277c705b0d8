//! The colours that an input's fully transparent pixels hide.

use image::{DynamicImage, Rgba, RgbaImage};

use super::folder;
use super::videos::ffmpeg;
use crate::support::Folder;

/// Creates a folder with `erased.png`, whose left half is opaque blue and whose right half is fully transparent white.
fn folder_with_erased_image() -> Folder {
    let folder = folder();
    let pixel = |x, _| Rgba(if x < 16 { [0, 0, 255, 255] } else { [255, 255, 255, 0] });
    let image = RgbaImage::from_fn(32, 16, pixel);
    image.save(folder.path("erased.png")).unwrap();
    image.save(folder.path("erased-1.png")).unwrap();
    let deep = DynamicImage::from(image).into_rgba16();
    deep.save(folder.path("deep.png")).unwrap();
    folder
}

/// Asserts that the image `name` is blue at its left edge and black at its right. `what` labels a failure.
#[track_caller]
fn assert_blue_and_black(folder: &Folder, name: &str, what: &str) {
    let image = folder.image(name);
    let left = image[(0, 0)].0;
    let right = image[(image.width() - 1, 0)].0;
    assert!(left[2] > 240, "{what}: {left:?}");
    assert!(right.iter().all(|&value| value < 8), "{what}: {right:?}");
}

#[test]
fn a_transparent_pixel_is_black_in_every_output_with_no_alpha() {
    let folder = folder_with_erased_image();
    for output in [
        "out.jpg",
        "out.png --alpha=false",
        "out.exr --alpha=false",
        "out.gif --alpha=false --duration 0.1",
        "out.mp4 --duration 0.1",
    ] {
        let command = format!("render same.glsl --input erased.png -o {output}");
        folder.run(&command).succeeded();
        let mut name = output.split(' ').next().unwrap();
        if name == "out.gif" || name == "out.mp4" {
            ffmpeg(&folder, &format!("-i {name} -frames:v 1 frame.png"));
            name = "frame.png";
        }
        assert_blue_and_black(&folder, name, output);
    }
}

#[test]
fn a_transparent_pixel_is_black_from_every_kind_of_input() {
    let folder = folder_with_erased_image();
    ffmpeg(&folder, "-loop 1 -i erased.png -frames:v 3 -c:v png erased.mov");
    for input in ["deep.png", "erased.png --size 16x8", "erased-%d.png", "erased.mov"] {
        let command = format!("render same.glsl --input {input} -o out.jpg");
        folder.run(&command).succeeded();
        assert_blue_and_black(&folder, "out.jpg", input);
    }
}

#[test]
fn an_output_with_alpha_and_a_texture_keep_the_stored_colours() {
    let folder = folder_with_erased_image();
    folder.run("render same.glsl --input erased.png -o out.png").succeeded();
    let output = image::open(folder.path("out.png")).unwrap().into_rgba8();
    assert_eq!(output[(31, 0)].0, [255, 255, 255, 0]);
    let output = folder.render("same.glsl --texture erased.png --size 32x16");
    assert_eq!(output[(31, 0)].0, [255; 3]);
}
