//! Finds every use of a name, in all shaders of the workspace, whether they are open or not.
//!
//! Each shader groups the name's occurrences by what they mean there. An occurrence in a shared file belongs to a group
//! in every shader that reads the file, and so joins those groups.

mod fixed;
pub(super) mod links;
pub(super) mod occurrences;
mod readers;
pub(super) mod unit;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use self::links::Links;
use self::readers::Index;
use super::{Snapshot, load, vertex};
use crate::disk;
use crate::formats::{LoadOptions, LoadResult};
use crate::project::Project;
use crate::syntax::source::{FileId, Origin, SourceSpan};
use crate::syntax::tree::NameResolution;

/// Where a search looks.
pub struct SearchScope<'a> {
    /// With the editor's open texts.
    pub options: &'a LoadOptions,
    pub folders: &'a [PathBuf],
    /// Polled between steps. The search ends once it returns true.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// Why a search or a rename has no result.
pub enum Failure {
    Cancelled,
    /// With the reason, for the user.
    Refused(String),
}

/// The uses of a name in one file.
pub struct FileUses {
    /// A file on the disk, by its canonical path, or a module of the library.
    pub origin: Origin,
    pub text: String,
    /// In the order of the text.
    pub uses: Vec<Use>,
}

pub struct Use {
    pub range: Range<usize>,
    pub is_declaration: bool,
}

impl SearchScope<'_> {
    pub(super) fn check_cancelled(&self) -> Result<(), Failure> {
        if (self.is_cancelled)() {
            return Err(Failure::Cancelled);
        }
        Ok(())
    }
}

/// Identifies a text across shaders.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum TextId {
    /// By its canonical path.
    Disk(PathBuf),
    BuiltIn(String),
    /// A text that only one shader has, such as a viewer's prelude, by the shader's entry and its own index.
    Private(PathBuf, usize),
}

/// Identifies an occurrence across shaders.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site {
    text: TextId,
    start: u32,
}

/// The groups of one shader, with what is needed to match them with those of others.
struct LinkedShader {
    links: Links,
    texts: Vec<(FileId, TextId)>,
}

impl LinkedShader {
    fn of(entry: &Path, project: &Project, name: &str) -> Self {
        let mut texts = Vec::new();
        for (index, (file, source)) in project.sources.iter().enumerate() {
            let id = match &source.origin {
                Origin::Disk(path) => TextId::Disk(disk::canonical_path(path)),
                Origin::BuiltIn(name) => TextId::BuiltIn(name.clone()),
                _ => TextId::Private(entry.to_owned(), index),
            };
            texts.push((file, id));
        }
        let links = Links::of(project, name);
        Self { links, texts }
    }

    fn site(&self, place: SourceSpan) -> Site {
        let text = self.texts.iter().find(|(file, _)| *file == place.file);
        Site {
            text: text.expect("a place lies in one of its project's texts").1.clone(),
            start: place.start,
        }
    }
}

/// The occurrences that are linked, directly or not, with a first one.
struct Closure {
    name: String,
    shaders: Vec<LinkedShader>,
    sites: HashSet<Site>,
}

impl Closure {
    /// Starts from the word at `offset`.
    fn start(entry: &Path, snapshot: &Snapshot, offset: usize) -> Self {
        let word = snapshot.word_at(offset);
        let name = snapshot.text[word.clone()].to_owned();
        let shader = LinkedShader::of(entry, snapshot.project, &name);
        let first = snapshot.place(word);
        let mut sites = HashSet::new();
        if shader.links.groups.iter().any(|group| group.contains(&first)) {
            sites.insert(shader.site(first));
        }
        let mut closure = Self {
            name,
            shaders: vec![shader],
            sites,
        };
        closure.grow();
        closure
    }

    /// Adds every group that has one of the sites, until none is left.
    fn grow(&mut self) {
        let mut groups: Vec<Vec<Site>> = Vec::new();
        for shader in &self.shaders {
            let sites_of = |group: &Vec<SourceSpan>| group.iter().map(|&place| shader.site(place)).collect();
            groups.extend(shader.links.groups.iter().map(sites_of));
        }
        let is_linked = |sites: &HashSet<Site>, group: &[Site]| group.iter().any(|site| sites.contains(site));
        while let Some(index) = groups.iter().position(|group| is_linked(&self.sites, group)) {
            self.sites.extend(groups.swap_remove(index));
        }
    }

    fn declarations(&self) -> HashSet<Site> {
        let mut declarations = HashSet::new();
        for shader in &self.shaders {
            declarations.extend(shader.links.declarations.iter().map(|&place| shader.site(place)));
        }
        declarations.retain(|site| self.sites.contains(site));
        declarations
    }

    /// Fails if the library or a viewer depends on the name.
    fn require_not_fixed(&self) -> Result<(), String> {
        if !self.declarations().is_empty() && self.sites.iter().any(|site| matches!(site.text, TextId::BuiltIn(_))) {
            return Err(format!("`{}` is the library's", self.name));
        }
        for shader in &self.shaders {
            let mut fixed = shader.links.fixed.iter();
            if let Some((_, reason)) = fixed.find(|(place, _)| self.sites.contains(&shader.site(*place))) {
                return Err(reason.clone());
            }
        }
        Ok(())
    }

    fn require_declared(&self) -> Result<(), String> {
        if self.declarations().is_empty() {
            return Err("only a name that the shader declares can be renamed".into());
        }
        Ok(())
    }

    /// The canonical paths of the files on the disk that have a site.
    fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for site in &self.sites {
            if let TextId::Disk(path) = &site.text {
                files.push(path.clone());
            }
        }
        files.sort();
        files.dedup();
        files
    }
}

/// A shader that a search has loaded.
pub(super) struct Reader {
    pub entry: PathBuf,
    pub loaded: LoadResult,
}

impl Reader {
    pub fn reads(&self, file: &Path) -> bool {
        self.loaded.file_at(file).is_some()
    }

    fn has_entry_point(&self) -> bool {
        let mut passes = self.loaded.project.passes.iter();
        passes.any(|pass| pass.original_code.defines("mainImage") || pass.original_code.defines("main"))
            && !vertex::is_vertex_shader(&self.entry, &self.loaded)
    }
}

/// The result of searching the workspace for the uses of one name.
pub struct Search {
    closure: Closure,
    /// The shader that the search started in, and then every other that reads a file with a use.
    pub(super) readers: Vec<Reader>,
}

impl Search {
    /// Finds the uses of the name at `offset` in the file at `path`, which the shader `entry` reads.
    pub fn run(scope: &SearchScope, entry: &Path, path: &Path, offset: usize) -> Result<Self, Failure> {
        let loaded = load(entry, scope.options);
        let snapshot = Snapshot::of(&loaded, path).filter(|snapshot| snapshot.text.is_char_boundary(offset));
        let snapshot = snapshot.ok_or_else(|| Failure::Refused("the file has changed; try again".into()))?;
        let mut search = Self {
            closure: Closure::start(entry, &snapshot, offset),
            readers: vec![Reader {
                entry: entry.to_owned(),
                loaded,
            }],
        };
        if !search.closure.sites.is_empty() {
            search.add_readers(scope)?;
        }
        Ok(search)
    }

    /// Another shader may have uses in further files, which yet other shaders read.
    fn add_readers(&mut self, scope: &SearchScope) -> Result<(), Failure> {
        let mut index = Index::of(scope)?;
        let mut searched = HashSet::new();
        while let Some(file) = self.closure.files().into_iter().find(|file| !searched.contains(file)) {
            index.add_neighbours(&file, scope)?;
            for reader in self.new_readers(&file, &index, scope)? {
                let linked = LinkedShader::of(&reader.entry, &reader.loaded.project, self.name());
                self.closure.shaders.push(linked);
                self.readers.push(reader);
            }
            self.closure.grow();
            searched.insert(file);
        }
        Ok(())
    }

    /// The shaders that read `file` and are not yet among the readers.
    fn new_readers(&self, file: &Path, index: &Index, scope: &SearchScope) -> Result<Vec<Reader>, Failure> {
        let mut tried: HashSet<_> = self
            .readers
            .iter()
            .map(|one| disk::canonical_path(&one.entry))
            .collect();
        let mut found = Vec::new();
        for entry in index.possible_readers(file, scope) {
            scope.check_cancelled()?;
            if tried.insert(disk::canonical_path(&entry)) {
                let loaded = load(&entry, scope.options);
                found.push(Reader { entry, loaded });
            }
        }
        found.retain(|reader| reader.reads(file));
        // The names in an include or a vertex shader mean what they do in the shaders that read it.
        let (mut wholes, mut parts): (Vec<_>, Vec<_>) = found.into_iter().partition(Reader::has_entry_point);
        let known = self.readers.iter().filter(|reader| reader.has_entry_point());
        let all_wholes: Vec<_> = known.chain(&wholes).collect();
        parts.retain(|part| !all_wholes.iter().any(|whole| whole.reads(&part.entry)));
        wholes.append(&mut parts);
        Ok(wholes)
    }

    pub(super) fn name(&self) -> &str {
        &self.closure.name
    }

    /// Fails, with the reason, if no new name could do.
    pub(super) fn require_renamable(&self) -> Result<(), String> {
        self.closure.require_not_fixed()?;
        self.closure.require_declared()
    }

    /// Whether the occurrence at `place` in the reader with this index is one of the uses.
    pub(super) fn has_use_at(&self, reader: usize, place: SourceSpan) -> bool {
        self.closure.sites.contains(&self.closure.shaders[reader].site(place))
    }

    /// The uses, by file.
    pub fn uses(&self) -> Vec<FileUses> {
        let declarations = self.closure.declarations();
        let mut by_text: BTreeMap<&TextId, Vec<Use>> = BTreeMap::new();
        for site in &self.closure.sites {
            let start = site.start as usize;
            by_text.entry(&site.text).or_default().push(Use {
                range: start..start + self.name().len(),
                is_declaration: declarations.contains(site),
            });
        }
        let mut files = Vec::new();
        for (id, mut uses) in by_text {
            let origin = match id {
                TextId::Disk(path) => Origin::Disk(path.clone()),
                TextId::BuiltIn(name) => Origin::BuiltIn(name.clone()),
                TextId::Private(..) => continue,
            };
            uses.sort_by_key(|one| one.range.start);
            files.extend(self.text_of(id).map(|text| FileUses {
                origin,
                text: text.to_owned(),
                uses,
            }));
        }
        files
    }

    fn text_of(&self, id: &TextId) -> Option<&str> {
        let mut shaders = self.closure.shaders.iter().zip(&self.readers);
        shaders.find_map(|(shader, reader)| {
            let (file, _) = shader.texts.iter().find(|(_, other)| other == id)?;
            Some(reader.loaded.project.sources[*file].text.as_str())
        })
    }
}

impl Snapshot<'_> {
    /// The range of the name at `offset`, unless this shader alone shows that it cannot be renamed.
    pub fn renamable(&self, offset: usize) -> Result<Range<usize>, String> {
        let closure = Closure::start(Path::new(""), self, offset);
        closure.require_not_fixed()?;
        // Another shader may declare a name that an include uses.
        let mention = self.token_at(offset).and_then(|at| self.code.tree().identifiers[at]);
        let is_built_in = mention.is_some_and(|mention| mention.resolves_to == NameResolution::Predeclared);
        if self.file == self.pass.file || is_built_in || closure.sites.is_empty() {
            closure.require_declared()?;
        }
        Ok(self.word_at(offset))
    }
}
