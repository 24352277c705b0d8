//! The commands that a frame is lowered to. They are plain data, so their order can be tested without a GPU.

use crate::plan::{StorageId, TargetId};
use crate::render::resources::storage::Backup;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RenderCommand {
    /// Runs one part of a step. An adaptive step shades the pixels in the work list.
    Draw(DrawCall),
    /// Lists the pixels of one level that an adaptive step has to shade, and interpolates the level's other pixels.
    SelectPixels {
        step: usize,
        level: u32,
    },
    /// Copies a target into the pixel buffer, so that the pixels which an adaptive step discards keep their colours.
    LoadPixelBuffer(TargetId),
    /// Copies the pixel buffer into the side of a target that is being drawn.
    StorePixelBuffer(TargetId),
    /// Makes the side of a target that was just drawn the one that steps read, and generates its mipmaps.
    SwapTarget(TargetId),
    /// Swaps a target whose draw was skipped. The new front side already has its contents and its mipmaps.
    ReuseTarget(TargetId),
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
