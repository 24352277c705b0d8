//! The print resolution of an image, in the units of the various file formats.

const CENTIMETERS_PER_INCH: f64 = 2.54;

/// A horizontal and a vertical print resolution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Density {
    dots_per_inch: [f64; 2],
}

impl Density {
    /// Creates a print resolution from the horizontal and the vertical dots per inch. Returns `None` unless both fit
    /// into a JPEG header, which allows 1 to 65535.
    pub fn per_inch(dots_per_inch: [f64; 2]) -> Option<Self> {
        let is_valid = |dots: &f64| (1.0..=f64::from(u16::MAX)).contains(&dots.round());
        dots_per_inch.iter().all(is_valid).then_some(Self { dots_per_inch })
    }

    /// Creates a print resolution from dots per centimetre, or returns `None` if it is out of range.
    pub(super) fn per_centimetre(dots: [f64; 2]) -> Option<Self> {
        Self::per_inch(dots.map(|dots| dots * CENTIMETERS_PER_INCH))
    }

    /// Creates a print resolution from dots per metre, which is PNG's unit, or returns `None` if it is out of range.
    pub(super) fn per_metre(dots: [u32; 2]) -> Option<Self> {
        Self::per_centimetre(dots.map(|dots| f64::from(dots) / 100.0))
    }

    /// Swaps the horizontal and the vertical resolution, for an image that is rotated by a quarter turn.
    pub(super) fn transpose(&mut self) {
        self.dots_per_inch.reverse();
    }

    pub fn dots_per_inch(self) -> [f64; 2] {
        self.dots_per_inch
    }

    pub fn dots_per_metre(self) -> [u32; 2] {
        self.dots_per_inch
            .map(|dots| (dots / CENTIMETERS_PER_INCH * 100.0).round() as u32)
    }
}
