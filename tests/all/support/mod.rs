//! Shared test helpers: a temporary folder to run the real binary in, and rendering through the library.

mod shared_compiler;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use halfshade::{Gpu, LoadOptions, Pixels, Project, Renderer, Scene, SceneOptions, Timeline};
use image::RgbImage;

pub const GREEN: [u8; 3] = [0, 255, 0];

/// The environment variable that lists the faults to inject.
pub const FAULTS_VARIABLE: &str = "HALFSHADE_PRETEND";

/// The GPU that all tests share. If there is no adapter, tests fail instead of being skipped.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new(None).expect("the tests need a GPU adapter"));

/// A temporary folder to run the binary in. It is deleted when the test ends.
pub struct Folder {
    directory: tempfile::TempDir,
    /// The user's data folder for every process that runs here. It lies outside, so that listings do not show it.
    user_data: tempfile::TempDir,
    uses_shared_compiler: bool,
}

/// The exit status and output of a finished process.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self {
            directory: tempfile::tempdir().unwrap(),
            user_data: tempfile::tempdir().unwrap(),
            uses_shared_compiler: true,
        }
    }

    /// Returns a folder in which the binary starts its own GLSL compiler processes, for a test of those processes.
    pub fn with_own_compiler() -> Self {
        Self {
            uses_shared_compiler: false,
            ..Self::new()
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Returns a path in halfshade's data folder, which holds the history and unsaved text.
    pub fn data_path(&self, name: &str) -> PathBuf {
        self.user_data.path().join("halfshade").join(name)
    }

    /// Returns the user's cache folder for the windows that are opened here.
    pub fn cache_home(&self) -> PathBuf {
        self.user_data.path().join("cache")
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Returns the sorted names of the entries in a subfolder.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn image(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// Returns a command that runs the binary here, with no display, no D-Bus session and none of the user's media.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_halfshade"));
        command
            .current_dir(self.directory.path())
            .env("XDG_DATA_HOME", self.user_data.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        let missing_bus = format!("unix:path={}", self.path("no-bus").display());
        command.env("DBUS_SESSION_BUS_ADDRESS", missing_bus);
        if self.uses_shared_compiler {
            command.env(shared_compiler::VARIABLE, &*shared_compiler::ADDRESS);
        }
        command
    }

    /// Writes an executable `ffmpeg` into the folder that runs the shell `script`, in which `ffmpeg` is the real one. A
    /// request for the list of encoders goes to the real ffmpeg, whose output is piped through `list_filter`.
    #[cfg(unix)]
    pub fn mock_ffmpeg(&self, script: &str, list_filter: &str) {
        let path = std::env::var("PATH").unwrap();
        let listing = format!("case \"$*\" in *-encoders) ffmpeg -encoders | {list_filter}; exit;; esac");
        // A child process writes the script. If this process had it open while another test forked, running it would
        // fail with ETXTBSY.
        let write = "printf '#!/bin/sh\\n%s\\n' \"$0\" > ffmpeg; chmod +x ffmpeg";
        let text = format!("PATH='{path}'\n{listing}\n{script}");
        Run::of(
            Command::new("sh")
                .args(["-c", write, &text])
                .current_dir(self.directory.path()),
        )
        .succeeded();
    }

    /// Runs the binary with injected GPU faults. `faults` is a comma-separated list for [`FAULTS_VARIABLE`].
    pub fn run_with_faults(&self, faults: &str, arguments: &str) -> Run {
        Run::of(
            self.command()
                .env(FAULTS_VARIABLE, faults)
                .args(arguments.split_whitespace()),
        )
    }

    /// Runs the binary with arguments that are split at spaces.
    pub fn run(&self, arguments: &str) -> Run {
        Run::of(self.command().args(arguments.split_whitespace()))
    }

    /// Runs `halfshade render` and returns the image, which is 16x16 unless `arguments` give a size.
    #[track_caller]
    pub fn render(&self, arguments: &str) -> RgbImage {
        let size = if arguments.contains("--size") {
            ""
        } else {
            "--size 16x16"
        };
        self.run(&format!("render {arguments} {size} -o rendered.png"))
            .succeeded();
        self.image("rendered.png")
    }
}

impl Run {
    /// Runs `command` to completion.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Asserts that the process exited with status 0.
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Asserts that the process exited with `status`, printed `cause` to stderr, and did not panic.
    #[track_caller]
    pub fn failed(self, status: i32, cause: &str) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(self.stderr.contains(cause), "expected {cause:?} in:\n{}", self.stderr);
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        self
    }
}

/// Returns a GLSL shader whose `mainImage` has this body, on one line. `O` is the output colour and `P` the pixel.
pub fn glsl(body: &str) -> String {
    format!("void mainImage(out vec4 O, in vec2 P) {{ {body} }}\n")
}

/// Returns a WGSL shader whose `mainImage` has this body, on one line. `P` is the pixel; the body returns the colour.
pub fn wgsl(body: &str) -> String {
    format!("fn mainImage(P: vec2f) -> vec4f {{ {body} }}\n")
}

/// Asserts that every pixel of `image` has this colour.
#[track_caller]
pub fn assert_flat(image: &RgbImage, color: [u8; 3], what: &str) {
    let wrong = image.enumerate_pixels().find(|(.., pixel)| pixel.0 != color);
    assert!(
        wrong.is_none(),
        "{what}: expected {color:?} everywhere, and found {wrong:?}"
    );
}

/// Returns the absolute path of a file in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Renders shader source at `time`, and returns the unclamped pixels, bottom row first.
pub fn floats(file_name: &str, source: &str, size: [u32; 2], time: f64) -> Vec<[f32; 4]> {
    project_floats(
        Project::from_source(file_name, source).unwrap_or_else(|error| panic!("{error}")),
        size,
        time,
    )
}

/// Renders a shader file or a `gallery:NAME` at `time`, and returns the unclamped pixels, bottom row first.
pub fn shader_floats(shader: impl AsRef<Path>, size: [u32; 2], time: f64) -> Vec<[f32; 4]> {
    project_floats(
        Project::load(shader, &LoadOptions::default()).unwrap_or_else(|error| panic!("{error}")),
        size,
        time,
    )
}

fn project_floats(project: Project, size: [u32; 2], time: f64) -> Vec<[f32; 4]> {
    let draw = || {
        let scene = Scene::build(
            &GPU,
            project,
            &SceneOptions {
                float_image: true,
                ..SceneOptions::default()
            },
        )?;
        let mut renderer = Renderer::new(scene, size)?;
        let timeline = Timeline::default();
        renderer.play_to(&timeline, timeline.number_at(time))?;
        renderer.picture()
    };
    let Pixels::Floats(values) = draw().unwrap_or_else(|error| panic!("{error}")).pixels else {
        panic!("not floats")
    };
    values
        .as_chunks()
        .0
        .chunks(size[0] as usize)
        .rev()
        .flatten()
        .copied()
        .collect()
}
