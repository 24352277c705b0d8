//! Compiles on a thread of its own and publishes the diagnostics, so that a slow compile holds up no request.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use lsp_server::Notification;
use serde_json::{Value, json};

use super::positions::{Lines, range_of};
use super::transport;
use super::workspace::{Document, uri_among};
use crate::formats::Loaded;
use crate::threads;
use crate::{Diagnostic, Location, Project, Severity};

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const HINT: u8 = 4;
/// The tag by which an editor dims code.
const UNNECESSARY: u8 = 1;

pub struct Job {
    /// Each open file, with the shader that it is part of.
    pub shaders: Vec<(Arc<Loaded>, PathBuf)>,
    pub documents: BTreeMap<PathBuf, Document>,
    /// Those that are published even if nothing about them is new.
    pub changed: BTreeSet<PathBuf>,
}

pub struct Checker(Sender<Job>);

impl Checker {
    pub fn start() -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        threads::spawn("checker", move || {
            let mut publisher = Publisher::default();
            while let Ok(mut job) = queue.recv() {
                // Of a burst of keystrokes, only the last counts.
                for mut newer in queue.try_iter() {
                    newer.changed.append(&mut job.changed);
                    job = newer;
                }
                publisher.publish(&job);
            }
        });
        Self(jobs)
    }

    pub fn check(&self, job: Job) {
        let _ = self.0.send(job);
    }
}

#[derive(Default)]
struct Publisher {
    /// By the URI.
    published: HashMap<String, Vec<Value>>,
    /// By a hash of a shader's texts and of what loading it said.
    compiled: HashMap<u64, Vec<Diagnostic>>,
}

impl Publisher {
    fn publish(&mut self, job: &Job) {
        let mut lists: BTreeMap<String, Vec<Value>> = job
            .documents
            .values()
            .map(|document| (document.uri.clone(), Vec::new()))
            .collect();
        let mut compiled = HashMap::new();
        for (loaded, path) in &job.shaders {
            let key = fingerprint(loaded);
            let known = self.compiled.remove(&key);
            let diagnostics = compiled
                .entry(key)
                .or_insert_with(|| known.unwrap_or_else(|| loaded.diagnostics(Project::check_code)));
            let own = &job.documents[path].uri;
            let found = diagnostics
                .iter()
                .map(|diagnostic| convert(diagnostic, own, &job.documents));
            for (uri, diagnostic) in found.chain(dead_code(loaded, path).into_iter().map(|dead| (own.clone(), dead))) {
                let list = lists.entry(uri).or_default();
                if !list.contains(&diagnostic) {
                    list.push(diagnostic);
                }
            }
        }
        self.compiled = compiled;
        for uri in self.published.keys() {
            lists.entry(uri.clone()).or_default();
        }
        for (uri, diagnostics) in lists {
            let open = job.documents.iter().find(|(_, document)| document.uri == uri);
            let has_changed = open.is_some_and(|(path, _)| job.changed.contains(path));
            let is_closed_now = open.is_none() && diagnostics.is_empty();
            if has_changed || is_closed_now || self.published.get(&uri) != Some(&diagnostics) {
                let mut params = json!({ "uri": uri, "diagnostics": diagnostics });
                if let Some((_, document)) = open.filter(|(_, document)| document.version.is_i64()) {
                    params["version"] = document.version.clone();
                }
                transport::send(Notification::new("textDocument/publishDiagnostics".into(), params));
            }
            if is_closed_now {
                self.published.remove(&uri)
            } else {
                self.published.insert(uri, diagnostics)
            };
        }
    }
}

fn fingerprint(loaded: &Loaded) -> u64 {
    use std::hash::{DefaultHasher, Hash, Hasher};
    let mut hasher = DefaultHasher::new();
    loaded
        .project
        .sources
        .iter()
        .for_each(|(_, source)| (&source.origin, &source.text).hash(&mut hasher));
    (&loaded.dependencies, format!("{:?}", loaded.errors)).hash(&mut hasher);
    hasher.finish()
}

/// Returns the URI that it belongs to. One with no place in a file of the user's stands at the top of `own`.
fn convert(diagnostic: &Diagnostic, own: &str, documents: &BTreeMap<PathBuf, Document>) -> (String, Value) {
    let place = |at: &Location| {
        let is_file = at.pass.is_none() && Path::new(&at.file).is_absolute();
        Some((
            is_file.then(|| uri_among(documents, Path::new(&at.file)))??,
            range_of(at),
        ))
    };
    let (mut lines, at) = (vec![diagnostic.message.clone()], diagnostic.location.as_ref());
    let (uri, range) = at.and_then(place).unwrap_or_else(|| {
        lines.extend(at.map(|at| format!("at {at}")));
        (own.to_owned(), range_of(&Location::default()))
    });
    let mut related = Vec::new();
    for note in &diagnostic.notes {
        match place(&note.location) {
            Some((uri, range)) => related
                .push(json!({ "location": { "uri": uri, "range": range }, "message": format!("{} here", note.label) })),
            None => lines.push(format!("note: {} at {}", note.label, note.location)),
        }
    }
    lines.extend(diagnostic.hints.iter().map(|hint| format!("hint: {hint}")));
    let severity = if diagnostic.severity == Severity::Error {
        ERROR
    } else {
        WARNING
    };
    let mut converted = json!({ "range": range, "severity": severity, "source": "halfshade", "message": lines.join("\n"), "relatedInformation": related });
    if let Some(code) = diagnostic.code {
        converted["code"] = code.into();
    }
    (uri, converted)
}

fn dead_code(loaded: &Loaded, path: &Path) -> Vec<Value> {
    let Some(file) = loaded.file_at(path) else {
        return Vec::new();
    };
    let (text, passes) = (
        &loaded.project.sources[file].text,
        loaded.project.passes.iter().filter(|pass| pass.reads(file)),
    );
    let lines = Lines::of(text);
    // A branch that any pass takes is live.
    let dead = passes
        .clone()
        .take(1)
        .flat_map(|pass| &pass.survey.dead)
        .filter(|place| place.file == file);
    let dead = dead.filter(|place| passes.clone().all(|pass| pass.survey.dead.contains(place)));
    let describe = |place: &crate::syntax::source::Place| {
        let inside = &text[place.range()];
        let first_line = inside.find('\n')? + 1;
        let range = place.start as usize + first_line..place.start as usize + inside.trim_end().len();
        (range.start < range.end).then(|| {
            json!({ "range": lines.range(range), "severity": HINT, "tags": [UNNECESSARY], "source": "halfshade", "message": "this branch is not compiled" })
        })
    };
    dead.filter_map(describe).collect()
}
