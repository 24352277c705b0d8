//! The things that the start screen offers, with their captions and what choosing one does.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::folder_listing::{folder_of, is_entry_file_of_folder};
use super::stored_path::StoredPath;
use super::text::{Elide, display_name, display_path};
use super::thumbnails::Subject;
use crate::GalleryScene;
use crate::diagnostic::Result;
use crate::formats::starters::{Starter, TutorialStep};
use crate::syntax::Language;
use crate::viewer::new_files;

/// The name of a new shader's file, without its extension.
const NEW_SHADER_STEM: &str = "shader";

/// One tile of the start screen. All of its text is printable.
pub struct Entry {
    pub title: String,
    /// The line under the title.
    pub detail: Detail,
    /// The complete text for the tooltip and the status bar.
    pub description: String,
    /// The shader that the thumbnail shows. A folder has None.
    pub subject: Option<Subject>,
    pub action: Action,
}

pub enum Detail {
    /// A description, which the search matches too.
    Summary(String),
    /// The path of the file's folder.
    Folder(String),
    /// When the file was last changed.
    Date(String),
    None,
}

impl Detail {
    pub fn text(&self) -> &str {
        match self {
            Self::Summary(text) | Self::Folder(text) | Self::Date(text) => text,
            Self::None => "",
        }
    }

    pub fn elision(&self) -> Elide {
        match self {
            Self::Folder(_) => Elide::Start,
            _ => Elide::End,
        }
    }
}

/// What choosing an entry does.
#[derive(Clone)]
pub enum Action {
    /// Plays a file or a gallery scene.
    Open(PathBuf),
    /// Writes a new file, and opens it in the editor.
    Create(Template),
    /// Lists another folder.
    Browse(PathBuf),
}

/// The name and the text of a new file.
#[derive(Clone)]
pub struct Template {
    stem: String,
    language: Language,
    text: String,
    /// Whether an earlier copy that has not been edited is opened instead of a new one.
    reuses_copy: bool,
}

impl Template {
    /// Writes the file into `folder`, and returns its path.
    pub fn create(&self, folder: &Path) -> Result<PathBuf> {
        if self.reuses_copy {
            new_files::find_or_create(folder, &self.stem, self.language, &self.text)
        } else {
            new_files::create(folder, &self.stem, self.language, &self.text)
        }
    }

    fn subject(&self) -> Subject {
        Subject::Source {
            file_name: format!("{}.{}", self.stem, self.language.extension()),
            text: self.text.clone(),
        }
    }
}

impl Entry {
    /// Returns the entry of a file in the list of recent files. `path` must be absolute.
    pub fn recent_file(path: &Path) -> Arc<Self> {
        Self::file(path, Detail::Folder(display_path(&folder_of(path))))
    }

    /// Returns the entry of a file in a folder's listing. `path` must be absolute.
    pub fn listed_file(path: &Path, modified: Option<SystemTime>) -> Arc<Self> {
        let detail = match modified.and_then(|time| jiff::Zoned::try_from(time).ok()) {
            Some(time) => Detail::Date(time.strftime("%Y-%m-%d %H:%M").to_string()),
            None => Detail::None,
        };
        Self::file(path, detail)
    }

    fn file(path: &Path, detail: Detail) -> Arc<Self> {
        let title = match path.parent() {
            Some(folder) if is_entry_file_of_folder(path) => format!("{}/{}", display_name(folder), display_name(path)),
            _ => display_name(path),
        };
        Arc::new(Self {
            title,
            detail,
            description: display_path(path),
            subject: Some(Subject::Path(StoredPath::new(path))),
            action: Action::Open(path.to_owned()),
        })
    }

    /// Returns an entry with this `title` that leads to `folder`.
    pub fn folder(title: String, folder: &Path) -> Arc<Self> {
        Arc::new(Self {
            title,
            detail: Detail::None,
            description: format!("Show the shaders in {}", display_path(folder)),
            subject: None,
            action: Action::Browse(folder.to_owned()),
        })
    }

    pub fn gallery_scene(scene: GalleryScene) -> Arc<Self> {
        let path = PathBuf::from(format!("gallery:{}", scene.name));
        Arc::new(Self {
            title: scene.name,
            detail: Detail::Summary(scene.description.clone()),
            description: scene.description,
            subject: Some(Subject::Path(StoredPath::new(&path))),
            action: Action::Open(path),
        })
    }

    pub fn tutorial_step(step: TutorialStep) -> Arc<Self> {
        let template = Template {
            stem: format!("tutorial-{}", step.stem),
            language: step.language,
            text: step.source.to_owned(),
            reuses_copy: true,
        };
        let number = step.number;
        let language = step.language.display_name();
        let title = match step.language {
            Language::Glsl => format!("Step {number}"),
            Language::Wgsl => format!("Step {number} in {language}"),
        };
        Arc::new(Self {
            title,
            detail: Detail::Summary(step.title.to_owned()),
            description: format!("{}. Opens a copy in the editor.", step.title),
            subject: Some(template.subject()),
            action: Action::Create(template),
        })
    }

    pub fn starter(starter: Starter, language: Language) -> Result<Arc<Self>> {
        let template = Template {
            stem: NEW_SHADER_STEM.to_owned(),
            language,
            text: starter.source(language)?,
            reuses_copy: false,
        };
        let (name, summary, description) = match starter {
            Starter::Plain => ("Plain", "Rings of colour", "A few lines that colour each pixel"),
            Starter::Library => (
                "Library",
                "A lit 3D scene",
                "A raymarched scene from the shader library",
            ),
        };
        Ok(Arc::new(Self {
            title: format!("{name} {}", language.display_name()),
            detail: Detail::Summary(summary.to_owned()),
            description: format!("{description}. Creates a file, and opens it in the editor."),
            subject: Some(template.subject()),
            action: Action::Create(template),
        }))
    }
}
