//! Renames every use of a name, or refuses.
//!
//! A rename checks itself. It loads and compiles each shader that the edit touches, before and after, and compares what
//! the names refer to, the parameters, the compiled programs and the plan.

mod clashes;

use std::path::Path;

use self::clashes::{Clash, Names};
use super::uses::links::declared_name;
use super::uses::unit::Unit;
use super::uses::{Failure, FileUses, Reader, Search, SearchScope};
use super::{load, vertex};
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
    /// The uses to replace with `new`, provided that every shader then means what it means now. `path` is the file
    /// that the user is editing.
    pub fn rename(&self, scope: &SearchScope, path: &Path, new: &str) -> Result<Vec<FileUses>, Failure> {
        self.require_renamable().map_err(Failure::Refused)?;
        let uses = self.uses();
        if new == self.name() {
            return Ok(uses);
        }
        let check = Check {
            search: self,
            scope,
            path,
            names: Names { old: self.name(), new },
            edited: with_edits(scope.options, &uses, new),
        };
        check.run()?;
        Ok(uses)
    }
}

/// `options` with the texts that the edit leaves in place of the files.
fn with_edits(options: &LoadOptions, files: &[FileUses], new: &str) -> LoadOptions {
    let mut edited = options.clone();
    for file in files {
        let Origin::Disk(path) = &file.origin else { continue };
        let mut text = file.text.clone();
        for one in file.uses.iter().rev() {
            text.replace_range(one.range.clone(), new);
        }
        edited.unsaved.retain(|open, _| disk::canonical_path(open) != *path);
        edited.unsaved.insert(path.clone(), text);
    }
    edited
}

/// Checks one rename.
struct Check<'a> {
    search: &'a Search,
    scope: &'a SearchScope<'a>,
    /// The file that the user is editing.
    path: &'a Path,
    names: Names<'a>,
    /// The options that give the texts after the rename.
    edited: LoadOptions,
}

impl Check<'_> {
    fn run(&self) -> Result<(), Failure> {
        let readers = &self.search.readers;
        for (index, reader) in readers.iter().enumerate() {
            self.check_new_name(index, reader)?;
        }
        let mut checked: Vec<&Reader> = Vec::new();
        let mut unchecked: Vec<(&Reader, Error)> = Vec::new();
        for reader in readers {
            match self.digest(&reader.loaded)? {
                Ok(digest) => {
                    self.compare(&reader.entry, &reader.loaded.project, digest)?;
                    checked.push(reader);
                }
                Err(error) => unchecked.push((reader, error)),
            }
        }
        // A file that another includes need not compile alone. It has been checked as part of the shaders that read it.
        unchecked.retain(|(part, _)| !checked.iter().any(|whole| whole.reads(&part.entry)));
        let outermost = unchecked
            .iter()
            .max_by_key(|(reader, _)| reader.loaded.project.sources.iter().count());
        let Some((reader, error)) = outermost else {
            return Ok(());
        };
        let shader = self.short_name(&reader.entry);
        Err(Failure::Refused(
            if vertex::is_vertex_shader(&reader.entry, &reader.loaded) {
                format!("the rename cannot be checked, because halfshade does not compile the vertex shader {shader}")
            } else {
                let cause = self.describe(error);
                format!("the rename cannot be checked, because {shader} does not compile: {cause}")
            },
        ))
    }

    /// Refuses a new name that is no identifier, or that the preprocessor would treat differently.
    fn check_new_name(&self, index: usize, reader: &Reader) -> Result<(), Failure> {
        let new = self.names.new;
        for unit in Unit::all(&reader.loaded.project) {
            let language = unit.written_code().language();
            let tokens = tokenize(new, language, unit.pass.file);
            let is_word = matches!(&tokens[..], [only] if only.is_word() && only.is(new));
            if !is_word || predeclared::contains(new, NameRole::Type, language) {
                return Err(Failure::Refused(format!("`{new}` cannot be a name")));
            }
            let is_renamed = |place| self.search.has_use_at(index, place);
            if let Some(clash) = clashes::with_macros(&unit, self.names, is_renamed) {
                return Err(self.explain(&clash, &unit));
            }
        }
        Ok(())
    }

    /// The outer result is the rename's, and the inner one the compiler's.
    fn digest(&self, loaded: &LoadResult) -> Result<Result<u64, Error>, Failure> {
        let compiled =
            Error::fail_if_any(loaded.errors.clone()).and_then(|()| loaded.project.digest(self.scope.is_cancelled));
        self.scope.check_cancelled()?;
        Ok(compiled)
    }

    /// Refuses unless the shader at `entry` means the same after the rename as `before`, which has this digest.
    fn compare(&self, entry: &Path, before: &Project, digest: u64) -> Result<(), Failure> {
        let Names { old, new } = self.names;
        let shader = self.short_name(entry);
        let after = load(entry, &self.edited);
        if after.errors.is_empty() {
            for (old_unit, new_unit) in Unit::all(before).iter().zip(Unit::all(&after.project)) {
                if let Some(clash) = clashes::in_bindings(old_unit, &new_unit, self.names) {
                    return Err(self.explain(&clash, old_unit));
                }
            }
        }
        let reason = match self.digest(&after)? {
            Err(error) => format!("would break {shader}: {}", self.describe(&error)),
            Ok(_) if !self.has_same_parameters(before, &after.project) => {
                format!("would change the parameters of {shader}")
            }
            Ok(other) if other != digest => format!("would change what {shader} draws"),
            Ok(_) => return Ok(()),
        };
        Err(Failure::Refused(format!("renaming `{old}` to `{new}` {reason}")))
    }

    fn has_same_parameters(&self, before: &Project, after: &Project) -> bool {
        let is_same = |(before, after): (&Parameter, &Parameter)| {
            let old_name = declared_name(&before.name);
            let new_name = declared_name(&after.name);
            let is_renamed = old_name == self.names.old && new_name == self.names.new;
            // The control of a parameter with no range is guessed from its name, and affects no value.
            (is_renamed || old_name == new_name && before.control == after.control) && before.default == after.default
        };
        before.parameters.len() == after.parameters.len()
            && before.parameters.iter().zip(&after.parameters).all(is_same)
    }

    fn explain(&self, clash: &Clash, unit: &Unit) -> Failure {
        let new = self.names.new;
        let line_of = |place| self.line_of(&unit.sources.locate(place));
        Failure::Refused(match *clash {
            Clash::MacroParameter(place) => {
                format!("the parameter of the macro at {} would capture `{new}`", line_of(place))
            }
            Clash::Condition(place) => format!("the directive at {} tests for a macro `{new}`", line_of(place)),
            Clash::Meaning(place) => match &unit.sources[place.file].origin {
                Origin::Disk(file) if disk::canonical_path(file) != disk::canonical_path(self.path) => {
                    format!("`{new}` already means something at {}", line_of(place))
                }
                _ => format!("`{new}` already means something there"),
            },
        })
    }

    /// The first cause of an error, with its file and line.
    fn describe(&self, error: &Error) -> String {
        let Some(first) = error.diagnostics().first() else {
            return String::new();
        };
        match &first.location {
            Some(location) => format!("{}: {}", self.line_of(location), first.message),
            None => first.message.clone(),
        }
    }

    fn line_of(&self, location: &Location) -> String {
        format!("{}:{}", self.short_name(Path::new(&location.file)), location.line)
    }

    /// A file's path within its workspace folder.
    fn short_name(&self, file: &Path) -> String {
        let mut folders = self.scope.folders.iter();
        let inside = folders.find_map(|folder| file.strip_prefix(folder).ok());
        inside.unwrap_or(file).display().to_string()
    }
}
