//! Tracks what each texture and each storage holds, by giving every distinct content a version.

use std::sync::Arc;

use super::inputs::DrawInputs;
use crate::plan::{Plan, Resource, Step, StorageId, TargetId};

/// Identifies the contents of a texture or a storage. Equal versions mean equal contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Version(u64);

/// Hands out versions that have not been used before.
#[derive(Default)]
struct VersionCounter(u64);

impl VersionCounter {
    fn next(&mut self) -> Version {
        self.0 += 1;
        Version(self.0)
    }
}

/// Everything that determines which pixels a draw writes, and their colours.
#[derive(Debug, PartialEq)]
pub struct DrawKey {
    step: usize,
    /// The versions of the targets and then of the storages that the step reads.
    versions_read: Vec<Version>,
    inputs: DrawInputs,
}

/// One of the textures that a target rotates through.
#[derive(Clone)]
struct Side {
    version: Version,
    /// The last draw into the side, if it is known and nothing has changed the side since.
    last_draw: Option<Arc<DrawKey>>,
    /// The contents before `last_draw`, if that draw can discard pixels and so leaves some of them in place.
    background: Option<Version>,
    /// Whether the current frame writes the side.
    is_written: bool,
}

impl Side {
    /// Returns a side that the current frame has filled by other means than a known draw.
    fn without_draw(version: Version) -> Self {
        Self {
            version,
            last_draw: None,
            background: None,
            is_written: true,
        }
    }
}

/// The sides of a target, which rotate as those of the `RenderTarget` do.
struct Ring {
    sides: Vec<Side>,
    front: usize,
    marked_front: usize,
}

impl Ring {
    fn back(&self) -> usize {
        (self.front + 1) % self.sides.len()
    }
}

/// The versions of all targets and storages of a plan.
#[derive(Default)]
pub struct Contents {
    targets: Vec<Ring>,
    storages: Vec<Version>,
    versions: VersionCounter,
}

impl Contents {
    /// Returns unknown contents for the resources of `plan`.
    pub fn new(plan: &Plan) -> Self {
        let mut versions = VersionCounter::default();
        let mut targets = Vec::new();
        for id in (0..plan.targets.len()).map(TargetId) {
            let sides = (0..plan.texture_count(id)).map(|_| Side::without_draw(versions.next()));
            targets.push(Ring {
                sides: sides.collect(),
                front: 0,
                marked_front: 0,
            });
        }
        let storages = plan.storages.iter().map(|_| versions.next()).collect();
        Self {
            targets,
            storages,
            versions,
        }
    }

    /// Returns the key of a draw of `step`, which has the given `index` in its plan, with the current contents.
    pub fn key_of(&self, index: usize, step: &Step, inputs: DrawInputs) -> DrawKey {
        let mut versions_read = Vec::new();
        for resource in step.resources_read() {
            if let Resource::Target(id) = resource {
                let ring = &self.targets[id.0];
                versions_read.push(ring.sides[ring.front].version);
            }
        }
        versions_read.extend(step.storages.iter().map(|used| self.storages[used.id.0]));
        DrawKey {
            step: index,
            versions_read,
            inputs,
        }
    }

    /// Returns whether the last draw into the side of `target` that is drawn next had this `key`.
    pub fn is_already_drawn(&self, target: TargetId, key: &DrawKey) -> bool {
        let ring = &self.targets[target.0];
        ring.sides[ring.back()].last_draw.as_deref() == Some(key)
    }

    /// Records a draw of `step` with this `key`. If another side holds the same result, both get the same version, so
    /// that the steps which read the target see no change when it is swapped.
    pub fn draw(&mut self, step: &Step, key: DrawKey) {
        let ring = &mut self.targets[step.target.0];
        let back = ring.back();
        let background = step.traits.discards.then_some(ring.sides[back].version);
        let has_same_result = |side: &&Side| side.background == background && side.last_draw.as_deref() == Some(&key);
        let version = match ring.sides.iter().find(has_same_result) {
            Some(side) => side.version,
            None => self.versions.next(),
        };
        ring.sides[back] = Side {
            version,
            last_draw: Some(Arc::new(key)),
            background,
            is_written: true,
        };
    }

    /// Records a draw of `step` that has no key, and whose result therefore counts as new.
    pub fn draw_unknown(&mut self, step: &Step) {
        let ring = &mut self.targets[step.target.0];
        let back = ring.back();
        ring.sides[back] = Side::without_draw(self.versions.next());
        for id in step.storages_written() {
            self.change_storage(id);
        }
    }

    pub fn swap(&mut self, target: TargetId) {
        let ring = &mut self.targets[target.0];
        ring.front = ring.back();
    }

    /// Records that all sides of `target` have been cleared.
    pub fn clear(&mut self, target: TargetId) {
        let cleared = Side::without_draw(self.versions.next());
        self.targets[target.0].sides.fill(cleared);
    }

    /// Records that something has been copied into the front side of `target`.
    pub fn change_front(&mut self, target: TargetId) {
        let ring = &mut self.targets[target.0];
        ring.sides[ring.front] = Side::without_draw(self.versions.next());
    }

    pub fn change_storage(&mut self, id: StorageId) {
        self.storages[id.0] = self.versions.next();
    }

    /// Starts a frame, and remembers the front side of each target for [`Self::rewind`].
    pub fn mark(&mut self) {
        for ring in &mut self.targets {
            ring.marked_front = ring.front;
            for side in &mut ring.sides {
                side.is_written = false;
            }
        }
    }

    /// Undoes the swaps of the current frame. The sides keep what the frame has drawn into them.
    pub fn rewind(&mut self) {
        for ring in &mut self.targets {
            ring.front = ring.marked_front;
        }
    }

    /// Makes the contents of every side of `target` unknown.
    pub fn forget_target(&mut self, target: TargetId) {
        for side in &mut self.targets[target.0].sides {
            *side = Side::without_draw(self.versions.next());
        }
    }

    /// Makes the contents of all storage unknown.
    pub fn forget_storages(&mut self) {
        self.storages.fill_with(|| self.versions.next());
    }

    /// Makes the contents of the sides that the current frame writes unknown.
    pub fn forget_written_sides(&mut self) {
        for side in self.targets.iter_mut().flat_map(|ring| &mut ring.sides) {
            if side.is_written {
                *side = Side::without_draw(self.versions.next());
            }
        }
    }
}
