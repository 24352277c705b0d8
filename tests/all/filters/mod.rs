//! Shaders on photos and films.

mod films;
mod folders;
mod ghostty;
mod isf;
mod metadata;
mod photos;
mod state;
mod transparency;
mod video_audio;
mod video_metadata;

use image::{Rgb, RgbImage};

use crate::support::{Folder, glsl};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const FADE: &str = "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }";

/// With `same.glsl`, which changes nothing, `fade.glsl`, and flat pictures of 8x4.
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

/// Renders at the size that the inputs give.
#[track_caller]
fn filter(folder: &Folder, arguments: &str) -> RgbImage {
    folder.run(&format!("render {arguments} -o out.png")).succeeded();
    folder.image("out.png")
}
