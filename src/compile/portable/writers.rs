//! Writes a complete shader for WebGPU, Vulkan, Metal or DirectX, with simple binding slots that an engine can use.

use naga::back::{hlsl, msl, spv, wgsl};
use naga::{Module, ResourceBinding, TypeInner};

use super::entry_points::{FRAGMENT_ENTRY, VERTEX_ENTRY};
use super::link::CompleteShader;
use crate::plan::Binding;

/// What is bound at a binding. A texture or a sampler has the number of its channel.
#[derive(Clone, Copy)]
enum Slot {
    Uniforms,
    Texture(u8),
    Sampler(u8),
}

/// Returns the binding number of a channel's texture in a standalone shader. The channel's sampler has the next number,
/// and the uniforms have 0.
pub fn texture_binding(channel: usize) -> u32 {
    1 + 2 * channel as u32
}

/// Moves the channels down to the binding numbers of a standalone shader. This closes the gap after the uniforms, where
/// halfshade's own renderer has further bindings.
pub fn renumber_bindings(module: &mut Module) {
    let first_channel = Binding::channel_number(0);
    for (_, global) in module.global_variables.iter_mut() {
        if let Some(bound) = &mut global.binding
            && bound.binding >= first_channel
        {
            bound.binding -= first_channel - texture_binding(0);
        }
    }
}

/// Returns each binding of a module whose bindings have been renumbered, with what is bound there.
fn slots(module: &Module) -> impl Iterator<Item = (ResourceBinding, Slot)> {
    module.global_variables.iter().filter_map(|(_, global)| {
        let bound = global.binding?;
        let channel = (bound.binding.saturating_sub(texture_binding(0)) / 2) as u8;
        let slot = match module.types[global.ty].inner {
            TypeInner::Image { .. } => Slot::Texture(channel),
            TypeInner::Sampler { .. } => Slot::Sampler(channel),
            _ => Slot::Uniforms,
        };
        Some((bound, slot))
    })
}

/// Names each sampler after its channel, such as `iChannel0Sampler`. A sampler that came from GLSL has no name of its
/// own.
pub fn name_samplers(module: &mut Module) {
    let slots: Vec<_> = slots(module).collect();
    for (_, global) in module.global_variables.iter_mut() {
        if let Some((_, Slot::Sampler(channel))) = slots.iter().find(|(bound, _)| Some(*bound) == global.binding) {
            global.name = Some(format!("iChannel{channel}Sampler"));
        }
    }
}

pub fn write_wgsl(shader: &CompleteShader) -> Result<String, String> {
    wgsl::write_string(&shader.module, &shader.info, wgsl::WriterFlags::empty()).map_err(|cause| cause.to_string())
}

/// Writes a shader as the bytes of a little-endian SPIR-V file, with debug names.
pub fn write_spirv(shader: &CompleteShader) -> Result<Vec<u8>, String> {
    let options = spv::Options {
        flags: spv::WriterFlags::DEBUG,
        force_loop_bounding: false,
        ..Default::default()
    };
    let words = spv::write_vec(&shader.module, &shader.info, &options, None).map_err(|cause| cause.to_string())?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

/// Writes a shader in Metal Shading Language 2.4. The uniforms are buffer 0, and channel N is texture N and sampler N.
pub fn write_metal(shader: &CompleteShader) -> Result<String, String> {
    let CompleteShader { module, info } = shader;
    let bind_target = |slot| match slot {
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
    let resources = msl::EntryPointResources {
        resources: slots(module).map(|(bound, slot)| (bound, bind_target(slot))).collect(),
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

    let (text, reflection) = msl::write_string(module, info, &options, &msl::PipelineOptions::default())
        .map_err(|cause| cause.to_string())?;
    for entry_point in reflection.entry_point_names {
        entry_point.map_err(|cause| cause.to_string())?;
    }
    Ok(text)
}

/// Writes a shader as HLSL. The uniforms are in register b0, and channel N is in registers tN and sN.
pub fn write_hlsl(shader: &CompleteShader) -> Result<String, String> {
    let CompleteShader { module, info } = shader;
    let bind_target = |slot| match slot {
        Slot::Uniforms => hlsl::BindTarget::default(),
        Slot::Texture(channel) | Slot::Sampler(channel) => hlsl::BindTarget {
            register: channel.into(),
            ..Default::default()
        },
    };
    let options = hlsl::Options {
        binding_map: slots(module).map(|(bound, slot)| (bound, bind_target(slot))).collect(),
        force_loop_bounding: false,
        ..Default::default()
    };

    let pipeline = hlsl::PipelineOptions::default();
    let mut text = String::new();
    let reflection = hlsl::Writer::new(&mut text, &options, &pipeline)
        .write(module, info, None)
        .map_err(|cause| cause.to_string())?;
    for entry_point in reflection.entry_point_names {
        entry_point.map_err(|cause| cause.to_string())?;
    }
    Ok(text
        .lines()
        .filter_map(without_sampler_heap)
        .map(|line| line + "\n")
        .collect())
}

/// Rewrites one line of naga's HLSL so that it does not use a sampler heap, which wgpu needs but other engines do not
/// expect.
///
/// A sampler that is taken from the heap is declared in a register instead. A declaration of the heap itself gives
/// None, and any other line is returned unchanged.
fn without_sampler_heap(line: &str) -> Option<String> {
    if !line.contains("SamplerHeap[") && !line.contains("SamplerIndexArray") {
        return Some(line.to_owned());
    }
    let declaration = line.strip_prefix("static const SamplerState ")?;
    let (name, heap_index) = declaration.split_once(" = nagaSamplerHeap[")?;
    let (_, index_and_end) = heap_index.split_once('[')?;
    let register = index_and_end.strip_suffix("]];")?;
    Some(format!("SamplerState {name} : register(s{register});"))
}
