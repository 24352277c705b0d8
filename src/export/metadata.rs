//! What an output says about where it came from: the metadata that it keeps of its input's, and halfshade's own mark.

use crate::media::ImageMetadata;

/// The text by which a file shows that halfshade wrote it. A folder job replaces only files that have it.
pub const SOFTWARE_MARK: &str = "halfshade";

/// What an output keeps of its input's metadata. The variants' doc comments are the help text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum MetadataPolicy {
    /// Keep only the date, the copyright and the dpi
    #[default]
    Safe,
    /// Also keep the GPS position, the camera model, serial numbers, names and descriptions
    All,
    /// Keep none of the input's metadata. halfshade's own tags are still written
    None,
}

impl MetadataPolicy {
    /// Returns the part of a photo's `metadata` that an output keeps.
    pub fn select(self, metadata: &ImageMetadata) -> ImageMetadata {
        match self {
            Self::Safe => metadata.safe_subset(),
            Self::All => metadata.clone(),
            Self::None => ImageMetadata::default(),
        }
    }
}
