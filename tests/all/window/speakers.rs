//! Audio through a real PulseAudio server: out to a null sink, and back in from that sink's monitor.

use std::process::{Command, Stdio};

use super::display::Process;
use super::harness::*;
use crate::support::Folder;

/// A Sound pass whose level encodes the time. The ramp repeats every four seconds.
const RAMP: &str = "vec2 mainSound(int samp, float time) { return vec2(0.8 * fract(time / 4.) + 0.1); }";
/// A GLSL expression for the newest sample of a microphone on channel 0, from -1 to 1.
pub const LEVEL: &str = "(2. * texelFetch(iChannel0, ivec2(511, 1), 0).x - 1.)";

/// Starts a PulseAudio server with a null sink. It listens on `socket` in `folder`.
pub fn start_server(folder: &Folder) -> Process {
    let socket = format!(
        "module-native-protocol-unix socket={} auth-anonymous=1",
        folder.path("socket").display()
    );
    let sink = "module-null-sink sink_properties=device.description=Nowhere";
    let mut server = Command::new("pulseaudio");
    server.args([
        "-n",
        "--daemonize=no",
        "--use-pid-file=no",
        "--exit-idle-time=-1",
        "--disable-shm",
    ]);
    server.args(["--load", sink, "--load", &socket]).stderr(Stdio::null());
    server
        .env("HOME", folder.path(""))
        .env("XDG_RUNTIME_DIR", folder.path(""))
        .env("XDG_CONFIG_HOME", folder.path(""));
    let server = Process(server.spawn().expect("this test needs pulseaudio"));
    poll(|| folder.path("socket").exists().then_some(())).expect("pulseaudio did not start");
    server
}

#[test]
fn played_audio_loops_back_in_sync_with_the_clock() {
    let folder = Folder::new();
    let _server = start_server(&folder);
    let lag = format!("1000. * (mod(iTime - ({LEVEL} - 0.1) * 5. + 2., 4.) - 2.)");
    let shader = numbers_shader(&[&format!("100. * {LEVEL}"), "1000. * fract(iTime / 4.)", &lag]);
    folder.write("a.glsl", format!("#iChannel0 \"microphone\"\n{RAMP}\n{shader}"));
    let arguments = "a.glsl --size 96x48 --sharp --fps 30 --time 101 --allow microphone --sound-input nowhere";
    let viewer = Viewer::open_with(&folder, arguments, |command| {
        command.env("PULSE_SERVER", folder.path("socket"))
    });

    // A constant level could match the clock once, but not at both ends of the ramp.
    let wait_until_in_sync = || {
        for part in [200..400, 700..900] {
            viewer.wait_for_numbers(|[level, phase, lag]| level > 5 && part.contains(&phase) && lag.abs() < 250);
        }
    };
    wait_until_in_sync();
    viewer.press("ctrl+m");
    viewer.wait_for_numbers(|[level, _, _]| level.abs() < 2);
    viewer.press("ctrl+m ctrl+r");
    wait_until_in_sync();
}
