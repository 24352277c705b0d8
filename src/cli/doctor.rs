//! `halfshade doctor`

use clap::Args;
use wgpu::Features;

use super::{Failure, Outcome};
use crate::diagnostic::{Result, printable};
use crate::export::video::{Codecs, Container};
use crate::formats::default_media_folder;
use crate::media::audio::device::AudioInput;
use crate::media::ffmpeg::query_info;
use crate::{Frame, Gpu, Project, Renderer, Scene, SceneOptions, playback, terminal, viewer};

/// Each feature, and what is lost without it.
const FEATURES: [(Features, &str, &str); 4] = [
    (
        Features::FLOAT32_FILTERABLE,
        "float filtering",
        "buffers can be read only with the Nearest filters",
    ),
    (
        Features::SUBGROUP,
        "quad operations",
        "passes with derivatives cannot take the compute path",
    ),
    (
        Features::TIMESTAMP_QUERY,
        "timestamps",
        "the studio cannot time passes apart",
    ),
    (
        Features::PIPELINE_CACHE,
        "pipeline cache",
        "only the driver's own cache is used",
    ),
];
const VIDEO_FORMATS: [(Container, &str); 3] = [
    (Container::Mp4, "MP4"),
    (Container::WebM, "WebM"),
    (Container::Mov, "MOV"),
];
const NO_AUDIO: &str =
    "no device; the window is silent, and exports still have sound (on Linux, install PipeWire or PulseAudio)";
const GET_FFMPEG: &str = if cfg!(target_os = "macos") {
    "brew install ffmpeg"
} else if cfg!(windows) {
    "winget install ffmpeg"
} else {
    "Debian and Ubuntu: apt install ffmpeg"
};

#[derive(Args)]
pub struct Doctor {
    /// Part of the name of the GPU to examine [default: the fastest]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
}

impl Doctor {
    /// Fails only if nothing can be drawn.
    pub(super) fn run(self) -> Outcome {
        say("halfshade", env!("CARGO_PKG_VERSION"));
        list_adapters();
        let drawing = Gpu::new(self.adapter.as_deref()).and_then(|gpu| examine_gpu(&gpu));
        match &drawing {
            Ok(()) => say("drawing", "works"),
            Err(error) => say("drawing", &error.diagnostics()[0].message),
        }
        if cfg!(target_os = "linux") {
            say("display", describe_display());
        }
        if drawing.is_ok() {
            match viewer::describe_presentation(self.adapter.as_deref()) {
                Ok(presentation) => say("window", presentation),
                Err(error) => say("window", format!("no; {}", error.diagnostics()[0].message)),
            }
        }
        say("audio", playback::describe_device().unwrap_or(NO_AUDIO.into()));
        for input in AudioInput::all() {
            say("sound input", input.name);
        }
        examine_ffmpeg();
        if let Some(folder) = default_media_folder() {
            say("media folder", folder.display());
        }
        drawing.map_err(|_| Failure::Reported)
    }
}

fn list_adapters() {
    let instance = Gpu::instance(wgpu::InstanceDescriptor::new_without_display_handle());
    for adapter in Gpu::adapters(&instance) {
        let info = adapter.get_info();
        let kind = format!("{:?}, {:?}", info.device_type, info.backend);
        say(
            "adapter",
            format!("{} ({kind}, {} {})", info.name, info.driver, info.driver_info),
        );
    }
}

fn describe_display() -> String {
    for variable in ["WAYLAND_DISPLAY", "DISPLAY"] {
        if let Ok(value) = std::env::var(variable) {
            return format!("{variable}={value}");
        }
    }
    "none; all commands work but the window".into()
}

fn say(subject: &str, finding: impl ToString) {
    terminal::print_result(format!(
        "{:18}{}",
        format!("{subject}:"),
        printable(&finding.to_string())
    ));
}

fn examine_gpu(gpu: &Gpu) -> Result<()> {
    for cause in gpu.rejected_adapters.iter() {
        say("passed over", cause);
    }
    let mut in_use = gpu.name();
    if gpu.is_software() {
        in_use += "; it is software, and slow, so install your GPU's own driver";
    }
    say("in use", in_use);
    for (feature, name, without) in FEATURES {
        if gpu.has(feature) {
            say(name, "yes");
        } else {
            say(name, format!("no; {without}"));
        }
    }
    let largest_side = gpu.caps.limits.max_texture_dimension_2d;
    say("largest canvas", format!("{largest_side} pixels a side"));

    let project = Project::from_source(
        "doctor.glsl",
        "void mainImage(out vec4 color, vec2 pixel) { color = pixel.xyxy; }",
    )?;
    let scene = Scene::build(gpu, project, &SceneOptions::default())?;
    say("shaders take", format!("the {} path", scene.plan().draw_path_name()));
    let mut renderer = Renderer::new(scene, [8, 8])?;
    renderer.draw(&Frame::default()).and_then(|()| renderer.finish())
}

/// Prints ffmpeg's version, and the encoders that each video format would use.
fn examine_ffmpeg() {
    let (Some(banner), Some(encoder_list)) = (query_info("-version"), query_info("-encoders")) else {
        say("ffmpeg", format!("not found; video in and out needs it ({GET_FFMPEG})"));
        return;
    };
    // The banner starts with "ffmpeg version 5.1.9 Copyright".
    let name_and_version = banner.split(" Copyright").next().unwrap_or_default();
    say("ffmpeg", name_and_version.trim_start_matches("ffmpeg "));
    for (container, name) in VIDEO_FORMATS {
        match Codecs::from_list(container, &encoder_list) {
            Ok(Codecs { video, audio }) => say(name, format!("yes, with {video} and {audio}")),
            Err(error) => say(name, format!("no; {}", error.diagnostics()[0].message)),
        }
    }
}
