//! The painter's thread. It answers each request once, and in order, with up to two frames on the GPU.

use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, Weak};
use std::time::{Duration, Instant};

use super::easel::FrameRenderer;
use super::{Command, Painted, Recorder, RenderThreadId, Request, Sent, surviving};
use crate::Gpu;
use crate::diagnostic::Result;
use crate::viewer::Event;

/// How long before a frame's end the next is asked for. That keeps the GPU busy, and any more would only age its input.
const LEAD: Duration = Duration::from_micros(500);
pub struct Server<P> {
    easel: FrameRenderer,
    painter: RenderThreadId,
    post: P,
    /// A frame that was sent off, with no verdict yet.
    flight: Option<Painted>,
    /// How many have been.
    flights: u64,
    /// Takes a flight's number and its submission.
    lookout: Sender<(u64, wgpu::SubmissionIndex)>,
    has_failed: bool,
}

/// Waits for the GPU on a thread of its own, so that the painter's is free to take the next frame meanwhile.
fn start_lookout(device: wgpu::Device, commands: Sender<Command>) -> Sender<(u64, wgpu::SubmissionIndex)> {
    let (lookout, flights) = mpsc::channel();
    std::thread::spawn(move || {
        for (number, submission) in flights {
            // A fault is found again when the frame lands.
            let _ = surviving(|| {
                Ok(device.poll(wgpu::PollType::Wait {
                    submission_index: Some(submission),
                    timeout: None,
                }))
            });
            let _ = commands.send(Command::Land(number));
        }
    });
    lookout
}

impl<P: Fn(Event)> Server<P> {
    /// `commands` leads into the queue that it serves.
    pub fn new(
        easel: FrameRenderer,
        painter: RenderThreadId,
        post: P,
        screen: &Gpu,
        commands: Sender<Command>,
    ) -> Self {
        let lookout = start_lookout(screen.device.clone(), commands);
        Self {
            easel,
            painter,
            post,
            flight: None,
            flights: 0,
            lookout,
            has_failed: false,
        }
    }

    pub fn serve(mut self, queue: &Receiver<Command>) {
        for command in queue {
            match command {
                Command::Draw {
                    request,
                    abandon,
                    recorder,
                } => self.draw(*request, &abandon, &recorder),
                Command::Read(query) => {
                    self.land();
                    (self.post)(Event::Read(surviving(|| self.easel.read(&query)).ok().map(Box::new)));
                }
                Command::Land(number) if number == self.flights => self.land(),
                Command::Land(_) => {}
                Command::Stop => return,
            }
        }
    }

    fn draw(&mut self, request: Request, abandon: &AtomicBool, recorder: &Weak<Mutex<Recorder>>) {
        let is_steady = recorder.strong_count() == 0 && self.easel.is_steady(&request);
        if !is_steady {
            self.land();
        }
        if request.follows && self.has_failed {
            return self.answer(Ok(None));
        }
        self.has_failed = false;
        let outcome = surviving(|| self.easel.draw(request, is_steady, abandon, recorder));
        // To send a frame off is to wait for the one before it, so a fault is that one's.
        match (self.flight.take(), &outcome) {
            (Some(_), Err(_)) => {
                self.answer(outcome);
                return self.answer(Ok(None));
            }
            (Some(earlier), Ok(_)) => self.confirm(earlier),
            (None, _) => {}
        }
        match outcome {
            Ok(Some(
                ref painted @ Painted {
                    shown: Some(ref shown),
                    was_sent_ahead: true,
                    cost,
                    ..
                },
            )) => {
                let follow_at = Instant::now() + cost.unwrap_or_default().saturating_sub(LEAD);
                // A frame behind one that fails would draw over the last good state.
                let may_lose_state = shown.scene.keeps_state() && shown.scene.plan().is_guarded();
                let sent = Sent {
                    picture: shown.picture.clone(),
                    follow_at: (!may_lose_state).then_some(follow_at),
                };
                self.flight = Some(painted.clone());
                self.flights += 1;
                (self.post)(Event::Sent {
                    painter: self.painter,
                    sent,
                });
                match self.easel.in_flight() {
                    Some(submission) => drop(self.lookout.send((self.flights, submission))),
                    None => self.land(),
                }
            }
            ended => self.answer(ended),
        }
    }

    /// Waits for the verdict on the frame that was sent off.
    fn land(&mut self) {
        let Some(painted) = self.flight.take() else { return };
        match surviving(|| self.easel.finish()) {
            Ok(()) => self.confirm(painted),
            Err(error) => self.answer(Err(error)),
        }
    }

    fn confirm(&mut self, painted: Painted) {
        let painted = self.easel.confirm(painted);
        self.answer(Ok(Some(painted)));
    }

    fn answer(&mut self, outcome: Result<Option<Painted>>) {
        self.has_failed |= outcome.is_err();
        self.easel.pulse.rest();
        (self.post)(Event::Painted {
            painter: self.painter,
            outcome: Box::new(outcome),
        });
    }
}

#[cfg(test)]
mod tests {

    use super::super::{Kind, RenderThread};
    use super::*;
    use crate::render::{DisplaySettings, ReadbackPool};
    use crate::{Frame, Pixels, Project, Scene, SceneOptions};

    /// Its red counts the frames, and the one at 1 s never ends.
    const SHADER: &str = "void mainImage(out vec4 O, vec2 P) {
        float x = P.x;
        while (iTime == 1. && x > -1.) x = abs(sin(x));
        O = vec4(float(iFrame) / 255., step(1e9, x), 0, 1);
    }";

    struct Rig {
        gpu: Gpu,
        painter: RenderThread,
        events: Receiver<Event>,
        picture: Option<wgpu::Texture>,
    }

    impl Rig {
        /// It has drawn until frames are sent ahead.
        fn warmed_up() -> Self {
            let (gpu, (post, events)) = (Gpu::new(None).unwrap(), mpsc::channel());
            let project = Project::from_source("a.glsl", SHADER).unwrap();
            let mut scene = Some(Scene::build(&gpu, project, &SceneOptions::default()).unwrap());
            let painter = RenderThread::start_with(&gpu, 60.0, move |event| drop(post.send(event)));
            let mut rig = Self {
                gpu,
                painter,
                events,
                picture: None,
            };
            let is_warm = (0..1000).any(|_| {
                rig.ask(scene.take(), 0, 0.0, false);
                rig.answer().unwrap().unwrap().was_sent_ahead
            });
            assert!(is_warm);
            rig
        }

        fn ask(&mut self, scene: Option<Scene>, number: u32, time: f64, follows: bool) {
            let (frame, viewing) = (
                Frame {
                    number,
                    time,
                    ..Frame::default()
                },
                DisplaySettings::default(),
            );
            let (preroll, size, kind) = (Vec::new(), [8, 8], Kind::Next);
            let request = Request {
                scene,
                preroll,
                frame,
                viewing,
                size,
                sharp: true,
                kind,
                is_played: true,
                follows,
            };
            self.painter.draw(request, Weak::new());
        }

        fn answer(&mut self) -> Result<Option<Painted>> {
            loop {
                match self.events.recv().unwrap() {
                    Event::Painted { outcome, .. } => return *outcome,
                    Event::Sent { sent, .. } => self.picture = Some(sent.picture),
                    _ => {}
                }
            }
        }

        fn shown_red(&self) -> u8 {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            let readback = ReadbackPool::new(1)
                .copy(&self.gpu, &mut encoder, self.picture.as_ref().unwrap())
                .unwrap();
            self.gpu.wait(self.gpu.submit([encoder.finish()])).unwrap();
            let Pixels::Bytes(bytes) = readback.into_picture().unwrap().pixels else {
                panic!("not bytes")
            };
            bytes[0]
        }
    }

    #[test]
    fn frames_that_follow_one_another_are_answered_in_order() {
        let mut rig = Rig::warmed_up();
        (1..=50).for_each(|number| rig.ask(None, number, 0.0, true));
        for number in 1..=50 {
            assert_eq!(rig.answer().unwrap().unwrap().shown.unwrap().frame.number, number);
        }
        assert_eq!(rig.shown_red(), 50);
    }

    #[test]
    fn neither_a_failed_frame_nor_the_one_behind_it_reaches_the_picture() {
        let mut rig = Rig::warmed_up();
        rig.ask(None, 7, 0.0, false);
        rig.ask(None, 8, 1.0, true);
        rig.ask(None, 9, 2.0, true);
        assert!(rig.answer().unwrap().is_some());
        assert!(
            rig.answer()
                .is_err_and(|error| error.to_string().contains("did not end"))
        );
        assert!(rig.answer().unwrap().is_none());
        assert_eq!(rig.shown_red(), 7);

        rig.ask(None, 10, 2.0, false);
        assert!(rig.answer().unwrap().is_some());
        assert_eq!(rig.shown_red(), 10);
    }
}
