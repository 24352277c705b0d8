//! How an inspected picture is looked at. It changes with no compile.

use crate::plan::uniforms::Uniforms;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DisplaySettings {
    /// In stops.
    pub exposure: f32,
    /// Shows red, green, blue or alpha alone.
    pub channel: Option<u8>,
    /// Which run of a probed line is drawn, from 0. None is the last.
    pub hit: Option<u32>,
    /// The pixel for which every run of that line is kept.
    pub pinned: Option<[u32; 2]>,
    /// The share of the width that shows a filter's input, while that is compared.
    pub wipe: f32,
}

impl DisplaySettings {
    /// Uniforms that hold it, and zero otherwise.
    pub(super) fn uniforms(self) -> Uniforms {
        let [x, y] = self.pinned.map_or([-1; 2], |pixel| pixel.map(u32::cast_signed));
        Uniforms {
            two: 2,
            probe: [x, y, self.hit.map_or(-1, u32::cast_signed), 0],
            display: [
                self.exposure.exp2(),
                self.channel.map_or(-1.0, f32::from),
                self.wipe,
                0.0,
            ],
            ..bytemuck::Zeroable::zeroed()
        }
    }
}
