use std::sync::mpsc::Receiver;

use super::*;
use crate::render::{DisplaySettings, ReadbackPool, Rollback};
use crate::viewer::jobs::JobId;
use crate::{Frame, Pixels, Project, Scene, SceneOptions};

/// The red channel is the frame's number, and the frame at 1 s never ends.
const NUMBERED: &str = "void mainImage(out vec4 O, vec2 P) {
    float x = P.x;
    while (iTime == 1. && x > -1.) x = abs(sin(x));
    O = vec4(float(iFrame) / 255., step(1e9, x), 0, 1);
}";

/// The red channel counts the frames in storage, and the frame at 1 s never ends after it has counted.
const COUNTING: &str = "#iStorage uint count[1]
#iCompute add 1
void add() { count[0]++; }
void mainImage(out vec4 O, vec2 P) {
    float x = P.x;
    while (iTime == 1. && x > -1.) x = abs(sin(x));
    O = vec4(float(count[0]) / 255., step(1e9, x), 0, 1);
}";

struct Rig {
    thread: RenderThread,
    events: Receiver<RenderEvent>,
    /// The scene that the first job brings.
    scene: Option<Scene>,
    /// The image that the window would be showing.
    image: Option<Image>,
    may_overlap: bool,
}

impl Rig {
    fn new(shader: &str, shares_device: bool) -> Self {
        let window_gpu = Gpu::new(None).unwrap();
        window_gpu.wait_by_polling();
        let shader_gpu = match shares_device {
            true => window_gpu.clone(),
            false => window_gpu.open_sibling().unwrap(),
        };
        let project = Project::from_source("a.glsl", shader).unwrap();
        let (sender, events) = mpsc::channel();
        let sender = EventSender::new(move |event| drop(sender.send(event)));
        Self {
            thread: RenderThread::start(&window_gpu, false, sender),
            events,
            scene: Some(Scene::build(&shader_gpu, project, &SceneOptions::default()).unwrap()),
            image: None,
            may_overlap: false,
        }
    }

    /// Returns a rig that has drawn until its frames may overlap.
    fn pipelined(shares_device: bool) -> Self {
        let mut rig = Self::new(NUMBERED, shares_device);
        let is_pipelined = (0..1000).any(|_| {
            rig.draw(Start::Continue, 0, 0.0);
            rig.may_overlap
        });
        assert!(is_pipelined);
        rig
    }

    fn job(&mut self, start: Start, number: u32, time: f64) -> FrameJob {
        FrameJob {
            id: JobId::unique(),
            scene: self.scene.take(),
            adaptive_scene: None,
            start,
            preroll: Vec::new(),
            frame: Frame {
                number,
                time,
                ..Frame::default()
            },
            display: DisplaySettings::default(),
            canvas: [8, 8],
            quality: Quality::EXACT,
            time_limit: None,
            video_wait: None,
            rollback: Rollback::Possible,
            wants_image: true,
            transition_inputs: None,
            cancel: CancelToken::default(),
        }
    }

    fn send(&mut self, start: Start, number: u32, time: f64) {
        let job = self.job(start, number, time);
        self.thread.draw(job);
    }

    fn draw(&mut self, start: Start, number: u32, time: f64) -> FrameEvent {
        self.send(start, number, time);
        self.last_answer()
    }

    /// Waits for the last answer to the oldest job.
    fn last_answer(&mut self) -> FrameEvent {
        loop {
            let RenderEvent::Frame(_, event) = self.events.recv().unwrap() else {
                continue;
            };
            match &event {
                FrameEvent::Submitted { image, overlap_after } => {
                    self.image = image.clone().or(self.image.take());
                    self.may_overlap = overlap_after.is_some();
                    continue;
                }
                FrameEvent::Done(drawn) => self.image = drawn.image.clone(),
                FrameEvent::Cancelled | FrameEvent::TimedOut | FrameEvent::Failed(_) => {}
            }
            return event;
        }
    }

    fn red(&self) -> u8 {
        red_of(self.image.as_ref().unwrap())
    }
}

fn red_of(image: &Image) -> u8 {
    match image.read(&ReadbackPool::new(1)).unwrap().pixels {
        Pixels::Bytes(bytes) => bytes[0],
        Pixels::Floats(_) => panic!("an image holds bytes"),
    }
}

#[test]
fn overlapping_frames_are_answered_in_order_and_each_keeps_its_image() {
    for shares_device in [true, false] {
        let mut rig = Rig::pipelined(shares_device);
        for number in 1..=50 {
            rig.send(Start::Overlap, number, 0.0);
        }
        let answers: Vec<_> = (1..=50).map(|_| rig.last_answer()).collect();
        for (number, answer) in (1..).zip(answers) {
            let FrameEvent::Done(drawn) = answer else {
                panic!("frame {number} was not drawn")
            };
            assert_eq!(red_of(&drawn.image.unwrap()), number);
        }
    }
}

#[test]
fn neither_a_failed_frame_nor_the_one_behind_it_reaches_the_picture() {
    for shares_device in [true, false] {
        let mut rig = Rig::pipelined(shares_device);
        rig.send(Start::Continue, 7, 0.0);
        rig.send(Start::Overlap, 8, 1.0);
        rig.send(Start::Overlap, 9, 2.0);
        assert!(matches!(rig.last_answer(), FrameEvent::Done(_)));
        assert!(matches!(rig.last_answer(), FrameEvent::Failed(error) if error.to_string().contains("did not end")));
        assert!(matches!(rig.last_answer(), FrameEvent::Cancelled));
        assert_eq!(rig.red(), 7);

        assert!(matches!(rig.draw(Start::Continue, 10, 2.0), FrameEvent::Done(_)));
        assert_eq!(rig.red(), 10);
    }
}

#[test]
fn a_failed_frame_and_a_redo_leave_storage_as_it_was_before_them() {
    let mut rig = Rig::new(COUNTING, true);
    for number in 0..20 {
        rig.draw(Start::Continue, number, 0.0);
    }
    assert!(matches!(rig.draw(Start::Continue, 20, 1.0), FrameEvent::Failed(_)));
    for start in [Start::Continue, Start::Redo, Start::Redo] {
        rig.draw(start, 20, 0.0);
        assert_eq!(rig.red(), 21);
    }
}

#[test]
fn the_frame_after_a_cancelled_redo_loses_no_step() {
    let mut rig = Rig::new(COUNTING, true);
    let scene = rig.scene.clone();
    for number in 0..5 {
        rig.draw(Start::Continue, number, 0.0);
    }
    // The first frame of a new scene is drawn in parts, so it can be cancelled.
    rig.scene = scene;
    let redo = rig.job(Start::Redo, 4, 0.0);
    redo.cancel.cancel();
    rig.thread.draw(redo);
    assert!(matches!(rig.last_answer(), FrameEvent::Cancelled));
    rig.draw(Start::Continue, 5, 0.0);
    assert_eq!(rig.red(), 6);
}
