//! The source texts of a project, and spans that point into them.

use std::path::{Path, PathBuf};

use super::encoding::Undecoded;
use crate::diagnostic::{Diagnostic, Error, Location};

/// An index into [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A range of bytes in one source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceSpan {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl SourceSpan {
    /// Returns the empty span at the start of `file`.
    pub fn start_of(file: FileId) -> Self {
        Self { file, start: 0, end: 0 }
    }

    /// Returns the span's byte offsets as a range, for slicing the text of its file.
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a source text came from, which determines the files that it can `#include`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Disk(PathBuf),
    /// A path in the `shaders` folder that is built into the binary.
    BuiltIn(String),
    /// One tab of a Shadertoy JSON file. A tab cannot include files from the disk.
    Tab {
        file: String,
        tab: String,
    },
    /// Text that a program passed as a string, under this name. It cannot include files from the disk.
    Memory(String),
    /// Code that halfshade generated.
    Generated,
}

impl Origin {
    /// Returns the file name that messages show for this source.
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

    /// Returns a name that distinguishes this source from the others in its project: the name of a Shadertoy tab, or
    /// else the file's label.
    pub fn name(&self) -> String {
        if let Self::Tab { tab, .. } = self {
            tab.clone()
        } else {
            self.label()
        }
    }

    /// Whether a `name` that the user typed refers to this source. It may be the source's name in any case, the last
    /// components of its path, or another path to the same file.
    pub fn matches_name(&self, name: &str) -> bool {
        if self.name().eq_ignore_ascii_case(name) {
            return true;
        }
        match self {
            Self::Disk(path) => path.ends_with(name) || is_same_file(path, Path::new(name)),
            Self::BuiltIn(path) => Path::new(path).ends_with(name.trim_start_matches("gallery:")),
            Self::Tab { file, tab } => tab == "Image" && Path::new(file).ends_with(name),
            Self::Memory(_) | Self::Generated => false,
        }
    }
}

/// Whether both paths lead to the same existing file.
fn is_same_file(first: &Path, second: &Path) -> bool {
    first
        .canonicalize()
        .is_ok_and(|canonical| second.canonicalize().ok() == Some(canonical))
}

/// One source text and where it came from.
#[derive(Clone, Debug)]
pub struct Source {
    pub origin: Origin,
    pub text: String,
}

/// A path in an `#include` or another directive, and the file on the disk that it was resolved to.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The span of the path, including any quotes or angle brackets.
    pub span: SourceSpan,
    pub target: PathBuf,
}

/// All the source texts of a project.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    texts: Vec<Source>,
    /// The bytes of each file that are not valid UTF-8, in the same order as `texts`.
    undecoded: Vec<Undecoded>,
    pub references: Vec<Reference>,
}

impl Sources {
    /// Records that the path at `span` was resolved to `target`, if that is on the disk.
    pub fn add_reference(&mut self, span: SourceSpan, target: &Origin) {
        if let Origin::Disk(path) = target {
            let target = path.clone();
            self.references.push(Reference { span, target });
        }
    }

    /// Adds a source text, and returns its id.
    pub fn add(&mut self, origin: Origin, text: String) -> FileId {
        self.add_decoded(origin, text, Undecoded::default())
    }

    /// Adds a text that was decoded from a file, together with the file's invalid UTF-8 bytes. Returns its id.
    pub(super) fn add_decoded(&mut self, origin: Origin, text: String, undecoded: Undecoded) -> FileId {
        self.texts.push(Source { origin, text });
        self.undecoded.push(undecoded);
        FileId(self.texts.len() as u32 - 1)
    }

    /// Returns the text at `span` as UTF-8, except that bytes which were not valid UTF-8 in the file are restored. So a
    /// comment in another encoding can be written out unchanged.
    pub fn original_bytes(&self, span: SourceSpan) -> Vec<u8> {
        self.undecoded[span.file.0 as usize].restore(&self[span.file].text, span.range())
    }

    /// Returns the span of the first character in `file` that was not valid UTF-8, if there is one.
    pub fn first_invalid_utf8(&self, file: FileId) -> Option<SourceSpan> {
        let range = self.undecoded[file.0 as usize].first_range()?;
        Some(SourceSpan {
            file,
            start: range.start,
            end: range.end,
        })
    }

    /// Returns the id of the empty placeholder file that the tokens of generated passes point to. The first call adds
    /// it.
    pub fn generated_file(&mut self) -> FileId {
        let existing = self.texts.iter().position(|source| source.origin == Origin::Generated);
        match existing {
            Some(index) => FileId(index as u32),
            None => self.add(Origin::Generated, String::new()),
        }
    }

    /// Returns the span of each line of `file`, without its line break. A line break is LF, CR or CRLF.
    pub fn lines(&self, file: FileId) -> Vec<SourceSpan> {
        let text = &self[file].text;
        let mut lines = Vec::new();
        let mut start = 0;
        while start < text.len() {
            let end = line_end(text, start);
            lines.push(SourceSpan {
                file,
                start: start as u32,
                end: end as u32,
            });
            let line_break_length = if text[end..].starts_with("\r\n") { 2 } else { 1 };
            start = end + line_break_length;
        }
        lines
    }

    /// Returns every source with its id, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Source)> {
        (0..).map(FileId).zip(&self.texts)
    }

    /// Converts a byte span to the file name, line and column that a diagnostic shows. A span of several lines is cut
    /// off at the end of its first line.
    pub fn locate(&self, span: SourceSpan) -> Location {
        let Source { origin, text } = &self[span.file];
        let start = span.start as usize;
        let line = self.line_containing(span).range();
        let before = &text[..start];
        let line_breaks_before = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        Location {
            file: origin.label(),
            pass: match origin {
                Origin::Tab { tab, .. } => Some(tab.clone()),
                _ => None,
            },
            line: 1 + line_breaks_before,
            column: 1 + text[line.start..start].chars().count(),
            length: text[start..line.end.min(span.end as usize)].chars().count(),
            text: text[line].to_owned(),
        }
    }

    /// Returns the span of the whole line on which `span` starts, without the line break.
    pub fn line_containing(&self, span: SourceSpan) -> SourceSpan {
        let text = &self[span.file].text;
        let offset = span.start as usize;
        let start = text[..offset].rfind(['\n', '\r']).map_or(0, |index| index + 1);
        SourceSpan {
            file: span.file,
            start: start as u32,
            end: line_end(text, offset) as u32,
        }
    }

    /// Returns the source text that `span` covers.
    pub fn text(&self, span: SourceSpan) -> &str {
        &self[span.file].text[span.range()]
    }

    /// Returns the text of the `//` comment lines directly above the line of `span`, without their slashes.
    pub fn comment_above(&self, span: SourceSpan) -> String {
        let before = &self[span.file].text[..self.line_containing(span).start as usize];
        let mut lines: Vec<_> = before
            .lines()
            .rev()
            .map_while(|line| line.trim().strip_prefix("//"))
            .map(str::trim)
            .collect();
        lines.reverse();
        lines.join("\n")
    }

    /// Whether `file` is a module of the built-in shader library.
    pub fn is_library(&self, file: FileId) -> bool {
        matches!(&self[file].origin, Origin::BuiltIn(path) if path.starts_with("lib/"))
    }

    /// Returns the location for an error that concerns a whole file: line 1, with no source text to quote.
    pub fn file_location(&self, file: FileId) -> Location {
        Location {
            text: String::new(),
            ..self.locate(SourceSpan::start_of(file))
        }
    }

    /// Returns an error with `message` that points at `span`.
    pub fn error(&self, span: SourceSpan, message: impl Into<String>) -> Error {
        Diagnostic::error(message).at(self.locate(span)).into()
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, file: FileId) -> &Source {
        &self.texts[file.0 as usize]
    }
}

/// Returns the byte offset of the first line break in `text` at or after `offset`, or the text's length if there is
/// none.
fn line_end(text: &str, offset: usize) -> usize {
    text[offset..]
        .find(['\n', '\r'])
        .map_or(text.len(), |length| offset + length)
}
