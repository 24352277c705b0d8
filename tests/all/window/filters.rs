//! Filters in the window.

use image::{Rgb, RgbImage, Rgba, RgbaImage};

use super::harness::{BLUE, GREEN, RED, Viewer};
use super::widgets;
use crate::support::{Folder, glsl};

#[test]
fn the_canvas_has_the_size_of_the_input_and_a_wipe_compares_the_two() {
    let folder = Folder::new();
    let write_input = |color| {
        RgbImage::from_pixel(200, 120, Rgb(color))
            .save(folder.path("in.png"))
            .unwrap()
    };
    write_input(RED);
    folder.write("a.glsl", glsl("O = texelFetch(iChannel0, ivec2(P), 0).grba;"));
    let viewer = Viewer::open(&folder, "a.glsl --input in.png");
    viewer.wait_for_title("200x120");
    viewer.wait_for_color(GREEN);
    viewer.press("F4");
    viewer.wait_for_pixels("a wipe", |pixels| {
        [pixels[(60, 110)].0, pixels[(140, 110)].0] == [RED, GREEN]
    });
    viewer.point_at(170, 100);
    viewer.wait_for_pixels("a moved wipe", |pixels| pixels[(140, 110)].0 == RED);
    write_input(BLUE);
    viewer.wait_for_pixels("the new photo", |pixels| pixels[(190, 110)].0 == BLUE);
}

#[test]
fn a_transparent_pixel_of_the_input_is_black() {
    let folder = Folder::new();
    let transparent = RgbaImage::from_pixel(200, 120, Rgba([255, 0, 0, 0]));
    transparent.save(folder.path("in.png")).unwrap();
    folder.write("a.glsl", glsl("O = texture(iChannel0, P) + vec4(0, 1, 0, 1);"));
    Viewer::open(&folder, "a.glsl --input in.png").wait_for_color(GREEN);
}

#[test]
fn an_event_lasts_one_frame_and_a_menu_and_a_pad_set_values() {
    let folder = Folder::new();
    folder.write("a.glsl", r#"/*{ "INPUTS": [{"NAME": "bang", "TYPE": "event"}, {"NAME": "at", "TYPE": "point2D"},
        {"NAME": "mode", "TYPE": "long", "VALUES": [0, 7], "LABELS": ["Off", "Seven"]}],
        "PASSES": [{"TARGET": "sum", "PERSISTENT": true}] }*/
        void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(sum).r + float(bang) / 5, mode == 7, at.y > 100 ? 1 : 0.2, 1); }"#);
    let viewer = widgets::open(&folder, "");
    let wait_for_color = |color: [u8; 3]| viewer.wait_for_pixels("a colour", |pixels| pixels[(180, 164)].0 == color);
    viewer.click("bang trigger");
    wait_for_color([51, 0, 51]);
    viewer.click("mode menu");
    viewer.click("Seven");
    viewer.click("at pad");
    wait_for_color([51, 255, 255]);
}
