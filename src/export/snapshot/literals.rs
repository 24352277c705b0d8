//! Keeps a snapshot's values on their literals when the shader has been edited since the snapshot was taken.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::FrameSnapshot;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::input_log::InputLog;
use crate::project::parameters::AnchorMatch;
use crate::{ParameterValues, Project};

/// The present name of each anchored literal, by its name in the snapshot. None if the literal is not found.
type NewNames = BTreeMap<String, Option<String>>;

impl FrameSnapshot {
    /// Returns the snapshot with each literal under the name that it has in `project`. It fails if the snapshot gives a
    /// value to a literal that cannot be found again.
    pub fn follow_literals(mut self, project: &Project) -> Result<Self> {
        let mut new_names = NewNames::new();
        for (name, anchor) in std::mem::take(&mut self.anchors) {
            let new_name = match project.find_literal(&name, &anchor) {
                AnchorMatch::Found(new_name) => Some(new_name),
                AnchorMatch::Lost if self.parameters.iter().any(|(set, _)| *set == name) => {
                    let message = format!(
                        "that picture sets the number that was at {name}, which cannot be found in the edited code"
                    );
                    let hint =
                        "undo the edit of its statement; a parameter with a name and a range outlasts such edits";
                    return Err(Diagnostic::error(message).hint(hint).into());
                }
                AnchorMatch::Lost | AnchorMatch::InAnotherShader => None,
            };
            if let Some(new_name) = &new_name {
                self.anchors.insert(new_name.clone(), anchor);
            }
            new_names.insert(name, new_name);
        }
        if new_names.iter().all(|(old, new)| new.as_ref() == Some(old)) {
            return Ok(self);
        }

        let parameters = self.parameters.into_iter();
        self.parameters = parameters.filter_map(|entry| renamed(entry, &new_names)).collect();
        rename_values(&mut self.frame.parameters, &new_names);
        if let InputLog::Frames(frames) = &mut self.input_log {
            // Consecutive frames share one set of values until a value changes, and go on sharing it.
            let mut original = ParameterValues::default();
            let mut current = ParameterValues::default();
            for frame in Arc::make_mut(frames) {
                if frame.parameters != original {
                    original = frame.parameters.clone();
                    current = original.clone();
                    rename_values(&mut current, &new_names);
                }
                frame.parameters = current.clone();
            }
        }
        Ok(self)
    }

    /// Returns a warning if the snapshot knows a literal of `project` only by its place, as those of older versions do.
    pub fn unanchored_literals_warning(&self, project: &Project) -> Option<String> {
        let literals = project.anchors();
        let mut names = self.parameters.iter().map(|(name, _)| name);
        let name = names.find(|name| literals.contains_key(*name) && !self.anchors.contains_key(*name))?;
        Some(format!(
            "that picture is from an older version, and sets whichever number is at {name} now"
        ))
    }
}

fn rename_values(values: &mut ParameterValues, new_names: &NewNames) {
    let entries = values.0.iter().map(|(name, value)| (name.clone(), *value));
    values.0 = Arc::new(entries.filter_map(|entry| renamed(entry, new_names)).collect());
}

/// Returns None for a value that no longer has a literal.
fn renamed<T>((name, value): (String, T), new_names: &NewNames) -> Option<(String, T)> {
    match new_names.get(&name) {
        Some(new_name) => Some((new_name.clone()?, value)),
        None if new_names.values().flatten().any(|taken| *taken == name) => None,
        None => Some((name, value)),
    }
}
