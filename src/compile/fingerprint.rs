//! The key under which compiled passes are cached.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::options::Options;
use crate::project::{Input, Pass};

/// Returns a hash of everything that compiling `pass` depends on. Two passes with the same fingerprint compile to the
/// same program, so one can reuse the other's.
pub(crate) fn fingerprint(pass: &Pass, options: &Options) -> u64 {
    let mut hasher = DefaultHasher::new();
    pass.role.hash(&mut hasher);
    pass.format.hash(&mut hasher);
    pass.samples_exactly.hash(&mut hasher);
    pass.language().hash(&mut hasher);
    pass.version.hash(&mut hasher);
    pass.instrument.hash(&mut hasher);
    options.hash(&mut hasher);
    pass.storages.len().hash(&mut hasher);
    let dispatch = pass.dispatch.as_ref();
    let dispatch_layout = dispatch.map(|dispatch| (dispatch.workgroup_size, dispatch.is_top_down));
    dispatch_layout.hash(&mut hasher);

    for token in pass.code_for_canvas(options.canvas).iter() {
        token.text.hash(&mut hasher);
        token.generated.hash(&mut hasher);
        // Instruments report their measurements by source line, so for them the position of a token matters too.
        let position = pass.is_instrumented().then_some((token.span, token.starts_line));
        position.hash(&mut hasher);
    }

    for channel in &pass.channels {
        let properties = channel.as_ref().map(|channel| {
            (
                channel.input.shape(),
                channel.sampling.needs_derivatives(),
                channel.sampling.is_filtered(),
                matches!(channel.input, Input::Keyboard { .. }),
            )
        });
        properties.hash(&mut hasher);
    }
    hasher.finish()
}
