//! Writes GLSL ES 3.00 as WebGL2 takes it, or says what stands in the way.

use naga::back::glsl;
use naga::{Expression, ImageQuery, Span, TypeInner};

use super::hosts::FRAGMENT_ENTRY;
use super::{StandIns, Unlinked, Whole, loops};
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::plan::Binding;

/// The functions that naga writes although they came only with GLSL ES 3.10, and our own definitions of them.
const LATER_FUNCTIONS: [&str; 7] = [
    "bitCount(",
    "bitfieldReverse(",
    "bitfieldExtract(",
    "bitfieldInsert(",
    "findLSB(",
    "findMSB(",
    "ldexp(",
];
const LATER_DEFINITIONS: &str = include_str!("later.glsl");
const LAST_PRECISION: &str = "precision highp int;\n";

/// The name of its one uniform block.
pub const BLOCK: &str = "ShaderUniforms";

pub struct WebProgram {
    /// Each texture has the name of its channel, such as `iChannel0`.
    pub text: String,
    pub textures: Vec<WebTexture>,
}

pub struct WebTexture {
    pub channel: usize,
    /// The channel whose sampler reads it, which in WGSL may be another. It is `None` if the code only fetches texels.
    pub sampled_as: Option<usize>,
}

pub fn translate(code: Unlinked, host: &str) -> Result<WebProgram> {
    if let Some((span, lacking)) = first_obstacle(&code) {
        let refusal = code
            .parsed
            .map
            .error(span, &format!("WebGL2 has no {lacking}"), code.sources);
        return Err(refusal.into());
    }
    let stand_ins = StandIns::for_webgl(&code);
    let mut whole = code.link(host, stand_ins)?;
    loops::split(&mut whole);
    write(&whole).map_err(|cause| match cause {
        glsl::Error::ImageMultipleSamplers => Error::new("WebGL2 cannot read one channel through two samplers"),
        other => Error::new(format!("this shader cannot be translated for WebGL2: {other}")),
    })
}

fn first_obstacle(
    Unlinked {
        parsed,
        info,
        functions,
        ..
    }: &Unlinked,
) -> Option<(Span, &'static str)> {
    let types = &parsed.module.types;
    let lacking_for = |expression: &Expression, ty: &TypeInner| {
        let ty = if let TypeInner::Pointer { base, .. } = *ty {
            &types[base].inner
        } else {
            ty
        };
        match (expression, ty) {
            (Expression::ImageSample { gather: Some(_), .. }, _) => Some("`textureGather`"),
            (
                Expression::ImageQuery {
                    query: ImageQuery::NumLevels,
                    ..
                },
                _,
            ) => Some("way to count a texture's levels"),
            (_, &TypeInner::Array { base, .. }) if matches!(types[base].inner, TypeInner::Array { .. }) => {
                Some("arrays of arrays")
            }
            _ => ty
                .scalar()
                .filter(|scalar| ![1, 4].contains(&scalar.width))
                .map(|_| "numbers of 16 or 64 bits"),
        }
    };
    let obstacles = functions.iter().flat_map(|&function| {
        let expressions = &parsed.module.functions[function].expressions;
        expressions.iter().filter_map(move |(at, expression)| {
            Some((
                expressions.get_span(at),
                lacking_for(expression, info[function][at].ty.inner_with(types))?,
            ))
        })
    });
    obstacles.min_by_key(|(span, _)| parsed.map.place(*span).is_none())
}

fn write(Whole { module, info }: &Whole) -> Result<WebProgram, glsl::Error> {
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
    let written = glsl::Writer::new(&mut text, module, info, &options, &pipeline, Default::default())?.write()?;
    text = loops::assemble(&text);

    let channel_of = |global: naga::Handle<naga::GlobalVariable>| {
        let number = module.global_variables[global].binding?.binding & !1;
        (0..limits::TEXTURES).find(|&channel| Binding::channel_number(channel) == number)
    };
    let mut textures = Vec::new();
    for (name, mapping) in &written.texture_mapping {
        let Some(channel) = channel_of(mapping.texture) else {
            continue;
        };
        text = text.replace(name, &format!("iChannel{channel}"));
        textures.push(WebTexture {
            channel,
            sampled_as: mapping.sampler.map(|sampler| channel_of(sampler).unwrap_or(channel)),
        });
    }
    textures.sort_by_key(|texture| texture.channel);
    for name in written.uniforms.values().filter(|name| name.contains("_block_")) {
        text = text
            .replace(name, BLOCK)
            .replace("_group_0_binding_0_fs", "hs_uniforms");
    }
    if LATER_FUNCTIONS.iter().any(|call| text.contains(call)) {
        text = text.replacen(LAST_PRECISION, &[LAST_PRECISION, LATER_DEFINITIONS].concat(), 1);
    }
    Ok(WebProgram { text, textures })
}
