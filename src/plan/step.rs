//! One draw or dispatch, and what its program is bound to.

use std::sync::Arc;

use super::trace::TraceLayout;
use super::{Access, Dispatch, KeySet, Resource, Sampling, StorageId, TargetFormat, TargetId};
use crate::diagnostic::Location;
use crate::limits;
use crate::media::Shape;

#[derive(Clone, Debug)]
pub struct Step {
    /// What the user calls its pass.
    pub name: String,
    pub kind: StepKind,
    pub target: TargetId,
    pub stage: Stage,
    /// Set if it runs a grid of its own, and not once for each pixel of its target.
    pub dispatch: Option<Dispatch>,
    pub storages: Vec<StorageUse>,
    /// By their numbers.
    pub channels: Vec<Channel>,
    /// The layout and the bind group both come from this list.
    pub bindings: Vec<Binding>,
    pub traits: ProgramTraits,
    /// Where each guarded loop is, in the order that the guard's reports count them.
    pub guarded_loops: Vec<Option<Location>>,
    /// What it leaves in its trace.
    pub trace_layout: Option<Arc<TraceLayout>>,
    /// When a frame says so, its target is emptied and its frames count from 0 again.
    pub restarts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StorageUse {
    pub slot: usize,
    pub id: StorageId,
    pub is_written: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// It draws the picture or a stage of it, and may do so for one piece of a larger one.
    Image,
    /// It draws what earlier steps may read, one face at a time.
    Buffer,
    Sound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Fragment,
    Compute,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channel {
    pub resource: Resource,
    pub sampling: Sampling,
    /// Whether `iChannelResolution` tells its size. The site leaves some at zero, and shaders depend on that.
    pub reports_size: bool,
    /// Whether a texture of the calling program's can take its place.
    pub is_replaceable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Uniforms,
    /// Where the loop guard tells of a fault.
    GuardStatus,
    /// What a compute shader writes.
    Output(TargetFormat),
    /// What a measuring step has found.
    Trace,
    /// Long arrays of constants.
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

/// What a program does, as far as others need to know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProgramTraits {
    pub discards: bool,
    /// It draws what the code did, and not its colour.
    pub is_measurement: bool,
    pub reads_time: bool,
    pub reads_date: bool,
    pub reads_mouse: bool,
    pub reads_pointer: bool,
    pub reads_viewpoint: bool,
    /// The keys that the program can read from a keyboard channel.
    pub keys: KeySet,
}

/// A step's code, which is no longer needed once the driver has it.
pub struct Program {
    pub module: naga::Module,
    /// The contents of [`Binding::Tables`].
    pub tables: Vec<u32>,
}

impl Binding {
    pub const TABLES_NUMBER: u32 = Self::channel_number(limits::TEXTURES);

    /// The number of a channel's texture. Its sampler has the next one.
    pub const fn channel_number(channel: usize) -> u32 {
        4 + 2 * channel as u32
    }

    pub const fn storage_number(slot: usize) -> u32 {
        Self::TABLES_NUMBER + 1 + slot as u32
    }

    pub fn number(self) -> u32 {
        match self {
            Self::Uniforms => 0,
            Self::GuardStatus => 1,
            Self::Output(_) => 2,
            Self::Trace => 3,
            Self::Tables => Self::TABLES_NUMBER,
            Self::Storage { slot, .. } => Self::storage_number(slot),
            Self::Texture { channel, .. } => Self::channel_number(channel),
            Self::Sampler { channel, .. } => Self::channel_number(channel) + 1,
        }
    }

    /// How a program declares it in WGSL.
    pub fn wgsl_declaration(self) -> String {
        let variable = match self {
            // Its type is the shader's own, and so is its declaration.
            Self::Storage { .. } => return String::new(),
            Self::Uniforms => "var<uniform> frame: Frame".into(),
            Self::GuardStatus => "var<storage, read_write> verdict: atomic<u32>".into(),
            Self::Output(format) => format!("var output: texture_storage_2d<{}, write>", format.wgsl_name()),
            Self::Trace => "var<storage, read_write> trace: Trace".into(),
            Self::Tables => "var<storage> tables: array<u32>".into(),
            Self::Sampler { channel, .. } => format!("var iChannel{channel}Sampler: sampler"),
            Self::Texture {
                channel,
                shape: Shape::Flat,
                ..
            } => format!("var iChannel{channel}: texture_2d<f32>"),
            Self::Texture {
                channel,
                shape: Shape::Cube,
                ..
            } => format!("var iChannel{channel}: texture_cube<f32>"),
            Self::Texture {
                channel,
                shape: Shape::Volume,
                ..
            } => format!("var iChannel{channel}: texture_3d<f32>"),
        };
        format!("@group(0) @binding({}) {variable};\n", self.number())
    }
}

impl Step {
    pub fn storages_written(&self) -> impl Iterator<Item = StorageId> {
        self.storages.iter().filter(|used| used.is_written).map(|used| used.id)
    }
    /// What is on the channels that the code really reads.
    pub fn resources_read(&self) -> impl Iterator<Item = Resource> {
        self.bindings.iter().filter_map(|binding| match binding {
            Binding::Texture { channel, .. } => Some(self.channels[*channel].resource),
            _ => None,
        })
    }
}
