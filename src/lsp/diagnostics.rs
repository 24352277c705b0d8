//! Converts a shader's diagnostics and its dead branches to the protocol's form.

use std::path::Path;

use serde_json::{Value, json};

use super::features::Snapshot;
use super::positions::{Lines, range_of};
use super::shader::Shader;
use super::workspace::Workspace;
use crate::{Diagnostic, Location, Severity};

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const HINT: u8 = 4;
/// The tag by which an editor dims code.
const UNNECESSARY: u8 = 1;

/// One of the protocol's diagnostics, with the document that it is shown in.
pub struct Finding {
    pub uri: String,
    pub diagnostic: Value,
}

/// What there is to show for the open file at `path`, whose URI is `own_uri`, and for the rest of its shader.
pub fn findings(workspace: &Workspace, shader: &Shader, path: &Path, own_uri: &str) -> Vec<Finding> {
    let compiled = shader.diagnostics().iter();
    let mut findings: Vec<_> = compiled.map(|one| convert(workspace, one, own_uri)).collect();
    let Some(snapshot) = Snapshot::of(&shader.loaded, path) else {
        return findings;
    };
    let lines = Lines::of(snapshot.text);
    for range in snapshot.dead_branches() {
        let diagnostic = json!({
            "range": lines.range(range),
            "severity": HINT,
            "tags": [UNNECESSARY],
            "source": "halfshade",
            "message": "this branch is not compiled",
        });
        let uri = own_uri.to_owned();
        findings.push(Finding { uri, diagnostic });
    }
    findings
}

/// A diagnostic with no place in a file of the user's stands at the top of `own_uri`.
fn convert(workspace: &Workspace, diagnostic: &Diagnostic, own_uri: &str) -> Finding {
    let place = |at: &Location| {
        let file = Path::new(&at.file);
        if at.pass.is_some() || !file.is_absolute() {
            return None;
        }
        Some((workspace.uri_of_file(file)?, range_of(at)))
    };
    let mut lines = vec![diagnostic.message.clone()];
    let location = diagnostic.location.as_ref();
    let (uri, range) = location.and_then(place).unwrap_or_else(|| {
        lines.extend(location.map(|at| format!("at {at}")));
        (own_uri.to_owned(), range_of(&Location::default()))
    });
    let mut related = Vec::new();
    for note in &diagnostic.notes {
        match place(&note.location) {
            Some((uri, range)) => {
                let message = format!("{} here", note.label);
                related.push(json!({ "location": { "uri": uri, "range": range }, "message": message }));
            }
            None => lines.push(format!("note: {} at {}", note.label, note.location)),
        }
    }
    lines.extend(diagnostic.hints.iter().map(|hint| format!("hint: {hint}")));
    let is_error = diagnostic.severity == Severity::Error;
    let mut converted = json!({
        "range": range,
        "severity": if is_error { ERROR } else { WARNING },
        "source": "halfshade",
        "message": lines.join("\n"),
        "relatedInformation": related,
    });
    if let Some(code) = diagnostic.code {
        converted["code"] = code.into();
    }
    Finding {
        uri,
        diagnostic: converted,
    }
}
