//! The description of a name, as shown in a completion list, on hover or in a file's outline.

/// A name, with what an editor shows about it.
#[derive(Clone, Debug)]
pub struct Item {
    pub label: String,
    pub kind: ItemKind,
    /// The item's declaration or type, as source code.
    pub detail: String,
    /// The item's documentation.
    pub summary: String,
    pub rank: Rank,
    /// The `#include` line that must be inserted before the item can be used.
    pub include: Option<Insertion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Variable,
    Constant,
    Field,
    Type,
    Keyword,
    Module,
    File,
}

/// An item's group in a completion list. Earlier groups are listed first.
#[derive(Clone, Copy, Debug)]
pub enum Rank {
    /// Local names, members and file names.
    Local,
    Global,
    Predeclared,
    Keyword,
    /// The shader library and stock media.
    Library,
}

/// Text to insert at a byte offset.
#[derive(Clone, Debug)]
pub struct Insertion {
    pub offset: usize,
    pub text: String,
}

impl Item {
    /// Creates an item without a declaration or documentation.
    pub(super) fn new(label: impl Into<String>, kind: ItemKind, rank: Rank) -> Self {
        Self {
            label: label.into(),
            kind,
            detail: String::new(),
            summary: String::new(),
            rank,
            include: None,
        }
    }
}
