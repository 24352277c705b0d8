//! Sends the responses to requests, and defines their errors.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, RequestId, Response};
use serde_json::{Value, json};

use super::features::SearchError;
use super::transport;

/// The error response to a request.
pub struct RequestError {
    code: ErrorCode,
    message: String,
}

impl RequestError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
        }
    }

    /// Returns the error for a request whose parameters lack `what`.
    pub fn missing(what: &str) -> Self {
        Self::new(ErrorCode::InvalidParams, format!("the request has no {what}"))
    }

    /// Returns the error for a valid request that could not be carried out.
    pub fn failed(cause: String) -> Self {
        Self::new(ErrorCode::RequestFailed, cause)
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorCode::RequestCanceled, "the request was cancelled")
    }
}

impl From<SearchError> for RequestError {
    fn from(error: SearchError) -> Self {
        match error {
            SearchError::Cancelled => Self::cancelled(),
            SearchError::Rejected(reason) => Self::failed(reason),
        }
    }
}

/// Sends the result or the error of the request with this id.
pub fn send(id: RequestId, outcome: Result<Value, RequestError>) {
    transport::send(match outcome {
        Ok(result) => Response::new_ok(id, result),
        Err(RequestError { code, message }) => Response::new_err(id, code as i32, message),
    });
}

/// Runs `work`, and converts a panic to an internal error, so that a bug does not end the server. The panic hook has
/// already printed the details.
pub fn catch_panics<T>(work: impl FnOnce() -> Result<T, RequestError>) -> Result<T, RequestError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(RequestError::new(
            ErrorCode::InternalError,
            "internal error: this is a bug in halfshade",
        ))
    })
}

/// Builds an LSP `WorkspaceEdit`, which is a list of text replacements for each file.
#[derive(Default)]
pub struct WorkspaceEdit {
    by_uri: BTreeMap<String, Vec<Value>>,
}

impl WorkspaceEdit {
    pub fn replace(&mut self, uri: String, range: Value, text: &str) {
        let edits = self.by_uri.entry(uri).or_default();
        edits.push(json!({ "range": range, "newText": text }));
    }

    pub fn into_json(self) -> Value {
        json!({ "changes": self.by_uri })
    }
}
