//! What tells a literal from all others in its file, also after the file has been edited.

use serde::{Deserialize, Serialize};

/// Hashes of the code around a literal, each of which fitted only that literal when the anchor was made. Screenshots
/// carry anchors, so an anchor holds none of the code itself. `formats::parameters::anchors` makes and finds them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor(pub Vec<u64>);

/// What has become of an anchored literal.
#[derive(Debug, PartialEq)]
pub enum AnchorMatch {
    /// The literal has this name now.
    Found(String),
    /// The literal's statement is gone, has been rewritten, or cannot be told from another.
    Lost,
    /// The project has no file of that name.
    InAnotherShader,
}
