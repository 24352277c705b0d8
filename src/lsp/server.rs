//! The initialized server: routes requests, and applies notifications to the workspace.

use std::path::{Path, PathBuf};

use lsp_server::{ErrorCode, Notification, Request};
use serde_json::{Value, json};

use super::background::{Background, SlowRequest};
use super::checker::Checker;
use super::features;
use super::positions::{Lines, path_of};
use super::preview::Preview;
use super::requests::{self, COMMANDS, PREVIEW_COMMAND, PROBE_COMMAND, Query};
use super::responses::{self, Refusal};
use super::slow_requests::DocumentRequest;
use super::workspace::Workspace;
use crate::{LoadOptions, threads};

pub struct Server {
    workspace: Workspace,
    checker: Checker,
    background: Background,
    preview: Option<Preview>,
}

/// The items of a JSON array. Any other value has none.
fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Server {
    /// `params` are those of the `initialize` request.
    pub fn start(params: &Value, mut options: LoadOptions) -> Self {
        let uris = items(&params["workspaceFolders"]).map(|folder| &folder["uri"]);
        let mut folders: Vec<_> = uris.chain([&params["rootUri"]]).filter_map(path_of).collect();
        folders.dedup();
        let root = folders.first().cloned().unwrap_or_default();
        for folder in items(&params["initializationOptions"]["includeFolders"]).filter_map(Value::as_str) {
            options.include_folders.push(root.join(folder));
        }
        // Reading the library takes longer than a completion may.
        threads::spawn("warm-up", features::warm_up);
        Self {
            workspace: Workspace::new(folders, options),
            checker: Checker::start(),
            background: Background::start(),
            preview: None,
        }
    }

    /// The result of the `initialize` request.
    pub fn description() -> Value {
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

    /// Answers the requests that are still pending, and closes the window.
    pub fn shut_down(self) {
        self.background.finish();
    }

    pub fn answer(&mut self, request: Request) {
        match request.method.as_str() {
            "textDocument/codeAction" => self.answer_later(request, SlowRequest::CodeAction),
            "textDocument/references" => self.answer_later(request, SlowRequest::References),
            "textDocument/rename" => self.answer_later(request, SlowRequest::Rename),
            method => {
                let outcome = responses::catching_panics(|| self.answer_now(method, &request.params));
                responses::send(request.id, outcome);
            }
        }
    }

    fn answer_later(&mut self, Request { id, params, .. }: Request, kind: SlowRequest) {
        let path = match self.path(&params["textDocument"]) {
            Ok(path) => path,
            Err(refusal) => return responses::send(id, Err(refusal)),
        };
        let request = DocumentRequest {
            workspace: self.workspace.clone(),
            path,
            params,
        };
        let work = move |is_cancelled: &dyn Fn() -> bool| request.answer(kind, is_cancelled);
        self.background.submit(id, kind, Box::new(work));
    }

    fn answer_now(&mut self, method: &str, params: &Value) -> Result<Value, Refusal> {
        if method == "workspace/executeCommand" {
            return self.execute(&params["command"], &params["arguments"]);
        }
        let Some(handler) = requests::handler(method) else {
            let message = format!("halfshade does not answer {method}");
            return Err(Refusal::new(ErrorCode::MethodNotFound, message));
        };
        Query::answer(handler, &self.workspace, &self.path(&params["textDocument"])?, params)
    }

    fn execute(&mut self, command: &Value, arguments: &Value) -> Result<Value, Refusal> {
        if command != PREVIEW_COMMAND && command != PROBE_COMMAND {
            return Err(Refusal::lacks("command of halfshade's"));
        }
        let path = self.path(&json!({ "uri": arguments[0] }))?;
        let mut probe = None;
        if command == PROBE_COMMAND {
            let line = arguments[1]["line"].as_u64();
            let line = line.ok_or_else(|| Refusal::lacks("position"))?;
            probe = Some((path.clone(), line as usize + 1));
        }
        let entry = self.workspace.shader_of(&path).entry.clone();
        let mut preview = match self.preview.take().filter(Preview::is_open) {
            Some(open) => open,
            None => Preview::open(entry.clone())
                .map_err(|cause| Refusal::failed(format!("cannot open the window: {cause}")))?,
        };
        preview.shader = entry;
        preview.show(self.workspace.options(), probe);
        self.preview = Some(preview);
        Ok(Value::Null)
    }

    /// The path of a document. A buffer with no file yet gets the extension of its language.
    fn path(&self, document: &Value) -> Result<PathBuf, Refusal> {
        let path = path_of(&document["uri"]).ok_or_else(|| Refusal::lacks("document"))?;
        let as_wgsl = path.with_extension("wgsl");
        let is_wgsl = document["languageId"] == "wgsl" || self.workspace.document(&as_wgsl).is_some();
        if path.extension().is_none() && is_wgsl {
            Ok(as_wgsl)
        } else {
            Ok(path)
        }
    }

    pub fn notify(&mut self, notification: &Notification) {
        // A notification has no response, so a malformed one is dropped.
        let _ = responses::catching_panics(|| self.apply(&notification.method, &notification.params));
    }

    fn apply(&mut self, method: &str, params: &Value) -> Result<(), Refusal> {
        match method {
            "$/cancelRequest" => {
                let id = serde_json::from_value(params["id"].clone()).map_err(|_| Refusal::lacks("id"))?;
                self.background.cancel(&id);
            }
            "workspace/didChangeWatchedFiles" => {
                for path in items(&params["changes"]).filter_map(|change| path_of(&change["uri"])) {
                    self.workspace.note_disk_change(&path);
                }
                self.checker.check(self.workspace.clone(), None);
            }
            _ => self.update_document(method, params)?,
        }
        Ok(())
    }

    fn update_document(&mut self, method: &str, params: &Value) -> Result<(), Refusal> {
        let document = &params["textDocument"];
        let path = self.path(document)?;
        match method {
            "textDocument/didOpen" => {
                let text = document["text"].as_str().unwrap_or_default();
                self.workspace.set_text(&path, document, text.to_owned());
            }
            "textDocument/didChange" => {
                let text = self.changed_text(&path, &params["contentChanges"])?;
                self.workspace.set_text(&path, document, text);
                self.background.abandon_renames();
            }
            "textDocument/didClose" => self.workspace.close(&path),
            "textDocument/didSave" => self.workspace.note_disk_change(&path),
            _ => return Ok(()),
        }
        self.checker.check(self.workspace.clone(), Some(path));
        if let Some(preview) = self.preview.as_ref().filter(|preview| preview.is_open()) {
            preview.show(self.workspace.options(), None);
        }
        Ok(())
    }

    fn changed_text(&self, path: &Path, changes: &Value) -> Result<String, Refusal> {
        let document = self.workspace.document(path);
        let mut text = document.ok_or_else(|| Refusal::lacks("open document"))?.text.clone();
        for change in items(changes) {
            let range = Lines::of(&text).offsets(&change["range"]).unwrap_or(0..text.len());
            text.replace_range(range, change["text"].as_str().unwrap_or_default());
        }
        Ok(text)
    }
}
