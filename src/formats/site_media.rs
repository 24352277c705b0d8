//! Finds the user's copy of a file that a shader names by URL. halfshade never touches the network.

use std::path::{Path, PathBuf};

use super::{LoadContext, default_media_folder};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result, options, unknown_name_message};
use crate::media::{self, ColorSpace, Shape, stock};
use crate::project::Media;
use crate::project::Project;
use crate::syntax::files::Files;

/// What the site appends to a cubemap's stem for each face.
const FACES: [&str; 6] = ["", "_1", "_2", "_3", "_4", "_5"];

/// Stands before the name of one of the site's media, where a file's name could.
pub const STOCK_PREFIX: &str = "stock:";

/// Whether `path` has the form `stock:NAME`, and so is no file.
pub fn is_stock_name(path: &Path) -> bool {
    path.to_string_lossy().starts_with(STOCK_PREFIX)
}

/// Returns the item that `stock:NAME` names, or None for a text of another form.
pub fn parse_stock_name(text: &str) -> Result<Option<&'static stock::StockFile>> {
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

/// Returns what a file or a `stock:NAME` holds, going by its name.
pub fn media_kind(path: &Path) -> stock::MediaKind {
    match parse_stock_name(&path.to_string_lossy()) {
        Ok(Some(stock)) => stock.kind,
        _ => media::kind_from_extension(path),
    }
}

/// Returns the media of one of the textures in the options, for a viewer that takes only flat textures and audio.
pub(super) fn flat_texture(loading: &mut LoadContext, path: &Path) -> Result<Media> {
    let Some(stock) = parse_stock_name(&path.to_string_lossy())? else {
        return Ok(Media::from_files(vec![(
            path.to_owned(),
            loading.files.depend_on(path),
        )]));
    };
    if matches!(stock.kind, stock::MediaKind::Cubemap | stock::MediaKind::Volume) {
        return Err(Error::file(
            "use",
            path,
            "this kind of shader takes no cubemap or volume",
        ));
    }
    find_local_copy(&mut loading.files, &loading.media_folders, stock.stem, Shape::Flat)
}

/// The last part of a URL or path, without its extension.
pub fn url_stem(url: &str) -> &str {
    let name = url
        .split(['?', '#'])
        .next()
        .unwrap_or(url)
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(url);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a URL names one of shadertoy.com's own files.
pub fn is_shadertoy_url(url: &str) -> bool {
    let host = url.split('/').nth(2).unwrap_or_default();
    host == "shadertoy.com" || host.ends_with(".shadertoy.com") || stock::by_stem(url_stem(url)).is_some()
}

/// A file in one of `folders` with the URL's stem or, failing that, the stock item of that stem.
pub fn find_local_copy(files: &mut Files, folders: &[PathBuf], url: &str, shape: Shape) -> Result<Media> {
    let stem = url_stem(url);
    let stock = stock::by_stem(stem);
    let stock_stem = stock.map(|stock| stock.stem);
    let faces = if shape == Shape::Cube { &FACES[..] } else { &FACES[..1] };
    for folder in folders {
        files.depend_on(folder);
        let mut names = [stem].into_iter().chain(stock.map(|stock| stock.name));
        let Some(name) = names.find(|name| with_stem(folder, name).is_some()) else {
            continue;
        };
        let found = faces.iter().map(|face| {
            let missing = || Error::new(format!("{} lacks the cubemap face {name}{face}", folder.display()));
            let path = with_stem(folder, &format!("{name}{face}")).ok_or_else(missing)?;
            let stamp = files.depend_on(&path);
            Ok((path, stamp))
        });
        return Ok(Media::from_site(found.collect::<Result<_>>()?, stock_stem));
    }
    if stock.is_none() {
        return Err(Error::with_kind(
            ErrorKind::File,
            format!(
                "halfshade never downloads: save \"{url}\" as {stem} with any extension in a folder, and name it with {}",
                options::MEDIA
            ),
        ));
    }
    Ok(Media::from_site(Vec::new(), stock_stem))
}

/// One for each stock file that a stand-in takes the place of.
pub fn placeholder_warnings(project: &Project) -> Vec<Diagnostic> {
    // The importer of another viewer's file has told of its own stand-ins.
    let media = project.channels().filter_map(|channel| channel.input.media());
    let media = media.filter(|media| media.color_space != ColorSpace::Linear);
    let mut missing: Vec<_> = media
        .filter(|media| media.files.is_empty())
        .filter_map(Media::stock)
        .collect();
    missing.sort_by_key(|stock| stock.name);
    missing.dedup_by_key(|stock| stock.name);
    let warn = |stock: &stock::StockFile| {
        let home = default_media_folder()
            .map(|folder| format!(", or in {}", folder.display()))
            .unwrap_or_default();
        Diagnostic::warning(format!("using a generated stand-in for Shadertoy's \"{}\"", stock.name)).hint(format!(
            "for the original, save shadertoy.com/media/a/{}.{} in a folder that {} names{home}",
            stock.stem,
            stock.extension,
            options::MEDIA
        ))
    };
    missing.into_iter().map(warn).collect()
}

/// Compares with the folder's entries, and never joins the stem to it, so a stem cannot lead out of the folder.
pub fn with_stem(folder: &Path, stem: &str) -> Option<PathBuf> {
    let paths = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    paths
        .filter(|path| path.file_stem().is_some_and(|found| found == stem))
        .min()
}
