//! Loads and compiles on a thread of its own and publishes the diagnostics, so that a slow compile holds up no request.
//!
//! The document that has just changed is checked and published first. The other open ones follow in a pause in the
//! typing, and cost little unless one of their own files has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use lsp_server::Notification;
use serde_json::{Value, json};

use super::diagnostics::{self, Finding};
use super::shader::Shader;
use super::workspace::Workspace;
use super::{library_copy, transport};
use crate::threads;

/// How long the other documents wait after a change. A compile cannot be interrupted, so it would delay the next keystroke.
const TYPING_PAUSE: Duration = Duration::from_millis(150);

struct Job {
    workspace: Workspace,
    /// A document whose diagnostics are published even if they are the same as before.
    changed: Option<PathBuf>,
}

pub struct Checker(Sender<Job>);

impl Checker {
    pub fn start() -> Self {
        let (jobs, queue) = mpsc::channel();
        threads::spawn("checker", move || Publisher::default().run(&queue));
        Self(jobs)
    }

    pub fn check(&self, workspace: Workspace, changed: Option<PathBuf>) {
        let _ = self.0.send(Job { workspace, changed });
    }
}

/// What checking one open document has found.
struct Report {
    shader: Arc<Shader>,
    findings: Vec<Finding>,
}

#[derive(Default)]
struct Publisher {
    /// The documents that have changed and are not yet published, with the latest last.
    changed: Vec<PathBuf>,
    /// By the open document.
    reports: BTreeMap<PathBuf, Report>,
    /// What the editor shows, by the URI.
    published: HashMap<String, Vec<Value>>,
}

impl Publisher {
    fn run(&mut self, queue: &Receiver<Job>) {
        let mut interruption = None;
        while let Some(first) = interruption.or_else(|| queue.recv().ok()) {
            // Of a burst of keystrokes, only the last text counts.
            let mut workspace = self.accept(first);
            for newer in queue.try_iter() {
                workspace = self.accept(newer);
            }
            interruption = self.check_all(&workspace, queue);
        }
    }

    fn accept(&mut self, job: Job) -> Workspace {
        if let Some(path) = job.changed {
            self.changed.retain(|other| *other != path);
            self.changed.push(path);
        }
        job.workspace
    }

    /// Checks every open document and publishes what is new. Returns the job that interrupted it, if one did.
    fn check_all(&mut self, workspace: &Workspace, queue: &Receiver<Job>) -> Option<Job> {
        self.reports.retain(|path, _| workspace.document(path).is_some());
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
        for path in workspace.paths() {
            if let Ok(newer) = queue.try_recv() {
                return Some(newer);
            }
            self.check(workspace, path);
        }
        self.publish_differences(workspace);
        workspace.drop_unused_shaders();
        None
    }

    /// Brings the report of one document up to date.
    fn check(&mut self, workspace: &Workspace, path: &Path) {
        let Some(document) = workspace.document(path) else {
            return;
        };
        if library_copy::contains(path) {
            return;
        }
        let previous = self.reports.remove(path);
        let check = || {
            let shader = workspace.shader_of(path);
            match previous {
                Some(report) if Arc::ptr_eq(&report.shader, &shader) => report,
                _ => Report {
                    findings: diagnostics::findings(workspace, &shader, path, &document.uri),
                    shader,
                },
            }
        };
        // A panic has been printed, and must not end the diagnostics of all other documents.
        if let Ok(report) = catch_unwind(AssertUnwindSafe(check)) {
            self.reports.insert(path.to_owned(), report);
        }
    }

    /// Publishes a changed document's diagnostics, without those of shaders that are still to be checked again.
    fn publish_changed(&mut self, workspace: &Workspace, path: &Path) {
        let Some(document) = workspace.document(path) else {
            return;
        };
        let is_relevant = |report: &&Report| {
            report.findings.iter().any(|finding| finding.uri == document.uri) && report.shader.is_current(workspace)
        };
        let mut lists = by_uri(self.reports.values().filter(is_relevant));
        let diagnostics = lists.remove(document.uri.as_str()).unwrap_or_default();
        send(&document.uri, Some(&document.version), &diagnostics);
        self.published.insert(document.uri.clone(), diagnostics);
    }

    /// Publishes each list of diagnostics that differs from what the editor shows.
    fn publish_differences(&mut self, workspace: &Workspace) {
        let open = workspace.paths().filter_map(|path| workspace.document(path));
        let versions: HashMap<_, _> = open.map(|one| (one.uri.as_str(), &one.version)).collect();
        let mut lists = by_uri(self.reports.values());
        let previous = std::mem::take(&mut self.published);
        let shown = previous.keys().map(String::as_str);
        let uris: BTreeSet<_> = shown.chain(lists.keys().copied()).collect();
        for uri in uris {
            let diagnostics = lists.remove(uri).unwrap_or_default();
            let version = versions.get(uri).copied();
            let is_gone = version.is_none() && diagnostics.is_empty();
            if is_gone || previous.get(uri) != Some(&diagnostics) {
                send(uri, version, &diagnostics);
            }
            if !is_gone {
                self.published.insert(uri.to_owned(), diagnostics);
            }
        }
    }
}

/// The diagnostics of several reports, without repeats.
fn by_uri<'a>(reports: impl Iterator<Item = &'a Report>) -> HashMap<&'a str, Vec<Value>> {
    let mut lists: HashMap<&str, Vec<Value>> = HashMap::new();
    for finding in reports.flat_map(|report| &report.findings) {
        let list = lists.entry(&finding.uri).or_default();
        if !list.contains(&finding.diagnostic) {
            list.push(finding.diagnostic.clone());
        }
    }
    lists
}

fn send(uri: &str, version: Option<&Value>, diagnostics: &[Value]) {
    let mut params = json!({ "uri": uri, "diagnostics": diagnostics });
    if let Some(version) = version.filter(|version| version.is_i64()) {
        params["version"] = version.clone();
    }
    transport::send(Notification::new("textDocument/publishDiagnostics".into(), params));
}
