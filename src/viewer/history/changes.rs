//! Compares a kept version with the current text, which gives the lines of a diff and the files to restore.

use std::path::Path;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::diagnostic::{Result, printable};
use crate::formats::shadertoy;
use crate::history::{KeptFile, Version};
use crate::syntax::encoding;
use crate::syntax::file_system::{FileSystem, UnsavedTexts};
use crate::syntax::source::Origin;
use crate::viewer::builder::ShaderSource;
use crate::{LoadOptions, Project, limits};

/// How many unchanged lines are shown before and after each change.
const CONTEXT_LINES: usize = 2;
/// After this long, the comparison of one file settles for a diff that is correct but not the shortest.
const MAX_DIFF_TIME: Duration = Duration::from_secs(1);
/// The most characters of a line that are shown.
const MAX_LINE_LENGTH: usize = 400;

/// What has changed since a version.
pub struct Changes {
    /// The version's files that differ from the current ones.
    pub files: Vec<KeptFile>,
    pub lines: Vec<DiffLine>,
}

/// One line of a diff, ready to be drawn.
#[derive(Debug, PartialEq)]
pub struct DiffLine {
    pub kind: LineKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// The name of a file and the number of a line, at the start of each group of changes.
    Heading,
    Unchanged,
    /// A line that only the kept version has.
    Removed,
    /// A line that only the current text has.
    Added,
}

impl Changes {
    /// Compares `version` with the unsaved text of `current`, or else with the files on the disk. A file that has been
    /// deleted counts as empty.
    pub fn since(version: &Version, current: &ShaderSource) -> Result<Self> {
        let current_files = UnsavedTexts::new(&current.load.unsaved);
        let mut changes = Self {
            files: Vec::new(),
            lines: Vec::new(),
        };
        for (index, file) in version.read_files()?.into_iter().enumerate() {
            let current_bytes = current_files.read(&file.path, limits::DATA_BYTES).ok();
            if current_bytes.as_ref() == Some(&file.contents) {
                continue;
            }
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            let line_count = changes.lines.len();
            if index == 0 && shadertoy::is_json_or_zip(&file.path) {
                changes.add_tabs(version, current);
            } else {
                let (old_text, _) = encoding::decode(&file.contents);
                let (new_text, _) = encoding::decode(&current_bytes.unwrap_or_default());
                changes.add_text(&name, &old_text, &new_text);
            }
            if changes.lines.len() == line_count {
                changes.add_line(LineKind::Heading, &format!("{name} differs, but no line of code does"));
            }
            changes.files.push(file);
        }
        Ok(changes)
    }

    /// Adds the diff of each tab of Shadertoy JSON, in which all code is on one line.
    fn add_tabs(&mut self, version: &Version, current: &ShaderSource) {
        let old_tabs = read_tabs(&version.entry_path(), &current.load);
        let mut new_tabs = read_tabs(&current.path, &current.load);
        for (name, old_text) in &old_tabs {
            let position = new_tabs.iter().position(|(new_name, _)| new_name == name);
            let (_, new_text) = position.map(|position| new_tabs.remove(position)).unwrap_or_default();
            self.add_text(name, old_text, &new_text);
        }
        for (name, new_text) in &new_tabs {
            self.add_text(name, "", new_text);
        }
    }

    /// Adds the diff of one file or tab.
    fn add_text(&mut self, name: &str, old_text: &str, new_text: &str) {
        let old_lines: Vec<_> = old_text.lines().collect();
        let new_lines: Vec<_> = new_text.lines().collect();
        let deadline = Some(Instant::now() + MAX_DIFF_TIME);
        let operations = similar::capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline);
        for group in similar::group_diff_ops(operations, CONTEXT_LINES) {
            let Some(first_change) = group.iter().find(|operation| operation.tag() != DiffTag::Equal) else {
                continue;
            };
            self.add_line(
                LineKind::Heading,
                &format!("{name}:{}", first_change.new_range().start + 1),
            );
            for operation in &group {
                if operation.tag() == DiffTag::Equal {
                    self.add_code(LineKind::Unchanged, ' ', &new_lines[operation.new_range()]);
                } else {
                    self.add_code(LineKind::Removed, '-', &old_lines[operation.old_range()]);
                    self.add_code(LineKind::Added, '+', &new_lines[operation.new_range()]);
                }
            }
        }
    }

    fn add_code(&mut self, kind: LineKind, sign: char, lines: &[&str]) {
        for line in lines {
            let mut shown: String = line.chars().take(MAX_LINE_LENGTH).collect();
            if shown.len() < line.len() {
                shown.push('…');
            }
            self.add_line(kind, &format!("{sign} {}", shown.replace('\t', "    ")));
        }
    }

    fn add_line(&mut self, kind: LineKind, text: &str) {
        let text = printable(text);
        self.lines.push(DiffLine { kind, text });
    }
}

/// Returns the name and the code of each tab of Shadertoy JSON. A document that does not load has none.
fn read_tabs(path: &Path, options: &LoadOptions) -> Vec<(String, String)> {
    let Ok(project) = Project::load(path, options) else {
        return Vec::new();
    };
    let mut tabs = Vec::new();
    for (_, source) in project.sources.iter() {
        if let Origin::Tab { tab, .. } = &source.origin {
            tabs.push((tab.clone(), source.text.clone()));
        }
    }
    tabs
}
