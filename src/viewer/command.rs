//! Everything that the user can ask for. Keys, the mouse, OSC, MIDI, the studio, the editor and dropped files all
//! produce these commands, and nothing else changes the window's state on the user's behalf.

use std::path::PathBuf;
use std::time::Instant;

use super::comparison::ComparisonCommand;
use super::history::HistoryCommand;
use super::start_screen::Page;
use super::tempo::Tempo;
use crate::editor_link::EditorText;
use crate::project::inspection::{Inspection, Line};
use crate::project::parameters::{MidiBinding, Parameter, Value};
use crate::render::DisplaySettings;

#[derive(Clone, Debug)]
pub enum Command {
    /// A command for the shader that is open.
    Shader(ShaderCommand),
    /// A command for the windows on the screen.
    Window(WindowCommand),
    /// A command for the strip of saved versions.
    History(HistoryCommand),
    /// A command for the comparison with another shader or an earlier version.
    Comparison(ComparisonCommand),
    /// Opens a shader, or goes to the frame that a screenshot shows.
    OpenFile(PathBuf),
    /// Saves a shader's text as a new file, and opens that.
    OpenText(String),
    /// Shows an editor's unsaved text.
    FollowEditor(EditorText),
    /// Goes to the next or the previous shader of the playlist or the gallery.
    Step(Direction),
    Screenshot(ScreenshotSize),
    ToggleRecording,
    ToggleMute,
    /// Taps the tempo at this instant.
    Tap(Instant),
    SetTempo(Tempo),
    /// Changes the rate of the beat, and keeps its count.
    SetBeatsPerMinute(f64),
    /// Shows a message over the picture for a few seconds.
    Notify(String),
    /// Like `Notify`, but also prints the message in the terminal.
    Announce(String),
    Quit,
}

#[derive(Clone, Debug)]
pub enum ShaderCommand {
    Input(Input),
    TogglePause,
    SetPaused(bool),
    /// Pauses, and goes back to the time of a frame that was just shown if that needs no replay.
    PauseAt(f64),
    /// Goes to time 0 with empty buffers.
    Restart,
    /// Goes to a time, in seconds.
    Seek(f64),
    /// Pauses, and goes this many frames forwards or backwards.
    StepFrames(i32),
    SetSpeed(f64),
    SetLoop(Option<LoopRange>),
    SetParameter(Box<Parameter>, Value),
    /// Sets a declared parameter to a value that is written as `--set` takes it.
    SetParameterText {
        name: String,
        text: String,
    },
    /// Reports that a MIDI controller, such as a knob or a fader, has moved to a position from 0 to 1.
    MoveController(MidiBinding, f64),
    /// Starts MIDI learn, which binds the next controller that moves to a component of a parameter. None cancels it.
    LearnMidiBinding(Option<MidiLearnTarget>),
    ResetParameters,
    /// Writes the parameters' values into the shader's source.
    WriteParameters,
    /// Chooses the pass and the debug view that the picture shows.
    Inspect(Inspection),
    SetDisplay(DisplaySettings),
    /// Turns the wipe between a filter's input and its result on or off. In a comparison, goes to the next mode.
    ToggleWipe,
}

/// What the user does with the keyboard and the mouse. Positions are pixels of the canvas, from its bottom left.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    /// A key with this JavaScript `keyCode` went down or up.
    Key {
        code: u8,
        is_down: bool,
    },
    /// The window lost the focus, so no key is held any more.
    ReleaseAllKeys,
    PointerMoved {
        pixel: [f32; 2],
        /// Whether the pointer is over the picture, and not over the studio.
        is_over_picture: bool,
        /// The movement to the right and upwards, in heights of the picture.
        movement: [f32; 2],
    },
    ButtonPressed {
        pixel: [f32; 2],
    },
    ButtonReleased,
    Scrolled {
        notches: f32,
    },
}

impl Input {
    /// Returns the fraction of the canvas's width that a wipe moves to, if the pointer has moved over the picture.
    pub fn wipe_position(self, canvas: [u32; 2]) -> Option<f32> {
        match self {
            Self::PointerMoved {
                pixel,
                is_over_picture: true,
                ..
            } => Some(pixel[0] / canvas[0] as f32),
            _ => None,
        }
    }
}

/// The direction of a step through a playlist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

/// Whether a screenshot saves the displayed image, or renders the same frame again at a larger size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScreenshotSize {
    AsShown,
    Large,
}

/// The range of times that playback repeats, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoopRange {
    pub start: f64,
    pub end: f64,
}

/// The component of a parameter that a MIDI controller is to be bound to.
#[derive(Clone, Debug, PartialEq)]
pub struct MidiLearnTarget {
    pub parameter: String,
    pub component: usize,
}

#[derive(Clone, Debug)]
pub enum WindowCommand {
    ToggleStudio,
    ToggleEditor,
    /// Saves the editor's unsaved text.
    SaveText,
    /// Opens a shader with the editor shown and focused.
    OpenInEditor(PathBuf),
    /// Replaces the contents of files with those of an earlier version, as a step that the editor can undo.
    RestoreFiles(Vec<RestoredFile>),
    /// Takes the last `RestoreFiles` back.
    UndoRestore,
    /// Shows the studio with a probe of this line.
    Probe(Line),
    /// Opens the start screen on this page.
    ShowStartScreen(Page),
    ToggleHelp,
    ToggleFullscreen,
    ToggleOnTop,
    /// Opens the shader in the clipboard.
    Paste,
}

/// One file of an earlier version of a shader.
#[derive(Clone, Debug)]
pub struct RestoredFile {
    /// The path of the user's own file.
    pub path: PathBuf,
    pub contents: Vec<u8>,
}

impl From<ShaderCommand> for Command {
    fn from(command: ShaderCommand) -> Self {
        Self::Shader(command)
    }
}

impl From<Input> for Command {
    fn from(input: Input) -> Self {
        Self::Shader(ShaderCommand::Input(input))
    }
}

impl From<WindowCommand> for Command {
    fn from(command: WindowCommand) -> Self {
        Self::Window(command)
    }
}
