//! `halfshade profile`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Outcome;
use super::options::{Compiling, Drawing, Loading};
use crate::diagnostic::printable;
use crate::plan::gauge::Spot;
use crate::plan::measurements::Measurements;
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
        scene.warnings().iter().for_each(terminal::notice);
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

fn print_json(Measurements { functions, lines, .. }: &Measurements) {
    let entry =
        |spot: &Spot, share: f64| json!({ "file": spot.file, "pass": spot.tab, "line": spot.line, "share": share });
    let functions = functions.iter().map(|function| {
        let mut entry = entry(&function.spot, function.share);
        entry["name"] = function.name.as_str().into();
        entry
    });
    let lines = lines.iter().map(|(spot, share)| entry(spot, *share));
    terminal::json(&json!({ "functions": functions.collect::<Vec<_>>(), "lines": lines.collect::<Vec<_>>() }));
}

fn print_table(Measurements { functions, lines, .. }: &Measurements, project: &Project) {
    let print = |share: f64, spot: &Spot, what: &str| {
        terminal::result(printable(&format!("{:5.1}%  {spot}  {what}", 100.0 * share)))
    };
    terminal::result("Functions, each without those that it calls");
    functions
        .iter()
        .take(MOST_LISTED)
        .for_each(|function| print(function.share, &function.spot, &function.name));
    terminal::result("");
    terminal::result("Lines");
    for (spot, share) in lines.iter().take(MOST_LISTED) {
        print(
            *share,
            spot,
            &project.text_at(spot).chars().take(80).collect::<String>(),
        );
    }
}
