//! How closely a frame approximates the exact picture.

use crate::Shading;

/// The resolution and the shading of a frame. Each rung of the window's quality ladder is one of these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    /// The picture's width as a fraction of the canvas's.
    pub scale: f64,
    /// The tolerance of adaptive shading, as a multiple of its default. With None, every pixel is shaded.
    pub tolerance: Option<f32>,
}

impl Quality {
    /// Every pixel of the canvas.
    pub const EXACT: Self = Self {
        scale: 1.0,
        tolerance: None,
    };

    pub fn is_exact(self) -> bool {
        self == Self::EXACT
    }

    pub fn is_scaled(self) -> bool {
        self.scale < 1.0
    }

    pub fn is_adaptive(self) -> bool {
        self.tolerance.is_some()
    }

    pub fn shading(self) -> Shading {
        match self.tolerance {
            Some(_) => Shading::Adaptive,
            None => Shading::Full,
        }
    }

    /// Returns the size at which a canvas of `canvas` pixels is drawn.
    pub(super) fn picture_size(self, canvas: [u32; 2]) -> [u32; 2] {
        canvas.map(|side| (f64::from(side) * self.scale).round().max(1.0) as u32)
    }
}
