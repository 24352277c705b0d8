//! The requests that compile shaders or search the whole workspace: code actions, Find References and rename. They run
//! on a background thread, on a snapshot of the workspace.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::background::SlowRequest;
use super::features::{FileUses, FileView, Search, SearchScope};
use super::library_copy;
use super::positions::{LineIndex, location_to_range};
use super::requests::{COMMANDS, LIBRARY_IS_READ_ONLY};
use super::responses::{RequestError, WorkspaceEdit};
use super::workspace::Workspace;
use crate::Diagnostic;

/// A slow request about name_use document.
pub struct DocumentRequest {
    pub workspace: Workspace,
    pub path: PathBuf,
    pub params: Value,
}

impl DocumentRequest {
    /// Computes the request's result, which is null if the document is not shader code. Find References and rename both
    /// start by searching the workspace for the uses of the name under the cursor.
    pub fn answer(&self, kind: SlowRequest, is_cancelled: &dyn Fn() -> bool) -> Result<Value, RequestError> {
        let shader = self.workspace.shader_containing(&self.path);
        let Some(view) = FileView::new(&shader.loaded, &self.path) else {
            return Ok(Value::Null);
        };
        if kind == SlowRequest::CodeAction {
            return self.code_actions(|| shader.diagnostics());
        }
        let offset = LineIndex::new(view.text).offset(&self.params["position"]);
        let offset = offset.ok_or_else(|| RequestError::missing("position"))?;
        let scope = SearchScope {
            options: &self.workspace.documents.load_options(),
            folders: &self.workspace.folders,
            is_cancelled,
        };
        let search = Search::run(&scope, &shader.entry, &self.path, offset)?;
        if kind == SlowRequest::References {
            return Ok(self.references(&search.uses()));
        }
        if library_copy::contains(&self.path) {
            return Err(RequestError::failed(LIBRARY_IS_READ_ONLY.into()));
        }
        let new_name = self.params["newName"].as_str();
        let new_name = new_name.ok_or_else(|| RequestError::missing("new name"))?;
        self.rename_edit(&search.rename(&scope, &self.path, new_name)?, new_name)
    }

    /// Converts the uses of a name to a list of LSP locations. Declarations are left out if the request asks for that.
    fn references(&self, files: &[FileUses]) -> Value {
        let wants_declarations = self.params["context"]["includeDeclaration"] != false;
        let mut locations = Vec::new();
        for file in files {
            let Some(uri) = self.workspace.source_uri(&file.origin, &file.text) else {
                continue;
            };
            let lines = LineIndex::new(&file.text);
            for name_use in file
                .uses
                .iter()
                .filter(|name_use| wants_declarations || !name_use.is_declaration)
            {
                locations.push(json!({ "uri": uri, "range": lines.range(name_use.range.clone()) }));
            }
        }
        locations.into()
    }

    /// Returns the LSP `WorkspaceEdit` that replaces each use in `files` with `new_name`.
    fn rename_edit(&self, files: &[FileUses], new_name: &str) -> Result<Value, RequestError> {
        let mut edit = WorkspaceEdit::default();
        for file in files {
            let uri = self.workspace.source_uri(&file.origin, &file.text);
            let uri = uri.ok_or_else(|| RequestError::failed(format!("{} has no URI", file.origin.label())))?;
            let lines = LineIndex::new(&file.text);
            for name_use in &file.uses {
                edit.replace(uri.clone(), lines.range(name_use.range.clone()), new_name);
            }
        }
        Ok(edit.into_json())
    }

    /// Returns the code actions for the request's range: the quick fixes of the diagnostics on those lines, and the
    /// preview and probe commands. `compile` returns the diagnostics, and is called only if the editor wants quick
    /// fixes.
    fn code_actions<'a>(&self, compile: impl FnOnce() -> &'a [Diagnostic]) -> Result<Value, RequestError> {
        let range = &self.params["range"];
        let line = |end: &str| {
            range[end]["line"]
                .as_u64()
                .ok_or_else(|| RequestError::missing("range"))
        };
        let lines = line("start")?..=line("end")?;
        let wanted_kinds = self.params["context"]["only"].as_array();
        let wants = |kind: &str| wanted_kinds.is_none_or(|kinds| kinds.iter().any(|wanted| wanted == kind));
        let uri_of = |file: &str| self.workspace.file_uri(Path::new(file));
        let document_uri = self.workspace.file_uri(&self.path);

        let mut actions = Vec::new();
        let diagnostics = if wants("quickfix") { compile() } else { &[] };
        for diagnostic in diagnostics {
            let (Some(location), Some(fix)) = (&diagnostic.location, &diagnostic.fix) else {
                continue;
            };
            if !lines.contains(&(location.line.saturating_sub(1) as u64)) || uri_of(&location.file) != document_uri {
                continue;
            }
            let mut edit = WorkspaceEdit::default();
            for (location, text) in &fix.edits {
                if let Some(uri) = uri_of(&location.file) {
                    edit.replace(uri, location_to_range(location), text);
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
