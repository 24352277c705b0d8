//! Images with a colour profile. The expected colours are worked out from each space's published primaries and curve.

use std::fs::File;

use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, tiff::TiffEncoder, webp::WebPEncoder};
use image::{DynamicImage, ImageBuffer, ImageEncoder, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use moxcms::{ColorProfile, DataColorSpace, LutDataType, LutStore, LutType, LutWarehouse, Matrix3d, ProfileClass};

use super::{COPY_CHANNEL, assert_near, first_texel, jpeg_huffman_table, jpeg_segment, shader_reading};
use crate::support::{Folder, assert_flat, glsl, shader_floats};

/// The colour in the test files. The constants after it are that colour as a shader should read it.
const STORED: [u8; 3] = [200, 100, 50];
const RAW: [f32; 4] = [200.0, 100.0, 50.0, 255.0];
const FROM_ADOBE_RGB: [f32; 4] = [227.2, 100.0, 42.4, 255.0];
const FROM_DISPLAY_P3: [f32; 4] = [214.9, 92.6, 31.0, 255.0];
const AS_RAW: &str = "#iChannel0::ColorSpace \"Raw\"\n";

/// Writes `image` with an embedded ICC `profile`, in the format that the extension of `name` indicates.
fn write_with_profile(folder: &Folder, name: &str, image: impl Into<DynamicImage>, profile: &[u8]) {
    fn write(mut encoder: impl ImageEncoder, image: DynamicImage, profile: &[u8]) {
        encoder.set_icc_profile(profile.to_vec()).unwrap();
        image.write_with_encoder(encoder).unwrap();
    }
    let file = File::create(folder.path(name)).unwrap();
    match name.rsplit_once('.').unwrap().1 {
        "png" => write(PngEncoder::new(file), image.into(), profile),
        "jpg" => write(JpegEncoder::new_with_quality(file, 100), image.into(), profile),
        "webp" => write(WebPEncoder::new_lossless(file), image.into(), profile),
        _ => write(TiffEncoder::new(file), image.into(), profile),
    }
}

fn orange() -> RgbImage {
    RgbImage::from_pixel(8, 8, Rgb(STORED))
}

fn adobe_rgb() -> Vec<u8> {
    ColorProfile::new_adobe_rgb().encode().unwrap()
}

#[test]
fn a_profile_is_converted_to_srgb_in_every_format_unless_the_channel_is_raw() {
    let folder = Folder::new();
    let display_p3 = ColorProfile::new_display_p3().encode().unwrap();
    for (profile, expected) in [(adobe_rgb(), FROM_ADOBE_RGB), (display_p3, FROM_DISPLAY_P3)] {
        for name in ["a.png", "a.jpg", "a.webp", "a.tif"] {
            write_with_profile(&folder, name, orange(), &profile);
            assert_near(first_texel(&folder, name, ""), expected, 1.5, name);
            assert_near(first_texel(&folder, name, AS_RAW), RAW, 1.01, name);
        }
        write_with_profile(&folder, "deep.png", DynamicImage::from(orange()).into_rgb16(), &profile);
        assert_near(first_texel(&folder, "deep.png", ""), expected, 0.3, "16 bits");
        write_with_profile(
            &folder,
            "alpha.png",
            RgbaImage::from_pixel(1, 1, Rgba([200, 100, 50, 77])),
            &profile,
        );
        let [red, green, blue, _] = expected;
        assert_near(
            first_texel(&folder, "alpha.png", ""),
            [red, green, blue, 77.0],
            1.0,
            "alpha",
        );
    }
}

#[test]
fn gray_is_converted_by_its_curve() {
    let folder = Folder::new();
    let linear = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    write_with_profile(&folder, "8.png", ImageBuffer::from_pixel(1, 1, Luma([51_u8])), &linear);
    write_with_profile(
        &folder,
        "16.png",
        ImageBuffer::from_pixel(1, 1, Luma([51_u16 * 257])),
        &linear,
    );
    for name in ["8.png", "16.png"] {
        assert_near(
            first_texel(&folder, name, ""),
            [123.55, 123.55, 123.55, 255.0],
            0.6,
            name,
        );
    }
}

#[test]
fn an_srgb_profile_and_an_unusable_one_leave_every_value_unchanged() {
    let folder = Folder::new();
    let ramps = RgbImage::from_fn(256, 1, |x, _| Rgb([x as u8, 255 - x as u8, (x * 7) as u8]));
    let [srgb, gray] =
        [ColorProfile::new_srgb(), ColorProfile::new_gray_with_gamma(1.0)].map(|profile| profile.encode());
    for profile in [srgb.unwrap(), gray.unwrap(), adobe_rgb()[..150].to_vec()] {
        write_with_profile(&folder, "a.png", ramps.clone(), &profile);
        assert_eq!(
            folder
                .write("a.glsl", shader_reading("a.png", COPY_CHANNEL))
                .render("a.glsl --size 256x1"),
            ramps
        );
    }
}

#[test]
fn each_face_of_a_cubemap_is_converted() {
    let folder = Folder::new();
    for face in ["px", "nx", "py", "ny", "pz", "nz"] {
        write_with_profile(&folder, &format!("{face}.png"), orange(), &adobe_rgb());
    }
    folder.write(
        "a.glsl",
        shader_reading("{}.png", "O = texture(iChannel0, vec3(0, 0, -1)) * 255.;"),
    );
    assert_near(
        shader_floats(folder.path("a.glsl"), [1, 1], 0.0)[0],
        FROM_ADOBE_RGB,
        1.0,
        "the last face",
    );
}

#[test]
fn shadertoy_media_stay_raw_and_a_texture_option_obeys_the_setting() {
    let folder = Folder::new();
    write_with_profile(folder.write("media/x", ""), "media/photo.png", orange(), &adobe_rgb());
    let converted = [227, 100, 42];
    for (url, expected) in [
        ("https://www.shadertoy.com/media/a", STORED),
        ("https://example.com", converted),
    ] {
        folder.write("a.glsl", shader_reading(&format!("{url}/photo.png"), COPY_CHANNEL));
        assert_flat(&folder.render("a.glsl --media media --size 2x2"), expected, url);
    }
    for (setting, expected) in [("", converted), (AS_RAW, STORED)] {
        folder.write("a.glsl", setting.to_owned() + &glsl(COPY_CHANNEL));
        assert_flat(
            &folder.render("a.glsl --texture media/photo.png --size 2x2"),
            expected,
            setting,
        );
    }
}

/// Returns the ICC profile of a CMYK press that prints only grays: a lightness of 50 with cyan ink, and of 20 with
/// black ink.
fn gray_cmyk_profile() -> Vec<u8> {
    let lightness = |cyan: bool, black: bool| {
        if black {
            20
        } else if cyan {
            50
        } else {
            100
        }
    };
    let corner = |index: u32| {
        [
            (0xff00_u32 * lightness(index >= 8, index % 2 == 1) / 100) as u16,
            0x8000,
            0x8000,
        ]
    };
    let table = LutDataType {
        num_input_channels: 4,
        num_output_channels: 3,
        num_clut_grid_points: 2,
        matrix: Matrix3d::IDENTITY,
        num_input_table_entries: 2,
        num_output_table_entries: 2,
        input_table: LutStore::Store16([0, 0xffff].repeat(4)),
        clut_table: LutStore::Store16((0..16).flat_map(corner).collect()),
        output_table: LutStore::Store16([0, 0xffff].repeat(3)),
        lut_type: LutType::Lut16,
    };
    let mut profile = ColorProfile::default();
    profile.color_space = DataColorSpace::Cmyk;
    profile.pcs = DataColorSpace::Lab;
    profile.profile_class = ProfileClass::OutputDevice;
    profile.lut_a_to_b_perceptual = Some(LutWarehouse::Lut(table));
    profile.encode().unwrap()
}

/// Returns a CMYK JPEG of one block of full cyan, with an embedded `profile`. As in Photoshop's files, 0 is full ink.
fn cyan_jpeg(profile: &[u8]) -> Vec<u8> {
    // The tables say "8 bits follow" for a block's mean, and "no more" for its detail.
    // The means are -128 and three times 128, from the middle level.
    let blocks = [0x7f_u64, 0x80, 0x80, 0x80].map(|mean| mean << 1);
    let scan = blocks.iter().fold(0, |bits, block| bits << 10 | block).to_be_bytes();
    [
        vec![0xff, 0xd8],
        jpeg_segment(0xee, b"Adobe\0\x64\0\0\0\0\0"),
        jpeg_segment(0xe2, &[b"ICC_PROFILE\0\x01\x01", profile].concat()),
        jpeg_segment(0xdb, &[&[0][..], &[8; 64]].concat()),
        jpeg_segment(
            0xc0,
            &[8, 0, 8, 0, 8, 4, 1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0, 4, 0x11, 0],
        ),
        jpeg_huffman_table(0x00, 8),
        jpeg_huffman_table(0x10, 0),
        jpeg_segment(0xda, &[4, 1, 0, 2, 0, 3, 0, 4, 0, 0, 63, 0]),
        scan[3..].to_vec(),
        vec![0xff, 0xd9],
    ]
    .concat()
}

#[test]
fn cmyk_is_converted_by_its_profile_and_assumes_ideal_inks_without_one() {
    let folder = Folder::new();
    folder.write("a.jpg", cyan_jpeg(&gray_cmyk_profile()));
    let mut encoder = tiff::encoder::TiffEncoder::new(File::create(folder.path("a.tif")).unwrap()).unwrap();
    let mut image = encoder.new_image::<tiff::encoder::colortype::CMYK8>(1, 1).unwrap();
    image
        .encoder()
        .write_tag(tiff::tags::Tag::IccProfile, gray_cmyk_profile().as_slice())
        .unwrap();
    image.write_data(&[255, 0, 0, 0]).unwrap();
    for name in ["a.jpg", "a.tif"] {
        // A luminance of 0.184, on a scale whose black is 0.030.
        assert_near(first_texel(&folder, name, ""), [111.0, 111.0, 111.0, 255.0], 2.0, name);
        assert_near(
            first_texel(&folder, name, AS_RAW),
            [0.0, 255.0, 255.0, 255.0],
            0.01,
            name,
        );
    }
}

/// Writes a PNG of one pixel with these extra chunks.
fn save_png_with_chunks(folder: &Folder, pixel: &[u8], chunks: &[(&[u8; 4], Vec<u8>)]) {
    let mut encoder = png::Encoder::new(File::create(folder.path("a.png")).unwrap(), 1, 1);
    encoder.set_color(match pixel.len() {
        1 => png::ColorType::Grayscale,
        _ => png::ColorType::Rgb,
    });
    let mut writer = encoder.write_header().unwrap();
    for (name, contents) in chunks {
        writer.write_chunk(png::chunk::ChunkType(**name), contents).unwrap();
    }
    writer.write_image_data(pixel).unwrap();
}

#[test]
fn a_pngs_colour_chunks_are_read_in_order_of_precedence_unless_the_channel_is_raw() {
    let folder = Folder::new();
    let numbers = |values: &[u32]| values.iter().flat_map(|value| value.to_be_bytes()).collect::<Vec<u8>>();
    let linear = || (b"gAMA", numbers(&[100_000]));
    let p3_primaries = numbers(&[31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000]);
    let srgb_primaries = numbers(&[31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000]);
    let from_linear = [229.1, 168.1, 122.4, 255.0];
    for (chunks, expected) in [
        (vec![linear()], from_linear),
        (vec![linear(), (b"cHRM", numbers(&[0; 8]))], from_linear),
        (vec![(b"cHRM", p3_primaries)], FROM_DISPLAY_P3),
        (vec![linear(), (b"cICP", vec![12, 13, 0, 1])], FROM_DISPLAY_P3),
        (vec![linear(), (b"cICP", vec![2, 2, 0, 1])], from_linear),
        (vec![linear(), (b"sRGB", vec![0])], RAW),
        (vec![(b"gAMA", numbers(&[45455])), (b"cHRM", srgb_primaries)], RAW),
        (vec![(b"gAMA", numbers(&[0]))], RAW),
    ] {
        save_png_with_chunks(&folder, &STORED, &chunks);
        let what = format!("{chunks:?}");
        let tolerance = if expected == RAW { 0.01 } else { 1.0 };
        assert_near(first_texel(&folder, "a.png", ""), expected, tolerance, &what);
        assert_near(first_texel(&folder, "a.png", AS_RAW), RAW, 0.01, &what);
    }

    save_png_with_chunks(&folder, &[100], &[linear()]);
    folder.write("same.glsl", glsl(COPY_CHANNEL));
    assert_flat(
        &folder.render("same.glsl --input a.png --size 1x1"),
        [168; 3],
        "a gray input",
    );
}

#[test]
fn an_hdr_png_is_tone_mapped_as_video_is() {
    let folder = Folder::new();
    // PQ's 122 is 73 nits, and HLG's 191 is reference white.
    for (transfer, stored, expected) in [(16, 122, 162.0), (18, 191, 244.0)] {
        save_png_with_chunks(&folder, &[stored; 3], &[(b"cICP", vec![9, transfer, 0, 1])]);
        let expected = [expected, expected, expected, 255.0];
        assert_near(first_texel(&folder, "a.png", ""), expected, 8.0, "tone-mapped");
        assert_eq!(first_texel(&folder, "a.png", AS_RAW)[0].round(), f32::from(stored));
    }
}
