//! Converts the colours of an image from its colour profile to sRGB.

use std::sync::Arc;

use bytemuck::Pod;
use moxcms::{
    CmsError, ColorProfile, DataColorSpace, Layout, TransferCharacteristics, TransformExecutor, TransformOptions,
};
use rayon::prelude::*;

use crate::media::bitmap::{Bitmap, try_allocate};
use crate::media::video::ToneMapper;
use crate::media::{PixelFormat, SampleType};

/// The highest luminance that is accepted as the black of a CMYK profile. It is middle gray, and no printing press has
/// a lighter black.
const MAX_BLACK_POINT: f64 = 0.184;

/// A colour conversion of pixels whose samples have the type `T`.
type Transform<T> = Arc<dyn TransformExecutor<T> + Send + Sync>;

/// An 8-bit or a 16-bit sample.
trait IntegerSample: Pod + Default + Into<u32> + Send + Sync {
    const MAX_VALUE: u32;

    /// Converts `value`, which must be at most `MAX_VALUE`, to a sample.
    fn from_u32(value: u32) -> Self;

    /// Returns the sample's value as an index into a lookup table.
    fn index(self) -> usize {
        self.into() as usize
    }

    /// Creates the conversion from `profile` to sRGB, for input and output pixels with the given channel layouts.
    fn srgb_transform(profile: &ColorProfile, input: Layout, output: Layout) -> Result<Transform<Self>, CmsError>;
}

impl IntegerSample for u8 {
    const MAX_VALUE: u32 = 255;

    fn from_u32(value: u32) -> Self {
        value as Self
    }

    fn srgb_transform(profile: &ColorProfile, input: Layout, output: Layout) -> Result<Transform<Self>, CmsError> {
        profile.create_transform_8bit(input, &ColorProfile::new_srgb(), output, transform_options())
    }
}

impl IntegerSample for u16 {
    const MAX_VALUE: u32 = 65535;

    fn from_u32(value: u32) -> Self {
        value as Self
    }

    fn srgb_transform(profile: &ColorProfile, input: Layout, output: Layout) -> Result<Transform<Self>, CmsError> {
        profile.create_transform_16bit(input, &ColorProfile::new_srgb(), output, transform_options())
    }
}

/// Returns the options for all colour conversions. They use floating point, because fixed point is several levels off
/// in dark colours.
fn transform_options() -> TransformOptions {
    TransformOptions {
        prefer_fixed_point: false,
        ..TransformOptions::default()
    }
}

/// Parses an ICC profile. A damaged profile gives `None`, so that it is ignored as it is in a browser.
pub fn parse_profile(bytes: &[u8]) -> Option<ColorProfile> {
    ColorProfile::new_from_slice(bytes).ok()
}

/// Converts `bitmap` in place from the colour space of `profile` to sRGB. HDR is tone-mapped, and CMYK becomes opaque
/// RGBA even without a profile.
///
/// As in a browser, a profile that does not match the image's channels is ignored. Float images are never changed.
pub fn convert_to_srgb(bitmap: &mut Bitmap, is_cmyk: bool, profile: Option<&ColorProfile>) -> Result<(), String> {
    if !is_cmyk
        && bitmap.format.sample_type != SampleType::F32
        && let Some(tone_mapper) = profile.and_then(hdr_tone_mapper)
    {
        return tone_map(bitmap, &tone_mapper);
    }
    let profile = profile.filter(|profile| !is_srgb(profile));
    match bitmap.format.sample_type {
        SampleType::U8 => convert_integer_samples::<u8>(bitmap, is_cmyk, profile),
        SampleType::U16 => convert_integer_samples::<u16>(bitmap, is_cmyk, profile),
        // Floats are linear light with no upper bound, which a profile's curves would clip.
        SampleType::F32 => {}
    }
    Ok(())
}

/// Converts a CMYK, gray or RGB `bitmap` whose samples have the type `T` to sRGB. Without a `profile`, only CMYK
/// changes.
fn convert_integer_samples<T: IntegerSample>(bitmap: &mut Bitmap, is_cmyk: bool, profile: Option<&ColorProfile>) {
    if is_cmyk {
        convert_cmyk::<T>(bitmap, profile);
    } else if let Some(profile) = profile {
        if bitmap.format.channels <= 2 {
            convert_gray::<T>(bitmap, profile);
        } else {
            convert_rgb::<T>(bitmap, profile);
        }
    }
}

/// Returns the tone mapper that is also used for HDR video, if `profile` is PQ or HLG. The profile's own curves would
/// map the brightest possible light to white, and leave the image nearly black.
fn hdr_tone_mapper(profile: &ColorProfile) -> Option<ToneMapper> {
    let code_points = profile.cicp?;
    match code_points.transfer_characteristics {
        transfer @ (TransferCharacteristics::Smpte2084 | TransferCharacteristics::Hlg) => {
            ToneMapper::for_code_points(code_points.color_primaries as u8, transfer as u8)
        }
        _ => None,
    }
}

/// Converts an HDR `bitmap` to 16-bit RGBA, and tone-maps it to sRGB.
fn tone_map(bitmap: &mut Bitmap, tone_mapper: &ToneMapper) -> Result<(), String> {
    let format = PixelFormat::rgba(SampleType::U16);
    let mut rgba = try_allocate(bitmap.pixel_count() * format.bytes_per_pixel())?;
    for row in bitmap.bytes.chunks_exact(bitmap.bytes_per_row()) {
        bitmap.format.append_as_rgba(row, format.sample_type, &mut rgba);
    }
    tone_mapper.apply(&mut rgba);
    bitmap.format = format;
    bitmap.bytes = rgba;
    Ok(())
}

/// Returns whether `profile` is sRGB in effect: converting from it changes no test colour by more than one 8-bit level.
///
/// There are many sRGB profiles, which differ only by rounding. An image with one of them should keep its exact values.
fn is_srgb(profile: &ColorProfile) -> bool {
    // The test colours are all 256 grays, followed by the 27 combinations of three levels.
    let levels = [64, 128, 192];
    let colors = (0..27).map(|index| [levels[index % 3], levels[index / 3 % 3], levels[index / 9]]);
    let test_colors: Vec<u8> = (0..=255).map(|gray| [gray; 3]).chain(colors).flatten().collect();
    let converted = match profile.color_space {
        DataColorSpace::Rgb => pixels_to_srgb(profile, Layout::Rgb, &test_colors),
        DataColorSpace::Gray => pixels_to_srgb(profile, Layout::Gray, &(0..=255).collect::<Vec<u8>>()),
        _ => None,
    };
    let Some(converted) = converted else {
        return false;
    };
    let mut pairs = converted.iter().zip(&test_colors);
    pairs.all(|(after, before)| after.abs_diff(*before) <= 1)
}

/// Converts `pixels` with the channel `layout` from `profile` to three-channel sRGB. Returns `None` if the profile
/// cannot convert them.
fn pixels_to_srgb<T: IntegerSample>(profile: &ColorProfile, layout: Layout, pixels: &[T]) -> Option<Vec<T>> {
    let mut rgb = vec![T::default(); pixels.len() / layout.channels() * 3];
    let transform = T::srgb_transform(profile, layout, Layout::Rgb).ok()?;
    transform.transform(pixels, &mut rgb).ok()?;
    Some(rgb)
}

/// Converts an RGB or RGBA `bitmap` from `profile` to sRGB. Does nothing unless the profile is a usable RGB profile.
fn convert_rgb<T: IntegerSample>(bitmap: &mut Bitmap, profile: &ColorProfile) {
    let layout = match bitmap.format.channels {
        3 => Layout::Rgb,
        _ => Layout::Rgba,
    };
    if profile.color_space == DataColorSpace::Rgb
        && let Ok(transform) = T::srgb_transform(profile, layout, layout)
    {
        edit_rows_in_parallel(bitmap, |row: &mut [T]| {
            let original = row.to_vec();
            transform
                .transform(&original, row)
                .expect("both rows have the same number of pixels");
        });
    }
}

/// Converts a gray `bitmap` from `profile` to sRGB, and leaves its alpha alone. Does nothing unless the profile is a
/// usable gray or RGB profile.
///
/// Gray stays gray, so every possible value is converted once, and the pixels are looked up in that table.
fn convert_gray<T: IntegerSample>(bitmap: &mut Bitmap, profile: &ColorProfile) {
    let layout = match profile.color_space {
        DataColorSpace::Gray => Layout::Gray,
        DataColorSpace::Rgb => Layout::Rgb,
        _ => return,
    };
    let all_grays: Vec<_> = (0..=T::MAX_VALUE)
        .flat_map(|value| std::iter::repeat_n(T::from_u32(value), layout.channels()))
        .collect();
    let Some(rgb_table) = pixels_to_srgb(profile, layout, &all_grays) else {
        return;
    };
    let channels = bitmap.format.channels;
    edit_rows_in_parallel(bitmap, |row: &mut [T]| {
        for gray in row.iter_mut().step_by(channels) {
            let green_index = gray.index() * 3 + 1;
            *gray = rgb_table[green_index];
        }
    });
}

/// Converts a CMYK `bitmap` to opaque sRGB RGBA in place. With a usable CMYK `profile`, that is applied with black
/// point compensation. Otherwise the inks are assumed to be ideal.
fn convert_cmyk<T: IntegerSample>(bitmap: &mut Bitmap, profile: Option<&ColorProfile>) {
    let profile = profile.filter(|profile| profile.color_space == DataColorSpace::Cmyk);
    // moxcms calls any layout of four channels `Rgba`.
    let transform = profile.and_then(|profile| T::srgb_transform(profile, Layout::Rgba, Layout::Rgb).ok());
    let Some(transform) = transform else {
        edit_rows_in_parallel(bitmap, |row: &mut [T]| {
            let (pixels, _) = row.as_chunks_mut();
            for pixel in pixels {
                *pixel = with_opaque_alpha(ideal_cmyk_to_rgb(*pixel));
            }
        });
        return;
    };

    let compensation = black_point_compensation_table(&transform);
    edit_rows_in_parallel(bitmap, |row: &mut [T]| {
        let mut rgb_row = vec![[T::default(); 3]; row.len() / 4];
        transform
            .transform(row, rgb_row.as_flattened_mut())
            .expect("both rows have the same number of pixels");
        let (pixels, _) = row.as_chunks_mut();
        for (pixel, rgb) in pixels.iter_mut().zip(rgb_row) {
            *pixel = with_opaque_alpha(rgb.map(|sample| compensation[sample.index()]));
        }
    });
}

fn with_opaque_alpha<T: IntegerSample>([red, green, blue]: [T; 3]) -> [T; 4] {
    [red, green, blue, T::from_u32(T::MAX_VALUE)]
}

/// Returns a lookup table that applies black point compensation to the sRGB samples that a CMYK `transform` outputs.
///
/// The darkest colour that a press can print is a dark gray. Image editors stretch the tones so that it is displayed as
/// black, but moxcms does not.
fn black_point_compensation_table<T: IntegerSample>(transform: &Transform<T>) -> Vec<T> {
    let max_value = f64::from(T::MAX_VALUE);
    let to_linear = |value: u32| TransferCharacteristics::Srgb.linearize(f64::from(value) / max_value);

    let full_ink = [T::from_u32(T::MAX_VALUE); 4];
    let mut darkest = [T::default(); 3];
    transform
        .transform(&full_ink, &mut darkest)
        .expect("both are one whole pixel");
    let [red, green, blue] = darkest.map(|sample| to_linear(sample.into()));
    let black_point = (0.2126 * red + 0.7152 * green + 0.0722 * blue).min(MAX_BLACK_POINT);

    let compensate = |value| {
        let stretched = ((to_linear(value) - black_point) / (1.0 - black_point)).max(0.0);
        let encoded = TransferCharacteristics::Srgb.gamma(stretched).min(1.0);
        T::from_u32((encoded * max_value).round() as u32)
    };
    (0..=T::MAX_VALUE).map(compensate).collect()
}

/// Converts a CMYK pixel to RGB without a profile. Cyan, magenta and yellow each absorb exactly one primary, and black
/// absorbs all three.
fn ideal_cmyk_to_rgb<T: IntegerSample>(cmyk: [T; 4]) -> [T; 3] {
    let [red, green, blue, brightness] = cmyk.map(|ink| T::MAX_VALUE - ink.into());
    [red, green, blue].map(|primary| T::from_u32((primary * brightness + T::MAX_VALUE / 2) / T::MAX_VALUE))
}

/// Calls `edit` on each row of `bitmap` as a slice of samples, on several threads.
fn edit_rows_in_parallel<T: IntegerSample>(bitmap: &mut Bitmap, edit: impl Fn(&mut [T]) + Sync) {
    let row_bytes = bitmap.bytes_per_row();
    bitmap.bytes.par_chunks_exact_mut(row_bytes).for_each(|bytes| {
        // The row is copied, because its bytes may not be aligned for `T`.
        let mut row = vec![T::default(); row_bytes / size_of::<T>()];
        bytemuck::cast_slice_mut(&mut row).copy_from_slice(bytes);
        edit(&mut row);
        bytes.copy_from_slice(bytemuck::cast_slice(&row));
    });
}
