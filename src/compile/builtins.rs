//! The built-in variables that a shader can read, such as `iTime`, and the values that the glue gives them.

use crate::limits;
use crate::plan::uniforms::MAX_LIVE_PARAMETERS;
use crate::project::Pass;

/// The number of channels on Shadertoy, and so the usual length of arrays such as `iChannelTime`.
const SHADERTOY_CHANNELS: usize = 4;

/// A global variable that the entry point sets before the user's code runs.
pub struct BuiltinVariable {
    pub name: &'static str,
    /// The GLSL type of the variable, or of its elements if it is an array.
    pub glsl: &'static str,
    /// The WGSL type of the variable, or of its elements if it is an array.
    pub wgsl: &'static str,
    /// The WGSL expression that the glue assigns to the variable. For an array, `#` is replaced by each index.
    pub value: &'static str,
    pub varies_with: VariesWith,
}

/// The input that makes a built-in variable change while the shader runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariesWith {
    Nothing,
    Time,
    /// The mouse while a button is held, as in `iMouse`.
    Mouse,
    /// The mouse position, whether or not a button is held.
    Pointer,
    /// The fly camera.
    Viewpoint,
    /// The invocation of a compute pass. No other kind of pass has such a variable.
    Invocation,
}

impl BuiltinVariable {
    /// Returns the variable's length in `pass`, or `None` if it is not an array. An array with an element for each
    /// channel has Shadertoy's four, unless the pass uses a channel beyond those.
    pub fn array_length(&self, pass: &Pass) -> Option<usize> {
        if self.name == "hs_parameters" {
            return Some(MAX_LIVE_PARAMETERS);
        }
        if !self.value.contains('#') {
            return None;
        }
        if pass.channels[SHADERTOY_CHANNELS..].iter().any(Option::is_some) {
            Some(limits::CHANNELS)
        } else {
            Some(SHADERTOY_CHANNELS)
        }
    }

    /// Returns whether the variable's value is computed from the member of the uniform block that is named `field`.
    pub fn reads_uniform(&self, field: &str) -> bool {
        let ends_name = |character: char| !character.is_ascii_alphanumeric() && character != '_';
        let mut accesses = self.value.split("frame.").skip(1);
        accesses.any(|access| access.split(ends_name).next() == Some(field))
    }

    /// Returns the line of WGSL that declares this variable for `pass`.
    pub fn wgsl_declaration(&self, pass: &Pass) -> String {
        match self.array_length(pass) {
            Some(length) => format!("var<private> {}: array<{}, {length}>;\n", self.name, self.wgsl),
            None => format!("var<private> {}: {};\n", self.name, self.wgsl),
        }
    }
}

/// Creates one entry of [`BUILTIN_VARIABLES`].
const fn variable(
    name: &'static str,
    [glsl, wgsl]: [&'static str; 2],
    value: &'static str,
    varies_with: VariesWith,
) -> BuiltinVariable {
    BuiltinVariable {
        name,
        glsl,
        wgsl,
        value,
        varies_with,
    }
}

// The names of each type in GLSL and in WGSL.
const FLOAT: [&str; 2] = ["float", "f32"];
const INT: [&str; 2] = ["int", "i32"];
const VEC3: [&str; 2] = ["vec3", "vec3f"];
const VEC4: [&str; 2] = ["vec4", "vec4f"];
const UINT: [&str; 2] = ["uint", "u32"];
const UVEC3: [&str; 2] = ["uvec3", "vec3u"];

/// All built-in variables. They are private globals instead of a uniform block, so that both languages see the same
/// names, and so that naga's IR shows which ones a shader reads.
pub const BUILTIN_VARIABLES: [BuiltinVariable; 32] = [
    variable("iResolution", VEC3, "frame.resolution", VariesWith::Nothing),
    variable("iTime", FLOAT, "frame.time", VariesWith::Time),
    variable("iTimeDelta", FLOAT, "frame.time_delta", VariesWith::Time),
    variable("iFrame", INT, "max(frame.number, 0)", VariesWith::Time),
    variable("iFrameRate", FLOAT, "frame.rate", VariesWith::Time),
    variable("iMouse", VEC4, "frame.mouse", VariesWith::Mouse),
    variable("iDate", VEC4, "frame.date", VariesWith::Time),
    variable("iBeat", FLOAT, "2.0 * frame.time + frame.beat_lead", VariesWith::Time),
    variable("iSampleRate", FLOAT, "44100.0", VariesWith::Nothing),
    variable("iChannelTime", FLOAT, "frame.channels[#].w", VariesWith::Time),
    variable("iChannelResolution", VEC3, "frame.channels[#].xyz", VariesWith::Nothing),
    variable("iRepeat", INT, "i32(frame.part)", VariesWith::Invocation),
    variable("hs_global_invocation_id", UVEC3, "global_id", VariesWith::Invocation),
    variable(
        "hs_invocation_number",
        UINT,
        "invocation_number",
        VariesWith::Invocation,
    ),
    variable("hs_local_invocation_id", UVEC3, "local_id", VariesWith::Invocation),
    variable("hs_local_invocation_index", UINT, "lane", VariesWith::Invocation),
    variable("hs_workgroup_id", UVEC3, "group_id", VariesWith::Invocation),
    variable("hs_num_workgroups", UVEC3, "frame.grid.xyz", VariesWith::Invocation),
    variable("hs_subgroup_size", UINT, "subgroup_size", VariesWith::Invocation),
    variable(
        "hs_subgroup_invocation_id",
        UINT,
        "subgroup_invocation_id",
        VariesWith::Invocation,
    ),
    variable("hs_subgroup_id", UINT, "subgroup_id", VariesWith::Invocation),
    variable("hs_num_subgroups", UINT, "num_subgroups", VariesWith::Invocation),
    variable(
        "hs_FragCoord",
        VEC4,
        "vec4f(pixel + frame.offset, 0.5, 1.0)",
        VariesWith::Nothing,
    ),
    variable("hs_direction", VEC3, "cube_direction(pixel)", VariesWith::Nothing),
    variable(
        "hs_sample",
        INT,
        "i32(frame.part + sample_in_block(pixel))",
        VariesWith::Nothing,
    ),
    variable("hs_seconds", FLOAT, "sample_time(pixel)", VariesWith::Nothing),
    variable("hs_pointer", ["vec2", "vec2f"], "frame.pointer", VariesWith::Pointer),
    variable("hs_view", ["mat4", "mat4x4f"], "frame.view", VariesWith::Viewpoint),
    variable("hs_view_change", INT, "frame.view_change.x", VariesWith::Time),
    // This is always zero, but the compiler cannot know that. It keeps expressions from being folded.
    variable("hs_opaque_zero", INT, "i32(frame.two) - 2", VariesWith::Nothing),
    variable("hs_display", VEC4, "frame.display", VariesWith::Nothing),
    variable("hs_parameters", VEC4, "frame.parameters[#]", VariesWith::Nothing),
];

/// Returns whether `global` is a built-in variable or the output `hs_color`. Linking merges these with the glue's
/// variables of the same names. The glue's other variables stay separate from the user's, even if their names are
/// equal.
pub fn is_shared_with_glue(global: &naga::GlobalVariable) -> bool {
    let mut names = BUILTIN_VARIABLES
        .iter()
        .map(|variable| variable.name)
        .chain(["hs_color"]);
    global.space == naga::AddressSpace::Private && names.any(|name| global.name.as_deref() == Some(name))
}
