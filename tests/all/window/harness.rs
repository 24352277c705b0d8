//! Opens the viewer's window and drives it with real input events. Every `wait` method polls until a long timeout.

use std::fs::File;
use std::process::Command;
use std::time::{Duration, Instant};

use image::RgbImage;

use super::display::{Display, Process, WITHOUT_GLX};
use crate::support::{FAULTS_VARIABLE, Folder, Run, glsl};

pub use crate::support::GREEN;
pub const RED: [u8; 3] = [255, 0, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const BLACK: [u8; 3] = [0; 3];

/// On a software driver, each shader would get a device of its own. With this fault, it shares the window's device and
/// pipelines its frames, as it does on every real GPU.
pub const AS_A_REAL_GPU: &str = "one-device";

const TIMEOUT: Duration = Duration::from_secs(90);
/// The background colour of the error strip.
pub const ERROR_STRIP_COLOR: [u8; 3] = [46, 16, 20];

/// Calls `check` until it returns a value. Returns `None` after [`TIMEOUT`].
pub fn poll<T>(mut check: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < TIMEOUT {
        if let Some(found) = check() {
            return Some(found);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    None
}

/// Sleeps long enough for something that must not happen to show up. Never use it to wait for something that must
/// happen, because a busy machine would then fail the test.
pub fn wait_grace_period() {
    std::thread::sleep(Duration::from_millis(600));
}

/// Returns a shader that fills the canvas with one colour.
pub fn flat_shader([red, green, blue]: [u8; 3]) -> String {
    glsl(&format!("O = vec4({red}, {green}, {blue}, 255) / 255.;"))
}

/// Returns a shader that encodes GLSL expressions as coloured columns, for [`Viewer::wait_for_numbers`]. Each value is
/// truncated to a signed 24-bit integer.
pub fn numbers_shader(expressions: &[&str]) -> String {
    let values: Vec<_> = expressions
        .iter()
        .map(|expression| format!("int({expression})"))
        .collect();
    let count = values.len();
    let values = values.join(", ");
    glsl(&format!(
        "int n = int[]({values})[int(P.x / iResolution.x * {count}.)] + 0x800000; \
         O = vec4(n >> 16, n >> 8 & 255, n & 255, 255) / 255.;"
    ))
}

/// A running viewer, with the X server that shows its window.
pub struct Viewer<'a> {
    process: Process,
    pub display: Display,
    pub window: u32,
    pub folder: &'a Folder,
    /// Holds the viewer's stdout and stderr, outside the folder that the test changes.
    logs: Folder,
}

impl<'a> Viewer<'a> {
    /// Runs `halfshade ARGUMENTS` in `folder`, and waits until its window has the focus.
    pub fn open(folder: &'a Folder, arguments: &str) -> Self {
        Self::open_with(folder, arguments, |command| command)
    }

    /// Opens the window as [`Self::open`] does, after `adjust` has modified the command.
    pub fn open_with(folder: &'a Folder, arguments: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        Self::open_on_server(folder, WITHOUT_GLX, arguments, adjust)
    }

    /// Opens the window on an X server that is started with `server_arguments`.
    pub fn open_on_server(
        folder: &'a Folder,
        server_arguments: &[&str],
        arguments: &str,
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Self {
        let logs = Folder::new();
        let display = Display::start_with(&logs.path(""), server_arguments);
        let mut command = folder.command();
        command
            .args(arguments.split_whitespace())
            .env("DISPLAY", &display.name)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env("XDG_CACHE_HOME", folder.cache_home())
            .env(FAULTS_VARIABLE, AS_A_REAL_GPU);
        // Thumbnails stay out of the user's cache, but Mesa keeps its own there, which spares the tests many compiles.
        if let Some(user) = directories::BaseDirs::new()
            && std::env::var_os("MESA_SHADER_CACHE_DIR").is_none()
        {
            command.env("MESA_SHADER_CACHE_DIR", user.cache_dir());
        }
        command
            .stdout(File::create(logs.path("stdout")).unwrap())
            .stderr(File::create(logs.path("stderr")).unwrap());
        let process = Process(adjust(&mut command).spawn().unwrap());
        let mut viewer = Self {
            process,
            display,
            window: 0,
            folder,
            logs,
        };
        viewer.window = viewer.wait("the window", || viewer.display.windows().first().copied());
        viewer.wait_until("the focus", || viewer.display.focus() == viewer.window);
        viewer.wait_for_title(" - halfshade");
        viewer
    }

    /// Opens the window with exactly these injected faults. Add [`AS_A_REAL_GPU`] to them if the test needs it.
    pub fn with_faults(folder: &'a Folder, faults: &str, arguments: &str) -> Self {
        Self::open_with(folder, arguments, |command| command.env(FAULTS_VARIABLE, faults))
    }

    /// Opens `a.glsl` in a window of 240x135 that the canvas follows. The overlay shrinks with it.
    pub fn open_small(folder: &'a Folder, options: &str) -> Self {
        Self::open_at_scale(folder, &format!("a.glsl --fps 20 {options}"), 0.25)
    }

    /// Opens the window on a display with this scale factor.
    pub fn open_at_scale(folder: &'a Folder, arguments: &str, scale: f64) -> Self {
        Self::open_with(folder, arguments, |command| {
            command.env("WINIT_X11_SCALE_FACTOR", scale.to_string())
        })
    }

    #[track_caller]
    pub fn wait<T>(&self, what: &str, check: impl FnMut() -> Option<T>) -> T {
        let Some(found) = poll(check) else {
            let center = self.display.pixels(self.window).map(|pixels| center(&pixels));
            panic!(
                "timed out waiting for {what}\ntitle: {}\ncentre: {center:?}\n{}",
                self.title(),
                self.abridged_stderr()
            );
        };
        found
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut condition: impl FnMut() -> bool) {
        self.wait(what, || condition().then_some(()));
    }

    #[track_caller]
    pub fn wait_for_pixels(&self, what: &str, condition: impl Fn(&RgbImage) -> bool) -> RgbImage {
        self.wait(what, || self.display.pixels(self.window).filter(&condition))
    }

    /// Waits for this colour at the centre of the window, which the hint and the error strip do not cover.
    #[track_caller]
    pub fn wait_for_color(&self, color: [u8; 3]) {
        self.wait_for_pixels(&format!("the colour {color:?}"), |pixels| center(pixels) == color);
    }

    #[track_caller]
    pub fn wait_for_title(&self, part: &str) -> String {
        self.wait(&format!("{part:?} in the title"), || {
            let title = self.title();
            title.contains(part).then_some(title)
        })
    }

    /// Waits until stderr contains `part`, and both the title and the error strip show an error.
    #[track_caller]
    pub fn wait_for_error(&self, part: &str) {
        self.wait_for_notice(part);
        self.wait_for_title(" - error");
        self.wait_for_pixels("the error strip", has_error_strip);
    }

    /// Waits until stderr contains `part`.
    #[track_caller]
    pub fn wait_for_notice(&self, part: &str) {
        self.wait_until(&format!("{part:?} in the terminal"), || self.stderr().contains(part));
    }

    #[track_caller]
    pub fn wait_for_no_error(&self) {
        self.wait_until("a title with no error", || !self.title().contains(" - error"));
        self.wait_for_pixels("the error strip to go", |pixels| !has_error_strip(pixels));
    }

    /// Waits until the values that a [`numbers_shader`] shows satisfy `condition`, and returns them.
    #[track_caller]
    pub fn wait_for_numbers<const N: usize>(&self, condition: impl Fn([i32; N]) -> bool) -> [i32; N] {
        let mut seen = None;
        let found = poll(|| {
            seen = self
                .display
                .pixels(self.window)
                .and_then(|pixels| decode_numbers(&pixels));
            seen.filter(|&numbers| condition(numbers))
        });
        let Some(found) = found else {
            panic!("the numbers stayed at {seen:?}\n{}\n{}", self.title(), self.stderr())
        };
        found
    }

    #[track_caller]
    pub fn expect_numbers<const N: usize>(&self, expected: [i32; N]) {
        self.wait_for_numbers(|numbers| numbers == expected);
    }

    #[track_caller]
    pub fn numbers<const N: usize>(&self) -> [i32; N] {
        self.wait_for_numbers(|_| true)
    }

    pub fn title(&self) -> String {
        self.display.title(self.window)
    }

    pub fn stderr(&self) -> String {
        self.logs.read("stderr")
    }

    /// Returns stderr without the long widget traces, except for the last one.
    fn abridged_stderr(&self) -> String {
        let all = self.stderr();
        let (widgets, rest): (Vec<_>, Vec<_>) = all.lines().partition(|line| line.starts_with("TRACE"));
        rest.into_iter()
            .chain(widgets.last().copied())
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Runs xdotool commands, with `WINDOW` replaced by the id of this window.
    pub fn xdotool(&self, commands: &str) {
        self.display
            .xdotool(&commands.replace("WINDOW", &self.window.to_string()));
    }

    /// Presses keys one after another, such as "ctrl+s F1".
    pub fn press(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    /// Moves the pointer to a position in pixels from the window's top left corner.
    pub fn point_at(&self, x: i32, y: i32) {
        self.xdotool(&format!("mousemove --window WINDOW -- {x} {y}"));
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.xdotool(&format!("windowmove WINDOW 20 40 windowsize WINDOW {width} {height}"));
    }

    /// Pauses playback, and returns the time that the title shows, in seconds.
    #[track_caller]
    pub fn pause(&self) -> f64 {
        self.press("ctrl+p");
        self.wait_for_title("paused at ")
            .split(' ')
            .find_map(|word| word.parse().ok())
            .unwrap()
    }

    /// Presses `keys`, and returns the path that is printed.
    #[track_caller]
    pub fn capture_path(&self, keys: &str) -> String {
        let before = self.logs.read("stdout").len();
        self.press(keys);
        self.wait("a capture", || {
            Some(self.logs.read("stdout")[before..].strip_suffix('\n')?.to_owned())
        })
    }

    /// Presses `keys`, and returns the path that is printed and the image at that path.
    #[track_caller]
    pub fn capture(&self, keys: &str) -> (String, RgbImage) {
        let path = self.capture_path(keys);
        let image = self.folder.image(&path);
        (path, image)
    }

    pub fn signal(&self, name: &str) {
        self.process.signal(name);
    }

    /// Makes each of the viewer's writes fail that would take a file beyond this many bytes.
    pub fn limit_file_size(&self, bytes: u64) {
        let process = format!("--pid={}", self.process.0.id());
        Run::of(Command::new("prlimit").args([process, format!("--fsize={bytes}")])).succeeded();
    }

    /// Signals the whole process group that the viewer leads, as a terminal does.
    pub fn signal_group(&self, name: &str) {
        Run::of(Command::new("kill").args(["-s", name, "--", &format!("-{}", self.process.0.id())])).succeeded();
    }

    /// Signals the child processes that run glslang.
    pub fn signal_compilers(&self, name: &str) {
        Run::of(Command::new("pkill").args([&format!("-{name}"), "-P", &self.process.0.id().to_string()])).succeeded();
    }

    #[track_caller]
    pub fn wait_for_exit(mut self) -> Run {
        let Some(status) = poll(|| self.process.0.try_wait().unwrap()) else {
            panic!(
                "the process is still running, with the windows {:?}\n{}",
                self.display.windows(),
                self.stderr()
            )
        };
        Run {
            status: status.code(),
            stdout: self.logs.read("stdout"),
            stderr: self.stderr(),
        }
    }
}

pub fn center(pixels: &RgbImage) -> [u8; 3] {
    pixels[(pixels.width() / 2, pixels.height() / 2)].0
}

fn has_error_strip(pixels: &RgbImage) -> bool {
    pixels[(1, pixels.height() - 2)].0 == ERROR_STRIP_COLOR
}

/// Decodes the values that a [`numbers_shader`] shows. Returns `None` while the window is still black.
fn decode_numbers<const N: usize>(pixels: &RgbImage) -> Option<[i32; N]> {
    let colors: [_; N] = std::array::from_fn(|index| {
        pixels[(
            pixels.width() * (2 * index as u32 + 1) / (2 * N as u32),
            pixels.height() * 2 / 5,
        )]
            .0
    });
    let decode = |[red, green, blue]: [u8; 3]| i32::from_be_bytes([0, red, green, blue]) - 0x80_0000;
    (!colors.contains(&BLACK)).then(|| colors.map(decode))
}
