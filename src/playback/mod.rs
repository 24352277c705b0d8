//! Plays a scene's sound in step with the window's clock.
//!
//! Three threads meet in a [`Deck`]: the window sets its clock, a worker fills it with blocks of sound ahead of that
//! clock, and the device's thread reads them out. The device is open only while there is something to hear.

mod deck;
mod worker;

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use self::deck::Deck;
use self::worker::Shared;
use crate::diagnostic::{Diagnostic, Error};
use crate::media::audio::device::Device;
use crate::{ParameterValues, Scene, terminal};

pub struct Playback {
    shared: Arc<Shared>,
    worker: Option<JoinHandle<()>>,
}

impl Playback {
    /// `on_fault` is called from another thread when a sound pass fails. That scene is silent from then on.
    pub fn new(on_fault: impl Fn(Error) + Send + 'static) -> Self {
        let mut has_warned = false;
        let open_speaker = move |shared: Arc<Shared>| {
            let speaker = Device::speaker(move |samples| shared.lock().deck.play(samples, Instant::now()));
            if speaker.is_none() && !std::mem::replace(&mut has_warned, true) {
                terminal::notice(Diagnostic::warning(
                    "there is no audio device, so the picture runs without its sound",
                ));
            }
            speaker
        };
        Self::with_speaker(open_speaker, on_fault)
    }

    fn with_speaker<Speaker>(
        open_speaker: impl FnMut(Arc<Shared>) -> Option<Speaker> + Send + 'static,
        on_fault: impl Fn(Error) + Send + 'static,
    ) -> Self {
        let shared = Arc::new(Shared::default());
        let for_worker = Arc::clone(&shared);
        Self {
            shared,
            worker: Some(thread::spawn(move || worker::run(&for_worker, open_speaker, on_fault))),
        }
    }

    /// The old sound plays on until the new one is ready, so that a reload leaves no gap.
    pub fn set_scene(&self, scene: &Scene, parameters: &ParameterValues) {
        self.shared.change(|state| {
            state.set_scene(scene.has_sound().then(|| scene.clone()));
            state.parameters = parameters.clone();
        });
    }

    /// Tells where the clock is at this instant. Between calls it is taken to run on at `speed`, if it is playing.
    pub fn follow(&self, time: f64, playing: bool, speed: f64) {
        self.shared.change(|state| {
            state
                .deck
                .follow(time, if playing { speed } else { 0.0 }, Instant::now())
        });
    }

    pub fn set_muted(&self, muted: bool) {
        self.shared.change(|state| state.deck.is_muted = muted);
    }
}

/// A thread that still used the GPU or the device as the program ended could crash it.
impl Drop for Playback {
    fn drop(&mut self) {
        self.shared.close();
        self.worker.take().map(JoinHandle::join);
    }
}

/// The name of the device that sound would play on, if one opens.
pub fn describe_device() -> Option<String> {
    Device::speaker(|samples| samples.fill([0.0; 2])).map(|device| device.speaker_name().unwrap_or("unnamed".into()))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{self, Receiver, Sender};
    use std::time::Duration;

    use super::*;
    use crate::{Gpu, Project, SceneOptions};

    const LONG: Duration = Duration::from_secs(120);

    /// Reports true when it opens, and false when it closes.
    struct Speaker(Sender<bool>);

    impl Drop for Speaker {
        fn drop(&mut self) {
            let _ = self.0.send(false);
        }
    }

    fn playback() -> (Playback, Receiver<bool>, Receiver<Error>) {
        let ((opens, opened), (fails, failed)) = (mpsc::channel(), mpsc::channel());
        let open = move |_| opens.send(true).ok().map(|()| Speaker(opens.clone()));
        (
            Playback::with_speaker(open, move |fault| drop(fails.send(fault))),
            opened,
            failed,
        )
    }

    fn scene(sound: &str) -> Scene {
        let project = Project::from_source(
            "tune.glsl",
            &format!("void mainImage(out vec4 O, vec2 P) {{}}\n{sound}"),
        );
        Scene::build(&Gpu::new(None).unwrap(), project.unwrap(), &SceneOptions::default()).unwrap()
    }

    fn comes_to_play(playback: &Playback, expected: [f32; 2]) -> bool {
        (0..12_000).any(|_| {
            thread::sleep(Duration::from_millis(10));
            let mut samples = [[0.0; 2]; 441];
            playback.shared.lock().deck.play(&mut samples, Instant::now());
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
        playback.follow(20.0, true, 1.0);
        assert!(comes_to_play(&playback, [0.25, -0.5]));
        playback.set_scene(
            &scene("vec2 mainSound(float time) { return vec2(.5); }"),
            &Default::default(),
        );
        assert!(comes_to_play(&playback, [0.5; 2]));
        assert_eq!(opened.try_iter().collect::<Vec<_>>(), [true]);

        playback.follow(21.0, false, 1.0);
        assert_eq!(opened.recv_timeout(LONG), Ok(false));
        playback.set_muted(true);
        playback.follow(21.0, true, 1.0);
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
        playback.follow(0.0, true, 1.0);
        let fault = failed.recv_timeout(LONG).unwrap().to_string();
        assert!(
            fault.starts_with("tune.glsl:2:") && fault.contains("did not end"),
            "{fault}"
        );
        drop(playback);
        assert_eq!(failed.iter().count(), 0);
    }
}
