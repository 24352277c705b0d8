//! Reduces images to the 256 colours that a GIF frame can have.
//!
//! A palette is kept for as long as it suits the images, and the dither is ordered. So a pixel whose colour hardly
//! changes keeps its entry from frame to frame, which avoids flicker and lets the next frame leave it out.

use super::palette::{Color, Mixture, Palette};

pub type Pixel = [u8; 4];

/// The most entries in a GIF's palette.
const MAX_ENTRIES: usize = 256;
/// The most colours in a palette that also has a transparent entry.
const MAX_COLORS: usize = MAX_ENTRIES - 1;
/// The number of colours at the lowest quality.
const MIN_COLORS: f64 = 16.0;
/// The qualities at which the number of colours and the dither's strength reach their maximum. Higher qualities replace
/// a palette sooner.
const ALL_COLORS_QUALITY: u8 = 80;
const FULL_DITHER_QUALITY: u8 = 90;
/// About how many pixels a palette is fitted to.
const SAMPLE_COUNT: usize = 30_000;
/// Colours that people notice when they are only nearly right. A fitted palette always has them.
const EXACT_COLORS: [Color; 2] = [[0; 3], [255; 3]];
/// The order of the dither's thresholds.
const BAYER_MATRIX: [[u8; 2]; 2] = [[0, 2], [3, 1]];
/// The base-2 logarithm of the number of colours whose pairs of palette entries are cached.
const CACHE_BITS: u32 = 17;

/// An image as indices into its colours. The index after the last colour is transparent.
pub struct IndexedImage {
    pub width: usize,
    pub indices: Vec<u8>,
    pub colors: Vec<Color>,
}

impl IndexedImage {
    /// Returns `None` if the colours take all entries, which happens only without alpha.
    pub fn transparent_index(&self) -> Option<u8> {
        u8::try_from(self.colors.len()).ok()
    }
}

#[derive(Clone, Copy)]
pub struct Quantiser {
    /// From 1 to 100.
    pub quality: u8,
    pub has_alpha: bool,
}

/// A palette that was fitted to an earlier image, and its mean squared error there.
pub struct FittedPalette {
    palette: Palette,
    error: f64,
}

/// Remembers which palette entries stand for recent pixels.
#[derive(Default)]
pub struct MixtureCache {
    /// The palette that the entries are of.
    colors: Vec<Color>,
    /// Pixels with their mixtures, by a hash of the pixel.
    slots: Vec<(Pixel, Mixture)>,
}

impl Quantiser {
    /// Returns the colours for the next image. If the image's own colours all fit, it keeps them exactly. Otherwise
    /// `fitted` is used, after being replaced if it no longer suits.
    pub fn choose_colors(self, pixels: &[Pixel], fitted: &mut Option<FittedPalette>) -> Vec<Color> {
        if let Some(colors) = self.distinct_colors(pixels) {
            return colors;
        }
        let blocks = pixels.chunks(pixels.len().div_ceil(SAMPLE_COUNT));
        // Any regular choice of a place in each block would keep to a few columns at some widths.
        let scattered = blocks
            .enumerate()
            .map(|(index, block)| block[(hash(index as u32) >> 16) as usize % block.len()]);
        let mut samples: Vec<Color> = scattered.filter_map(|pixel| self.color_of(pixel)).collect();
        if let Some(old) = fitted
            && old.palette.mean_squared_error(&samples) <= old.error * self.tolerated_error_growth()
        {
            return old.palette.colors().to_vec();
        }
        let mut palette = Palette::fit(&mut samples, &EXACT_COLORS, self.color_count());
        let error = palette.mean_squared_error(&samples);
        fitted
            .insert(FittedPalette { palette, error })
            .palette
            .colors()
            .to_vec()
    }

    /// Maps each pixel to one of `colors`. A pixel that has one of them exactly is never dithered.
    ///
    /// `cache` saves work if it was last used with the same colours.
    pub fn dither(self, pixels: &[Pixel], width: usize, colors: Vec<Color>, cache: &mut MixtureCache) -> IndexedImage {
        let transparent_index = colors.len().min(MAX_COLORS) as u8;
        let mut palette = Palette::new(colors.clone());
        let mut mixture_of = |pixel: Pixel| match self.color_of(pixel) {
            Some(color) => palette.mixture(color),
            None => Mixture::pure(transparent_index),
        };
        if cache.colors != colors {
            cache.colors.clone_from(&colors);
            cache.slots = vec![(Pixel::default(), mixture_of(Pixel::default())); 1 << CACHE_BITS];
        }
        let slots = &mut cache.slots[..1 << CACHE_BITS];

        let thresholds = self.thresholds();
        let mut indices = vec![0; pixels.len()];
        for (y, (row, row_indices)) in pixels.chunks(width).zip(indices.chunks_mut(width)).enumerate() {
            for (x, (&pixel, index)) in row.iter().zip(row_indices).enumerate() {
                let slot = hash(u32::from_le_bytes(pixel)) >> (32 - CACHE_BITS);
                let (cached_pixel, mixture) = &mut slots[slot as usize];
                if *cached_pixel != pixel {
                    *cached_pixel = pixel;
                    *mixture = mixture_of(pixel);
                }
                *index = mixture.entries[usize::from(mixture.second_share > thresholds[y % 2][x % 2])];
            }
        }
        IndexedImage { width, indices, colors }
    }

    /// Returns a pixel's colour, or `None` if it is transparent. A GIF has nothing in between.
    fn color_of(self, [red, green, blue, alpha]: Pixel) -> Option<Color> {
        (!self.has_alpha || alpha >= 128).then_some([red, green, blue])
    }

    /// Returns the colours of `pixels`, or `None` if they do not fit in a palette. There is always at least one.
    fn distinct_colors(self, pixels: &[Pixel]) -> Option<Vec<Color>> {
        let limit = if self.has_alpha { MAX_COLORS } else { MAX_ENTRIES };
        let mut colors = Vec::new();
        for color in pixels.chunk_by(|a, b| a == b).filter_map(|run| self.color_of(run[0])) {
            if let Err(position) = colors.binary_search(&color) {
                if colors.len() == limit {
                    return None;
                }
                colors.insert(position, color);
            }
        }
        colors.resize(colors.len().max(1), Color::default());
        Some(colors)
    }

    /// Returns how far the quality is on the way from the lowest to `full_quality`, from 0 to 1.
    fn share_of(self, full_quality: u8) -> f64 {
        f64::from(self.quality.min(full_quality) - 1) / f64::from(full_quality - 1)
    }

    /// Returns the number of colours, which grows by the same factor with each step of quality.
    fn color_count(self) -> usize {
        (MIN_COLORS * (MAX_COLORS as f64 / MIN_COLORS).powf(self.share_of(ALL_COLORS_QUALITY))).round() as usize
    }

    /// Returns the factor by which a palette's error may grow before the palette is replaced. It falls from 1.5
    /// at the default quality to 1.1 at the highest.
    fn tolerated_error_growth(self) -> f64 {
        1.1 + 0.04 * f64::from(100 - self.quality.max(FULL_DITHER_QUALITY))
    }

    /// Returns the shares above which a pixel takes a mixture's second entry. At the lowest quality they are all one
    /// half, which turns dithering off.
    fn thresholds(self) -> [[u8; 2]; 2] {
        let strength = self.share_of(FULL_DITHER_QUALITY).powi(3);
        let threshold = |rank: u8| (128.0 + strength * (f64::from(rank) * 64.0 - 96.0)) as u8;
        BAYER_MATRIX.map(|row| row.map(threshold))
    }
}

/// A multiplicative hash, whose high bits are the well-mixed ones.
fn hash(value: u32) -> u32 {
    value.wrapping_mul(0x9e37_79b1)
}
