//! The commands that a frame is lowered to. They are plain data, so their order can be tested without a GPU.

use crate::plan::{StorageId, TargetId};
use crate::render::resources::storage::Backup;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RenderCommand {
    /// Runs one part of a step.
    Draw(DrawCall),
    /// Makes the side of a target that was just drawn the one that steps read, and generates its mipmaps.
    SwapTarget(TargetId),
    /// Clears every side of a target.
    ClearTarget(TargetId),
    /// Remembers which side of each target is being read.
    MarkTargets,
    /// Undoes the swaps since the last [`RenderCommand::MarkTargets`]. A frame draws only into sides that are not being
    /// read, so this undoes one frame's drawing without a copy.
    RewindTargets,
    /// Copies the side of a target that is being read into the checkpoint.
    SaveTarget(TargetId),
    /// Copies a target back from the checkpoint.
    RestoreTarget(TargetId),
    ClearStorage(StorageId),
    CopyStorage {
        from: StorageId,
        to: StorageId,
    },
    SaveStorage(StorageId, Backup),
    RestoreStorage(StorageId, Backup),
    /// Zeroes the part of the trace buffer that an instrumented step writes.
    ClearTrace {
        step: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrawCall {
    /// The step's index in the plan.
    pub step: usize,
    /// The face of a cubemap, or the repeat of a dispatch.
    pub part: u32,
    /// The value of `iFrame`, which counts from the step's last restart.
    pub frame_number: u32,
}
