//! The language server. `features` works on a snapshot and an offset, and knows nothing of the protocol; the rest of
//! this folder converts positions and speaks it.

mod checker;
mod features;
mod positions;
mod preview;
mod requests;
mod transport;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::checker::Checker;
use self::positions::{Lines, path_of};
use self::preview::Preview;
use self::requests::{COMMANDS, Refusal};
use self::workspace::Workspace;
use crate::LoadOptions;
use crate::diagnostic::{Error, Result};
use crate::threads;

struct Server {
    workspace: Workspace,
    checker: Checker,
    preview: Option<Preview>,
    is_shut_down: bool,
}

pub fn run(options: LoadOptions) -> Result<()> {
    let mut server = Server {
        workspace: Workspace::new(options),
        checker: Checker::start(),
        preview: None,
        is_shut_down: false,
    };
    while let Some(message) = transport::receive() {
        match message {
            Message::Request(request) => server.answer(request),
            Message::Notification(Notification { method, .. }) if method == "exit" => break,
            // A bug of ours must not take the editor's server with it. The panic has been printed.
            Message::Notification(notification) => {
                drop(catch_unwind(AssertUnwindSafe(|| server.take_note(&notification))))
            }
            Message::Response(_) => {}
        }
    }
    if server.is_shut_down {
        Ok(())
    } else {
        Err(Error::new("the editor left without a shutdown request"))
    }
}

impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) {
        let outcome = catch_unwind(AssertUnwindSafe(|| match method.as_str() {
            _ if self.is_shut_down => Err(Refusal(
                ErrorCode::InvalidRequest,
                "the server has been shut down".into(),
            )),
            "initialize" => Ok(self.initialise(&params)),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            _ => self.serve(&method, &params),
        }));
        transport::send(
            match outcome.unwrap_or(Err(Refusal(
                ErrorCode::InternalError,
                "halfshade has a bug here".into(),
            ))) {
                Ok(result) => Response {
                    id,
                    response_result: Ok(result),
                },
                Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
            },
        );
    }

    fn initialise(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|folder| &folder["uri"]);
        self.workspace.folders = folders.chain([&params["rootUri"]]).filter_map(path_of).collect();
        self.workspace.folders.dedup();
        let includes = params["initializationOptions"]["includeFolders"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let root = self.workspace.folders.first().cloned().unwrap_or_default();
        self.workspace
            .options
            .include_folders
            .extend(includes.map(|folder| root.join(folder)));
        // Reading the library takes longer than a completion may.
        threads::spawn("warm-up", features::warm_up);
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

    fn take_note(&mut self, Notification { method, params }: &Notification) {
        let document = &params["textDocument"];
        let path = path_of(&document["uri"]).map(|path| with_extension(path, &document["languageId"], &self.workspace));
        match (method.as_str(), &path) {
            ("textDocument/didOpen", Some(path)) => {
                self.workspace
                    .open(path, document, document["text"].as_str().unwrap_or_default().into())
            }
            ("textDocument/didChange", Some(path)) => {
                let Some(mut text) = self.workspace.options.unsaved.get(path).cloned() else {
                    return;
                };
                for change in params["contentChanges"].as_array().into_iter().flatten() {
                    let range = Lines::of(&text).offsets(&change["range"]).unwrap_or(0..text.len());
                    text.replace_range(range, change["text"].as_str().unwrap_or_default());
                }
                self.workspace.change(path, document, text);
            }
            ("textDocument/didClose", Some(path)) => self.workspace.close(path),
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => self.workspace.forget(),
            _ => return,
        }
        self.checker.check(self.workspace.job(path.as_deref()));
        if let Some(preview) = &self.preview {
            preview.show(&self.workspace.options, None);
        }
    }
}

/// A buffer with no file yet gets the extension of its language.
fn with_extension(path: PathBuf, language: &Value, workspace: &Workspace) -> PathBuf {
    let as_wgsl = path.with_extension("wgsl");
    let is_wgsl =
        path.extension().is_none() && (language == "wgsl" || workspace.options.unsaved.contains_key(&as_wgsl));
    if is_wgsl { as_wgsl } else { path }
}
