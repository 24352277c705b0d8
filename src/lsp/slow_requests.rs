//! The requests that compile or that read the whole workspace. They run in the background, on a snapshot of it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::background::SlowRequest;
use super::features::{FileUses, Search, SearchScope, Snapshot};
use super::library_copy;
use super::positions::{Lines, range_of};
use super::requests::{COMMANDS, IN_LIBRARY};
use super::responses::{Refusal, WorkspaceEdit};
use super::workspace::Workspace;
use crate::Diagnostic;

/// A slow request about one document.
pub struct DocumentRequest {
    pub workspace: Workspace,
    pub path: PathBuf,
    pub params: Value,
}

impl DocumentRequest {
    pub fn answer(&self, kind: SlowRequest, is_cancelled: &dyn Fn() -> bool) -> Result<Value, Refusal> {
        let shader = self.workspace.shader_of(&self.path);
        let Some(snapshot) = Snapshot::of(&shader.loaded, &self.path) else {
            return Ok(Value::Null);
        };
        if kind == SlowRequest::CodeAction {
            return self.code_actions(|| shader.diagnostics());
        }
        let offset = Lines::of(snapshot.text).offset(&self.params["position"]);
        let offset = offset.ok_or_else(|| Refusal::lacks("position"))?;
        let scope = SearchScope {
            options: &self.workspace.options(),
            folders: &self.workspace.folders,
            is_cancelled,
        };
        let search = Search::run(&scope, &shader.entry, &self.path, offset)?;
        if kind == SlowRequest::References {
            return Ok(self.references(&search.uses()));
        }
        if library_copy::contains(&self.path) {
            return Err(Refusal::failed(IN_LIBRARY.into()));
        }
        let new_name = self.params["newName"].as_str();
        let new_name = new_name.ok_or_else(|| Refusal::lacks("new name"))?;
        self.rename_edit(&search.rename(&scope, &self.path, new_name)?, new_name)
    }

    fn references(&self, files: &[FileUses]) -> Value {
        let wants_declarations = self.params["context"]["includeDeclaration"] != false;
        let mut locations = Vec::new();
        for file in files {
            let Some(uri) = self.workspace.uri(&file.origin, &file.text) else {
                continue;
            };
            let lines = Lines::of(&file.text);
            for one in file.uses.iter().filter(|one| wants_declarations || !one.is_declaration) {
                locations.push(json!({ "uri": uri, "range": lines.range(one.range.clone()) }));
            }
        }
        locations.into()
    }

    fn rename_edit(&self, files: &[FileUses], new_name: &str) -> Result<Value, Refusal> {
        let mut edit = WorkspaceEdit::default();
        for file in files {
            let uri = self.workspace.uri(&file.origin, &file.text);
            let uri = uri.ok_or_else(|| Refusal::failed(format!("{} has no URI", file.origin.label())))?;
            let lines = Lines::of(&file.text);
            for one in &file.uses {
                edit.replace(uri.clone(), lines.range(one.range.clone()), new_name);
            }
        }
        Ok(edit.into_json())
    }

    /// The fixes for the lines of a range, and the commands. `compile` is called only if fixes are wanted.
    fn code_actions<'a>(&self, compile: impl FnOnce() -> &'a [Diagnostic]) -> Result<Value, Refusal> {
        let range = &self.params["range"];
        let line = |end: &str| range[end]["line"].as_u64().ok_or_else(|| Refusal::lacks("range"));
        let lines = line("start")?..=line("end")?;
        let wanted_kinds = self.params["context"]["only"].as_array();
        let wants = |kind: &str| wanted_kinds.is_none_or(|kinds| kinds.iter().any(|one| one == kind));
        let uri_of = |file: &str| self.workspace.uri_of_file(Path::new(file));
        let own_uri = self.workspace.uri_of_file(&self.path);

        let mut actions = Vec::new();
        let diagnostics = if wants("quickfix") { compile() } else { &[] };
        for diagnostic in diagnostics {
            let (Some(location), Some(fix)) = (&diagnostic.location, &diagnostic.fix) else {
                continue;
            };
            if !lines.contains(&(location.line.saturating_sub(1) as u64)) || uri_of(&location.file) != own_uri {
                continue;
            }
            let mut edit = WorkspaceEdit::default();
            for (location, text) in &fix.edits {
                if let Some(uri) = uri_of(&location.file) {
                    edit.replace(uri, range_of(location), text);
                }
            }
            let edit = edit.into_json();
            actions.push(json!({ "title": fix.title, "kind": "quickfix", "isPreferred": true, "edit": edit }));
        }
        if wants("source") {
            let arguments = [&self.params["textDocument"]["uri"], &range["start"]];
            for (name, title) in COMMANDS {
                let command = json!({ "title": title, "command": name, "arguments": arguments });
                actions.push(json!({ "title": title, "kind": "source", "command": command }));
            }
        }
        Ok(actions.into())
    }
}
