//! Image files on a channel: their formats, their bit depth, and the errors for damaged ones.

use image::{DynamicImage, ImageBuffer, Luma, LumaA, Rgb, RgbImage};

use super::{
    COPY_CHANNEL, assert_decode_error, assert_near, ffmpeg, first_texel, jpeg_huffman_table, jpeg_segment,
    run_with_local_path, shader_reading,
};
use crate::support::{Folder, shader_floats};

const ORANGE: [f32; 4] = [200.0, 100.0, 50.0, 255.0];

/// Returns a noisy image that compresses badly, so that most of its file is pixel data.
fn noise() -> RgbImage {
    RgbImage::from_fn(128, 128, |x, y| {
        Rgb([x * y * 7, x * 31 + y * y, x * x * 13 + y].map(|value| value as u8))
    })
}

#[test]
fn ordinary_formats_load_without_ffmpeg() {
    let folder = Folder::new();
    for name in ["a.tif", "a.tiff", "a.bmp", "a.tga", "a.qoi", "a.ppm"] {
        let top_row_only = |_, y| Rgb(if y == 0 { [200, 100, 50] } else { [0; 3] });
        RgbImage::from_fn(2, 2, top_row_only).save(folder.path(name)).unwrap();
        run_with_local_path(
            folder.write("a.glsl", shader_reading(name, COPY_CHANNEL)),
            "render a.glsl --size 2x2 -o a.png",
        )
        .succeeded();
        assert_eq!(folder.image("a.png"), RgbImage::from_fn(2, 2, top_row_only), "{name}");
    }
}

#[test]
fn ffmpeg_reads_the_other_formats() {
    let folder = Folder::new();
    RgbImage::from_pixel(16, 16, Rgb([200, 100, 50]))
        .save(folder.path("a.png"))
        .unwrap();
    ffmpeg(
        &folder,
        "-i a.png a.dpx a.sgi a.pcx -c:v jpeg2000 a.jp2 -pix_fmt yuv420p yuv.tif -c:v ljpeg lossless.jpg",
    );
    for name in ["a.dpx", "a.sgi", "a.pcx", "a.jp2", "yuv.tif", "lossless.jpg"] {
        assert_near(first_texel(&folder, name, ""), ORANGE, 3.0, name);
    }
    run_with_local_path(
        folder.write("a.glsl", shader_reading("a.dpx", COPY_CHANNEL)),
        "check a.glsl",
    )
    .failed(1, "ffmpeg is needed");
    assert_decode_error(
        folder.write("junk.png", [7; 5000]),
        "junk.png",
        "it is not in an image format that halfshade decodes",
    );
    assert_decode_error(
        folder.write("list.png", "ffconcat version 1.0\nfile a.png\n"),
        "list.png",
        "it is not in an image format",
    );
}

#[test]
fn half_an_image_is_an_error() {
    let folder = Folder::new();
    for name in ["a.jpg", "a.png", "a.webp", "a.tif", "a.bmp", "a.tga", "a.qoi"] {
        noise().save(folder.path(name)).unwrap();
        let whole = std::fs::read(folder.path(name)).unwrap();
        for kept in [whole.len() / 2, whole.len() * 9 / 10] {
            let cause = if name == "a.jpg" { "it is truncated" } else { "" };
            assert_decode_error(folder.write(name, &whole[..kept]), name, cause);
        }
    }
}

#[test]
fn half_a_jpeg_is_an_error_even_with_an_end_marker_or_zeros_after_it() {
    let folder = Folder::new();
    noise().save(folder.path("a.jpg")).unwrap();
    let whole = std::fs::read(folder.path("a.jpg")).unwrap();
    for end in [vec![0xff, 0xd9], vec![0; whole.len() / 2]] {
        assert_decode_error(
            folder.write("a.jpg", [&whole[..whole.len() / 2], &end].concat()),
            "a.jpg",
            "it is truncated",
        );
    }
}

#[test]
fn a_progressive_jpeg_that_ends_between_two_scans_is_an_error() {
    let folder = Folder::new();
    // One block of middle gray: a scan for its mean, and a scan for its detail.
    let first_scan = [
        vec![0xff, 0xd8],
        jpeg_segment(0xdb, &[&[0][..], &[8; 64]].concat()),
        jpeg_segment(0xc2, &[8, 0, 8, 0, 8, 1, 1, 0x11, 0]),
        jpeg_huffman_table(0x00, 0),
        jpeg_huffman_table(0x10, 0),
        jpeg_segment(0xda, &[1, 1, 0, 0, 0, 0]),
        vec![0x7f],
    ]
    .concat();
    let whole = [
        first_scan.clone(),
        jpeg_segment(0xda, &[1, 1, 0, 1, 63, 0]),
        vec![0x7f, 0xff, 0xd9],
    ]
    .concat();
    assert_near(
        first_texel(folder.write("a.jpg", whole), "a.jpg", ""),
        [128.0, 128.0, 128.0, 255.0],
        0.01,
        "whole",
    );
    assert_decode_error(folder.write("a.jpg", first_scan), "a.jpg", "it is truncated");
}

#[test]
fn a_tiff_may_contain_heights_as_floats_or_gray_with_alpha() {
    let folder = Folder::new();
    let file = std::fs::File::create(folder.path("heights.tif")).unwrap();
    let mut encoder = tiff::encoder::TiffEncoder::new(file).unwrap();
    encoder
        .write_image::<tiff::encoder::colortype::Gray32Float>(1, 1, &[-4.0])
        .unwrap();
    assert_eq!(
        first_texel(&folder, "heights.tif", ""),
        [-1020.0, -1020.0, -1020.0, 255.0]
    );
    ImageBuffer::from_pixel(2, 2, LumaA([9_u8, 77]))
        .save(folder.path("alpha.png"))
        .unwrap();
    ffmpeg(&folder, "-i alpha.png alpha.tif");
    assert_near(
        first_texel(&folder, "alpha.tif", ""),
        [9.0, 9.0, 9.0, 77.0],
        0.001,
        "gray and alpha",
    );
}

#[test]
fn a_jpeg_with_all_of_its_pixels_loads_whatever_its_end() {
    let folder = Folder::new();
    noise().save(folder.path("a.jpg")).unwrap();
    let whole = std::fs::read(folder.path("a.jpg")).unwrap();
    let expected = first_texel(&folder, "a.jpg", "");
    for bytes in [
        whole[..whole.len() - 2].to_vec(),
        [&whole, b"a phone's own data".as_slice()].concat(),
    ] {
        assert_eq!(first_texel(folder.write("a.jpg", bytes), "a.jpg", ""), expected);
    }
}

#[test]
fn gray_fills_three_channels_and_sixteen_bits_are_kept() {
    let folder = Folder::new();
    ImageBuffer::from_pixel(2, 2, Luma([30_001_u16]))
        .save(folder.path("gray.png"))
        .unwrap();
    ImageBuffer::from_pixel(2, 2, LumaA([9_u8, 77]))
        .save(folder.path("alpha.png"))
        .unwrap();
    let gray = 30_001.0 / 257.0;
    assert_near(
        first_texel(&folder, "gray.png", ""),
        [gray, gray, gray, 255.0],
        0.001,
        "16 bits",
    );
    assert_near(
        first_texel(&folder, "alpha.png", ""),
        [9.0, 9.0, 9.0, 77.0],
        0.001,
        "gray and alpha",
    );

    ImageBuffer::from_fn(2, 2, |x, _| Luma([x as u16 * 200]))
        .save(folder.path("ramp.png"))
        .unwrap();
    let coarsest = shader_reading("ramp.png", "O = textureLod(iChannel0, vec2(.1), 9.) * 65535.;");
    folder.write("a.glsl", coarsest + "#iChannel0::MinFilter \"LinearMipMapLinear\"");
    assert_near(
        shader_floats(folder.path("a.glsl"), [1, 1], 0.0)[0],
        [100.0, 100.0, 100.0, 65535.0],
        1.0,
        "a mipmap",
    );
}

#[test]
fn a_cubemap_may_have_faces_of_different_formats() {
    let folder = Folder::new();
    let face = DynamicImage::from(RgbImage::from_pixel(2, 2, Rgb([200, 100, 50])));
    for name in ["px", "nx", "py", "pz", "nz"] {
        face.save(folder.path(&format!("{name}.png"))).unwrap();
    }
    ImageBuffer::from_pixel(2, 2, Luma([300_u16]))
        .save(folder.path("ny.png"))
        .unwrap();
    let body =
        "O = vec4(texture(iChannel0, vec3(0, 0, -1)).rgb * 255., texture(iChannel0, vec3(0, -1, 0)).b * 65535.);";
    folder.write("a.glsl", shader_reading("{}.png", body));
    assert_near(
        shader_floats(folder.path("a.glsl"), [1, 1], 0.0)[0],
        [200.0, 100.0, 50.0, 300.0],
        0.01,
        "two faces",
    );
}

#[test]
fn every_row_of_an_image_of_many_strips_is_in_its_place() {
    let folder = Folder::new();
    ImageBuffer::from_fn(4000, 2500, |_, y| Luma([y as u16]))
        .save(folder.path("rows.tif"))
        .unwrap();
    folder.write(
        "a.glsl",
        shader_reading("rows.tif", "O = texelFetch(iChannel0, ivec2(3999, P.y), 0) * 65535.;"),
    );
    let rows = shader_floats(folder.path("a.glsl"), [1, 2500], 0.0);
    assert!(rows.iter().map(|row| row[2].round() as u32).eq((0..2500).rev()));
}
