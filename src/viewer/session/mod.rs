//! Everything that the window does which needs no display: the current shader, the playlist, the history, a
//! comparison, captures and audio.
//!
//! A session is driven by three calls, each of which takes the time as an argument. [`Session::execute`] runs a command
//! of the user's, [`Session::on_event`] takes in what another thread reports, and [`Session::update`] then starts
//! whatever is due. So the tests drive it with a fake clock and without an X server.

mod audio;
mod capturing;
mod commands;
mod comparing;
mod event;
mod event_handling;
mod gpu;
mod switching;
#[cfg(test)]
mod tests;
mod versions;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::audio::Audio;
pub use self::event::SessionEvent;
use self::gpu::SessionGpu;
use super::Options;
use super::active_shader::{ActiveShader, StudioNeeds};
use super::builder::ShaderSource;
use super::capture::Captures;
use super::command::ShaderCommand;
use super::comparison::Comparison;
use super::event_sender::EventSender;
use super::history::History;
use super::open_shader::{
    BuildConditions, Feedback, FrameConditions, FrameRates, OpenShader, ParameterOverrides, StartState,
};
use super::playlist::{Playlist, Prefetcher, Transition};
use super::render_thread::{Image, ImageId};
use super::tempo::{TapTempo, Tempo};
use super::timers::Timers;
use super::timings::Timings;
use super::working_folder::WorkingFolder;
use crate::diagnostic::{Error, Result, printable};
use crate::editor_link::EditorText;
use crate::export::FrameSnapshot;
use crate::terminal;

/// How long a notice is shown.
const NOTICE_TIME: Duration = Duration::from_secs(4);

/// What the session needs to know about the window.
#[derive(Clone, Debug, Default)]
pub struct WindowState {
    /// The window's size in pixels, as it would be without the studio.
    pub size: [u32; 2],
    pub is_visible: bool,
    pub screen_rate: Option<f64>,
    /// The image that was last put on the screen.
    pub presented_image: Option<ImageId>,
    pub studio: StudioNeeds,
}

/// A message that is shown over the picture for a few seconds.
pub struct Notice {
    pub text: String,
    pub until: Instant,
}

pub struct Session {
    options: Arc<Options>,
    events: EventSender<SessionEvent>,
    folder: WorkingFolder,
    /// The window's state at the last update.
    window: WindowState,
    /// This is None while a lost GPU is being opened again.
    gpu: Option<SessionGpu>,
    current: ActiveShader,
    transition: Transition,
    /// The shader or the earlier version that the current shader is compared with.
    comparison: Option<Comparison>,
    history: History,
    playlist: Playlist,
    prefetcher: Prefetcher,
    /// How many seconds the current shader had played when `--every` last began to count.
    turn_started_at: f64,
    /// The values of the shaders that were open earlier, which they get back when they are opened again.
    saved_parameters: HashMap<PathBuf, ParameterOverrides>,
    /// The last text that an editor has sent.
    editor_text: Option<EditorText>,
    captures: Captures,
    audio: Audio,
    /// With None, the beat follows the shader's time.
    tempo: Option<Tempo>,
    taps: TapTempo,
    notice: Option<Notice>,
    timings: Option<Timings>,
    /// Whether anything that the overlay or the studio shows may have changed.
    needs_redraw: bool,
    /// Whether the user has quit, so that only the screenshots that were asked for are still drawn.
    is_quitting: bool,
}

impl Session {
    /// Opens the first shader. Nothing is built until [`Self::attach_gpu`] has been called.
    pub fn new(options: Arc<Options>, events: EventSender<SessionEvent>, launched_at: Instant) -> Self {
        let folder = WorkingFolder::current();
        let source = ShaderSource {
            path: options.shaders[0].clone(),
            load: options.load.clone(),
            folder: folder.clone(),
        };
        let mut settings = options.like.as_ref().map(FrameSnapshot::settings).unwrap_or_default();
        settings.extend(options.load.settings.clone());
        let start = StartState {
            time: options.time,
            is_paused: options.paused,
            parameters: ParameterOverrides::new(settings),
            inspection: options.inspection.clone(),
            display: options.display,
            snapshot: options.like.clone(),
            waits_for_text: options.follows_editor,
        };
        let shader = OpenShader::new(Arc::clone(&options), source, start);
        let shader_events = events.for_shader(shader.id());
        // In a show, a stray key must not put the gallery in front of the audience.
        let playlist = if options.shaders.len() > 1 || options.show {
            Playlist::of_files(&options.shaders)
        } else {
            Playlist::gallery(shader.path())
        };
        let history_events = events.wrapping(SessionEvent::History);
        let mut session = Self {
            history: History::new(&options, folder.resolve(shader.path()), history_events),
            comparison: None,
            current: ActiveShader::new(shader, options.timings, shader_events),
            folder,
            window: WindowState::default(),
            gpu: None,
            transition: Transition::None,
            playlist,
            prefetcher: Prefetcher::new(events.wrapping(SessionEvent::Playlist)),
            turn_started_at: 0.0,
            saved_parameters: HashMap::new(),
            editor_text: None,
            captures: Captures::new(events.wrapping(SessionEvent::Capture)),
            audio: Audio::new(options.mute, events.wrapping(SessionEvent::AudioFailed)),
            tempo: None,
            taps: TapTempo::default(),
            notice: None,
            timings: options.timings.then(|| Timings::new(launched_at)),
            needs_redraw: true,
            is_quitting: false,
            events,
            options,
        };
        session.compare_as_options_say();
        session
    }

    /// Starts all work that is due, and sets timers for what will be due without another event.
    pub fn update(&mut self, window: WindowState, timers: &mut Timers, now: Instant) {
        self.window = window;
        if self.gpu.is_none() {
            return self.save_screenshots_now(now);
        }
        if !self.is_quitting {
            self.update_playlist(timers, now);
            self.update_path_probe();
            let conditions = self.build_conditions();
            let outgoing = self.transition.outgoing().map(|outgoing| &outgoing.shader);
            self.current.update_build(conditions, outgoing, timers, now);
            if let Some(comparison) = &mut self.comparison {
                comparison.update_build(&self.current, conditions, timers, now);
            }
        }
        self.transition.update(&self.current, timers, now);
        self.update_frames(timers, now);
        self.update_studio_data(timers, now);

        let has_scene = self.current.shader.scene().is_some();
        let audible = match self.transition.outgoing() {
            Some(outgoing) if !has_scene => outgoing,
            _ => &self.current,
        };
        self.audio.follow(&audible.shader, now);
    }

    /// Starts the frames that are due: those of the current shader, of the outgoing one, and of their transition.
    fn update_frames(&mut self, timers: &mut Timers, now: Instant) {
        let is_presenting = self.image().map(Image::id) != self.window.presented_image;
        let conditions = FrameConditions {
            canvas: self.canvas(),
            screen_rate: self.window.screen_rate,
            is_visible: self.window.is_visible && !self.is_quitting,
            is_output_busy: (self.image().is_some() && is_presenting) || self.captures.is_encoder_behind(),
            wants_screenshot: false,
            is_measured: self.window.studio.measures_frames(),
            tempo: self.tempo,
        };
        let current_conditions = self.update_comparison(conditions, timers, now);
        let current = self.current.shader.id();
        let is_recording = self.captures.recording_size().is_some();
        let is_paused = self.current.shader.transport().is_paused();
        let captured = self.captured_shader().shader.id();
        let wants_screenshot = self.captures.has_pending_screenshots();

        for active in [Some(&mut self.current), self.transition.outgoing_mut()]
            .into_iter()
            .flatten()
        {
            let shader = &mut active.shader;
            let mut conditions = if shader.id() == current {
                current_conditions
            } else {
                conditions
            };
            conditions.wants_screenshot = wants_screenshot && shader.id() == captured;
            shader.set_recording(is_recording, now);
            shader.execute(ShaderCommand::SetPaused(is_paused), conditions.canvas, now);
            let was_idle = shader.frames_in_flight() == 0;
            if active.update_frames(conditions, timers, now) {
                // A screenshot shows the end of a seek, and not a frame on the way.
                if conditions.wants_screenshot && (self.is_quitting || !active.shader.is_seeking()) {
                    self.captures.frame_has_started();
                }
                if let Some(timings) = &mut self.timings
                    && !was_idle
                {
                    timings.count_overlap();
                }
            }
        }
        self.save_screenshots_unless_frame_comes(now);

        if let Transition::Blending(blend) = &mut self.transition
            && let Some(blender) = self.gpu.as_mut().and_then(|gpu| gpu.blender.as_mut())
            && conditions.is_visible
            && !conditions.is_output_busy
        {
            let rates = FrameRates {
                requested: self.options.fps,
                screen: conditions.screen_rate,
            };
            let frame_rate = rates.frame_rate(false);
            if let Err(error) = blend.draw(blender, &self.current, conditions.canvas, frame_rate, timers, now) {
                self.cut_transition(&error, now);
            }
        }
    }

    fn update_studio_data(&mut self, timers: &mut Timers, now: Instant) {
        self.current.update_readings(&self.window.studio, timers, now);
        if self.window.studio.is_shown
            && let Some(scene) = self.current.shader.scene()
        {
            let folder = || self.folder.resolve(&self.options.shots);
            self.current.studio_data.update_looks(folder, scene.project().name());
        }
    }

    fn build_conditions(&self) -> BuildConditions {
        BuildConditions {
            is_studio_shown: self.window.studio.is_shown,
            profiles: self.window.studio.profiles,
            watches: self.window.studio.watches,
            prefers_compute: self.gpu.as_ref().is_some_and(SessionGpu::prefers_compute),
        }
    }

    /// Waits for the captures and the versions that are being written, and for nothing else. The process has to end
    /// after this, because threads may be left inside the driver.
    pub fn close(mut self, now: Instant) -> Result<()> {
        self.quit();
        self.save_screenshots_now(now);
        if let Some(timings) = &mut self.timings {
            timings.print_summary();
        }
        let outcome = self.captures.finish();
        self.history.finish();
        // Dropping a device or the audio thread would wait for it.
        std::mem::forget(self);
        outcome
    }

    pub fn is_quitting(&self) -> bool {
        self.is_quitting
    }

    /// Returns whether the user has quit and no screenshot still needs a frame.
    pub fn has_quit(&self) -> bool {
        self.is_quitting && !self.captures.has_pending_screenshots()
    }

    pub fn current(&self) -> &ActiveShader {
        &self.current
    }

    pub fn playlist(&self) -> &Playlist {
        &self.playlist
    }

    /// Returns the image that belongs on the screen.
    pub fn image(&self) -> Option<&Image> {
        let compared = self.comparison.as_ref().and_then(Comparison::image);
        self.transition.image().or(compared).or(self.current.image())
    }

    /// Returns the size that the next frame will have. A recording keeps its size.
    pub fn canvas(&self) -> [u32; 2] {
        let fixed = self.captures.recording_size().or(self.current.shader.fixed_canvas());
        fixed.unwrap_or(self.window.size.map(|side| side.max(1)))
    }

    pub fn is_recording(&self) -> bool {
        self.captures.recording_size().is_some()
    }

    pub fn notice(&self, now: Instant) -> Option<&Notice> {
        self.notice.as_ref().filter(|notice| now < notice.until)
    }

    /// Returns the measurements of `--timings`, if that was given.
    pub fn timings(&mut self) -> Option<&mut Timings> {
        self.timings.as_mut()
    }

    /// Returns whether the overlay or the studio has to be drawn again, and clears that flag.
    pub fn take_needs_redraw(&mut self) -> bool {
        std::mem::take(&mut self.needs_redraw)
    }

    /// Shows a message over the picture.
    fn notify(&mut self, text: &str, now: Instant) {
        self.set_notice(printable(text), now);
    }

    /// Shows an error over the picture, with a line for each message and each hint.
    fn notify_of(&mut self, error: &Error, now: Instant) {
        let lines: Vec<_> = error.to_string().lines().map(printable).collect();
        self.set_notice(lines.join("\n"), now);
    }

    fn set_notice(&mut self, text: String, now: Instant) {
        let until = now + NOTICE_TIME;
        self.notice = Some(Notice { text, until });
        self.needs_redraw = true;
    }

    /// Shows a message, and also prints it, since a show may have no window for it.
    pub fn announce(&mut self, text: &str, now: Instant) {
        terminal::print_notice(format!("note: {}", printable(text)));
        self.notify(text, now);
    }

    /// Announces an error together with what the window does about it.
    fn announce_error(&mut self, error: &Error, consequence: &str, now: Instant) {
        terminal::print_notice(error);
        self.announce(consequence, now);
        let first_diagnostic = error.diagnostics().iter().take(1).cloned();
        self.notify_of(&first_diagnostic.map(|first| first.hint(consequence)).collect(), now);
    }

    fn give_feedback(&mut self, feedback: Feedback, now: Instant) {
        match feedback {
            Feedback::Notice(text) => self.notify(&text, now),
            Feedback::Announcement(text) => self.announce(&text, now),
            Feedback::Error(error) => {
                terminal::print_notice(&error);
                self.notify_of(&error, now);
            }
        }
    }
}
