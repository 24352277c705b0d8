//! `halfshade doctor`

use clap::Args;
use wgpu::Features;

use super::{Failure, Outcome};
use crate::diagnostic::{Result, printable};
use crate::export::video::{Codecs, Container};
use crate::formats::default_media_folder;
use crate::media::audio::device::SoundInput;
use crate::media::ffmpeg::ask;
use crate::{Frame, Gpu, Project, Renderer, Scene, SceneOptions, playback, terminal};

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
const FILMS: [(Container, &str); 3] = [
    (Container::Mp4, "MP4"),
    (Container::WebM, "WebM"),
    (Container::Mov, "MOV"),
];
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
        for adapter in Gpu::adapters(&Gpu::instance(wgpu::InstanceDescriptor::new_without_display_handle())) {
            let wgpu::AdapterInfo {
                name,
                device_type,
                backend,
                driver,
                driver_info,
                ..
            } = adapter.get_info();
            say(
                "adapter",
                format!("{name} ({device_type:?}, {backend:?}, {driver} {driver_info})"),
            );
        }
        let drawing = Gpu::new(self.adapter.as_deref()).and_then(|gpu| examine(&gpu));
        drawing.iter().for_each(|()| say("drawing", "works"));
        drawing
            .as_ref()
            .err()
            .into_iter()
            .for_each(|error| say("drawing", &error.diagnostics()[0].message));
        if cfg!(target_os = "linux") {
            let display = ["WAYLAND_DISPLAY", "DISPLAY"]
                .into_iter()
                .find_map(|name| Some((name, std::env::var(name).ok()?)));
            say(
                "display",
                display.map_or("none; all commands work but the window".into(), |(name, value)| {
                    format!("{name}={value}")
                }),
            );
        }
        let no_audio =
            "no device; the window is silent, and exports still have sound (on Linux, install PipeWire or PulseAudio)";
        say("audio", playback::describe_device().unwrap_or(no_audio.into()));
        SoundInput::all()
            .into_iter()
            .for_each(|input| say("sound input", input.name));
        ffmpeg();
        default_media_folder()
            .into_iter()
            .for_each(|folder| say("media folder", folder.display()));
        drawing.map_err(|_| Failure::Reported)
    }
}

fn say(subject: &str, finding: impl ToString) {
    terminal::result(format!(
        "{:18}{}",
        format!("{subject}:"),
        printable(&finding.to_string())
    ));
}

fn examine(gpu: &Gpu) -> Result<()> {
    let advice = if gpu.is_software() {
        "; it is software, and slow, so install your GPU's own driver"
    } else {
        ""
    };
    gpu.passed_over.iter().for_each(|cause| say("passed over", cause));
    say("in use", format!("{}{advice}", gpu.name()));
    for (feature, name, without) in FEATURES {
        say(
            name,
            if gpu.has(feature) {
                "yes".into()
            } else {
                format!("no; {without}")
            },
        );
    }
    say(
        "largest canvas",
        format!("{} pixels a side", gpu.device.limits().max_texture_dimension_2d),
    );
    let project = Project::from_source(
        "doctor.glsl",
        "void mainImage(out vec4 color, vec2 pixel) { color = pixel.xyxy; }",
    )?;
    let scene = Scene::build(gpu, project, &SceneOptions::default())?;
    say("exports take", format!("the {} path", scene.plan().path()));
    let mut renderer = Renderer::new(scene, [8, 8])?;
    renderer.draw(&Frame::default()).and_then(|()| renderer.finish())
}

/// Prints ffmpeg's version, and the encoders that each video format would use.
fn ffmpeg() {
    let (Some(banner), Some(encoder_list)) = (ask("-version"), ask("-encoders")) else {
        say("ffmpeg", format!("not found; video in and out needs it ({GET_FFMPEG})"));
        return;
    };
    // The banner starts with "ffmpeg version 5.1.9 Copyright".
    let name_and_version = banner.split(" Copyright").next().unwrap_or_default();
    say("ffmpeg", name_and_version.trim_start_matches("ffmpeg "));
    for (container, name) in FILMS {
        match Codecs::from_list(container, &encoder_list) {
            Ok(Codecs { video, audio }) => say(name, format!("yes, with {video} and {audio}")),
            Err(error) => say(name, format!("no; {}", error.diagnostics()[0].message)),
        }
    }
}
