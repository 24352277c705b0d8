//! Describes debug views of a shader, such as one pass alone, a heat map or the value of one line.
//!
//! The `inspect` folder takes an [`Inspection`] and builds a second project that renders the view.

use std::fmt;

use super::Input;
use crate::syntax::source::SourceSpan;

/// A request for a debug view.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inspection {
    /// The name of the [`Subject`] to show. None means the image pass or, with a probe, the last pass that contains the
    /// probed line.
    pub subject: Option<String>,
    pub view: View,
    /// The part of a probed struct, matrix or array to show. None means the first.
    pub field: Option<String>,
    /// Whether it is an error if no ray march runs the probed line.
    pub requires_march: bool,
    /// Whether to count each line's work, whatever the view.
    pub profiles: bool,
    /// Whether to record each line's value at the pinned pixel.
    pub watches: bool,
}

/// What a debug view shows for each pixel.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum View {
    /// The pixel's colour.
    #[default]
    Plain,
    /// Whether the pixel has a NaN or an infinity.
    Nan,
    /// The number of loop iterations.
    Cost,
    /// The work that is done in the functions with this name, or in all functions.
    Work(Option<String>),
    /// The value that a line computes.
    Probe(Line),
}

/// A source line as the user names it, in the form `FILE:LINE`.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// The end of a file's path, or the name of a tab in Shadertoy JSON.
    pub file: String,
    pub number: usize,
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.number)
    }
}

/// What a pass outputs instead of its clamped colour.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Instrument {
    /// The unclamped colour, in a float texture that a later pass reads.
    Unclamped,
    /// The number of loop iterations.
    LoopIterations,
    /// Whether a NaN arose, and whether an infinity did.
    NanOrigins,
    /// The work that is done in `function`, or in all functions.
    Work { function: Option<String> },
    /// The value that `line` computes. The other fields are those of [`Inspection`].
    Probe {
        line: SourceSpan,
        field: Option<String>,
        requires_march: bool,
    },
    /// No image. The pass only records each line's value at the pinned pixel.
    Values,
}

/// A pass or a channel that can be shown alone.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: String,
    pub input: Input,
    /// The index of the pass, if the subject is one.
    pub pass: Option<usize>,
}

/// What a project that renders a debug view knows about the shader that it was built from.
#[derive(Clone, Debug)]
pub struct Inspected {
    pub inspection: Inspection,
    /// Everything that can be shown. The pass indices refer to the debug view's project, and not to the original.
    pub subjects: Vec<Subject>,
    /// The name of the subject that is the shader's final image.
    pub image_subject: String,
    /// The name of the subject that is being shown.
    pub shown_subject: String,
    /// The name of the render target that contains the raw value behind each pixel of the view.
    pub values_target: String,
}
