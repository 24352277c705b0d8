//! Identifies a number literal in a source file, even after the file has been edited.

use serde::{Deserialize, Serialize};

/// Hashes of the code around a literal. Each hash matched only that literal when the anchor was made.
///
/// Anchors are stored in screenshots, so they contain none of the code itself. `formats::parameters::anchors` creates
/// and resolves them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor(pub Vec<u64>);

/// The result of searching a project for an anchored literal.
#[derive(Debug, PartialEq)]
pub enum AnchorMatch {
    /// The literal was found, and now has this parameter name.
    Found(String),
    /// The literal's statement was deleted or rewritten, or cannot be distinguished from another.
    Lost,
    /// The project has no file with the name of the literal's file.
    InAnotherShader,
}
