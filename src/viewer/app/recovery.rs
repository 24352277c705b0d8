//! Goes on after the GPU was reset or removed.

use std::time::{Duration, Instant};

use super::{App, fading};
use crate::Gpu;
use crate::diagnostic::{Diagnostic, Error};
use crate::viewer::faults::Stage;
use crate::viewer::painter::RenderThread;
use crate::viewer::screen::gpu_for_shaders;

/// A driver that is restarting offers no adapter for a while.
const RETRY: Duration = Duration::from_secs(1);
/// A second loss this soon is taken to be the shader's doing. Running it again would reset the GPU without end.
const RELAPSE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Recovery {
    retry_at: Option<Instant>,
    recovered_at: Option<Instant>,
}

impl App {
    pub(super) fn is_lost(&self) -> bool {
        self.gpu.is_lost() || self.screen.gpu.is_lost()
    }

    /// Starts a painter on another device. The old one is not waited for.
    pub(super) fn draw_on(&mut self, gpu: Gpu) {
        self.painter = RenderThread::start(&self.screen.gpu, self.options.fps, self.mailbox.clone());
        (self.gpu, self.reading) = (gpu, Default::default());
    }
    /// Opens the GPU anew and builds the shader on it. Returns when to try again, if that failed.
    pub(super) fn recover(&mut self, now: Instant) -> Option<Instant> {
        if self.recovery.retry_at.is_some_and(|at| now < at) {
            return self.recovery.retry_at;
        }
        self.drop_scenes();
        self.stop_recording();
        self.shown = None;
        self.fade = None;
        self.desk = None;
        self.ahead.forget();
        match self
            .screen
            .reopen(&self.options)
            .and_then(|()| gpu_for_shaders(&self.screen.gpu))
        {
            Ok(gpu) => {
                self.mixer = fading::start_mixer(&self.screen.gpu, &self.options, &self.mailbox);
                self.draw_on(gpu);
            }
            Err(error) => {
                self.faults.raise(Stage::Building, error);
                self.recovery.retry_at = Some(now + RETRY);
                return self.recovery.retry_at;
            }
        }
        if self
            .recovery
            .recovered_at
            .replace(now)
            .is_some_and(|last| now - last < RELAPSE)
        {
            let error = Diagnostic::error("the GPU was reset again, perhaps by this shader")
                .hint("save the file, or restart it, to try once more");
            self.faults.raise(Stage::Building, Error::from(error));
        } else {
            self.tell("the GPU was reset; going on with empty buffers");
            self.build();
        }
        self.screen.window.request_redraw();
        None
    }
}

/// Nothing outside the process can take its device or surface away, so this test runs the window itself.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use winit::event_loop::EventLoop;
    use winit::platform::pump_events::EventLoopExtPumpEvents;
    use winit::platform::x11::EventLoopBuilderExtX11;

    use super::*;
    use crate::viewer::{Event, EventSender, Handler, Options};

    const SHADER: &str = "fn mainImage(P: vec2f) -> vec4f { return vec4f(0, 1, step(iTime, -1.0), 1); }";
    const HAS_OWN_DISPLAY: &str = "HALFSHADE_TEST_HAS_OWN_DISPLAY";

    struct Driver(EventLoop<Event>, Handler);

    impl Driver {
        #[track_caller]
        fn until(&mut self, holds: impl Fn(&App) -> bool) -> &mut App {
            let deadline = Instant::now() + Duration::from_secs(90);
            while !self.1.app.as_ref().is_some_and(&holds) {
                assert!(
                    Instant::now() < deadline && self.1.outcome.is_ok(),
                    "{:?}",
                    self.1.outcome
                );
                // wgpu tells of a real loss at once, and of a destroyed device only when it is polled.
                self.1
                    .app
                    .iter()
                    .for_each(|app| drop(app.screen.gpu.device.poll(wgpu::PollType::Poll)));
                self.0.pump_app_events(Some(Duration::from_millis(10)), &mut self.1);
            }
            self.1.app.as_mut().unwrap()
        }

        /// A frame starts only once the last was shown, so this proves both drawing and showing.
        #[track_caller]
        fn until_frames_are_shown(&mut self) -> &mut App {
            for _ in 0..3 {
                self.until(|app| app.player.in_flight().is_none());
                self.until(|app| app.player.in_flight().is_some() && app.faults.error().is_none());
            }
            self.until(|app| !app.is_lost())
        }
    }

    /// The display is chosen by the environment, which only a new process can safely be given.
    fn run_again_on_own_display() {
        let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "320x240x24"];
        let mut server = Command::new("Xvfb")
            .args(arguments)
            .stdout(Stdio::piped())
            .spawn()
            .expect("Xvfb is needed");
        let number = BufReader::new(server.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let mut test = Command::new(std::env::current_exe().unwrap());
        test.args(["--exact", std::thread::current().name().unwrap()]);
        let output = test
            .env("DISPLAY", format!(":{number}"))
            .env(HAS_OWN_DISPLAY, "1")
            .output()
            .unwrap();
        Command::new("kill").arg(server.id().to_string()).status().unwrap();
        server.wait().unwrap();
        let [said, complaints] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(said.contains(" 1 passed"), "{said}{complaints}");
    }

    #[test]
    fn the_window_outlives_its_surface_and_its_device() {
        if std::env::var_os(HAS_OWN_DISPLAY).is_none() {
            return run_again_on_own_display();
        }
        let folder = tempfile::tempdir().unwrap();
        let shader = folder.path().join("a.wgsl");
        std::fs::write(&shader, SHADER).unwrap();
        let options = Options {
            shader: shader.clone(),
            size: Some([64, 48]),
            time: 100.0,
            fps: 20.0,
            shots: folder.path().join("shots"),
            sharp: true,
            ..Options::default()
        };
        let event_loop = EventLoop::with_user_event()
            .with_x11()
            .with_any_thread(true)
            .build()
            .unwrap();
        let handler = Handler::new(options, EventSender(event_loop.create_proxy())).unwrap();
        let mut driver = Driver(event_loop, handler);

        driver.until_frames_are_shown().screen.lose_surface();
        driver.until_frames_are_shown().screen.gpu.device.destroy();
        driver.until(|app| app.recovery.recovered_at.is_some());
        let app = driver.until_frames_are_shown();
        assert!(app.player.clock.time(Instant::now()) > 100.0);

        app.recovery.recovered_at = Some(Instant::now());
        app.screen.gpu.device.destroy();
        driver.until(|app| {
            app.faults
                .error()
                .is_some_and(|error| error.to_string().contains("reset again"))
        });
        std::fs::write(&shader, format!("{SHADER}\n")).unwrap();
        driver
            .until_frames_are_shown()
            .captures
            .wanted
            .push(crate::viewer::painter::ScreenshotSize::AsShown);

        driver.1.app.take().unwrap().close().unwrap();
        let shot = std::fs::read_dir(folder.path().join("shots"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        assert!(
            image::open(shot)
                .unwrap()
                .into_rgb8()
                .pixels()
                .all(|pixel| pixel.0 == [0, 255, 0])
        );
    }
}
