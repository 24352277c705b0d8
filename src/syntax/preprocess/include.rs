//! `#include "file"` and `#include <halfshade/NAME>`.

use super::{Include, Preprocessor};
use crate::diagnostic::{Error, Result, options};
use crate::limits;
use crate::syntax::builtin;
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::{FileId, Origin, SourceSpan};

/// The file that an include's line names.
struct Named {
    name: String,
    place: SourceSpan,
    is_angled: bool,
}

impl Preprocessor<'_> {
    /// glslViewer's other spelling. To everyone else it is a pragma to ignore, so for them a missing file is no fault.
    pub(super) fn pragma_include(&mut self, line: SourceSpan, directive: &Token, rest: &[Token]) -> Result<()> {
        let found = self
            .named(rest)
            .and_then(|named| self.find(line.file, &named.name, named.is_angled).ok());
        let exists = found.is_some_and(|origin| matches!(origin, Origin::Disk(_)) && self.files.exists(&origin));
        if exists || self.is_defined("GLSLVIEWER") {
            self.include(line, directive, rest)
        } else {
            Ok(())
        }
    }

    fn named(&self, rest: &[Token]) -> Option<Named> {
        // The other viewers look no further than the closing quote.
        let rest = rest
            .split_last()
            .filter(|(last, _)| last.is(";"))
            .map_or(rest, |(_, before)| before);
        let (first, last) = match rest {
            [quoted] if quoted.kind == TokenKind::Quoted => (quoted, quoted),
            [open, _, .., close] if open.is("<") && close.is(">") => (open, close),
            _ => return None,
        };
        let place = SourceSpan {
            end: last.span.end,
            ..first.span
        };
        let written = &self.files.sources[place.file].text[place.range()];
        Some(Named {
            name: written[1..written.len() - 1].to_owned(),
            place,
            is_angled: first.is("<"),
        })
    }

    pub(super) fn include(&mut self, line: SourceSpan, directive: &Token, rest: &[Token]) -> Result<()> {
        let Some(Named { name, place, is_angled }) = self.named(rest) else {
            return Err(self.error(directive, "write #include \"file\" or #include <halfshade/NAME>"));
        };
        let file = self
            .find(place.file, &name, is_angled)
            .and_then(|origin| self.files.open(origin));
        let file = file.map_err(|error| error.with_default_location(self.files.sources.locate(place)))?;

        if let Some(start) = self.open.iter().position(|open| open.file == file && !open.guarded) {
            let cycle = self.open[start..].iter().map(|open| open.file).chain([file]);
            let names: Vec<_> = cycle.map(|file| self.files.sources[file].origin.label()).collect();
            let message = format!(
                "include cycle: {}; remove one of these includes",
                names.join(" includes ")
            );
            return Err(self.files.sources.error(place, message));
        } else if self.open.len() > limits::INCLUDE_DEPTH {
            let message = format!("includes nest past the depth limit of {}", limits::INCLUDE_DEPTH);
            return Err(self.files.sources.error(place, message));
        }
        let first_time = !self.seen.contains(&file);
        self.output.includes.push(Include {
            line,
            file: first_time.then_some(file),
            is_in_macro_arguments: false,
        });
        if first_time {
            self.seen.push(file);
            self.enter(file)?;
        }
        Ok(())
    }

    fn find(&mut self, from: FileId, name: &str, angled: bool) -> Result<Origin> {
        if let Some(module) = name.strip_prefix("halfshade/").filter(|_| angled) {
            return builtin::library_module(module, self.language);
        }
        let name = &match self.toys {
            Some(_) => format!(
                "{}{}.wgsl",
                if angled { "std/" } else { "" },
                name.trim_end_matches(".wgsl")
            ),
            None => name.to_owned(),
        };
        let mut elsewhere = self.files.candidates(from, name)?;
        let beside = elsewhere.remove(0);
        let mut candidates: Vec<_> = self
            .search
            .iter()
            .map(|folder| Origin::Disk(folder.join(name)))
            .collect();
        if !angled {
            candidates.insert(0, beside.clone());
            candidates.extend(elsewhere);
        }
        match candidates.into_iter().find(|candidate| self.files.exists(candidate)) {
            Some(found) => Ok(found),
            None if self.toys.is_some() => Err(Error::new(format!(
                "cannot find {name}; save a copy of github.com/compute-toys/include, and name its folder with {}",
                options::INCLUDE
            ))),
            None if angled => Err(Error::new(format!(
                "cannot find <{name}>; the built-in library is <halfshade/NAME>, and {} adds a folder to look in",
                options::INCLUDE
            ))),
            // Opening it gives the cause.
            None => Ok(beside),
        }
    }
}
