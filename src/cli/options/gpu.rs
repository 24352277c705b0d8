//! The options that select a GPU and control how a shader is compiled for it.

use std::path::PathBuf;

use clap::Args;

use crate::cli::help::heading;
use crate::diagnostic::Result;
use crate::{DrawPath, Gpu, SceneOptions, Sensor, Shading, terminal};

#[derive(Args)]
#[command(next_help_heading = heading::GPU)]
pub struct AdapterArguments {
    /// Use the GPU whose name contains NAME. `halfshade doctor` lists the names [default: the fastest GPU]
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
}

impl AdapterArguments {
    /// Opens the GPU that `--adapter` selects, and prints a note for each faster adapter that did not work.
    pub fn open_gpu(&self) -> Result<Gpu> {
        let gpu = Gpu::new(self.adapter.as_deref())?;
        terminal::note_rejected_adapters(&gpu);
        Ok(gpu)
    }
}

#[derive(Args)]
#[command(next_help_heading = heading::GPU)]
pub struct CompileArguments {
    /// Whether to run passes as fragment shaders or as compute shaders
    #[arg(long, value_enum, default_value_t)]
    path: DrawPath,
    /// The most loop iterations that one pixel may run. Beyond this, the frame fails with an infinite loop error
    #[arg(long, value_name = "ITERATIONS", default_value_t = SceneOptions::DEFAULT_LOOP_BUDGET)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(SceneOptions::MAX_LOOP_BUDGET)))]
    loop_budget: u32,
    /// Let the shader use the microphone or the camera (webcam). Without this, the shader gets a placeholder
    #[arg(long, value_enum, value_name = "DEVICE", value_delimiter = ',', help_heading = heading::SHADER_INPUTS)]
    allow: Vec<Sensor>,
    /// Write the generated source, SPIR-V, Metal and HLSL of each pass to this folder
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
}

impl CompileArguments {
    /// Returns the options for building a scene, with the pipeline cache in the user's cache folder.
    pub fn scene_options(&self) -> SceneOptions {
        SceneOptions {
            path: self.path,
            loop_budget: self.loop_budget,
            allowed: self.allow.clone(),
            cache_folder: crate::user_folders::cache().map(|cache| cache.join("pipelines")),
            dump_folder: self.dump.clone(),
            ..SceneOptions::default()
        }
    }
}

#[derive(Args)]
pub struct ShadingArguments {
    /// Which pixels run the shader. With adaptive, --samples also goes only to the pixels that need it
    #[arg(long, value_enum, default_value_t, help_heading = heading::SAMPLING)]
    shading: Shading,
}

impl ShadingArguments {
    /// Returns the options of `compiling`, with this kind of shading.
    pub fn scene_options(&self, compiling: &CompileArguments) -> SceneOptions {
        SceneOptions {
            shading: self.shading,
            ..compiling.scene_options()
        }
    }
}
