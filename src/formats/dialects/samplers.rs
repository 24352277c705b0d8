//! Assigns a channel to each sampler that a file declares, such as `u_tex0` or `backbuffer`.

use std::collections::BTreeMap;

use super::adapter::Adapter;
use super::declarations::{Declarations, InputVariable};
use super::dialect::{Host, number_after};
use super::{blocks, glsl_canvas, glsl_viewer, sandbox};
use crate::diagnostic::{Error, Result, options};
use crate::formats::directives::ChannelDirective;
use crate::limits;
use crate::project::{Filter, Input, Sampling, Wrap};

/// A map from the name of each sampler that is in use to the number of its channel.
pub type SamplerChannels = BTreeMap<String, usize>;

/// Shadertoy's first four channels can be read even if nothing is connected to them.
const SHADERTOY_CHANNELS: usize = 4;

/// Returns the number in a numbered sampler name such as `u_tex1` or `iChannel1`. It is the number of the sampler's
/// channel, and therefore of the `--texture` that it reads.
pub fn channel_number(name: &str) -> Option<usize> {
    let prefixes = [
        "iChannel",
        "u_tex",
        glsl_canvas::EDITOR_TEXTURE_PREFIX,
        glsl_canvas::PAGE_TEXTURE_PREFIX,
    ];
    prefixes.iter().find_map(|prefix| number_after(prefix, name))
}

/// Assigns a channel to each sampler that the pass uses, and connects that channel to the sampler's file or buffer. The
/// code is not changed.
pub(super) fn assign_channels(adapter: &mut Adapter, declarations: &Declarations) -> Result<SamplerChannels> {
    let samplers: Vec<_> = declarations.inputs.iter().filter(|input| input.is_sampler()).collect();
    for sampler in &samplers {
        reject_unsupported(adapter, declarations, sampler)?;
    }
    let (mut buffer_samplers, file_samplers): (Vec<_>, Vec<_>) = samplers
        .into_iter()
        .partition(|sampler| reads_render_target(adapter, &sampler.name.text));

    let mut channels = SamplerChannels::new();
    for (sampler, index) in allocate_channels(adapter, declarations, &file_samplers) {
        if !declarations.is_sampler_used(sampler) {
            continue;
        }
        let has_file = index < limits::CHANNELS && attach_file(adapter, sampler, index);
        let is_2d = sampler.is_sampler_2d();
        if !has_file && is_2d && adapter.dialect.host == Host::Sandbox && !adapter.has_filter_inputs {
            // GLSL Sandbox sets no sampler, so each one stays on texture unit 0, which contains the previous frame.
            buffer_samplers.push(sampler);
        } else if has_file || (is_2d && index < SHADERTOY_CHANNELS) {
            adapter.reserved_channels[index] = true;
            channels.insert(sampler.name.text.to_string(), index);
        } else {
            return Err(unconnected_sampler_error(adapter, sampler, index));
        }
    }

    for sampler in buffer_samplers {
        if declarations.is_sampler_used(sampler) {
            let index = connect_render_target(adapter, sampler)?;
            channels.insert(sampler.name.text.to_string(), index);
        }
    }
    Ok(channels)
}

/// Whether a sampler called `name` reads something that the shader renders, which is a glslViewer buffer or the
/// previous frame, rather than a media file.
fn reads_render_target(adapter: &Adapter, name: &str) -> bool {
    let is_previous_frame = name == sandbox::PREVIOUS_FRAME_SAMPLER
        || (name == blocks::KODELIFE_PREVIOUS_FRAME && blocks::is_for_kodelife(&adapter.pass.original_code));
    glsl_viewer::is_buffer_sampler(name) || (adapter.dialect.has_main && is_previous_frame)
}

/// Connects a channel to the glslViewer buffer that `sampler` names, or to the pass's previous frame if it names none.
/// Returns the channel's number.
fn connect_render_target(adapter: &mut Adapter, sampler: &InputVariable) -> Result<usize> {
    let name = sampler.name;
    if !glsl_viewer::is_buffer_sampler(&name.text) {
        let previous_frame = Input::Buffer(adapter.pass.target.clone());
        return adapter.connect_channel(previous_frame, sandbox::PREVIOUS_FRAME_SAMPLING, name.span);
    }
    let sampling = if adapter.dialect.host == Host::GlslCanvas {
        glsl_canvas::BUFFER_SAMPLING
    } else {
        Sampling::without_mipmaps(Filter::Linear, Wrap::Repeat)
    };
    adapter.connect_channel(Input::Buffer(name.text.to_string()), sampling, name.span)
}

/// Returns the error for a sampler that has no file on channel `index`, or whose `index` is beyond the last channel.
fn unconnected_sampler_error(adapter: &Adapter, sampler: &InputVariable, index: usize) -> Error {
    let name = &sampler.name.text;
    let message = if index < limits::CHANNELS {
        format!(
            "`{name}` needs a file; give each sampler one with {}, a cubemap as sky_{{}}.png or stock:forest",
            options::TEXTURE
        )
    } else {
        format!("`{name}` exceeds the limit of {} channels per pass", limits::CHANNELS)
    };
    adapter.files.sources.error(sampler.name.span, message)
}

/// Returns an error if halfshade cannot provide what `sampler` reads: an unsupported glslViewer buffer, a buffer that
/// is rendered from a mesh, or an array of samplers.
fn reject_unsupported(adapter: &Adapter, declarations: &Declarations, sampler: &InputVariable) -> Result<()> {
    let name = &sampler.name.text;
    let is_used = declarations.is_used(name);
    let message = if glsl_viewer::is_unsupported_buffer_sampler(name) {
        format!("halfshade does not draw glslViewer's `{name}`; it has BUFFER_n and DOUBLE_BUFFER_n")
    } else if is_used && glsl_viewer::MESH_SAMPLERS.contains(&name.as_str()) {
        format!("glslViewer draws `{name}` from a mesh, and halfshade has no meshes")
    } else if is_used && sampler.is_array() {
        format!("nothing can fill the array `{name}`; declare its samplers one by one")
    } else {
        return Ok(());
    };
    Err(adapter.files.sources.error(sampler.name.span, message))
}

/// Chooses a channel number for each of the `samplers` that read media files.
///
/// A numbered sampler such as `u_tex1` gets the channel with its number. The others get the free channels in order,
/// just as an OpenGL program would give each the next texture unit. If the channels run out, the number is beyond the
/// last channel.
fn allocate_channels<'a, 'b>(
    adapter: &Adapter,
    declarations: &Declarations,
    samplers: &[&'a InputVariable<'b>],
) -> Vec<(&'a InputVariable<'b>, usize)> {
    let mut allocated = Vec::new();
    let mut unnumbered = Vec::new();
    for &sampler in samplers {
        match channel_number(&sampler.name.text) {
            Some(index) => allocated.push((sampler, index)),
            None => unnumbered.push(sampler),
        }
    }

    let is_taken = |index: usize| {
        allocated.iter().any(|(_, number)| *number == index)
            || declarations.contains_name(&format!("iChannel{index}"))
            || adapter.pass.channels[index].is_some()
    };
    let free_channels: Vec<_> = (0..limits::CHANNELS).filter(|&index| !is_taken(index)).collect();
    let mut free_channels = free_channels.into_iter().peekable();

    // Samplers whose comment names a file go last, since they do not need a `--texture`.
    unnumbered.sort_by_cached_key(|sampler| file_in_comment(adapter, sampler).is_some());
    for sampler in unnumbered {
        let next_file = free_channels
            .peek()
            .and_then(|&index| adapter.directives.channels[index].as_ref());
        // An unused sampler still takes its turn, if the file on the next channel could be meant for it.
        let next_file_fits = next_file.is_some_and(|file| sampler.is_sampler_2d() || !file.is_flat());
        if declarations.is_sampler_used(sampler) || next_file_fits {
            allocated.push((sampler, free_channels.next().unwrap_or(limits::CHANNELS)));
        }
    }
    allocated
}

/// Connects channel `index` to the file that the comment after `sampler` names, unless a directive or `--texture` has
/// already given it one. In a glsl-canvas shader, a `--texture` file gets glsl-canvas's default sampling.
///
/// Returns whether the channel now has something to read.
fn attach_file(adapter: &mut Adapter, sampler: &InputVariable, index: usize) -> bool {
    let commented_file = file_in_comment(adapter, sampler);
    match &mut adapter.directives.channels[index] {
        Some(channel) if channel.is_from_option && adapter.dialect.host == Host::GlslCanvas => {
            let is_editor_texture = number_after(glsl_canvas::EDITOR_TEXTURE_PREFIX, &sampler.name.text).is_some();
            let wrap = if is_editor_texture { Wrap::Repeat } else { Wrap::Clamp };
            channel.sampling = glsl_canvas::default_sampling(adapter.files, &channel.source, wrap);
        }
        Some(_) => {}
        empty => *empty = commented_file,
    }
    adapter.directives.channels[index].is_some() || adapter.pass.channels[index].is_some()
}

/// Returns the channel that the comment in `uniform sampler2D wall; // wall.png` describes, if `sampler` has such a
/// comment.
fn file_in_comment(adapter: &Adapter, sampler: &InputVariable) -> Option<ChannelDirective> {
    let comment = sampler.trailing_comment(&adapter.files.sources)?;
    let first_word = comment.split_whitespace().next()?;
    glsl_canvas::parse_file_comment(adapter.files, first_word, sampler.name.span)
}
