//! Converts HDR and wide-gamut pixels to SDR sRGB.
//!
//! This is not left to ffmpeg, because many builds lack the filters for it. Each pixel is made linear with reference
//! white at 1, converted to sRGB's primaries and clipped to its gamut. HDR highlights are then compressed.

use std::sync::LazyLock;

use rayon::prelude::*;

use super::color_tags::{
    BT_2020_PRIMARIES, DCI_P3_PRIMARIES, DISPLAY_P3_PRIMARIES, HLG_TRANSFER, LINEAR_TRANSFER, PQ_TRANSFER, UNSPECIFIED,
};
use crate::media::texture::srgb_to_linear;

/// A conversion between two sets of primaries, in linear light. Each row gives one output channel.
type Matrix = [[f32; 3]; 3];
const IDENTITY: Matrix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const FROM_BT_2020: Matrix = [
    [1.660_491, -0.587_641, -0.072_85],
    [-0.124_55, 1.132_9, -0.008_35],
    [-0.018_151, -0.100_579, 1.118_73],
];
const FROM_P3: Matrix = [
    [1.224_94, -0.224_94, 0.0],
    [-0.042_057, 1.042_057, 0.0],
    [-0.019_638, -0.078_636, 1.098_274],
];

/// ITU-R BT.2408 puts reference white at this HLG signal, and at this many nits in PQ.
const HLG_WHITE_SIGNAL: f32 = 0.75;
const PQ_WHITE_NITS: f32 = 203.0;
/// The PQ brightness that becomes full white. Most video is mastered for this peak.
const PQ_PEAK_NITS: f32 = 1000.0;
/// HDR light up to this share of reference white is unchanged. All that is brighter shares the rest of the range.
const KNEE: f32 = 0.8;

const CODES: usize = 1 << 16;
const MAX_CODE: f32 = u16::MAX as f32;
/// The number of pixels that are converted at a time. Their floats fit in a core's first cache.
const BLOCK_PIXELS: usize = 1024;

/// An RGBA pixel with 16 bits per channel, in the machine's byte order.
type Pixel = [[u8; 2]; 4];

/// The sRGB code for each 16-bit amount of linear light.
static SRGB_CODES: LazyLock<Box<[u16; CODES]>> =
    LazyLock::new(|| tabulate(|light| (linear_to_srgb(light) * MAX_CODE).round() as u16));

/// Converts pixels of one colour space to sRGB.
pub struct ToneMapper {
    /// The linear light of each stored code.
    light_of_code: Box<[f32; CODES]>,
    to_srgb_primaries: Matrix,
    /// The light that becomes full white, relative to reference white. It is `None` for SDR.
    peak: Option<f32>,
}

impl ToneMapper {
    /// Returns the conversion to sRGB for pixels with these colour `primaries` and this `transfer` curve, which are
    /// code points of ITU-T H.273. Returns `None` if the pixels can be shown as sRGB already.
    pub fn for_code_points(primaries: u8, transfer: u8) -> Option<Self> {
        let peak = match transfer {
            HLG_TRANSFER => Some(hlg_to_linear(1.0)),
            PQ_TRANSFER => Some(PQ_PEAK_NITS / PQ_WHITE_NITS),
            _ => None,
        };
        let to_srgb_primaries = match primaries {
            BT_2020_PRIMARIES => FROM_BT_2020,
            UNSPECIFIED if peak.is_some() => FROM_BT_2020,
            DCI_P3_PRIMARIES | DISPLAY_P3_PRIMARIES => FROM_P3,
            _ if peak.is_some() || transfer == LINEAR_TRANSFER => IDENTITY,
            _ => return None,
        };
        let light_of_code = match transfer {
            HLG_TRANSFER => tabulate(hlg_to_linear),
            PQ_TRANSFER => tabulate(pq_to_linear),
            LINEAR_TRANSFER => tabulate(|light| light),
            // All other SDR video is shown with sRGB's curve, so grays keep their values here too.
            _ => tabulate(srgb_to_linear),
        };
        Some(Self {
            light_of_code,
            to_srgb_primaries,
            peak,
        })
    }

    /// Converts the pixels in `rgba` to sRGB in place. They have 16 bits per channel, in the machine's byte order.
    pub fn apply(&self, rgba: &mut [u8]) {
        let (channels, _) = rgba.as_chunks_mut();
        let (pixels, _) = channels.as_chunks_mut();
        pixels
            .par_chunks_mut(BLOCK_PIXELS)
            .for_each(|block| self.convert_block(block));
    }

    /// Converts up to [`BLOCK_PIXELS`] pixels to sRGB in place: it decodes them to linear light, maps their gamut and
    /// highlights, and encodes them again. The table lookups have loops of their own, so that the compiler can
    /// vectorise the arithmetic between them.
    fn convert_block(&self, pixels: &mut [Pixel]) {
        let mut planes = [[0.0; BLOCK_PIXELS]; 3];
        for (index, pixel) in pixels.iter().enumerate() {
            for (plane, &code) in planes.iter_mut().zip(pixel) {
                plane[index] = self.light_of_code[usize::from(u16::from_ne_bytes(code))];
            }
        }

        let [reds, greens, blues] = &mut planes;
        for ((red, green), blue) in reds.iter_mut().zip(greens).zip(blues) {
            [*red, *green, *blue] = self.srgb_light([*red, *green, *blue]);
        }

        let srgb_codes = &**SRGB_CODES;
        for (index, pixel) in pixels.iter_mut().enumerate() {
            for (plane, code) in planes.iter().zip(pixel) {
                *code = srgb_codes[usize::from(nearest_code(plane[index]))].to_ne_bytes();
            }
        }
    }

    /// Returns the linear sRGB light, from 0 to 1, for the light in a pixel's own primaries.
    #[inline(always)]
    fn srgb_light(&self, [red, green, blue]: [f32; 3]) -> [f32; 3] {
        let light = self
            .to_srgb_primaries
            .map(|row| (row[0] * red + row[1] * green + row[2] * blue).max(0.0));
        let Some(peak) = self.peak else {
            return light.map(|channel| channel.min(1.0));
        };
        // One factor for all three channels keeps the hue. It is 1 up to the knee.
        let brightest = light[0].max(light[1]).max(light[2]).max(KNEE);
        let factor = compress_highlight(brightest, peak) / brightest;
        light.map(|channel| (channel * factor).min(1.0))
    }
}

/// Rounds `value`, from 0 to 1, to 16 bits. Adding 2^23 leaves the rounded number in the float's lowest bits, which is
/// several times faster than a cast that has to check its range.
fn nearest_code(value: f32) -> u16 {
    (value * MAX_CODE + 8_388_608.0).to_bits() as u16
}

/// Maps `light` from `KNEE..peak` to `KNEE..1` with Reinhard's extended curve, whose slope at the knee is 1.
fn compress_highlight(light: f32, peak: f32) -> f32 {
    let headroom = 1.0 - KNEE;
    let excess = light.min(peak) - KNEE;
    let lift = headroom / (peak - KNEE).powi(2);
    KNEE + headroom * excess * (1.0 + lift * excess) / (headroom + excess)
}

/// Returns `function` of each 16-bit code, which it receives as a number from 0 to 1.
fn tabulate<T>(function: impl Fn(f32) -> T) -> Box<[T; CODES]> {
    let values: Box<[T]> = (0..CODES).map(|code| function(code as f32 / MAX_CODE)).collect();
    values.try_into().ok().expect("there is a value for each code")
}

/// Returns the scene light of an HLG signal, relative to reference white. No system gamma follows, because BT.2100's
/// is close to 1 at the brightness of an SDR monitor.
fn hlg_to_linear(signal: f32) -> f32 {
    const A: f32 = 0.178_832_77;
    const B: f32 = 0.284_668_92;
    const C: f32 = 0.559_910_7;
    let scene_light = |signal: f32| {
        if signal <= 0.5 {
            signal * signal / 3.0
        } else {
            (((signal - C) / A).exp() + B) / 12.0
        }
    };
    scene_light(signal) / scene_light(HLG_WHITE_SIGNAL)
}

/// Returns the display light of a PQ signal, relative to reference white. The constants are those of BT.2100.
fn pq_to_linear(signal: f32) -> f32 {
    const M1: f32 = 2610.0 / 16384.0;
    const M2: f32 = 2523.0 / 32.0;
    const C1: f32 = 3424.0 / 4096.0;
    const C2: f32 = 2413.0 / 128.0;
    const C3: f32 = 2392.0 / 128.0;
    let power = signal.powf(1.0 / M2);
    let nits = 10_000.0 * ((power - C1).max(0.0) / (C2 - C3 * power)).powf(1.0 / M1);
    nits / PQ_WHITE_NITS
}

/// Encodes linear `light` from 0 to 1 with the sRGB curve.
fn linear_to_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 {
        light * 12.92
    } else {
        1.055 * light.powf(1.0 / 2.4) - 0.055
    }
}
