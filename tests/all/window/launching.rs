//! Starting from the desktop: the Linux launcher, the user's folders, and errors with no terminal.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use super::display::Display;
use super::harness::*;
use crate::support::{Folder, Run, repository, wgsl};

/// A home folder whose name needs every kind of quoting in a desktop entry.
const HOME: &str = "ada's \"$home\"";

/// Gives `command` the home folder in `folder`, and a log of the window's widgets.
fn at_home<'a>(command: &'a mut Command, folder: &Folder) -> &'a mut Command {
    command
        .env("HOME", folder.path(HOME))
        .env("XDG_DATA_HOME", folder.path(HOME).join(".local/share"))
        .env_remove("XDG_CONFIG_HOME")
        .env("WINIT_X11_SCALE_FACTOR", "0.5")
        .env("RUST_LOG", "halfshade::widgets=trace")
}

/// Opens the window as a launcher does.
fn launch<'a>(folder: &'a Folder, files: &str) -> Viewer<'a> {
    Viewer::open_with(folder, &format!("--desktop {files}"), |command| {
        at_home(command, folder)
    })
}

/// Returns a command for another program, in the environment that halfshade gets in `folder`.
fn tool(folder: &Folder, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, value) in folder.command().get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    at_home(&mut command, folder).current_dir(folder.path(""));
    command
}

/// Lays out the launcher's part of a release archive in `archive`. The program is a script that runs the real one, and
/// leaves its process id in the file `pid` of the home folder.
fn unpack_archive(folder: &Folder) {
    let program = format!(
        "#!/bin/sh\necho $$ > \"$HOME/pid\"\nexec '{}' \"$@\"\n",
        env!("CARGO_BIN_EXE_halfshade")
    );
    folder.write("archive/halfshade", program);
    let mut files = vec![repository("assets/desktop/halfshade.png")];
    let listing = std::fs::read_dir(repository("packaging/linux")).unwrap();
    files.extend(listing.map(|entry| entry.unwrap().path()));
    Run::of(Command::new("cp").args(files).arg(folder.path("archive"))).succeeded();
}

/// Ends the process that the launcher has started, when it is dropped.
struct Launched<'a>(&'a Folder);

impl Drop for Launched<'_> {
    fn drop(&mut self) {
        if let Ok(id) = std::fs::read_to_string(self.0.path(HOME).join("pid")) {
            let _ = Command::new("kill").args(["-KILL", id.trim()]).status();
        }
    }
}

#[test]
fn the_installed_entry_is_valid_and_opens_shader_files() {
    let folder = Folder::new();
    unpack_archive(&folder);
    folder.write("--help me.wgsl", wgsl("return vec4f(0, 1, 0, 1);"));
    folder.write("a.frag", flat_shader(BLUE));
    Run::of(&mut tool(&folder, folder.path("archive/install.sh"))).succeeded();
    let entry = folder.path(HOME).join(".local/share/applications/halfshade.desktop");
    let validation = Run::of(tool(&folder, "desktop-file-validate").arg(&entry)).succeeded();
    assert_eq!(validation.stdout, "");
    let info = Run::of(tool(&folder, "gio").args(["info", "a.frag"])).succeeded();
    assert!(info.stdout.contains("content-type: text/x-glsl"), "{info:?}");

    let manager_home = Folder::new();
    let display = Display::start(&manager_home.path(""));
    let _launched = Launched(&folder);
    let mut open = tool(&folder, "gio");
    open.arg("open")
        .arg(folder.path("--help me.wgsl"))
        .env("DISPLAY", &display.name);
    // The window would keep a pipe open.
    assert!(
        open.stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .unwrap()
            .success()
    );
    let is_green = |window| display.pixels(window).is_some_and(|pixels| center(&pixels) == GREEN);
    let window = poll(|| display.windows().into_iter().find(|&window| is_green(window)));
    assert!(
        display
            .title(window.expect("no green window"))
            .starts_with("--help me.wgsl - ")
    );

    Run::of(tool(&folder, folder.path("archive/install.sh")).arg("--remove")).succeeded();
    let left = Run::of(tool(&folder, "find").arg(folder.path(HOME).join(".local")).args([
        "-name",
        "halfshade*",
        "-type",
        "f",
    ]));
    assert_eq!(left.succeeded().stdout, "");
}

#[test]
fn a_file_with_the_name_of_a_command_opens_and_captures_go_to_the_users_pictures() {
    let folder = Folder::new();
    folder.write("render", flat_shader(GREEN));
    folder.write(
        &format!("{HOME}/.config/user-dirs.dirs"),
        "XDG_PICTURES_DIR=\"$HOME/Bilder\"\n",
    );
    let viewer = launch(&folder, "render");
    viewer.wait_for_color(GREEN);
    let (path, image) = viewer.capture("F12");
    assert_eq!(
        Path::new(&path).parent().unwrap(),
        folder.path(HOME).join("Bilder/halfshade")
    );
    assert_eq!(center(&image), GREEN);

    // This user has configured no folder for documents.
    let _clipboard = super::pasting::copy(&viewer, &flat_shader(BLUE));
    viewer.press("ctrl+v");
    viewer.wait_for_color(BLUE);
    assert_eq!(folder.list(&format!("{HOME}/Documents/halfshade")), ["pasted.glsl"]);
}

#[test]
fn a_missing_or_binary_file_is_an_error_in_the_window() {
    let folder = Folder::new();
    let viewer = launch(&folder, "a.glsl");
    viewer.wait_for_error("a.glsl: there is no such file");
    folder.write("a.glsl", [0, 1, 2, 3]);
    viewer.wait_for_error("it is a binary file");
    folder.write("a.glsl", flat_shader(GREEN));
    viewer.wait_for_color(GREEN);
    viewer.wait_for_no_error();
}

#[test]
fn a_failed_capture_is_an_error_in_the_window() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN));
    folder.write(&format!("{HOME}/Pictures"), "a file, where a folder should be");
    let viewer = launch(&folder, "a.glsl");
    viewer.wait_for_color(GREEN);
    viewer.press("F12");
    // The notice goes away by itself, so any layout in the log counts.
    let is_notice =
        |line: &str| line.starts_with("TRACE") && line.contains("cannot write") && line.contains("Pictures");
    viewer.wait_until("the error over the picture", || viewer.stderr().lines().any(is_notice));
}

#[test]
fn with_no_window_the_error_goes_to_a_message_box() {
    let folder = Folder::new();
    folder.write("script", "#!/bin/sh\nprintf '%s\\n' \"$@\" > shown\n");
    // Another process writes the executable, so that no fork of this one has it open.
    Run::of(tool(&folder, "install").args(["script", "zenity"])).succeeded();
    Run::of(folder.command().arg("--desktop").env("PATH", folder.path(""))).failed(1, "there is no display");
    let shown = folder.read("shown");
    assert!(
        shown.contains("--error\n") && shown.contains("cannot open a window"),
        "{shown}"
    );
}
