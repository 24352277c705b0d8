//! Options that several commands share, and the syntax of their values.

use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Args;
use jiff::civil::DateTime;

use crate::diagnostic::{Error, Result};
use crate::export::inputs::Inputs;
use crate::formats::default_media_folder;
use crate::syntax::files::Dependencies;
use crate::{
    DrawPath, Filtering, Fit, Footage, Gpu, LoadOptions, Project, SceneOptions, Sensor, Setting, Timeline, Viewer,
    terminal,
};

const DEFAULT_FPS: f64 = 60.0;

#[derive(Args)]
#[command(next_help_heading = "Loading")]
pub struct Loading {
    /// A folder whose files stand for the site's media of the same stem
    #[arg(long, value_name = "DIR")]
    media: Vec<PathBuf>,
    /// A folder that #include also searches
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    include: Vec<PathBuf>,
    /// The shader to take from a JSON file that holds several
    #[arg(long, value_name = "ID|NAME")]
    pick: Option<String>,
    /// Gives a parameter a value, as FOG=0.3, SUN=1,0.5,0 or SUN=#ff8800
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub settings: Vec<Setting>,
    /// A media file or stock:NAME for iChannel0 or u_tex0; given again, for the next channel
    #[arg(long = "texture", value_name = "FILE")]
    textures: Vec<PathBuf>,
    /// The picture, film or numbered pictures to work on, or for `render` a folder of them; twice for a transition
    #[arg(long = "input", value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// A further shader, whose input is the result so far; may be repeated
    #[arg(long, value_name = "SHADER")]
    then: Vec<PathBuf>,
    /// How an input of another shape lies on the canvas
    #[arg(long, value_enum, default_value_t)]
    fit: Fit,
    /// The viewer that a file was written for, where its text does not show it
    #[arg(long, value_enum, value_name = "NAME")]
    dialect: Option<Viewer>,
}

impl Loading {
    pub fn options(&self) -> Result<LoadOptions> {
        self.options_for(&self.inputs, None)
    }

    /// With `inputs` opened in the place of the user's. `fps` is the rate that the user has given.
    pub fn options_for(&self, inputs: &[PathBuf], fps: Option<f64>) -> Result<LoadOptions> {
        if let Some(missing) = self.media.iter().chain(&self.include).find(|folder| !folder.is_dir()) {
            return Err(Error::file("search", missing, "there is no such folder"));
        }
        let media_folders = self.media.iter().cloned().chain(default_media_folder()).collect();
        let inputs = inputs
            .iter()
            .map(|path| Footage::open(path, fps.unwrap_or(DEFAULT_FPS)))
            .collect::<Result<Vec<_>>>()?;
        let fps = fps
            .or_else(|| inputs.iter().find_map(Footage::constant_rate))
            .unwrap_or(DEFAULT_FPS);
        Ok(LoadOptions {
            dialect: self.dialect,
            filtering: Filtering {
                inputs,
                then: self.then.clone(),
                fit: self.fit,
                fps,
                ..Filtering::default()
            },
            media_folders,
            include_folders: self.include.clone(),
            pick: self.pick.clone(),
            settings: self.settings.clone(),
            textures: self.textures.clone(),
            ..LoadOptions::default()
        })
    }

    /// Also prints the project's warnings, and refuses a stdout that leads into an input.
    pub fn load(&self, shader: &Path) -> Result<(Project, Inputs)> {
        let (project, inputs) = self.load_quietly(shader, &self.options()?)?;
        project.warnings().into_iter().for_each(terminal::print_notice);
        Ok((project, inputs))
    }

    pub fn load_quietly(&self, shader: &Path, options: &LoadOptions) -> Result<(Project, Inputs)> {
        let (project, read) = Project::load_watched(shader, options);
        let mut inputs = Inputs::default();
        inputs.add(
            options
                .filtering
                .inputs
                .iter()
                .flat_map(Footage::files)
                .map(|(path, _)| path),
            "given as --input",
        );
        inputs.append(self.inputs(&read));
        inputs.protect_from_stdout()?;
        Ok((project?, inputs))
    }

    /// The files that a load has `read`, and every `--texture`, whether or not a channel took it.
    pub fn inputs(&self, read: &Dependencies) -> Inputs {
        let mut inputs = Inputs::default();
        inputs.add(&self.textures, "given as --texture");
        inputs.add(read.keys(), "part of the shader");
        inputs
    }
}

#[derive(Args)]
#[command(next_help_heading = "Compiling")]
pub struct Compiling {
    /// How passes run
    #[arg(long, value_enum, default_value_t)]
    path: DrawPath,
    /// How many rounds of its loops one pixel may run before the frame fails
    #[arg(long, value_name = "ROUNDS", default_value_t = SceneOptions::DEFAULT_LOOP_BUDGET)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(SceneOptions::MAX_LOOP_BUDGET)))]
    loop_budget: u32,
    /// Lets the shader open this device; without it, the shader gets a stand-in
    #[arg(long, value_enum, value_name = "DEVICE", value_delimiter = ',')]
    allow: Vec<Sensor>,
    /// Writes each pass into this folder as it is compiled: the generated text, SPIR-V, Metal and HLSL
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
}

impl Compiling {
    pub fn options(&self) -> SceneOptions {
        SceneOptions {
            path: self.path,
            loop_budget: self.loop_budget,
            allowed: self.allow.clone(),
            cache_folder: directories::ProjectDirs::from("", "", "halfshade")
                .map(|own| own.cache_dir().join("pipelines")),
            dump_folder: self.dump.clone(),
            ..SceneOptions::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Drawing")]
pub struct Drawing {
    /// The canvas in physical pixels [default: the input's, or 1920x1080; the window's canvas follows the window]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// The moment to draw, or where the clock starts, in seconds
    #[arg(long, value_name = "T", value_parser = seconds, allow_negative_numbers = true)]
    pub time: Option<f64>,
    /// Frames a second; in the window, the most [default: the input's, or 60; the window follows the screen]
    #[arg(long, value_name = "N", value_parser = rate)]
    pub fps: Option<f64>,
    /// Holds the mouse button there, in pixels from the bottom left
    #[arg(long, value_name = "X,Y", value_parser = point)]
    pub mouse: Option<[f32; 2]>,
    /// iDate at frame 0, as 2025-06-15T12:30:00 [default: now]
    #[arg(long)]
    pub date: Option<DateTime>,
    /// Part of the name of the GPU to use [default: the fastest]
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
}

impl Drawing {
    pub fn headless_size(&self) -> [u32; 2] {
        self.size.unwrap_or([1920, 1080])
    }

    pub fn timeline(&self) -> Timeline {
        let date = self.date.unwrap_or_else(|| Timeline::default().date);
        Timeline {
            fps: self.fps.unwrap_or(DEFAULT_FPS),
            date,
            mouse: self.mouse,
        }
    }

    pub fn gpu(&self) -> Result<Gpu> {
        Gpu::new(self.adapter.as_deref()).inspect(crate::terminal::note_rejected_adapters)
    }
}

fn setting(text: &str) -> Result<Setting, &'static str> {
    text.split_once('=')
        .map(|(name, value)| Setting::new(name.trim(), value))
        .ok_or("give a name and a value, such as FOG=0.3")
}

pub fn pair<T: std::str::FromStr>(text: &str, separator: &str) -> Option<[T; 2]> {
    let (first, second) = text.split_once(separator)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let size = pair(&text.replace(['X', '×'], "x"), "x").filter(|size| !size.contains(&0));
    size.ok_or("give a width and a height of at least 1, such as 1280x720")
}

fn point(text: &str) -> Result<[f32; 2], &'static str> {
    pair(text, ",")
        .filter(|point: &[f32; 2]| point.iter().all(|at| at.is_finite()))
        .ok_or("give two numbers, such as 320,180")
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1e9).contains(value))
        .ok_or("give seconds, from 0 up")
}

pub fn rate(text: &str) -> Result<f64, &'static str> {
    let value = pair::<f64>(text, "/")
        .map(|[frames, seconds]| frames / seconds)
        .or_else(|| text.parse().ok());
    value
        .filter(|value| (1e-3..=1e6).contains(value))
        .ok_or("give a rate above 0, such as 30 or 30000/1001")
}

pub fn frames(text: &str) -> Result<Range<u32>, &'static str> {
    let range = pair(text, "..")
        .map(|[start, end]| start..end)
        .filter(|range| !range.is_empty());
    range.ok_or("give the first frame and the one after the last, such as 0..120")
}
