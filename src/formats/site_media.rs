//! Finds the user's local copy of a media file that a shader names by URL, or as `stock:NAME`.
//!
//! halfshade never downloads anything. Shadertoy's own files, the stock media, fall back to generated placeholders.

use std::path::{Path, PathBuf};

use super::{LoadContext, default_media_folder};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result, options, unknown_name_message};
use crate::disk::FileStamp;
use crate::media::stock::{self, MediaKind, StockFile};
use crate::media::{self, ColorSpace, Shape};
use crate::project::{Media, Project};
use crate::syntax::files::Files;

/// The suffixes that Shadertoy appends to a cubemap's file stem for its six faces.
const FACE_SUFFIXES: [&str; 6] = ["", "_1", "_2", "_3", "_4", "_5"];

/// The prefix of a name such as `stock:wood`, which refers to one of Shadertoy's media files wherever a path is
/// expected.
pub const STOCK_PREFIX: &str = "stock:";

/// Whether `path` has the form `stock:NAME`, and so does not name a file on disk.
pub fn is_stock_name(path: &Path) -> bool {
    path.to_string_lossy().starts_with(STOCK_PREFIX)
}

/// Returns the Shadertoy media file that `stock:NAME` refers to, or None if `text` has another form. An unknown name is
/// an error.
pub fn parse_stock_name(text: &str) -> Result<Option<&'static StockFile>> {
    let Some(name) = text.strip_prefix(STOCK_PREFIX) else {
        return Ok(None);
    };
    match stock::by_name(name) {
        Some(stock) => Ok(Some(stock)),
        None => {
            let names = stock::all().iter().map(|stock| stock.name);
            Err(Error::new(unknown_name_message("stock media", name, names)))
        }
    }
}

/// Returns the kind of media that a path or a `stock:NAME` refers to, judged by the name alone.
pub fn media_kind(path: &Path) -> MediaKind {
    match parse_stock_name(&path.to_string_lossy()) {
        Ok(Some(stock)) => stock.kind,
        _ => media::kind_from_extension(path),
    }
}

/// Returns the media for a `--texture` option, which is a path or a `stock:NAME`. This is for shader formats that take
/// only 2D textures and audio, so a stock cubemap or volume is an error.
pub(super) fn flat_texture(loading: &mut LoadContext, path: &Path) -> Result<Media> {
    let Some(stock) = parse_stock_name(&path.to_string_lossy())? else {
        let stamp = loading.files.depend_on(path);
        return Ok(Media::from_files(vec![(path.to_owned(), stamp)]));
    };
    if matches!(stock.kind, MediaKind::Cubemap | MediaKind::Volume) {
        let cause = "this kind of shader takes no cubemap or volume";
        return Err(Error::file("use", path, cause));
    }
    find_local_copy(&mut loading.files, &loading.media_folders, stock.stem, Shape::Flat)
}

/// Returns the file name at the end of a URL or a path, without its extension, query or fragment.
pub fn url_stem(url: &str) -> &str {
    let path = url.split(['?', '#']).next().unwrap_or(url);
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether `url` is on shadertoy.com, or has the file name of one of Shadertoy's media files.
pub fn is_shadertoy_url(url: &str) -> bool {
    let host = url.split('/').nth(2).unwrap_or_default();
    host == "shadertoy.com" || host.ends_with(".shadertoy.com") || stock::by_stem(url_stem(url)).is_some()
}

/// Searches the media `folders` for the user's copy of the file at `url`, by its file stem or its stock name.
///
/// If there is no copy of one of Shadertoy's own files, the result has no files, which selects the generated
/// placeholder. Any other missing file is an error.
pub fn find_local_copy(files: &mut Files, folders: &[PathBuf], url: &str, shape: Shape) -> Result<Media> {
    let stem = url_stem(url);
    let stock = stock::by_stem(stem);
    let stock_stem = stock.map(|stock| stock.stem);
    let mut names = vec![stem];
    if let Some(stock) = stock {
        names.push(stock.name);
    }

    for folder in folders {
        files.depend_on(folder);
        if let Some(name) = names.iter().find(|name| find_file_with_stem(folder, name).is_some()) {
            return Ok(Media::from_shadertoy(
                find_faces(files, folder, name, shape)?,
                stock_stem,
            ));
        }
    }
    if stock.is_none() {
        let message = format!(
            "halfshade never downloads: save \"{url}\" as {stem} with any extension in a folder, and name it with {}",
            options::MEDIA
        );
        return Err(Error::with_kind(ErrorKind::File, message));
    }
    Ok(Media::from_shadertoy(Vec::new(), stock_stem))
}

/// Returns the files in `folder` that make up the texture called `name`, and registers them as dependencies. A cubemap
/// has six files, and any other shape has one.
fn find_faces(files: &mut Files, folder: &Path, name: &str, shape: Shape) -> Result<Vec<(PathBuf, FileStamp)>> {
    let face_count = if shape == Shape::Cube { 6 } else { 1 };
    let mut faces = Vec::new();
    for suffix in &FACE_SUFFIXES[..face_count] {
        let stem = format!("{name}{suffix}");
        let Some(path) = find_file_with_stem(folder, &stem) else {
            return Err(Error::new(format!(
                "{} lacks the cubemap face {stem}",
                folder.display()
            )));
        };
        let stamp = files.depend_on(&path);
        faces.push((path, stamp));
    }
    Ok(faces)
}

/// Returns one warning for each of Shadertoy's media files that `project` replaces with a generated placeholder.
pub fn placeholder_warnings(project: &Project) -> Vec<Diagnostic> {
    // Media in linear colour belongs to Bonzomatic or compute.toys shaders, whose importers give their own warnings.
    let mut replaced: Vec<_> = project
        .channels()
        .filter_map(|channel| channel.input.media())
        .filter(|media| media.color_space != ColorSpace::Linear && media.files.is_empty())
        .filter_map(Media::stock)
        .collect();
    replaced.sort_by_key(|stock| stock.name);
    replaced.dedup_by_key(|stock| stock.name);
    replaced.into_iter().map(placeholder_warning).collect()
}

/// Returns the warning that a placeholder replaces the Shadertoy file `stock`, with a hint on where to save the
/// original.
fn placeholder_warning(stock: &StockFile) -> Diagnostic {
    let mut hint = format!(
        "for the original, save shadertoy.com/media/a/{}.{} in a folder that {} names",
        stock.stem,
        stock.extension,
        options::MEDIA
    );
    if let Some(folder) = default_media_folder() {
        hint += &format!(", or in {}", folder.display());
    }
    Diagnostic::warning(format!(
        "using a generated placeholder for Shadertoy's \"{}\"",
        stock.name
    ))
    .hint(hint)
}

/// Returns the file in `folder` whose name is `stem` with any extension. If there are several, the first in sort order
/// wins.
///
/// The stem is compared with the folder's entries and never joined to its path, so it cannot lead out of the folder.
pub fn find_file_with_stem(folder: &Path, stem: &str) -> Option<PathBuf> {
    let paths = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    paths
        .filter(|path| path.file_stem().is_some_and(|found| found == stem))
        .min()
}
