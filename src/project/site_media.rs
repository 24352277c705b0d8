//! Finds the user's copy of a file that a shader names by URL. halfshade never touches the network.

use std::path::{Path, PathBuf};

use super::channel::Media;
use super::files::Files;
use crate::diagnostic::{Error, Result};
use crate::media::Shape;
use crate::media::stock;

/// What the site appends to a cubemap's stem for each face.
const FACES: [&str; 6] = ["", "_1", "_2", "_3", "_4", "_5"];

/// The last part of a URL or path, without its extension.
pub fn stem(url: &str) -> &str {
    let name = url.split(['?', '#']).next().unwrap_or(url).rsplit(['/', '\\']).next().unwrap_or(url);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a URL names one of shadertoy.com's own files.
pub fn is_from_site(url: &str) -> bool {
    let host = url.split('/').nth(2).unwrap_or_default();
    host == "shadertoy.com" || host.ends_with(".shadertoy.com") || stock::by_stem(stem(url)).is_some()
}

/// A file in one of `folders` with the URL's stem or, failing that, the stock item of that stem.
pub fn find(files: &mut Files, folders: &[PathBuf], url: &str, shape: Shape) -> Result<Media> {
    let stem = stem(url);
    let stock = stock::by_stem(stem);
    let stock_stem = stock.map(|stock| stock.stem);
    let faces = if shape == Shape::Cube { &FACES[..] } else { &FACES[..1] };
    for folder in folders {
        files.depend_on(folder);
        let mut names = [stem].into_iter().chain(stock.map(|stock| stock.name));
        let Some(name) = names.find(|name| with_stem(folder, name).is_some()) else { continue };
        let found = faces.iter().map(|face| {
            let missing = || Error::new(format!("{} lacks the cubemap face {name}{face}", folder.display()));
            let path = with_stem(folder, &format!("{name}{face}")).ok_or_else(missing)?;
            let stamp = files.depend_on(&path);
            Ok((path, stamp))
        });
        return Ok(Media::from_site(found.collect::<Result<_>>()?, stock_stem));
    }
    if stock.is_none() {
        return Err(Error::new(format!(
            "halfshade never downloads: save \"{url}\" as {stem} with any extension in a folder, and name it with --media"
        )));
    }
    Ok(Media::from_site(Vec::new(), stock_stem))
}

/// Compares with the folder's entries, and never joins the stem to it, so a stem cannot lead out of the folder.
fn with_stem(folder: &Path, stem: &str) -> Option<PathBuf> {
    let paths = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    paths.filter(|path| path.file_stem().is_some_and(|found| found == stem)).min()
}
