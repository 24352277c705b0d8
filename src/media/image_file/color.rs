//! Converts a picture's colours to sRGB, by its colour profile.

use std::sync::Arc;

use bytemuck::Pod;
use moxcms::{
    CmsError, ColorProfile, DataColorSpace, Layout, TransferCharacteristics, TransformExecutor, TransformOptions,
};
use rayon::prelude::*;

use crate::media::bitmap::{Bitmap, reserve};
use crate::media::video::ToneMapper;
use crate::media::{PixelFormat, SampleType};

/// The luminance of middle gray. No press has a lighter black.
const LIGHTEST_BLACK: f64 = 0.184;

type Transform<T> = Arc<dyn TransformExecutor<T> + Send + Sync>;

/// A sample that is an integer.
trait Level: Pod + Default + Into<u32> + Send + Sync {
    const FULL: u32;

    /// Takes at most `FULL`.
    fn of(level: u32) -> Self;

    fn index(self) -> usize {
        self.into() as usize
    }

    fn transform(profile: &ColorProfile, from: Layout, to: Layout) -> Result<Transform<Self>, CmsError>;
}

impl Level for u8 {
    const FULL: u32 = 255;

    fn of(level: u32) -> Self {
        level as Self
    }

    fn transform(profile: &ColorProfile, from: Layout, to: Layout) -> Result<Transform<Self>, CmsError> {
        profile.create_transform_8bit(from, &ColorProfile::new_srgb(), to, options())
    }
}

impl Level for u16 {
    const FULL: u32 = 65535;

    fn of(level: u32) -> Self {
        level as Self
    }

    fn transform(profile: &ColorProfile, from: Layout, to: Layout) -> Result<Transform<Self>, CmsError> {
        profile.create_transform_16bit(from, &ColorProfile::new_srgb(), to, options())
    }
}

fn options() -> TransformOptions {
    // Fixed point is several levels off in dark colours.
    TransformOptions {
        prefer_fixed_point: false,
        ..TransformOptions::default()
    }
}

/// Parses an ICC profile. As in a browser, one that is damaged counts as none.
pub fn parse_profile(bytes: &[u8]) -> Option<ColorProfile> {
    ColorProfile::new_from_slice(bytes).ok()
}

/// Inks become opaque RGBA, with or without a profile. As in a browser, a profile that is for other channels than the
/// picture's counts as none.
pub fn convert(bitmap: &mut Bitmap, is_cmyk: bool, profile: Option<&ColorProfile>) -> Result<(), String> {
    if !is_cmyk
        && bitmap.format.sample_type != SampleType::F32
        && let Some(tone_mapper) = profile.and_then(hdr_tone_mapper)
    {
        return tone_map(bitmap, &tone_mapper);
    }
    let profile = profile.filter(|profile| !is_srgb(profile));
    match (bitmap.format.sample_type, is_cmyk, profile) {
        (SampleType::U8, true, profile) => convert_inks::<u8>(bitmap, profile),
        (SampleType::U16, true, profile) => convert_inks::<u16>(bitmap, profile),
        (SampleType::U8, false, Some(profile)) => convert_light::<u8>(bitmap, profile),
        (SampleType::U16, false, Some(profile)) => convert_light::<u16>(bitmap, profile),
        // Floats are linear light with no upper bound, which a profile's curves would cut off.
        (SampleType::F32, ..) | (_, false, None) => {}
    }
    Ok(())
}

/// Returns the conversion that HDR video gets, if `profile` is PQ or HLG. The profile's own curves would take the
/// brightest possible light for white, and leave the picture nearly black.
fn hdr_tone_mapper(profile: &ColorProfile) -> Option<ToneMapper> {
    let code_points = profile.cicp?;
    match code_points.transfer_characteristics {
        transfer @ (TransferCharacteristics::Smpte2084 | TransferCharacteristics::Hlg) => {
            ToneMapper::for_code_points(code_points.color_primaries as u8, transfer as u8)
        }
        _ => None,
    }
}

fn tone_map(bitmap: &mut Bitmap, tone_mapper: &ToneMapper) -> Result<(), String> {
    let format = PixelFormat::rgba(SampleType::U16);
    let mut rgba = reserve(bitmap.bytes.len() / bitmap.format.bytes_per_pixel() * format.bytes_per_pixel())?;
    for row in bitmap.bytes.chunks_exact(bitmap.row_bytes()) {
        bitmap.format.append_as_rgba(row, format.sample_type, &mut rgba);
    }
    tone_mapper.apply(&mut rgba);
    bitmap.format = format;
    bitmap.bytes = rgba;
    Ok(())
}

/// There are many sRGB profiles, which differ by rounding. A file with one of them keeps its exact numbers.
fn is_srgb(profile: &ColorProfile) -> bool {
    let levels = [64, 128, 192];
    let colors = (0..27).map(|index| [levels[index % 3], levels[index / 3 % 3], levels[index / 9]]);
    let probes: Vec<u8> = (0..=255).map(|gray| [gray; 3]).chain(colors).flatten().collect();
    let converted = match profile.color_space {
        DataColorSpace::Rgb => to_rgb(profile, Layout::Rgb, &probes),
        DataColorSpace::Gray => to_rgb(profile, Layout::Gray, &(0..=255).collect::<Vec<u8>>()),
        _ => None,
    };
    converted.is_some_and(|converted| {
        converted
            .iter()
            .zip(&probes)
            .all(|(after, before)| after.abs_diff(*before) <= 1)
    })
}

fn to_rgb<T: Level>(profile: &ColorProfile, layout: Layout, pixels: &[T]) -> Option<Vec<T>> {
    let mut rgb = vec![T::default(); pixels.len() / layout.channels() * 3];
    T::transform(profile, layout, Layout::Rgb)
        .ok()?
        .transform(pixels, &mut rgb)
        .ok()?;
    Some(rgb)
}

fn convert_light<T: Level>(bitmap: &mut Bitmap, profile: &ColorProfile) {
    let channels = bitmap.format.channels;
    if channels <= 2 {
        return convert_gray::<T>(bitmap, profile);
    }
    let layout = if channels == 3 { Layout::Rgb } else { Layout::Rgba };
    if profile.color_space == DataColorSpace::Rgb
        && let Ok(transform) = T::transform(profile, layout, layout)
    {
        change_rows(bitmap, |row: &mut [T]| {
            let stored = row.to_vec();
            transform
                .transform(&stored, row)
                .expect("both rows have the same whole pixels");
        });
    }
}

/// Gray stays gray, so a table of every level does it.
fn convert_gray<T: Level>(bitmap: &mut Bitmap, profile: &ColorProfile) {
    let layout = match profile.color_space {
        DataColorSpace::Gray => Layout::Gray,
        DataColorSpace::Rgb => Layout::Rgb,
        _ => return,
    };
    let ramp: Vec<_> = (0..=T::FULL)
        .flat_map(|level| std::iter::repeat_n(T::of(level), layout.channels()))
        .collect();
    let Some(table) = to_rgb(profile, layout, &ramp) else {
        return;
    };
    let channels = bitmap.format.channels;
    change_rows(bitmap, |row: &mut [T]| {
        for gray in row.iter_mut().step_by(channels) {
            *gray = table[gray.index() * 3 + 1];
        }
    });
}

fn convert_inks<T: Level>(bitmap: &mut Bitmap, profile: Option<&ColorProfile>) {
    let profile = profile.filter(|profile| profile.color_space == DataColorSpace::Cmyk);
    // moxcms calls any four channels Rgba.
    let transform = profile.and_then(|profile| T::transform(profile, Layout::Rgba, Layout::Rgb).ok());
    let press = transform.map(|transform| (black_point_table(&transform), transform));
    change_rows(bitmap, |row: &mut [T]| {
        let mut rgb = vec![T::default(); row.len() / 4 * 3];
        match &press {
            Some((table, transform)) => {
                transform
                    .transform(row, &mut rgb)
                    .expect("both rows have the same whole pixels");
                for level in &mut rgb {
                    *level = table[level.index()];
                }
            }
            None => rgb = row.as_chunks().0.iter().copied().flat_map(ideal_inks).collect(),
        }
        for (pixel, &[red, green, blue]) in row.as_chunks_mut().0.iter_mut().zip(rgb.as_chunks().0) {
            *pixel = [red, green, blue, T::of(T::FULL)];
        }
    });
}

/// A press's darkest colour is a dark gray. Image editors stretch the tones so that it shows as black, and moxcms does
/// not. This gives each sRGB level's place after that stretch.
fn black_point_table<T: Level>(transform: &Transform<T>) -> Vec<T> {
    let full = f64::from(T::FULL);
    let light = |level: u32| TransferCharacteristics::Srgb.linearize(f64::from(level) / full);
    let mut darkest = [T::default(); 3];
    transform
        .transform(&[T::of(T::FULL); 4], &mut darkest)
        .expect("both are one whole pixel");
    let [red, green, blue] = darkest.map(|level| light(level.into()));
    let black = (0.2126 * red + 0.7152 * green + 0.0722 * blue).min(LIGHTEST_BLACK);
    let stretched = |level| TransferCharacteristics::Srgb.gamma(((light(level) - black) / (1.0 - black)).max(0.0));
    (0..=T::FULL)
        .map(|level| T::of((stretched(level).min(1.0) * full).round() as u32))
        .collect()
}

/// What is left of white light under inks that each take away just their own part.
fn ideal_inks<T: Level>(inks: [T; 4]) -> [T; 3] {
    let [red, green, blue, all] = inks.map(|ink| T::FULL - ink.into());
    [red, green, blue].map(|light| T::of((light * all + T::FULL / 2) / T::FULL))
}

fn change_rows<T: Level>(bitmap: &mut Bitmap, change: impl Fn(&mut [T]) + Sync) {
    let row_bytes = bitmap.row_bytes();
    let change_row = |bytes: &mut [u8]| {
        // A copy, since bytes need not be aligned for `T`.
        let mut row = vec![T::default(); row_bytes / size_of::<T>()];
        bytemuck::cast_slice_mut(&mut row).copy_from_slice(bytes);
        change(&mut row);
        bytes.copy_from_slice(bytemuck::cast_slice(&row));
    };
    bitmap.bytes.par_chunks_exact_mut(row_bytes).for_each(change_row);
}
