//! OSC messages from liblo's `oscsend`, and the beat.

use std::net::UdpSocket;
use std::process::Command;

use super::harness::*;
use crate::support::{Folder, Run};

const PARAMETERS: &str =
    "#define GAIN 0.5 // [0, 1]\n#define STEPS 1 // [0, 9]\nconst vec3 TINT = vec3(0); // [color]\n";

/// Sends OSC messages to the loopback port that it holds.
struct Client(String);

impl Client {
    /// Returns a client for a viewer that was opened with `--osc 0`, which prints the port that it got.
    fn of(viewer: &Viewer) -> Self {
        let stderr = viewer.stderr();
        let (_, port) = stderr.split_once("listening for OSC on 127.0.0.1:").expect(&stderr);
        Self(port.lines().next().unwrap().to_owned())
    }

    fn send(&self, message: &str) {
        Run::of(
            Command::new("oscsend")
                .args(["127.0.0.1", &self.0])
                .args(message.split(' ')),
        )
        .succeeded();
    }
}

#[test]
fn osc_sets_parameters_and_each_shader_keeps_its_own_values() {
    let folder = Folder::new();
    let shader = |mark| {
        format!(
            "{PARAMETERS}{}",
            numbers_shader(&[mark, "GAIN * 100.", "STEPS", "TINT.g * 100."])
        )
    };
    folder.write("a.glsl", shader("1")).write("b.glsl", shader("2"));
    let viewer = Viewer::open_small(&folder, "b.glsl --show --fade 0 --osc 0");
    let client = Client::of(&viewer);
    viewer.expect_numbers([1, 50, 1, 0]);
    client.send("/set/GAIN f 0.25");
    client.send("/set/STEPS f 6.8");
    client.send("/set/TINT fff 0 0.75 1");
    viewer.expect_numbers([1, 25, 7, 75]);
    client.send("/next");
    viewer.expect_numbers([2, 50, 1, 0]);
    client.send("/set/TINT s #00ff00");
    viewer.expect_numbers([2, 50, 1, 100]);
    client.send("/previous f 1");
    viewer.expect_numbers([1, 25, 7, 75]);
}

#[test]
fn setting_a_parameter_needs_no_compile() {
    let folder = Folder::new();
    folder.write("a.glsl", format!("{PARAMETERS}{}", numbers_shader(&["GAIN * 100."])));
    // Every compile writes into the dump.
    let viewer = Viewer::open_small(&folder, "--osc 0 --dump dump");
    viewer.expect_numbers([50]);
    std::fs::remove_dir_all(folder.path("dump")).unwrap();
    Client::of(&viewer).send("/set/GAIN d 0.75");
    viewer.expect_numbers([75]);
    wait_grace_period();
    assert!(!folder.path("dump").exists());
}

#[test]
fn osc_pauses_restarts_and_takes_a_screenshot() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["iTime"]));
    let viewer = Viewer::open_small(&folder, "--show --osc 0 --time 50");
    let client = Client::of(&viewer);
    viewer.numbers::<1>();
    for message in ["/pause i 1", "/pause T", "/restart"] {
        client.send(message);
    }
    viewer.wait_for_title("paused at 0.000 s");
    client.send("/screenshot s ../elsewhere.png");
    viewer.wait_until("a screenshot", || folder.path("a-0.000s.png").exists());
    client.send("/pause");
    viewer.wait_for_title(" fps");
}

#[test]
fn invalid_messages_and_file_names_are_ignored_and_reported_once() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        format!(
            "{PARAMETERS}#define PLAIN 3\n{}",
            numbers_shader(&["GAIN * 100.", "PLAIN"])
        ),
    );
    let viewer = Viewer::open_small(&folder, "--show --osc 0");
    let client = Client::of(&viewer);
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    viewer.expect_numbers([50, 3]);
    for (message, notice) in [
        ("/set/a.glsl:4:15 i 9", "ignoring /set/a.glsl:4:15"),
        ("/set/GAIN f nan", "ignoring /set/GAIN: it takes a number"),
        ("/open s b.glsl", "ignoring /open"),
    ] {
        client.send(message);
        viewer.wait_for_notice(notice);
    }
    socket.connect(format!("127.0.0.1:{}", client.0)).unwrap();
    for round in 0..20_000 {
        let garbage = b"#bundle\0\xff/set/GAIN\0,f".repeat(3);
        let _ = socket.send(&garbage[round % 50..]);
    }
    viewer.wait_for_notice("not OSC");
    viewer.expect_numbers([50, 3]);
    // The system drops packets for as long as the flood is queued.
    viewer.wait_until("the new value", || {
        client.send("/set/GAIN f 1");
        viewer.numbers() == [100, 3]
    });
    assert_eq!(viewer.stderr().matches("ignoring").count(), 4, "{}", viewer.stderr());
    let mut second = folder.command();
    second
        .args(["a.glsl", "--osc", &client.0])
        .env("DISPLAY", &viewer.display.name);
    Run::of(&mut second).failed(1, "cannot listen for OSC on 127.0.0.1:");
}

#[test]
fn the_beat_follows_the_clock_until_a_tempo_is_given_and_a_screenshot_keeps_it() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        numbers_shader(&["round((iBeat - 2. * iTime) * 100.)", "iBeat * 100."]),
    );
    let viewer = Viewer::open_small(&folder, "--show --osc 0");
    assert_eq!(viewer.wait_for_numbers(|[_, beat]| beat > 0)[0], 0);
    Client::of(&viewer).send("/tempo f 360");
    viewer.wait_for_numbers(|[lead, _]| lead > 100);
    let (path, screenshot) = viewer.capture("ctrl+s");
    assert_eq!(
        folder.render(&format!("a.glsl --like {path} --size 240x135 --path fragment")),
        screenshot
    );
}

#[test]
fn a_tap_decouples_the_beat_from_the_clock() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["round((iBeat - 2. * iTime) * 100.)"]));
    // The tap turns beat 1 into beat 0.
    let viewer = Viewer::open_small(&folder, "--show --paused --time 0.5");
    viewer.expect_numbers([0]);
    viewer.press("ctrl+j");
    viewer.press("ctrl+p");
    viewer.wait_for_numbers(|[lead]| lead != 0);
}
