//! Opens the window for a user who has no terminal, from one of the launchers in `packaging/`.
//!
//! Such a start has files and no options, and nobody reads its standard error. So it bypasses the argument parser,
//! saves into the user's own folders, and leaves errors to the window, or else shows them in a message box.

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use clap::Parser;

use super::arguments::Arguments;
use crate::diagnostic::{Error, Result, printable};
use crate::{interrupt, terminal, user_folders, viewer};

/// The first argument that the Linux and Windows launchers pass. Every argument after it is a file.
const ARGUMENT: &str = "--desktop";

/// A start from the desktop.
#[derive(Debug, PartialEq)]
pub struct Launch {
    files: Vec<PathBuf>,
    /// Whether the program is the macOS app, which gets its files as events and not as arguments.
    is_app: bool,
}

impl Launch {
    /// Returns the launch that the process's arguments describe, or None for a start from the command line.
    pub fn detect() -> Option<Self> {
        Self::from_arguments(&std::env::args_os().collect::<Vec<_>>())
    }

    fn from_arguments(arguments: &[OsString]) -> Option<Self> {
        let (program, arguments) = arguments.split_first()?;
        if let Some((first, files)) = arguments.split_first()
            && first == ARGUMENT
        {
            // An absolute path cannot be taken for `gallery:NAME`, nor for an option of another program.
            let to_absolute = |file: &OsString| std::path::absolute(file).ok();
            return Some(Self {
                files: files.iter().filter_map(to_absolute).collect(),
                is_app: false,
            });
        }
        let is_in_app = Path::new(program).parent()?.ends_with("Contents/MacOS");
        // Finder may pass the process's serial number on an app's first start.
        let is_serial_number = |argument: &OsString| argument.as_encoded_bytes().starts_with(b"-psn_");
        (is_in_app && arguments.iter().all(is_serial_number)).then_some(Self {
            files: Vec::new(),
            is_app: true,
        })
    }

    /// Runs the window until the user quits, and then ends the process.
    pub(super) fn run(self) -> ! {
        let open_window = AssertUnwindSafe(|| viewer::run(self.viewer_options()?));
        let outcome = panic::catch_unwind(open_window).unwrap_or_else(|payload| {
            let formatted = payload.downcast_ref::<String>().map(String::as_str);
            let details = formatted
                .or(payload.downcast_ref::<&str>().copied())
                .unwrap_or_default();
            Err(Error::new(format!("halfshade has a bug; please report it: {details}")))
        });
        let Err(error) = outcome else { interrupt::exit_with(0) };
        terminal::print_notice(&error);
        show_message_box(&error);
        interrupt::exit_with(1)
    }

    /// Returns the window's default options, with the files and the user's folders. The files are not checked, because
    /// the window itself shows why it cannot read one.
    fn viewer_options(&self) -> Result<viewer::Options> {
        let defaults = Arguments::parse_from(["halfshade"]).view;
        let mut options = defaults.into_viewer_options()?;
        let mut shaders = Vec::new();
        for file in &self.files {
            shaders.extend(viewer::shaders_in(file).unwrap_or_else(|_| vec![file.clone()]));
        }
        if !shaders.is_empty() {
            options.shaders = shaders;
            options.shows_welcome = false;
        }
        options.shots = user_folders::pictures().unwrap_or_default();
        options.new_files = user_folders::documents().unwrap_or_default();
        options.opens_finder_files = self.is_app;
        Ok(options)
    }
}

/// Shows `error` in the system's message box, and waits until the user closes that. On Linux, this needs `zenity`.
fn show_message_box(error: &Error) {
    let lines: Vec<_> = error.to_string().lines().map(printable).collect();
    rfd::MessageDialog::new()
        .set_level(rfd::MessageLevel::Error)
        .set_title("halfshade")
        .set_description(lines.join("\n"))
        .show();
}

#[cfg(test)]
mod tests {
    use super::*;

    const APP: &str = "/Applications/halfshade.app/Contents/MacOS/halfshade";

    fn detect(arguments: &[&str]) -> Option<Launch> {
        Launch::from_arguments(&arguments.iter().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn every_argument_of_a_launcher_is_a_file() {
        let names = ["render", "--help", "-h", "--", "--desktop", "gallery-fog"];
        let launch = detect(&[&["halfshade", ARGUMENT], &names[..]].concat()).unwrap();
        let here = std::env::current_dir().unwrap();
        assert_eq!(launch.files, names.map(|name| here.join(name)));
    }

    #[test]
    fn the_app_is_a_launch_unless_it_is_given_a_command() {
        for arguments in [&[APP][..], &[APP, "-psn_0_1234"]] {
            assert!(detect(arguments).is_some_and(|launch| launch.is_app && launch.files.is_empty()));
        }
        for arguments in [
            &[APP, "doctor"][..],
            &["halfshade"],
            &["halfshade", "a.glsl", ARGUMENT],
            &[],
        ] {
            assert_eq!(detect(arguments), None);
        }
    }
}
