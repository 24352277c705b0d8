//! The ways in which an export job can fail.

use crate::diagnostic::Error;

/// Why a job did not succeed.
pub enum JobError {
    /// The request's options contradict each other or do not suit the output. The text says how.
    Usage(String),
    /// The shader, a file or the machine made the job fail.
    Failed(Error),
}

impl From<Error> for JobError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type JobResult<T> = Result<T, JobError>;

/// Returns a usage error with `message`.
pub fn usage_error<T>(message: impl Into<String>) -> JobResult<T> {
    Err(JobError::Usage(message.into()))
}
