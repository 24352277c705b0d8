//! The server after initialisation. It routes each request to its handler, and applies notifications to the workspace.

use std::path::{Path, PathBuf};

use lsp_server::{ErrorCode, Notification, Request};
use serde_json::{Value, json};

use super::background::{Background, SlowRequest};
use super::checker::Checker;
use super::features;
use super::positions::{LineIndex, uri_to_path};
use super::preview::Preview;
use super::requests::{self, COMMANDS, PREVIEW_COMMAND, PROBE_COMMAND, Query};
use super::responses::{self, RequestError};
use super::slow_requests::DocumentRequest;
use super::workspace::Workspace;
use crate::{LoadOptions, threads};

pub struct Server {
    workspace: Workspace,
    checker: Checker,
    background: Background,
    preview: Option<Preview>,
}

/// Returns the items of a JSON array, or nothing for any other JSON value.
fn array_items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Server {
    /// Creates the server and starts its threads. `params` are the parameters of the `initialize` request, which give
    /// the workspace folders and any include folders. Relative include folders start at the first workspace folder.
    pub fn start(params: &Value, mut options: LoadOptions) -> Self {
        let uris = array_items(&params["workspaceFolders"]).map(|folder| &folder["uri"]);
        let mut folders: Vec<_> = uris.chain([&params["rootUri"]]).filter_map(uri_to_path).collect();
        folders.dedup();
        let root = folders.first().cloned().unwrap_or_default();
        for folder in array_items(&params["initializationOptions"]["includeFolders"]).filter_map(Value::as_str) {
            options.include_folders.push(root.join(folder));
        }
        // Parsing the library would make the first completion slow, so it starts now.
        threads::spawn("warm-up", features::warm_up);
        Self {
            workspace: Workspace::new(folders, options),
            checker: Checker::start(),
            background: Background::start(),
            preview: None,
        }
    }

    /// Returns the response to the `initialize` request, which lists the server's capabilities.
    pub fn initialize_result() -> Value {
        json!({
            "serverInfo": { "name": "halfshade", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": { "openClose": true, "change": 1, "save": true },
                "completionProvider": { "triggerCharacters": [".", "#", "\"", "<", "/", ":"] },
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "documentSymbolProvider": true,
                "codeActionProvider": true,
                "colorProvider": true,
                "executeCommandProvider": { "commands": COMMANDS.map(|(name, _)| name) },
            },
        })
    }

    /// Waits until all pending requests are answered, and closes the preview window.
    pub fn shut_down(self) {
        self.background.finish();
    }

    /// Answers a request: on a background thread if it may be slow, and otherwise at once.
    pub fn answer(&mut self, request: Request) {
        match request.method.as_str() {
            "textDocument/codeAction" => self.answer_in_background(request, SlowRequest::CodeAction),
            "textDocument/references" => self.answer_in_background(request, SlowRequest::References),
            "textDocument/rename" => self.answer_in_background(request, SlowRequest::Rename),
            method => {
                let outcome = responses::catch_panics(|| self.answer_now(method, &request.params));
                responses::send(request.id, outcome);
            }
        }
    }

    /// Queues a slow request, together with a snapshot of the workspace.
    fn answer_in_background(&mut self, Request { id, params, .. }: Request, kind: SlowRequest) {
        let path = match self.document_path(&params["textDocument"]) {
            Ok(path) => path,
            Err(error) => return responses::send(id, Err(error)),
        };
        let request = DocumentRequest {
            workspace: self.workspace.clone(),
            path,
            params,
        };
        let work = move |is_cancelled: &dyn Fn() -> bool| request.answer(kind, is_cancelled);
        self.background.submit(id, kind, Box::new(work));
    }

    /// Computes the result of a command or a quick request on the main thread.
    fn answer_now(&mut self, method: &str, params: &Value) -> Result<Value, RequestError> {
        if method == "workspace/executeCommand" {
            return self.execute_command(&params["command"], &params["arguments"]);
        }
        let Some(handler) = requests::handler(method) else {
            let message = format!("halfshade does not support {method}");
            return Err(RequestError::new(ErrorCode::MethodNotFound, message));
        };
        Query::answer(
            handler,
            &self.workspace,
            &self.document_path(&params["textDocument"])?,
            params,
        )
    }

    /// Runs the preview or the probe command. `arguments` are a document's URI and a position. Both commands show the
    /// document's shader in the preview window, opening it if necessary, and the probe command also selects a line.
    fn execute_command(&mut self, command: &Value, arguments: &Value) -> Result<Value, RequestError> {
        if command != PREVIEW_COMMAND && command != PROBE_COMMAND {
            return Err(RequestError::missing("command that halfshade supports"));
        }
        let path = self.document_path(&json!({ "uri": arguments[0] }))?;
        let mut probe = None;
        if command == PROBE_COMMAND {
            let line = arguments[1]["line"].as_u64();
            let line = line.ok_or_else(|| RequestError::missing("position"))?;
            probe = Some((path.clone(), line as usize + 1));
        }
        let entry = self.workspace.shader_containing(&path).entry.clone();
        let mut preview = match self.preview.take() {
            Some(preview) if preview.is_open() => preview,
            _ => Preview::open(entry.clone())
                .map_err(|cause| RequestError::failed(format!("cannot open the window: {cause}")))?,
        };
        preview.shader = entry;
        preview.show(self.workspace.documents.load_options(), probe);
        self.preview = Some(preview);
        Ok(Value::Null)
    }

    /// Returns the path for LSP's `textDocument` object. A WGSL document without an extension, such as an untitled one,
    /// gets `.wgsl`, because the extension selects the language. Only `didOpen` states the language, so later messages
    /// recognise such a document by its being open under that name.
    fn document_path(&self, document: &Value) -> Result<PathBuf, RequestError> {
        let path = uri_to_path(&document["uri"]).ok_or_else(|| RequestError::missing("document"))?;
        let as_wgsl = path.with_extension("wgsl");
        let is_wgsl = document["languageId"] == "wgsl" || self.workspace.documents.get(&as_wgsl).is_some();
        if path.extension().is_none() && is_wgsl {
            Ok(as_wgsl)
        } else {
            Ok(path)
        }
    }

    /// Handles a notification from the editor.
    pub fn notify(&mut self, notification: &Notification) {
        // A notification has no response, so a malformed one is dropped.
        let _ = responses::catch_panics(|| self.apply_notification(&notification.method, &notification.params));
    }

    /// Handles a cancellation, a change to watched files, or a notification about a document.
    fn apply_notification(&mut self, method: &str, params: &Value) -> Result<(), RequestError> {
        match method {
            "$/cancelRequest" => {
                let id = serde_json::from_value(params["id"].clone()).map_err(|_| RequestError::missing("id"))?;
                self.background.cancel(&id);
            }
            "workspace/didChangeWatchedFiles" => {
                for path in array_items(&params["changes"]).filter_map(|change| uri_to_path(&change["uri"])) {
                    self.workspace.record_disk_change(&path);
                }
                self.checker.check(self.workspace.clone(), None);
            }
            _ => self.update_document(method, params)?,
        }
        Ok(())
    }

    /// Applies a document's open, change, close or save notification to the workspace. Then schedules new diagnostics,
    /// and sends the current texts to the preview window if it is open. Other methods are ignored.
    fn update_document(&mut self, method: &str, params: &Value) -> Result<(), RequestError> {
        let document = &params["textDocument"];
        let path = self.document_path(document)?;
        match method {
            "textDocument/didOpen" => {
                let text = document["text"].as_str().unwrap_or_default();
                self.workspace.set_text(&path, document, text.to_owned());
            }
            "textDocument/didChange" => {
                let text = self.changed_text(&path, &params["contentChanges"])?;
                self.workspace.set_text(&path, document, text);
                self.background.abort_renames();
            }
            "textDocument/didClose" => self.workspace.documents.close(&path),
            "textDocument/didSave" => self.workspace.record_disk_change(&path),
            _ => return Ok(()),
        }
        self.checker.check(self.workspace.clone(), Some(path));
        if let Some(preview) = &self.preview
            && preview.is_open()
        {
            preview.show(self.workspace.documents.load_options(), None);
        }
        Ok(())
    }

    /// Returns the text of an open document after applying LSP's `contentChanges`. A change without a range replaces
    /// the whole text.
    fn changed_text(&self, path: &Path, changes: &Value) -> Result<String, RequestError> {
        let document = self.workspace.documents.get(path);
        let mut text = document
            .ok_or_else(|| RequestError::missing("open document"))?
            .text
            .clone();
        for change in array_items(changes) {
            let range = LineIndex::new(&text).offsets(&change["range"]).unwrap_or(0..text.len());
            text.replace_range(range, change["text"].as_str().unwrap_or_default());
        }
        Ok(text)
    }
}
