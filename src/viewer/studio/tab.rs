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
        Segment::new(Self::Parameters, "Tweak"),
        Segment::new(Self::Source, "Source"),
        Segment::new(Self::Passes, "Passes"),
        Segment::new(Self::Pixel, "Pixel"),
        Segment::new(Self::Nan, "NaN"),
        Segment::new(Self::Work, "Work"),
        Segment::new(Self::Timing, "GPU"),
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
