//! Plays a scene's audio in sync with the window's clock.
//!
//! Three threads share an [`AudioQueue`](queue::AudioQueue). The window's thread sets its clock, the "audio" thread
//! renders blocks ahead of that clock, and the device's thread reads them out. The device is open only while there is
//! something to hear. Start with `queue.rs`, and then read the audio thread's loop in `worker.rs`.

mod queue;
mod worker;

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use self::worker::Shared;
use crate::diagnostic::{Diagnostic, Error};
use crate::media::audio::device::Device;
use crate::{ParameterValues, Scene, terminal};

/// The window's handle to audio playback. No method waits for the GPU or the audio device.
pub struct Playback {
    shared: Arc<Shared>,
    /// The "audio" thread. It is `None` only while the playback is being dropped.
    worker: Option<JoinHandle<()>>,
}

impl Playback {
    /// Starts the audio thread. That thread calls `on_error` when a sound pass fails, and the scene is silent from then
    /// on.
    pub fn new(on_error: impl Fn(Error) + Send + 'static) -> Self {
        let mut has_warned = false;
        let open_speaker = move |shared: Arc<Shared>| {
            let speaker = Device::open_output(move |output| shared.lock().queue.play(output, Instant::now()));
            if speaker.is_none() && !has_warned {
                has_warned = true;
                terminal::print_notice(Diagnostic::warning(
                    "there is no audio device, so the shader runs without audio",
                ));
            }
            speaker
        };
        Self::with_speaker(open_speaker, on_error)
    }

    /// Starts the audio thread with a function that opens the output device, so that tests can replace the device.
    fn with_speaker<Speaker>(
        open_speaker: impl FnMut(Arc<Shared>) -> Option<Speaker> + Send + 'static,
        on_error: impl Fn(Error) + Send + 'static,
    ) -> Self {
        let shared = Arc::new(Shared::default());
        let worker_shared = Arc::clone(&shared);
        let worker = thread::Builder::new()
            .name("audio".into())
            .spawn(move || worker::run(&worker_shared, open_speaker, on_error))
            .expect("failed to spawn thread");
        Self {
            shared,
            worker: Some(worker),
        }
    }

    /// Switches to another scene or other parameter values. The old audio plays until the new audio is ready, so that a
    /// reload leaves no gap.
    pub fn set_scene(&self, scene: &Scene, parameters: &ParameterValues) {
        let audible_scene = scene.has_audio().then(|| scene.clone());
        self.shared.update(|state| {
            state.set_scene(audible_scene);
            state.parameters = parameters.clone();
        });
    }

    /// Stops the audio, and drops the scene so that its GPU device can be released.
    pub fn clear_scene(&self) {
        self.shared.update(|state| state.set_scene(None));
    }

    /// Reports the window's clock, which is at `time` seconds now. If it is `playing`, it is assumed to advance at
    /// `speed` until the next call.
    pub fn set_clock(&self, time: f64, playing: bool, speed: f64) {
        let speed = if playing { speed } else { 0.0 };
        self.shared
            .update(|state| state.queue.set_clock(time, speed, Instant::now()));
    }

    /// Mutes or unmutes the audio. Muting fades out, and then closes the device.
    pub fn set_muted(&self, muted: bool) {
        self.shared.update(|state| state.queue.is_muted = muted);
    }
}

/// Dropping waits for the audio thread, because a thread that uses the GPU or the device during exit can crash the
/// process.
impl Drop for Playback {
    fn drop(&mut self) {
        self.shared.shut_down();
        if let Some(worker) = self.worker.take() {
            let _ = worker.join();
        }
    }
}

/// Returns the name of the default output device, or `None` if it cannot be opened.
pub fn describe_device() -> Option<String> {
    let device = Device::open_output(|output| output.fill([0.0; 2]))?;
    Some(device.output_name().unwrap_or("unnamed".into()))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{self, Receiver, Sender};
    use std::time::Duration;

    use super::*;
    use crate::{Gpu, Project, SceneOptions};

    const TIMEOUT: Duration = Duration::from_secs(120);

    /// A fake output device. Its channel gets true when it opens, and false when it closes.
    struct Speaker(Sender<bool>);

    impl Drop for Speaker {
        fn drop(&mut self) {
            let _ = self.0.send(false);
        }
    }

    /// Starts playback on a fake device. Also returns the device's open and close events, and the reported errors.
    fn playback() -> (Playback, Receiver<bool>, Receiver<Error>) {
        let (device_sender, device_events) = mpsc::channel();
        let (error_sender, errors) = mpsc::channel();
        let open_speaker = move |_| {
            device_sender.send(true).ok()?;
            Some(Speaker(device_sender.clone()))
        };
        let playback = Playback::with_speaker(open_speaker, move |error| drop(error_sender.send(error)));
        (playback, device_events, errors)
    }

    /// Builds a scene with an empty image pass, followed by the source code `sound`.
    fn scene(sound: &str) -> Scene {
        let project = Project::from_source(
            "tune.glsl",
            &format!("void mainImage(out vec4 O, vec2 P) {{}}\n{sound}"),
        );
        Scene::build(&Gpu::new(None).unwrap(), project.unwrap(), &SceneOptions::default()).unwrap()
    }

    /// Pulls samples as a device would, and returns whether they reach the value `expected` within two minutes.
    fn eventually_plays(playback: &Playback, expected: [f32; 2]) -> bool {
        (0..12_000).any(|_| {
            thread::sleep(Duration::from_millis(10));
            let mut samples = [[0.0; 2]; 441];
            playback.shared.lock().queue.play(&mut samples, Instant::now());
            samples[440] == expected
        })
    }

    #[test]
    fn the_device_is_open_only_while_there_is_something_to_hear() {
        let (playback, opened, _) = playback();
        playback.set_scene(
            &scene("vec2 mainSound(float time) { return vec2(.25, -.5); }"),
            &Default::default(),
        );
        playback.set_clock(20.0, true, 1.0);
        assert!(eventually_plays(&playback, [0.25, -0.5]));
        playback.set_scene(
            &scene("vec2 mainSound(float time) { return vec2(.5); }"),
            &Default::default(),
        );
        assert!(eventually_plays(&playback, [0.5; 2]));
        assert_eq!(opened.try_iter().collect::<Vec<_>>(), [true]);

        playback.set_clock(21.0, false, 1.0);
        assert_eq!(opened.recv_timeout(TIMEOUT), Ok(false));
        playback.set_muted(true);
        playback.set_clock(21.0, true, 1.0);
        playback.set_scene(&scene(""), &Default::default());
        playback.set_muted(false);
        drop(playback);
        assert_eq!(opened.iter().count(), 0);
    }

    #[test]
    fn a_runaway_loop_is_reported_once_with_its_line() {
        let (playback, _opened, failed) = playback();
        playback.set_scene(
            &scene("vec2 mainSound(float t) { while (t >= 0.) t += 1.; return vec2(t); }"),
            &Default::default(),
        );
        playback.set_clock(0.0, true, 1.0);
        let error = failed.recv_timeout(TIMEOUT).unwrap().to_string();
        assert!(
            error.starts_with("tune.glsl:2:") && error.contains("did not end"),
            "{error}"
        );
        drop(playback);
        assert_eq!(failed.iter().count(), 0);
    }
}
