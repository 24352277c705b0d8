//! Exports one pass as a complete shader for another engine, with an entry point and one small uniform block.
//!
//! If the output is in the shader's own language and a standard compiler accepts the user's text, that text is kept as
//! it was written. Otherwise naga translates the shader.

use std::fmt::Write;

use super::entry_points::{self, Assignment, FRAGMENT_ENTRY, VERTEX_ENTRY, VERTEX_SHADER};
use super::link::link;
use super::substitutes::Substitutes;
use super::unlinked::UnlinkedPass;
use super::{webgl, writers};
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

/// The language of a standalone shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Glsl,
    Wgsl,
    Hlsl,
    Metal,
    Spirv,
}

/// A field of a standalone shader's uniform block.
struct Field {
    offset: u32,
    name: &'static str,
    /// The GLSL declaration, with `_` for the name.
    glsl: &'static str,
    /// The WGSL type.
    wgsl: &'static str,
    description: &'static str,
}

const BLOCK_BYTES: u32 = 144;
const CHANNELS_IN_BLOCK: usize = 4;
/// The uniform block, which has the same layout in every language.
const BLOCK: [Field; 10] = [
    Field {
        offset: 0,
        name: "iResolution",
        glsl: "vec3 _",
        wgsl: "vec3f",
        description: "the target's width and height in pixels, and 1",
    },
    Field {
        offset: 12,
        name: "iTime",
        glsl: "float _",
        wgsl: "f32",
        description: "seconds",
    },
    Field {
        offset: 16,
        name: "iMouse",
        glsl: "vec4 _",
        wgsl: "vec4f",
        description: "xy from the bottom left; zw where it was pressed, z < 0 once let go",
    },
    Field {
        offset: 32,
        name: "iDate",
        glsl: "vec4 _",
        wgsl: "vec4f",
        description: "year, month from 0, day from 1, seconds since midnight",
    },
    Field {
        offset: 48,
        name: "iTimeDelta",
        glsl: "float _",
        wgsl: "f32",
        description: "seconds since the last frame",
    },
    Field {
        offset: 52,
        name: "iFrameRate",
        glsl: "float _",
        wgsl: "f32",
        description: "frames a second",
    },
    Field {
        offset: 56,
        name: "iFrame",
        glsl: "int _",
        wgsl: "i32",
        description: "the frame's number",
    },
    Field {
        offset: 60,
        name: "iSampleRate",
        glsl: "float _",
        wgsl: "f32",
        description: "44100",
    },
    Field {
        offset: 64,
        name: "iChannelResolution",
        glsl: "vec3 _[4]",
        wgsl: "array<vec3f, 4>",
        description: "each channel's size, 16 bytes apart",
    },
    Field {
        offset: 128,
        name: "iChannelTime",
        glsl: "vec4 _",
        wgsl: "vec4f",
        description: "seconds into each channel's sound or video",
    },
];

/// The WGSL values of the built-in variables that are not fields of the uniform block.
const DERIVED_VALUES: [(&str, &str); 6] = [
    ("iBeat", "2.0 * uniforms.iTime"),
    ("hs_FragCoord", "vec4f(pixel, 0.5, 1.0)"),
    ("hs_pointer", "uniforms.iMouse.xy"),
    ("hs_view", "mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)"),
    ("hs_view_change", "0"),
    ("hs_opaque_zero", "min(uniforms.iFrame, 0)"),
];

/// The pixel position with y pointing up, on an API that counts rows from the bottom.
const PIXEL_FROM_THE_BOTTOM: &str = "position.xy";
/// The pixel position with y pointing up, on an API that counts rows from the top.
const PIXEL_FROM_THE_TOP: &str = "vec2f(position.x, uniforms.iResolution.y - position.y)";
/// By default, browsers reject WGSL that takes derivatives in non-uniform control flow, which GLSL shaders often do.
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

    /// Describes where the uniform block is bound in this language, for the comment at the top of the output.
    fn block_slot(self) -> String {
        match self {
            Self::Glsl => format!("std140 block {}", webgl::BLOCK_NAME),
            Self::Wgsl | Self::Spirv => "group 0, binding 0".into(),
            Self::Hlsl => "register b0".into(),
            Self::Metal => "buffer 0".into(),
        }
    }

    /// Describes where a channel is bound in this language, for the comment at the top of the output.
    fn channel_slot(self, channel: usize) -> String {
        let binding = writers::texture_binding(channel);
        match self {
            Self::Glsl => "the sampler of that name".into(),
            Self::Wgsl | Self::Spirv => format!("binding {binding}, with its sampler at {}", binding + 1),
            Self::Hlsl => format!("registers t{channel} and s{channel}"),
            Self::Metal => format!("texture {channel} and sampler {channel}"),
        }
    }
}

/// Returns the contents of a standalone shader file for `pass`, in the language `format`.
///
/// `original_text` is the pass's source with its includes expanded, if it has one. `credit` is a comment that is added
/// to a translation, which loses the code's own comments. This must be called inside
/// [`crate::compile::run_on_compiler_thread`].
pub fn write(
    pass: &Pass,
    sources: &Sources,
    format: Format,
    original_text: Option<&str>,
    credit: &str,
) -> Result<Vec<u8>> {
    let unlinked = UnlinkedPass::parse(pass, sources, "a standalone shader")?;
    let mut assignments = Vec::new();
    for &variable in &unlinked.usage.variables {
        assignments.push(assignment_for(variable, pass)?);
    }
    let used_channels: Vec<_> = pass
        .channel_shapes()
        .filter(|(channel, _)| unlinked.usage.channels.contains(channel))
        .collect();
    let header = usage_comment(format, &used_channels);
    let entry_point = |pixel| {
        wgsl_uniform_block() + &entry_points::linkable_entry(pass, &assignments, pixel, "vec4f(hs_color.rgb, 1.0)")
    };

    if format == Format::Glsl {
        // The pass is translated even if its own text is used, in order to reject features that WebGL2 lacks.
        let translation = webgl::translate(unlinked, &entry_point(PIXEL_FROM_THE_BOTTOM))?.text;
        let (version_line, translation) = translation.split_once('\n').unwrap_or_default();
        let wrapped = match original_text {
            Some(text) if pass.language() == Language::Glsl => wrap_original_glsl(pass, text),
            _ => None,
        };
        let body = wrapped.unwrap_or_else(|| format!("{credit}{translation}"));
        return Ok(format!("{version_line}\n{header}\n{body}").into_bytes());
    }

    let substitutes = Substitutes::for_top_down_rows(&unlinked);
    if format == Format::Wgsl
        && pass.language() == Language::Wgsl
        && substitutes.is_empty()
        && let Some(text) = original_text
        && let Some(body) = wrap_original_wgsl(pass, text)
    {
        return Ok(format!("{header}\n{DERIVATIVES_ANYWHERE}{body}").into_bytes());
    }

    let mut shader = link(
        unlinked,
        &(entry_point(PIXEL_FROM_THE_TOP) + VERTEX_SHADER),
        substitutes,
    )?;
    writers::renumber_bindings(&mut shader.module);
    writers::name_samplers(&mut shader.module);
    let with_comments = |text: String| format!("{header}\n{credit}{text}").into_bytes();
    let translation = match format {
        Format::Spirv => writers::write_spirv(&shader),
        Format::Hlsl => writers::write_hlsl(&shader).map(with_comments),
        Format::Metal => writers::write_metal(&shader).map(with_comments),
        Format::Wgsl | Format::Glsl => {
            writers::write_wgsl(&shader).map(|text| with_comments(DERIVATIVES_ANYWHERE.to_owned() + &text))
        }
    };
    translation.map_err(|cause| Error::new(format!("this shader cannot be translated to {format:?}: {cause}")))
}

/// Returns how a standalone shader computes a built-in variable from its uniform block. Fails if the block does not
/// have that variable, or has it for fewer channels than the pass uses.
fn assignment_for<'a>(variable: &'a BuiltinVariable, pass: &Pass) -> Result<Assignment<'a>> {
    let name = variable.name;
    if let Some(&(_, value)) = DERIVED_VALUES.iter().find(|(derived, _)| *derived == name) {
        return Ok(Assignment {
            variable,
            value: value.into(),
        });
    }
    if !BLOCK.iter().any(|field| field.name == name) {
        return Err(Error::new(format!("a standalone shader has no `{name}`")));
    }
    let value = match variable.array_length(pass) {
        None => format!("uniforms.{name}"),
        Some(CHANNELS_IN_BLOCK) => format!("uniforms.{name}[#]"),
        Some(_) => {
            let message = format!("a standalone shader has `{name}` only for iChannel0 to iChannel3");
            return Err(Error::new(message));
        }
    };
    Ok(Assignment { variable, value })
}

/// Returns the comment at the top of a standalone shader, which explains how to draw it and where to bind the uniforms
/// and each of `channels`.
fn usage_comment(format: Format, channels: &[(usize, Shape)]) -> String {
    let mut text = match format {
        Format::Glsl => {
            "// A fragment shader for WebGL2 and OpenGL ES 3. Draw a triangle that covers the target.\n".into()
        }
        _ => format!("// Draw three vertices, with no vertex buffer, through {VERTEX_ENTRY} and {FRAGMENT_ENTRY}.\n"),
    };
    text += "// The colour is sRGB already, so use a target that does not convert it. Its alpha is 1.\n//\n";

    let _ = writeln!(text, "// Uniforms: {}, {BLOCK_BYTES} bytes.", format.block_slot());
    for field in &BLOCK {
        let declaration = field.glsl.replace('_', field.name);
        let _ = writeln!(text, "// {:5}  {declaration:27} {}", field.offset, field.description);
    }
    for &(channel, shape) in channels {
        let kind = match shape {
            Shape::Flat => "a 2D texture with its bottom row first",
            Shape::Cube => "a cubemap",
            Shape::Volume => "a 3D texture",
        };
        let _ = writeln!(text, "// iChannel{channel}, {kind}: {}.", format.channel_slot(channel));
    }
    text
}

/// Returns the WGSL declaration of a standalone shader's uniform block.
fn wgsl_uniform_block() -> String {
    let fields: String = BLOCK
        .iter()
        .map(|field| format!("    {}: {},\n", field.name, field.wgsl))
        .collect();
    format!("struct Uniforms {{\n{fields}}}\n\n@group(0) @binding(0) var<uniform> uniforms: Uniforms;\n")
}

/// Returns the pass's channels whose names appear anywhere in `text`, even in unused code, and so must be declared.
fn mentioned_channels(pass: &Pass, text: &str) -> impl Iterator<Item = (usize, Shape)> {
    pass.channel_shapes()
        .filter(move |(channel, _)| text.contains(&format!("iChannel{channel}")))
}

/// Wraps the user's own GLSL `text` into a complete shader, without the `#version` line. Returns None if the text is
/// not valid in WebGL2 as it stands, because it relies on something that only halfshade accepts.
fn wrap_original_glsl(pass: &Pass, text: &str) -> Option<String> {
    // glslang needs at least version 3.10, and explicit bindings, to produce SPIR-V. Whatever 3.10 allows beyond WebGL2
    // has already been rejected by the translation.
    let trial = format!("#version 310 es\n{}", complete_glsl(pass, text, true));
    let compiles = worker::compile(&trial).is_ok_and(|outcome| outcome.is_ok());
    if !compiles || pass.version.is_some() || has_conditional_on_aggregates(pass) {
        return None;
    }
    Some(complete_glsl(pass, text, false))
}

/// Surrounds the user's GLSL `text` with the declarations of the uniforms and channels, and a `main` that calls
/// `mainImage`. With `has_bindings`, the uniforms and channels get `layout(binding = N)` qualifiers.
fn complete_glsl(pass: &Pass, text: &str, has_bindings: bool) -> String {
    let binding = |number: usize| {
        if has_bindings {
            format!("layout(binding = {number}) ")
        } else {
            String::new()
        }
    };
    let fields: String = BLOCK
        .iter()
        .map(|field| format!("    {};\n", field.glsl.replace('_', field.name)))
        .collect();

    let mut head = "precision highp float;\nprecision highp int;\n".to_owned();
    head += "precision highp sampler2D;\nprecision highp samplerCube;\nprecision highp sampler3D;\n\n";
    let _ = writeln!(
        head,
        "{}layout(std140) uniform {} {{\n{fields}}};",
        binding(0),
        webgl::BLOCK_NAME
    );
    for (channel, shape) in mentioned_channels(pass, text) {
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
}

/// Returns whether the pass uses `?:` on a struct or an array, which WebGL forbids.
fn has_conditional_on_aggregates(pass: &Pass) -> bool {
    pass.code.tree().expressions.iter().any(|expression| {
        let is_aggregate = expression.ty.array_depth > 0 || matches!(expression.ty.base, BaseType::Struct(_));
        matches!(expression.kind, ExpressionKind::Conditional { .. }) && is_aggregate
    })
}

/// Wraps the user's own WGSL `text` into a complete shader, by appending the bindings and the entry points. Returns
/// None if the result is not standard WGSL, because the text relies on an extension of halfshade's, such as a macro.
fn wrap_original_wgsl(pass: &Pass, text: &str) -> Option<String> {
    let mut bindings = wgsl_uniform_block();
    for (channel, shape) in mentioned_channels(pass, text) {
        let texture = Binding::Texture {
            channel,
            shape,
            is_filtered: true,
        };
        let sampler = Binding::Sampler {
            channel,
            is_filtered: true,
        };
        bindings += &declaration_with_number(texture, writers::texture_binding(channel));
        bindings += &declaration_with_number(sampler, writers::texture_binding(channel) + 1);
    }
    let assignments: Vec<_> = BUILTIN_VARIABLES
        .iter()
        .filter(|variable| text.contains(variable.name))
        .filter_map(|variable| assignment_for(variable, pass).ok())
        .collect();
    let body = "return vec4f(mainImage(pixel).rgb, 1.0);";
    let entry_point = entry_points::fragment_entry(pass, &assignments, PIXEL_FROM_THE_TOP, body);
    let shader = format!("{text}\n{bindings}\n{entry_point}\n{VERTEX_SHADER}");

    let module = naga::front::wgsl::parse_str(&[DERIVATIVES_ANYWHERE, &shader].concat()).ok()?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    validator.validate(&module).is_ok().then_some(shader)
}

/// Returns the WGSL declaration of `binding`, with `number` in place of the binding number that halfshade's renderer
/// uses.
fn declaration_with_number(binding: Binding, number: u32) -> String {
    let declaration = binding.wgsl_declaration();
    declaration.replace(&format!("binding({})", binding.number()), &format!("binding({number})"))
}
