//! What an image keeps of its input's metadata.

use std::fs::{self, File};
use std::io::{BufReader, Cursor};

use exif::experimental::Writer;
use exif::{Context, Field, In, Rational, Tag, Value};
use image::codecs::jpeg::{JpegEncoder, PixelDensity, PixelDensityUnit};
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ImageDecoder, ImageEncoder, Rgb, RgbImage};
use moxcms::ColorProfile;

use super::folder;
use crate::support::Folder;

const DATE: &str = "2024:05:06 07:08:09";
const COPYRIGHT: &str = "(c) Example Studio";
const OUTPUTS: [&str; 3] = ["out.jpg", "out.png", "out.exr"];

fn field(tag: Tag, value: Value) -> Field {
    Field {
        tag,
        ifd_num: In::PRIMARY,
        value,
    }
}

fn text(tag: Tag, text: &str) -> Field {
    field(tag, Value::Ascii(vec![text.into()]))
}

fn bytes(tag: Tag, bytes: &[u8]) -> Field {
    field(tag, Value::Undefined(bytes.to_vec(), 0))
}

fn number(tag: Tag, value: u16) -> Field {
    field(tag, Value::Short(vec![value]))
}

fn resolution(tag: Tag, num: u32) -> Field {
    field(tag, Value::Rational(vec![Rational { num, denom: 1 }]))
}

/// Returns the EXIF fields of a phone's photo. Each text that is not safe to publish has `PRIVATE` in it.
fn phone_fields() -> Vec<Field> {
    vec![
        text(Tag::DateTimeOriginal, DATE),
        text(Tag::OffsetTimeOriginal, "+02:00"),
        text(Tag::Copyright, COPYRIGHT),
        text(Tag::Artist, "PRIVATE artist"),
        text(Tag::CameraOwnerName, "PRIVATE owner"),
        text(Tag::BodySerialNumber, "PRIVATE serial"),
        text(Tag::ImageUniqueID, "PRIVATE id"),
        text(Tag::GPSMapDatum, "PRIVATE position"),
        text(Tag(Context::Exif, 0xfde8), "PRIVATE unknown field"),
        bytes(Tag::MakerNote, b"PRIVATE maker note"),
        bytes(Tag(Context::Tiff, 700), b"PRIVATE XMP"),
        number(Tag::ColorSpace, 0xffff),
        number(Tag::PixelXDimension, 4000),
    ]
}

/// Returns a big-endian EXIF block with `fields` and a thumbnail.
fn exif_block(fields: &[Field]) -> Vec<u8> {
    let mut writer = Writer::new();
    for field in fields {
        writer.push_field(field);
    }
    writer.set_jpeg(b"PRIVATE THUMBNAIL", In::THUMBNAIL);
    let mut block = Cursor::new(Vec::new());
    writer.write(&mut block, false).unwrap();
    block.into_inner()
}

fn orange() -> RgbImage {
    RgbImage::from_pixel(8, 4, Rgb([200, 100, 50]))
}

/// Writes a solid orange image with the EXIF `fields` through `encoder`.
fn encode(mut encoder: impl ImageEncoder, fields: &[Field]) {
    encoder.set_exif_metadata(exif_block(fields)).unwrap();
    orange().write_with_encoder(encoder).unwrap();
}

/// Writes a photo with `fields`, in the format that its name says.
fn save(folder: &Folder, name: &str, fields: &[Field]) {
    let mut file = File::create(folder.path(name)).unwrap();
    match name.rsplit_once('.').unwrap().1 {
        "jpg" => encode(JpegEncoder::new_with_quality(file, 100), fields),
        "png" => encode(PngEncoder::new(file), fields),
        "webp" => encode(WebPEncoder::new_lossless(file), fields),
        _ => {
            let layout = [
                number(Tag::ImageWidth, 1),
                number(Tag::ImageLength, 1),
                number(Tag::BitsPerSample, 8),
                number(Tag::PhotometricInterpretation, 1),
            ];
            let mut writer = Writer::new();
            for field in fields.iter().chain(&layout) {
                writer.push_field(field);
            }
            writer.set_strips(&[&[128]], In::PRIMARY);
            writer.write(&mut file, true).unwrap();
        }
    }
}

/// Converts `input` to `output` through the identity filter, and asserts that it succeeds.
#[track_caller]
fn convert(folder: &Folder, input: &str, output: &str, options: &str) {
    let command = format!("render same.glsl --input {input} -o {output} {options}");
    folder.run(&command).succeeded();
}

/// Returns whether the bytes of the file `name` contain `text`.
fn file_contains(folder: &Folder, name: &str, text: &str) -> bool {
    let file = fs::read(folder.path(name)).unwrap();
    file.windows(text.len()).any(|bytes| bytes == text.as_bytes())
}

/// Returns the EXIF field `tag` of the image `name` as text, or None if the image lacks it.
fn exif_value(folder: &Folder, name: &str, tag: Tag) -> Option<String> {
    let mut file = BufReader::new(File::open(folder.path(name)).unwrap());
    let exif = exif::Reader::new().read_from_container(&mut file).ok()?;
    Some(exif.get_field(tag, In::PRIMARY)?.display_value().to_string())
}

fn exr_attributes(folder: &Folder, name: &str) -> exr::meta::header::LayerAttributes {
    let metadata = exr::meta::MetaData::read_from_file(folder.path(name), true).unwrap();
    metadata.headers[0].own_attributes.clone()
}

/// Returns the dots per inch in a JPEG's JFIF segment or a PNG's `pHYs` chunk.
fn dpi(folder: &Folder, name: &str) -> Option<[u32; 2]> {
    let file = fs::read(folder.path(name)).unwrap();
    if name.ends_with(".jpg") {
        let dots = [14, 16].map(|at| u16::from_be_bytes([file[at], file[at + 1]]).into());
        return (file[13] == 1).then_some(dots);
    }
    let reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let chunk = reader.info().pixel_dims?;
    Some([chunk.xppu, chunk.yppu].map(|dots| (f64::from(dots) * 0.0254).round() as u32))
}

#[test]
fn by_default_only_the_date_and_the_copyright_are_kept() {
    let folder = folder();
    for input in ["in.jpg", "in.png", "in.webp", "in.tif"] {
        save(&folder, input, &phone_fields());
        for output in OUTPUTS {
            convert(&folder, input, output, "");
            assert!(!file_contains(&folder, output, "PRIVATE"), "{input} to {output}");
            assert!(file_contains(&folder, output, DATE), "{input} to {output}");
            assert!(file_contains(&folder, output, COPYRIGHT), "{input} to {output}");
        }
    }
    assert_eq!(exr_attributes(&folder, "out.exr").utc_offset, Some(-7200.0));

    convert(&folder, "out.exr", "%d.jpg", "--frames 0..1 --path compute");
    let value = |tag| exif_value(&folder, "0.jpg", tag).unwrap();
    assert_eq!(value(Tag::DateTimeOriginal), "2024-05-06 07:08:09");
    assert_eq!(value(Tag::OffsetTimeOriginal), "\"+02:00\"");
    assert!(value(Tag::Copyright).contains(COPYRIGHT));
}

#[test]
fn a_video_of_a_photo_has_its_date_and_its_copyright() {
    let folder = folder();
    save(&folder, "in.jpg", &phone_fields());
    convert(&folder, "in.jpg", "out.mp4", "--frames 0..2");
    assert_eq!(
        crate::export::probe(&folder, "out.mp4", "format_tags=creation_time,copyright"),
        [
            "TAG:creation_time=2024-05-06T05:08:09.000000Z".to_owned(),
            format!("TAG:copyright={COPYRIGHT}")
        ]
    );
    assert!(!file_contains(&folder, "out.mp4", "PRIVATE"));
}

#[test]
fn metadata_none_keeps_only_halfshades_mark() {
    let folder = folder();
    let mut fields = phone_fields();
    fields.extend([resolution(Tag::XResolution, 300), resolution(Tag::YResolution, 300)]);
    save(&folder, "in.jpg", &fields);
    for output in OUTPUTS {
        convert(&folder, "in.jpg", output, "--metadata none");
        for text in ["PRIVATE", DATE, COPYRIGHT] {
            assert!(!file_contains(&folder, output, text), "{text} in {output}");
        }
        assert!(file_contains(&folder, output, "halfshade"), "{output}");
    }
    assert_eq!([dpi(&folder, "out.jpg"), dpi(&folder, "out.png")], [None; 2]);
}

#[test]
fn metadata_all_keeps_what_is_true_of_the_output() {
    let folder = folder();
    let mut fields = phone_fields();
    fields.push(number(Tag::Orientation, 6));
    fields.push(bytes(Tag::DeviceSettingDescription, b"\xff\xd8\xff\xdb PREVIEW"));
    // Together these are too long for a JPEG.
    fields.push(bytes(Tag::UserComment, &[b'a'; 40_000]));
    fields.push(bytes(Tag::OECF, &[b'b'; 41_000]));
    save(&folder, "in.png", &fields);
    for output in ["out.jpg", "out.png"] {
        convert(&folder, "in.png", output, "--metadata all");
        for kept in ["position", "serial", "artist", "maker note", DATE, "aaaaaaaa"] {
            assert!(file_contains(&folder, output, kept), "{kept} in {output}");
        }
        for dropped in ["THUMBNAIL", "PREVIEW", "XMP"] {
            assert!(!file_contains(&folder, output, dropped), "{dropped} in {output}");
        }
        let value = |tag| exif_value(&folder, output, tag);
        assert_eq!(value(Tag::ColorSpace).unwrap(), "sRGB");
        assert_eq!(value(Tag::Orientation).unwrap(), "row 0 at top and column 0 at left");
        assert_eq!(value(Tag::PixelXDimension), None);
    }
}

#[test]
fn png_text_chunks_follow_the_metadata_option() {
    let folder = folder();
    let mut encoder = png::Encoder::new(File::create(folder.path("in.png")).unwrap(), 1, 1);
    encoder.add_text_chunk("Author".into(), "PRIVATE".into()).unwrap();
    encoder.add_ztxt_chunk("Copyright".into(), COPYRIGHT.into()).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&[0]).unwrap();
    let date = png::text_metadata::TEXtChunk::new("Creation Time", "Mon, 06 May 2024 07:08:09 -0330");
    writer.write_text_chunk(&date).unwrap();
    writer.finish().unwrap();

    for output in OUTPUTS {
        convert(&folder, "in.png", output, "");
        assert!(
            file_contains(&folder, output, COPYRIGHT) && file_contains(&folder, output, DATE),
            "{output}"
        );
        assert!(!file_contains(&folder, output, "PRIVATE"), "{output}");
    }
    assert!(file_contains(&folder, "out.jpg", "-03:30"));
    assert!(file_contains(&folder, "out.png", "Copyright\0(c)"));
    convert(&folder, "in.png", "out.png", "--metadata all");
    assert!(file_contains(&folder, "out.png", "Author\0PRIVATE"));
}

#[test]
fn the_dpi_is_kept_across_formats_and_rotates_with_the_photo() {
    let folder = folder();
    let mut encoder = JpegEncoder::new(File::create(folder.path("in.jpg")).unwrap());
    encoder.set_pixel_density(PixelDensity {
        density: (300, 150),
        unit: PixelDensityUnit::Inches,
    });
    encode(encoder, &[number(Tag::Orientation, 6), text(Tag::Copyright, COPYRIGHT)]);
    for (input, output) in [("in.jpg", "a.jpg"), ("a.jpg", "b.png"), ("b.png", "c.jpg")] {
        convert(&folder, input, output, "");
        assert_eq!(dpi(&folder, output), Some([150, 300]), "{output}");
        assert_eq!(exif_value(&folder, output, Tag::YResolution).unwrap(), "300");
    }

    let fields = [resolution(Tag::XResolution, 240), resolution(Tag::YResolution, 240)];
    save(&folder, "in.tif", &fields);
    convert(&folder, "in.tif", "d.exr", "");
    convert(&folder, "d.exr", "d.png", "");
    assert_eq!(dpi(&folder, "d.png"), Some([240; 2]));

    convert(&folder, "a.jpg", "e.jpg", "--dpi 600 --metadata all");
    assert_eq!(dpi(&folder, "e.jpg"), Some([600; 2]));
    assert_eq!(exif_value(&folder, "e.jpg", Tag::XResolution).unwrap(), "600");
}

#[test]
fn a_jpeg_of_a_wide_gamut_photo_is_tagged_as_srgb() {
    let folder = folder();
    let mut encoder = JpegEncoder::new_with_quality(File::create(folder.path("p3.jpg")).unwrap(), 100);
    let display_p3 = ColorProfile::new_display_p3().encode().unwrap();
    encoder.set_icc_profile(display_p3).unwrap();
    encode(encoder, &phone_fields());
    // A camera marks Adobe RGB with these fields, and embeds no profile.
    let adobe_rgb = [number(Tag::ColorSpace, 0xffff), text(Tag::InteroperabilityIndex, "R03")];
    save(&folder, "adobe.jpg", &adobe_rgb);

    for (input, red) in [("p3.jpg", 215), ("adobe.jpg", 227)] {
        for policy in ["safe", "all", "none"] {
            convert(&folder, input, "out.jpg", &format!("--metadata {policy}"));
            assert!(folder.image("out.jpg")[(0, 0)][0].abs_diff(red) <= 2, "{input}");
            let expected = (policy != "none").then(|| "sRGB".to_owned());
            assert_eq!(exif_value(&folder, "out.jpg", Tag::ColorSpace), expected);
            assert_eq!(exif_value(&folder, "out.jpg", Tag::InteroperabilityIndex), None);

            let reader = image::ImageReader::open(folder.path("out.jpg")).unwrap();
            let profile = reader.into_decoder().unwrap().icc_profile().unwrap().unwrap();
            let profile = ColorProfile::new_from_slice(&profile).unwrap();
            assert!((profile.red_colorant.x - 0.436).abs() < 1e-3, "{input}, {policy}");
        }
    }
}

#[test]
fn a_photo_with_damaged_exif_is_filtered_and_leaks_nothing() {
    let folder = folder();
    fs::create_dir(folder.path("in")).unwrap();
    let block = exif_block(&phone_fields());
    for length in (1..block.len()).step_by(13) {
        let mut encoder = JpegEncoder::new(File::create(folder.path(&format!("in/{length}.jpg"))).unwrap());
        encoder.set_exif_metadata(block[..length].to_vec()).unwrap();
        encoder.encode_image(&orange()).unwrap();
    }
    convert(&folder, "in", "out", "");
    assert_eq!(folder.list("out"), folder.list("in"));
    for name in folder.list("out") {
        assert!(!file_contains(&folder, &format!("out/{name}"), "PRIVATE"), "{name}");
    }
}
