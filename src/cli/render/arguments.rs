//! Declares the options of `render`, and turns them into a [`Request`]. The fields' doc comments are the help text.

use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Args, value_parser};

use crate::cli::help::heading;
use crate::cli::options::values::{parse_frame_range, parse_frame_rate, parse_seconds};
use crate::cli::options::{
    AdapterArguments, CompileArguments, DebugArguments, FrameArguments, LoadArguments, ShadingArguments,
};
use crate::diagnostic::Result;
use crate::export::inputs::Inputs;
use crate::export::job::{EncodingOptions, OUTPUT_EXTENSIONS, ProjectLoader, Request, SamplingOptions, TimingOptions};
use crate::export::video::FfmpegOption;
use crate::export::{BitDepth, FrameSnapshot, MetadataPolicy};
use crate::{LoadOptions, Project, limits};

const SIZE_HELP: &str = "The resolution, as a width and height in pixels [default: the input's size, or 1920x1080]";
const FPS_HELP: &str = "The frame rate in frames per second, such as 30 or 30000/1001 [default: the input's, or 60]";

#[derive(Args)]
#[command(mut_arg("size", |size| size.help(SIZE_HELP)))]
#[command(mut_arg("fps", |fps| fps.help(FPS_HELP)))]
pub struct Render {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME
    shader: PathBuf,
    /// What to write: an image (.png, .jpg, .exr), a video (.mp4, .webm, .mov, .gif), audio (.wav), an image sequence
    /// such as frames/%04d.png, or - for raw RGBA frames on stdout. If --input is a folder, this is a folder too
    #[arg(short, long, value_name = "OUT", required_unless_present_any = ["pixel", "json", "view"])]
    #[arg(help_heading = heading::OUTPUT)]
    pub(super) output: Option<PathBuf>,
    /// Resume an image sequence: skip the frames that were already rendered with the same shader and options
    #[arg(long, help_heading = heading::OUTPUT)]
    resume: bool,
    #[command(flatten)]
    frame: FrameArguments,
    #[command(flatten)]
    range: RangeArguments,
    #[command(flatten)]
    sampling: SamplingArguments,
    #[command(flatten)]
    shading: ShadingArguments,
    #[command(flatten)]
    encoding: EncodingArguments,
    #[command(flatten)]
    loading: LoadArguments,
    /// If --input is a folder, convert its images or its videos to this format. Give the option twice to set both
    /// [default: each file's own format]
    #[arg(long, value_name = "EXTENSION", value_parser = extension_parser(), help_heading = heading::FILTERING)]
    pub(super) format: Vec<String>,
    /// If --input is a folder, also overwrite files in the output folder that halfshade did not write
    #[arg(long, help_heading = heading::FILTERING)]
    overwrite: bool,
    #[command(flatten)]
    pub(super) debugging: DebugArguments,
    /// Print the values of --pixel, or the source lines that --view nan finds, as one JSON object
    #[arg(long, help_heading = heading::DEBUGGING)]
    pub(super) json: bool,
    #[command(flatten)]
    gpu: AdapterArguments,
    #[command(flatten)]
    compiling: CompileArguments,
}

#[derive(Args)]
#[command(next_help_heading = heading::SIZE_AND_TIME)]
struct RangeArguments {
    /// The length of the output in seconds, starting at --time. For a transition, the length of the transition
    /// [default: the whole input video, or 2 for a transition]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    duration: Option<f64>,
    /// Render the frames from number A up to, but not including, number B
    #[arg(long, value_name = "A..B", value_parser = parse_frame_range, conflicts_with = "time")]
    frames: Option<Range<u32>>,
    /// Render one period of a seamless loop, adjusted to a whole number of frames. Warns if the end does not match the
    /// start
    #[arg(long = "loop", value_name = "SECONDS", value_parser = parse_seconds, conflicts_with = "duration")]
    period: Option<f64>,
    /// Step a shader that keeps state, such as a simulation, at this frame rate instead of the output's
    #[arg(long, value_name = "N", value_parser = parse_frame_rate, conflicts_with_all = ["like", "accumulate"])]
    play_fps: Option<f64>,
    /// Render the frame of a screenshot, or of another PNG that halfshade wrote, again with the same time and parameter
    /// values. The size is the PNG's unless you give --size
    #[arg(long, value_name = "PNG")]
    #[arg(conflicts_with_all = ["duration", "frames", "period", "time", "fps", "mouse", "date"])]
    like: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = heading::SAMPLING)]
struct SamplingArguments {
    /// Samples per pixel for anti-aliasing (supersampling), averaged in linear light. A shader with buffers is rendered
    /// larger and scaled down instead [default: 1, or as many as the --like screenshot has]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=limits::SAMPLES))]
    samples: Option<u32>,
    /// Add motion blur, with the shutter open for this fraction of each frame, or 0.5 if you give no value. Uses 16
    /// samples unless you give --samples
    #[arg(long, value_name = "SHARE", value_parser = parse_shutter, num_args = 0..=1, default_missing_value = "0.5")]
    shutter: Option<f64>,
    /// Run N frames with iTime frozen for each output image, so that a path tracer can converge
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    accumulate: Option<u32>,
    /// Render images in tiles of at most N by N pixels [default: as the GPU's limits and the memory require]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    tile: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = heading::ENCODING)]
struct EncodingArguments {
    /// Keep the shader's alpha channel (transparency) in PNG, EXR, GIF, WebM, MOV and raw frames [default: only if the
    /// input has transparency]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    alpha: Option<bool>,
    /// The bit depth per colour channel of a PNG or of raw frames [default: 8, or 16 for a PNG whose input has more
    /// than 8 bits]
    #[arg(long, value_name = "BITS", value_enum)]
    depth: Option<BitDepth>,
    /// The compression quality of JPEG, GIF and video, from 1 to 100 [default: 90]
    #[arg(long, value_name = "Q", value_parser = value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// The print resolution to store in a PNG or JPEG, in dots per inch [default: the input's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    dpi: Option<u16>,
    /// Which of the input's metadata, such as EXIF tags, to copy to the output
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    metadata: MetadataPolicy,
    /// Pass an option to ffmpeg, without its leading dash, such as preset=slow, or c:v=libx265 to change the codec. May
    /// be repeated
    #[arg(long = "encoder", value_name = "NAME=VALUE", value_parser = parse_ffmpeg_option)]
    ffmpeg_options: Vec<FfmpegOption>,
}

impl Render {
    /// Returns the request for writing the output. Unlike a measurement, that takes as many samples as a `--like`
    /// screenshot has.
    pub(super) fn export_request(&self) -> Request<'_> {
        let mut request = self.request();
        if self.sampling.samples.is_none()
            && let Some(samples) = self.range.like.as_deref().and_then(FrameSnapshot::read_samples)
        {
            request.sampling.samples = samples;
        }
        request
    }

    /// Converts the options of `render` to the request that an export job takes.
    pub(super) fn request(&self) -> Request<'_> {
        Request {
            shader: &self.shader,
            loader: &self.loading,
            inputs: self.loading.inputs.clone(),
            size: self.frame.size,
            default_size: self.frame.offscreen_size(),
            timing: TimingOptions {
                time: self.frame.time,
                fps: self.frame.fps,
                duration: self.range.duration,
                frames: self.range.frames.clone(),
                loop_period: self.range.period,
                simulation_fps: self.range.play_fps,
                mouse: self.frame.mouse,
                date: self.frame.date,
                like: self.range.like.clone(),
            },
            sampling: SamplingOptions {
                samples: self.sampling.samples.unwrap_or(1),
                shutter: self.sampling.shutter,
                accumulate: self.sampling.accumulate,
                max_tile_side: self.sampling.tile,
            },
            encoding: EncodingOptions {
                alpha: self.encoding.alpha,
                depth: self.encoding.depth,
                quality: self.encoding.quality,
                dpi: self.encoding.dpi,
                metadata: self.encoding.metadata,
                ffmpeg_options: self.encoding.ffmpeg_options.clone(),
            },
            inspection: self.debugging.inspection(),
            display: self.debugging.display_settings(),
            scene_options: self.shading.scene_options(&self.compiling),
            adapter: self.gpu.adapter.clone(),
            resume: self.resume,
            overwrite: self.overwrite,
        }
    }
}

impl ProjectLoader for LoadArguments {
    fn open_inputs(&self, inputs: &[PathBuf], fps: Option<f64>) -> Result<LoadOptions> {
        self.load_options_with_inputs(inputs, fps)
    }

    fn load_project(&self, shader: &Path, options: &LoadOptions) -> Result<(Project, Inputs)> {
        self.load(shader, options)
    }
}

/// Returns the parser for `--format`, which accepts the extension of any image or video format that can be written.
fn extension_parser() -> PossibleValuesParser {
    PossibleValuesParser::new([OUTPUT_EXTENSIONS.image, OUTPUT_EXTENSIONS.video].concat())
}

/// Parses the fraction of a frame for which the shutter is open, for motion blur.
fn parse_shutter(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(fraction) if (0.0..=1.0).contains(&fraction) => Ok(fraction),
        _ => Err("give a share of the frame from 0 to 1; a 180 degree shutter is 0.5"),
    }
}

/// Parses the `NAME=VALUE` of `--encoder`. The name is an ffmpeg option without its dash, so it starts with a letter.
fn parse_ffmpeg_option(text: &str) -> Result<FfmpegOption, &'static str> {
    match text.split_once('=') {
        Some((name, value)) if name.starts_with(|first: char| first.is_ascii_alphabetic()) => Ok(FfmpegOption {
            name: name.into(),
            value: value.into(),
        }),
        _ => Err("give a name with no dash and a value, such as preset=slow"),
    }
}
