//! `halfshade gallery`

use super::Outcome;
use crate::terminal;

pub(super) fn run() -> Outcome {
    let scenes = crate::gallery();
    let width = scenes.iter().map(|scene| scene.name.len()).max().unwrap_or(0);
    for scene in scenes {
        terminal::print_result(format!("gallery:{:width$}  {}", scene.name, scene.description));
    }
    Ok(())
}
