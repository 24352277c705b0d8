//! The window. Nothing here knows a shader language.
//!
//! `app` routes events between the two halves. `window` has everything that needs a display, and turns input into
//! [`command::Command`]s. `session` has everything that does not: it runs the commands, and owns the `open_shader` with
//! its `builder` and its `render_thread`, the `playlist` and the `capture`s. The event thread never waits for the GPU
//! or for a compiler. Other threads do that, and report through an [`event_sender::EventSender`].
//!
//! Start with the diagrams in ARCHITECTURE.md, and then read `open_shader`.

mod active_shader;
mod app;
mod builder;
mod capture;
mod command;
mod comparison;
mod editor;
mod editor_link;
mod event_sender;
#[cfg(target_os = "macos")]
mod finder;
mod fonts;
mod gpu_recovery;
mod history;
mod jobs;
mod keep_awake;
mod new_files;
mod open_shader;
mod options;
mod pasting;
mod playlist;
mod remote;
mod render_thread;
mod session;
mod start_screen;
mod studio;
mod tempo;
mod theme;
mod timers;
mod timings;
mod watcher;
mod window;
mod working_folder;

use std::time::Instant;

use winit::event_loop::EventLoop;

use self::app::{App, Event};
pub use self::capture::RecordingFormat;
use self::command::Command;
use self::event_sender::EventSender;
pub use self::options::Options;
pub use self::playlist::{load_transition, shaders_in};
pub use self::start_screen::{THUMBNAIL_WORKER_ARGUMENT, run_thumbnail_worker};
pub use self::window::describe_presentation;
use crate::diagnostic::{Error, Result};
use crate::interrupt;

/// Opens the window, and returns when it has closed and its captures are written. A driver may still be compiling on
/// another thread then, so end the process with [`interrupt::exit_with`].
pub fn run(options: Options) -> Result<()> {
    let launched_at = Instant::now();
    let Ok(event_loop) = EventLoop::with_user_event().build() else {
        let message = "cannot open a window: there is no display; `halfshade render SHADER -o out.png` needs none";
        return Err(Error::new(message));
    };
    let events = EventSender::to_event_loop(&event_loop);
    if options.follows_editor {
        editor_link::follow(events.wrapping(Event::Command));
    }
    #[cfg(target_os = "macos")]
    if options.opens_finder_files {
        finder::open_files_with(events.wrapping(Event::Command));
    }
    interrupt::survive_file_size_limit();
    quit_on_interrupt(events.wrapping(Event::Command));

    let mut app = App::new(options, events, launched_at);
    if let Err(cause) = event_loop.run_app(&mut app) {
        return Err(Error::new(format!("the connection to the display broke: {cause}")));
    }
    app.into_outcome()
}

/// The first Ctrl+C or request to terminate quits, which waits for the captures that are being written. A second one
/// ends the process at once.
fn quit_on_interrupt(commands: EventSender<Command>) {
    let mut was_interrupted = false;
    let _ = ctrlc::set_handler(move || {
        if was_interrupted {
            interrupt::exit_now(|| ());
        }
        was_interrupted = true;
        commands.send(Command::Quit);
    });
}
