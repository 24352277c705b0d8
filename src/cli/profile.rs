//! `halfshade profile` renders one instrumented frame, and prints each line's and each function's share of the work.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::error::CommandResult;
use super::help::heading;
use super::options::{AdapterArguments, CompileArguments, DEFAULT_MEASUREMENT_TIME, FrameArguments, LoadArguments};
use crate::diagnostic::printable;
use crate::plan::measurements::Measurements;
use crate::plan::trace::LineLocation;
use crate::project::inspection::Inspection;
use crate::{Project, Renderer, Scene, terminal};

/// The default canvas is small, because shares of the work hardly depend on its size.
const DEFAULT_SIZE: [u32; 2] = [480, 270];
/// The frame that is profiled by default in a shader that keeps state. It is after a simulation's initialisation.
const DEFAULT_FRAME_WITH_STATE: u32 = 20;
/// The most rows in each of the two tables.
const MAX_ROWS: usize = 12;
/// The most characters of a source line that a row shows.
const MAX_CODE_WIDTH: usize = 80;

const SIZE_HELP: &str = "The resolution, as a width and height in pixels [default: 480x270]";
const TIME_HELP: &str =
    "The time (iTime) of the frame to profile, in seconds [default: 2.5, or frame 20 of a shader that keeps state]";

#[derive(Args)]
#[command(mut_arg("size", |size| size.help(SIZE_HELP)))]
#[command(mut_arg("time", |time| time.help(TIME_HELP)))]
pub struct Profile {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME
    shader: PathBuf,
    /// Print all functions and lines as one JSON object, instead of tables of the most expensive ones
    #[arg(long, help_heading = heading::OUTPUT)]
    json: bool,
    #[command(flatten)]
    frame: FrameArguments,
    #[command(flatten)]
    loading: LoadArguments,
    #[command(flatten)]
    gpu: AdapterArguments,
    #[command(flatten)]
    compiling: CompileArguments,
}

impl Profile {
    /// Instruments the shader to count its work, renders up to the selected frame, and prints that frame's profile.
    pub(super) fn run(self) -> CommandResult {
        let project = self.loading.load_and_print_warnings(&self.shader)?;
        let profiling = Inspection {
            profiles: true,
            ..Inspection::default()
        };
        let instrumented = project.inspect(&profiling, true)?;
        let scene = Scene::build(&self.gpu.open_gpu()?, instrumented, &self.compiling.scene_options())?;
        for warning in scene.warnings() {
            terminal::print_notice(warning);
        }

        let timeline = self.frame.timeline();
        let frame_number = match self.frame.time {
            Some(time) => timeline.number_at(time),
            None if scene.keeps_state() => DEFAULT_FRAME_WITH_STATE,
            None => timeline.number_at(DEFAULT_MEASUREMENT_TIME),
        };
        let mut renderer = Renderer::new(scene, self.frame.size.unwrap_or(DEFAULT_SIZE))?;
        renderer.play_to(&timeline, frame_number)?;

        let measurements = renderer.measurements()?;
        if self.json {
            print_json(&measurements);
        } else {
            print_tables(&measurements, &project);
        }
        Ok(())
    }
}

/// Prints the profile of every function and every line as one JSON object.
fn print_json(measurements: &Measurements) {
    let mut functions = Vec::new();
    for function in &measurements.functions {
        let mut entry = json_entry(&function.location, function.share, function.total);
        entry["name"] = function.name.as_str().into();
        functions.push(entry);
    }
    let lines: Vec<_> = measurements
        .lines
        .iter()
        .map(|line| json_entry(&line.location, line.share, line.total))
        .collect();
    terminal::print_json(&json!({ "functions": functions, "lines": lines }));
}

/// Returns the JSON for one line or function. Both shares are fractions of the frame's work, and `total_share` includes
/// the functions that are called.
fn json_entry(location: &LineLocation, own_share: f64, total_share: f64) -> Value {
    json!({
        "file": location.file,
        "pass": location.tab,
        "line": location.line,
        "share": own_share,
        "total": total_share,
    })
}

/// Prints two tables: the most expensive lines outside the shader library, and the most expensive functions.
fn print_tables(measurements: &Measurements, project: &Project) {
    terminal::print_result(" total     own  Your lines, ranked by their work with all that they call");
    let user_lines = measurements.lines.iter().filter(|line| !line.location.is_library);
    for line in user_lines.take(MAX_ROWS) {
        let code: String = project.line_text(&line.location).chars().take(MAX_CODE_WIDTH).collect();
        print_row(line.total, line.share, &line.location, &code);
    }

    terminal::print_result("");
    terminal::print_result(" total     own  Functions, ranked by their own work");
    for function in measurements.functions.iter().take(MAX_ROWS) {
        print_row(function.total, function.share, &function.location, &function.name);
    }
}

/// Prints one row of a profile table, with the two shares of the frame's work as percentages.
fn print_row(total_share: f64, own_share: f64, location: &LineLocation, label: &str) {
    let total_percent = 100.0 * total_share;
    let own_percent = 100.0 * own_share;
    let row = format!("{total_percent:5.1}%  {own_percent:5.1}%  {location}  {label}");
    terminal::print_result(printable(&row));
}
