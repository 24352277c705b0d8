//! A show keeps the display awake, and an ordinary window does not.

use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::screensaver::{ConnectionExt as _, State};
use x11rb::protocol::xproto::{Blanking, ConnectionExt as _, Exposures};
use x11rb::rust_connection::RustConnection;

use super::harness::*;
use super::wayland::Sway;
use crate::support::Folder;

/// The built-in screen saver of a test's X server.
struct ScreenSaver {
    connection: RustConnection,
}

impl ScreenSaver {
    /// Makes the screen saver of the viewer's display come on after one second without input.
    fn with_one_second_timeout(viewer: &Viewer) -> Self {
        let (connection, _) = RustConnection::connect(Some(&viewer.display.name)).unwrap();
        let request = connection.set_screen_saver(1, 0, Blanking::PREFERRED, Exposures::ALLOWED);
        request.unwrap().check().unwrap();
        Self { connection }
    }

    fn is_on(&self) -> bool {
        let root = self.connection.setup().roots[0].root;
        let info = self.connection.screensaver_query_info(root).unwrap().reply().unwrap();
        info.state == u8::from(State::ON)
    }
}

fn folder_with_shader() -> Folder {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN));
    folder
}

#[test]
fn the_x11_screen_saver_comes_on_over_an_ordinary_window() {
    let folder = folder_with_shader();
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_color(GREEN);
    let saver = ScreenSaver::with_one_second_timeout(&viewer);
    viewer.wait_until("the screen saver", || saver.is_on());
}

#[test]
fn the_x11_screen_saver_stays_off_until_a_show_ends() {
    let folder = folder_with_shader();
    let viewer = Viewer::open_small(&folder, "--show");
    viewer.wait_for_color(GREEN);
    let saver = ScreenSaver::with_one_second_timeout(&viewer);
    std::thread::sleep(Duration::from_secs(3));
    assert!(!saver.is_on());
    // The test has no D-Bus session, and the viewer must not warn about that.
    assert!(!viewer.stderr().contains("screen saver"), "{}", viewer.stderr());

    viewer.signal("INT");
    viewer.wait_until("the screen saver", || saver.is_on());
    viewer.wait_for_exit().succeeded();
}

#[test]
fn on_wayland_only_a_show_inhibits_idling() {
    let folder = folder_with_shader();
    for (options, inhibits_idling) in [("", false), ("--show", true)] {
        let sway = Sway::open_with(&folder, 1, options);
        // sway lists a window once it has shown a frame, which is after the viewer has sent its request.
        let window = sway.wait_for_window(|window| window["visible"] == true);
        assert_eq!(window["inhibit_idle"], inhibits_idling, "{window}");
    }
}
