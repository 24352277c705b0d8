//! Renames every use of a name, or rejects the rename with a reason. Start at [`Search::rename`].
//!
//! Each rename is verified. Every shader that the edit affects is loaded and compiled before and after the edit, and
//! the two versions are compared: what the names refer to (`clashes`), the parameters, the compiled programs and the
//! plan.

mod clashes;

use std::path::Path;

use self::clashes::{Clash, Names};
use super::loading::load;
use super::uses::occurrences::declared_name;
use super::uses::unit::TranslationUnit;
use super::uses::{FileUses, Search, SearchError, SearchScope, SearchedShader};
use super::vertex;
use crate::diagnostic::{Error, Location};
use crate::disk;
use crate::formats::{LoadOptions, LoadResult};
use crate::project::Project;
use crate::project::parameters::Parameter;
use crate::syntax::lexer::tokenize;
use crate::syntax::predeclared;
use crate::syntax::source::Origin;
use crate::syntax::tree::NameRole;

impl Search {
    /// Returns the uses to replace with `new`, after verifying that every affected shader behaves the same with that
    /// name. `path` is the file that the user is editing.
    pub fn rename(&self, scope: &SearchScope, path: &Path, new: &str) -> Result<Vec<FileUses>, SearchError> {
        self.require_renamable().map_err(SearchError::Rejected)?;
        let uses = self.uses();
        if new == self.name() {
            return Ok(uses);
        }
        let check = RenameCheck {
            search: self,
            scope,
            path,
            names: Names { old: self.name(), new },
            edited: options_after_rename(scope.options, &uses, new),
        };
        check.run()?;
        Ok(uses)
    }
}

/// Returns a copy of `options` in which each file with uses is replaced by its text after renaming them to `new`.
fn options_after_rename(options: &LoadOptions, files: &[FileUses], new: &str) -> LoadOptions {
    let mut edited = options.clone();
    for file in files {
        let Origin::Disk(path) = &file.origin else { continue };
        let mut text = file.text.clone();
        for name_use in file.uses.iter().rev() {
            text.replace_range(name_use.range.clone(), new);
        }
        edited.unsaved.retain(|open, _| disk::canonical_path(open) != *path);
        edited.unsaved.insert(path.clone(), text);
    }
    edited
}

/// Verifies that one rename changes no shader's behaviour.
struct RenameCheck<'a> {
    search: &'a Search,
    scope: &'a SearchScope<'a>,
    /// The file that the user is editing.
    path: &'a Path,
    names: Names<'a>,
    /// The load options with the texts after the rename.
    edited: LoadOptions,
}

impl RenameCheck<'_> {
    /// Fails if the new name is invalid or conflicts with another, if an affected shader would change, or if an
    /// affected shader does not compile and so cannot be compared. Of several such shaders, the one with the most files
    /// is reported.
    fn run(&self) -> Result<(), SearchError> {
        let readers = &self.search.readers;
        for (index, reader) in readers.iter().enumerate() {
            self.check_new_name(index, reader)?;
        }

        let mut checked: Vec<&SearchedShader> = Vec::new();
        let mut unchecked: Vec<(&SearchedShader, Error)> = Vec::new();
        for reader in readers {
            match self.compile_digest(&reader.loaded)? {
                Ok(digest) => {
                    self.check_unchanged(&reader.entry, &reader.loaded.project, digest)?;
                    checked.push(reader);
                }
                Err(error) => unchecked.push((reader, error)),
            }
        }

        // An included file need not compile by itself, if it has been checked as part of a shader that reads it.
        unchecked.retain(|(part, _)| !checked.iter().any(|whole| whole.reads(&part.entry)));
        let outermost = unchecked
            .iter()
            .max_by_key(|(reader, _)| reader.loaded.project.sources.iter().count());
        match outermost {
            Some((reader, error)) => Err(self.cannot_verify_error(reader, error)),
            None => Ok(()),
        }
    }

    /// Returns the error for a rename that cannot be verified, because `reader` fails to compile with `error`.
    fn cannot_verify_error(&self, reader: &SearchedShader, error: &Error) -> SearchError {
        let shader = self.relative_path(&reader.entry);
        let reason = if vertex::is_vertex_shader(&reader.entry, &reader.loaded) {
            format!("halfshade does not compile the vertex shader {shader}")
        } else {
            format!("{shader} does not compile: {}", self.describe_error(error))
        };
        SearchError::Rejected(format!("the rename cannot be checked, because {reason}"))
    }

    /// Fails if the new name is not an identifier, is a built-in type, or would conflict in the preprocessor of
    /// `reader`. `index` is the reader's position in the search's list.
    fn check_new_name(&self, index: usize, reader: &SearchedShader) -> Result<(), SearchError> {
        let new = self.names.new;
        for unit in TranslationUnit::all(&reader.loaded.project) {
            let language = unit.active_code().language();
            let tokens = tokenize(new, language, unit.pass.file);
            let is_word = matches!(&tokens[..], [only] if only.is_word() && only.is(new));
            if !is_word || predeclared::contains(new, NameRole::Type, language) {
                return Err(SearchError::Rejected(format!("`{new}` is not a valid name")));
            }
            let is_renamed = |span| self.search.has_use_at(index, span);
            if let Some(clash) = clashes::find_macro_clash(&unit, self.names, is_renamed) {
                return Err(self.clash_error(&clash, &unit));
            }
        }
        Ok(())
    }

    /// Compiles a shader, and returns a hash of the result that does not depend on its names. The outer error is a
    /// cancellation, and the inner error is the shader's load or compile error.
    fn compile_digest(&self, loaded: &LoadResult) -> Result<Result<u64, Error>, SearchError> {
        let compiled =
            Error::fail_if_any(loaded.errors.clone()).and_then(|()| loaded.project.digest(self.scope.is_cancelled));
        self.scope.check_cancelled()?;
        Ok(compiled)
    }

    /// Loads the shader at `entry` with the rename applied, and fails unless it is equivalent to `before`: its names
    /// must resolve the same way, and it must compile, have the same parameters, and have the same `digest`.
    fn check_unchanged(&self, entry: &Path, before: &Project, digest: u64) -> Result<(), SearchError> {
        let Names { old, new } = self.names;
        let shader = self.relative_path(entry);
        let after = load(entry, &self.edited);
        if after.errors.is_empty() {
            for (old_unit, new_unit) in TranslationUnit::all(before)
                .iter()
                .zip(TranslationUnit::all(&after.project))
            {
                if let Some(clash) = clashes::find_binding_clash(old_unit, &new_unit, self.names) {
                    return Err(self.clash_error(&clash, old_unit));
                }
            }
        }
        let reason = match self.compile_digest(&after)? {
            Err(error) => format!("would break {shader}: {}", self.describe_error(&error)),
            Ok(_) if !self.has_same_parameters(before, &after.project) => {
                format!("would change the parameters of {shader}")
            }
            Ok(other) if other != digest => format!("would change what {shader} draws"),
            Ok(_) => return Ok(()),
        };
        Err(SearchError::Rejected(format!("renaming `{old}` to `{new}` {reason}")))
    }

    /// Returns whether two versions of a shader have the same parameters in the same order, apart from the renamed
    /// name.
    fn has_same_parameters(&self, before: &Project, after: &Project) -> bool {
        let is_same = |(before, after): (&Parameter, &Parameter)| {
            let old_name = declared_name(&before.name);
            let new_name = declared_name(&after.name);
            let is_renamed = old_name == self.names.old && new_name == self.names.new;
            // The renamed parameter's widget may change: with no range it is guessed from the name. No value changes.
            (is_renamed || old_name == new_name && before.control == after.control) && before.default == after.default
        };
        before.parameters.len() == after.parameters.len()
            && before.parameters.iter().zip(&after.parameters).all(is_same)
    }

    /// Returns the error for a name conflict, with the file and line of the conflicting name. The location is omitted
    /// for a plain conflict in the file being edited, or in built-in code.
    fn clash_error(&self, clash: &Clash, unit: &TranslationUnit) -> SearchError {
        let new = self.names.new;
        let file_and_line = |span| self.file_and_line(&unit.sources.locate(span));
        SearchError::Rejected(match *clash {
            Clash::MacroParameter(span) => {
                format!(
                    "the parameter of the macro at {} would capture `{new}`",
                    file_and_line(span)
                )
            }
            Clash::Condition(span) => format!("the directive at {} tests for a macro `{new}`", file_and_line(span)),
            Clash::Meaning(span) => match &unit.sources[span.file].origin {
                Origin::Disk(file) if disk::canonical_path(file) != disk::canonical_path(self.path) => {
                    format!("`{new}` is already in use at {}", file_and_line(span))
                }
                _ => format!("`{new}` is already in use in this scope"),
            },
        })
    }

    /// Returns the message of an error's first diagnostic, after its file and line.
    fn describe_error(&self, error: &Error) -> String {
        let Some(first) = error.diagnostics().first() else {
            return String::new();
        };
        match &first.location {
            Some(location) => format!("{}: {}", self.file_and_line(location), first.message),
            None => first.message.clone(),
        }
    }

    /// Formats a location as `file:line`, with the path relative to its workspace folder.
    fn file_and_line(&self, location: &Location) -> String {
        format!("{}:{}", self.relative_path(Path::new(&location.file)), location.line)
    }

    /// Returns a file's path relative to the workspace folder that contains it, or else its full path.
    fn relative_path(&self, file: &Path) -> String {
        let mut folders = self.scope.folders.iter();
        let inside = folders.find_map(|folder| file.strip_prefix(folder).ok());
        inside.unwrap_or(file).display().to_string()
    }
}
