//! `halfshade [SHADER]...` opens the window. This file validates the options and passes them to [`viewer::run`].

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};

use super::error::CommandResult;
use super::help::heading;
use super::options::{
    AdapterArguments, CompileArguments, DebugArguments, FrameArguments, LoadArguments, ShowArguments,
};
use crate::diagnostic::Result;
use crate::export::FrameSnapshot;
use crate::formats::{self, gallery_name};
use crate::media::audio::device::AudioInput;
use crate::project::inspection::Inspection;
use crate::syntax::files;
use crate::{
    Footage, LoadOptions, Project, SceneOptions, Sensor, Setting, disk, interrupt, limits, terminal, user_folders,
    viewer,
};

const SIZE_HELP: &str =
    "Fix the resolution of the canvas, in physical pixels [default: the input's size, or else the window's]";
const TIME_HELP: &str = "The time (iTime) at which the clock starts, in seconds [default: 0]";
const FPS_HELP: &str = "The maximum frame rate [default: the screen's refresh rate, an input video's rate, or 60 for \
    a shader that keeps state]";

#[derive(Args)]
#[command(mut_arg("size", |size| size.help(SIZE_HELP)))]
#[command(mut_arg("time", |time| time.help(TIME_HELP)))]
#[command(mut_arg("fps", |fps| fps.help(FPS_HELP)))]
pub struct View {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME. Several shaders, or a folder, make a playlist
    /// [default: gallery:showcase]
    #[arg(value_name = "SHADER")]
    pub shaders: Vec<PathBuf>,
    /// Start with the studio shown, which has sliders, a timeline and debugging tools
    #[arg(long, help_heading = heading::WINDOW)]
    studio: bool,
    /// Start with the editor shown and focused
    #[arg(long, help_heading = heading::WINDOW)]
    edit: bool,
    /// Compare the shader with this one, with a wipe or an amplified difference
    #[arg(long, value_name = "SHADER", help_heading = heading::WINDOW)]
    compare: Option<PathBuf>,
    /// Do not keep the saved versions of the shader in its history
    #[arg(long, help_heading = heading::WINDOW)]
    no_history: bool,
    /// Start paused
    #[arg(long, help_heading = heading::WINDOW)]
    paused: bool,
    /// Start with the audio muted
    #[arg(long, help_heading = heading::WINDOW)]
    mute: bool,
    /// Keep the window on top of other windows
    #[arg(long, help_heading = heading::WINDOW)]
    on_top: bool,
    /// Always shade every pixel, instead of holding the frame rate with adaptive shading or a lower resolution
    #[arg(long, help_heading = heading::WINDOW)]
    sharp: bool,
    /// Refine a picture at rest to this many samples per pixel, as `render --samples` draws it [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=limits::SAMPLES))]
    #[arg(help_heading = heading::WINDOW)]
    samples: Option<u32>,
    /// Print how long each reload takes and, on exit, the CPU and GPU time per frame
    #[arg(long, help_heading = heading::WINDOW)]
    timings: bool,
    /// Read an editor's unsaved text from the language server, on standard input
    #[arg(long, hide = true)]
    follow_editor: bool,
    /// The folder for screenshots and recordings [default: the current folder]
    #[arg(long, value_name = "DIR", help_heading = heading::CAPTURES)]
    shots: Option<PathBuf>,
    /// The file format of recordings
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t, help_heading = heading::CAPTURES)]
    record_as: viewer::RecordingFormat,
    /// Start paused, with the time and parameter values of a screenshot or another PNG that halfshade wrote
    #[arg(long, value_name = "PNG", conflicts_with_all = ["time", "mouse"], help_heading = heading::CAPTURES)]
    like: Option<PathBuf>,
    #[command(flatten)]
    frame: FrameArguments,
    #[command(flatten)]
    show: ShowArguments,
    #[command(flatten)]
    loading: LoadArguments,
    #[command(flatten)]
    debugging: DebugArguments,
    #[command(flatten)]
    gpu: AdapterArguments,
    #[command(flatten)]
    compiling: CompileArguments,
}

impl View {
    /// Runs the window until the user quits, and then ends the process. Returns only if the options are invalid.
    pub(super) fn run(self) -> CommandResult {
        match viewer::run(self.into_viewer_options()?) {
            Ok(()) => interrupt::exit_with(0),
            Err(error) => {
                terminal::print_notice(error);
                interrupt::exit_with(1)
            }
        }
    }

    /// Converts the arguments to the window's options. Errors in the arguments are found here, before a window opens.
    pub(super) fn into_viewer_options(mut self) -> Result<viewer::Options> {
        let has_no_shader = self.shaders.is_empty();
        if has_no_shader {
            self.shaders.push("gallery:showcase".into());
        }
        let playlist = self.collect_playlist()?;
        if let Some(other) = &self.compare {
            check_shader_is_readable(other, true)?;
        }
        let mut load = self
            .loading
            .load_options_with_inputs(&self.loading.inputs, self.frame.fps)?;
        if playlist.len() > 1 {
            load.filtering.drops_unread_inputs = true;
            make_settings_optional(&playlist, &mut load)?;
        }
        let transition = self.load_transition(&playlist, &load)?;
        let inspection = self.debugging.inspection().unwrap_or_default();
        check_settings_and_inspection(&playlist[0], &load, &inspection)?;

        let like = self.like.as_deref().map(FrameSnapshot::read).transpose()?;
        let size = match (self.frame.size, &like) {
            (Some(size), _) => Some(size),
            (None, Some(snapshot)) => Some(snapshot.default_size()?),
            (None, None) => load.filtering.inputs.first().map(Footage::size),
        };
        let samples = self.samples.or(like.as_ref().map(|snapshot| snapshot.samples));
        let scene = self.scene_options()?;
        let has_video_input = load.filtering.inputs.iter().any(|footage| footage.timing().is_some());
        let has_fixed_rate = self.frame.fps.is_some() || has_video_input;

        Ok(viewer::Options {
            shaders: playlist,
            shows_welcome: has_no_shader && !self.edit,
            transition,
            show: self.show.show,
            fullscreen: self.show.fullscreen,
            monitor: self.show.monitor,
            every: self.show.every,
            fade: self.show.fade,
            osc: self.show.osc,
            midi: self.show.midi_port_filter(),
            fps: has_fixed_rate.then_some(load.filtering.fps),
            load,
            scene,
            adapter: self.gpu.adapter,
            size,
            like,
            time: self.frame.time.unwrap_or(0.0),
            mouse: self.frame.mouse,
            date: self.frame.date,
            shots: self.shots.unwrap_or_default(),
            new_files: PathBuf::new(),
            data_folder: user_folders::data(),
            keeps_history: !self.no_history,
            compare: self.compare,
            edit: self.edit,
            on_top: self.on_top,
            paused: self.paused,
            sharp: self.sharp,
            samples: samples.filter(|&samples| samples > 1),
            mute: self.mute,
            record_as: self.record_as,
            studio: self.studio,
            timings: self.timings,
            opens_finder_files: false,
            follows_editor: self.follow_editor,
            inspection,
            display: self.debugging.display_settings(),
        })
    }

    /// Returns the shaders to play, with each folder replaced by the shaders in it. Fails if a named shader does not
    /// exist, unless an editor supplies the text.
    fn collect_playlist(&self) -> Result<Vec<PathBuf>> {
        let is_only_shader = self.shaders.len() == 1;
        let mut playlist = Vec::new();
        for path in &self.shaders {
            playlist.extend(viewer::shaders_in(path)?);
            if !self.follow_editor && !path.is_dir() {
                check_shader_is_readable(path, is_only_shader)?;
            }
        }
        Ok(playlist)
    }

    /// Loads the shader that fades from one shader to the next. That is `--transition`, which must compile, or else the
    /// built-in crossfade if a playlist needs one.
    fn load_transition(&self, playlist: &[PathBuf], load: &LoadOptions) -> Result<Option<Project>> {
        if let Some(path) = &self.show.transition {
            let transition = viewer::load_transition(Some(path), load)?;
            transition.check()?;
            Ok(Some(transition))
        } else if playlist.len() > 1 && self.show.fade > 0.0 {
            Ok(Some(viewer::load_transition(None, load)?))
        } else {
            Ok(None)
        }
    }

    /// Returns the options for building scenes. `--sound-input` must name an existing audio input, and also allows
    /// shaders to use the microphone.
    fn scene_options(&self) -> Result<SceneOptions> {
        let mut options = self.compiling.scene_options();
        if let Some(name) = &self.show.sound_input {
            AudioInput::find_by_name(name)?;
            options.allowed.push(Sensor::Microphone);
            options.sound_input = Some(name.clone());
        }
        Ok(options)
    }
}

/// Fails if `shader` is neither a gallery scene nor a readable file, so that a mistyped name is reported at once.
///
/// The code is not compiled: a shader with errors still opens the window, where it can be fixed. In a playlist, any
/// existing file passes, since the playlist skips those that it cannot read.
fn check_shader_is_readable(shader: &Path, is_only_shader: bool) -> Result<()> {
    formats::check_shader_name(shader)?;
    if let Some(name) = gallery_name(shader) {
        formats::gallery::scene(name)?;
        return Ok(());
    }
    if !is_only_shader && shader.is_file() {
        return Ok(());
    }

    if formats::shadertoy::is_json_or_zip(shader) {
        disk::read(shader, limits::DATA_BYTES)?;
    } else {
        let bytes = disk::read(shader, limits::SOURCE_BYTES)?;
        files::decode(&bytes, shader)?;
    }
    Ok(())
}

/// Fails if a `--set` or a debugging option names a parameter, a pass or a line that `shader` does not have.
///
/// If the shader fails to load even without those options, the check passes, and the window shows the shader's error.
fn check_settings_and_inspection(shader: &Path, load: &LoadOptions, inspection: &Inspection) -> Result<()> {
    if load.settings.is_empty() && *inspection == Inspection::default() {
        return Ok(());
    }
    let without_settings = LoadOptions {
        settings: Vec::new(),
        ..load.clone()
    };
    if Project::load(shader, &without_settings).is_ok() {
        Project::load(shader, load)?.inspect(inspection, false)?;
    }
    Ok(())
}

/// Makes each `--set` in `load` optional, so that it applies only to the shaders of the playlist that have such a
/// parameter. Fails if a setting fits none of the shaders, unless no shader loads at all.
fn make_settings_optional(playlist: &[PathBuf], load: &mut LoadOptions) -> Result<()> {
    let settings = std::mem::take(&mut load.settings);
    for setting in &settings {
        let with_setting = LoadOptions {
            settings: vec![setting.clone()],
            ..load.clone()
        };
        if playlist
            .iter()
            .any(|shader| Project::load(shader, &with_setting).is_ok())
        {
            continue;
        }
        // Load an otherwise valid shader with the setting, to get an error that is about the setting.
        if let Some(valid_shader) = playlist.iter().find(|shader| Project::load(shader, load).is_ok()) {
            Project::load(valid_shader, &with_setting)?;
        }
    }

    load.settings = settings
        .iter()
        .map(|setting| Setting::optional(&setting.name, &setting.value))
        .collect();
    Ok(())
}
