//! What can change from one frame to the next with no compile, other than time and input.

use crate::compile::interface::{LIVE_PARAMETERS, Uniforms};
use crate::project::parameters::Parameter;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dials {
    /// By their numbers in the project. Only the live ones are read.
    pub parameters: Vec<[f32; 4]>,
    pub viewing: Viewing,
}

/// How an inspected project is looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewing {
    /// In stops.
    pub exposure: f32,
    /// Shows red, green, blue or alpha alone.
    pub channel: Option<u8>,
    /// Which run of a probed line is drawn, from 0. None is the last.
    pub hit: Option<u32>,
    /// The pixel for which every run of that line is kept.
    pub pinned: Option<[u32; 2]>,
}

impl Dials {
    pub fn of(parameters: &[Parameter]) -> Self {
        Self { parameters: parameters.iter().map(|parameter| parameter.value.floats()).collect(), ..Self::default() }
    }

    /// Uniforms that hold these, and zero otherwise.
    pub(super) fn uniforms(&self) -> Uniforms {
        let Viewing { exposure, channel, hit, pinned } = self.viewing;
        let [x, y] = pinned.map_or([-1; 2], |pixel| pixel.map(u32::cast_signed));
        let mut uniforms = Uniforms {
            two: 2,
            probe: [x, y, hit.map_or(-1, u32::cast_signed), 0],
            display: [exposure.exp2(), channel.map_or(-1.0, f32::from), 0.0, 0.0],
            ..bytemuck::Zeroable::zeroed()
        };
        let live = self.parameters.len().min(LIVE_PARAMETERS);
        uniforms.parameters[..live].copy_from_slice(&self.parameters[..live]);
        uniforms
    }
}
