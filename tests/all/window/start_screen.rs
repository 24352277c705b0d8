//! The start screen: Ctrl+N, Ctrl+O, thumbnails and their worker processes, recent files and the file dialog.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use super::harness::*;
use crate::support::{Folder, Run, glsl, repository};

/// The colour of the start screen's top bar.
const BAR_COLOR: [u8; 3] = [22, 24, 29];

/// Opens a window of 640x480 that logs its widgets. It finds no programs but those that the test puts in `folder`.
fn open<'a>(folder: &'a Folder, arguments: &str) -> Viewer<'a> {
    Viewer::open_with(folder, &format!("{arguments} --size 640x480 --paused"), |command| {
        command
            .env("RUST_LOG", "halfshade::widgets=trace")
            .env("PATH", folder.path(""))
    })
}

/// Presses Ctrl+O, and goes to the Folder page, which has no built-in shader to render.
fn show_folder_page(viewer: &Viewer) {
    viewer.press("ctrl+o Tab Tab");
    viewer.find("Go to: Parent folder");
}

/// Waits until the thumbnail of the tile with this label has about this colour, which JPEG does not keep exactly.
#[track_caller]
fn wait_for_thumbnail(viewer: &Viewer, label: &str, color: [u8; 3]) {
    viewer.wait_for_pixels(&format!("{color:?} in {label}"), |pixels| {
        let [left, top, ..] = viewer.find(label);
        let found = pixels[(left as u32 + 40, top as u32 + 30)].0;
        found.iter().zip(color).all(|(a, b)| a.abs_diff(b) < 8)
    });
}

fn wait_until_closed(viewer: &Viewer) {
    viewer.wait_until("the start screen to close", || !viewer.has("Search"));
}

/// Returns a shader that makes halfshade run ffmpeg on `video`.
fn video_shader(video: &str) -> String {
    format!("#iChannel0 \"{video}\"\n{}", glsl("O = texture(iChannel0, P);"))
}

/// Returns the fields of a running process's status that follow its name, or None if it has ended.
fn process_status(id: &str) -> Option<Vec<String>> {
    let status = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let (_, fields) = status.rsplit_once(") ")?;
    let is_zombie = fields.starts_with('Z');
    (!is_zombie).then(|| fields.split(' ').map(String::from).collect())
}

fn niceness(id: &str) -> i32 {
    process_status(id).unwrap()[16].parse().unwrap()
}

#[test]
fn ctrl_n_and_enter_create_a_shader_that_is_a_recent_file_after_a_restart() {
    let folder = Folder::new();
    folder.write("old/a.glsl", flat_shader(RED));
    let viewer = open(&folder, "old/a.glsl");
    assert_eq!(viewer.capture_path("ctrl+n Return"), "shader.glsl");
    viewer.wait_for_title("shader.glsl - ");
    let starter = std::fs::read_to_string(repository("shaders/starters/plain.glsl")).unwrap();
    assert_eq!(folder.read("shader.glsl"), starter);
    assert_eq!(viewer.capture_path("ctrl+n Right Right Return"), "shader.wgsl");
    viewer.wait_for_title("shader.wgsl - ");
    let list = folder.data_path("recent.json");
    viewer.wait_until("the list to be written", || {
        std::fs::read_to_string(&list).is_ok_and(|text| text.contains("shader.wgsl"))
    });
    drop(viewer);

    folder.write("b.glsl", flat_shader(BLUE));
    let viewer = open(&folder, "b.glsl");
    viewer.press("ctrl+o");
    let names = ["b.glsl", "shader.wgsl", "shader.glsl", "a.glsl"];
    assert!(names.map(|name| viewer.find(&format!("Recent: {name}"))).is_sorted());
    viewer.xdotool("type --args 1 A.GL key Return");
    viewer.wait_for_title("a.glsl - ");
    wait_until_closed(&viewer);
}

#[test]
fn the_showcase_offers_new_and_open_and_the_mouse_alone_opens_a_tutorial_step() {
    let folder = Folder::new();
    let viewer = open(&folder, "");
    viewer.click("Open");
    viewer.click("Close");
    viewer.click("New shader");
    viewer.click("Tutorial: Step 1");
    viewer.wait_for_title("tutorial-1-pixels.glsl - ");
    wait_until_closed(&viewer);
    viewer.wait_until("the buttons to go", || !viewer.has("New shader"));

    viewer.press("ctrl+n");
    viewer.click("Tutorial: Step 1");
    wait_until_closed(&viewer);
    assert_eq!(folder.list(""), ["tutorial-1-pixels.glsl"]);

    viewer.press("ctrl+o");
    viewer.click("Gallery");
    viewer.click("Gallery: first-light");
    viewer.wait_for_title("gallery:first-light - ");
    assert_eq!(folder.list(""), ["tutorial-1-pixels.glsl"]);
}

#[test]
fn typing_never_reaches_the_shader() {
    let folder = Folder::new();
    let toggles = [b'A', b'B', 40, 27].map(|code| format!("texelFetch(iChannel0, ivec2({code}, 2), 0).x"));
    let shader = numbers_shader(&toggles.each_ref().map(String::as_str));
    folder.write("a.glsl", format!("#iChannel0 \"keyboard\"\n{shader}"));
    let viewer = open(&folder, "a.glsl --fps 10");
    viewer.press("ctrl+p");
    viewer.expect_numbers([0, 0, 0, 0]);
    viewer.press("ctrl+o a Down a a");
    viewer.find("Nothing on this page matches");
    viewer.press("Escape");
    wait_until_closed(&viewer);
    viewer.press("b");
    viewer.expect_numbers([0, 1, 0, 0]);
}

#[test]
fn thumbnails_and_failures_are_cached_until_a_file_that_they_read_changes() {
    let folder = Folder::new();
    folder
        .write("a.glsl", format!("#include \"lib/color.h\"\n{}", glsl("O = COLOR;")))
        .write("lib/color.h", "#define COLOR vec4(1, 0, 0, 1)")
        .write("lib/green.glsl", flat_shader(GREEN))
        .write("crash.glsl", video_shader("a.mkv"))
        .write("a.mkv", "a video")
        .write("typo.glsl", glsl("O = colour;"));
    // This ffmpeg kills the worker that runs it, as a crash in a driver would.
    folder.mock_ffmpeg("echo >> \"$0.runs\"; kill -9 $PPID", "cat");
    let viewer = open(&folder, "gallery:first-light");
    let expect_page = |color| {
        show_folder_page(&viewer);
        wait_for_thumbnail(&viewer, "Folder: a.glsl", color);
        viewer.press("Down Right");
        viewer.find("No preview: the process that rendered it crashed");
        viewer.press("Right");
        viewer.find("No preview: there is no variable `colour` (typo.glsl:1)");
    };
    expect_page(RED);
    viewer.press("Escape");
    wait_until_closed(&viewer);

    folder.write("lib/color.h", "#define COLOR vec4(0, 0, 1, 1.0)");
    let runs = folder.read("ffmpeg.runs");
    expect_page(BLUE);
    assert_eq!(folder.read("ffmpeg.runs"), runs);
    let cache = folder.cache_home().join("halfshade/thumbnails");
    assert_eq!(std::fs::metadata(cache).unwrap().permissions().mode() & 0o777, 0o700);

    viewer.click("Go to: lib");
    wait_for_thumbnail(&viewer, "Folder: green.glsl", GREEN);
    viewer.click("Folder: green.glsl");
    viewer.wait_for_title("green.glsl - ");
}

#[test]
fn a_worker_that_hangs_holds_nothing_up_and_ends_with_the_screen_or_the_window() {
    let folder = Folder::new();
    folder
        .write("a-hang.glsl", video_shader("a.mkv"))
        .write("a.mkv", "a video")
        .write("b.glsl", flat_shader(GREEN));
    // This ffmpeg never produces output, and exits only when the worker that started it does.
    folder.mock_ffmpeg(
        "echo $PPID > \"$0.parent\"; while kill -0 $PPID; do sleep 0.2; done",
        "cat",
    );
    let viewer = open(&folder, "b.glsl");
    let id_file = folder.path("ffmpeg.parent");
    let start_hanging_worker = || {
        let _ = std::fs::remove_file(&id_file);
        show_folder_page(&viewer);
        viewer.wait("the worker to hang", || {
            Some(std::fs::read_to_string(&id_file).ok()?.strip_suffix('\n')?.to_owned())
        })
    };
    let wait_for_end = |worker: &str| poll(|| process_status(worker).is_none().then_some(())).unwrap();

    let worker = start_hanging_worker();
    assert_eq!(niceness(&worker), (niceness("self") + 10).min(19));
    wait_for_thumbnail(&viewer, "Folder: b.glsl", GREEN);
    viewer.press("Escape");
    wait_for_end(&worker);

    // On a busy machine, the first hang may have timed out, and would be remembered.
    folder.write("a-hang.glsl", video_shader("./a.mkv"));
    let worker = start_hanging_worker();
    viewer.signal("KILL");
    wait_for_end(&worker);
}

/// Writes a program named zenity into `folder`, which answers every dialog with `choice`.
fn mock_zenity(folder: &Folder, choice: &Path) {
    // A child process writes the script. Running a file fails while any fork of this process has it open for writing.
    let script = r#"printf '#!/bin/sh\necho "%s"\n' "$0" > zenity; chmod +x zenity"#;
    let mut shell = Command::new("sh");
    Run::of(shell.args(["-c", script]).arg(choice).current_dir(folder.path(""))).succeeded();
}

#[test]
fn the_file_dialog_chooses_a_folder_or_a_file_and_its_absence_is_explained() {
    let folder = Folder::new();
    folder
        .write("a.glsl", flat_shader(RED))
        .write("far/away/b.glsl", flat_shader(BLUE));
    let viewer = open(&folder, "a.glsl");
    show_folder_page(&viewer);
    viewer.click("Open file...");
    viewer.find("This system has no file dialog");

    mock_zenity(&folder, &folder.path("far/away"));
    viewer.press("ctrl+d");
    viewer.find("Folder: b.glsl");
    mock_zenity(&folder, &folder.path("far/away/b.glsl"));
    viewer.press("ctrl+shift+o");
    viewer.wait_for_color(BLUE);
}

#[test]
fn in_a_show_only_the_control_window_has_the_start_screen() {
    let folder = Folder::new();
    folder
        .write("a.glsl", flat_shader(GREEN))
        .write("b.glsl", flat_shader(BLUE));
    let mut viewer = Viewer::open_with(&folder, "a.glsl --show --size 160x90 --fps 10", |command| {
        command.env("RUST_LOG", "halfshade::widgets=trace")
    });
    let show_window = viewer.window;
    viewer.wait_for_color(GREEN);
    viewer.xdotool("windowmove WINDOW 0 480");
    viewer.press("ctrl+o");
    viewer.window = viewer.wait("the control window", || {
        let windows = viewer.display.windows();
        windows.into_iter().find(|&window| window != show_window)
    });
    viewer.resize(700, 400);
    viewer.wait_for_pixels("the start screen", |pixels| {
        pixels.width() == 700 && pixels[(3, 3)].0 == BAR_COLOR
    });
    let show_is_all = |color| {
        let show = viewer.display.pixels(show_window);
        show.is_some_and(|pixels| pixels.pixels().all(|pixel| pixel.0 == color))
    };
    viewer.find("Folder: b.glsl");
    viewer.wait_until("a show with nothing but the shader", || show_is_all(GREEN));
    viewer.click("Folder: b.glsl");
    viewer.wait_until("the next shader", || show_is_all(BLUE));
}
