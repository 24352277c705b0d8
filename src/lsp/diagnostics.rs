//! Converts a shader's errors, warnings and inactive `#if` branches to LSP diagnostics.

use std::path::Path;

use serde_json::{Value, json};

use super::features::FileView;
use super::positions::{LineIndex, location_to_range};
use super::shader::Shader;
use super::workspace::Workspace;
use crate::{Diagnostic, Location, Severity};

// The values of LSP's `DiagnosticSeverity`.
const SEVERITY_ERROR: u8 = 1;
const SEVERITY_WARNING: u8 = 2;
const SEVERITY_HINT: u8 = 4;
/// The LSP diagnostic tag that makes an editor dim the code.
const TAG_UNNECESSARY: u8 = 1;

/// An LSP diagnostic, and the URI of the file that it is shown in.
pub struct FileDiagnostic {
    pub uri: String,
    pub diagnostic: Value,
}

/// Compiles `shader`, and returns the diagnostics of all its files. Also adds a hint for each inactive `#if` branch in
/// the open document at `path`, whose URI is `document_uri`.
pub fn collect(workspace: &Workspace, shader: &Shader, path: &Path, document_uri: &str) -> Vec<FileDiagnostic> {
    let mut diagnostics = Vec::new();
    for diagnostic in shader.diagnostics() {
        diagnostics.push(convert(workspace, diagnostic, document_uri));
    }

    let Some(view) = FileView::new(&shader.loaded, path) else {
        return diagnostics;
    };
    let lines = LineIndex::new(view.text);
    for range in view.inactive_branches() {
        let diagnostic = json!({
            "range": lines.range(range),
            "severity": SEVERITY_HINT,
            "tags": [TAG_UNNECESSARY],
            "source": "halfshade",
            "message": "this branch is not compiled",
        });
        let uri = document_uri.to_owned();
        diagnostics.push(FileDiagnostic { uri, diagnostic });
    }
    diagnostics
}

/// Converts one of halfshade's diagnostics to LSP's form. Notes become related information, and hints are appended to
/// the message.
///
/// A diagnostic whose location the editor cannot open is shown at the top of `document_uri`. Such a location, of the
/// diagnostic or of a note, is written into the message instead.
fn convert(workspace: &Workspace, diagnostic: &Diagnostic, document_uri: &str) -> FileDiagnostic {
    let mut message_lines = vec![diagnostic.message.clone()];
    let mut uri = document_uri.to_owned();
    let mut range = location_to_range(&Location::default());
    if let Some(location) = &diagnostic.location {
        if let Some(file_uri) = location_uri(workspace, location) {
            uri = file_uri;
            range = location_to_range(location);
        } else {
            message_lines.push(format!("at {location}"));
        }
    }

    let mut related = Vec::new();
    for note in &diagnostic.notes {
        if let Some(note_uri) = location_uri(workspace, &note.location) {
            related.push(json!({
                "location": { "uri": note_uri, "range": location_to_range(&note.location) },
                "message": format!("{} here", note.label),
            }));
        } else {
            message_lines.push(format!("note: {} at {}", note.label, note.location));
        }
    }
    message_lines.extend(diagnostic.hints.iter().map(|hint| format!("hint: {hint}")));

    let is_error = diagnostic.severity == Severity::Error;
    let mut converted = json!({
        "range": range,
        "severity": if is_error { SEVERITY_ERROR } else { SEVERITY_WARNING },
        "source": "halfshade",
        "message": message_lines.join("\n"),
        "relatedInformation": related,
    });
    if let Some(code) = diagnostic.code {
        converted["code"] = code.into();
    }
    FileDiagnostic {
        uri,
        diagnostic: converted,
    }
}

/// Returns the URI of the file that `location` is in. Returns `None` if the editor cannot show that location, because
/// it is in built-in code or in a pass inside a JSON file.
fn location_uri(workspace: &Workspace, location: &Location) -> Option<String> {
    let file = Path::new(&location.file);
    if location.pass.is_some() || !file.is_absolute() {
        return None;
    }
    workspace.file_uri(file)
}
