//! Animated PNG and WebP.

use std::fs::{self, File};

use image::codecs::webp::WebPEncoder;
use image::{Rgba, RgbaImage};
use png::{BitDepth, BlendOp, ColorType, DisposeOp};

use super::{
    COPY_CHANNEL, assert_decode_error, assert_near, ffmpeg, first_texel, run_with_local_path, shader_reading,
    truncate_file,
};
use crate::support::{Folder, GREEN, assert_flat, glsl, shader_floats};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const NAMES: [&str; 2] = ["a.png", "a.webp"];

/// A frame of one colour.
#[derive(Clone, Copy)]
struct Frame {
    rgba: [u8; 4],
    milliseconds: u16,
}

/// Returns a red, a green and a blue frame with the given durations.
fn red_green_blue(milliseconds: [u16; 3]) -> Vec<Frame> {
    let frame = |([red, green, blue], milliseconds): ([u8; 3], u16)| Frame {
        rgba: [red, green, blue, 255],
        milliseconds,
    };
    [RED, GREEN, BLUE].into_iter().zip(milliseconds).map(frame).collect()
}

/// Writes a square animation, in the format that the extension of `name` indicates.
fn write_animation(folder: &Folder, name: &str, side: u32, frames: &[Frame]) {
    if name.ends_with(".webp") {
        folder.write(name, animated_webp(side, frames));
        return;
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_animated(frames.len() as u32, 1).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for frame in frames {
        writer.set_frame_delay(frame.milliseconds, 1000).unwrap();
        let pixels = frame.rgba.repeat((side * side) as usize);
        writer.write_image_data(&pixels).unwrap();
    }
    writer.finish().unwrap();
    folder.write(name, file);
}

/// Encodes `frames` as a square, lossless animated WebP.
fn animated_webp(side: u32, frames: &[Frame]) -> Vec<u8> {
    const ANIMATED_WITH_ALPHA: u8 = 0x12;
    const DO_NOT_BLEND: u8 = 0x02;
    let chunk = |name: &[u8], parts: &[&[u8]]| {
        let contents = parts.concat();
        [name, &(contents.len() as u32).to_le_bytes(), &contents].concat()
    };
    let size = (side - 1).to_le_bytes()[..3].repeat(2);
    let mut chunks = chunk(b"VP8X", &[&[ANIMATED_WITH_ALPHA, 0, 0, 0], &size]);
    chunks.extend(chunk(b"ANIM", &[&[0; 6]]));
    for frame in frames {
        let mut encoded = Vec::new();
        let image = RgbaImage::from_pixel(side, side, Rgba(frame.rgba));
        image
            .write_with_encoder(WebPEncoder::new_lossless(&mut encoded))
            .unwrap();
        let duration = frame.milliseconds.to_le_bytes();
        let parts: [&[u8]; 5] = [&[0; 6], &size, &duration, &[0, DO_NOT_BLEND], &encoded[12..]];
        chunks.extend(chunk(b"ANMF", &parts));
    }
    chunk(b"RIFF", &[b"WEBP", &chunks])
}

/// Returns a new folder with `same.glsl`, a filter that leaves its input unchanged.
fn folder_with_filter() -> Folder {
    let folder = Folder::new();
    folder.write("same.glsl", glsl(COPY_CHANNEL));
    folder
}

/// Checks that the images in the subfolder `name` have these colours, in order.
#[track_caller]
fn assert_frames(folder: &Folder, name: &str, expected: &[[u8; 3]]) {
    let color = |file: &String| folder.image(&format!("{name}/{file}"))[(0, 0)].0;
    let found: Vec<_> = folder.list(name).iter().map(color).collect();
    assert_eq!(found, expected, "{name}");
}

#[test]
fn an_animation_plays_and_loops_on_a_channel_and_as_an_input_with_no_ffmpeg() {
    for name in NAMES {
        let folder = folder_with_filter();
        // A frame that states no duration lasts a tenth of a second.
        write_animation(&folder, name, 4, &red_green_blue([200, 0, 300]));
        folder.write("channel.glsl", shader_reading(name, COPY_CHANNEL));
        for source in [
            "channel.glsl".to_owned(),
            format!("same.glsl --texture {name}"),
            format!("same.glsl --input {name}"),
        ] {
            let command = format!("render {source} --size 4x4 --fps 10 --frames 0..9 -o out/%d.png");
            run_with_local_path(&folder, &command).succeeded();
            assert_frames(&folder, "out", &[RED, RED, GREEN, BLUE, BLUE, BLUE, RED, RED, GREEN]);
        }
    }
}

#[test]
fn filtering_an_animation_outputs_each_frame_once() {
    for name in NAMES {
        let folder = folder_with_filter();
        for milliseconds in [[200; 3], [33, 34, 33], [50, 700, 20]] {
            write_animation(&folder, name, 4, &red_green_blue(milliseconds));
            let command = format!("render same.glsl --input {name} -o {}/%d.png", milliseconds[0]);
            folder.run(&command).succeeded();
            assert_frames(&folder, &milliseconds[0].to_string(), &[RED, GREEN, BLUE]);
        }
    }
}

#[test]
fn an_animation_in_a_folder_becomes_a_gif() {
    let folder = folder_with_filter();
    write_animation(&folder, "in/a.png", 5, &red_green_blue([200; 3]));
    write_animation(&folder, "in/b.webp", 5, &red_green_blue([200; 3]));
    write_animation(&folder, "in/single.png", 5, &red_green_blue([200; 3])[..1]);
    folder.run("render same.glsl --input in -o out").succeeded();
    assert_eq!(folder.list("out"), ["a.gif", "b.gif", "single.png"]);
    for stem in ["a", "b"] {
        fs::create_dir(folder.path(stem)).unwrap();
        ffmpeg(&folder, &format!("-i out/{stem}.gif -r 5 {stem}/%d.png"));
        assert_frames(&folder, stem, &[RED, GREEN, BLUE]);
    }
}

#[test]
fn an_animation_too_large_to_cache_is_decoded_again_for_each_loop() {
    let folder = folder_with_filter();
    let frame = |number| Frame {
        rgba: [number, 0, 0, 255],
        milliseconds: 100,
    };
    let frames: Vec<_> = (0..20).map(frame).collect();
    write_animation(&folder, "a.png", 1024, &frames);
    folder
        .run("render same.glsl --texture a.png --size 1x1 --fps 10/19 --frames 0..6 -o out/%d.png")
        .succeeded();
    assert_frames(&folder, "out", &[0, 19, 18, 17, 16, 15].map(|red| [red, 0, 0]));
}

#[test]
fn the_frames_of_a_png_are_blended_and_disposed_of_in_16_bits() {
    let folder = Folder::new();
    let mut encoder = png::Encoder::new(File::create(folder.path("a.png")).unwrap(), 2, 1);
    encoder.set_color(ColorType::GrayscaleAlpha);
    encoder.set_depth(BitDepth::Sixteen);
    encoder.set_animated(4, 0).unwrap();
    encoder.set_sep_def_img(true).unwrap();
    encoder.set_frame_delay(1, 1).unwrap();
    let mut writer = encoder.write_header().unwrap();
    let gray = |value: u16, alpha: u16| [value, alpha].map(u16::to_be_bytes).concat();
    // This image is not part of the animation.
    writer.write_image_data(&gray(9, 65535).repeat(2)).unwrap();
    writer.write_image_data(&gray(1000, 65535).repeat(2)).unwrap();
    writer.set_frame_dimension(1, 1).unwrap();
    writer.set_blend_op(BlendOp::Over).unwrap();
    for (x, dispose, pixel) in [
        (1, DisposeOp::Previous, gray(3000, 32768)),
        (0, DisposeOp::Background, gray(5000, 65535)),
        (1, DisposeOp::None, gray(7000, 0)),
    ] {
        writer.set_frame_position(x, 0).unwrap();
        writer.set_dispose_op(dispose).unwrap();
        writer.write_image_data(&pixel).unwrap();
    }
    writer.finish().unwrap();

    folder.write("a.glsl", shader_reading("a.png", COPY_CHANNEL));
    let expected = [[1000.0, 1000.0], [1000.0, 2000.0], [5000.0, 1000.0], [0.0, 1000.0]];
    for (second, expected) in expected.into_iter().enumerate() {
        let pixels = shader_floats(folder.path("a.glsl"), [2, 1], second as f64 + 0.5);
        let found = [0, 1].map(|x| pixels[x][0] * 65535.0);
        assert_near(found, expected, 1.5, &format!("frame {second}"));
    }
}

#[test]
fn an_animation_has_the_colour_space_of_its_file() {
    let folder = Folder::new();
    let mut encoder = png::Encoder::new(File::create(folder.path("a.png")).unwrap(), 1, 1);
    encoder.set_source_gamma(png::ScaledFloat::new(1.0));
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&[100]).unwrap();
    writer.write_image_data(&[50]).unwrap();
    writer.finish().unwrap();
    assert_eq!(first_texel(&folder, "a.png", "")[0].round(), 168.0);
    let raw = "#iChannel0::ColorSpace \"Raw\"\n";
    assert_eq!(first_texel(&folder, "a.png", raw)[0].round(), 100.0);
}

#[test]
fn a_transparent_pixel_of_an_animated_input_is_black_with_no_alpha() {
    let folder = folder_with_filter();
    let mut frames = red_green_blue([500; 3]);
    frames[1].rgba[3] = 0;
    for name in NAMES {
        write_animation(&folder, name, 16, &frames);
        let image = folder.render(&format!("same.glsl --input {name} --time 0.5"));
        assert_flat(&image, [0; 3], name);
    }
}

#[test]
fn a_truncated_animation_is_rejected() {
    let folder = Folder::new();
    for name in NAMES {
        write_animation(&folder, name, 4, &red_green_blue([200; 3]).repeat(4));
        truncate_file(&folder, name);
        assert_decode_error(&folder, name, "it is truncated");
    }
}
