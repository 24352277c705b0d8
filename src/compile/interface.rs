//! What a compiled pass and the renderer agree on: the uniforms, the bindings and the guard's report.

use bytemuck::{Pod, Zeroable};

use crate::limits;
use crate::project::{Pass, Role};

pub const UNIFORMS_BINDING: u32 = 0;
pub const REPORT_BINDING: u32 = 1;
/// The texture that the compute path writes.
pub const OUTPUT_BINDING: u32 = 2;
pub const TRACE_BINDING: u32 = 3;
/// The buffer of constant arrays.
pub const TABLES_BINDING: u32 = channel_binding(limits::CHANNELS);
/// How many parameters the uniforms have room for. Further ones are compiled in.
pub const LIVE_PARAMETERS: usize = 64;
/// The side of the square of pixels that one compute workgroup draws.
pub const WORKGROUP_SIDE: u32 = 8;
/// The side of the squares that a slow frame is cut into.
pub const TILE_SIDE: u32 = 32;

/// The binding of a channel's texture. Its sampler has the next one.
pub const fn channel_binding(channel: usize) -> u32 {
    4 + 2 * channel as u32
}

/// The twin of `Frame` in frame.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Uniforms {
    pub resolution: [f32; 3],
    pub time: f32,
    pub mouse: [f32; 4],
    pub date: [f32; 4],
    pub time_delta: f32,
    pub frame_rate: f32,
    pub frame: i32,
    /// A cubemap's face, or a sound block's first sample.
    pub part: u32,
    /// Added to each pixel's position, for a piece of a larger picture or a sample within the pixel.
    pub offset: [f32; 2],
    /// The target's size.
    pub size: [u32; 2],
    /// The first tile to draw, the step from one to the next, how many the target has, and how many a row has.
    pub tiles: [u32; 4],
    /// The pass's number, for the guard's report.
    pub pass: u32,
    /// Always 2, which no driver can know when it compiles.
    pub two: u32,
    pub pointer: [f32; 2],
    /// Each channel's resolution and time.
    pub channels: [[f32; 4]; limits::CHANNELS],
    /// The pinned pixel, and the run of the probed line to draw. Each is -1 for none.
    pub probe: [i32; 4],
    /// An inspection's gain, and the channel to show alone or -1.
    pub display: [f32; 4],
    pub parameters: [[f32; 4]; LIVE_PARAMETERS],
}

/// What a probed line assigned at the pinned pixel. It is the twin of `Trace` in probe.wgsl.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// How often the line ran.
    pub hits: usize,
    /// Of the values; 0 if the line ran at no pixel.
    pub components: usize,
    /// The first `MOST_VALUES`.
    pub values: Vec<[f32; 4]>,
}

impl Trace {
    pub const MOST_VALUES: usize = 4096;
    pub const BYTES: usize = (1 + Self::MOST_VALUES) * size_of::<[f32; 4]>();

    pub fn decode(bytes: &[u8]) -> Self {
        let rows: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(bytes);
        let [hits, components, ..] = rows[0].map(|word| word.to_bits() as usize);
        Self { hits, components, values: rows[1..=hits.min(Self::MOST_VALUES)].to_vec() }
    }
}

/// What the guard leaves in the report buffer, which is zero while all is well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Report {
    pub pass: usize,
    /// An index into the pass's guarded loops.
    pub guarded_loop: usize,
    /// The driver ended a loop, and not our budget.
    pub cut_by_driver: bool,
}

impl Report {
    /// The twin of `report` in guard.wgsl.
    pub fn decode(word: u32) -> Option<Self> {
        let (pass, guarded_loop) = ((word >> 24) as usize, (word >> 2 & 0x3f_ffff) as usize);
        (word != 0).then_some(Self { pass, guarded_loop, cut_by_driver: word & 2 != 0 })
    }
}

/// A global variable that the entry point fills before the user's code runs.
pub struct Variable {
    pub name: &'static str,
    pub glsl: &'static str,
    pub wgsl: &'static str,
    /// Its value in WGSL. In an array, `#` stands for the index.
    pub value: &'static str,
    pub changes_with: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Nothing,
    Time,
    Mouse,
    Pointer,
}

impl Variable {
    /// How many elements it has, if it is an array: the site's four, unless the pass has more channels.
    pub fn length(&self, pass: &Pass) -> Option<usize> {
        if self.name == "hs_parameters" {
            return Some(LIVE_PARAMETERS);
        }
        let more = pass.channels[4..].iter().any(Option::is_some);
        self.value.contains('#').then_some(if more { limits::CHANNELS } else { 4 })
    }

    pub fn wgsl_declaration(&self, pass: &Pass) -> String {
        match self.length(pass) {
            Some(length) => format!("var<private> {}: array<{}, {length}>;\n", self.name, self.wgsl),
            None => format!("var<private> {}: {};\n", self.name, self.wgsl),
        }
    }
}

const fn variable(name: &'static str, types: [&'static str; 2], value: &'static str, changes_with: Change) -> Variable {
    Variable { name, glsl: types[0], wgsl: types[1], value, changes_with }
}

const FLOAT: [&str; 2] = ["float", "f32"];
const INT: [&str; 2] = ["int", "i32"];
const VEC3: [&str; 2] = ["vec3", "vec3f"];
const VEC4: [&str; 2] = ["vec4", "vec4f"];

/// Plain variables and not a uniform block, so that both languages see the same names, and reading one shows in the IR.
pub const VARIABLES: [Variable; 18] = [
    variable("iResolution", VEC3, "frame.resolution", Change::Nothing),
    variable("iTime", FLOAT, "frame.time", Change::Time),
    variable("iTimeDelta", FLOAT, "frame.time_delta", Change::Time),
    variable("iFrame", INT, "max(frame.number, 0)", Change::Time),
    variable("iFrameRate", FLOAT, "frame.rate", Change::Time),
    variable("iMouse", VEC4, "frame.mouse", Change::Mouse),
    variable("iDate", VEC4, "frame.date", Change::Time),
    variable("iSampleRate", FLOAT, "44100.0", Change::Nothing),
    variable("iChannelTime", FLOAT, "frame.channels[#].w", Change::Time),
    variable("iChannelResolution", VEC3, "frame.channels[#].xyz", Change::Nothing),
    variable("hs_FragCoord", VEC4, "vec4f(pixel + frame.offset, 0.5, 1.0)", Change::Nothing),
    variable("hs_direction", VEC3, "cube_direction(pixel)", Change::Nothing),
    variable("hs_sample", INT, "i32(frame.part + sample_in_block(pixel))", Change::Nothing),
    variable("hs_seconds", FLOAT, "sample_time(pixel)", Change::Nothing),
    variable("hs_pointer", ["vec2", "vec2f"], "frame.pointer", Change::Pointer),
    variable("hs_nought", INT, "i32(frame.two) - 2", Change::Nothing),
    variable("hs_display", VEC4, "frame.display", Change::Nothing),
    variable("hs_parameters", VEC4, "frame.parameters[#]", Change::Nothing),
];

/// Whether the glue and the user's code both use `global`. The glue's other variables are its own.
pub fn is_shared(global: &naga::GlobalVariable) -> bool {
    let mut names = VARIABLES.iter().map(|variable| variable.name).chain(["hs_color", "hs_probed", "hs_probed_size"]);
    global.space == naga::AddressSpace::Private && names.any(|name| global.name.as_deref() == Some(name))
}

/// The texture that a pass draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetFormat {
    Byte,
    Half,
    Float,
}

impl TargetFormat {
    pub fn of(pass: &Pass, float_image: bool) -> Self {
        match pass.role {
            _ if pass.instrument.is_some() => Self::Float,
            Role::Image if !float_image => Self::Byte,
            Role::Cube => Self::Half,
            Role::Image | Role::Buffer | Role::Sound => Self::Float,
        }
    }

    pub fn wgsl(self) -> &'static str {
        match self {
            Self::Byte => "rgba8unorm",
            Self::Half => "rgba16float",
            Self::Float => "rgba32float",
        }
    }
}
