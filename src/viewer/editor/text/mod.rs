//! Text that is being edited, and the operations on it. Nothing here knows about files or about egui.
//!
//! Start with [`Buffer`], which holds the text and the selection. `movement` moves the caret, `code_edits` has the
//! edits that follow the shape of code, such as indenting, `search` finds and replaces, and `tokens` follows the
//! edits with the lexer. All positions are byte offsets, and lines count from 0.

mod buffer;
mod code_edits;
mod movement;
mod search;
#[cfg(test)]
mod tests;
mod tokens;
mod undo;

pub use self::buffer::{Buffer, Difference, Selection, is_same_code, replace_ranges};
pub use self::movement::Motion;
pub use self::search::Search;
pub use self::tokens::Tokens;
pub use self::undo::EditKind;

/// How many columns a tab character takes.
pub const TAB_WIDTH: usize = 4;
