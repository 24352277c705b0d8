//! The bindings through which a pass reads its channels.

use crate::plan::{Binding, Filter, Sampling, Wrap};
use crate::project::Pass;

/// The sampler settings of a channel that has no input. They apply if the embedding program puts a texture on it.
pub const EMPTY_CHANNEL_SAMPLING: Sampling = Sampling::without_mipmaps(Filter::Linear, Wrap::Repeat);

/// Returns a texture binding and a sampler binding for each channel of `pass` whose number `is_wanted` accepts.
pub fn channel_bindings(pass: &Pass, is_wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = Binding> {
    pass.channel_shapes()
        .filter(move |(channel, _)| is_wanted(*channel))
        .flat_map(|(channel, shape)| {
            let sampling = match &pass.channels[channel] {
                Some(connected) => connected.sampling,
                None => EMPTY_CHANNEL_SAMPLING,
            };
            let is_filtered = sampling.is_filtered();
            let texture = Binding::Texture {
                channel,
                shape,
                is_filtered,
            };
            [texture, Binding::Sampler { channel, is_filtered }]
        })
}
