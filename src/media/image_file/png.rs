//! Reads the chunks of a PNG that the `image` crate ignores: its colour tags, its resolution and its texts.

use std::io::Cursor;

use image::ImageFormat;
use moxcms::{Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, MatrixCoefficients, curve_from_gamma};
use png::{CodingIndependentCodePoints, Info, Reader, ScaledFloat, Unit};

use super::error::DecodeError;
use super::stored_image::StoredImage;
use super::{Density, color, generic};

/// Programs write a gamma of 2.2 to mean sRGB, and browsers read it so. Values this near to it count as well.
const SRGB_GAMMAS: std::ops::RangeInclusive<f32> = 2.15..=2.25;

/// One text chunk of a PNG.
#[derive(Clone, Debug)]
pub struct TextEntry {
    pub keyword: String,
    pub text: String,
}

/// What a PNG says about its image in chunks other than EXIF.
pub struct DescriptiveChunks {
    pub density: Option<Density>,
    pub texts: Vec<TextEntry>,
}

/// Decodes a PNG `file` with the `image` crate, and takes its colour space from the colour chunks.
pub fn decode(file: &[u8]) -> Result<StoredImage, DecodeError> {
    let mut stored = generic::decode(file, ImageFormat::Png)?;
    if let Some(reader) = read_header(file) {
        stored.profile = color_profile(reader.info());
    }
    Ok(stored)
}

/// Reads the chunks in front of a PNG's pixel data, and returns a reader that knows them, or `None` if they are
/// damaged.
fn read_header(file: &[u8]) -> Option<Reader<Cursor<&[u8]>>> {
    png::Decoder::new(Cursor::new(file)).read_info().ok()
}

/// Returns the colour space that a PNG's chunks describe, or `None` for sRGB. The standard ranks the chunks: `cICP`,
/// then `iCCP`, then `sRGB`, and last `gAMA` with `cHRM`.
pub fn color_profile(info: &Info) -> Option<ColorProfile> {
    if let Some(profile) = info.coding_independent_code_points.and_then(profile_from_cicp) {
        return Some(profile);
    }
    if let Some(profile) = info.icc_profile.as_deref().and_then(color::parse_profile) {
        return Some(profile);
    }
    if info.srgb.is_some() || (info.gama_chunk.is_none() && info.chrm_chunk.is_none()) {
        return None;
    }

    let mut profile = ColorProfile::new_srgb();
    // These code points would take precedence over the curves that are set below.
    profile.cicp = None;
    if let Some(chunk) = info.chrm_chunk {
        let chromaticity = |(x, y): (ScaledFloat, ScaledFloat)| Chromaticity::new(x.into_value(), y.into_value());
        let primaries = ColorPrimaries {
            red: chromaticity(chunk.red),
            green: chromaticity(chunk.green),
            blue: chromaticity(chunk.blue),
        };
        let mut with_primaries = profile.clone();
        with_primaries.update_rgb_colorimetry(chromaticity(chunk.white).to_xyyb(), primaries);
        // Chromaticities that span no triangle, such as zeros, count as none.
        if with_primaries.profile_volume().is_some_and(f32::is_normal) {
            profile = with_primaries;
        }
    }
    if let Some(chunk) = info.gama_chunk {
        // The chunk holds the exponent that encodes.
        let gamma = chunk.into_value().recip();
        if gamma.is_finite() && !SRGB_GAMMAS.contains(&gamma) {
            let curve = Some(curve_from_gamma(gamma));
            profile.red_trc = curve.clone();
            profile.green_trc = curve.clone();
            profile.blue_trc = curve;
        }
    }
    Some(profile)
}

/// Returns the colour space of a `cICP` chunk, or `None` if its code points are unknown.
fn profile_from_cicp(chunk: CodingIndependentCodePoints) -> Option<ColorProfile> {
    let profile = ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: chunk.color_primaries.try_into().ok()?,
        transfer_characteristics: chunk.transfer_function.try_into().ok()?,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: chunk.is_video_full_range_image,
    });
    profile.red_trc.is_some().then_some(profile)
}

/// Returns a PNG's print resolution, and its first text chunk for each keyword that `is_wanted` accepts. Damaged chunks
/// are skipped.
pub fn descriptive_chunks(file: &[u8], is_wanted: impl Fn(&str) -> bool) -> Option<DescriptiveChunks> {
    let mut reader = read_header(file)?;
    // Texts may follow the pixels. If the file's end is damaged, those before the damage are still read.
    let _ = reader.finish();
    let info = reader.info();

    let mut texts = Vec::new();
    let mut add = |keyword: &str, read_text: &dyn Fn() -> Option<String>| {
        let is_new = !texts.iter().any(|entry: &TextEntry| entry.keyword == keyword);
        if is_wanted(keyword)
            && is_new
            && let Some(text) = read_text()
        {
            let keyword = keyword.to_owned();
            texts.push(TextEntry { keyword, text });
        }
    };
    for chunk in &info.uncompressed_latin1_text {
        add(&chunk.keyword, &|| Some(chunk.text.clone()));
    }
    // `decompress_text` limits the size of the text, which `get_text` alone does not.
    for chunk in &info.compressed_latin1_text {
        add(&chunk.keyword, &|| {
            let mut chunk = chunk.clone();
            chunk.decompress_text().and_then(|()| chunk.get_text()).ok()
        });
    }
    for chunk in &info.utf8_text {
        add(&chunk.keyword, &|| {
            let mut chunk = chunk.clone();
            chunk.decompress_text().and_then(|()| chunk.get_text()).ok()
        });
    }

    let density = match info.pixel_dims {
        Some(dimensions) if dimensions.unit == Unit::Meter => Density::per_metre([dimensions.xppu, dimensions.yppu]),
        _ => None,
    };
    Some(DescriptiveChunks { density, texts })
}
