//! What the command line says about the window. Options never change once the window is open.

use std::net::SocketAddr;
use std::path::PathBuf;

use super::capture::RecordingFormat;
use crate::export::FrameSnapshot;
use crate::project::inspection::Inspection;
use crate::render::DisplaySettings;
use crate::{LoadOptions, Project, SceneOptions};

#[derive(Clone, Default)]
pub struct Options {
    /// The shaders to play, at least one. The window opens the first, and more than one are a playlist.
    pub shaders: Vec<PathBuf>,
    /// Whether the New and Open buttons are shown over the first shader.
    pub shows_welcome: bool,
    pub load: LoadOptions,
    pub scene: SceneOptions,
    /// Part of the name of the adapter to draw with.
    pub adapter: Option<String>,
    /// The size of the canvas. With None, the canvas follows the window.
    pub size: Option<[u32; 2]>,
    /// The time that the first shader starts at, in seconds.
    pub time: f64,
    /// The frame rate that the user or an input video gives. With None, the window chooses one.
    pub fps: Option<f64>,
    /// The pixel at which the mouse button is held until the user clicks.
    pub mouse: Option<[f32; 2]>,
    /// The value of `iDate` at time 0. With None, `iDate` is the current date.
    pub date: Option<jiff::civil::DateTime>,
    /// The folder for screenshots and recordings.
    pub shots: PathBuf,
    /// The folder for new shaders, pasted shaders and copies of gallery scenes.
    pub new_files: PathBuf,
    /// The folder for unsaved text, the list of recent files and the history. With None, none of them is kept.
    pub data_folder: Option<PathBuf>,
    /// Whether each saved version of a shader is added to its history.
    pub keeps_history: bool,
    /// The shader that the first shader is compared with.
    pub compare: Option<PathBuf>,
    /// Whether the editor is shown and focused at the start.
    pub edit: bool,
    pub on_top: bool,
    pub paused: bool,
    /// Whether to shade every pixel of the canvas even if the frame rate drops.
    pub sharp: bool,
    /// How many samples per pixel a picture at rest is refined to, if more than one.
    pub samples: Option<u32>,
    pub mute: bool,
    pub record_as: RecordingFormat,
    /// Whether the studio is shown at the start.
    pub studio: bool,
    /// The frame that the first shader starts paused at.
    pub like: Option<FrameSnapshot>,
    pub timings: bool,
    /// Whether the language server sends the shader's text on standard input.
    pub follows_editor: bool,
    /// Whether this is the macOS app, to which Finder sends files as events.
    pub opens_finder_files: bool,
    pub inspection: Inspection,
    pub display: DisplaySettings,
    /// Whether this is a show, in which nothing is drawn over the picture and the studio has a window of its own.
    pub show: bool,
    pub fullscreen: bool,
    /// The monitor to open on, counted from 1 and from the left.
    pub monitor: Option<u32>,
    /// How many seconds each shader of the playlist plays before the next comes.
    pub every: Option<f64>,
    /// How many seconds a transition takes.
    pub fade: f64,
    /// The shader that blends from one entry of the playlist to the next. With None, the picture cuts.
    pub transition: Option<Project>,
    pub osc: Option<SocketAddr>,
    /// Part of the names of the MIDI ports to listen to.
    pub midi: Option<String>,
}

impl Options {
    /// Returns whether OSC or MIDI can change parameters.
    pub(super) fn has_remote(&self) -> bool {
        self.osc.is_some() || self.midi.is_some()
    }
}
