//! The thread that compiles the open documents and publishes their diagnostics, so that a slow compile delays no
//! request.
//!
//! The document that has just changed is checked and published first. The other open documents follow when the user
//! pauses typing, and cost little unless one of their own files has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use lsp_server::Notification;
use serde_json::{Value, json};

use super::diagnostics::{self, FileDiagnostic};
use super::shader::Shader;
use super::workspace::Workspace;
use super::{library_copy, transport};
use crate::threads;

/// How long after a change the other open documents are checked. A compile cannot be interrupted, so starting one
/// earlier would delay the diagnostics of the next keystroke.
const TYPING_PAUSE: Duration = Duration::from_millis(150);

struct Job {
    workspace: Workspace,
    /// The document that has changed. Its diagnostics are published even if they are the same as before.
    changed: Option<PathBuf>,
}

/// A handle to the checker thread.
pub struct Checker(Sender<Job>);

impl Checker {
    pub fn start() -> Self {
        let (jobs, queue) = mpsc::channel();
        threads::spawn("checker", move || Publisher::default().run(&queue));
        Self(jobs)
    }

    /// Asks the checker thread to check all open documents of this workspace snapshot, starting with `changed`.
    pub fn check(&self, workspace: Workspace, changed: Option<PathBuf>) {
        let _ = self.0.send(Job { workspace, changed });
    }
}

/// The result of checking one open document: the shader that it belongs to, and that shader's diagnostics.
struct Report {
    shader: Arc<Shader>,
    diagnostics: Vec<FileDiagnostic>,
}

/// The state of the checker thread.
#[derive(Default)]
struct Publisher {
    /// The documents that have changed and are not yet published, with the most recent last.
    changed: Vec<PathBuf>,
    /// The latest report for each open document.
    reports: BTreeMap<PathBuf, Report>,
    /// The diagnostics that the editor currently shows, for each URI.
    published: HashMap<String, Vec<Value>>,
}

impl Publisher {
    /// Processes jobs until the queue is closed. When several jobs are waiting, only the newest workspace is checked.
    fn run(&mut self, queue: &Receiver<Job>) {
        let mut interruption = None;
        while let Some(first) = interruption.or_else(|| queue.recv().ok()) {
            // After a burst of keystrokes, only the last text is checked.
            let mut workspace = self.accept(first);
            for newer in queue.try_iter() {
                workspace = self.accept(newer);
            }
            interruption = self.check_all(&workspace, queue);
        }
    }

    /// Moves the job's changed document to the end of `changed`, so that it is checked first, and returns the job's
    /// workspace.
    fn accept(&mut self, job: Job) -> Workspace {
        if let Some(path) = job.changed {
            self.changed.retain(|other| *other != path);
            self.changed.push(path);
        }
        job.workspace
    }

    /// Checks and publishes the changed documents, and after a pause in typing checks all open documents and publishes
    /// what differs. Stops early if a newer job arrives, and returns that job.
    fn check_all(&mut self, workspace: &Workspace, queue: &Receiver<Job>) -> Option<Job> {
        self.reports.retain(|path, _| workspace.documents.get(path).is_some());
        while let Some(path) = self.changed.pop() {
            self.check(workspace, &path);
            self.publish_changed(workspace, &path);
            if let Ok(newer) = queue.try_recv() {
                return Some(newer);
            }
        }
        if let Ok(newer) = queue.recv_timeout(TYPING_PAUSE) {
            return Some(newer);
        }
        for path in workspace.documents.paths() {
            if let Ok(newer) = queue.try_recv() {
                return Some(newer);
            }
            self.check(workspace, path);
        }
        self.publish_differences(workspace);
        workspace.drop_unused_shaders();
        None
    }

    /// Updates the report of the open document at `path`. The previous report is reused if its shader has not changed.
    /// Copies of the library are not checked.
    fn check(&mut self, workspace: &Workspace, path: &Path) {
        let Some(document) = workspace.documents.get(path) else {
            return;
        };
        if library_copy::contains(path) {
            return;
        }
        let previous = self.reports.remove(path);
        let check = || {
            let shader = workspace.shader_containing(path);
            match previous {
                Some(report) if Arc::ptr_eq(&report.shader, &shader) => report,
                _ => Report {
                    diagnostics: diagnostics::collect(workspace, &shader, path, &document.uri),
                    shader,
                },
            }
        };
        // The panic hook has printed any panic, which must not stop the diagnostics of the other documents.
        if let Ok(report) = catch_unwind(AssertUnwindSafe(check)) {
            self.reports.insert(path.to_owned(), report);
        }
    }

    /// Publishes the diagnostics of a document that has just changed. Reports whose shaders are out of date are left
    /// out, because they have yet to be checked again.
    fn publish_changed(&mut self, workspace: &Workspace, path: &Path) {
        let Some(document) = workspace.documents.get(path) else {
            return;
        };
        let is_relevant = |report: &&Report| {
            report
                .diagnostics
                .iter()
                .any(|file_diagnostic| file_diagnostic.uri == document.uri)
                && report.shader.is_current(&workspace.documents)
        };
        let mut lists = group_by_uri(self.reports.values().filter(is_relevant));
        let diagnostics = lists.remove(document.uri.as_str()).unwrap_or_default();
        publish(&document.uri, Some(&document.version), &diagnostics);
        self.published.insert(document.uri.clone(), diagnostics);
    }

    /// Publishes each file's diagnostics if they differ from what the editor shows. A file that is closed and has no
    /// diagnostics gets a final empty list, and is then forgotten.
    fn publish_differences(&mut self, workspace: &Workspace) {
        let open = workspace.documents.iter();
        let versions: HashMap<_, _> = open
            .map(|(_, document)| (document.uri.as_str(), &document.version))
            .collect();
        let mut lists = group_by_uri(self.reports.values());
        let previous = std::mem::take(&mut self.published);
        let shown = previous.keys().map(String::as_str);
        let uris: BTreeSet<_> = shown.chain(lists.keys().copied()).collect();
        for uri in uris {
            let diagnostics = lists.remove(uri).unwrap_or_default();
            let version = versions.get(uri).copied();
            let is_gone = version.is_none() && diagnostics.is_empty();
            if is_gone || previous.get(uri) != Some(&diagnostics) {
                publish(uri, version, &diagnostics);
            }
            if !is_gone {
                self.published.insert(uri.to_owned(), diagnostics);
            }
        }
    }
}

/// Groups the diagnostics of several reports by the URI of their file, without duplicates.
fn group_by_uri<'a>(reports: impl Iterator<Item = &'a Report>) -> HashMap<&'a str, Vec<Value>> {
    let mut lists: HashMap<&str, Vec<Value>> = HashMap::new();
    for file_diagnostic in reports.flat_map(|report| &report.diagnostics) {
        let list = lists.entry(&file_diagnostic.uri).or_default();
        if !list.contains(&file_diagnostic.diagnostic) {
            list.push(file_diagnostic.diagnostic.clone());
        }
    }
    lists
}

/// Sends a `publishDiagnostics` notification, with the document's version if the editor gave one.
fn publish(uri: &str, version: Option<&Value>, diagnostics: &[Value]) {
    let mut params = json!({ "uri": uri, "diagnostics": diagnostics });
    if let Some(version) = version
        && version.is_i64()
    {
        params["version"] = version.clone();
    }
    transport::send(Notification::new("textDocument/publishDiagnostics".into(), params));
}
