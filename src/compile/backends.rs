//! Runs naga's writer for a graphics API, to learn without that API whether a pass would get through it.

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

    /// Of a file that holds a translation.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Vulkan => "spv",
            Self::Metal => "metal",
            Self::Dx12 => "hlsl",
        }
    }

    pub fn translate(self, module: &naga::Module, info: &ModuleInfo) -> Result<Vec<u8>, String> {
        let outcome = match self {
            Self::Vulkan => {
                let mut options = spv::Options {
                    lang_version: (1, 3),
                    ..Default::default()
                };
                // A debug build of naga would write names, which must not count in a project's digest.
                options.flags.remove(spv::WriterFlags::DEBUG);
                let words = spv::write_vec(module, info, &options, None).map_err(|cause| cause.to_string());
                words.map(|words| bytemuck::cast_slice(&words).to_vec())
            }
            Self::Metal => {
                let options = msl::Options {
                    lang_version: (2, 4),
                    ..Default::default()
                };
                let written = msl::write_string(module, info, &options, &msl::PipelineOptions::default());
                written
                    .map_err(|cause| cause.to_string())
                    .and_then(|(text, written)| first_fault(written.entry_point_names).map(|()| text.into_bytes()))
            }
            Self::Dx12 => {
                let options = hlsl::Options {
                    force_loop_bounding: false,
                    ..Default::default()
                };
                let (pipeline, mut text) = (hlsl::PipelineOptions::default(), String::new());
                let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None);
                let written = written.map_err(|cause| cause.to_string());
                written
                    .and_then(|written| first_fault(written.entry_point_names))
                    .map(|()| text.into_bytes())
            }
        };
        outcome.map_err(|cause| format!("this shader cannot be translated for {self:?}: {cause}"))
    }
}

fn first_fault<E: ToString>(entry_points: Vec<Result<String, E>>) -> Result<(), String> {
    entry_points
        .into_iter()
        .try_for_each(|entry| entry.map(drop).map_err(|cause| cause.to_string()))
}
