//! Writes a whole shader for WebGPU, Vulkan, Metal or DirectX, with plain slots that an engine can bind.

use naga::back::{hlsl, msl, spv, wgsl};
use naga::{Module, ResourceBinding, TypeInner};

use super::Whole;
use super::hosts::{FRAGMENT_ENTRY, VERTEX_ENTRY};
use crate::plan::Binding;

/// What a binding is, with the number of its channel.
#[derive(Clone, Copy)]
enum Slot {
    Uniforms,
    Texture(u8),
    Sampler(u8),
}

/// The number of a channel's texture in group 0. Its sampler has the next one.
pub fn binding_of(channel: usize) -> u32 {
    1 + 2 * channel as u32
}

/// Closes the gap that the renderer's own bindings leave after the uniforms.
pub fn renumber(module: &mut Module) {
    let bindings = module
        .global_variables
        .iter_mut()
        .filter_map(|(_, global)| global.binding.as_mut());
    for bound in bindings.filter(|bound| bound.binding >= Binding::channel_number(0)) {
        bound.binding -= Binding::channel_number(0) - binding_of(0);
    }
}

fn slots(module: &Module) -> impl Iterator<Item = (ResourceBinding, Slot)> {
    module.global_variables.iter().filter_map(|(_, global)| {
        let bound = global.binding?;
        let channel = (bound.binding.saturating_sub(binding_of(0)) / 2) as u8;
        let slot = match module.types[global.ty].inner {
            TypeInner::Image { .. } => Slot::Texture(channel),
            TypeInner::Sampler { .. } => Slot::Sampler(channel),
            _ => Slot::Uniforms,
        };
        Some((bound, slot))
    })
}

/// A sampler that came from GLSL has no name.
pub fn name_samplers(module: &mut Module) {
    let slots: Vec<_> = slots(module).collect();
    for (_, global) in module.global_variables.iter_mut() {
        if let Some((_, Slot::Sampler(channel))) = slots.iter().find(|(bound, _)| Some(*bound) == global.binding) {
            global.name = Some(format!("iChannel{channel}Sampler"));
        }
    }
}

pub fn wgsl(Whole { module, info }: &Whole) -> Result<String, String> {
    wgsl::write_string(module, info, wgsl::WriterFlags::empty()).map_err(|cause| cause.to_string())
}

pub fn spirv(Whole { module, info }: &Whole) -> Result<Vec<u8>, String> {
    let options = spv::Options {
        flags: spv::WriterFlags::DEBUG,
        force_loop_bounding: false,
        ..Default::default()
    };
    let words = spv::write_vec(module, info, &options, None).map_err(|cause| cause.to_string())?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

pub fn metal(Whole { module, info }: &Whole) -> Result<String, String> {
    let target = |slot| match slot {
        Slot::Uniforms => msl::BindTarget {
            buffer: Some(0),
            ..Default::default()
        },
        Slot::Texture(channel) => msl::BindTarget {
            texture: Some(channel),
            ..Default::default()
        },
        Slot::Sampler(channel) => msl::BindTarget {
            sampler: Some(msl::BindSamplerTarget::Resource(channel)),
            ..Default::default()
        },
    };
    let resources = slots(module).map(|(bound, slot)| (bound, target(slot))).collect();
    let resources = msl::EntryPointResources {
        resources,
        ..Default::default()
    };
    let options = msl::Options {
        lang_version: (2, 4),
        per_entry_point_map: [VERTEX_ENTRY, FRAGMENT_ENTRY]
            .map(|entry| (entry.to_owned(), resources.clone()))
            .into(),
        fake_missing_bindings: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let written = msl::write_string(module, info, &options, &msl::PipelineOptions::default());
    let (text, written) = written.map_err(|cause| cause.to_string())?;
    written
        .entry_point_names
        .into_iter()
        .try_for_each(|entry| entry.map(drop).map_err(|cause| cause.to_string()))?;
    Ok(text)
}

pub fn hlsl(Whole { module, info }: &Whole) -> Result<String, String> {
    let target = |slot| match slot {
        Slot::Uniforms => hlsl::BindTarget::default(),
        Slot::Texture(channel) | Slot::Sampler(channel) => hlsl::BindTarget {
            register: channel.into(),
            ..Default::default()
        },
    };
    let binding_map = slots(module).map(|(bound, slot)| (bound, target(slot))).collect();
    let options = hlsl::Options {
        binding_map,
        force_loop_bounding: false,
        ..Default::default()
    };
    let (pipeline, mut text) = (hlsl::PipelineOptions::default(), String::new());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None);
    let entries = written.map_err(|cause| cause.to_string())?.entry_point_names;
    entries
        .into_iter()
        .try_for_each(|entry| entry.map(drop).map_err(|cause| cause.to_string()))?;
    Ok(text
        .lines()
        .filter_map(without_sampler_heap)
        .map(|line| line + "\n")
        .collect())
}

/// naga takes samplers out of a heap, as wgpu needs. An engine expects each in a register.
fn without_sampler_heap(line: &str) -> Option<String> {
    let from_heap = || {
        let (name, lookup) = line
            .strip_prefix("static const SamplerState ")?
            .split_once(" = nagaSamplerHeap[")?;
        let register = lookup.split_once('[')?.1.strip_suffix("]];")?;
        Some(format!("SamplerState {name} : register(s{register});"))
    };
    let is_heap = line.contains("SamplerHeap[") || line.contains("SamplerIndexArray");
    if is_heap { from_heap() } else { Some(line.to_owned()) }
}
