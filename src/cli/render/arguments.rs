//! Declares the options of `render`, and turns them into a [`Request`]. The fields' doc comments are the help text.

use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Args, value_parser};

use crate::cli::inspecting::Inspecting;
use crate::cli::options::{self, Compiling, Drawing, Loading};
use crate::diagnostic::Result;
use crate::export::inputs::Inputs;
use crate::export::job::{EncodingOptions, OUTPUT_EXTENSIONS, ProjectLoader, Request, SamplingOptions, TimingOptions};
use crate::export::video::FfmpegOption;
use crate::export::{BitDepth, MetadataPolicy};
use crate::{LoadOptions, Project, limits};

#[derive(Args)]
pub struct Render {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME
    shader: PathBuf,
    /// A .png, .jpg, .exr, .gif, .mp4, .webm, .mov or .wav file, a pattern such as frames/%04d.png, - for raw RGBA, or a folder
    #[arg(short, long, value_name = "OUT", required_unless_present_any = ["pixel", "json", "view"])]
    pub(super) output: Option<PathBuf>,
    /// With a folder as --input, the extension that its pictures or its films get; may be repeated [default: their own]
    #[arg(long, value_name = "EXTENSION", value_parser = extension_parser())]
    pub(super) format: Vec<String>,
    /// With a folder as --input, also replaces files that halfshade did not write
    #[arg(long)]
    overwrite: bool,
    /// Prints the numbers of --pixel, or the lines that --view nan finds, as one JSON object
    #[arg(long)]
    pub(super) json: bool,
    /// Skips the frames of a numbered output that the same shader and options have already drawn
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    frames: FrameArguments,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    sampling: SamplingArguments,
    #[command(flatten)]
    encoding: EncodingArguments,
    #[command(flatten)]
    pub(super) inspecting: Inspecting,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    compiling: Compiling,
}

#[derive(Args)]
#[command(next_help_heading = "Frames")]
struct FrameArguments {
    /// Renders this many seconds, from --time on; of a transition, how long it takes [default: all of an input, or 2]
    #[arg(long, value_name = "S", value_parser = options::seconds)]
    duration: Option<f64>,
    /// Renders the frames from A up to, but not including, B
    #[arg(long, value_name = "A..B", value_parser = options::frames, conflicts_with = "time")]
    frames: Option<Range<u32>>,
    /// Renders one period of a loop, fitted to whole frames, and warns if its ends do not meet
    #[arg(long = "loop", value_name = "SECONDS", value_parser = options::seconds, conflicts_with = "duration")]
    period: Option<f64>,
    /// The rate at which a shader with state is played, where that is not the film's
    #[arg(long, value_name = "N", value_parser = options::rate, conflicts_with_all = ["like", "accumulate"])]
    play_fps: Option<f64>,
    /// Draws the moment of a PNG that halfshade wrote again, at that size unless --size is given
    #[arg(long, value_name = "PNG", conflicts_with_all = ["duration", "frames", "period", "time", "fps", "mouse", "date"])]
    like: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Sampling")]
struct SamplingArguments {
    /// Samples a pixel, averaged in linear light; a shader with buffers is drawn larger and filtered down
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=limits::SAMPLES))]
    samples: u32,
    /// Blurs motion over this share of each frame, in 16 samples unless --samples is given; alone, it means 0.5
    #[arg(long, value_name = "SHARE", value_parser = parse_shutter, num_args = 0..=1, default_missing_value = "0.5")]
    shutter: Option<f64>,
    /// Runs N frames for each picture with iTime frozen, for path tracers
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    accumulate: Option<u32>,
    /// Draws pictures in tiles of at most N pixels a side [default: as the GPU and memory need]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    tile: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = "Encoding")]
struct EncodingArguments {
    /// Keeps the shader's alpha, in PNG, EXR, GIF, WebM, MOV and raw frames [default: if the input has any]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    alpha: Option<bool>,
    /// Bits in each value of a PNG or of raw frames [default: 8, or 16 for a PNG of a deeper input]
    #[arg(long, value_name = "BITS", value_enum)]
    depth: Option<BitDepth>,
    /// From 1 to 100, for JPEG, GIF and video [default: 90]
    #[arg(long, value_name = "Q", value_parser = value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// The dots an inch that a PNG or JPEG is printed at [default: the input's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    dpi: Option<u16>,
    /// What the output keeps of the input's metadata
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    metadata: MetadataPolicy,
    /// An option for ffmpeg with no dash, such as preset=slow or c:v=libx265; repeat it for more
    #[arg(long = "encoder", value_name = "NAME=VALUE", value_parser = parse_ffmpeg_option)]
    ffmpeg_options: Vec<FfmpegOption>,
}

impl Render {
    pub(super) fn request(&self) -> Request<'_> {
        Request {
            shader: &self.shader,
            loader: &self.loading,
            inputs: self.loading.inputs.clone(),
            size: self.drawing.size,
            default_size: self.drawing.headless_size(),
            timing: TimingOptions {
                time: self.drawing.time,
                fps: self.drawing.fps,
                duration: self.frames.duration,
                frames: self.frames.frames.clone(),
                loop_period: self.frames.period,
                simulation_fps: self.frames.play_fps,
                mouse: self.drawing.mouse,
                date: self.drawing.date,
                like: self.frames.like.clone(),
            },
            sampling: SamplingOptions {
                samples: self.sampling.samples,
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
            inspection: self.inspecting.inspection(),
            display: self.inspecting.display_settings(),
            scene_options: self.compiling.options(),
            adapter: self.drawing.adapter.clone(),
            resume: self.resume,
            overwrite: self.overwrite,
        }
    }
}

impl ProjectLoader for Loading {
    fn open_inputs(&self, inputs: &[PathBuf], fps: Option<f64>) -> Result<LoadOptions> {
        self.options_for(inputs, fps)
    }

    fn load_project(&self, shader: &Path, options: &LoadOptions) -> Result<(Project, Inputs)> {
        self.load_quietly(shader, options)
    }
}

fn extension_parser() -> PossibleValuesParser {
    PossibleValuesParser::new([OUTPUT_EXTENSIONS.image, OUTPUT_EXTENSIONS.video].concat())
}

fn parse_shutter(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(share) if (0.0..=1.0).contains(&share) => Ok(share),
        _ => Err("give a share of the frame from 0 to 1; a 180 degree shutter is 0.5"),
    }
}

fn parse_ffmpeg_option(text: &str) -> Result<FfmpegOption, &'static str> {
    match text.split_once('=') {
        Some((name, value)) if name.starts_with(|first: char| first.is_ascii_alphabetic()) => Ok(FfmpegOption {
            name: name.into(),
            value: value.into(),
        }),
        _ => Err("give a name with no dash and a value, such as preset=slow"),
    }
}
