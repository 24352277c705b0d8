//! Settings for viewing an inspected scene. They are uniforms, so changing them needs no recompile.

use crate::plan::trace::HitSelection;
use crate::plan::uniforms::Uniforms;

/// How the studio's debug views display their values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DisplaySettings {
    /// The exposure in stops. The displayed values are multiplied by two to this power.
    pub exposure: f32,
    /// The colour channel to show alone, from 0 for red to 3 for alpha. `None` shows the colour.
    pub channel: Option<u8>,
    /// Which execution of the probed line is shown, for a line in a loop.
    pub hit: HitSelection,
    /// The pixel for which the values of every execution of the probed line are recorded.
    pub pinned: Option<[u32; 2]>,
    /// The fraction of the width that shows a filter's input, while the input is compared with the result.
    pub wipe: f32,
}

impl DisplaySettings {
    /// Returns uniforms that hold these settings and the constant `two`. All other fields are zero.
    pub(super) fn uniforms(self) -> Uniforms {
        // The shaders take -1 to mean `None`.
        let [pinned_x, pinned_y] = match self.pinned {
            Some(pixel) => pixel.map(u32::cast_signed),
            None => [-1, -1],
        };
        let hit = match self.hit {
            HitSelection::Surface => -2,
            HitSelection::Last => -1,
            HitSelection::Nth(index) => index.cast_signed(),
        };
        let channel = self.channel.map_or(-1.0, f32::from);
        let gain = self.exposure.exp2();
        Uniforms {
            two: 2,
            probe: [pinned_x, pinned_y, hit, 0],
            display: [gain, channel, self.wipe, 0.0],
            ..bytemuck::Zeroable::zeroed()
        }
    }
}
