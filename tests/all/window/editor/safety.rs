//! No text is lost to a crash, to another editor, or to a file that cannot be written.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use super::{BLUE_SHADER, edit};
use crate::support::Folder;
use crate::window::harness::*;
use crate::window::widgets::open_logged;

/// Returns the text of each version that the editor has set aside.
fn replaced_versions(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.data_path("unsaved/replaced")).into_iter().flatten();
    entries
        .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap())
        .collect()
}

#[test]
fn unsaved_text_comes_back_after_a_kill_and_after_quitting() {
    let folder = Folder::new();
    folder.write("a.glsl", BLUE_SHADER);
    let viewer = edit(&folder);
    viewer.press("Down End");
    viewer.type_text("\nO.g = 1.; // killed");
    viewer.wait_for_line("3: O.g = 1.; // killed");
    viewer.signal("KILL");
    viewer.wait_for_exit();

    let viewer = open_logged(&folder, "a.glsl --paused");
    viewer.wait_for_line("3: O.g = 1.; // killed");
    viewer.wait_for_viewport_color([0, 255, 255]);
    viewer.click("Code");
    viewer.press("ctrl+End slash slash q ctrl+q");
    viewer.wait_for_exit().succeeded();
    assert_eq!(folder.read("a.glsl"), BLUE_SHADER);

    let viewer = open_logged(&folder, "a.glsl --paused");
    viewer.find("a.glsl*");
    viewer.press("ctrl+s");
    viewer.wait_for_file(
        "a.glsl",
        &(BLUE_SHADER.replace("\n}", "\n    O.g = 1.; // killed\n}") + "//q"),
    );
    viewer.wait_until("the draft to go", || {
        fs::read_dir(folder.data_path("unsaved")).unwrap().count() == 0
    });
}

/// Each round types and saves without a pause, and is killed at another moment. The file is large, so that much of the
/// time goes to writing it.
#[test]
fn a_kill_while_saving_leaves_a_whole_file_and_all_text_that_was_shown() {
    let folder = Folder::new();
    let rest = format!(
        "\n{}{BLUE_SHADER}",
        "// Padding, which makes a save take longer.\n".repeat(5000)
    );
    folder.write("a.glsl", format!("//{rest}"));
    let mut shown = String::from("//");
    for round in 0..4 {
        let viewer = edit(&folder);
        viewer.wait_for_line(&format!("1: {shown}"));
        viewer.press("ctrl+Home End 0 ctrl+s");
        viewer.wait_until("a save", || folder.read("a.glsl").starts_with(&format!("{shown}0")));
        std::thread::scope(|scope| {
            scope.spawn(|| viewer.press("--delay 1 --repeat 20 0 ctrl+s"));
            std::thread::sleep(Duration::from_millis(15 + 20 * round));
            viewer.signal("KILL");
        });
        shown = viewer.label_starting_with("1: ")["1: ".len()..].to_owned();
        assert!(!viewer.has("Keep mine"), "a save of our own is no conflict");
        viewer.wait_for_exit();

        let saved = folder.read("a.glsl");
        assert!(saved["//".len()..].trim_start_matches('0') == rest, "the file is torn");
    }
    edit(&folder).wait_for_line(&format!("1: {shown}"));
}

#[test]
fn a_save_from_outside_is_followed_and_under_unsaved_text_the_user_chooses() {
    let folder = Folder::new();
    folder.write("a.glsl", BLUE_SHADER);
    let viewer = edit(&folder);
    let theirs = |number: u32| format!("// theirs {number}\n{BLUE_SHADER}");
    folder.write("a.glsl", theirs(1));
    viewer.wait_for_line("1: // theirs 1");

    viewer.press("ctrl+End slash slash m");
    viewer.wait_for_line("5: //m");
    folder.write("a.glsl", theirs(2));
    viewer.press("ctrl+s");
    viewer.wait_for_notice("another program has changed it");
    assert_eq!(folder.read("a.glsl"), theirs(2));
    viewer.click("Keep mine");
    viewer.wait_for_file("a.glsl", &(theirs(1) + "//m"));
    assert_eq!(replaced_versions(&folder), [theirs(2)]);

    viewer.press("n");
    viewer.wait_for_line("5: //mn");
    folder.write("a.glsl", theirs(3));
    viewer.click("Use theirs");
    viewer.wait_for_line("1: // theirs 3");
    assert!(replaced_versions(&folder).contains(&(theirs(1) + "//mn")));
}

#[test]
fn a_read_only_file_is_a_clear_error_and_the_text_can_be_saved_under_another_name() {
    let folder = Folder::new();
    folder.write("a.glsl", BLUE_SHADER.replace('\n', "\r\n"));
    fs::set_permissions(folder.path("a.glsl"), fs::Permissions::from_mode(0o444)).unwrap();
    let viewer = edit(&folder);
    viewer.press("slash slash Return ctrl+s");
    viewer.wait_for_notice("a.glsl: it is read-only");
    viewer.find("cannot write");
    viewer.press("ctrl+shift+s");
    viewer.type_text("b\n");
    viewer.wait_for_file("b.glsl", &format!("//\n{BLUE_SHADER}").replace('\n', "\r\n"));
    viewer.wait_until("the new file to open", || viewer.title().starts_with("b.glsl"));
}

/// A limit on the size of files stands in for a full disk. It stops the draft as well as the save.
#[test]
fn a_full_disk_keeps_the_file_and_the_text_and_holds_up_quitting_once() {
    let folder = Folder::new();
    let shader = format!("//\n{BLUE_SHADER}{}", "// Padding.\n".repeat(90_000));
    folder.write("a.glsl", &shader);
    let viewer = edit(&folder);
    viewer.wait_for_viewport_color(BLUE);
    viewer.limit_file_size(1 << 20);
    viewer.press("End x ctrl+s");
    viewer.wait_for_notice("error: cannot write");
    viewer.wait_for_line("1: //x");
    assert!(folder.read("a.glsl") == shader && folder.list("") == ["a.glsl"]);
    viewer.press("ctrl+q");
    viewer.wait_for_notice("quit again to lose it");
    viewer.press("ctrl+q");
    viewer.wait_for_exit().succeeded();
}
