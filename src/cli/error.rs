//! The ways in which a command can fail.

use crate::diagnostic::Error;

/// Why a command did not succeed.
pub enum CommandError {
    /// The input or the machine caused this error, which has not been printed yet. The exit status is 1.
    Failed(Error),
    /// The command failed, and has printed its errors itself. The exit status is 1.
    AlreadyReported,
    /// The arguments are invalid, for the reason in this message. The exit status is 2.
    Usage(String),
}

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type CommandResult = Result<(), CommandError>;
