//! Shaders as filters and transitions on images, videos and folders.
mod folders;
mod ghostty;
mod isf;
mod metadata;
mod photos;
mod state;
mod transparency;
mod video_audio;
mod video_metadata;
mod videos;

use image::{Rgb, RgbImage};

use crate::support::{Folder, glsl};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const FADE: &str = "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }";

/// Creates a folder with the identity filter `same.glsl`, the crossfade `fade.glsl`, and the solid 8x4 images
/// `red.png`, `blue.png` and `green.png`.
fn folder() -> Folder {
    let folder = Folder::new();
    folder
        .write("same.glsl", glsl("O = texture(iChannel0, P / iResolution.xy);"))
        .write("fade.glsl", FADE);
    for (name, color) in [
        ("red.png", RED),
        ("blue.png", BLUE),
        ("green.png", crate::support::GREEN),
    ] {
        RgbImage::from_pixel(8, 4, Rgb(color)).save(folder.path(name)).unwrap();
    }
    folder
}

/// Runs `render` with `arguments` and no default size, so that the input sets the size, and returns the image.
#[track_caller]
fn filter(folder: &Folder, arguments: &str) -> RgbImage {
    folder.run(&format!("render {arguments} -o out.png")).succeeded();
    folder.image("out.png")
}
