//! Which of the uniforms that can change from frame to frame a program reads.

use super::uniforms::{MAX_LIVE_PARAMETERS, Uniforms};

/// The uniforms that a program reads. Each flag stands for the field of [`Uniforms`] that has the same name, and a
/// field without a flag counts as read by every program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UniformUsage {
    pub time: bool,
    pub time_delta: bool,
    pub rate: bool,
    pub number: bool,
    pub date: bool,
    pub beat_lead: bool,
    pub mouse: bool,
    pub pointer: bool,
    pub view: bool,
    pub view_change: bool,
    pub display: bool,
    pub probe: bool,
    /// Whether the program reads the last component of [`Uniforms::channels`], which is `iChannelTime`.
    pub channel_times: bool,
    pub parameters: ParameterSet,
}

/// A set of indices into [`Uniforms::parameters`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ParameterSet(u64);

const _: () = assert!(MAX_LIVE_PARAMETERS <= u64::BITS as usize);

impl UniformUsage {
    /// Sets the uniforms that the program does not read to zero, so that they make no difference in a comparison.
    pub fn clear_unread(&self, uniforms: &mut Uniforms) {
        keep_if(self.time, &mut uniforms.time);
        keep_if(self.time_delta, &mut uniforms.time_delta);
        keep_if(self.rate, &mut uniforms.rate);
        keep_if(self.number, &mut uniforms.number);
        keep_if(self.date, &mut uniforms.date);
        keep_if(self.beat_lead, &mut uniforms.beat_lead);
        keep_if(self.mouse, &mut uniforms.mouse);
        keep_if(self.pointer, &mut uniforms.pointer);
        keep_if(self.view, &mut uniforms.view);
        keep_if(self.view_change, &mut uniforms.view_change);
        keep_if(self.display, &mut uniforms.display);
        keep_if(self.probe, &mut uniforms.probe);
        for [.., time] in &mut uniforms.channels {
            keep_if(self.channel_times, time);
        }
        for (index, value) in uniforms.parameters.iter_mut().enumerate() {
            keep_if(self.parameters.contains(index), value);
        }
    }
}

/// Sets `value` to zero unless it is read.
fn keep_if<T: Default>(is_read: bool, value: &mut T) {
    if !is_read {
        *value = T::default();
    }
}

impl ParameterSet {
    pub const ALL: Self = Self(u64::MAX);

    /// Adds `index`, which must be less than [`MAX_LIVE_PARAMETERS`].
    pub fn insert(&mut self, index: usize) {
        self.0 |= 1 << index;
    }

    /// Returns whether the set has `index`, which must be less than [`MAX_LIVE_PARAMETERS`].
    pub fn contains(self, index: usize) -> bool {
        self.0 & (1 << index) != 0
    }
}
