//! Recognises an edit that has changed only numbers, which a scene may be able to show without a compile.

use super::NumberEdit;
use crate::{Project, Scene};

/// How many numbers in the code are kept live for further edits.
const MAX_LIVE_NUMBERS: usize = 24;

/// The difference between a scene and a newer text in which nothing but numbers has changed.
pub struct NumberChanges {
    /// The new values, under the names that the numbers have in the scene.
    pub edits: Vec<NumberEdit>,
    /// Whether the scene can show all of the new values without a compile.
    pub are_live: bool,
    /// The names in the new text of these numbers and of those that were edited before them.
    pub names_to_keep_live: Vec<String>,
}

impl NumberChanges {
    /// Returns None if anything else has changed too.
    pub fn between(scene: &Scene, new: &Project) -> Option<Self> {
        let parameters = &scene.project.parameters;
        let mut changes = Self {
            edits: Vec::new(),
            are_live: true,
            names_to_keep_live: Vec::new(),
        };
        let mut names = Vec::new();
        for (before, after) in scene.project.edited_numbers(new)? {
            let index = parameters.iter().position(|known| known.name == before.parameter.name);
            changes.are_live &= index.is_some_and(|index| scene.is_live(index));
            changes.edits.push(NumberEdit {
                parameter: before.parameter.name,
                value: after.parameter.default,
            });
            names.push(after.parameter.name);
        }
        let edited_earlier = parameters.iter().filter(|parameter| !parameter.is_declared());
        names.extend(edited_earlier.map(|parameter| parameter.name.clone()));
        for name in names {
            let kept = &mut changes.names_to_keep_live;
            if kept.len() < MAX_LIVE_NUMBERS && !kept.contains(&name) {
                kept.push(name);
            }
        }
        Some(changes)
    }
}
