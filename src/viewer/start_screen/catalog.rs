//! Sorts the start screen's entries into pages and sections, and searches them.

use std::sync::Arc;

use super::entry::{Detail, Entry};
use super::folder_listing::FolderListing;
use super::text::display_path;
use crate::formats::starters::{Starter, tutorial_steps};
use crate::syntax::Language;

/// How many recent files the All page shows while nothing is searched for.
const RECENT_FILES_IN_OVERVIEW: usize = 12;

/// One tab of the start screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    All,
    Recent,
    Folder,
    Gallery,
    Tutorial,
    New,
}

impl Page {
    pub(super) const IN_ORDER: [Self; 6] = [
        Self::All,
        Self::Recent,
        Self::Folder,
        Self::Gallery,
        Self::Tutorial,
        Self::New,
    ];

    /// Returns the page that is `steps` tabs to the right. The first tab follows the last.
    pub(super) fn stepped(self, steps: isize) -> Self {
        let index = (self as isize + steps).rem_euclid(Self::IN_ORDER.len() as isize);
        Self::IN_ORDER[index as usize]
    }

    fn sections(self) -> &'static [SectionKind] {
        use SectionKind::*;
        match self {
            Self::All => &[Recent, Folder, Gallery, Tutorial],
            Self::Recent => &[Recent],
            Self::Folder => &[GoTo, Folder],
            Self::Gallery => &[Gallery],
            Self::Tutorial => &[Tutorial],
            Self::New => &[Starters, Tutorial],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    Recent,
    /// The folders that can be reached from the listed one.
    GoTo,
    Folder,
    Gallery,
    Tutorial,
    Starters,
}

impl SectionKind {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Recent => "Recent files",
            Self::GoTo => "Go to",
            Self::Folder => "In this folder",
            Self::Gallery => "Gallery scenes",
            Self::Tutorial => "Tutorial steps",
            Self::Starters => "Starters",
        }
    }

    /// Returns the accessibility name of a tile in this section, such as "Recent: fog.glsl".
    pub fn name_of(self, entry: &Entry) -> String {
        let prefix = match self {
            Self::Recent => "Recent",
            Self::GoTo => "Go to",
            Self::Folder => "Folder",
            Self::Gallery => "Gallery",
            Self::Tutorial => "Tutorial",
            Self::Starters => "New",
        };
        format!("{prefix}: {}", entry.title)
    }
}

/// A heading with the entries under it.
pub struct Section {
    pub kind: SectionKind,
    /// The text beside the heading, such as the folder's path.
    pub caption: String,
    pub entries: Vec<Arc<Entry>>,
    /// The text that is shown if there is no entry.
    pub placeholder: String,
}

pub struct Catalog {
    /// This is None while the list is being read.
    pub recent_files: Option<Vec<Arc<Entry>>>,
    /// This is None while the folder is being read.
    pub folder: Option<FolderListing>,
    gallery: Vec<Arc<Entry>>,
    tutorial: Vec<Arc<Entry>>,
    starters: Vec<Arc<Entry>>,
}

impl Catalog {
    /// Returns a catalog with only the entries that are built in.
    pub fn new() -> Self {
        let mut starters = Vec::new();
        for language in [Language::Glsl, Language::Wgsl] {
            for starter in [Starter::Plain, Starter::Library] {
                starters.extend(Entry::starter(starter, language));
            }
        }
        Self {
            recent_files: None,
            folder: None,
            gallery: crate::gallery().into_iter().map(Entry::gallery_scene).collect(),
            tutorial: tutorial_steps().into_iter().map(Entry::tutorial_step).collect(),
            starters,
        }
    }

    /// Returns whether everything on `page` has been read.
    pub fn is_complete(&self, page: Page) -> bool {
        page.sections().iter().all(|&kind| self.entries(kind).is_some())
    }

    /// Returns the sections of `page`, with the entries that match `search`. A search hides the empty sections.
    pub fn sections(&self, page: Page, search: &str) -> Vec<Section> {
        let search = search.to_lowercase();
        let words: Vec<&str> = search.split_whitespace().collect();
        let mut sections = Vec::new();
        for &kind in page.sections() {
            let mut entries = matching(self.entries(kind).unwrap_or_default(), &words);
            if page == Page::All && kind == SectionKind::Recent && words.is_empty() {
                entries.truncate(RECENT_FILES_IN_OVERVIEW);
            }
            if words.is_empty() || !entries.is_empty() {
                sections.push(Section {
                    kind,
                    caption: self.caption(kind),
                    entries,
                    placeholder: self.placeholder(kind).to_owned(),
                });
            }
        }
        sections
    }

    /// Returns all entries of a section, or None while they are being read.
    fn entries(&self, kind: SectionKind) -> Option<&[Arc<Entry>]> {
        Some(match kind {
            SectionKind::Recent => self.recent_files.as_ref()?,
            SectionKind::GoTo => &self.folder.as_ref()?.folders,
            SectionKind::Folder => &self.folder.as_ref()?.shaders,
            SectionKind::Gallery => &self.gallery,
            SectionKind::Tutorial => &self.tutorial,
            SectionKind::Starters => &self.starters,
        })
    }

    fn caption(&self, kind: SectionKind) -> String {
        match (kind, &self.folder) {
            (SectionKind::Folder, Some(folder)) => display_path(&folder.path),
            (SectionKind::Gallery, _) => "Built in, to play and to learn from".into(),
            (SectionKind::Tutorial, _) => "Each opens as a copy that you can edit".into(),
            (SectionKind::Starters, _) => "Each creates a new file".into(),
            _ => String::new(),
        }
    }

    fn placeholder(&self, kind: SectionKind) -> &str {
        let folder_error = self.folder.as_ref().and_then(|folder| folder.error.as_deref());
        match kind {
            _ if self.entries(kind).is_none() => "Reading...",
            SectionKind::Recent => "The shaders that you open will be listed here.",
            SectionKind::Folder => folder_error.unwrap_or("There is no shader in this folder."),
            _ => "There is nothing here.",
        }
    }
}

/// Returns the entries whose title or summary has each of the lower-case `words`. Matches in the title come first.
fn matching(entries: &[Arc<Entry>], words: &[&str]) -> Vec<Arc<Entry>> {
    let has_words = |text: &str| {
        let text = text.to_lowercase();
        words.iter().all(|word| text.contains(word))
    };
    let mut by_title = Vec::new();
    let mut by_summary = Vec::new();
    for entry in entries {
        if has_words(&entry.title) {
            by_title.push(Arc::clone(entry));
        } else if let Detail::Summary(summary) = &entry.detail
            && has_words(&format!("{} {summary}", entry.title))
        {
            by_summary.push(Arc::clone(entry));
        }
    }
    by_title.extend(by_summary);
    by_title
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn names(catalog: &Catalog, page: Page, search: &str) -> Vec<String> {
        let mut names = Vec::new();
        for section in catalog.sections(page, search) {
            names.extend(section.entries.iter().map(|entry| section.kind.name_of(entry)));
        }
        names
    }

    #[test]
    fn the_new_page_starts_with_plain_glsl_and_waits_for_no_disk() {
        let catalog = Catalog::new();
        assert!(catalog.is_complete(Page::New) && !catalog.is_complete(Page::All));
        let expected = [
            "New: Plain GLSL",
            "New: Library GLSL",
            "New: Plain WGSL",
            "New: Library WGSL",
        ];
        assert_eq!(names(&catalog, Page::New, "")[..4], expected);
    }

    #[test]
    fn a_search_needs_every_word_ignores_case_and_prefers_titles() {
        let mut catalog = Catalog::new();
        let files = ["/fog/sun.glsl", "/work/Morning-Fog.glsl"].map(|path| Entry::recent_file(Path::new(path)));
        catalog.recent_files = Some(files.to_vec());
        let expected = [
            "Recent: Morning-Fog.glsl",
            "Gallery: fog",
            "Gallery: showcase",
            "Tutorial: Step 7",
        ];
        assert_eq!(names(&catalog, Page::All, "FOG"), expected);
        assert_eq!(names(&catalog, Page::All, " fog  arches "), ["Gallery: showcase"]);
        assert_eq!(names(&catalog, Page::Gallery, "shadow")[0], "Gallery: hard-shadows");
        assert!(catalog.sections(Page::All, "no such shader anywhere").is_empty());
    }

    #[test]
    fn the_overview_shows_only_the_newest_files_but_searches_all() {
        let mut catalog = Catalog::new();
        let files = (0..30).map(|number| Entry::recent_file(Path::new(&format!("/old{number}.glsl"))));
        catalog.recent_files = Some(files.collect());
        let count = |page, search| catalog.sections(page, search)[0].entries.len();
        assert_eq!(count(Page::All, ""), RECENT_FILES_IN_OVERVIEW);
        assert_eq!([count(Page::Recent, ""), count(Page::All, "old")], [30, 30]);
    }

    #[test]
    fn the_tabs_form_a_ring() {
        assert_eq!(Page::All.stepped(-1), Page::New);
        for (index, page) in Page::IN_ORDER.into_iter().enumerate() {
            assert_eq!(Page::All.stepped(index as isize), page);
        }
    }
}
