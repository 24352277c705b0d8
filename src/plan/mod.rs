//! The render plan: what to draw, as plain data.
//!
//! `compile` makes a [`Plan`] and `render` runs it. A plan lists its resources, which are referred to by id, and its
//! [`Step`]s in the order in which they run. Everything that follows from the plan alone, such as sizes and which steps
//! keep state, is computed here without a GPU.
//!
//! Start with [`Plan`] and `step.rs`. [`uniforms`] is the data that every program receives. [`trace`] describes what an
//! instrumented step writes, and [`measurements`] decodes it.

pub mod adaptive;
mod formula;
mod keys;
pub mod measurements;
mod resource;
mod sampling;
mod step;
mod storage;
mod target;
#[cfg(test)]
mod tests;
pub mod trace;
mod uniform_usage;
pub mod uniforms;

use std::ops::{Index, Range};

pub use self::formula::{Formula, Operation};
pub use self::keys::KeySet;
pub use self::resource::{Resource, StaticImageId, Stream, StreamId};
pub use self::sampling::{Filter, Sampling, Wrap};
pub use self::step::{Binding, Channel, Program, ProgramTraits, Stage, Step, StepKind, StorageUse};
pub use self::storage::{Access, Dispatch, Element, Extent, Field, Storage, StorageId};
pub use self::target::{Size, Target, TargetFormat, TargetId, TargetKey};
pub use self::uniform_usage::{ParameterSet, UniformUsage};
use crate::diagnostic::{Error, ErrorKind, Location, Result};
use crate::limits;
use crate::media::Shape;

/// The WGSL function `panorama`, which maps a position in a flat panorama to a cubemap direction.
pub const PANORAMA_WGSL: &str = include_str!("panorama.wgsl");

/// The alignment of each step's trace in the trace buffer. No graphics API requires more for a storage buffer offset.
const TRACE_ALIGNMENT: usize = 256;
const MEBIBYTE: u64 = 1 << 20;

/// A number or vector in the shader that the user can set.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// The value in frames that do not set the parameter.
    pub value: [f32; 4],
    /// Whether the programs read the parameter from the uniforms. Otherwise `value` is compiled in.
    pub is_live: bool,
}

/// The resources and steps that render one shader.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub targets: Vec<Target>,
    pub streams: Vec<Stream>,
    pub storages: Vec<Storage>,
    /// The steps, in the order in which they run in each frame. Sound steps are the exception, and run separately.
    pub steps: Vec<Step>,
    pub parameters: Vec<Parameter>,
    /// The number of loop iterations that one pixel may run before the loop guard stops it.
    pub loop_budget: u32,
    /// Whether to time each step on the GPU.
    pub is_timed: bool,
}

impl Plan {
    /// Returns the steps that run for each frame, which is all but the Sound steps, with their indices.
    pub fn frame_steps(&self) -> impl Iterator<Item = (usize, &Step)> + Clone {
        let steps = self.steps.iter().enumerate();
        steps.filter(|(_, step)| step.kind != StepKind::Sound)
    }

    /// Returns the steps that generate audio, with their indices.
    pub fn sound_steps(&self) -> impl Iterator<Item = (usize, &Step)> {
        let steps = self.steps.iter().enumerate();
        steps.filter(|(_, step)| step.kind == StepKind::Sound)
    }

    pub fn find_target(&self, key: &TargetKey) -> Option<TargetId> {
        self.targets.iter().position(|target| target.key == *key).map(TargetId)
    }

    /// Returns how many textures `target` rotates through.
    ///
    /// A buffer normally needs one more texture than there are steps that draw into it, so that its previous frame
    /// survives while the next is drawn. One texture is enough if nothing depends on the previous frame.
    pub fn texture_count(&self, target: TargetId) -> usize {
        let writers: Vec<usize> = (0..self.steps.len())
            .filter(|&index| self.steps[index].target == target)
            .collect();
        let reads_target = |step: &Step| step.resources_read().any(|read| read == Resource::Target(target));
        match writers[..] {
            [] => 1,
            [first, ..] if self.steps[first].kind != StepKind::Buffer => 1,
            [only] if !self.steps[only].traits.discards && !self.steps[..=only].iter().any(reads_target) => 1,
            _ => writers.len() + 1,
        }
    }

    /// Returns the byte range of a step's trace in the buffer that holds the traces of all steps. For the index after
    /// the last step, the range is empty and starts at the end of the buffer.
    pub fn trace_range(&self, step: usize) -> Range<usize> {
        let trace_bytes = |step: &Step| match &step.trace_layout {
            Some(layout) => (size_of::<u32>() * layout.word_count()).next_multiple_of(TRACE_ALIGNMENT),
            None => 0,
        };
        let start = self.steps[..step].iter().map(trace_bytes).sum();
        start..start + self.steps.get(step).map_or(0, trace_bytes)
    }

    /// Returns the GPU memory that the targets and the storage need at this canvas size.
    pub fn memory_bytes(&self, canvas: [u32; 2]) -> u64 {
        let mut total = 0_u64;
        for (index, target) in self.targets.iter().enumerate() {
            let textures = self.texture_count(TargetId(index)) as u64;
            total = total.saturating_add(target.bytes(canvas).saturating_mul(textures));
        }
        for storage in &self.storages {
            total = total.saturating_add(storage.bytes(canvas));
        }
        if let Some(step) = self.adaptive_step() {
            // The pixel buffer is as large as the target, and the work list is at most that large.
            total = total.saturating_add(self[step.target].bytes(canvas).saturating_mul(2));
        }
        total
    }

    /// Fails if, at this canvas size, a storage buffer is too large or a dispatch has too many invocations.
    /// `gpu_max_bytes` is the GPU's limit for one storage buffer, which applies in addition to halfshade's own.
    pub fn check_sizes(&self, canvas: [u32; 2], gpu_max_bytes: u64) -> Result<()> {
        let max_bytes = gpu_max_bytes.min(limits::STORAGE_BYTES);
        for storage in &self.storages {
            let bytes = storage.bytes(canvas);
            if bytes > max_bytes && !matches!(storage.extent, Extent::Textures { .. }) {
                let whose = if max_bytes < limits::STORAGE_BYTES {
                    "this GPU's"
                } else {
                    "the"
                };
                let message = format!(
                    "`{}` needs {} MiB, past {whose} storage size limit of {} MiB",
                    storage.name,
                    bytes.div_ceil(MEBIBYTE),
                    max_bytes / MEBIBYTE
                );
                return Err(shader_error(message, &storage.location));
            }
        }

        for dispatch in self.steps.iter().filter_map(|step| step.dispatch.as_ref()) {
            let invocations = u64::from(dispatch.group_count(canvas)) * u64::from(dispatch.invocations_per_group());
            if invocations > limits::INVOCATIONS {
                let message = format!("this dispatch is past the limit of {} invocations", limits::INVOCATIONS);
                return Err(shader_error(message, &dispatch.location));
            }
        }
        Ok(())
    }

    /// Returns the largest canvas that has the aspect ratio of `canvas`, is no larger than it, has no side longer than
    /// `max_side`, and keeps the plan within the GPU memory limit.
    pub fn largest_canvas(&self, canvas: [u32; 2], max_side: u32) -> [u32; 2] {
        let longer_side = canvas[0].max(canvas[1]).max(1);
        let scaled_to = |new_longer_side: u32| {
            canvas.map(|side| (u64::from(side) * u64::from(new_longer_side) / u64::from(longer_side)).max(1) as u32)
        };
        // The candidates count from 1, so the number of those that fit is also the largest that fits.
        let candidates: Vec<u32> = (1..=max_side.min(longer_side)).collect();
        let largest = candidates.partition_point(|&side| self.memory_bytes(scaled_to(side)) <= limits::TARGET_BYTES);
        scaled_to(largest as u32)
    }

    /// Returns the first step whose output carries over into the next frame, if there is one.
    pub fn first_stateful_step(&self) -> Option<&Step> {
        self.stateful_steps().into_iter().next()
    }

    /// Returns whether restarting the passes with `#iRestart` makes all earlier frames irrelevant.
    pub fn restart_clears_all_state(&self) -> bool {
        let is_cleared = |step: &&Step| step.restarts && step.storages_written().next().is_none();
        self.stateful_steps().iter().all(is_cleared)
    }

    /// Returns the steps whose output in one frame affects the next: those whose target is read before they draw it,
    /// those that discard pixels, and those that write storage which persists. A step may be listed several times.
    fn stateful_steps(&self) -> Vec<&Step> {
        let steps: Vec<_> = self.frame_steps().map(|(_, step)| step).collect();
        let persists = |id: StorageId| !self[id].is_cleared || self.mirrors_of(id).next().is_some();
        let mut stateful = Vec::new();
        for (position, &step) in steps.iter().enumerate() {
            for read in step.resources_read() {
                let mut not_yet_drawn = steps[position..].iter();
                if let Some(&writer) = not_yet_drawn.find(|later| read == Resource::Target(later.target)) {
                    stateful.push(writer);
                }
            }
            if step.traits.discards || step.storages_written().any(persists) {
                stateful.push(step);
            }
        }
        stateful
    }

    /// Returns the storages that receive a copy of storage `id` after each step that writes it.
    pub fn mirrors_of(&self, id: StorageId) -> impl Iterator<Item = StorageId> {
        let all = (0..self.storages.len()).map(StorageId);
        all.filter(move |&other| {
            self[other].shader == self[id].shader && self[other].mirror_source.as_ref() == Some(&self[id].name)
        })
    }

    /// Returns whether resizing the canvas clears all storage and counts frames from 0 again. That is the case when
    /// some storage consists of canvas-sized textures.
    pub fn restarts_on_resize(&self) -> bool {
        self.storages
            .iter()
            .any(|storage| matches!(storage.extent, Extent::Textures { .. }))
    }

    /// Returns whether any step of a frame reads a resource that satisfies `predicate`.
    pub fn reads_resource(&self, predicate: impl Fn(Resource) -> bool) -> bool {
        self.frame_steps()
            .flat_map(|(_, step)| step.resources_read())
            .any(predicate)
    }

    /// Returns whether the traits of any step of a frame satisfy `predicate`.
    pub fn any_step_has(&self, predicate: impl Fn(&ProgramTraits) -> bool) -> bool {
        self.frame_steps().any(|(_, step)| predicate(&step.traits))
    }

    /// Returns the keyboard keys that any step can read.
    pub fn readable_keys(&self) -> KeySet {
        let keys_of_steps = self.steps.iter().map(|step| step.traits.keys);
        keys_of_steps.fold(KeySet::default(), KeySet::union)
    }

    /// Returns whether any step of a frame has a guarded loop, so that the loop guard can make the frame fail.
    pub fn is_guarded(&self) -> bool {
        self.frame_steps().any(|(_, step)| !step.guarded_loops.is_empty())
    }

    /// Returns whether the image can change without user input: it has state, reads the time, or plays a stream.
    pub fn is_animated(&self) -> bool {
        self.first_stateful_step().is_some()
            || self.any_step_has(|traits| traits.reads_time)
            || self.reads_resource(|resource| matches!(resource, Resource::Stream(_)))
    }

    /// Returns whether the image depends on stored pixels, in a 2D buffer, in storage or from the previous frame. Such
    /// a shader would misread them if it were sampled between pixel centres.
    pub fn has_buffers(&self) -> bool {
        let is_flat_buffer = |step: &Step| step.kind == StepKind::Buffer && self[step.target].shape == Shape::Flat;
        self.first_stateful_step().is_some() || self.steps.iter().any(is_flat_buffer) || !self.storages.is_empty()
    }

    /// Returns the step that is shaded adaptively, if there is one. Only the step that draws the canvas can be.
    pub fn adaptive_step(&self) -> Option<&Step> {
        self.steps.iter().find(|step| step.adaptive_unit.is_some())
    }

    /// Returns which shader stage draws the pixels: "fragment", "compute", or "mixed" if the steps differ. Compute
    /// passes with their own dispatch grid draw nothing and are ignored.
    pub fn draw_path_name(&self) -> &'static str {
        let draws = self.frame_steps().filter(|(_, step)| step.dispatch.is_none());
        let compute_draws = draws.clone().filter(|(_, step)| step.stage == Stage::Compute).count();
        if compute_draws == 0 {
            "fragment"
        } else if compute_draws == draws.count() {
            "compute"
        } else {
            "mixed"
        }
    }
}

fn shader_error(message: String, location: &Option<Location>) -> Error {
    Error::with_kind(ErrorKind::Shader, message).with_default_location(location.clone())
}

impl Index<StorageId> for Plan {
    type Output = Storage;

    fn index(&self, id: StorageId) -> &Storage {
        &self.storages[id.0]
    }
}

impl Index<TargetId> for Plan {
    type Output = Target;

    fn index(&self, id: TargetId) -> &Target {
        &self.targets[id.0]
    }
}
