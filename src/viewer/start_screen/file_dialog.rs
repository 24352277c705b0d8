//! Shows the system's dialog for choosing a file or a folder, and waits for it on another thread.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rfd::{AsyncFileDialog, FileHandle};

use crate::threads;
use crate::viewer::event_sender::EventSender;
use crate::viewer::playlist::SHADER_EXTENSIONS;

pub const UNAVAILABLE_MESSAGE: &str = "This system has no file dialog; install xdg-desktop-portal or zenity. \
    The Folder page can go to any folder, and you can drop a file on the window.";

/// Whether dialogs come from a desktop portal or from zenity, neither of which has to be installed.
const DIALOG_IS_OPTIONAL: bool = cfg!(not(any(windows, target_os = "macos")));
/// The least time in which a person can see a dialog and cancel it.
const MIN_TIME_TO_CANCEL: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DialogKind {
    File,
    Folder,
}

pub enum DialogOutcome {
    File(PathBuf),
    Folder(PathBuf),
    Cancelled,
    Unavailable,
}

/// Opens a dialog that starts in `folder`, and returns at once. macOS needs this call to come from the event thread.
pub fn open(kind: DialogKind, folder: Option<&Path>, events: EventSender<DialogOutcome>) {
    let mut dialog = AsyncFileDialog::new();
    if let Some(folder) = folder {
        dialog = dialog.set_directory(folder);
    }
    match kind {
        DialogKind::File => {
            dialog = dialog.set_title("Open a shader");
            dialog = dialog.add_filter("Shaders", &SHADER_EXTENSIONS);
            // macOS merges all filters into one list of types, which has no wildcard.
            if !cfg!(target_os = "macos") {
                dialog = dialog.add_filter("All files", &["*"]);
            }
            report_when_closed(dialog.pick_file(), DialogOutcome::File, events);
        }
        DialogKind::Folder => {
            dialog = dialog.set_title("Choose a folder of shaders");
            report_when_closed(dialog.pick_folder(), DialogOutcome::Folder, events);
        }
    }
}

fn report_when_closed(
    dialog: impl Future<Output = Option<FileHandle>> + Send + 'static,
    chosen: fn(PathBuf) -> DialogOutcome,
    events: EventSender<DialogOutcome>,
) {
    threads::spawn("file dialog", move || {
        let start = Instant::now();
        let outcome = match pollster::block_on(dialog) {
            Some(file) => chosen(file.path().to_owned()),
            None if was_never_shown(start.elapsed()) => DialogOutcome::Unavailable,
            None => DialogOutcome::Cancelled,
        };
        events.send(outcome);
    });
}

/// Returns whether a dialog that gave no path after `duration` was never shown. rfd reports that as a cancellation.
fn was_never_shown(duration: Duration) -> bool {
    DIALOG_IS_OPTIONAL && (duration < MIN_TIME_TO_CANCEL || !(has_session_bus() || has_zenity()))
}

/// Returns whether there may be a D-Bus session, without which there is no desktop portal.
fn has_session_bus() -> bool {
    let Ok(address) = std::env::var("DBUS_SESSION_BUS_ADDRESS") else {
        return std::env::var_os("XDG_RUNTIME_DIR").is_some_and(|folder| Path::new(&folder).join("bus").exists());
    };
    match address.strip_prefix("unix:path=") {
        Some(rest) => rest
            .split([',', ';'])
            .next()
            .is_some_and(|socket| Path::new(socket).exists()),
        None => true,
    }
}

fn has_zenity() -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join("zenity").is_file())
}
