//! A test client that talks to `halfshade lsp` as an editor does.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Folder;

const DEADLINE: Duration = Duration::from_secs(90);
/// The character that marks the cursor in a test's text.
pub const CURSOR: char = '$';

pub struct Editor<'a> {
    folder: &'a Folder,
    server: Child,
    messages: Receiver<Value>,
    version: u64,
    /// The request parameters that name the last edited document and the cursor position in it.
    pub cursor: Value,
}

impl<'a> Editor<'a> {
    /// Starts and initialises a server whose workspace is `folder`.
    pub fn start(folder: &'a Folder) -> Self {
        Self::start_with(folder, &mut folder.command())
    }

    /// Starts and initialises a server with `command`, which the test may have configured.
    pub fn start_with(folder: &'a Folder, command: &mut Command) -> Self {
        let mut editor = Self::start_uninitialized(folder, command);
        editor.call("initialize", json!({ "rootUri": editor.uri(""), "capabilities": {} }));
        editor
    }

    /// Starts a server without sending `initialize`, and a thread that collects its messages.
    pub fn start_uninitialized(folder: &'a Folder, command: &mut Command) -> Self {
        command.arg("lsp").env("XDG_CACHE_HOME", folder.path(".cache"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || -> Option<()> {
            loop {
                let header: Vec<_> = output.by_ref().lines().take(2).collect::<Result<_, _>>().ok()?;
                let length = header.first()?.strip_prefix("Content-Length: ")?.parse().ok()?;
                sender
                    .send(serde_json::from_reader(output.by_ref().take(length)).ok()?)
                    .ok()?;
            }
        });
        Self {
            folder,
            server,
            messages,
            version: 0,
            cursor: json!({}),
        }
    }

    /// Returns the URI of a file in the workspace folder.
    pub fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(self.folder.path("").canonicalize().unwrap().join(name))
            .unwrap()
            .into()
    }

    /// Sends `body` as one message, whether or not it is valid JSON.
    pub fn send_bytes(&mut self, body: &str) {
        write!(
            self.server.stdin.as_mut().unwrap(),
            "Content-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
    }

    /// Returns the next message that `is_wanted` accepts, discarding the messages before it.
    pub fn wait_for(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.messages.recv_timeout(DEADLINE).unwrap())
            .find(is_wanted)
            .unwrap()
    }

    /// Opens or changes the document `name` with an unsaved text, and returns its diagnostics. A [`CURSOR`] in the text
    /// is removed, and sets the position for [`Self::at_cursor`].
    pub fn edit(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.version += 1;
        let uri = self.uri(name);
        let before = text.split(CURSOR).next().unwrap();
        let text = text.replace(CURSOR, "");
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let method = if self.cursor["textDocument"]["uri"] == uri {
            "didChange"
        } else {
            "didOpen"
        };
        self.cursor = json!({
            "textDocument": { "uri": uri },
            "position": { "line": before.matches('\n').count(), "character": character },
        });
        let document = json!({ "uri": uri, "version": self.version, "text": text });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.send_bytes(&json!({ "method": format!("textDocument/{method}"), "params": params }).to_string());
        let published = self.wait_for(|message| message["params"]["version"] == self.version);
        published["params"]["diagnostics"].as_array().unwrap().clone()
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_bytes(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Sends a request, and does not wait for its response.
    pub fn request(&mut self, id: u64, method: &str, params: Value) {
        self.send_bytes(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string());
    }

    /// Waits for the next diagnostics of a file, and returns their messages.
    pub fn next_diagnostics(&self, name: &str) -> Vec<String> {
        let published = self.wait_for(|message| message["params"]["uri"] == self.uri(name));
        let diagnostics = published["params"]["diagnostics"].as_array().unwrap().iter();
        diagnostics
            .map(|diagnostic| diagnostic["message"].as_str().unwrap().into())
            .collect()
    }

    /// Sends a request, and returns the whole response.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.request(1, method, params);
        self.wait_for(|message| message["id"] == 1)
    }

    /// Sends a `textDocument` request at the cursor, and returns its result, or its error if it failed.
    pub fn at_cursor(&mut self, method: &str, mut params: Value) -> Value {
        params
            .as_object_mut()
            .unwrap()
            .extend(self.cursor.as_object().unwrap().clone());
        let response = self.call(&format!("textDocument/{method}"), params);
        response.get("result").unwrap_or(&response["error"]).clone()
    }

    #[cfg(target_os = "linux")]
    pub fn process_id(&self) -> u32 {
        self.server.id()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
