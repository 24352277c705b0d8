//! What to draw, as plain data: resources by id, steps in order, and one list of bindings a step.
//!
//! `compile` makes a plan and `render` runs it. What follows from it alone, such as sizes and what keeps state, is
//! worked out here, with no GPU.

mod formula;
mod keys;
pub mod measurements;
mod sampling;
mod step;
mod storage;
mod target;
#[cfg(test)]
mod tests;
pub mod trace;
pub mod uniforms;

use std::ops::{Index, Range};

pub use self::formula::{Formula, Operation};
pub use self::keys::KeySet;
pub use self::sampling::{Filter, Sampling, Wrap};
pub use self::step::{Binding, Channel, Program, ProgramTraits, Stage, Step, StepKind, StorageUse};
pub use self::storage::{Access, Dispatch, Element, Extent, Field, Storage, StorageId};
pub use self::target::{Size, Target, TargetFormat, TargetKey};
use crate::diagnostic::{Error, ErrorKind, Location, Result};
use crate::limits;
use crate::media::Shape;

/// WGSL that maps a flat picture's places to a cubemap's directions.
pub const PANORAMA_WGSL: &str = include_str!("panorama.wgsl");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetId(pub usize);

/// A picture that never changes. Whoever runs the plan supplies them, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StaticImageId(pub usize);

/// Sound or video, supplied in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamId(pub usize);

/// What a channel reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Target(TargetId),
    StaticImage(StaticImageId),
    Stream(StreamId),
    /// The site's has three rows. The VS Code extension's has a fourth, for keys that were just released.
    Keyboard {
        has_release_row: bool,
    },
    /// Black.
    Blank,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stream {
    /// Puts a video's top row at v = 1.
    pub flip: bool,
    pub premultiplies: bool,
    pub mipmapped: bool,
    /// It shows a sound as Bonzomatic's three spectra.
    pub shows_spectra: bool,
    /// Where it is declared, for faults that show only as it plays.
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// What it is in a frame that does not set it.
    pub value: [f32; 4],
    /// Whether the programs read it from the uniforms. Otherwise `value` is compiled in.
    pub is_live: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub targets: Vec<Target>,
    pub streams: Vec<Stream>,
    pub storages: Vec<Storage>,
    /// Sound steps run apart from the rest, which run in this order for each frame.
    pub steps: Vec<Step>,
    pub parameters: Vec<Parameter>,
    pub loop_budget: u32,
    /// Whether to time each step on the GPU.
    pub is_timed: bool,
}

impl Plan {
    /// Every step but those of sound, with its index.
    pub fn frame_steps(&self) -> impl Iterator<Item = (usize, &Step)> + Clone {
        self.steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.kind != StepKind::Sound)
    }

    pub fn sound_steps(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.kind == StepKind::Sound)
    }

    pub fn find_target(&self, key: &TargetKey) -> Option<TargetId> {
        self.targets.iter().position(|target| target.key == *key).map(TargetId)
    }

    /// How many textures a target takes turns with: one more than the steps that draw it, so that its last frame
    /// outlasts the next, or only one if nothing looks at that frame.
    pub fn texture_count(&self, target: TargetId) -> usize {
        let writers: Vec<_> = (0..self.steps.len())
            .filter(|&index| self.steps[index].target == target)
            .collect();
        let reads_it = |step: &Step| step.resources_read().any(|read| read == Resource::Target(target));
        match writers[..] {
            [] => 1,
            [first, ..] if self.steps[first].kind != StepKind::Buffer => 1,
            [only] if !self.steps[only].traits.discards && !self.steps[..=only].iter().any(reads_it) => 1,
            _ => writers.len() + 1,
        }
    }

    /// Where a step's trace lies among those of all steps, in bytes. Past the last step it is empty.
    pub fn trace_range(&self, step: usize) -> Range<usize> {
        // No API asks for a coarser alignment of a storage buffer's offsets.
        let bytes = |step: &Step| {
            step.trace_layout
                .as_ref()
                .map_or(0, |gauge| (4 * gauge.word_count()).next_multiple_of(256))
        };
        let start = self.steps[..step].iter().map(bytes).sum();
        start..start + self.steps.get(step).map_or(0, bytes)
    }

    /// The GPU memory that the targets and the storage take.
    pub fn memory_bytes(&self, canvas: [u32; 2]) -> u64 {
        let bytes = |(index, target): (usize, &Target)| {
            target
                .bytes(canvas)
                .saturating_mul(self.texture_count(TargetId(index)) as u64)
        };
        let stored = self.storages.iter().map(|storage| storage.bytes(canvas));
        self.targets
            .iter()
            .enumerate()
            .map(bytes)
            .chain(stored)
            .fold(0, u64::saturating_add)
    }

    /// Refuses a storage buffer of more than `most_bytes`, and a dispatch past the limit.
    pub fn check_sizes(&self, canvas: [u32; 2], most_bytes: u64) -> Result<()> {
        let refuse = |message: String, at: &Option<Location>| {
            Err(Error::with_kind(ErrorKind::Shader, message).with_default_location(at.clone()))
        };
        for storage in self
            .storages
            .iter()
            .filter(|storage| !matches!(storage.extent, Extent::Textures { .. }))
        {
            let (bytes, most) = (storage.bytes(canvas), most_bytes.min(limits::STORAGE_BYTES));
            if bytes > most {
                let whose = if most < limits::STORAGE_BYTES {
                    "this GPU's"
                } else {
                    "the"
                };
                let (name, needed, most) = (&storage.name, bytes.div_ceil(1 << 20), most >> 20);
                let message = format!("`{name}` needs {needed} MiB, past {whose} storage size limit of {most} MiB");
                return refuse(message, &storage.location);
            }
        }
        for dispatch in self.steps.iter().filter_map(|step| step.dispatch.as_ref()) {
            if u64::from(dispatch.group_count(canvas)) * u64::from(dispatch.invocations_per_group())
                > limits::INVOCATIONS
            {
                let message = format!("this dispatch is past the limit of {} invocations", limits::INVOCATIONS);
                return refuse(message, &dispatch.location);
            }
        }
        Ok(())
    }

    /// `canvas` if the targets fit the limits, and otherwise the largest of that shape for which they do.
    pub fn largest_canvas(&self, canvas: [u32; 2], longest_side: u32) -> [u32; 2] {
        let longest = u64::from(canvas[0].max(canvas[1]).max(1));
        let shrunk = |to: u32| canvas.map(|side| (u64::from(side) * u64::from(to) / longest).max(1) as u32);
        let sides: Vec<u32> = (1..=longest_side.min(longest as u32)).collect();
        shrunk(sides.partition_point(|&side| self.memory_bytes(shrunk(side)) <= limits::TARGET_BYTES) as u32)
    }

    /// Returns the first step that keeps state, if any does.
    pub fn first_stateful_step(&self) -> Option<&Step> {
        self.state_holders().into_iter().next()
    }

    /// Returns whether restarting the passes with `#iRestart` makes all earlier frames irrelevant.
    pub fn restart_clears_all_state(&self) -> bool {
        let is_cleared = |step: &&Step| step.restarts && step.storages_written().next().is_none();
        self.state_holders().iter().all(is_cleared)
    }

    /// Lists the steps whose last frame shows in the next one: those that are read before they are drawn, that discard
    /// pixels, or that write storage which is kept.
    fn state_holders(&self) -> Vec<&Step> {
        let steps: Vec<_> = self.frame_steps().map(|(_, step)| step).collect();
        let is_kept = |id: StorageId| !self[id].is_cleared || self.mirrors_of(id).next().is_some();
        let mut holders = Vec::new();
        for (position, &step) in steps.iter().enumerate() {
            for read in step.resources_read() {
                let mut not_yet_drawn = steps[position..].iter().copied();
                holders.extend(not_yet_drawn.find(|later| read == Resource::Target(later.target)));
            }
            if step.traits.discards || step.storages_written().any(is_kept) {
                holders.push(step);
            }
        }
        holders
    }

    /// Those that are copies of `id`.
    pub fn mirrors_of(&self, id: StorageId) -> impl Iterator<Item = StorageId> {
        let follows = move |other: &Storage| {
            other.shader == self[id].shader && other.mirror_source.as_ref() == Some(&self[id].name)
        };
        (0..self.storages.len())
            .map(StorageId)
            .filter(move |&other| follows(&self[other]))
    }

    /// Whether a canvas of another size empties all storage, and counts frames from 0 again.
    pub fn restarts_on_resize(&self) -> bool {
        self.storages
            .iter()
            .any(|storage| matches!(storage.extent, Extent::Textures { .. }))
    }

    /// Whether the picture reads such a resource.
    pub fn reads_resource(&self, wanted: impl Fn(Resource) -> bool) -> bool {
        self.frame_steps()
            .flat_map(|(_, step)| step.resources_read())
            .any(wanted)
    }

    /// Whether any step of the picture has this trait.
    pub fn any_step_has(&self, has: impl Fn(&ProgramTraits) -> bool) -> bool {
        self.frame_steps().any(|(_, step)| has(&step.traits))
    }

    /// Returns the keys that any step can read.
    pub fn readable_keys(&self) -> KeySet {
        let keys_of_steps = self.steps.iter().map(|step| step.traits.keys);
        keys_of_steps.fold(KeySet::default(), KeySet::union)
    }

    /// Whether the guard can fail a frame.
    pub fn is_guarded(&self) -> bool {
        self.frame_steps().any(|(_, step)| !step.guarded_loops.is_empty())
    }

    /// Whether the picture can change while nobody touches anything.
    pub fn is_animated(&self) -> bool {
        let is_stream = |resource| matches!(resource, Resource::Stream(_));
        self.first_stateful_step().is_some()
            || self.any_step_has(|traits| traits.reads_time)
            || self.reads_resource(is_stream)
    }

    /// Whether a picture comes by way of stored pixels, which a sample between their centres would misread.
    pub fn has_buffers(&self) -> bool {
        let is_flat_buffer = |step: &Step| step.kind == StepKind::Buffer && self[step.target].shape == Shape::Flat;
        self.first_stateful_step().is_some() || self.steps.iter().any(is_flat_buffer) || !self.storages.is_empty()
    }

    /// How the picture is drawn: "fragment", "compute" or "mixed".
    pub fn draw_path_name(&self) -> &'static str {
        let draws = self.frame_steps().filter(|(_, step)| step.dispatch.is_none());
        match draws.clone().filter(|(_, step)| step.stage == Stage::Compute).count() {
            0 => "fragment",
            all if all == draws.count() => "compute",
            _ => "mixed",
        }
    }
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
