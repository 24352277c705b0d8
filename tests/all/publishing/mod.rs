//! `bundle`: single-file source, standalone shaders for other engines, and web pages in a real browser.

#[cfg(target_os = "linux")]
mod browser;
mod errors;
#[cfg(target_os = "linux")]
mod pages;
mod privacy;
mod source;
mod standalone;
#[cfg(target_os = "linux")]
mod visitors;
#[cfg(target_os = "linux")]
mod webdriver;
#[cfg(target_os = "linux")]
mod webgl;

use image::RgbImage;

/// Asserts that 97% of the pixels match to within 10 of 255. Drivers round differently, so images are not identical.
#[track_caller]
fn assert_alike(found: &RgbImage, expected: &RgbImage, what: &str) {
    assert_eq!(found.dimensions(), expected.dimensions(), "{what}");
    assert!(
        expected.pixels().any(|pixel| pixel != expected.get_pixel(0, 0)),
        "{what} is flat, and shows nothing"
    );
    let is_near =
        |(one, other): &(&image::Rgb<u8>, &image::Rgb<u8>)| (0..3).all(|at| one[at].abs_diff(other[at]) <= 10);
    let fraction =
        found.pixels().zip(expected.pixels()).filter(is_near).count() as f64 / expected.pixels().len() as f64;
    assert!(
        fraction >= 0.97,
        "{what}: only {:.1}% of the pixels agree",
        100.0 * fraction
    );
}
