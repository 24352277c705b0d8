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
    pub fn translate(self, module: &naga::Module, info: &ModuleInfo) -> Result<(), String> {
        let outcome = match self {
            Self::Vulkan => {
                let options = spv::Options { lang_version: (1, 3), ..Default::default() };
                spv::write_vec(module, info, &options, None).map(drop).map_err(|cause| cause.to_string())
            }
            Self::Metal => {
                let options = msl::Options { lang_version: (2, 4), ..Default::default() };
                let written = msl::write_string(module, info, &options, &msl::PipelineOptions::default());
                written
                    .map_err(|cause| cause.to_string())
                    .and_then(|(_, written)| first_fault(written.entry_point_names))
            }
            Self::Dx12 => {
                let (options, pipeline) = (hlsl::Options::default(), hlsl::PipelineOptions::default());
                let written = hlsl::Writer::new(String::new(), &options, &pipeline).write(module, info, None);
                written.map_err(|cause| cause.to_string()).and_then(|written| first_fault(written.entry_point_names))
            }
        };
        outcome.map_err(|cause| format!("this shader cannot be translated for {self:?}: {cause}"))
    }
}

fn first_fault<E: ToString>(entry_points: Vec<Result<String, E>>) -> Result<(), String> {
    entry_points.into_iter().try_for_each(|entry| entry.map(drop).map_err(|cause| cause.to_string()))
}
