//! Writes a pass as GLSL ES 3.00 for WebGL2, or reports the feature that WebGL2 lacks.

use naga::back::glsl;
use naga::{Expression, GlobalVariable, Handle, ImageQuery, Module, Span, Type, TypeInner, UniqueArena};

use super::entry_points::FRAGMENT_ENTRY;
use super::link::{CompleteShader, link};
use super::loops;
use super::substitutes::Substitutes;
use super::unlinked::UnlinkedPass;
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::plan::Binding;

/// The calls that naga writes even though those functions were only added in GLSL ES 3.10.
const ES310_CALLS: [&str; 7] = [
    "bitCount(",
    "bitfieldReverse(",
    "bitfieldExtract(",
    "bitfieldInsert(",
    "findLSB(",
    "findMSB(",
    "ldexp(",
];
/// Implementations of the functions in [`ES310_CALLS`].
const ES310_DEFINITIONS: &str = include_str!("es310_functions.glsl");
/// The last line of the preamble that naga writes, after which definitions can be inserted.
const END_OF_PREAMBLE: &str = "precision highp int;\n";

/// The name of the shader's only uniform block.
pub const BLOCK_NAME: &str = "ShaderUniforms";

/// A fragment shader for WebGL2.
pub struct WebProgram {
    /// The GLSL ES 3.00 source. Each texture in it has the name of its channel, such as `iChannel0`.
    pub text: String,
    pub textures: Vec<WebTexture>,
}

/// A channel that a [`WebProgram`] reads.
pub struct WebTexture {
    pub channel: usize,
    /// The channel whose sampler is used, which in WGSL may be a different one. None if the code only fetches texels.
    pub sampled_as: Option<usize>,
}

/// Links a pass to the WGSL `entry_point` and translates it to GLSL ES 3.00. Fails if it uses a feature that WebGL2
/// lacks.
pub fn translate(pass: UnlinkedPass, entry_point: &str) -> Result<WebProgram> {
    if let Some((span, feature)) = find_unsupported_feature(&pass) {
        let error = pass
            .parsed
            .map
            .error(span, &format!("WebGL2 has no {feature}"), pass.sources);
        return Err(error.into());
    }
    let substitutes = Substitutes::for_webgl(&pass);
    let mut shader = link(pass, entry_point, substitutes)?;
    loops::split(&mut shader);
    write_glsl(&shader).map_err(|cause| match cause {
        glsl::Error::ImageMultipleSamplers => Error::new("WebGL2 cannot read one channel through two samplers"),
        other => Error::new(format!("this shader cannot be translated for WebGL2: {other}")),
    })
}

/// Returns the span and the name of the first feature in a pass that WebGL2 lacks. A use in the user's own code is
/// preferred to one in generated code, so that the error has a location.
fn find_unsupported_feature(pass: &UnlinkedPass) -> Option<(Span, &'static str)> {
    let module = &pass.parsed.module;
    let mut uses = Vec::new();
    for &function in &pass.functions {
        let expressions = &module.functions[function].expressions;
        for (value, expression) in expressions.iter() {
            let ty = pass.info[function][value].ty.inner_with(&module.types);
            if let Some(feature) = unsupported_feature(expression, ty, &module.types) {
                uses.push((expressions.get_span(value), feature));
            }
        }
    }
    let in_user_code = uses.iter().find(|(span, _)| pass.parsed.map.place(*span).is_some());
    in_user_code.or(uses.first()).copied()
}

/// If an expression of type `ty` needs a feature that WebGL2 lacks, returns the words that complete "WebGL2 has no".
fn unsupported_feature(expression: &Expression, ty: &TypeInner, types: &UniqueArena<Type>) -> Option<&'static str> {
    match expression {
        Expression::ImageSample { gather: Some(_), .. } => return Some("`textureGather`"),
        Expression::ImageQuery {
            query: ImageQuery::NumLevels,
            ..
        } => return Some("way to count a texture's levels"),
        _ => {}
    }

    let value_type = match *ty {
        TypeInner::Pointer { base, .. } => &types[base].inner,
        _ => ty,
    };
    if let TypeInner::Array { base, .. } = *value_type
        && matches!(types[base].inner, TypeInner::Array { .. })
    {
        return Some("arrays of arrays");
    }
    // naga gives a boolean a width of one byte.
    match value_type.scalar()?.width {
        1 | 4 => None,
        _ => Some("numbers of 16 or 64 bits"),
    }
}

/// Writes a shader, whose loops have been prepared by [`loops::split`], as GLSL ES 3.00. naga's generated names for the
/// textures and the uniform block are replaced by fixed ones, and missing built-in functions are defined.
fn write_glsl(shader: &CompleteShader) -> Result<WebProgram, glsl::Error> {
    let CompleteShader { module, info } = shader;
    let options = glsl::Options {
        version: glsl::Version::Embedded {
            version: 300,
            is_webgl: true,
        },
        writer_flags: glsl::WriterFlags::empty(),
        ..Default::default()
    };
    let pipeline = glsl::PipelineOptions {
        shader_stage: naga::ShaderStage::Fragment,
        entry_point: FRAGMENT_ENTRY.into(),
        multiview: None,
    };
    let mut text = String::new();
    let reflection = glsl::Writer::new(&mut text, module, info, &options, &pipeline, Default::default())?.write()?;
    text = loops::assemble(&text);

    let mut textures = Vec::new();
    for (name, mapping) in &reflection.texture_mapping {
        let Some(channel) = channel_of(module, mapping.texture) else {
            continue;
        };
        text = text.replace(name, &format!("iChannel{channel}"));
        let sampled_as = mapping
            .sampler
            .map(|sampler| channel_of(module, sampler).unwrap_or(channel));
        textures.push(WebTexture { channel, sampled_as });
    }
    textures.sort_by_key(|texture| texture.channel);

    for name in reflection.uniforms.values().filter(|name| name.contains("_block_")) {
        text = text
            .replace(name, BLOCK_NAME)
            .replace("_group_0_binding_0_fs", "hs_uniforms");
    }
    if ES310_CALLS.iter().any(|call| text.contains(call)) {
        text = text.replacen(END_OF_PREAMBLE, &[END_OF_PREAMBLE, ES310_DEFINITIONS].concat(), 1);
    }
    Ok(WebProgram { text, textures })
}

/// Returns the number of the channel that a texture or sampler variable belongs to, if any.
fn channel_of(module: &Module, global: Handle<GlobalVariable>) -> Option<usize> {
    // A channel's texture has an even binding number, and its sampler has the next one.
    let texture_binding = module.global_variables[global].binding?.binding & !1;
    (0..limits::TEXTURES).find(|&channel| Binding::channel_number(channel) == texture_binding)
}
