//! The messages that an open shader has for the user.

use crate::diagnostic::Error;

/// What the user should be told.
#[derive(Debug)]
pub enum Feedback {
    /// A message for the window.
    Notice(String),
    /// A message for the window and the terminal, since a show may have no window for it.
    Announcement(String),
    /// An error that leaves the shader playing, for the window and the terminal.
    Error(Error),
}
