//! Reads and writes JSON-RPC messages on standard input and output.
//!
//! The `lsp-server` crate's own reader is not used, because it stops at the first malformed message.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

/// The size limit of a message. This is far more than the largest shader needs, even with every character escaped.
const MAX_MESSAGE_BYTES: u64 = 64 << 20;

/// Writes a message to standard output. Errors are ignored, since they mean that the editor has gone.
pub fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

/// Returns the next valid message from standard input, or `None` at the end of the input. A malformed message is
/// answered with an error and skipped.
pub fn receive() -> Option<Message> {
    loop {
        let body = read_body()?;
        let value = match serde_json::from_slice::<Value>(&body) {
            Ok(value) => value,
            Err(cause) => {
                send_error(&Value::Null, ErrorCode::ParseError, &cause.to_string());
                continue;
            }
        };
        let has_outcome = value.get("result").is_some() || value.get("error").is_some();
        match serde_json::from_value(value.clone()) {
            // A request with no method parses as a response.
            Ok(Message::Response(_)) if !has_outcome => {
                send_error(&value["id"], ErrorCode::InvalidRequest, "the request has no method");
            }
            Ok(message) => return Some(message),
            Err(cause) => send_error(&value["id"], ErrorCode::InvalidRequest, &cause.to_string()),
        }
    }
}

/// Writes an error response for a malformed message. It is formatted here because `id` can be any JSON value, such as
/// null, which the `lsp-server` crate's `Response` cannot represent.
fn send_error(id: &Value, code: ErrorCode, message: &str) {
    let reply = json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } }).to_string();
    let mut output = io::stdout().lock();
    let _ = write!(output, "Content-Length: {}\r\n\r\n{reply}", reply.len()).and_then(|()| output.flush());
}

/// Reads the next message from standard input and returns its body, or `None` at the end of the input. A body over the
/// size limit is discarded, and returned as empty.
fn read_body() -> Option<Vec<u8>> {
    let mut input = io::stdin().lock();
    let length = read_content_length(&mut input)?;
    let mut content = input.take(length);
    let mut body = Vec::new();
    if length > MAX_MESSAGE_BYTES {
        io::copy(&mut content, &mut io::sink()).ok()?;
    } else {
        content.read_to_end(&mut body).ok()?;
    }
    Some(body)
}

/// Reads lines up to the first empty line after a `Content-Length` header, and returns that header's value, or 0 if
/// it is not a number. Any other text is skipped. Returns `None` at the end of the input.
fn read_content_length(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        let byte_count = input
            .by_ref()
            .take(MAX_MESSAGE_BYTES)
            .read_until(b'\n', &mut line)
            .ok()?;
        if byte_count == 0 {
            return None;
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = Some(value.trim().parse().unwrap_or(0));
        } else if line.is_empty() && length.is_some() {
            return length;
        }
    }
}
