//! The results and the errors that requests are answered with.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, RequestId, Response};
use serde_json::{Value, json};

use super::features::Failure;
use super::transport;

/// The error that a request is answered with.
pub struct Refusal {
    code: ErrorCode,
    message: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
        }
    }

    /// For a request whose parameters lack `what`.
    pub fn lacks(what: &str) -> Self {
        Self::new(ErrorCode::InvalidParams, format!("the request has no {what}"))
    }

    pub fn failed(cause: String) -> Self {
        Self::new(ErrorCode::RequestFailed, cause)
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorCode::RequestCanceled, "the request was cancelled")
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Cancelled => Self::cancelled(),
            Failure::Refused(reason) => Self::failed(reason),
        }
    }
}

pub fn send(id: RequestId, outcome: Result<Value, Refusal>) {
    transport::send(match outcome {
        Ok(result) => Response::new_ok(id, result),
        Err(Refusal { code, message }) => Response::new_err(id, code as i32, message),
    });
}

/// Turns a panic, which has been printed already, into an error. A bug must not end the editor's server.
pub fn catching_panics<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Refusal::new(ErrorCode::InternalError, "halfshade has a bug here")))
}

/// The protocol's `WorkspaceEdit`.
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
