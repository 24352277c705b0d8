//! The rules by which the samples of a pixel are averaged. Full and adaptive shading share them.

/// How samples are combined into their mean.
#[derive(Clone, Copy)]
pub struct Averaging {
    /// Whether each sample is clamped to the range from 0 to 1 first.
    pub clamps: bool,
    /// Whether colours are weighted by their alpha, so that a transparent sample does not tint the mean.
    pub weighs_alpha: bool,
}

impl Averaging {
    /// The WGSL functions `sample_to_linear` and `mean_of_sum`.
    pub(in crate::render) const WGSL: &str = include_str!("averaging.wgsl");

    /// Returns the values of the `override` declarations in [`Self::WGSL`].
    pub(in crate::render) fn constants(self) -> [(&'static str, f64); 2] {
        [
            ("clamps", self.clamps.into()),
            ("weighs_alpha", self.weighs_alpha.into()),
        ]
    }
}
