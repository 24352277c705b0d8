//! The texts of a project, and places in them.

use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, Error, Location};

/// An index into [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A run of bytes in a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Place {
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
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, origin: Origin, text: String) -> FileId {
        self.0.push(Source { origin, text });
        FileId(self.0.len() as u32 - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Source)> {
        (0..).map(FileId).zip(&self.0)
    }

    pub fn locate(&self, place: Place) -> Location {
        let Source { origin, text } = &self[place.file];
        let (before, rest) = text.split_at(place.start as usize);
        let line_start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line_end = before.len() + rest.find(['\n', '\r']).unwrap_or(rest.len());
        Location {
            file: origin.label(),
            pass: if let Origin::Tab { tab, .. } = origin { Some(tab.clone()) } else { None },
            line: 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count(),
            column: 1 + before[line_start..].chars().count(),
            length: text[before.len()..line_end.min(place.end as usize)].chars().count(),
            text: text[line_start..line_end].to_owned(),
        }
    }

    /// The place for a fault of a whole file, which shows no line's text.
    pub fn start_of(&self, file: FileId) -> Location {
        Location { text: String::new(), ..self.locate(Place::start_of(file)) }
    }

    pub fn error(&self, place: Place, message: impl Into<String>) -> Error {
        Diagnostic::error(message).at(self.locate(place)).into()
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, file: FileId) -> &Source {
        &self.0[file.0 as usize]
    }
}
