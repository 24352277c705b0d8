//! Runs the whole window in the test's own process, which is the only way to take its device away.

use std::io::{BufRead, BufReader};
use std::process::{self, Stdio};
use std::time::Duration;

use winit::event_loop::EventLoop;
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::platform::x11::EventLoopBuilderExtX11;

use super::*;
use crate::viewer::command::ScreenshotSize;
use crate::viewer::gpu_recovery::GpuOwner;

const SHADER: &str = "fn mainImage(P: vec2f) -> vec4f { return vec4f(0, 1, step(iTime, -1.0), 1); }";
const HAS_OWN_DISPLAY: &str = "HALFSHADE_TEST_HAS_OWN_DISPLAY";

struct Driver {
    event_loop: EventLoop<Event>,
    app: App,
}

impl Driver {
    #[track_caller]
    fn run_until(&mut self, holds: impl Fn(&Session) -> bool) -> &mut Running {
        let deadline = Instant::now() + Duration::from_secs(90);
        while !self.app.running.as_ref().is_some_and(|running| holds(&running.session)) {
            assert!(
                Instant::now() < deadline && self.app.outcome.is_ok(),
                "{:?}",
                self.app.outcome
            );
            self.event_loop
                .pump_app_events(Some(Duration::from_millis(10)), &mut self.app);
        }
        self.app.running.as_mut().unwrap()
    }

    /// A frame starts only once the last one has been presented, so this proves both drawing and presenting.
    #[track_caller]
    fn run_until_frames_are_presented(&mut self) -> &mut Running {
        self.run_until(|session| session.current().shader.error().is_none() && session.image().is_some());
        let first = self.run_until(|_| true).session.current().shader.frame_number();
        self.run_until(|session| session.current().shader.frame_number() > first + 3)
    }

    fn lose_device(&mut self) {
        let running = self.app.running.as_ref().unwrap();
        let device = running.windows.gpu().unwrap().device();
        device.destroy();
        // wgpu reports a real loss at once, and a destroyed device only when it is polled.
        let _ = device.poll(wgpu::PollType::wait_indefinitely());
        self.run_until(|session| session.image().is_none());
    }
}

/// The environment chooses the display, and only a new process can safely be given another environment.
fn run_again_on_own_display() {
    let mut server = process::Command::new("Xvfb")
        .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "320x240x24"])
        .stdout(Stdio::piped())
        .spawn()
        .expect("this test needs Xvfb");
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let display = format!(":{}", lines.next().unwrap().unwrap());
    let output = process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env("DISPLAY", display)
        .env("HALFSHADE_PRETEND", "one-device")
        .env(HAS_OWN_DISPLAY, "1")
        .output()
        .unwrap();
    // A server that is killed outright leaves its socket behind.
    process::Command::new("kill")
        .arg(server.id().to_string())
        .status()
        .unwrap();
    server.wait().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(stdout.contains(" 1 passed"), "{stdout}{stderr}");
}

#[test]
fn the_window_outlives_its_device() {
    if std::env::var_os(HAS_OWN_DISPLAY).is_none() {
        return run_again_on_own_display();
    }
    let folder = tempfile::tempdir().unwrap();
    let shader = folder.path().join("a.wgsl");
    std::fs::write(&shader, SHADER).unwrap();
    let options = Options {
        shaders: vec![shader.clone()],
        size: Some([64, 48]),
        time: 100.0,
        fps: Some(20.0),
        shots: folder.path().join("shots"),
        sharp: true,
        ..Options::default()
    };
    let event_loop = EventLoop::with_user_event()
        .with_x11()
        .with_any_thread(true)
        .build()
        .unwrap();
    let app = App::new(options, EventSender::to_event_loop(&event_loop), Instant::now());
    let mut driver = Driver { event_loop, app };

    driver.run_until_frames_are_presented();
    driver.lose_device();
    let running = driver.run_until_frames_are_presented();
    assert!(running.session.current().shader.time(Instant::now()) > 100.0);

    driver.lose_device();
    driver.run_until(|session| {
        let error = session.current().shader.error();
        error.is_some_and(|error| error.to_string().contains("reset again"))
    });
    std::fs::write(&shader, format!("{SHADER}\n")).unwrap();
    let running = driver.run_until_frames_are_presented();
    running.execute([Command::Screenshot(ScreenshotSize::AsShown)], Instant::now());

    let Running { session, windows, .. } = driver.app.running.take().unwrap();
    windows.close();
    session.close(Instant::now()).unwrap();
    let mut screenshots = std::fs::read_dir(folder.path().join("shots")).unwrap();
    let screenshot = image::open(screenshots.next().unwrap().unwrap().path()).unwrap();
    assert!(screenshot.into_rgb8().pixels().all(|pixel| pixel.0 == [0, 255, 0]));
}
