//! `halfshade doctor` reports the machine's GPUs, display, audio devices and ffmpeg, and says what to install.
//!
//! Start at [`Doctor::run`]. `gpu_rows` describes the GPUs, and `self_test` is `doctor --self-test`, which prints
//! another report with the same rows in it.

mod gpu_rows;
mod self_test;

use clap::Args;

use self::gpu_rows::{Row, describe_adapters, describe_gpu};
use self::self_test::SelfTest;
use super::error::{CommandError, CommandResult};
use super::options::AdapterArguments;
use crate::diagnostic::{Result, printable};
use crate::export::video::{Codecs, Container};
use crate::formats::default_media_folder;
use crate::media::audio::device::AudioInput;
use crate::media::ffmpeg::query_info;
use crate::{Frame, Gpu, Project, Renderer, Scene, SceneOptions, playback, terminal, viewer};

const VIDEO_FORMATS: [(Container, &str); 3] = [
    (Container::Mp4, "MP4"),
    (Container::WebM, "WebM"),
    (Container::Mov, "MOV"),
];
const NO_AUDIO: &str =
    "no device; the window is silent, and exports still have audio (on Linux, install PipeWire or PulseAudio)";
const INSTALL_FFMPEG: &str = if cfg!(target_os = "macos") {
    "brew install ffmpeg"
} else if cfg!(windows) {
    "winget install ffmpeg"
} else {
    "Debian and Ubuntu: apt install ffmpeg"
};

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    self_test: SelfTest,
    #[command(flatten)]
    gpu: AdapterArguments,
}

impl Doctor {
    /// Prints the whole report. The command fails only if the GPU cannot render a test shader.
    pub(super) fn run(self) -> CommandResult {
        if self.self_test.is_requested {
            return self.self_test.run(self.gpu.adapter.as_deref());
        }
        print_row("halfshade", env!("CARGO_PKG_VERSION"));
        print_rows(describe_adapters());
        let render_test = Gpu::new(self.gpu.adapter.as_deref()).and_then(|gpu| report_gpu(&gpu));
        match &render_test {
            Ok(()) => print_row("drawing", "works"),
            Err(error) => print_row("drawing", &error.diagnostics()[0].message),
        }
        if cfg!(target_os = "linux") {
            print_row("display", describe_display());
        }
        if render_test.is_ok() {
            match viewer::describe_presentation(self.gpu.adapter.as_deref()) {
                Ok(presentation) => print_row("window", presentation),
                Err(error) => print_row("window", format!("no; {}", error.diagnostics()[0].message)),
            }
        }
        print_row("audio", playback::describe_device().unwrap_or(NO_AUDIO.into()));
        for input in AudioInput::all() {
            print_row("sound input", input.name);
        }
        report_ffmpeg();
        if let Some(folder) = default_media_folder() {
            print_row("media folder", folder.display());
        }
        render_test.map_err(|_| CommandError::AlreadyReported)
    }
}

/// Returns the environment variable that names the Wayland or X11 display, with its value, or says that there is none.
fn describe_display() -> String {
    for variable in ["WAYLAND_DISPLAY", "DISPLAY"] {
        if let Ok(value) = std::env::var(variable) {
            return format!("{variable}={value}");
        }
    }
    "none; everything except the window works".into()
}

/// Prints one row of the report: a label, and a value in an aligned second column.
fn print_row(label: &str, value: impl ToString) {
    let label = format!("{label}:");
    terminal::print_result(format!("{label:18}{}", printable(&value.to_string())));
}

fn print_rows(rows: Vec<Row>) {
    for row in rows {
        print_row(&row.label, row.value);
    }
}

/// Prints the name, the optional features and the size limit of `gpu`. Then renders a small test shader on it, and
/// returns any error from that.
fn report_gpu(gpu: &Gpu) -> Result<()> {
    print_rows(describe_gpu(gpu));
    let project = Project::from_source(
        "doctor.glsl",
        "void mainImage(out vec4 color, vec2 pixel) { color = pixel.xyxy; }",
    )?;
    let scene = Scene::build(gpu, project, &SceneOptions::default())?;
    print_row("shaders use", format!("the {} path", scene.plan().draw_path_name()));
    let mut renderer = Renderer::new(scene, [8, 8])?;
    renderer.draw(&Frame::default())?;
    renderer.finish()
}

/// Prints ffmpeg's version, and the encoders that each video format would use.
fn report_ffmpeg() {
    let (Some(banner), Some(encoder_list)) = (query_info("-version"), query_info("-encoders")) else {
        print_row(
            "ffmpeg",
            format!("not found; reading and writing video needs it ({INSTALL_FFMPEG})"),
        );
        return;
    };
    // The banner starts with "ffmpeg version 5.1.9 Copyright".
    let name_and_version = banner.split(" Copyright").next().unwrap_or_default();
    print_row("ffmpeg", name_and_version.trim_start_matches("ffmpeg "));
    for (container, name) in VIDEO_FORMATS {
        match Codecs::from_list(container, &encoder_list) {
            Ok(Codecs { video, audio }) => print_row(name, format!("yes, with {video} and {audio}")),
            Err(error) => print_row(name, format!("no; {}", error.diagnostics()[0].message)),
        }
    }
}
