//! Records commands on the GPU, and draws single passes whole or in tiles. Pictures and audio both go through it.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::commands::{DrawCall, RenderCommand};
use super::pacing::{TilePace, scattered_order, tile_count, tile_uniform};
use super::uniforms::FrameInputs;
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::plan::uniforms::Uniforms;
use crate::plan::{Plan, StorageId, TargetKey};
use crate::render::adaptive::{AdaptiveCanvas, Tolerance};
use crate::render::batch::{Batch, BatchFailure, Completion};
use crate::render::resources::bindings::{Bindings, StepResources};
use crate::render::resources::pipeline::{Coverage, PassBindings, Tiles};
use crate::render::resources::storage::{Backup, StorageBuffers};
use crate::render::resources::targets::{RenderTargets, check_memory};
use crate::render::{LoadedPlan, ParameterValues};

/// The time slice on macOS, which kills a submission after a few hundred milliseconds.
const SLICE_UNDER_KILLS: Duration = Duration::from_millis(50);
const MIN_SLICE: Duration = Duration::from_millis(5);
/// How many times in a row a run of tiles may be killed before the frame fails.
const MAX_KILLS: u32 = 12;

pub struct PassRunner {
    pub loaded: Arc<LoadedPlan>,
    pub targets: RenderTargets,
    pub storage: StorageBuffers,
    pub bindings: Bindings,
    pub batch: Batch,
    /// The buffers of the plan's adaptive step, if it has one.
    pub adaptive: Option<AdaptiveCanvas>,
    pub tolerance: Tolerance,
    /// How long one submission should take.
    pub slice: Duration,
    /// For each step, how many of its tiles fit into a slice.
    tile_paces: Vec<TilePace>,
}

/// A draw call with the values that it needs.
pub struct Draw<'a> {
    pub step: usize,
    /// The face of the target that is drawn into. It is 0 except in a cubemap.
    pub face: u32,
    /// The uniforms, except for those that depend on the tiles, the channels and the parameters.
    pub uniforms: Uniforms,
    pub parameters: &'a ParameterValues,
}

/// How to undo the writes to storage of a pass that the system has killed half-way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KillRecovery {
    /// Copy the storage before each run of tiles, and restore it after a kill.
    CopyStorage,
    /// Copy nothing, and answer a kill with [`TiledDraw::Killed`].
    RollBackFrame,
}

/// How a draw in tiles ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TiledDraw {
    /// All tiles were drawn, in this much time.
    Done(Duration),
    Cancelled,
    /// The system killed a pass that writes storage, so the whole frame has to be rolled back.
    Killed,
}

impl<'a> Draw<'a> {
    pub fn new(plan: &Plan, call: DrawCall, inputs: &'a FrameInputs, canvas: [u32; 2]) -> Self {
        let is_dispatch = plan.steps[call.step].dispatch.is_some();
        Self {
            step: call.step,
            face: if is_dispatch { 0 } else { call.part },
            uniforms: inputs.uniforms(plan, call, canvas),
            parameters: &inputs.frame.parameters,
        }
    }
}

impl PassRunner {
    /// Returns a runner that has no targets and no storage yet.
    pub fn new(loaded: Arc<LoadedPlan>, slice: Duration) -> Result<Self> {
        let gpu = &loaded.gpu;
        let slice = if gpu.caps.may_kill_work {
            slice.min(SLICE_UNDER_KILLS)
        } else {
            slice
        };
        Ok(Self {
            targets: RenderTargets::default(),
            storage: StorageBuffers::default(),
            bindings: Bindings::new(gpu)?,
            batch: Batch::new(gpu),
            adaptive: None,
            tolerance: Tolerance::default(),
            slice,
            tile_paces: vec![TilePace::default(); loaded.plan.steps.len()],
            loaded,
        })
    }

    /// Fits the resources to another plan or canvas size. On failure nothing changes. Returns, for each storage of the
    /// new plan, the storage of the old plan whose memory it took over.
    pub fn change(&mut self, loaded: &Arc<LoadedPlan>, size: [u32; 2]) -> Result<Vec<Option<StorageId>>> {
        let plan = &loaded.plan;
        check_memory(&loaded.gpu, plan, size)?;
        let (storage, kept_storages) = self.storage.fitted(loaded, size)?;
        let adaptive = AdaptiveCanvas::for_plan(&loaded.gpu, plan, size, self.adaptive.as_ref())?;
        self.targets.fit(loaded, size, |id| plan[id].key != TargetKey::Sound)?;
        self.storage = storage;
        self.adaptive = adaptive;
        self.bindings.fit(loaded);
        self.tile_paces = vec![TilePace::default(); plan.steps.len()];
        self.loaded = Arc::clone(loaded);
        Ok(kept_storages)
    }

    /// Records any command but a draw.
    pub fn record_transfer(&mut self, command: RenderCommand) -> Result<()> {
        let LoadedPlan { gpu, plan, .. } = &*self.loaded;
        // Asking the batch for its encoder ends a run of dispatches, so each arm asks only if it has to.
        let batch = &mut self.batch;
        let adaptive = || {
            self.adaptive
                .as_ref()
                .expect("only an adaptive step uses the pixel buffer")
        };
        match command {
            RenderCommand::Draw(_) => unreachable!("a draw needs the inputs of its frame"),
            RenderCommand::SelectPixels { step, level } => adaptive().select(batch, step, level, self.tolerance),
            RenderCommand::LoadPixelBuffer(id) => adaptive().load(batch.encoder(), &self.targets[id].front().texture),
            RenderCommand::StorePixelBuffer(id) => adaptive().store(batch, &self.targets[id].back().texture),
            RenderCommand::SwapTarget(id) => {
                self.targets.swap(id);
                if plan[id].mipmapped {
                    self.targets[id].front().texture.mipmaps.record(batch.encoder());
                }
            }
            RenderCommand::ReuseTarget(id) => self.targets.swap(id),
            RenderCommand::ClearTarget(id) => self.targets.clear(id, batch.encoder()),
            RenderCommand::MarkTargets => self.targets.mark(),
            RenderCommand::RewindTargets => self.targets.rewind(),
            RenderCommand::SaveTarget(id) => self.targets.save(gpu, id, batch.encoder())?,
            RenderCommand::RestoreTarget(id) => self.targets.restore(id, batch.encoder()),
            RenderCommand::ClearStorage(id) => self.storage[id].clear(gpu, batch.encoder()),
            RenderCommand::CopyStorage { from, to } => self.storage[from].copy_to(&self.storage[to], batch.encoder()),
            RenderCommand::SaveStorage(id, backup) => {
                log::debug!("copying storage for a {backup:?} backup");
                self.storage.save(gpu, id, backup, batch.encoder())?;
            }
            RenderCommand::RestoreStorage(id, backup) => self.storage.restore(id, backup, batch.encoder()),
            RenderCommand::ClearTrace { step } => {
                let bytes = plan.trace_range(step);
                let trace = batch.trace.buffer.clone();
                gpu.clear(batch.encoder(), &trace, bytes.start as u64..bytes.end as u64);
            }
        }
        Ok(())
    }

    /// Records a draw of some tiles of a step, or with None of all of it.
    pub fn record_draw(&mut self, draw: &Draw, tiles: Option<Tiles>) {
        let loaded = &*self.loaded;
        let step = &loaded.plan.steps[draw.step];
        let target = &self.targets[step.target];
        let [width, height, _] = target.layout.size;

        let mut uniforms = draw.uniforms;
        uniforms.pass_number = draw.step as u32;
        uniforms.channels = self.bindings.channel_uniforms(loaded, &self.targets, step);
        for (slot, parameter) in uniforms.parameters.iter_mut().zip(&loaded.plan.parameters) {
            let given = draw.parameters.0.get(&parameter.name);
            *slot = given.copied().unwrap_or(parameter.value);
        }
        let mut output = &target.back().faces[draw.face as usize];
        let coverage = if let Some(dispatch) = &step.dispatch {
            let canvas = self.storage.canvas();
            let tile_range = tiles.map_or(0..u32::MAX, |tiles| tiles.first..tiles.first + tiles.count);
            let groups = dispatch.groups_in_tiles(tile_range, canvas);
            let padded = |[x, y, z]: [u32; 3]| [x, y, z, 0];
            uniforms.size = dispatch.image_size(canvas);
            uniforms.tiles = [groups.start, groups.end, 0, 0];
            uniforms.grid = padded(dispatch.grid(canvas));
            uniforms.invocations = padded(dispatch.invocations(canvas));
            Coverage::Workgroups(groups.end - groups.start)
        } else if step.adaptive_unit.is_some()
            && let Some(adaptive) = &self.adaptive
        {
            let [first, stride, total] = scattered_order(tiles);
            uniforms.size = [width, height];
            uniforms.tiles = [first, stride, total, 0];
            output = &adaptive.scratch;
            match tiles {
                Some(tiles) => Coverage::Chunks(tiles.count),
                None => Coverage::WorkList(&adaptive.work_list.buffer),
            }
        } else {
            uniforms.size = [width, height];
            uniforms.tiles = tile_uniform([width, height], tiles);
            tiles.map_or(Coverage::Whole, Coverage::Tiles)
        };

        let uniforms_offset = self.batch.add_uniforms(&uniforms);
        let resources = StepResources {
            targets: &self.targets,
            storage: &self.storage,
            batch: &self.batch,
            adaptive: self.adaptive.as_ref(),
            output,
        };
        let bindings = PassBindings {
            group: self.bindings.bind_group(loaded, draw.step, &resources),
            uniforms_offset,
            output,
            timestamps: self.batch.time_pass(draw.step),
        };
        loaded.pipelines[draw.step].record(&mut self.batch, &bindings, step.traits, coverage);
    }

    /// Draws a step in submissions of one time slice, and waits for each. A run of tiles that the system kills is drawn
    /// again in smaller runs.
    pub fn draw_in_tiles(
        &mut self,
        draw: &Draw,
        kill_recovery: KillRecovery,
        keep_going: &dyn Fn() -> bool,
    ) -> Result<TiledDraw> {
        let loaded = Arc::clone(&self.loaded);
        let step = &loaded.plan.steps[draw.step];
        let [width, height, _] = self.targets[step.target].layout.size;
        let mut total_time = Duration::ZERO;
        let total_tiles = match &step.dispatch {
            Some(dispatch) => dispatch.tile_count(self.storage.canvas()),
            None if step.adaptive_unit.is_some() => {
                let (chunk_count, took) = self.count_listed_chunks()?;
                total_time += took;
                chunk_count
            }
            None => tile_count([width, height]),
        };
        let writes_storage = step.storages_written().next().is_some();
        let copies_storage = loaded.gpu.caps.may_kill_work && kill_recovery == KillRecovery::CopyStorage;

        let mut first = 0;
        let mut kills = 0;
        while first < total_tiles {
            if !keep_going() {
                return Ok(TiledDraw::Cancelled);
            }
            if copies_storage {
                for id in step.storages_written() {
                    self.run_backup(match kills {
                        0 => RenderCommand::SaveStorage(id, Backup::Retry),
                        _ => RenderCommand::RestoreStorage(id, Backup::Retry),
                    })?;
                }
            }
            let count = self.tile_paces[draw.step].tiles_per_slice.min(total_tiles - first);
            let tiles = (count < total_tiles).then_some(Tiles {
                first,
                count,
                total: total_tiles,
            });
            self.record_draw(draw, tiles);
            let completion = self.batch.run()?;
            if completion.failure == Some(BatchFailure::Killed) && kills < MAX_KILLS {
                log::info!("the system killed a run of {count} tiles, which is drawn again in smaller parts");
                self.tile_paces[draw.step].back_off(count);
                self.slice = (self.slice / 2).max(MIN_SLICE);
                if writes_storage && !copies_storage {
                    return Ok(TiledDraw::Killed);
                }
                kills += 1;
                continue;
            }
            let took = self.check(completion)?;
            self.tile_paces[draw.step].record(count, took, self.slice);
            kills = 0;
            first += count;
            total_time += took;
        }
        Ok(TiledDraw::Done(total_time))
    }

    /// Runs the batch, which ends with the selection of pixels. Returns the number of chunks in the work list, and the
    /// time that the batch took.
    fn count_listed_chunks(&mut self) -> Result<(u32, Duration)> {
        let adaptive = self.adaptive.as_mut().expect("only an adaptive step has a work list");
        let request = adaptive.work_list.request_header(self.batch.encoder());
        let completion = self.batch.run()?;
        let chunk_count = adaptive.work_list.read_chunk_count(request)?;
        Ok((chunk_count, self.check(completion)?))
    }

    /// Runs a copy of storage by itself, so that its time does not count as the shader's. Only slow frames get such
    /// copies, and a large one would otherwise keep every frame slow.
    pub fn run_backup(&mut self, command: RenderCommand) -> Result<()> {
        self.record_transfer(command)?;
        self.run_batch().map(drop)
    }

    /// Submits the batch and waits for it. Returns the time that it took.
    pub fn run_batch(&mut self) -> Result<Duration> {
        let completion = self.batch.run()?;
        self.check(completion)
    }

    /// Submits the batch and waits for the one before it. Returns the time that the earlier one took.
    pub fn submit_batch(&mut self, on_success: Option<Sender<()>>) -> Result<Duration> {
        let completion = self.batch.submit(on_success)?;
        self.check(completion)
    }

    fn check(&self, completion: Completion) -> Result<Duration> {
        match completion.failure {
            None => Ok(completion.took),
            Some(BatchFailure::EndlessLoop(report)) => Err(self.loaded.loop_error(report)),
            Some(BatchFailure::Killed) => Err(Error::with_kind(
                ErrorKind::Gpu,
                "the system keeps stopping the GPU; this shader does too much for a pixel",
            )),
        }
    }
}
