//! An image as its file stores it, before colour conversion and rotation.

use image::metadata::Orientation;
use moxcms::ColorProfile;

use super::color;
use crate::media::ColorSpace;
use crate::media::bitmap::Bitmap;

/// The decoded pixels of a file, with the tags that say how to display them.
pub struct StoredImage {
    pub bitmap: Bitmap,
    /// Whether the four channels are amounts of cyan, magenta, yellow and black ink.
    pub is_cmyk: bool,
    /// The colour space of the pixels. `None` means sRGB.
    pub profile: Option<ColorProfile>,
    pub orientation: Orientation,
    /// The EXIF block, if the decoder found one.
    pub exif: Option<Vec<u8>>,
}

impl StoredImage {
    /// Returns whether rotating the image upright swaps its width and height.
    pub fn is_transposed(&self) -> bool {
        matches!(
            self.orientation,
            Orientation::Rotate90 | Orientation::Rotate270 | Orientation::Rotate90FlipH | Orientation::Rotate270FlipH
        )
    }

    /// Returns the pixels rotated upright, with CMYK converted to RGBA. The colour profile is applied only if
    /// `color_space` is sRGB.
    pub fn into_bitmap(self, color_space: ColorSpace) -> Result<Bitmap, String> {
        let profile = match color_space {
            ColorSpace::Srgb => self.profile.as_ref(),
            ColorSpace::Raw | ColorSpace::Linear => None,
        };
        let mut bitmap = self.bitmap;
        color::convert_to_srgb(&mut bitmap, self.is_cmyk, profile)?;
        bitmap.apply_orientation(self.orientation)
    }
}
