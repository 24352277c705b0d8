//! Parsers for the values of options. Each returns an error that tells the user what to type.

use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use crate::Setting;

const SECONDS_RANGE: RangeInclusive<f64> = 0.0..=1e9;
const FRAME_RATE_RANGE: RangeInclusive<f64> = 1e-3..=1e6;

/// Parses two values with `separator` between them, ignoring spaces around each.
pub fn parse_pair<T: FromStr>(text: &str, separator: &str) -> Option<[T; 2]> {
    let (first, second) = text.split_once(separator)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

/// Parses the `NAME=VALUE` of `--set`. The value stays text until the parameter's type is known.
pub fn parse_setting(text: &str) -> Result<Setting, &'static str> {
    match text.split_once('=') {
        Some((name, value)) => Ok(Setting::new(name.trim(), value)),
        None => Err("give a name and a value, such as FOG=0.3"),
    }
}

/// Parses a non-zero width and height, such as `1280x720`. The `x` may also be `X` or `×`.
pub fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    match parse_pair(&text.replace(['X', '×'], "x"), "x") {
        Some([width, height]) if width > 0 && height > 0 => Ok([width, height]),
        _ => Err("give a width and a height of at least 1, such as 1280x720"),
    }
}

/// Parses a position `X,Y` of two finite numbers.
pub fn parse_point(text: &str) -> Result<[f32; 2], &'static str> {
    match parse_pair::<f32>(text, ",") {
        Some([x, y]) if x.is_finite() && y.is_finite() => Ok([x, y]),
        _ => Err("give two numbers, such as 320,180"),
    }
}

/// Parses a time or a duration in seconds, which may be zero but not negative.
pub fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(seconds) if SECONDS_RANGE.contains(&seconds) => Ok(seconds),
        _ => Err("give seconds, from 0 up"),
    }
}

/// Parses a duration in seconds that is greater than zero.
pub fn parse_positive_seconds(text: &str) -> Result<f64, &'static str> {
    match parse_seconds(text) {
        Ok(seconds) if seconds > 0.0 => Ok(seconds),
        _ => Err("give seconds, above 0"),
    }
}

/// Parses frames per second, written as a number or as a fraction such as `30000/1001`.
pub fn parse_frame_rate(text: &str) -> Result<f64, &'static str> {
    let rate = match parse_pair::<f64>(text, "/") {
        Some([frames, seconds]) => Some(frames / seconds),
        None => text.parse().ok(),
    };
    match rate {
        Some(rate) if FRAME_RATE_RANGE.contains(&rate) => Ok(rate),
        _ => Err("give a rate above 0, such as 30 or 30000/1001"),
    }
}

/// Parses a non-empty range of frame numbers `A..B`, which excludes B.
pub fn parse_frame_range(text: &str) -> Result<Range<u32>, &'static str> {
    match parse_pair(text, "..") {
        Some([start, end]) if start < end => Ok(start..end),
        _ => Err("give the first frame and the one after the last, such as 0..120"),
    }
}
