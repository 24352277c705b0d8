//! `halfshade profile`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Outcome;
use super::options::{Compiling, Drawing, Loading};
use crate::diagnostic::printable;
use crate::plan::measurements::Measurements;
use crate::plan::trace::LineLocation;
use crate::project::inspection::Inspection;
use crate::{Project, Renderer, Scene, terminal};

/// Shares hardly depend on the size.
const DEFAULT_SIZE: [u32; 2] = [480, 270];
/// Past the fade-in that many shaders start with, and past a simulation's setting up.
const DEFAULT_TIME: f64 = 2.5;
const DEFAULT_FRAME_WITH_STATE: u32 = 20;
const MOST_LISTED: usize = 12;

#[derive(Args)]
#[command(mut_arg("size", |size| size.help("The canvas in pixels [default: 480x270]")))]
#[command(mut_arg("time", |time| time.help("The moment to count, in seconds [default: 2.5, or frame 20 with state]")))]
pub struct Profile {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME
    shader: PathBuf,
    /// Prints all functions and lines as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    compiling: Compiling,
}

impl Profile {
    pub(super) fn run(self) -> Outcome {
        let (project, _) = self.loading.load(&self.shader)?;
        let counting = project.inspect(
            &Inspection {
                profiles: true,
                ..Inspection::default()
            },
            true,
        )?;
        let scene = Scene::build(&self.drawing.gpu()?, counting, &self.compiling.options())?;
        scene.warnings().iter().for_each(terminal::print_notice);
        let timeline = self.drawing.timeline();
        let number = match self.drawing.time {
            None if scene.keeps_state() => DEFAULT_FRAME_WITH_STATE,
            time => timeline.number_at(time.unwrap_or(DEFAULT_TIME)),
        };
        let mut renderer = Renderer::new(scene, self.drawing.size.unwrap_or(DEFAULT_SIZE))?;
        renderer.play_to(&timeline, number)?;
        let measured = renderer.measurements()?;
        if self.json {
            print_json(&measured)
        } else {
            print_table(&measured, &project)
        }
        Ok(())
    }
}

fn print_json(measured: &Measurements) {
    let entry = |spot: &LineLocation, share: f64, total: f64| json!({ "file": spot.file, "pass": spot.tab, "line": spot.line, "share": share, "total": total });
    let mut functions = Vec::new();
    for function in &measured.functions {
        let mut entry = entry(&function.location, function.share, function.total);
        entry["name"] = function.name.as_str().into();
        functions.push(entry);
    }
    let mut lines = Vec::new();
    for line in &measured.lines {
        lines.push(entry(&line.location, line.share, line.total));
    }
    terminal::print_json(&json!({ "functions": functions, "lines": lines }));
}

fn print_table(measured: &Measurements, project: &Project) {
    terminal::print_result(" total     own  Your lines, ranked by their work with all that they call");
    let users_lines = measured.lines.iter().filter(|line| !line.location.is_library);
    for line in users_lines.take(MOST_LISTED) {
        let code: String = project.line_text(&line.location).chars().take(80).collect();
        print_row(line.total, line.share, &line.location, &code);
    }
    terminal::print_result("");
    terminal::print_result(" total     own  Functions, ranked by their own work");
    for function in measured.functions.iter().take(MOST_LISTED) {
        print_row(function.total, function.share, &function.location, &function.name);
    }
}

fn print_row(total: f64, own: f64, spot: &LineLocation, label: &str) {
    let row = format!("{:5.1}%  {:5.1}%  {spot}  {label}", 100.0 * total, 100.0 * own);
    terminal::print_result(printable(&row));
}
