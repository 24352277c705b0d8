//! The variables that a shader sees, and how the glue fills them.

use crate::limits;
use crate::plan::uniforms::MAX_LIVE_PARAMETERS;
use crate::project::Pass;

/// A global variable that the entry point fills before the user's code runs.
pub struct BuiltinVariable {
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
    Viewpoint,
    /// Only a compute pass has it.
    Invocation,
}

impl BuiltinVariable {
    /// How many elements it has, if it is an array: the site's four, unless the pass has more channels.
    pub fn array_length(&self, pass: &Pass) -> Option<usize> {
        if self.name == "hs_parameters" {
            return Some(MAX_LIVE_PARAMETERS);
        }
        let more = pass.channels[4..].iter().any(Option::is_some);
        self.value
            .contains('#')
            .then_some(if more { limits::CHANNELS } else { 4 })
    }

    pub fn wgsl_declaration(&self, pass: &Pass) -> String {
        match self.array_length(pass) {
            Some(length) => format!("var<private> {}: array<{}, {length}>;\n", self.name, self.wgsl),
            None => format!("var<private> {}: {};\n", self.name, self.wgsl),
        }
    }
}

const fn variable(
    name: &'static str,
    types: [&'static str; 2],
    value: &'static str,
    changes_with: Change,
) -> BuiltinVariable {
    BuiltinVariable {
        name,
        glsl: types[0],
        wgsl: types[1],
        value,
        changes_with,
    }
}

const FLOAT: [&str; 2] = ["float", "f32"];
const INT: [&str; 2] = ["int", "i32"];
const VEC3: [&str; 2] = ["vec3", "vec3f"];
const VEC4: [&str; 2] = ["vec4", "vec4f"];
const UINT: [&str; 2] = ["uint", "u32"];
const UVEC3: [&str; 2] = ["uvec3", "vec3u"];

/// Plain variables and not a uniform block, so that both languages see the same names, and reading one shows in the IR.
pub const BUILTIN_VARIABLES: [BuiltinVariable; 32] = [
    variable("iResolution", VEC3, "frame.resolution", Change::Nothing),
    variable("iTime", FLOAT, "frame.time", Change::Time),
    variable("iTimeDelta", FLOAT, "frame.time_delta", Change::Time),
    variable("iFrame", INT, "max(frame.number, 0)", Change::Time),
    variable("iFrameRate", FLOAT, "frame.rate", Change::Time),
    variable("iMouse", VEC4, "frame.mouse", Change::Mouse),
    variable("iDate", VEC4, "frame.date", Change::Time),
    variable("iBeat", FLOAT, "2.0 * frame.time + frame.beat_lead", Change::Time),
    variable("iSampleRate", FLOAT, "44100.0", Change::Nothing),
    variable("iChannelTime", FLOAT, "frame.channels[#].w", Change::Time),
    variable("iChannelResolution", VEC3, "frame.channels[#].xyz", Change::Nothing),
    variable("iRepeat", INT, "i32(frame.part)", Change::Invocation),
    variable("hs_global_invocation_id", UVEC3, "global_id", Change::Invocation),
    variable("hs_invocation_number", UINT, "invocation_number", Change::Invocation),
    variable("hs_local_invocation_id", UVEC3, "local_id", Change::Invocation),
    variable("hs_local_invocation_index", UINT, "lane", Change::Invocation),
    variable("hs_workgroup_id", UVEC3, "group_id", Change::Invocation),
    variable("hs_num_workgroups", UVEC3, "frame.grid.xyz", Change::Invocation),
    variable("hs_subgroup_size", UINT, "subgroup_size", Change::Invocation),
    variable(
        "hs_subgroup_invocation_id",
        UINT,
        "subgroup_invocation_id",
        Change::Invocation,
    ),
    variable("hs_subgroup_id", UINT, "subgroup_id", Change::Invocation),
    variable("hs_num_subgroups", UINT, "num_subgroups", Change::Invocation),
    variable(
        "hs_FragCoord",
        VEC4,
        "vec4f(pixel + frame.offset, 0.5, 1.0)",
        Change::Nothing,
    ),
    variable("hs_direction", VEC3, "cube_direction(pixel)", Change::Nothing),
    variable(
        "hs_sample",
        INT,
        "i32(frame.part + sample_in_block(pixel))",
        Change::Nothing,
    ),
    variable("hs_seconds", FLOAT, "sample_time(pixel)", Change::Nothing),
    variable("hs_pointer", ["vec2", "vec2f"], "frame.pointer", Change::Pointer),
    variable("hs_view", ["mat4", "mat4x4f"], "frame.view", Change::Viewpoint),
    variable("hs_view_change", INT, "frame.view_change.x", Change::Time),
    variable("hs_nought", INT, "i32(frame.two) - 2", Change::Nothing),
    variable("hs_display", VEC4, "frame.display", Change::Nothing),
    variable("hs_parameters", VEC4, "frame.parameters[#]", Change::Nothing),
];

/// Whether the glue and the user's code both use `global`. The glue's other variables are its own.
pub fn is_shared_with_glue(global: &naga::GlobalVariable) -> bool {
    let mut names = BUILTIN_VARIABLES
        .iter()
        .map(|variable| variable.name)
        .chain(["hs_color"]);
    global.space == naga::AddressSpace::Private && names.any(|name| global.name.as_deref() == Some(name))
}
