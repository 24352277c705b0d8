//! Executes `#include "file"` and `#include <halfshade/NAME>`.

use super::{Include, Preprocessor};
use crate::diagnostic::{Error, Result, options};
use crate::limits;
use crate::syntax::builtin;
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::{FileId, Origin, SourceSpan};

/// The path in an `#include` line.
struct IncludePath {
    /// The text between the quotes or angle brackets.
    name: String,
    /// The span of the path, including its quotes or angle brackets.
    span: SourceSpan,
    /// Whether the path is written as `<name>`.
    is_angled: bool,
}

impl Preprocessor<'_> {
    /// Executes `#pragma include "file"`, which is glslViewer's alternative to `#include`. Other viewers ignore that
    /// pragma, so unless the shader is written for glslViewer, it is ignored here too if the file is not on the disk.
    pub(super) fn pragma_include(&mut self, line: SourceSpan, directive: &Token, arguments: &[Token]) -> Result<()> {
        let mut is_on_disk = false;
        if let Some(path) = self.parse_include_path(arguments)
            && let Ok(origin @ Origin::Disk(_)) = self.find_include(line.file, &path)
        {
            is_on_disk = self.files.exists(&origin);
        }
        if is_on_disk || self.is_defined("GLSLVIEWER") {
            self.include(line, directive, arguments)?;
        }
        Ok(())
    }

    /// Executes the `#include` that covers `line`: finds the file that its `arguments` name, and continues reading
    /// there. A file that has been included before is skipped.
    pub(super) fn include(&mut self, line: SourceSpan, directive: &Token, arguments: &[Token]) -> Result<()> {
        let Some(path) = self.parse_include_path(arguments) else {
            return Err(self.error(directive, "write #include \"file\" or #include <halfshade/NAME>"));
        };
        let file = self
            .find_include(path.span.file, &path)
            .inspect(|origin| self.files.sources.add_reference(path.span, origin))
            .and_then(|origin| self.files.open(origin))
            .map_err(|error| error.with_default_location(self.files.sources.locate(path.span)))?;
        self.check_include_stack(file, path.span)?;

        let is_new = !self.included_files.contains(&file);
        self.output.includes.push(Include {
            line,
            file: is_new.then_some(file),
            is_in_macro_arguments: false,
        });
        if is_new {
            self.included_files.push(file);
            self.enter_file(file)?;
        }
        Ok(())
    }

    /// Parses the `arguments` of an `#include`, which are `"name"` or `<name>`. Returns None if they have any other
    /// form.
    fn parse_include_path(&self, arguments: &[Token]) -> Option<IncludePath> {
        // Other viewers ignore what follows the path, so shaders with a semicolon there exist.
        let arguments = match arguments {
            [before @ .., last] if last.is(";") => before,
            _ => arguments,
        };
        let (first, last) = match arguments {
            [quoted] if quoted.kind == TokenKind::Quoted => (quoted, quoted),
            [open, _, .., close] if open.is("<") && close.is(">") => (open, close),
            _ => return None,
        };
        let span = SourceSpan {
            end: last.span.end,
            ..first.span
        };
        let with_delimiters = self.files.sources.text(span);
        Some(IncludePath {
            name: with_delimiters[1..with_delimiters.len() - 1].to_owned(),
            span,
            is_angled: first.is("<"),
        })
    }

    /// Fails with an error at `span` if including `file` would form a cycle without an include guard, or would nest
    /// includes too deeply.
    fn check_include_stack(&self, file: FileId, span: SourceSpan) -> Result<()> {
        let sources = &self.files.sources;
        let cycle_start = self
            .open_files
            .iter()
            .position(|open| open.file == file && !open.has_include_guard);
        if let Some(start) = cycle_start {
            let cycle = self.open_files[start..].iter().map(|open| open.file).chain([file]);
            let names: Vec<_> = cycle.map(|file| sources[file].origin.label()).collect();
            let chain = names.join(" includes ");
            return Err(sources.error(span, format!("include cycle: {chain}; remove one of these includes")));
        }
        if self.open_files.len() > limits::INCLUDE_DEPTH {
            let message = format!("includes nest past the depth limit of {}", limits::INCLUDE_DEPTH);
            return Err(sources.error(span, message));
        }
        Ok(())
    }

    /// Returns the file that an `#include` of `path` in the file `includer` refers to.
    ///
    /// `<halfshade/NAME>` is a module of the built-in library. Any other `<name>` is searched for in the include
    /// folders. `"name"` is searched for beside the includer, then in the include folders, and then in the workspace.
    /// If it is not found, the path beside the includer is returned, so that opening it reports the cause.
    fn find_include(&mut self, includer: FileId, path: &IncludePath) -> Result<Origin> {
        if path.is_angled
            && let Some(module) = path.name.strip_prefix("halfshade/")
        {
            return builtin::library_module(module, self.language);
        }
        let name = if self.compute_toys.is_some() {
            let folder = if path.is_angled { "std/" } else { "" };
            format!("{folder}{}.wgsl", path.name.trim_end_matches(".wgsl"))
        } else {
            path.name.clone()
        };

        let mut fallbacks = self.files.candidates(includer, &name)?;
        let beside_includer = fallbacks.remove(0);
        let mut candidates: Vec<_> = self
            .include_folders
            .iter()
            .map(|folder| Origin::Disk(folder.join(&name)))
            .collect();
        if !path.is_angled {
            candidates.insert(0, beside_includer.clone());
            candidates.extend(fallbacks);
        }

        match candidates.into_iter().find(|candidate| self.files.exists(candidate)) {
            Some(found) => Ok(found),
            None if self.compute_toys.is_some() => Err(Error::new(format!(
                "cannot find {name}; save a copy of github.com/compute-toys/include, and name its folder with {}",
                options::INCLUDE
            ))),
            None if path.is_angled => Err(Error::new(format!(
                "cannot find <{name}>; the built-in library is <halfshade/NAME>, and {} adds a folder to look in",
                options::INCLUDE
            ))),
            None => Ok(beside_includer),
        }
    }
}
