//! The ways in which a comparison shows its two sides, and the commands that choose among them.

/// What the picture shows during a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The other shader is left of a vertical line, and the current shader right of it.
    Wipe,
    /// Each colour channel is the absolute difference between the two shaders, times the gain.
    Difference,
    OtherAlone,
    CurrentAlone,
}

#[derive(Clone, Copy, Debug)]
pub enum ComparisonCommand {
    SetMode(Mode),
    NextMode,
    /// Sets the factor by which the difference is amplified.
    SetGain(u8),
}

impl Mode {
    pub fn next(self) -> Self {
        match self {
            Self::Wipe => Self::Difference,
            Self::Difference => Self::OtherAlone,
            Self::OtherAlone => Self::CurrentAlone,
            Self::CurrentAlone => Self::Wipe,
        }
    }

    /// Returns whether the picture is made of both shaders' images.
    pub fn mixes_images(self) -> bool {
        matches!(self, Self::Wipe | Self::Difference)
    }
}
