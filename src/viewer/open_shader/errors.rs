//! The error that is shown for a shader, and what the terminal hears of it.

use std::collections::HashSet;
use std::path::Path;

use crate::diagnostic::{Error, printable};
use crate::{Scene, terminal};

/// Where an error arose. Only a success in the same stage clears it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Build,
    Draw,
    Audio,
}

#[derive(Default)]
pub struct Errors {
    /// Whether nothing is printed. The built-in editor shows the errors of its unsaved text itself.
    pub is_quiet: bool,
    current: Option<(Stage, Error)>,
    /// The warnings of the last good build, which the next build does not repeat.
    printed_warnings: HashSet<String>,
}

impl Errors {
    pub fn current(&self) -> Option<&Error> {
        self.current.as_ref().map(|(_, error)| error)
    }

    /// Shows an error, and prints it unless it is already shown.
    pub fn raise(&mut self, stage: Stage, error: Error) {
        // While the file does not build, an older version is playing, whose errors are of no interest.
        if stage != Stage::Build && matches!(self.current, Some((Stage::Build, _))) {
            return;
        }
        if self.current() != Some(&error) {
            self.print(&error);
        }
        self.current = Some((stage, error));
    }

    /// Clears an error of this stage, and prints that the shader at `path` works again.
    pub fn clear(&mut self, stage: Stage, path: &Path) {
        if self.current.as_ref().is_some_and(|(origin, _)| *origin == stage) {
            self.current = None;
            self.print(format!("{}: ok", printable(&path.to_string_lossy())));
        }
    }

    /// Prints the warnings of a new scene that the last scene did not have.
    pub fn print_new_warnings(&mut self, scene: &Scene) {
        let mut warnings = HashSet::new();
        for warning in scene.project.warnings.iter().chain(scene.warnings()) {
            let text = warning.to_string();
            if !self.printed_warnings.contains(&text) {
                self.print(&text);
            }
            warnings.insert(text);
        }
        self.printed_warnings = warnings;
    }

    fn print(&self, message: impl std::fmt::Display) {
        if !self.is_quiet {
            terminal::print_notice(message);
        }
    }
}
