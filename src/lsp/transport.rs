//! Messages on standard input and output. lsp-server's own reader stops at the first that is malformed.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

/// Far more than the largest shader, with every character escaped.
const MOST_BYTES: u64 = 64 << 20;

pub fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

/// None at the end of the input. One that cannot be read is answered with an error here.
pub fn receive() -> Option<Message> {
    loop {
        let (id, code, cause) = match serde_json::from_slice::<Value>(&read_frame()?) {
            Ok(value) => match serde_json::from_value(value.clone()) {
                // A request with no method would pass for a response.
                Ok(Message::Response(_)) if value.get("result").or(value.get("error")).is_none() => (
                    value["id"].clone(),
                    ErrorCode::InvalidRequest,
                    "there is no method".into(),
                ),
                Ok(message) => return Some(message),
                Err(cause) => (value["id"].clone(), ErrorCode::InvalidRequest, cause.to_string()),
            },
            Err(cause) => (Value::Null, ErrorCode::ParseError, cause.to_string()),
        };
        let reply =
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": cause } }).to_string();
        let mut output = io::stdout().lock();
        let _ = write!(output, "Content-Length: {}\r\n\r\n{reply}", reply.len()).and_then(|()| output.flush());
    }
}

/// One that is too long is passed over, and is empty.
fn read_frame() -> Option<Vec<u8>> {
    let (mut input, mut length) = (io::stdin().lock(), None);
    loop {
        let mut line = Vec::new();
        input
            .by_ref()
            .take(MOST_BYTES)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = Some(value.trim().parse::<u64>().unwrap_or(0));
        } else if let Some(length) = length.filter(|_| line.is_empty()) {
            let (mut frame, mut body) = (input.take(length), Vec::new());
            let read = if length > MOST_BYTES {
                io::copy(&mut frame, &mut io::sink())
            } else {
                io::copy(&mut frame, &mut body)
            };
            return read.ok().map(|_| body);
        }
    }
}
