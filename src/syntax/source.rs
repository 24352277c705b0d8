//! The texts of a project, and places in them.

use std::path::{Path, PathBuf};

use super::encoding::Undecoded;
use crate::diagnostic::{Diagnostic, Error, Location};

/// An index into [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A run of bytes in a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceSpan {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl SourceSpan {
    pub fn start_of(file: FileId) -> Self {
        Self { file, start: 0, end: 0 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a text came from, which decides what its `#include`s can reach.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Disk(PathBuf),
    /// A path in the `shaders` folder that is built into the binary.
    BuiltIn(String),
    /// One tab of a Shadertoy JSON file. It reaches no file.
    Tab {
        file: String,
        tab: String,
    },
    /// Text that a program handed over. It reaches no file.
    Memory(String),
    /// A pass of halfshade's own.
    Generated,
}

impl Origin {
    /// The file's name in messages.
    pub fn label(&self) -> String {
        match self {
            Self::Disk(path) => path.display().to_string(),
            Self::BuiltIn(path) => match path.split_once('/') {
                Some(("lib", name)) => format!("<halfshade/{name}>"),
                Some((folder, name)) => format!("{folder}:{name}"),
                None => path.clone(),
            },
            Self::Tab { file, .. } | Self::Memory(file) => file.clone(),
            Self::Generated => "halfshade".into(),
        }
    }

    /// What tells it from the other texts of its project.
    pub fn name(&self) -> String {
        if let Self::Tab { tab, .. } = self {
            tab.clone()
        } else {
            self.label()
        }
    }

    /// Whether `name` is its name, the end of its path, or another way to its file.
    pub fn matches_name(&self, name: &str) -> bool {
        let is_the_file = |path: &Path| {
            path.canonicalize()
                .is_ok_and(|real| Path::new(name).canonicalize().ok() == Some(real))
        };
        self.name().eq_ignore_ascii_case(name)
            || match self {
                Self::Disk(path) => path.ends_with(name) || is_the_file(path),
                Self::BuiltIn(path) => Path::new(path).ends_with(name.trim_start_matches("gallery:")),
                Self::Tab { file, tab } => tab == "Image" && Path::new(file).ends_with(name),
                Self::Memory(_) | Self::Generated => false,
            }
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub origin: Origin,
    pub text: String,
}

/// Every text that a project was made from.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    texts: Vec<Source>,
    /// For each text, what its file has that is not UTF-8.
    undecoded: Vec<Undecoded>,
}

impl Sources {
    pub fn add(&mut self, origin: Origin, text: String) -> FileId {
        self.add_decoded(origin, text, Undecoded::default())
    }

    pub(super) fn add_decoded(&mut self, origin: Origin, text: String, undecoded: Undecoded) -> FileId {
        self.texts.push(Source { origin, text });
        self.undecoded.push(undecoded);
        FileId(self.texts.len() as u32 - 1)
    }

    /// The text at `place` in UTF-8, but with a comment in another encoding as its file has it.
    pub fn original_bytes(&self, place: SourceSpan) -> Vec<u8> {
        self.undecoded[place.file.0 as usize].restore(&self[place.file].text, place.range())
    }

    /// The first place where a file is not UTF-8.
    pub fn first_invalid_utf8(&self, file: FileId) -> Option<SourceSpan> {
        self.undecoded[file.0 as usize].first().map(|range| SourceSpan {
            file,
            start: range.start,
            end: range.end,
        })
    }

    /// The stand-in for the text of halfshade's own passes.
    pub fn generated_file(&mut self) -> FileId {
        let known = self
            .iter()
            .find(|(_, source)| source.origin == Origin::Generated)
            .map(|(file, _)| file);
        known.unwrap_or_else(|| self.add(Origin::Generated, String::new()))
    }

    /// Each line of a text, without its end.
    pub fn lines(&self, file: FileId) -> Vec<SourceSpan> {
        let (text, mut start, mut lines) = (&self[file].text, 0, Vec::new());
        while start < text.len() {
            let end = text[start..]
                .find(['\n', '\r'])
                .map_or(text.len(), |length| start + length);
            lines.push(SourceSpan {
                file,
                start: start as u32,
                end: end as u32,
            });
            start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
        }
        lines
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Source)> {
        (0..).map(FileId).zip(&self.texts)
    }

    pub fn locate(&self, place: SourceSpan) -> Location {
        let Source { origin, text } = &self[place.file];
        let (before, rest) = text.split_at(place.start as usize);
        let line_start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line_end = before.len() + rest.find(['\n', '\r']).unwrap_or(rest.len());
        Location {
            file: origin.label(),
            pass: if let Origin::Tab { tab, .. } = origin {
                Some(tab.clone())
            } else {
                None
            },
            line: 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count(),
            column: 1 + before[line_start..].chars().count(),
            length: text[before.len()..line_end.min(place.end as usize)].chars().count(),
            text: text[line_start..line_end].to_owned(),
        }
    }

    /// The line that `place` starts on, without its end.
    pub fn line_containing(&self, place: SourceSpan) -> SourceSpan {
        let (before, rest) = self[place.file].text.split_at(place.start as usize);
        let start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let end = before.len() + rest.find(['\n', '\r']).unwrap_or(rest.len());
        SourceSpan {
            file: place.file,
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn text(&self, place: SourceSpan) -> &str {
        &self[place.file].text[place.range()]
    }

    /// The `//` lines just above the one that `place` is on, as one text.
    pub fn comment_above(&self, place: SourceSpan) -> String {
        let before = &self[place.file].text[..self.line_containing(place).start as usize];
        let mut lines: Vec<_> = before
            .lines()
            .rev()
            .map_while(|line| line.trim().strip_prefix("//"))
            .map(str::trim)
            .collect();
        lines.reverse();
        lines.join("\n")
    }

    pub fn is_library(&self, file: FileId) -> bool {
        matches!(&self[file].origin, Origin::BuiltIn(path) if path.starts_with("lib/"))
    }

    /// The place for a fault of a whole file, which shows no line's text.
    pub fn file_location(&self, file: FileId) -> Location {
        Location {
            text: String::new(),
            ..self.locate(SourceSpan::start_of(file))
        }
    }

    pub fn error(&self, place: SourceSpan, message: impl Into<String>) -> Error {
        Diagnostic::error(message).at(self.locate(place)).into()
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, file: FileId) -> &Source {
        &self.texts[file.0 as usize]
    }
}
