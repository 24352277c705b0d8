//! Reads the kinds of TIFF that the `image` crate refuses or converts, and the profile, which it loses in a small file.
//! Also counts a file's pages.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::Path;

use image::ImageFormat;
use image::metadata::Orientation;
use tiff::decoder::Decoder;
use tiff::tags::{CompressionMethod, PlanarConfiguration, SampleFormat, Tag};
use tiff::{ColorType, TiffError};

use super::{Fault, Stored, color, common};
use crate::media::bitmap::Bitmap;
use crate::media::{PixelFormat, SampleType};

pub fn read(bytes: &[u8]) -> Result<Stored, Fault> {
    let mut decoder = Decoder::new(Cursor::new(bytes))?;
    let profile = decoder.get_tag_u8_vec(Tag::IccProfile).ok();
    let profile = profile.as_deref().and_then(color::parse_profile);
    let mut tag = |tag| decoder.find_tag_unsigned::<u16>(tag).ok().flatten();
    let is_float = tag(Tag::SampleFormat) == Some(SampleFormat::IEEEFP.to_u16());
    let is_jpeg = tag(Tag::Compression) == Some(CompressionMethod::ModernJPEG.to_u16());
    let is_planar = tag(Tag::PlanarConfiguration) == Some(PlanarConfiguration::Planar.to_u16());
    let orientation = tag(Tag::Orientation).and_then(|value| Orientation::from_exif(value.try_into().ok()?));

    let color = decoder.colortype()?;
    let (channels, sample) = match color {
        ColorType::Gray(32) if is_float => (1, SampleType::F32),
        ColorType::Multiband {
            bit_depth: 8,
            num_samples: 2,
        } => (2, SampleType::U8),
        ColorType::Multiband {
            bit_depth: 16,
            num_samples: 2,
        } => (2, SampleType::U16),
        ColorType::YCbCr(8) if is_jpeg => (3, SampleType::U8),
        ColorType::CMYK(8) => (4, SampleType::U8),
        ColorType::CMYK(16) => (4, SampleType::U16),
        _ => {
            return Ok(Stored {
                profile,
                ..common::read(bytes, ImageFormat::Tiff)?
            });
        }
    };
    if is_planar && channels > 1 {
        return Err(Fault::Refused(
            "it has a plane for each channel; save it with the channels interleaved".into(),
        ));
    }
    let mut bitmap = Bitmap::new(
        decoder.dimensions()?.into(),
        PixelFormat {
            channels,
            sample_type: sample,
        },
    )?;
    decoder.read_image_bytes(&mut bitmap.bytes)?;
    if color == ColorType::YCbCr(8) {
        for pixel in bitmap.bytes.as_chunks_mut().0 {
            *pixel = rgb_of_ycbcr(*pixel);
        }
    }
    let is_cmyk = matches!(color, ColorType::CMYK(_));
    Ok(Stored {
        bitmap,
        is_cmyk,
        profile,
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        exif: None,
    })
}

/// Returns how many pages follow the first in the file at `path`, which is 0 for anything but a TIFF. Thumbnails and
/// masks are not pages.
pub fn extra_page_count(path: &Path) -> usize {
    /// The bits of `NewSubfileType` that mark a copy at a lower resolution, and a transparency mask.
    const NOT_A_PAGE: u32 = 0b101;
    // Opening a pipe could block for ever.
    if !path.is_file() {
        return 0;
    }
    let Ok(Ok(mut decoder)) = File::open(path).map(|file| Decoder::new(BufReader::new(file))) else {
        return 0;
    };
    let mut count = 0;
    while decoder.more_images() && decoder.next_image().is_ok() {
        let subfile_type = decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType);
        if subfile_type.ok().flatten().unwrap_or(0) & NOT_A_PAGE == 0 {
            count += 1;
        }
    }
    count
}

/// With JPEG's matrix.
fn rgb_of_ycbcr([luma, blue, red]: [u8; 3]) -> [u8; 3] {
    let (luma, blue, red) = (f32::from(luma), f32::from(blue) - 128.0, f32::from(red) - 128.0);
    [
        luma + 1.402 * red,
        luma - 0.344_136 * blue - 0.714_136 * red,
        luma + 1.772 * blue,
    ]
    .map(|value| value.round() as u8)
}

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(cause) => {
                Self::Unsupported(format!("halfshade cannot decode it itself ({cause})"))
            }
            TiffError::IoError(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => Self::CutShort,
            other => Self::Refused(other.to_string()),
        }
    }
}
