//! `halfshade [SHADER]...`

use std::path::{Path, PathBuf};

use clap::Args;

use super::Outcome;
use super::inspecting::Inspecting;
use super::options::{Compiling, Drawing, Loading};
use super::performing::Performing;
use crate::diagnostic::Result;
use crate::export::FrameSnapshot;
use crate::formats::gallery_name;
use crate::interrupt;
use crate::media::audio::device::AudioInput;
use crate::syntax::files;
use crate::{Footage, LoadOptions, Project, Sensor, Setting, disk, limits, terminal, viewer};

#[derive(Args)]
pub struct View {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME; several, or a folder of them, are a playlist
    #[arg(default_value = "gallery:showcase", value_name = "SHADER")]
    pub shaders: Vec<PathBuf>,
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
    performing: Performing,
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
        let mut playlist = Vec::new();
        for path in &self.shaders {
            let shaders = viewer::shaders_in(path)?;
            if !self.follow_editor && !path.is_dir() {
                check_name(path, self.shaders.len() == 1)?;
            }
            playlist.extend(shaders);
        }
        let shader = playlist[0].clone();
        let mut load = self.loading.options_for(&self.loading.inputs, self.drawing.fps)?;
        if playlist.len() > 1 {
            load.filtering.drops_unread_inputs = true;
            share_settings(&playlist, &mut load)?;
        }
        let performing = self.performing;
        let transition = performing.transition.as_deref();
        let fades = transition.is_some() || playlist.len() > 1 && performing.fade > 0.0;
        let transition = fades.then(|| viewer::load_transition(transition, &load)).transpose()?;
        if let Some(transition) = transition.as_ref().filter(|_| performing.transition.is_some()) {
            transition.check()?;
        }
        let (inspection, input_size) = (
            self.inspecting.inspection().unwrap_or_default(),
            load.filtering.inputs.first().map(Footage::size),
        );
        let names_parts = !load.settings.is_empty() || inspection != Default::default();
        if names_parts
            && Project::load(
                &shader,
                &LoadOptions {
                    settings: Vec::new(),
                    ..load.clone()
                },
            )
            .is_ok()
        {
            Project::load(&shader, &load)?.inspect(&inspection, false)?;
        }
        let like = self.like.as_deref().map(FrameSnapshot::read).transpose()?;
        let size = match (self.drawing.size, &like) {
            (Some(size), _) => Some(size),
            (None, Some(snapshot)) => Some(snapshot.default_size()?),
            (None, None) => input_size,
        };
        let mut scene = self.compiling.options();
        if let Some(name) = performing.sound_input {
            AudioInput::find_by_name(&name)?;
            scene.allowed.push(Sensor::Microphone);
            scene.sound_input = Some(name);
        }
        let has_video_input = load.filtering.inputs.iter().any(|footage| footage.timing().is_some());
        let is_rate_given = self.drawing.fps.is_some() || has_video_input;
        let outcome = viewer::run(viewer::Options {
            shaders: playlist,
            transition,
            show: performing.show,
            fullscreen: performing.fullscreen,
            monitor: performing.monitor,
            every: performing.every,
            fade: performing.fade,
            osc: performing.osc,
            midi: performing.midi_port.or(performing.midi.then(String::new)),
            fps: is_rate_given.then_some(load.filtering.fps),
            load,
            scene,
            adapter: self.drawing.adapter,
            size,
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
            display: self.inspecting.display_settings(),
        });
        interrupt::exit_with(i32::from(
            outcome.inspect_err(|error| terminal::print_notice(error)).is_err(),
        ))
    }
}

/// A file with a fault in it opens the window, to be mended there or skipped. A wrong name is better said at once.
fn check_name(shader: &Path, is_alone: bool) -> Result<()> {
    crate::formats::check_shader_name(shader)?;
    match gallery_name(shader) {
        Some(name) => crate::formats::gallery::scene(name).map(drop),
        None if !is_alone && shader.is_file() => Ok(()),
        None if crate::formats::shadertoy::is_json_or_zip(shader) => disk::read(shader, limits::DATA_BYTES).map(drop),
        None => files::decode(&disk::read(shader, limits::SOURCE_BYTES)?, shader).map(drop),
    }
}

/// Makes each `--set` count for the shaders that it fits. One that fits none is an error.
fn share_settings(playlist: &[PathBuf], load: &mut LoadOptions) -> Result<()> {
    let settings = std::mem::take(&mut load.settings);
    for setting in &settings {
        let with_it = LoadOptions {
            settings: vec![setting.clone()],
            ..load.clone()
        };
        if !playlist.iter().any(|shader| Project::load(shader, &with_it).is_ok())
            && let Some(sound) = playlist.iter().find(|shader| Project::load(shader, load).is_ok())
        {
            Project::load(sound, &with_it)?;
        }
    }
    load.settings = settings
        .iter()
        .map(|setting| Setting::optional(&setting.name, &setting.value))
        .collect();
    Ok(())
}
