//! A project that is ready to draw.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::{Dials, Gpu, GpuTexture, Pipeline};
use crate::compile::interface::{Change, Report};
use crate::diagnostic::{Diagnostic, Error};
use crate::media::Stream;
use crate::project::{Channel, Input, Pass, Project, Role, Still};

/// For each pass, its fingerprint and its pipeline.
pub(crate) type Pipelines = Vec<(u64, Arc<Pipeline>)>;

/// A project with its pipelines built and its media on the GPU. It holds no state, so clones are cheap and can be
/// drawn by several renderers.
#[derive(Clone)]
pub struct Scene {
    pub(crate) gpu: Gpu,
    pub(crate) project: Arc<Project>,
    pub(crate) pipelines: Pipelines,
    /// The same passes, reading the live parameters from `dials`. Empty if none is live.
    pub(crate) live_pipelines: Pipelines,
    /// By what they were made from, and whether they have mipmaps.
    pub(crate) stills: HashMap<(Still, bool), Arc<GpuTexture>>,
    /// The sound and video on its channels.
    pub(crate) streams: HashMap<Input, Stream>,
    pub(crate) dials: Dials,
    /// For each parameter, whether `live_pipelines` read it from `dials`.
    pub(crate) live: Vec<bool>,
    pub(crate) loop_budget: u32,
    /// The time that building spent in our compiler, and in wgpu and the driver, summed over the passes.
    pub(crate) build_times: [Duration; 2],
}

impl Scene {
    /// What it was built from.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The scene that follows its dials with no compile. A driver works some things out differently when it does not
    /// know a number, such as `pow(-1., 2.)`, so this is for while a parameter moves.
    pub(crate) fn live_version(&self) -> Option<Self> {
        (!self.live_pipelines.is_empty()).then(|| Self { pipelines: self.live_pipelines.clone(), ..self.clone() })
    }

    /// Whether a frame depends on the frames before it.
    pub fn keeps_state(&self) -> bool {
        self.state_holder().is_some()
    }

    /// A pass whose last frame shows in the next: it is read before it is drawn, or it discards pixels.
    pub(crate) fn state_holder(&self) -> Option<&Pass> {
        let passes: Vec<_> = self.picture_passes().collect();
        passes.iter().enumerate().find_map(|(position, &(index, pass, pipeline))| {
            let drawn_later =
                |target: &str| passes[position..].iter().map(|&(_, pass, _)| pass).find(|pass| pass.target == target);
            let read_early = self.channels_read(index).filter_map(|(_, one)| one.input.target()).find_map(drawn_later);
            read_early.or(pipeline.facts.usage.discards.then_some(pass))
        })
    }

    /// The name of a buffer that has the canvas's size.
    pub(crate) fn canvas_buffer(&self) -> Option<&str> {
        let drawn = self.project.passes.iter().find(|pass| pass.role == Role::Buffer).map(|pass| pass.name.as_str());
        let mut read = self.project.channels().filter(|channel| matches!(channel.input, Input::Buffer(_)));
        drawn.or_else(|| read.next()?.input.target())
    }

    /// Whether the picture can change while nobody touches anything.
    pub(crate) fn is_animated(&self) -> bool {
        self.keeps_state() || self.changes_with(Change::Time) || self.reads(|input| self.streams.contains_key(input))
    }

    pub(crate) fn changes_with(&self, change: Change) -> bool {
        self.picture_passes().any(|(.., pipeline)| pipeline.facts.usage.changes_with(change))
    }

    pub(crate) fn reads(&self, wanted: impl Fn(&Input) -> bool) -> bool {
        self.picture_passes()
            .flat_map(|(index, ..)| self.channels_read(index))
            .any(|(_, channel)| wanted(&channel.input))
    }

    /// How the passes are drawn: "fragment", "compute" or "mixed".
    pub(crate) fn path(&self) -> &'static str {
        match self.picture_passes().filter(|(.., pipeline)| pipeline.facts.compute).count() {
            0 => "fragment",
            all if all == self.picture_passes().count() => "compute",
            _ => "mixed",
        }
    }

    /// Every pass but sound, with its index, in drawing order.
    pub(crate) fn picture_passes(&self) -> impl Iterator<Item = (usize, &Pass, &Pipeline)> {
        let passes = self.project.passes.iter().zip(&self.pipelines).enumerate();
        passes
            .map(|(index, (pass, (_, pipeline)))| (index, pass, &**pipeline))
            .filter(|(_, pass, _)| pass.role != Role::Sound)
    }

    /// The declared channels that the code of a pass really reads.
    pub(crate) fn channels_read(&self, pass: usize) -> impl Iterator<Item = (usize, &Channel)> {
        let used = self.pipelines[pass].1.facts.usage.channels.iter();
        used.filter_map(move |&index| Some((index, self.project.passes[pass].channels[index].as_ref()?)))
    }

    pub(super) fn explain(&self, report: Report) -> Error {
        let facts = self.pipelines.get(report.pass).map(|(_, pipeline)| &pipeline.facts);
        let place = facts.and_then(|facts| *facts.guarded_loops.get(report.guarded_loop)?);
        let error = if report.cut_by_driver {
            Diagnostic::error("this loop did not end: the software driver cut it off after 65535 rounds in one pixel")
                .hint("check that its condition can become false; if it is only long, it needs a real GPU")
        } else {
            Diagnostic::error(format!("this loop did not end within the budget of {} rounds a pixel", self.loop_budget))
                .hint("check that its condition can become false; if it is only long, raise --loop-budget")
        };
        error.at(place.map(|place| self.project.sources.locate(place))).into()
    }
}
