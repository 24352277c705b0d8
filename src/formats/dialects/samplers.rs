//! Finds a channel for each sampler that a file declares under a name of its own.

use std::collections::BTreeMap;

use super::declared::{Declared, Input as Sampler};
use super::{Adapter, Host, blocks, glsl_canvas, glsl_viewer, number_after, sandbox};
use crate::diagnostic::Result;
use crate::formats::directives::ChannelDirective;
use crate::limits;
use crate::project::{Filter, Input, Sampling, Wrap};

/// The channel of each sampler that is in use, by its name.
pub type Channels = BTreeMap<String, usize>;

/// The site's four exist whether or not something is on them.
const SITE_CHANNELS: usize = 4;

/// The number of the channel, and so of the `--texture`, that a name stands for.
pub fn number(name: &str) -> Option<usize> {
    let stems = [
        "iChannel",
        "u_tex",
        glsl_canvas::EDITOR_TEXTURE,
        glsl_canvas::PAGE_TEXTURE,
    ];
    stems.iter().find_map(|stem| number_after(stem, name))
}

/// Works out the channels, and leaves the code as it is.
pub(super) fn connect(adapter: &mut Adapter, declared: &Declared) -> Result<Channels> {
    let samplers: Vec<_> = declared.inputs.iter().filter(|input| input.is_sampler()).collect();
    samplers
        .iter()
        .try_for_each(|sampler| refuse_what_is_not_read(adapter, declared, sampler))?;
    let has_main = adapter.dialect.has_main;
    let is_for_kodelife = blocks::is_for_kodelife(&adapter.pass.original_code);
    let is_last_frame =
        |name: &str| name == sandbox::LAST_FRAME || is_for_kodelife && name == blocks::KODELIFE_LAST_FRAME;
    let is_drawn = |sampler: &&Sampler| {
        glsl_viewer::is_buffer(&sampler.name.text) || has_main && is_last_frame(&sampler.name.text)
    };
    let (mut drawn, from_files): (Vec<_>, Vec<_>) = samplers.into_iter().partition(is_drawn);

    let mut channels = Channels::new();
    for (sampler, index) in allot(adapter, declared, &from_files) {
        if !declared.is_sampler_used(sampler) {
            continue;
        }
        let has_file = index < limits::CHANNELS && attach_file(adapter, sampler, index);
        if !has_file && sampler.is_flat() && adapter.dialect.host == Host::Sandbox && !adapter.has_inputs {
            // It sets no sampler, so each stays on the texture unit that holds the last frame.
            drawn.push(sampler);
        } else if has_file || sampler.is_flat() && index < SITE_CHANNELS {
            adapter.reserved[index] = true;
            channels.insert(sampler.name.text.to_string(), index);
        } else {
            let name = &sampler.name.text;
            let message = if index < limits::CHANNELS {
                format!(
                    "`{name}` needs a file; give each sampler one with {}, a cubemap as sky_{{}}.png or stock:forest",
                    crate::diagnostic::options::TEXTURE
                )
            } else {
                format!("`{name}` is past the limit of {} channels a pass", limits::CHANNELS)
            };
            return Err(adapter.files.sources.error(sampler.name.span, message));
        }
    }
    for sampler in drawn.into_iter().filter(|sampler| declared.is_sampler_used(sampler)) {
        let name = sampler.name.text.to_string();
        let (target, sampling) = match (glsl_viewer::is_buffer(&name), adapter.dialect.host) {
            (true, Host::GlslCanvas) => (name.clone(), glsl_canvas::BUFFER_SAMPLING),
            (true, _) => (name.clone(), Sampling::without_mipmaps(Filter::Linear, Wrap::Repeat)),
            (false, _) => (adapter.pass.target.clone(), sandbox::LAST_FRAME_SAMPLING),
        };
        channels.insert(
            name,
            adapter.connect(Input::Buffer(target), sampling, sampler.name.span)?,
        );
    }
    Ok(channels)
}

fn refuse_what_is_not_read(adapter: &Adapter, declared: &Declared, sampler: &Sampler) -> Result<()> {
    let (name, is_read) = (&sampler.name.text, declared.is_read(&sampler.name.text));
    let message = if glsl_viewer::is_undrawn_buffer(name) {
        format!("halfshade does not draw glslViewer's `{name}`; it has BUFFER_n and DOUBLE_BUFFER_n")
    } else if is_read && glsl_viewer::MESH_SAMPLERS.contains(&name.as_str()) {
        format!("glslViewer draws `{name}` from a mesh, and halfshade has no meshes")
    } else if is_read && sampler.is_array() {
        format!("nothing can fill the array `{name}`; declare its samplers one by one")
    } else {
        return Ok(());
    };
    Err(adapter.files.sources.error(sampler.name.span, message))
}

/// A numbered sampler has the channel of its number. The others take the free ones in order, as a program would give
/// each the next texture unit. An index may be past the last channel.
fn allot<'a, 'b>(
    adapter: &Adapter,
    declared: &Declared,
    samplers: &[&'a Sampler<'b>],
) -> Vec<(&'a Sampler<'b>, usize)> {
    let numbered = samplers
        .iter()
        .filter_map(|&sampler| Some((sampler, number(&sampler.name.text)?)));
    let mut allotted: Vec<_> = numbered.collect();
    let is_taken = |index: usize| {
        allotted.iter().any(|(_, number)| *number == index)
            || declared.is_mentioned(&format!("iChannel{index}"))
            || adapter.pass.channels[index].is_some()
    };
    let free: Vec<_> = (0..limits::CHANNELS).filter(|&index| !is_taken(index)).collect();
    let mut free = free.into_iter().peekable();

    let mut others: Vec<_> = samplers
        .iter()
        .copied()
        .filter(|sampler| number(&sampler.name.text).is_none())
        .collect();
    // One whose comment names a file needs no `--texture`.
    others.sort_by_cached_key(|sampler| commented_file(adapter, sampler).is_some());
    for sampler in others {
        let next_file = free
            .peek()
            .and_then(|&index| adapter.directives.channels[index].as_ref());
        let fits = sampler.is_flat() || next_file.is_some_and(|file| !file.is_flat());
        // An unused one keeps its place in the order, if the file there can be meant for it.
        if declared.is_sampler_used(sampler) || next_file.is_some() && fits {
            allotted.push((sampler, free.next().unwrap_or(limits::CHANNELS)));
        }
    }
    allotted
}

/// Returns whether a directive, `--texture` or the sampler's comment gives the channel something to read.
fn attach_file(adapter: &mut Adapter, sampler: &Sampler, index: usize) -> bool {
    let commented = commented_file(adapter, sampler);
    match &mut adapter.directives.channels[index] {
        Some(channel) if channel.is_from_option && adapter.dialect.host == Host::GlslCanvas => {
            let is_editors = number_after(glsl_canvas::EDITOR_TEXTURE, &sampler.name.text).is_some();
            let wrap = if is_editors { Wrap::Repeat } else { Wrap::Clamp };
            channel.sampling = glsl_canvas::sampling(adapter.files, &channel.source, wrap);
        }
        Some(_) => {}
        empty => *empty = commented,
    }
    adapter.directives.channels[index].is_some() || adapter.pass.channels[index].is_some()
}

fn commented_file(adapter: &Adapter, sampler: &Sampler) -> Option<ChannelDirective> {
    let word = sampler.comment(&adapter.files.sources)?.split_whitespace().next()?;
    glsl_canvas::attachment(adapter.files, word, sampler.name.span)
}
