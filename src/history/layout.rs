//! Arranges the copies of a snapshot's files so that they load as a shader with no options, from any working directory.
//!
//! The copies mirror the user's folders, so relative paths work unchanged, also through `..`. Any other path in the
//! code, such as an absolute one or one that `-I` resolved, is rewritten in the copy.

use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Component, Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::snapshot::{Snapshot, SourceFile};
use crate::disk::{self, FileStamp};
use crate::limits;
use crate::project::Media;
use crate::syntax::source::{FileId, Reference, SourceSpan};

/// The copies that make up one version.
pub struct Layout {
    /// The copy of each of the snapshot's source files, in the same order.
    pub sources: Vec<SourceCopy>,
    pub media: Vec<MediaCopy>,
}

pub struct SourceCopy {
    /// The copy's path, relative to the root of the mirror.
    pub place: PathBuf,
    /// The copy's contents, if they differ from the file's because paths were rewritten.
    pub rewritten: Option<Vec<u8>>,
}

pub struct MediaCopy {
    pub original: PathBuf,
    /// The copy's path, relative to the root of the mirror.
    pub place: PathBuf,
    /// A hash of the file's path, length and modification time. Copies with the same one can share their storage.
    pub identity: String,
    pub bytes: u64,
}

/// The names of the folders that lead to a file from the root of the file system, and then the file's own name.
type Names = Vec<OsString>;

/// The files that have a copy, each with its real path and the names that lead to the copy.
struct Mirror(Vec<(PathBuf, Names)>);

impl Layout {
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut media = media_to_copy(snapshot);
        let source_paths = snapshot.files.iter().map(|file| &file.path);
        let media_paths = media.iter().map(|copy| &copy.original);
        let mirror = Mirror::of(source_paths.chain(media_paths));

        let mut places = mirror.places().into_iter();
        let mut sources = Vec::new();
        for (file, place) in snapshot.files.iter().zip(&mut places) {
            let rewritten = file.source.and_then(|id| rewrite_paths(snapshot, file, id, &mirror));
            sources.push(SourceCopy { place, rewritten });
        }
        for (copy, place) in media.iter_mut().zip(places) {
            copy.place = place;
        }
        Self { sources, media }
    }
}

impl Mirror {
    fn of<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        Self(paths.map(|path| (disk::canonical_path(path), names_of(path))).collect())
    }

    /// Returns each copy's path below the deepest folder that contains them all. The entry file's own folder is always
    /// part of its path, because a shader called `image` is named after that folder.
    fn places(&self) -> Vec<PathBuf> {
        let (_, entry) = &self.0[0];
        let mut root_depth = entry.len().saturating_sub(2);
        for (_, names) in &self.0 {
            root_depth = root_depth.min(shared_folder_count(entry, names));
        }
        let place_of = |(_, names): &(PathBuf, Names)| names[root_depth..].iter().collect();
        self.0.iter().map(place_of).collect()
    }

    /// Returns the path by which the copy of the file at `from` reaches `target`. That is the relative path of the
    /// target's copy or, if it has none, the absolute path of the target itself.
    fn path_between(&self, from: &Path, target: &Path) -> String {
        let real_target = disk::canonical_path(target);
        let names_as_reached = names_of(target);
        let copy = self.0.iter().find(|(_, names)| *names == names_as_reached);
        let Some((_, to)) = copy.or_else(|| self.0.iter().find(|(real_path, _)| *real_path == real_target)) else {
            let absolute = std::path::absolute(target).unwrap_or(real_target);
            return absolute.to_string_lossy().replace('\\', "/");
        };
        let from = names_of(from);
        let shared = shared_folder_count(&from, to);
        let steps_up = from.len().saturating_sub(shared + 1);
        let steps_down: Vec<_> = to[shared..].iter().map(|name| name.to_string_lossy()).collect();
        "../".repeat(steps_up) + &steps_down.join("/")
    }
}

/// Returns the names that lead to the file at `path`. Links to folders are resolved, so no two files have the same
/// names. A link to a file keeps its own name, because its extension selects the language.
fn names_of(path: &Path) -> Names {
    let mut names = Names::new();
    for component in disk::canonical_path(disk::parent_folder(path)).components() {
        match component {
            Component::Normal(name) => names.push(name.to_owned()),
            Component::Prefix(drive) => {
                let drive = drive.as_os_str().to_string_lossy();
                names.push(drive.replace(|letter: char| !letter.is_alphanumeric(), "").into());
            }
            Component::RootDir | Component::CurDir | Component::ParentDir => {}
        }
    }
    names.push(path.file_name().unwrap_or_default().to_owned());
    names
}

/// Returns how many leading folders the paths of two files have in common.
fn shared_folder_count(first: &Names, second: &Names) -> usize {
    let pairs = first[..first.len() - 1].iter().zip(&second[..second.len() - 1]);
    pairs.take_while(|(first, second)| first == second).count()
}

/// Lists the media files that the shader names, except for large ones. Their places are left empty.
fn media_to_copy(snapshot: &Snapshot) -> Vec<MediaCopy> {
    let mut copies: Vec<MediaCopy> = Vec::new();
    let mut total_bytes = 0;
    for media in snapshot.project.channels().filter_map(|channel| channel.input.media()) {
        // The faces of a cubemap share one path in the code, so either all of them are copied or none.
        let files: Vec<_> = media.files.iter().filter_map(describe_media_file).collect();
        let bytes: u64 = files.iter().map(|file| file.bytes).sum();
        let fits = bytes <= limits::HISTORY_MEDIA_BYTES && total_bytes + bytes <= limits::HISTORY_VERSION_BYTES;
        if !fits || !is_named_by_shader(snapshot, media) {
            continue;
        }
        for file in files {
            if copies
                .iter()
                .all(|copy| names_of(&copy.original) != names_of(&file.original))
            {
                total_bytes += file.bytes;
                copies.push(file);
            }
        }
    }
    copies
}

/// Returns whether the shader's own text leads to `media`, as opposed to `--texture` or `--media`.
fn is_named_by_shader(snapshot: &Snapshot, media: &Media) -> bool {
    let Some((path, _)) = media.files.first() else {
        return false;
    };
    // The reference that `--texture` makes has an empty span.
    let is_written = |reference: &Reference| reference.target == *path && !reference.span.range().is_empty();
    if snapshot.project.sources.references.iter().any(is_written) {
        return true;
    }
    // An ISF shader names its images in its JSON header, and they have to be inside its folder.
    let entry = &snapshot.files[0];
    let shader_folder = disk::parent_folder(&entry.path);
    let is_in_shader_folder = std::path::absolute(path).is_ok_and(|path| path.starts_with(shader_folder));
    let is_texture_option = snapshot.textures.contains(&disk::canonical_path(path));
    entry.source.is_some() && is_in_shader_folder && !is_texture_option
}

fn describe_media_file((path, stamp): &(PathBuf, FileStamp)) -> Option<MediaCopy> {
    let mut hasher = Xxh3::new();
    stamp.hash(&mut hasher);
    Some(MediaCopy {
        bytes: std::fs::metadata(path).ok()?.len(),
        original: path.clone(),
        place: PathBuf::new(),
        identity: format!("{:032x}", hasher.digest128()),
    })
}

/// Returns the contents of `file` with each path replaced that would not lead to the right file from its copy. Returns
/// None if there is no such path.
fn rewrite_paths(snapshot: &Snapshot, file: &SourceFile, id: FileId, mirror: &Mirror) -> Option<Vec<u8>> {
    let sources = &snapshot.project.sources;
    let mut references: Vec<_> = sources.references.iter().collect();
    references.retain(|reference| reference.span.file == id && reference.target.is_file());
    references.sort_by_key(|reference| reference.span.start);

    let original_bytes = |start, end| sources.original_bytes(SourceSpan { file: id, start, end });
    let mut contents = Vec::new();
    let mut copied_up_to = 0;
    for Reference { span, target } in references {
        // Several passes may have read the same line, and a cubemap's pattern has a reference for each face.
        if span.start < copied_up_to {
            continue;
        }
        let written = sources[id].text.get(span.range()).unwrap_or_default();
        if let Some(replacement) = replacement_for(written, mirror.path_between(&file.path, target)) {
            contents.extend(original_bytes(copied_up_to, span.start));
            contents.extend(replacement.into_bytes());
            copied_up_to = span.end;
        }
    }
    if copied_up_to == 0 {
        return None;
    }
    contents.extend(original_bytes(copied_up_to, sources[id].text.len() as u32));
    Some(contents)
}

/// Returns the text to put in place of the path `written`, which includes its quotes or angle brackets, so that it
/// leads to `path`. Returns None if it leads there already, or if it is not in quotes or angle brackets.
fn replacement_for(written: &str, mut path: String) -> Option<String> {
    let name = written.strip_prefix(['"', '<'])?.strip_suffix(['"', '>'])?;
    let (scheme, name) = match name.split_once("://") {
        Some((scheme, name)) => (format!("{scheme}://"), name),
        None => (String::new(), name),
    };
    let name = name.replace('\\', "/");
    // In a cubemap's pattern, `{}` stands for the name of each face.
    if let Some(file_pattern) = name.rsplit('/').next()
        && name.contains("{}")
    {
        if !file_pattern.contains("{}") {
            return None;
        }
        path.truncate(path.rfind('/').map_or(0, |slash| slash + 1));
        path += file_pattern;
    }
    let leads_there = written.starts_with('"') && name.trim_start_matches("./") == path;
    (!leads_there).then(|| format!("\"{scheme}{path}\""))
}
