//! The painter's thread. It answers each request once, and in order, with up to two frames on the GPU.

use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::sync::{Mutex, Weak};
use std::time::{Duration, Instant};

use super::easel::Easel;
use super::{Command, Painted, PainterId, Recorder, Request, Sent, surviving};
use crate::diagnostic::Result;
use crate::viewer::Event;

/// How long before a frame's end the next is asked for. That keeps the GPU busy, and any more would only age its input.
const LEAD: Duration = Duration::from_micros(500);
/// From then on, how often to look for that request.
const GLANCE: Duration = Duration::from_micros(200);

pub struct Server<P> {
    pub easel: Easel,
    pub painter: PainterId,
    pub post: P,
    /// A frame that was sent off with no verdict yet, and when the next may follow it.
    pub flight: Option<(Painted, Instant)>,
    pub has_failed: bool,
}

impl<P: Fn(Event)> Server<P> {
    pub fn serve(mut self, queue: &Receiver<Command>) {
        while let Some(command) = self.next_command(queue) {
            match command {
                Command::Draw { request, abandon, recorder } => self.draw(*request, &abandon, &recorder),
                Command::Read(query) => {
                    self.land();
                    (self.post)(Event::Read(surviving(|| self.easel.read(&query)).ok().map(Box::new)));
                }
            }
        }
    }

    /// A frame that ends meanwhile is answered.
    fn next_command(&mut self, queue: &Receiver<Command>) -> Option<Command> {
        while let Some((_, follow_at)) = self.flight {
            let patience = follow_at.saturating_duration_since(Instant::now()).max(GLANCE);
            if surviving(|| Ok(self.easel.lands_within(patience))).unwrap_or(true) {
                self.land();
                break;
            }
            match queue.try_recv() {
                Err(TryRecvError::Empty) => {}
                received => return received.ok(),
            }
        }
        queue.recv().ok()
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
            (Some((earlier, _)), Ok(_)) => self.confirm(earlier),
            (None, _) => {}
        }
        match outcome {
            Ok(Some(ref painted @ Painted { shown: Some(ref shown), was_sent_ahead: true, cost, .. })) => {
                let follow_at = Instant::now() + cost.unwrap_or_default().saturating_sub(LEAD);
                // A frame behind one that fails would draw over the last good state.
                let may_lose_state = shown.scene.keeps_state() && shown.scene.plan().is_guarded();
                let sent = Sent { picture: shown.picture.clone(), follow_at: (!may_lose_state).then_some(follow_at) };
                self.flight = Some((painted.clone(), follow_at));
                (self.post)(Event::Sent { painter: self.painter, sent });
            }
            ended => self.answer(ended),
        }
    }

    /// Waits for the verdict on the frame that was sent off.
    fn land(&mut self) {
        let Some((painted, _)) = self.flight.take() else { return };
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
        (self.post)(Event::Painted { painter: self.painter, outcome: Box::new(outcome) });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::super::{Kind, Painter};
    use super::*;
    use crate::render::{ReadbackPool, Viewing};
    use crate::{Frame, Gpu, Pixels, Project, Scene, SceneOptions};

    /// Its red counts the frames, and the one at 1 s never ends.
    const SHADER: &str = "void mainImage(out vec4 O, vec2 P) {
        float x = P.x;
        while (iTime == 1. && x > -1.) x = abs(sin(x));
        O = vec4(float(iFrame) / 255., step(1e9, x), 0, 1);
    }";

    struct Rig {
        gpu: Gpu,
        painter: Painter,
        events: Receiver<Event>,
        picture: Option<wgpu::Texture>,
    }

    impl Rig {
        /// It has drawn until frames are sent ahead.
        fn warmed_up() -> Self {
            let (gpu, (post, events)) = (Gpu::new(None).unwrap(), mpsc::channel());
            let project = Project::from_source("a.glsl", SHADER).unwrap();
            let mut scene = Some(Scene::build(&gpu, project, &SceneOptions::default()).unwrap());
            let painter = Painter::start_with(&gpu, 60.0, move |event| drop(post.send(event)));
            let mut rig = Self { gpu, painter, events, picture: None };
            let is_warm = (0..1000).any(|_| {
                rig.ask(scene.take(), 0, 0.0, false);
                rig.answer().unwrap().unwrap().was_sent_ahead
            });
            assert!(is_warm);
            rig
        }

        fn ask(&mut self, scene: Option<Scene>, number: u32, time: f64, follows: bool) {
            let (frame, viewing) = (Frame { number, time, ..Frame::default() }, Viewing::default());
            let (lead_up, size, kind) = (Vec::new(), [8, 8], Kind::Next);
            let request = Request { scene, lead_up, frame, viewing, size, sharp: true, kind, is_played: true, follows };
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
            let readback = ReadbackPool::new(1).copy(&self.gpu, &mut encoder, self.picture.as_ref().unwrap()).unwrap();
            self.gpu.wait(self.gpu.submit([encoder.finish()])).unwrap();
            let Pixels::Bytes(bytes) = readback.into_picture().unwrap().pixels else { panic!("not bytes") };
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
        assert!(rig.answer().is_err_and(|error| error.to_string().contains("did not end")));
        assert!(rig.answer().unwrap().is_none());
        assert_eq!(rig.shown_red(), 7);

        rig.ask(None, 10, 2.0, false);
        assert!(rig.answer().unwrap().is_some());
        assert_eq!(rig.shown_red(), 10);
    }
}
