//! Finds every use of a name in all shaders of the workspace, whether they are open or not. Start at [`Search::run`].
//!
//! `links` groups the name's occurrences in one shader by what they refer to. An occurrence in a shared file belongs to
//! a group in every shader that reads the file, and so connects those groups. `readers` finds those shaders.

pub(super) mod declaration_scope;
mod links;
pub(super) mod occurrences;
mod readers;
mod reserved;
mod search_scope;
pub(super) mod unit;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use self::links::Links;
use self::readers::FileIndex;
pub use self::search_scope::{SearchError, SearchScope};
use super::file_view::FileView;
use super::loading::load;
use super::vertex;
use crate::disk;
use crate::formats::LoadResult;
use crate::project::Project;
use crate::syntax::source::{FileId, Origin, SourceSpan};
use crate::syntax::tree::NameResolution;

/// The uses of a name in one file.
pub struct FileUses {
    /// The file on disk, with its canonical path, or the module of the library.
    pub origin: Origin,
    pub text: String,
    /// The uses, in source order.
    pub uses: Vec<Use>,
}

pub struct Use {
    pub range: Range<usize>,
    pub is_declaration: bool,
}

/// Identifies a source text independently of the shader that has loaded it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum TextId {
    /// A file, identified by its canonical path.
    Disk(PathBuf),
    BuiltIn(String),
    /// A text that only one shader has, such as a generated prelude, identified by the shader's entry file and the
    /// text's index in that shader.
    Private(PathBuf, usize),
}

/// Identifies an occurrence of a name independently of the shader that has loaded it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct OccurrenceId {
    text: TextId,
    start: u32,
}

/// The groups of occurrences in one shader, and the identity of each of its source texts.
struct LinkedShader {
    links: Links,
    texts: Vec<(FileId, TextId)>,
}

impl LinkedShader {
    /// Groups the occurrences of `name` in the shader whose main file is `entry`.
    fn new(entry: &Path, project: &Project, name: &str) -> Self {
        let mut texts = Vec::new();
        for (index, (file, source)) in project.sources.iter().enumerate() {
            let id = match &source.origin {
                Origin::Disk(path) => TextId::Disk(disk::canonical_path(path)),
                Origin::BuiltIn(name) => TextId::BuiltIn(name.clone()),
                _ => TextId::Private(entry.to_owned(), index),
            };
            texts.push((file, id));
        }
        let links = Links::find(project, name);
        Self { links, texts }
    }

    /// Converts a span in this shader to an identifier that can be compared across shaders.
    fn occurrence_id(&self, span: SourceSpan) -> OccurrenceId {
        let text = self.texts.iter().find(|(file, _)| *file == span.file);
        OccurrenceId {
            text: text.expect("a span is in one of its project's texts").1.clone(),
            start: span.start,
        }
    }
}

/// The uses of a name: all occurrences that are linked, directly or indirectly, with the one under the cursor.
struct UseSet {
    name: String,
    shaders: Vec<LinkedShader>,
    occurrences: HashSet<OccurrenceId>,
}

impl UseSet {
    /// Collects the uses of the word at `offset` within one shader, whose main file is `entry`. The set is empty if
    /// that word is not a name.
    fn start(entry: &Path, view: &FileView, offset: usize) -> Self {
        let word = view.word_at(offset);
        let name = view.text[word.clone()].to_owned();
        let shader = LinkedShader::new(entry, view.project, &name);
        let first = view.span(word);
        let mut occurrences = HashSet::new();
        if shader.links.groups.iter().any(|group| group.contains(&first)) {
            occurrences.insert(shader.occurrence_id(first));
        }
        let mut use_set = Self {
            name,
            shaders: vec![shader],
            occurrences,
        };
        use_set.grow();
        use_set
    }

    /// Repeatedly adds each group that has an occurrence in common with the set, until there is no such group left.
    fn grow(&mut self) {
        let mut groups: Vec<Vec<OccurrenceId>> = Vec::new();
        for shader in &self.shaders {
            let to_ids = |group: &Vec<SourceSpan>| group.iter().map(|&span| shader.occurrence_id(span)).collect();
            groups.extend(shader.links.groups.iter().map(to_ids));
        }
        let is_linked = |occurrences: &HashSet<OccurrenceId>, group: &[OccurrenceId]| {
            group.iter().any(|occurrence| occurrences.contains(occurrence))
        };
        while let Some(index) = groups.iter().position(|group| is_linked(&self.occurrences, group)) {
            self.occurrences.extend(groups.swap_remove(index));
        }
    }

    /// Returns the occurrences in the set that declare the name.
    fn declarations(&self) -> HashSet<OccurrenceId> {
        let mut declarations = HashSet::new();
        for shader in &self.shaders {
            declarations.extend(shader.links.declarations.iter().map(|&span| shader.occurrence_id(span)));
        }
        declarations.retain(|occurrence| self.occurrences.contains(occurrence));
        declarations
    }

    /// Fails with a message if the name cannot be renamed because the shader library or a viewer depends on it.
    fn require_not_reserved(&self) -> Result<(), String> {
        if !self.declarations().is_empty()
            && self
                .occurrences
                .iter()
                .any(|occurrence| matches!(occurrence.text, TextId::BuiltIn(_)))
        {
            return Err(format!("`{}` belongs to the shader library", self.name));
        }
        for shader in &self.shaders {
            let mut reserved = shader.links.reserved.iter();
            if let Some((_, reason)) =
                reserved.find(|(span, _)| self.occurrences.contains(&shader.occurrence_id(*span)))
            {
                return Err(reason.clone());
            }
        }
        Ok(())
    }

    /// Fails with a message unless the set contains a declaration of the name.
    fn require_declared(&self) -> Result<(), String> {
        if self.declarations().is_empty() {
            return Err("only a name that the shader declares can be renamed".into());
        }
        Ok(())
    }

    /// Returns the sorted canonical paths of the files on disk that contain an occurrence from the set.
    fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for occurrence in &self.occurrences {
            if let TextId::Disk(path) = &occurrence.text {
                files.push(path.clone());
            }
        }
        files.sort();
        files.dedup();
        files
    }
}

/// A shader that a search has loaded.
pub(super) struct SearchedShader {
    pub entry: PathBuf,
    pub loaded: LoadResult,
}

impl SearchedShader {
    pub fn reads(&self, file: &Path) -> bool {
        self.loaded.file_at(file).is_some()
    }

    /// Returns whether this is a complete shader, rather than an include file or a vertex shader.
    fn has_entry_point(&self) -> bool {
        let mut passes = self.loaded.project.passes.iter();
        passes.any(|pass| pass.original_code.defines("mainImage") || pass.original_code.defines("main"))
            && !vertex::is_vertex_shader(&self.entry, &self.loaded)
    }
}

/// The result of searching the workspace for the uses of one name.
pub struct Search {
    use_set: UseSet,
    /// The shader that the search started in, followed by every other shader that reads a file with a use. The order
    /// matches `use_set.shaders`.
    pub(super) readers: Vec<SearchedShader>,
}

impl Search {
    /// Finds all uses in the workspace of the name at `offset` in the file at `path`. `entry` is the main file of a
    /// shader that reads that file.
    pub fn run(scope: &SearchScope, entry: &Path, path: &Path, offset: usize) -> Result<Self, SearchError> {
        let loaded = load(entry, scope.options);
        let view = match FileView::new(&loaded, path) {
            Some(view) if view.text.is_char_boundary(offset) => view,
            _ => return Err(SearchError::Rejected("the file has changed; try again".into())),
        };
        let mut search = Self {
            use_set: UseSet::start(entry, &view, offset),
            readers: vec![SearchedShader {
                entry: entry.to_owned(),
                loaded,
            }],
        };
        if !search.use_set.occurrences.is_empty() {
            search.add_readers(scope)?;
        }
        Ok(search)
    }

    /// Extends the search to every shader that reads a file with a use. Such a shader may have uses in further files,
    /// which yet other shaders read, so this repeats until no new file is found.
    fn add_readers(&mut self, scope: &SearchScope) -> Result<(), SearchError> {
        let mut index = FileIndex::build(scope)?;
        let mut searched = HashSet::new();
        while let Some(file) = self.use_set.files().into_iter().find(|file| !searched.contains(file)) {
            index.add_neighbours(&file, scope)?;
            for reader in self.new_readers(&file, &index, scope)? {
                let linked = LinkedShader::new(&reader.entry, &reader.loaded.project, self.name());
                self.use_set.shaders.push(linked);
                self.readers.push(reader);
            }
            self.use_set.grow();
            searched.insert(file);
        }
        Ok(())
    }

    /// Loads and returns the shaders that read `file` and have not been searched yet.
    ///
    /// An include file or a vertex shader is left out if a complete shader reads it, because its names must be resolved
    /// in the context of that shader.
    fn new_readers(
        &self,
        file: &Path,
        index: &FileIndex,
        scope: &SearchScope,
    ) -> Result<Vec<SearchedShader>, SearchError> {
        let mut tried: HashSet<_> = self
            .readers
            .iter()
            .map(|reader| disk::canonical_path(&reader.entry))
            .collect();
        let mut found = Vec::new();
        for entry in index.possible_readers(file, scope) {
            scope.check_cancelled()?;
            if tried.insert(disk::canonical_path(&entry)) {
                let loaded = load(&entry, scope.options);
                found.push(SearchedShader { entry, loaded });
            }
        }
        found.retain(|reader| reader.reads(file));

        let (mut complete, mut partial): (Vec<_>, Vec<_>) =
            found.into_iter().partition(SearchedShader::has_entry_point);
        let known = self.readers.iter().filter(|reader| reader.has_entry_point());
        let all_complete: Vec<_> = known.chain(&complete).collect();
        partial.retain(|part| !all_complete.iter().any(|whole| whole.reads(&part.entry)));
        complete.append(&mut partial);
        Ok(complete)
    }

    pub(super) fn name(&self) -> &str {
        &self.use_set.name
    }

    /// Fails with a message if the name cannot be renamed, whatever the new name is.
    pub(super) fn require_renamable(&self) -> Result<(), String> {
        self.use_set.require_not_reserved()?;
        self.use_set.require_declared()
    }

    /// Returns whether the occurrence at `span` in `readers[reader]` is one of the uses that were found.
    pub(super) fn has_use_at(&self, reader: usize, span: SourceSpan) -> bool {
        self.use_set
            .occurrences
            .contains(&self.use_set.shaders[reader].occurrence_id(span))
    }

    /// Returns the uses, grouped by file. Uses in generated code are left out.
    pub fn uses(&self) -> Vec<FileUses> {
        let declarations = self.use_set.declarations();
        let mut by_text: BTreeMap<&TextId, Vec<Use>> = BTreeMap::new();
        for occurrence in &self.use_set.occurrences {
            let start = occurrence.start as usize;
            by_text.entry(&occurrence.text).or_default().push(Use {
                range: start..start + self.name().len(),
                is_declaration: declarations.contains(occurrence),
            });
        }
        let mut files = Vec::new();
        for (id, mut uses) in by_text {
            let origin = match id {
                TextId::Disk(path) => Origin::Disk(path.clone()),
                TextId::BuiltIn(name) => Origin::BuiltIn(name.clone()),
                TextId::Private(..) => continue,
            };
            uses.sort_by_key(|name_use| name_use.range.start);
            if let Some(text) = self.source_text(id) {
                let text = text.to_owned();
                files.push(FileUses { origin, text, uses });
            }
        }
        files
    }

    /// Returns the contents of a source text, from the first searched shader that has it.
    fn source_text(&self, id: &TextId) -> Option<&str> {
        let mut shaders = self.use_set.shaders.iter().zip(&self.readers);
        shaders.find_map(|(shader, reader)| {
            let (file, _) = shader.texts.iter().find(|(_, other)| other == id)?;
            Some(reader.loaded.project.sources[*file].text.as_str())
        })
    }
}

impl FileView<'_> {
    /// Returns the byte range of the name at `offset`, or a message if this shader alone shows that it cannot be
    /// renamed. This is a quick check that does not search the workspace, so the rename itself may still be rejected.
    pub fn renamable_range(&self, offset: usize) -> Result<Range<usize>, String> {
        let use_set = UseSet::start(Path::new(""), self, offset);
        use_set.require_not_reserved()?;
        // In an included file, an undeclared name is accepted, because another shader may declare it.
        let identifier = self
            .token_at(offset)
            .and_then(|token| self.code.tree().identifiers[token]);
        let is_built_in = identifier.is_some_and(|identifier| identifier.resolves_to == NameResolution::Predeclared);
        if self.file == self.pass.file || is_built_in || use_set.occurrences.is_empty() {
            use_set.require_declared()?;
        }
        Ok(self.word_at(offset))
    }
}
