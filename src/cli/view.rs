//! `halfshade [SHADER]`

use std::path::PathBuf;

use clap::Args;

use super::Outcome;
use super::inspecting::Inspecting;
use super::options::{Compiling, Drawing, Loading};
use crate::export::{Moment, interrupt};
use crate::formats::gallery_name;
use crate::syntax::files;
use crate::{DrawPath, Footage, LoadOptions, Project, SceneOptions, disk, limits, terminal, viewer};

#[derive(Args)]
pub struct View {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME
    #[arg(default_value = "gallery:showcase")]
    shader: PathBuf,
    /// Where the window's captures go [default: the current folder]
    #[arg(long, value_name = "DIR")]
    shots: Option<PathBuf>,
    /// Starts paused at the moment of a PNG that halfshade wrote, with its values
    #[arg(long, value_name = "PNG", conflicts_with_all = ["time", "mouse"])]
    like: Option<PathBuf>,
    /// Keeps the window above others
    #[arg(long)]
    on_top: bool,
    /// Starts paused
    #[arg(long)]
    paused: bool,
    /// Never lowers the resolution to hold the frame rate
    #[arg(long)]
    sharp: bool,
    /// Starts with no sound
    #[arg(long)]
    mute: bool,
    /// Starts with the studio shown
    #[arg(long)]
    studio: bool,
    /// Prints what each reload takes and, on quitting, what showing a frame took
    #[arg(long)]
    timings: bool,
    /// Takes an editor's unsaved texts from the language server, on standard input
    #[arg(long, hide = true)]
    follow_editor: bool,
    /// The format of recordings
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    record_as: viewer::RecordingFormat,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    inspecting: Inspecting,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    compiling: Compiling,
}

impl View {
    pub(super) fn run(self) -> Outcome {
        // A file with a fault in it opens the window, to be mended there. A wrong name is better said at once.
        crate::formats::check_name(&self.shader)?;
        match gallery_name(&self.shader) {
            _ if self.follow_editor => {}
            Some(name) => drop(crate::formats::gallery::scene(name)?),
            None if crate::formats::shadertoy::is_document(&self.shader) => {
                drop(disk::read(&self.shader, limits::DATA_BYTES)?)
            }
            None => drop(files::decode(&disk::read(&self.shader, limits::SOURCE_BYTES)?, &self.shader)?),
        }
        let load = self.loading.options_for(&self.loading.inputs, self.drawing.fps)?;
        let (inspection, input_size) =
            (self.inspecting.inspection().unwrap_or_default(), load.filtering.inputs.first().map(Footage::size));
        let names_parts = !load.settings.is_empty() || inspection != Default::default();
        if names_parts && Project::load(&self.shader, &LoadOptions { settings: Vec::new(), ..load.clone() }).is_ok() {
            Project::load(&self.shader, &load)?.inspect(&inspection, false)?;
        }
        let like = self.like.as_deref().map(Moment::read).transpose()?;
        let scene = self.compiling.options();
        let path = if scene.path == DrawPath::Auto { DrawPath::Fragment } else { scene.path };
        let outcome = viewer::run(viewer::Options {
            shader: self.shader,
            fps: load.filtering.fps,
            load,
            scene: SceneOptions { path, ..scene },
            adapter: self.drawing.adapter,
            size: self.drawing.size.or(like.as_ref().map(|moment| moment.size)).or(input_size),
            like,
            time: self.drawing.time.unwrap_or(0.0),
            mouse: self.drawing.mouse,
            date: self.drawing.date,
            shots: self.shots.unwrap_or_default(),
            on_top: self.on_top,
            paused: self.paused,
            sharp: self.sharp,
            mute: self.mute,
            record_as: self.record_as,
            studio: self.studio,
            timings: self.timings,
            follows_editor: self.follow_editor,
            inspection,
            viewing: self.inspecting.viewing(),
        });
        interrupt::exit_with(i32::from(outcome.inspect_err(|error| terminal::notice(error)).is_err()))
    }
}
