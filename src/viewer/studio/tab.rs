//! The studio's tabs and their labels.

use super::widgets::Segment;
use crate::project::inspection::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Parameters,
    Source,
    Passes,
    Pixel,
    Nan,
    Work,
    Timing,
}

impl Tab {
    /// The buttons of the tab bar, from left to right.
    pub const SEGMENTS: [Segment<Self>; 7] = [
        Segment::new(
            Self::Parameters,
            "Tweak",
            "Change the shader's parameters and constants",
        ),
        Segment::new(Self::Source, "Source", "See the code, with its values and its cost"),
        Segment::new(Self::Passes, "Passes", "Look at each pass, channel and storage buffer"),
        Segment::new(Self::Pixel, "Pixel", "Read one pixel's exact values"),
        Segment::new(Self::Nan, "NaN", "Find the lines where a NaN or an infinity starts"),
        Segment::new(Self::Work, "Work", "Find the functions and lines that do the most work"),
        Segment::new(Self::Timing, "GPU", "See how long each frame and each pass takes"),
    ];

    /// Returns the tab that the studio starts on when the command line asks for this view.
    pub fn for_view(view: &View) -> Self {
        match view {
            View::Nan => Self::Nan,
            View::Work(_) => Self::Work,
            View::Probe(_) => Self::Pixel,
            View::Plain | View::Cost => Self::Parameters,
        }
    }
}
