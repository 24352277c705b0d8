//! What a project that shows another's insides says of itself. `inspect` makes such projects.

use std::fmt;

use super::Input;
use crate::syntax::source::SourceSpan;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inspection {
    /// The name of a [`Subject`]. None is the image or, with a probe, the last pass that has the line.
    pub subject: Option<String>,
    pub view: View,
    /// The part of a probed struct, matrix or array that is drawn. None is the first.
    pub field: Option<String>,
    /// Whether it is an error if no ray march runs the probed line.
    pub requires_march: bool,
    /// Whether to count each line's work, whatever the view.
    pub profiles: bool,
    /// Whether to keep each line's value at the pinned pixel.
    pub watches: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum View {
    #[default]
    Plain,
    Nan,
    /// Loop rounds.
    Cost,
    /// That of the functions of this name, or of all.
    Work(Option<String>),
    Probe(Line),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// The end of a file's path, or a tab of Shadertoy JSON.
    pub file: String,
    pub number: usize,
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.number)
    }
}

/// What a pass draws in place of its clamped colour.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Instrument {
    /// Its colour, into a float texture that a later pass reads.
    Unclamped,
    LoopIterations,
    /// Whether a NaN arose, and whether an infinity did.
    NanOrigins,
    Work {
        function: Option<String>,
    },
    Probe {
        line: SourceSpan,
        field: Option<String>,
        requires_march: bool,
    },
    /// It draws nothing, and only leaves a trace.
    Values,
}

/// A pass or a channel that can be shown alone.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: String,
    pub input: Input,
    pub pass: Option<usize>,
}

/// What an inspected project knows of the one that it was made from.
#[derive(Clone, Debug)]
pub struct Inspected {
    pub inspection: Inspection,
    /// Their passes count in the inspected project.
    pub subjects: Vec<Subject>,
    /// The name of the one that is the shader's picture.
    pub image_subject: String,
    /// The name of the one that is shown.
    pub shown_subject: String,
    /// The target that has the numbers behind the picture, pixel for pixel.
    pub values_target: String,
}
