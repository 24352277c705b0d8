//! A substitute for the event loop and the window, which drives a session on a fake clock.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::diagnostic::{Error, Result};
use crate::plan::uniforms::TILE_SIDE;
use crate::render::{ReadbackPool, WeakGpu};
use crate::viewer::Options;
use crate::viewer::active_shader::ShaderEvent;
use crate::viewer::capture::CaptureEvent;
use crate::viewer::command::{Command, ShaderCommand};
use crate::viewer::comparison::Comparison;
use crate::viewer::event_sender::EventSender;
use crate::viewer::gpu_recovery::{GpuOwner, GpuRecovery};
use crate::viewer::open_shader::OpenShader;
use crate::viewer::playlist::Transition;
use crate::viewer::render_thread::{FrameEvent, Image, Quality, RenderEvent};
use crate::viewer::session::{Session, SessionEvent, WindowState};
use crate::viewer::timers::Timers;
use crate::{Gpu, Pixels};

/// How long a test waits for another thread, in real time, before it fails.
const TIMEOUT: Duration = Duration::from_secs(90);

/// A shader without state. Its red channel is the time in tenths of a second.
pub const CLOCK: &str = "void mainImage(out vec4 O, vec2 P) { O = vec4(iTime * 10., 0, 0, 255) / 255.; }";

/// A shader with state. Its red channel counts the frames that have been drawn since its buffers were empty.
pub const COUNTER: &str = "#iStorage uint count[1]
#iCompute add 1
void add() { count[0]++; }
void mainImage(out vec4 O, vec2 P) { O = vec4(count[0], 0, 0, 255) / 255.; }";

/// Returns a shader whose red, green and blue channels are these three GLSL expressions, from 0 to 255.
pub fn showing(channels: &str) -> String {
    format!("void mainImage(out vec4 O, vec2 P) {{ O = vec4({channels}, 255) / 255.; }}\n")
}

/// Returns the simulated cost of a frame of some quality.
type CostModel = Box<dyn Fn(Quality) -> Duration>;

pub struct Rig {
    pub session: Session,
    pub window: WindowState,
    pub adapter: FakeAdapter,
    pub now: Instant,
    /// How many frames the video encoder has read from the GPU.
    pub encoded_frames: usize,
    /// The quality of each frame that has been drawn, in order.
    pub drawn_qualities: Vec<Quality>,
    costs: Option<CostModel>,
    recovery: GpuRecovery,
    /// This comes after the session, so that it is dropped once the session's threads have been told to end.
    events: EventQueue,
    folder: TempDir,
}

struct EventQueue(Receiver<SessionEvent>);

impl Drop for EventQueue {
    /// Waits until every thread has dropped its sender. A thread that is still inside the driver when the last test
    /// ends would crash the process.
    fn drop(&mut self) {
        while self.0.recv_timeout(Duration::from_secs(5)).is_ok() {}
    }
}

/// Opens the GPU as the window would, and can pretend that its driver is away.
pub struct FakeAdapter {
    gpu: Option<Gpu>,
    released: Option<WeakGpu>,
    /// Whether opening the adapter by its name fails.
    pub is_missing: bool,
    /// For each time that the GPU was opened again, whether the old device had been released by then.
    pub reopenings: Vec<bool>,
}

impl Rig {
    /// Opens a session on one shader, `a.glsl`, and lets it draw its first frame.
    pub fn open(shader: &str, options: Options) -> Self {
        Self::with_files(&[("a.glsl", shader)], 1, options)
    }

    /// Writes `files`, and opens a session whose playlist is the first `shader_count` of them. The option `compare`
    /// may name another of them.
    pub fn with_files(files: &[(&str, &str)], shader_count: usize, options: Options) -> Self {
        let options = Options {
            // The quality would otherwise depend on how long frames really take.
            sharp: true,
            ..options
        };
        Self::start(files, shader_count, options, None)
    }

    /// Writes `files`, and opens a session on the first of them, whose frames report the costs that `costs` gives.
    pub fn with_costs(files: &[(&str, &str)], options: Options, costs: impl Fn(Quality) -> Duration + 'static) -> Self {
        Self::start(files, 1, options, Some(Box::new(costs)))
    }

    fn start(files: &[(&str, &str)], shader_count: usize, options: Options, costs: Option<CostModel>) -> Self {
        // A canvas of one tile is drawn in one submission, so no frame can reach a time limit on the real clock.
        let side = if costs.is_some() { TILE_SIDE } else { 8 };
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let shaders = files[..shader_count].iter().map(|(name, _)| folder.path().join(name));
        let options = Options {
            shaders: shaders.collect(),
            shots: folder.path().join("shots"),
            data_folder: Some(folder.path().join("data")),
            compare: options.compare.as_ref().map(|name| folder.path().join(name)),
            mute: true,
            ..options
        };
        let (sender, events) = mpsc::channel();
        let sender = EventSender::new(move |event| drop(sender.send(event)));
        let now = Instant::now();
        let mut session = Session::new(Arc::new(options), sender, now);
        let gpu = open_gpu();
        session.attach_gpu(&gpu);
        let mut rig = Self {
            session,
            window: WindowState {
                size: [side; 2],
                is_visible: true,
                ..WindowState::default()
            },
            adapter: FakeAdapter {
                gpu: Some(gpu),
                released: None,
                is_missing: false,
                reopenings: Vec::new(),
            },
            now,
            encoded_frames: 0,
            drawn_qualities: Vec::new(),
            costs,
            recovery: GpuRecovery::default(),
            events: EventQueue(events),
            folder,
        };
        rig.settle();
        rig
    }

    pub fn shader(&self) -> &OpenShader {
        &self.session.current().shader
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Replaces a file in one step, so that no build reads half of it.
    pub fn save(&self, name: &str, text: &str) {
        std::fs::write(self.path("unfinished"), text).unwrap();
        std::fs::rename(self.path("unfinished"), self.path(name)).unwrap();
    }

    /// Runs a command, and waits for the builds and frames that it starts.
    pub fn execute(&mut self, command: impl Into<Command>) {
        self.session.execute(command.into(), self.now);
        self.settle();
    }

    /// Runs a command, and plays for as long as its frame may take to be due.
    pub fn execute_and_show(&mut self, command: impl Into<Command>) {
        self.execute(command);
        self.play(0.02);
    }

    /// Sets a parameter as OSC does.
    pub fn set(&mut self, name: &str, text: &str) {
        self.execute_and_show(ShaderCommand::SetParameterText {
            name: name.into(),
            text: text.into(),
        });
    }

    /// Moves the clock on by `seconds`, stopping at each timer as the event loop would.
    pub fn play(&mut self, seconds: f64) {
        let end = self.now + Duration::from_secs_f64(seconds);
        while let Some(deadline) = self.settle().filter(|&deadline| deadline <= end) {
            self.now = deadline;
        }
        self.now = end;
        self.settle();
    }

    /// Handles events, without advancing the clock, until `holds` is true.
    #[track_caller]
    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        loop {
            self.update();
            if holds(self) {
                return;
            }
            assert!(start.elapsed() < TIMEOUT, "waited in vain: {:?}", self.shader().error());
            if let Ok(mut event) = self.events.0.recv_timeout(Duration::from_millis(20)) {
                self.intercept(&mut event);
                self.session.on_event(event, self.now);
            }
        }
    }

    /// Counts the frames that an event reports, and gives them their simulated costs.
    fn intercept(&mut self, event: &mut SessionEvent) {
        match event {
            SessionEvent::Capture(CaptureEvent::FrameTaken(_)) => self.encoded_frames += 1,
            SessionEvent::Shader(_, ShaderEvent::Render(RenderEvent::Frame(_, FrameEvent::Done(drawn)))) => {
                let stats = &mut drawn.stats;
                self.drawn_qualities.push(stats.quality);
                if let Some(costs) = &self.costs {
                    stats.cost = Some(costs(stats.quality));
                    stats.compile_time = Duration::ZERO;
                }
            }
            _ => {}
        }
    }

    /// Waits for a capture to be saved, and returns its path.
    #[track_caller]
    pub fn wait_for_file(&mut self) -> PathBuf {
        self.wait_until(|rig| rig.notice().starts_with("saved "));
        self.notice().strip_prefix("saved ").unwrap().into()
    }

    /// Waits for a file's change to be seen, built and drawn in this colour.
    #[track_caller]
    pub fn wait_for_color(&mut self, color: [u8; 3]) {
        self.wait_until(|rig| !rig.is_busy() && rig.session.image().map(color_of) == Some(color));
    }

    /// Returns the colour of the image that belongs on the screen.
    pub fn color(&self) -> [u8; 3] {
        color_of(self.session.image().expect("there is no image"))
    }

    pub fn red(&self) -> u8 {
        self.color()[0]
    }

    pub fn notice(&self) -> &str {
        self.session.notice(self.now).map_or("", |notice| &notice.text)
    }

    /// Waits until no build and no frame is running. Returns the next timer's deadline.
    pub fn settle(&mut self) -> Option<Instant> {
        loop {
            self.wait_until(|rig| !rig.is_busy());
            let deadline = self.update();
            if !self.is_busy() {
                return deadline;
            }
        }
    }

    /// Does what the event loop does before it sleeps, with a window that presents each image at once.
    pub fn update(&mut self) -> Option<Instant> {
        let mut timers = Timers::default();
        self.recovery
            .update(&mut self.session, &mut self.adapter, &mut timers, self.now);
        self.window.presented_image = self.session.image().map(Image::id);
        self.session.update(self.window.clone(), &mut timers, self.now);
        timers.next_deadline()
    }

    fn is_busy(&self) -> bool {
        let session = &self.session;
        let is_working = |shader: &OpenShader| shader.building_since().is_some() || shader.frames_in_flight() > 0;
        let is_blending = matches!(&session.transition, Transition::Blending(blend) if blend.is_drawing());
        let blender = session.gpu.as_ref().and_then(|gpu| gpu.blender.as_ref());
        let outgoing = session.transition.outgoing();
        is_working(&session.current.shader)
            || session.current.shader.is_building_adaptive()
            || outgoing.is_some_and(|outgoing| outgoing.shader.frames_in_flight() > 0)
            || is_blending
            || session.comparison().is_some_and(Comparison::is_busy)
            || blender.is_some_and(|blender| blender.is_building())
            || session.captures.is_encoder_behind()
            || session.playlist.step_requested_at().is_some()
    }
}

impl Drop for Rig {
    /// Finishes a recording before its folder is removed.
    fn drop(&mut self) {
        let _ = self.session.captures.finish();
    }
}

impl FakeAdapter {
    /// Destroys the device, as a reset of the driver does.
    pub fn lose_device(&self) {
        let device = &self.gpu.as_ref().expect("the GPU is not open").device;
        device.destroy();
        // wgpu reports a real loss at once, and a destroyed device only when it is polled.
        let _ = device.poll(wgpu::PollType::wait_indefinitely());
    }

    pub fn is_released(&self) -> bool {
        self.released.as_ref().is_some_and(WeakGpu::is_released)
    }
}

impl GpuOwner for FakeAdapter {
    fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }

    fn release_gpu(&mut self) {
        self.released = self.gpu.take().map(|gpu| gpu.downgrade());
    }

    fn open_gpu(&mut self, adapter: Option<&str>) -> Result<Gpu> {
        if self.is_missing && adapter.is_some() {
            return Err(Error::new("no adapter has that name"));
        }
        self.reopenings.push(self.is_released());
        let mut gpu = open_gpu();
        if self.is_missing {
            Arc::get_mut(&mut gpu.caps).unwrap().adapter.name = "Spare".into();
        }
        Ok(self.gpu.insert(gpu).clone())
    }
}

fn open_gpu() -> Gpu {
    let gpu = Gpu::new(None).unwrap();
    gpu.wait_by_polling();
    gpu
}

pub fn pixels_of(image: &Image) -> Vec<u8> {
    match image.read(&ReadbackPool::new(1)).unwrap().pixels {
        Pixels::Bytes(bytes) => bytes,
        Pixels::Floats(_) => panic!("an image holds bytes"),
    }
}

fn color_of(image: &Image) -> [u8; 3] {
    let bytes = pixels_of(image);
    [bytes[0], bytes[1], bytes[2]]
}
