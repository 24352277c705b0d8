//! MIDI input from a JACK server with the dummy driver, and from a raw device file.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::display::Process;
use super::harness::*;
use crate::support::{Folder, Run, repository};

const SERVER_VARIABLE: &str = "JACK_DEFAULT_SERVER";

/// Returns a JACK server name that is unique to this test.
fn server_name(folder: &Folder) -> String {
    format!("halfshade{}", folder.path("").file_name().unwrap().display())
}

/// Makes the calling test the only one that uses JACK. The name of a client's socket does not include the server's
/// name, so two clients of one name that open at the same moment take each other's socket, and hang.
fn lock_jack() -> MutexGuard<'static, ()> {
    static JACK: Mutex<()> = Mutex::new(());
    JACK.lock().unwrap_or_else(PoisonError::into_inner)
}

struct JackServer(Process);

impl JackServer {
    fn start(name: &str) -> Self {
        let mut jackd = Command::new("jackd");
        jackd.args(["--name", name, "--no-realtime", "-d", "dummy", "--period", "1024"]);
        let server = jackd
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("these tests need jackd");
        let server = Self(Process(server));
        Run::of(Command::new("jack_wait").args(["--server", name, "--wait", "--timeout", "90"])).succeeded();
        server
    }
}

/// Stops the server with SIGTERM. After SIGKILL, it would keep one of JACK's eight server slots on the machine.
impl Drop for JackServer {
    fn drop(&mut self) {
        self.0.signal("TERM");
        let _ = self.0.0.wait();
    }
}

struct Controller(Process);

impl Controller {
    fn plug_in(viewer: &Viewer, name: &str) -> Self {
        let count = || {
            viewer
                .stderr()
                .matches(&format!("listening to MIDI from {name}:out"))
                .count()
        };
        let before = count();
        let mut python = Command::new("/usr/bin/python3");
        python
            .arg(repository("tests/all/window/controller.py"))
            .arg(name)
            .env(SERVER_VARIABLE, server_name(viewer.folder));
        let controller = Self(Process(python.stdin(Stdio::piped()).spawn().unwrap()));
        viewer.wait_until("the controller to connect", || count() > before);
        controller
    }

    /// Sends `messages` repeatedly until `has_arrived`, because on a busy machine JACK drops a late client's events.
    #[track_caller]
    fn send_until(&self, viewer: &Viewer, messages: &[&str], has_arrived: impl Fn() -> bool) {
        viewer.wait_until(&format!("{messages:?} to arrive"), || {
            for hex in messages {
                writeln!(self.0.0.stdin.as_ref().unwrap(), "{hex}").unwrap();
            }
            has_arrived()
        });
    }

    fn unplug(mut self, viewer: &Viewer) {
        let count = || viewer.stderr().matches("waiting for a MIDI").count();
        let before = count();
        self.0.0.wait().unwrap();
        viewer.wait_until("the controller to disconnect", || count() > before);
    }
}

fn open<'a>(folder: &'a Folder, options: &str) -> Viewer<'a> {
    let viewer = Viewer::open_with(folder, &format!("a.glsl --fps 10 {options}"), |command| {
        command
            .env(SERVER_VARIABLE, server_name(folder))
            .env("RUST_LOG", "halfshade::widgets=trace")
    });
    viewer.wait_for_notice("waiting for a MIDI");
    viewer
}

#[test]
fn bindings_in_comments_work_and_survive_a_controller_reconnect_and_a_server_restart() {
    let _jack = lock_jack();
    let folder = Folder::new();
    let parameters = "#define GAIN 0. // [0, 254] cc 21\n#define FAR 1. // [1, 10000] cc 21 channel 2
        const vec3 TINT = vec3(0); // [color] cc 30\nconst bool FLASH = false; // [false, true] note 36\n";
    folder.write(
        "a.glsl",
        format!("{parameters}{}", numbers_shader(&["GAIN", "FAR", "TINT.b", "FLASH"])),
    );
    let viewer = open(&folder, "--show --size 160x90 --midi-port Knobs");
    viewer.expect_numbers([0, 1, 0, 0]);
    let server = JackServer::start(&server_name(&folder));
    let controller = Controller::plug_in(&viewer, "knobs");
    controller.send_until(&viewer, &["b0 15 0a", "b0 20 7f", "99 24 40"], || {
        viewer.numbers() == [20, 1, 1, 1]
    });
    controller.unplug(&viewer);

    let controller = Controller::plug_in(&viewer, "knobs");
    controller.send_until(&viewer, &["b1 15 7f", "89 24 00"], || {
        viewer.numbers() == [254, 10000, 1, 0]
    });
    controller.unplug(&viewer);

    drop(server);
    let _server = JackServer::start(&server_name(&folder));
    let controller = Controller::plug_in(&viewer, "knobs");
    controller.send_until(&viewer, &["b1 15 40"], || viewer.numbers() == [128, 103, 1, 0]);
    controller.unplug(&viewer);
    viewer.press("ctrl+q");
    viewer.wait_for_exit().succeeded();
}

#[test]
fn a_clicked_slider_learns_a_knob_and_write_saves_it() {
    let _jack = lock_jack();
    let folder = Folder::new();
    let shader = |line| {
        format!(
            "#define GAIN {line} of blue\n{}",
            crate::support::glsl("O = vec4(0, 1. - GAIN, GAIN, 1);")
        )
    };
    folder.write("a.glsl", shader("0. // [0, 1] cc 3"));
    let _server = JackServer::start(&server_name(&folder));
    let viewer = open(&folder, "--studio --size 640x360 --midi-port knobs");
    viewer.wait_for_viewport_color(GREEN);
    let controller = Controller::plug_in(&viewer, "knobs");
    viewer.find("cc 3");
    viewer.click("GAIN slider");
    viewer.find("turn a knob");
    controller.send_until(&viewer, &["b2 4a 7f"], || viewer.has("cc 74 ch 3"));
    viewer.wait_for_viewport_color(BLUE);
    viewer.click("Write");
    viewer.wait_until("the knob in the file", || {
        folder.read("a.glsl") == shader("1.0 // [0, 1] cc 74 channel 3")
    });
    controller.unplug(&viewer);
}

#[test]
fn raw_device_bytes_move_knobs_and_the_beat_each_time_the_device_is_opened() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        format!(
            "#define GAIN 0 // [0, 127] cc 1\n{}",
            numbers_shader(&["GAIN", "iBeat > 4000."])
        ),
    );
    Run::of(Command::new("mkfifo").arg(folder.path("cable"))).succeeded();
    let viewer = open(&folder, "--show --size 160x90 --midi-port cable");
    viewer.expect_numbers([0, 0]);
    folder.write("cable", [0xb0, 1, 5, 1, 6]);
    viewer.expect_numbers([6, 0]);
    // The largest Song Position Pointer, Continue, and a clock tick in the middle of a Control Change.
    folder.write("cable", [0xf2, 127, 127, 0xfb, 0xb0, 1, 0xf8, 9]);
    viewer.expect_numbers([9, 1]);
}
