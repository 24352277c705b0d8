//! The editor without a window, on real files.

use std::fs;

use tempfile::TempDir;

use super::text::Selection;
use super::*;
use crate::viewer::command::RestoredFile;
use crate::viewer::working_folder::WorkingFolder;

/// A folder with `a.glsl`, and a data folder.
struct Workspace(TempDir);

impl Workspace {
    fn with(contents: impl AsRef<[u8]>) -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        fs::write(workspace.shader(), contents).unwrap();
        workspace
    }

    fn shader(&self) -> PathBuf {
        self.0.path().join("a.glsl")
    }

    fn saved(&self) -> String {
        fs::read_to_string(self.shader()).unwrap()
    }

    /// Opens `a.glsl` as a new window would.
    fn open(&self) -> Editor {
        let options = Options {
            data_folder: Some(self.0.path().join("data")),
            ..Options::default()
        };
        let mut editor = Editor::new(Arc::new(options), EventSender::new(drop));
        let source = ShaderSource {
            path: self.shader(),
            load: crate::LoadOptions::default(),
            folder: WorkingFolder::current(),
        };
        editor.follow_shader(&source, true);
        editor
    }

    /// Returns the text of every version that was set aside.
    fn replaced_versions(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join("data/unsaved/replaced"))
            .into_iter()
            .flatten();
        entries
            .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap())
            .collect()
    }
}

impl Editor {
    fn text(&self) -> &str {
        self.document().unwrap().buffer.text()
    }

    fn append(&mut self, text: &str) {
        let buffer = self.buffer_to_edit().unwrap();
        buffer.select(Selection::at(buffer.text().len()));
        buffer.type_text(text);
        self.notice_edits(Instant::now());
    }

    /// Returns the unsaved texts that an update at `now` gives the session, if it gives any.
    fn preview_at(&mut self, now: Instant) -> Option<Vec<String>> {
        self.update(false, &mut Timers::default(), now);
        self.take_commands().into_iter().find_map(|command| match command {
            Command::FollowEditor(text) => Some(text.unsaved.into_values().collect()),
            _ => None,
        })
    }
}

#[test]
fn the_session_gets_the_text_after_a_pause_and_reads_the_file_again_after_a_save() {
    let workspace = Workspace::with("a\r\n");
    let mut editor = workspace.open();
    let start = Instant::now();
    editor.append("b\n");
    assert_eq!(editor.preview_at(start), None);
    let later = Instant::now() + TYPING_PAUSE;
    assert_eq!(editor.preview_at(later).unwrap(), ["a\r\nb\r\n"]);
    assert!(editor.save_all(later));
    assert_eq!(editor.preview_at(later), Some(Vec::new()));
    assert_eq!(workspace.saved(), "a\r\nb\r\n");
}

#[test]
fn two_windows_keep_their_own_unsaved_text_and_both_texts_come_back() {
    let workspace = Workspace::with("a");
    let mut first = workspace.open();
    first.append(" first");
    let mut second = workspace.open();
    assert_eq!(second.text(), "a");
    second.append(" second");
    drop((first, second));

    let reopened = [workspace.open(), workspace.open()];
    let mut texts = reopened.each_ref().map(Editor::text);
    texts.sort_unstable();
    assert_eq!(texts, ["a first", "a second"]);
}

#[test]
fn a_file_that_changed_while_the_window_was_closed_is_a_conflict_until_the_user_chooses() {
    let workspace = Workspace::with("a");
    workspace.open().append(" mine");
    fs::write(workspace.shader(), "theirs").unwrap();
    for _ in 0..2 {
        let mut editor = workspace.open();
        assert!(editor.take_needs_attention() && editor.document().unwrap().has_conflict());
        editor.append("!");
        assert!(!editor.save_all(Instant::now()));
    }
    workspace.open().choose_version(Version::Edited, Instant::now());
    assert_eq!(workspace.saved(), "a mine!!");
    assert_eq!(workspace.replaced_versions(), ["theirs"]);
    assert!(!workspace.open().has_unsaved_text());
}

#[test]
fn a_deleted_file_is_created_again_by_a_save() {
    let workspace = Workspace::with("a");
    let mut editor = workspace.open();
    fs::remove_file(workspace.shader()).unwrap();
    editor.on_event(EditorEvent::FilesChanged, Instant::now());
    assert!(editor.save_all(Instant::now()));
    assert_eq!(workspace.saved(), "a");
}

#[test]
fn undoing_a_restore_brings_back_the_saved_and_the_unsaved_text() {
    let workspace = Workspace::with("saved");
    let mut editor = workspace.open();
    editor.append(" unsaved");
    let older = RestoredFile {
        path: workspace.shader(),
        contents: "older".into(),
    };
    editor.restore(&[older], Instant::now());
    assert_eq!([editor.text(), &workspace.saved()], ["older", "older"]);
    assert!(workspace.replaced_versions().contains(&"saved unsaved".to_owned()));
    editor.undo_restore(Instant::now());
    assert_eq!([editor.text(), &workspace.saved()], ["saved unsaved", "saved"]);
}

/// Another editor saves at random moments, in place and by renaming. The user types and saves meanwhile, and settles
/// each conflict at once. A save of theirs may be replaced only after this editor has shown it or set it aside.
#[cfg(target_os = "linux")]
#[test]
fn saves_from_outside_at_random_moments_lose_no_text_of_either_side() {
    let workspace = Workspace::with("start");
    let mut editor = workspace.open();
    let seen = std::sync::Mutex::new(String::new());
    std::thread::scope(|scope| {
        let other_editor = scope.spawn(|| {
            for number in 0..60_u64 {
                std::thread::sleep(Duration::from_micros(
                    xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes()) % 8000,
                ));
                let text = format!("<theirs {number}>");
                if number % 2 == 0 {
                    fs::write(workspace.shader(), &text).unwrap();
                } else {
                    let temporary = workspace.shader().with_extension("new");
                    fs::write(&temporary, &text).unwrap();
                    fs::rename(temporary, workspace.shader()).unwrap();
                }
                // The next save would overwrite this one, so it waits until this one is accounted for.
                let is_kept =
                    || seen.lock().unwrap().contains(&text) || workspace.replaced_versions().concat().contains(&text);
                let deadline = Instant::now() + Duration::from_secs(60);
                while !is_kept() {
                    assert!(Instant::now() < deadline, "{text} was lost");
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        });
        for number in 0.. {
            let mine = format!("<mine {number}>");
            editor.append(&mine);
            editor.save_all(Instant::now());
            editor.on_event(EditorEvent::FilesChanged, Instant::now());
            seen.lock().unwrap().push_str(editor.text());
            if editor.document().unwrap().has_conflict() {
                assert!(editor.text().contains(&mine));
                let winner = [Version::Edited, Version::OnDisk][number % 2];
                editor.choose_version(winner, Instant::now());
                seen.lock().unwrap().push_str(editor.text());
            }
            if other_editor.is_finished() {
                break;
            }
        }
    });
}
