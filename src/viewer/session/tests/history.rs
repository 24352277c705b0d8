//! Keeping versions, and previewing them from the strip.

use std::sync::Arc;

use super::rig::{Rig, showing};
use crate::editor_link::EditorText;
use crate::history::{Snapshot, Store};
use crate::viewer::Options;
use crate::viewer::command::{Command, ShaderCommand};
use crate::viewer::history::{Changes, HistoryCommand, ListedVersion};
use crate::{LoadOptions, Project};

fn red(level: u8) -> String {
    showing(&format!("{level}, 0, 0"))
}

/// Opens the first of `files` with a history, and opens the strip.
fn keeping(files: &[(&str, &str)]) -> Rig {
    let options = Options {
        keeps_history: true,
        ..Options::default()
    };
    let mut rig = Rig::with_files(files, 1, options);
    rig.execute(Command::History(HistoryCommand::ToggleStrip));
    rig
}

fn listed(rig: &Rig) -> &[Arc<ListedVersion>] {
    match &rig.session.history().strip().unwrap().listing {
        Some(Ok(listing)) => &listing.versions,
        _ => &[],
    }
}

/// Waits until the strip lists exactly these texts of the entry file, and the newest has a thumbnail.
#[track_caller]
fn wait_for_versions(rig: &mut Rig, texts: &[&str]) {
    rig.wait_until(|rig| {
        let read = |listed: &Arc<ListedVersion>| std::fs::read_to_string(listed.version.entry_path()).unwrap();
        listed(rig).iter().map(read).eq(texts.iter().copied()) && listed(rig)[0].thumbnail.is_some()
    });
}

/// Waits until everything that was sent to the store is written, and returns how many versions `a.glsl` has.
fn final_version_count(rig: &mut Rig) -> usize {
    rig.settle();
    rig.session.history.finish();
    let store = Store::in_data_folder(&rig.path("data"));
    store.versions(&rig.path("a.glsl")).unwrap().count()
}

fn changes(rig: &Rig) -> Option<&Changes> {
    rig.session.history().strip()?.changes.as_ref()?.as_ref().ok()
}

fn diff(rig: &Rig) -> Vec<&str> {
    let lines = changes(rig).into_iter().flat_map(|changes| &changes.lines);
    lines.map(|line| line.text.as_str()).collect()
}

fn preview(rig: &mut Rig, index: usize) {
    let version = Arc::clone(&listed(rig)[index]);
    rig.execute(Command::History(HistoryCommand::Preview(version)));
    rig.wait_until(|rig| changes(rig).is_some());
}

fn type_text(rig: &mut Rig, text: &str) {
    rig.execute(Command::FollowEditor(EditorText {
        shader: rig.path("a.glsl"),
        unsaved: [(rig.path("a.glsl"), text.to_owned())].into(),
        include_folders: Vec::new(),
    }));
}

#[test]
fn the_opened_version_and_each_save_that_compiles_are_kept_with_their_pictures() {
    let mut rig = keeping(&[("a.glsl", &red(50))]);
    wait_for_versions(&mut rig, &[&red(50)]);
    rig.save("a.glsl", &showing("unknown, 0, 0"));
    rig.wait_until(|rig| rig.shader().error().is_some());
    rig.save("a.glsl", &red(200));
    wait_for_versions(&mut rig, &[&red(200), &red(50)]);
    for (listed, level) in listed(&rig).iter().zip([200, 50]) {
        let [red, ..] = listed.thumbnail.as_ref().unwrap()[(0, 0)].0;
        assert!(red.abs_diff(level) < 5, "{red}");
    }
    rig.session.current.reload();
    assert_eq!(final_version_count(&mut rig), 2);
}

#[test]
fn an_editors_text_is_kept_only_once_it_is_saved() {
    let mut rig = keeping(&[("a.glsl", &red(1))]);
    type_text(&mut rig, &red(2));
    type_text(&mut rig, &red(3));
    assert_eq!(rig.red(), 3);
    rig.save("a.glsl", &red(3));
    wait_for_versions(&mut rig, &[&red(3), &red(1)]);
}

#[test]
fn a_save_that_the_next_one_overtakes_is_kept_if_it_compiles() {
    let mut rig = keeping(&[("a.glsl", &red(1))]);
    wait_for_versions(&mut rig, &[&red(1)]);
    for text in [showing("unknown, 0, 0"), red(2)] {
        std::fs::write(rig.path("b.glsl"), text).unwrap();
        let options = LoadOptions::default();
        let (project, files) = Project::load_watched(&rig.path("b.glsl"), &options);
        let snapshot = Snapshot::take(&rig.path("b.glsl"), &options, &project.unwrap(), &files);
        rig.session.history.keep(Box::new(snapshot.unwrap()), false);
    }
    rig.save("b.glsl", &red(3));
    rig.execute(Command::OpenFile(rig.path("b.glsl")));
    wait_for_versions(&mut rig, &[&red(3), &red(2)]);
}

#[test]
fn without_a_history_nothing_is_written() {
    let mut rig = Rig::open(&red(1), Options::default());
    rig.execute(Command::History(HistoryCommand::ToggleStrip));
    assert_eq!(final_version_count(&mut rig), 0);
    assert!(!rig.path("data").exists());
}

#[test]
fn a_history_that_cannot_be_written_is_reported_and_costs_no_picture() {
    let mut rig = keeping(&[("a.glsl", &red(1)), ("data", "a file in the place of the folder")]);
    rig.wait_until(|rig| rig.notice().contains("cannot write the history in"));
    assert_eq!(rig.red(), 1);
    assert!(rig.session.shown_error().is_none());
}

#[test]
fn a_preview_shows_the_version_with_its_include_and_the_changes_since() {
    let entry = format!("#include \"level.glsl\"\n{}", showing("LEVEL, 0, 0"));
    let old_include = "// \u{1b}[31m\r\n#define LEVEL 10\r\n";
    let mut rig = keeping(&[("a.glsl", &entry), ("level.glsl", old_include)]);
    wait_for_versions(&mut rig, &[&entry]);
    rig.save("level.glsl", "#define LEVEL 12\n");
    wait_for_versions(&mut rig, &[&entry, &entry]);

    preview(&mut rig, 1);
    rig.wait_for_color([10, 0, 0]);
    let lines = diff(&rig);
    assert_eq!(
        [lines[0], lines[2], lines[3]],
        ["level.glsl:1", "- #define LEVEL 10", "+ #define LEVEL 12"]
    );
    assert!(!lines[1].contains('\u{1b}'), "{lines:?}");
    let [file] = &changes(&rig).unwrap().files[..] else {
        panic!("only the include has changed")
    };
    assert_eq!(file.path, rig.path("level.glsl").canonicalize().unwrap());
    assert_eq!(file.contents, old_include.as_bytes());

    // The diff follows unsaved text, even if that does not compile.
    type_text(&mut rig, "broken");
    rig.wait_until(|rig| diff(rig).contains(&"+ broken"));
    rig.execute(ShaderCommand::ToggleWipe);
    assert_eq!(rig.red(), 12);
    rig.execute(Command::History(HistoryCommand::ToggleStrip));
    assert!(rig.session.comparison().is_none());
    assert_eq!(final_version_count(&mut rig), 2);
}

#[test]
fn the_diff_of_shadertoy_json_is_that_of_its_tabs() {
    let document = |level: u8| {
        let pass = serde_json::json!({"type": "image", "name": "Image", "inputs": [], "code": red(level)});
        serde_json::json!({"info": {"name": "a"}, "renderpass": [pass]}).to_string()
    };
    let mut rig = keeping(&[("a.json", &document(1))]);
    wait_for_versions(&mut rig, &[&document(1)]);
    rig.save("a.json", &document(2));
    wait_for_versions(&mut rig, &[&document(2), &document(1)]);
    preview(&mut rig, 1);
    let removed = format!("- {}", red(1).trim_end());
    let added = format!("+ {}", red(2).trim_end());
    assert_eq!(diff(&rig), ["Image:1", &removed, &added]);
}
