//! Reads a shader's newest versions for the strip, with their thumbnails and their local times.

use std::path::Path;
use std::sync::Arc;

use image::RgbImage;
use jiff::Zoned;

use crate::diagnostic::Result;
use crate::history::{Store, Version};

/// The largest side of a thumbnail that is shown. A larger image is no thumbnail, and may not fit a texture.
const MAX_THUMBNAIL_SIDE: u32 = 1024;

/// The newest versions of a shader, the newest first.
pub struct Listing {
    pub versions: Vec<Arc<ListedVersion>>,
    /// Whether the store has older versions than these.
    pub has_older: bool,
}

#[derive(Debug)]
pub struct ListedVersion {
    pub version: Version,
    /// When the version was saved, in at most 12 characters.
    pub time: String,
    /// When the version was saved, with the whole date.
    pub full_time: String,
    pub thumbnail: Option<RgbImage>,
}

impl Listing {
    /// Reads up to `max_length` versions. The thumbnails of those that are `known` are not decoded again.
    pub fn read(store: &Store, shader: &Path, max_length: usize, known: &[Arc<ListedVersion>]) -> Result<Self> {
        let now = Zoned::now();
        let mut stored = store.versions(shader)?;
        let mut versions = Vec::new();
        for version in stored.by_ref().take(max_length) {
            let is_complete = |listed: &&Arc<ListedVersion>| listed.version == version && listed.thumbnail.is_some();
            versions.push(match known.iter().find(is_complete) {
                Some(listed) => Arc::clone(listed),
                None => Arc::new(ListedVersion::read(version, &now)),
            });
        }
        let has_older = stored.next().is_some();
        Ok(Self { versions, has_older })
    }
}

impl ListedVersion {
    fn read(version: Version, now: &Zoned) -> Self {
        let saved = version.saved.to_zoned(now.time_zone().clone());
        Self {
            time: short_time(&saved, now),
            full_time: saved.strftime("%A %-d %B %Y, %H:%M:%S").to_string(),
            thumbnail: version.thumbnail_path().and_then(|path| read_thumbnail(&path)),
            version,
        }
    }
}

fn read_thumbnail(path: &Path) -> Option<RgbImage> {
    let thumbnail = image::open(path).ok()?.into_rgb8();
    (thumbnail.width().max(thumbnail.height()) <= MAX_THUMBNAIL_SIDE).then_some(thumbnail)
}

/// Formats a time with as much of its date as differs from today's.
fn short_time(time: &Zoned, now: &Zoned) -> String {
    let format = if time.date() == now.date() {
        "%H:%M:%S"
    } else if time.year() == now.year() {
        "%-d %b %H:%M"
    } else {
        "%-d %b %Y"
    };
    time.strftime(format).to_string()
}

#[cfg(test)]
mod tests {
    use jiff::civil::DateTime;
    use jiff::tz::TimeZone;

    use super::*;

    #[test]
    fn a_time_has_as_much_of_its_date_as_differs_from_today() {
        let zoned = |text: &str| text.parse::<DateTime>().unwrap().to_zoned(TimeZone::UTC).unwrap();
        let short = |text: &str| short_time(&zoned(text), &zoned("2030-03-15T18:00"));
        assert_eq!(short("2030-03-15T09:05:07"), "09:05:07");
        assert_eq!(short("2030-03-14T23:59:07"), "14 Mar 23:59");
        assert_eq!(short("2029-03-05T09:05:07"), "5 Mar 2029");
    }
}
