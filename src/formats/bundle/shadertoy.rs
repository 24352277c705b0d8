//! Bundles a project for shadertoy.com, as the GLSL of one tab or as JSON in which directives become fields.

use super::common_tab::CommonTab;
use super::portability::{is_generated, require_shadertoy_support};
use super::shadertoy_channels::{BufferSlots, CUBEMAP_ID};
use super::text::{Consumer, SourceInliner};
use super::unused;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::filtering::with_stock_inputs;
use crate::formats::shadertoy::BUFFERS;
use crate::formats::shadertoy::document::{Info, PassOutput, RenderPass, Shader};
use crate::project::{Pass, Project, Role};
use crate::syntax::encoding;

/// The code that replaces halfshade's generated display pass, which is WGSL.
const COPY_BUFFER_GLSL: &str =
    "void mainImage(out vec4 color, vec2 pixel) { color = texelFetch(iChannel0, ivec2(pixel), 0); }\n";
/// The id that Shadertoy gives the output of the Image tab.
const IMAGE_OUTPUT_ID: &str = "4dfGRr";

/// Bundles a single-file shader as GLSL to paste into Shadertoy's Image tab. Also returns warnings about what the text
/// cannot carry: each channel, which has to be chosen by hand, and any sound.
pub fn glsl(project: &Project) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let project = &with_stock_inputs(project);
    require_shadertoy_support(project)?;
    let passes: Vec<&Pass> = project.passes.iter().collect();
    let image = passes[passes.len() - 1];
    if passes.iter().any(|pass| pass.file != image.file) {
        let message = "this shader needs several tabs on Shadertoy; bundle it to a .json file";
        return Err(Error::new(message));
    }

    let mut warnings = Vec::new();
    for (index, channel) in image.channels.iter().enumerate() {
        if let Some(channel) = channel {
            let warning = Diagnostic::warning(format!("choose iChannel{index} on Shadertoy by hand"));
            warnings.push(warning.at(channel.location.clone()));
        }
    }
    if passes.iter().any(|pass| pass.role == Role::Sound) {
        let warning = Diagnostic::warning("Shadertoy plays mainSound only from a Sound tab");
        warnings.push(warning.hint("bundle it to a .json file for that"));
    }

    let unused = unused::find_in_one_file(project, &passes);
    let code = SourceInliner::new(project, image, &unused, Consumer::Other).inline_pass()?;
    Ok((code, warnings))
}

/// Bundles the whole shader in the JSON format that Shadertoy exports. Also returns a warning for each file whose
/// comments are not UTF-8.
pub fn json(project: &Project) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let project = &with_stock_inputs(project);
    require_shadertoy_support(project)?;
    let shader = Shader {
        ver: Some("0.1".into()),
        renderpass: create_tabs(project)?,
        info: Info {
            id: "-1".into(),
            name: project.name().into(),
            ..Info::default()
        },
    };
    let text = serde_json::to_string_pretty(&shader).map_err(|cause| Error::new(cause.to_string()))? + "\n";
    Ok((text.into_bytes(), encoding_warnings(project)))
}

/// Converts each pass to a Shadertoy tab. The Image tab comes first, and any Common tab last.
fn create_tabs(project: &Project) -> Result<Vec<RenderPass>> {
    let slots = BufferSlots::assign(project)?;
    let common = CommonTab::find(project);
    let common_file = common.as_ref().map(|common| common.file);
    let unused = match &common {
        Some(common) => common.unused.clone(),
        None => unused::find_in_each_pass(project, &[]),
    };

    let mut passes: Vec<_> = project.passes.iter().zip(&unused).collect();
    passes.rotate_right(1);
    let mut tabs = Vec::new();
    for (pass, unused) in passes {
        let code = if is_generated(project, pass) {
            COPY_BUFFER_GLSL.into()
        } else {
            let inliner = SourceInliner::new(project, pass, unused, Consumer::Other);
            inliner.excluding(common_file).inline_pass()?
        };
        tabs.push(create_pass_tab(pass, &code, &slots)?);
    }
    if let Some(common) = common {
        tabs.push(create_tab("common", "Common", &common.code));
    }
    Ok(tabs)
}

/// Creates the Shadertoy tab for `pass`, with its bundled `code`, its channels and the id of its output.
fn create_pass_tab(pass: &Pass, code: &[u8], slots: &BufferSlots) -> Result<RenderPass> {
    let (kind, name, output_id) = match pass.role {
        Role::Image => ("image", "Image", Some(IMAGE_OUTPUT_ID)),
        Role::Sound => ("sound", "Sound", None),
        Role::Cube => ("cubemap", "Cube A", Some(CUBEMAP_ID)),
        Role::Buffer | Role::Compute => {
            let (name, _, id) = BUFFERS[slots.index_of(&pass.target)];
            ("buffer", name, Some(id))
        }
    };
    let mut tab = create_tab(kind, name, code);
    if let Some(id) = output_id {
        tab.outputs.push(PassOutput {
            id: id.into(),
            channel: 0,
        });
    }
    for (index, channel) in pass.channels.iter().enumerate() {
        if let Some(channel) = channel {
            let input = slots
                .convert_channel(index, channel)
                .map_err(|error| error.with_default_location(channel.location.clone()))?;
            tab.inputs.push(input);
        }
    }
    Ok(tab)
}

/// Creates a Shadertoy tab that has no inputs or outputs.
fn create_tab(kind: &str, name: &str, code: &[u8]) -> RenderPass {
    let (code, _) = encoding::decode(code);
    RenderPass {
        kind: kind.into(),
        name: name.into(),
        description: "".into(),
        code,
        inputs: Vec::new(),
        outputs: Vec::new(),
    }
}

/// Returns a warning for each source file that is not valid UTF-8, because JSON would garble its comments.
fn encoding_warnings(project: &Project) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (file, _) in project.sources.iter() {
        if let Some(span) = project.sources.first_invalid_utf8(file) {
            let warning = Diagnostic::warning("this file's comments are not UTF-8, so JSON cannot hold them")
                .hint("save the file as UTF-8, and bundle it again");
            warnings.push(warning.at(project.sources.locate(span)));
        }
    }
    warnings
}
