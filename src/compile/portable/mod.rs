//! Compiles a pass for a host other than halfshade's own renderer: the web player, or another engine.
//!
//! The result is always a fragment shader. It has no loop guard and keeps its constant arrays in the code, so it needs
//! no storage buffer.
//!
//! Start with [`compile_for_player`] or [`standalone::write`]. Both parse the pass (`unlinked`), add an entry point
//! (`entry_points` and `link`), and write the result as GLSL ES (`webgl`) or in another language (`writers`).

mod entry_points;
mod link;
mod loops;
pub mod standalone;
mod substitutes;
mod tables;
mod unlinked;
mod webgl;
mod writers;

use self::unlinked::UnlinkedPass;
pub use self::webgl::WebProgram;
use super::{Options, PassInterface, channel_bindings};
use crate::diagnostic::Result;
use crate::plan::{Binding, Stage};
use crate::project::Pass;
use crate::syntax::source::Sources;

/// Compiles a pass to GLSL ES 3.00 for the web player, and describes the resources that it uses. This must be called
/// inside [`super::run_on_compiler_thread`].
pub fn compile_for_player(pass: &Pass, sources: &Sources, options: &Options) -> Result<(WebProgram, PassInterface)> {
    let unlinked = UnlinkedPass::parse(pass, sources, "WebGL2")?;
    let usage = &unlinked.usage;
    let channels = channel_bindings(pass, |channel| usage.channels.contains(&channel));
    let interface = PassInterface {
        stage: Stage::Fragment,
        format: options.target_format(pass),
        bindings: [Binding::Uniforms].into_iter().chain(channels).collect(),
        storages: Vec::new(),
        traits: usage.traits(pass),
        guarded_loops: Vec::new(),
        adaptive_unit: None,
        trace_layout: None,
    };
    let entry_point = entry_points::player_entry(pass, &usage.variables);
    Ok((webgl::translate(unlinked, &entry_point)?, interface))
}
