//! The error that stands in the window, and what the terminal hears of it.

use std::collections::HashSet;
use std::path::Path;

use crate::diagnostic::{Error, printable};
use crate::{Scene, terminal};

/// Where an error arose. Only a success of the same stage clears it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Building,
    Drawing,
    Sounding,
}

#[derive(Default)]
pub struct Faults {
    standing: Option<(Stage, Error)>,
    /// Those of the last good build, which the next need not repeat.
    warnings: HashSet<String>,
}

impl Faults {
    pub fn error(&self) -> Option<&Error> {
        self.standing.as_ref().map(|(_, error)| error)
    }

    pub fn raise(&mut self, stage: Stage, error: Error) {
        // While the file does not build, what is drawn is an older version, whose faults are of no interest.
        if stage != Stage::Building && matches!(self.standing, Some((Stage::Building, _))) {
            return;
        }
        if self.error() != Some(&error) {
            terminal::notice(&error);
        }
        self.standing = Some((stage, error));
    }

    pub fn clear(&mut self, stage: Stage, shader: &Path) {
        if self.standing.take_if(|(origin, _)| *origin == stage).is_some() {
            terminal::notice(format!("{}: ok", printable(&shader.to_string_lossy())));
        }
    }

    pub fn warn_of(&mut self, scene: &Scene) {
        let warnings: Vec<_> = scene
            .project
            .warnings
            .iter()
            .chain(scene.warnings())
            .map(|warning| warning.to_string())
            .collect();
        warnings
            .iter()
            .filter(|warning| !self.warnings.contains(*warning))
            .for_each(terminal::notice);
        self.warnings = warnings.into_iter().collect();
    }
}
