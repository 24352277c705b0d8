//! A step: one draw or dispatch, with the resources that are bound to its program.

use std::sync::Arc;

use super::adaptive::ShadingUnit;
use super::keys::KeySet;
use super::resource::Resource;
use super::sampling::Sampling;
use super::storage::{Access, Dispatch, StorageId};
use super::target::{TargetFormat, TargetId};
use super::trace::TraceLayout;
use super::uniform_usage::UniformUsage;
use crate::diagnostic::Location;
use crate::limits;
use crate::media::Shape;

#[derive(Clone, Debug)]
pub struct Step {
    /// The user's name for the pass that this step runs.
    pub name: String,
    pub kind: StepKind,
    pub target: TargetId,
    pub stage: Stage,
    /// The grid of a compute pass. With None, the step runs once for each pixel of its target.
    pub dispatch: Option<Dispatch>,
    /// The unit in which the step is shaded adaptively. With None, it shades every pixel.
    pub adaptive_unit: Option<ShadingUnit>,
    pub storages: Vec<StorageUse>,
    /// The channels, indexed by their numbers.
    pub channels: Vec<Channel>,
    /// The list from which both the bind group layout and the bind group are built.
    pub bindings: Vec<Binding>,
    pub traits: ProgramTraits,
    /// The source location of each guarded loop, indexed by the loop number in a guard report.
    pub guarded_loops: Vec<Option<Location>>,
    /// What the step writes to its trace, if it is instrumented.
    pub trace_layout: Option<Arc<TraceLayout>>,
    /// Whether the pass has `#iRestart`. A frame can then clear its target and count its frames from 0 again.
    pub restarts: bool,
}

/// A storage that a step's program uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StorageUse {
    /// The index among the storages that the pass declares, which determines the binding number.
    pub slot: usize,
    pub id: StorageId,
    pub is_written: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// The step draws the final image or an intermediate stage of it. It may be run for one tile of a larger image.
    Image,
    /// The step draws a buffer, which even earlier steps may read. A cubemap is drawn one face at a time.
    Buffer,
    /// The step generates audio samples.
    Sound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Fragment,
    Compute,
}

/// The texture behind one `iChannel` of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channel {
    pub resource: Resource,
    pub sampling: Sampling,
    /// Whether `iChannelResolution` has the channel's size. Shadertoy leaves some at zero, and shaders depend on that.
    pub reports_size: bool,
    /// Whether a program that embeds halfshade can substitute its own texture.
    pub is_replaceable: bool,
}

/// One entry of a step's bind group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Uniforms,
    /// The word in which the loop guard reports a loop that ran too long.
    GuardStatus,
    /// The storage texture that a compute shader draws into.
    Output(TargetFormat),
    /// The list of the pixels that an adaptive step shades.
    WorkList,
    /// The buffer in which an adaptive step stores its colours.
    Pixels,
    /// The buffer into which an instrumented step writes its measurements.
    Trace,
    /// The buffer that holds the shader's long constant arrays.
    Tables,
    Texture {
        channel: usize,
        shape: Shape,
        is_filtered: bool,
    },
    Sampler {
        channel: usize,
        is_filtered: bool,
    },
    Storage {
        slot: usize,
        access: Access,
    },
}

/// The facts about a program's behaviour that the renderer and the window need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProgramTraits {
    pub discards: bool,
    /// Whether the program is instrumented, and draws a measurement instead of the shader's colour.
    pub is_measurement: bool,
    /// Whether the program is halfshade's own, such as the one that copies a buffer to the canvas.
    pub is_internal: bool,
    pub reads_time: bool,
    pub reads_date: bool,
    pub reads_mouse: bool,
    /// Whether the program reads the pointer position, which changes even while no button is held.
    pub reads_pointer: bool,
    /// Whether the program reads the free camera.
    pub reads_viewpoint: bool,
    /// The keys that the program can read from a keyboard channel.
    pub keys: KeySet,
    /// The uniforms whose values can affect the program's output.
    pub uniforms: UniformUsage,
}

/// A step's compiled code, which is no longer needed once the driver has it.
pub struct Program {
    pub module: naga::Module,
    /// The contents of [`Binding::Tables`].
    pub tables: Vec<u32>,
}

impl Binding {
    /// The binding number of [`Self::Tables`], which follows the last channel.
    pub const TABLES_NUMBER: u32 = Self::channel_number(limits::TEXTURES);

    /// Returns the binding number of a channel's texture. The channel's sampler has the next number.
    pub const fn channel_number(channel: usize) -> u32 {
        4 + 2 * channel as u32
    }

    /// Returns the binding number of the storage in `slot`. Storages follow the constant tables.
    pub const fn storage_number(slot: usize) -> u32 {
        Self::TABLES_NUMBER + 1 + slot as u32
    }

    /// Returns the binding number within bind group 0.
    pub fn number(self) -> u32 {
        match self {
            Self::Uniforms => 0,
            Self::GuardStatus => 1,
            // An adaptive step has no output texture, and is never instrumented.
            Self::Output(_) | Self::Pixels => 2,
            Self::Trace | Self::WorkList => 3,
            Self::Tables => Self::TABLES_NUMBER,
            Self::Storage { slot, .. } => Self::storage_number(slot),
            Self::Texture { channel, .. } => Self::channel_number(channel),
            Self::Sampler { channel, .. } => Self::channel_number(channel) + 1,
        }
    }

    /// Returns the line of WGSL that declares the binding's variable. It is empty for a storage, whose type and
    /// declaration come from the shader itself.
    pub fn wgsl_declaration(self) -> String {
        let variable = match self {
            Self::Storage { .. } => return String::new(),
            Self::Uniforms => "var<uniform> frame: Frame".into(),
            Self::GuardStatus => "var<storage, read_write> guard_status: atomic<u32>".into(),
            Self::Output(format) => format!("var output: texture_storage_2d<{}, write>", format.wgsl_name()),
            Self::WorkList => "var<storage> work_list: WorkList".into(),
            Self::Pixels => "var<storage, read_write> pixels: array<StoredPixel>".into(),
            Self::Trace => "var<storage, read_write> trace: Trace".into(),
            Self::Tables => "var<storage> tables: array<u32>".into(),
            Self::Sampler { channel, .. } => format!("var iChannel{channel}Sampler: sampler"),
            Self::Texture { channel, shape, .. } => {
                let ty = match shape {
                    Shape::Flat => "texture_2d",
                    Shape::Cube => "texture_cube",
                    Shape::Volume => "texture_3d",
                };
                format!("var iChannel{channel}: {ty}<f32>")
            }
        };
        format!("@group(0) @binding({}) {variable};\n", self.number())
    }
}

impl Step {
    pub fn storages_written(&self) -> impl Iterator<Item = StorageId> {
        self.storages.iter().filter(|used| used.is_written).map(|used| used.id)
    }

    /// Returns the resources on the channels that the code actually reads. Unused channels have no binding.
    pub fn resources_read(&self) -> impl Iterator<Item = Resource> {
        self.bindings.iter().filter_map(|binding| match binding {
            Binding::Texture { channel, .. } => Some(self.channels[*channel].resource),
            _ => None,
        })
    }
}
