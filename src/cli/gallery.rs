//! `halfshade gallery` lists the built-in scenes.

use super::error::CommandResult;
use crate::terminal;

/// Prints the name and the description of each built-in scene, in two columns.
pub(super) fn run() -> CommandResult {
    let scenes = crate::gallery();
    let name_width = scenes.iter().map(|scene| scene.name.len()).max().unwrap_or(0);
    for scene in scenes {
        terminal::print_result(format!("gallery:{:name_width$}  {}", scene.name, scene.description));
    }
    Ok(())
}
