//! One pass as a whole shader for another engine: an entry point, and one small block of uniforms.
//!
//! In the shader's own language its text stays as it was written, if a plain compiler takes that. Otherwise naga
//! writes it.

use std::fmt::Write;

use super::hosts::{self, FRAGMENT_ENTRY, VERTEX_ENTRY, VERTEX_SHADER};
use super::{StandIns, Unlinked, webgl, writers};
use crate::compile::builtins::{BUILTIN_VARIABLES, BuiltinVariable};
use crate::compile::glsl::worker;
use crate::diagnostic::{Error, Result};
use crate::media::Shape;
use crate::plan::Binding;
use crate::project::Pass;
use crate::syntax::Language;
use crate::syntax::source::Sources;
use crate::syntax::tree::ExpressionKind;
use crate::syntax::types::BaseType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Glsl,
    Wgsl,
    Hlsl,
    Metal,
    Spirv,
}

struct Field {
    offset: u32,
    name: &'static str,
    /// With `_` for the name.
    glsl: &'static str,
    wgsl: &'static str,
    about: &'static str,
}

const fn field(offset: u32, name: &'static str, types: [&'static str; 2], about: &'static str) -> Field {
    Field {
        offset,
        name,
        glsl: types[0],
        wgsl: types[1],
        about,
    }
}

const BLOCK_BYTES: u32 = 144;
const CHANNELS_IN_BLOCK: usize = 4;
/// Its layout is the same in every language.
const BLOCK: [Field; 10] = [
    field(
        0,
        "iResolution",
        ["vec3 _", "vec3f"],
        "the target's width and height in pixels, and 1",
    ),
    field(12, "iTime", ["float _", "f32"], "seconds"),
    field(
        16,
        "iMouse",
        ["vec4 _", "vec4f"],
        "xy from the bottom left; zw where it was pressed, z < 0 once let go",
    ),
    field(
        32,
        "iDate",
        ["vec4 _", "vec4f"],
        "year, month from 0, day from 1, seconds since midnight",
    ),
    field(48, "iTimeDelta", ["float _", "f32"], "seconds since the last frame"),
    field(52, "iFrameRate", ["float _", "f32"], "frames a second"),
    field(56, "iFrame", ["int _", "i32"], "the frame's number"),
    field(60, "iSampleRate", ["float _", "f32"], "44100"),
    field(
        64,
        "iChannelResolution",
        ["vec3 _[4]", "array<vec3f, 4>"],
        "each channel's size, 16 bytes apart",
    ),
    field(
        128,
        "iChannelTime",
        ["vec4 _", "vec4f"],
        "seconds into each channel's sound or video",
    ),
];

/// The values of the variables that are no field of the block.
const DERIVED: [(&str, &str); 6] = [
    ("iBeat", "2.0 * uniforms.iTime"),
    ("hs_FragCoord", "vec4f(pixel, 0.5, 1.0)"),
    ("hs_pointer", "uniforms.iMouse.xy"),
    ("hs_view", "mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)"),
    ("hs_view_change", "0"),
    ("hs_nought", "min(uniforms.iFrame, 0)"),
];

const PIXEL_FROM_THE_BOTTOM: &str = "position.xy";
const PIXEL_FROM_THE_TOP: &str = "vec2f(position.x, uniforms.iResolution.y - position.y)";
/// A browser's WGSL refuses by default what GLSL shaders do all the time.
const DERIVATIVES_ANYWHERE: &str = "diagnostic(off, derivative_uniformity);\n\n";

impl Format {
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension {
            "glsl" => Some(Self::Glsl),
            "wgsl" => Some(Self::Wgsl),
            "hlsl" => Some(Self::Hlsl),
            "metal" => Some(Self::Metal),
            "spv" => Some(Self::Spirv),
            _ => None,
        }
    }

    /// Where the block is bound.
    fn block_slot(self) -> String {
        match self {
            Self::Glsl => format!("std140 block {}", webgl::BLOCK),
            Self::Wgsl | Self::Spirv => "group 0, binding 0".into(),
            Self::Hlsl => "register b0".into(),
            Self::Metal => "buffer 0".into(),
        }
    }

    fn channel_slot(self, channel: usize) -> String {
        let binding = writers::binding_of(channel);
        match self {
            Self::Glsl => "the sampler of that name".into(),
            Self::Wgsl | Self::Spirv => format!("binding {binding}, with its sampler at {}", binding + 1),
            Self::Hlsl => format!("registers t{channel} and s{channel}"),
            Self::Metal => format!("texture {channel} and sampler {channel}"),
        }
    }
}

/// `written` is the pass's text with its includes, if it has one. `credit` is a comment for a translation, which loses
/// the code's own. Call it within [`crate::compile::contained`].
pub fn write(pass: &Pass, sources: &Sources, format: Format, written: Option<&str>, credit: &str) -> Result<Vec<u8>> {
    let code = Unlinked::parse(pass, sources, "a standalone shader")?;
    let values = code
        .usage
        .variables
        .iter()
        .map(|&variable| Ok((variable, value_of(variable, pass)?)));
    let values = values.collect::<Result<Vec<_>>>()?;
    let values: Vec<_> = values
        .iter()
        .map(|(variable, value)| (*variable, value.as_str()))
        .collect();
    let channels: Vec<_> = pass
        .channel_shapes()
        .filter(|(channel, _)| code.usage.channels.contains(channel))
        .collect();
    let manual = manual(format, &channels);
    let entry = |pixel| wgsl_block() + &hosts::linked_entry(pass, &values, pixel, "vec4f(hs_color.rgb, 1.0)");

    if format == Format::Glsl {
        // What WebGL2 lacks is refused, also where glslang would take the text.
        let translated = webgl::translate(code, &entry(PIXEL_FROM_THE_BOTTOM))?.text;
        let (version, translated) = translated.split_once('\n').unwrap_or_default();
        let as_written = written
            .filter(|_| pass.language() == Language::Glsl)
            .and_then(|text| own_glsl(pass, text));
        let body = as_written.unwrap_or_else(|| format!("{credit}{translated}"));
        return Ok(format!("{version}\n{manual}\n{body}").into_bytes());
    }

    let stand_ins = StandIns::for_rows_from_the_top(&code);
    let keeps_text = format == Format::Wgsl && pass.language() == Language::Wgsl && stand_ins.is_empty();
    if let Some(body) = written.filter(|_| keeps_text).and_then(|text| own_wgsl(pass, text)) {
        return Ok(format!("{manual}\n{DERIVATIVES_ANYWHERE}{body}").into_bytes());
    }
    let mut whole = code.link(&(entry(PIXEL_FROM_THE_TOP) + VERTEX_SHADER), stand_ins)?;
    writers::renumber(&mut whole.module);
    writers::name_samplers(&mut whole.module);
    let with_comments = |text: String| format!("{manual}\n{credit}{text}").into_bytes();
    let translated = match format {
        Format::Spirv => writers::spirv(&whole),
        Format::Hlsl => writers::hlsl(&whole).map(with_comments),
        Format::Metal => writers::metal(&whole).map(with_comments),
        Format::Wgsl | Format::Glsl => {
            writers::wgsl(&whole).map(|text| with_comments(DERIVATIVES_ANYWHERE.to_owned() + &text))
        }
    };
    translated.map_err(|cause| Error::new(format!("this shader cannot be translated to {format:?}: {cause}")))
}

/// In WGSL, with `#` for an array's index.
fn value_of(variable: &BuiltinVariable, pass: &Pass) -> Result<String> {
    let name = variable.name;
    if let Some((_, value)) = DERIVED.iter().find(|(derived, _)| *derived == name) {
        return Ok((*value).into());
    }
    match (
        BLOCK.iter().any(|field| field.name == name),
        variable.array_length(pass),
    ) {
        (true, None) => Ok(format!("uniforms.{name}")),
        (true, Some(CHANNELS_IN_BLOCK)) => Ok(format!("uniforms.{name}[#]")),
        (true, Some(_)) => Err(Error::new(format!(
            "a standalone shader has `{name}` only for iChannel0 to iChannel3"
        ))),
        (false, _) => Err(Error::new(format!("a standalone shader has no `{name}`"))),
    }
}

/// The comment that tells an engine's programmer what to bind.
fn manual(format: Format, channels: &[(usize, Shape)]) -> String {
    let mut text = match format {
        Format::Glsl => {
            "// A fragment shader for WebGL2 and OpenGL ES 3. Draw a triangle that covers the target.\n".into()
        }
        _ => format!("// Draw three vertices, with no vertex buffer, through {VERTEX_ENTRY} and {FRAGMENT_ENTRY}.\n"),
    };
    text += "// The colour is sRGB already, so use a target that does not convert it. Its alpha is 1.\n//\n";
    let _ = writeln!(text, "// Uniforms: {}, {BLOCK_BYTES} bytes.", format.block_slot());
    for Field {
        offset,
        name,
        glsl,
        about,
        ..
    } in &BLOCK
    {
        let _ = writeln!(text, "// {offset:5}  {:27} {about}", glsl.replace('_', name));
    }
    for &(channel, shape) in channels {
        let what = match shape {
            Shape::Flat => "a 2D texture with its bottom row first",
            Shape::Cube => "a cubemap",
            Shape::Volume => "a 3D texture",
        };
        let _ = writeln!(text, "// iChannel{channel}, {what}: {}.", format.channel_slot(channel));
    }
    text
}

fn wgsl_block() -> String {
    let fields: String = BLOCK
        .iter()
        .map(|field| format!("    {}: {},\n", field.name, field.wgsl))
        .collect();
    format!("struct Uniforms {{\n{fields}}}\n\n@group(0) @binding(0) var<uniform> uniforms: Uniforms;\n")
}

/// The channels that the text names anywhere.
fn named_channels(pass: &Pass, text: &str) -> impl Iterator<Item = (usize, Shape)> {
    pass.channel_shapes()
        .filter(move |(channel, _)| text.contains(&format!("iChannel{channel}")))
}

/// All that follows the `#version` line. None if the text needs one of halfshade's liberties.
fn own_glsl(pass: &Pass, text: &str) -> Option<String> {
    let fields: String = BLOCK
        .iter()
        .map(|field| format!("    {};\n", field.glsl.replace('_', field.name)))
        .collect();
    let whole = |has_bindings: bool| {
        let binding = |number: usize| {
            if has_bindings {
                format!("layout(binding = {number}) ")
            } else {
                String::new()
            }
        };
        let mut head = "precision highp float;\nprecision highp int;\n".to_owned();
        head += "precision highp sampler2D;\nprecision highp samplerCube;\nprecision highp sampler3D;\n\n";
        let _ = writeln!(
            head,
            "{}layout(std140) uniform {} {{\n{fields}}};",
            binding(0),
            webgl::BLOCK
        );
        for (channel, shape) in named_channels(pass, text) {
            let ty = match shape {
                Shape::Flat => "sampler2D",
                Shape::Cube => "samplerCube",
                Shape::Volume => "sampler3D",
            };
            let _ = writeln!(head, "{}uniform {ty} iChannel{channel};", binding(channel));
        }
        head += "layout(location = 0) out vec4 shaderColor;\n";
        if text.contains("HW_PERFORMANCE") {
            head += "#define HW_PERFORMANCE 1\n";
        }
        let main = "void main() {\n    mainImage(shaderColor, gl_FragCoord.xy);\n    shaderColor.a = 1.0;\n}\n";
        format!("{head}\n{text}\n{main}")
    };
    // glslang reads no GLSL older than this for SPIR-V. Of what it allows, the rest is refused by the translation.
    let compiles = worker::compile(&format!("#version 310 es\n{}", whole(true))).is_ok_and(|outcome| outcome.is_ok());
    (compiles && pass.version.is_none() && !chooses_between_aggregates(pass)).then(|| whole(false))
}

/// WebGL forbids `?:` on structs and arrays.
fn chooses_between_aggregates(pass: &Pass) -> bool {
    let mut choices = pass
        .code
        .tree()
        .expressions
        .iter()
        .filter(|one| matches!(one.kind, ExpressionKind::Conditional { .. }));
    choices.any(|choice| choice.ty.array_depth > 0 || matches!(choice.ty.base, BaseType::Struct(_)))
}

/// None if the text needs one of halfshade's liberties, such as a macro.
fn own_wgsl(pass: &Pass, text: &str) -> Option<String> {
    let mut whole = format!("{text}\n{}", wgsl_block());
    for (channel, shape) in named_channels(pass, text) {
        let (ours, theirs) = (Binding::channel_number(channel), writers::binding_of(channel));
        let renumbered = |binding: Binding, step: u32| {
            binding.wgsl_declaration().replace(
                &format!("binding({})", ours + step),
                &format!("binding({})", theirs + step),
            )
        };
        whole += &renumbered(
            Binding::Texture {
                channel,
                shape,
                is_filtered: true,
            },
            0,
        );
        whole += &renumbered(
            Binding::Sampler {
                channel,
                is_filtered: true,
            },
            1,
        );
    }
    let named = BUILTIN_VARIABLES.iter().filter(|variable| text.contains(variable.name));
    let values: Vec<_> = named
        .filter_map(|variable| Some((variable, value_of(variable, pass).ok()?)))
        .collect();
    let values: Vec<_> = values
        .iter()
        .map(|(variable, value)| (*variable, value.as_str()))
        .collect();
    let entry = hosts::fragment_entry(
        pass,
        &values,
        PIXEL_FROM_THE_TOP,
        "return vec4f(mainImage(pixel).rgb, 1.0);",
    );
    let whole = format!("{whole}\n{entry}\n{VERTEX_SHADER}");

    let module = naga::front::wgsl::parse_str(&[DERIVATIVES_ANYWHERE, &whole].concat()).ok()?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    validator.validate(&module).is_ok().then_some(whole)
}
