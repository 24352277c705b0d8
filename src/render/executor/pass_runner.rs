//! Draws single steps, whole or in tiles. Pictures and sound both go through it.

use std::sync::Arc;
use std::time::Duration;

use super::batch::{Batch, Fault, Outcome};
use super::pacing::{TilePace, Tiles, tile_count, tile_uniform};
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::plan::uniforms::Uniforms;
use crate::render::resources::bindings::Bindings;
use crate::render::resources::pipeline::Part;
use crate::render::resources::storage::{Backup, StorageBuffers};
use crate::render::resources::targets::RenderTargets;
use crate::render::{LoadedPlan, ParameterValues};

/// macOS kills a submission after a few hundred milliseconds.
const SLICE_UNDER_KILLS: Duration = Duration::from_millis(50);
const SHORTEST_SLICE: Duration = Duration::from_millis(5);
/// How often in a row a draw may be killed with nothing gained.
const MOST_KILLS: u32 = 12;

pub struct PassRunner {
    pub loaded: Arc<LoadedPlan>,
    pub targets: RenderTargets,
    pub stores: StorageBuffers,
    pub bindings: Bindings,
    pub submission: Batch,
    /// For each step.
    pub paces: Vec<TilePace>,
    /// How long one submission should take.
    pub slice: Duration,
}

/// One face of one step.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    pub step: usize,
    pub face: u32,
    /// But for those that follow from the step.
    pub uniforms: Uniforms,
    pub parameters: &'a ParameterValues,
}

impl PassRunner {
    /// It has no targets yet.
    pub fn new(loaded: Arc<LoadedPlan>, slice: Duration) -> Result<Self> {
        Ok(Self {
            targets: RenderTargets::default(),
            stores: StorageBuffers::default(),
            bindings: Bindings::new(&loaded.gpu)?,
            submission: Batch::new(&loaded.gpu),
            paces: vec![TilePace::default(); loaded.plan.steps.len()],
            slice: if loaded.gpu.may_kill_work() {
                slice.min(SLICE_UNDER_KILLS)
            } else {
                slice
            },
            loaded,
        })
    }

    /// Runs it, a slice of time at once, and again in smaller parts where the system kills one. Returns the time taken,
    /// or None if `keep_going` said no.
    pub fn draw_in_tiles(&mut self, draw: &Draw, keep_going: &dyn Fn() -> bool) -> Result<Option<Duration>> {
        let loaded = Arc::clone(&self.loaded);
        let step = &loaded.plan.steps[draw.step];
        let saves_storage = loaded.gpu.may_kill_work() && step.storages_written().next().is_some();
        let [width, height, _] = self.targets[step.target].layout.size;
        let all = match &step.dispatch {
            Some(dispatch) => dispatch.tile_count(self.stores.canvas()),
            None => tile_count([width, height]),
        };
        let (mut first, mut total, mut kills) = (0, Duration::ZERO, 0);
        while first < all {
            if !keep_going() {
                return Ok(None);
            }
            let count = self.paces[draw.step].tiles.min(all - first);
            // A target's tiles can simply be drawn again. What a killed pass has done to storage must be undone first.
            if saves_storage && kills == 0 {
                self.stores.save(
                    &loaded.gpu,
                    Backup::Redoing,
                    step.storages_written(),
                    self.submission.encoder(),
                )?;
            } else if saves_storage {
                self.stores
                    .restore(Backup::Redoing, step.storages_written(), self.submission.encoder());
            }
            self.record(draw, (count < all).then_some(Tiles { first, count }));
            let outcome = self.submission.run()?;
            if outcome.fault == Some(Fault::Killed) && kills < MOST_KILLS {
                log::info!("the system killed a run of {count} tiles, which is drawn again in smaller parts");
                self.paces[draw.step].back_off(count);
                self.slice = (self.slice / 2).max(SHORTEST_SLICE);
                kills += 1;
                continue;
            }
            let took = self.judge(outcome)?;
            kills = 0;
            self.paces[draw.step].learn(count, took, self.slice);
            first += count;
            total += took;
        }
        Ok(Some(total))
    }

    pub fn record(&mut self, draw: &Draw, tiles: Option<Tiles>) {
        let Self {
            loaded,
            targets,
            stores,
            bindings,
            submission,
            ..
        } = self;
        let step = &loaded.plan.steps[draw.step];
        let [width, height, _] = targets[step.target].layout.size;
        let mut uniforms = Uniforms {
            size: [width, height],
            tiles: tile_uniform([width, height], tiles.filter(|_| step.dispatch.is_none())),
            pass_number: draw.step as u32,
            channels: bindings.channel_uniforms(loaded, targets, step),
            ..draw.uniforms
        };
        let mut part = tiles.map_or(Part::Whole, Part::Tiles);
        if let Some(dispatch) = &step.dispatch {
            let canvas = stores.canvas();
            let run = tiles.map_or(0..u32::MAX, |Tiles { first, count }| first..first + count);
            let (groups, padded) = (dispatch.groups_in(run, canvas), |[x, y, z]: [u32; 3]| [x, y, z, 0]);
            uniforms.size = dispatch.as_picture(canvas);
            uniforms.tiles = [groups.start, groups.end, 0, 0];
            uniforms.grid = padded(dispatch.grid(canvas));
            uniforms.invocations = padded(dispatch.invocations(canvas));
            part = Part::Groups(groups.end - groups.start);
        }
        for (slot, parameter) in uniforms.parameters.iter_mut().zip(&loaded.plan.parameters) {
            *slot = draw
                .parameters
                .0
                .get(&parameter.name)
                .copied()
                .unwrap_or(parameter.value);
        }
        let uniforms_at = submission.add_uniforms(&uniforms);
        let output = &targets[step.target].drawn_next().faces[draw.face as usize];
        let group = bindings.group(loaded, (targets, stores), draw.step, output, submission);
        let timestamps = submission.timer.as_mut().map(|timer| timer.time(draw.step));
        loaded.pipelines[draw.step].record(submission, output, (&group, uniforms_at), step.traits, part, timestamps);
    }

    /// Runs what was recorded, and waits for it.
    pub fn run(&mut self) -> Result<Duration> {
        let outcome = self.submission.run()?;
        self.judge(outcome)
    }

    pub fn judge(&self, Outcome { took, fault }: Outcome) -> Result<Duration> {
        match fault {
            None => Ok(took),
            Some(Fault::Reported(report)) => Err(self.loaded.explain(report)),
            Some(Fault::Killed) => Err(Error::of(
                ErrorKind::Gpu,
                "the system keeps stopping the GPU; this shader does too much for a pixel",
            )),
        }
    }
}
