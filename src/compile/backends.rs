//! Translates a module for a graphics API with naga's writers. This shows whether a pass would work on that API
//! without needing the API itself.

use std::error::Error;

use naga::Module;
use naga::back::{hlsl, msl, spv};
use naga::valid::ModuleInfo;

/// A graphics API that wgpu translates shaders for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Vulkan,
    Metal,
    Dx12,
}

impl Backend {
    pub const ALL: [Self; 3] = [Self::Vulkan, Self::Metal, Self::Dx12];

    /// Returns the file extension for shaders in this API's language.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Vulkan => "spv",
            Self::Metal => "metal",
            Self::Dx12 => "hlsl",
        }
    }

    /// Returns `module` in this API's shader language: binary SPIR-V, or the text of MSL or HLSL.
    pub fn translate(self, module: &Module, info: &ModuleInfo) -> Result<Vec<u8>, String> {
        let translation = match self {
            Self::Vulkan => write_spirv(module, info),
            Self::Metal => write_msl(module, info),
            Self::Dx12 => write_hlsl(module, info),
        };
        translation.map_err(|cause| format!("this shader cannot be translated for {self:?}: {cause}"))
    }
}

fn write_spirv(module: &Module, info: &ModuleInfo) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut options = spv::Options {
        lang_version: (1, 3),
        ..Default::default()
    };
    // A debug build of naga would write the names of variables, which must not affect a project's digest.
    options.flags.remove(spv::WriterFlags::DEBUG);
    let words = spv::write_vec(module, info, &options, None)?;
    Ok(bytemuck::cast_slice(&words).to_vec())
}

fn write_msl(module: &Module, info: &ModuleInfo) -> Result<Vec<u8>, Box<dyn Error>> {
    let options = msl::Options {
        lang_version: (2, 4),
        ..Default::default()
    };
    let (text, translation) = msl::write_string(module, info, &options, &msl::PipelineOptions::default())?;
    // The writer reports the errors of each entry point separately.
    for entry_point in translation.entry_point_names {
        entry_point?;
    }
    Ok(text.into_bytes())
}

fn write_hlsl(module: &Module, info: &ModuleInfo) -> Result<Vec<u8>, Box<dyn Error>> {
    let options = hlsl::Options {
        force_loop_bounding: false,
        ..Default::default()
    };
    let pipeline_options = hlsl::PipelineOptions::default();
    let mut text = String::new();
    let reflection = hlsl::Writer::new(&mut text, &options, &pipeline_options).write(module, info, None)?;
    // The writer reports the errors of each entry point separately.
    for entry_point in reflection.entry_point_names {
        entry_point?;
    }
    Ok(text.into_bytes())
}
