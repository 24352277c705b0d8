//! `halfshade render`

use std::ops::Range;
use std::path::PathBuf;

use clap::Args;

use super::options::{self, Compiling, Drawing, Loading};
use super::{Failure, Outcome};
use crate::diagnostic::printable;
use crate::export::output::Output;
use crate::export::sequence::{self, Pattern};
use crate::export::{Effort, write_png};
use crate::project::extension;
use crate::{Renderer, Scene, terminal};

#[derive(Args)]
pub struct Render {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME
    shader: PathBuf,
    /// The file to write; for a range of frames, a pattern such as frames/%04d.png
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Renders this many seconds, from --time on
    #[arg(long, value_name = "S", value_parser = options::seconds)]
    duration: Option<f64>,
    /// Renders the frames from A up to, but not including, B
    #[arg(long, value_name = "A..B", value_parser = options::frames, conflicts_with_all = ["duration", "time"])]
    frames: Option<Range<u32>>,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    compiling: Compiling,
}

impl Render {
    pub(super) fn run(self) -> Outcome {
        let timeline = self.drawing.timeline();
        let frames = self.frame_range(&timeline)?;
        let pattern = Pattern::parse(&self.output);
        if extension(&self.output) != "png" {
            return Err(Failure::Usage(format!(
                "cannot tell the format of {}; end its name in .png",
                self.output.display()
            )));
        } else if pattern.is_none() && frames.len() > 1 {
            return Err(Failure::Usage("a range of frames needs a numbered output, such as -o frames/%04d.png".into()));
        }
        let project = self.loading.load(&self.shader)?;
        let mut output =
            Output::create(&pattern.as_ref().map_or(self.output.clone(), |pattern| pattern.path(frames.start)))?;
        let gpu = self.drawing.gpu()?;
        let scene = Scene::build(&gpu, project, &self.compiling.options())?;
        let mut renderer = Renderer::new(scene, self.drawing.headless_size())?;
        if let Some(pattern) = pattern {
            drop(output);
            sequence::write(&mut renderer, &timeline, frames, &pattern)?;
        } else {
            renderer.play_to(&timeline, frames.start)?;
            let picture = renderer.picture()?;
            output.write(|file| write_png(&picture, Effort::Small, file))?;
            output.replace()?;
        }
        terminal::notice(format!("drawn by the {} path on {}", renderer.scene().path(), printable(&gpu.name())));
        terminal::written(&self.output);
        Ok(())
    }

    fn frame_range(&self, timeline: &crate::Timeline) -> Result<Range<u32>, Failure> {
        let first = timeline.number_at(self.drawing.time.unwrap_or(0.0));
        let count = self.duration.map_or(1, |seconds| timeline.number_at(seconds));
        match self.frames.clone().unwrap_or(first..first.saturating_add(count)) {
            frames if frames.end > i32::MAX.cast_unsigned() => {
                Err(Failure::Usage("that is past the last frame that iFrame can count".into()))
            }
            frames if frames.is_empty() => Err(Failure::Usage("that duration is shorter than one frame".into())),
            frames => Ok(frames),
        }
    }
}
