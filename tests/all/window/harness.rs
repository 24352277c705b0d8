//! Opens the binary's window and uses it as a person would. Every `wait` polls, and fails only at a distant deadline.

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

const DEADLINE: Duration = Duration::from_secs(90);
pub const STRIP: [u8; 3] = [46, 16, 20];

/// The first answer of `look`, or None at the deadline.
pub fn poll<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < DEADLINE {
        if let Some(found) = look() {
            return Some(found);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    None
}

/// Gives something that must not happen the time to happen. Never use it to wait for something that must: a busy
/// machine may only make a test that lingers pass, never fail.
pub fn linger() {
    std::thread::sleep(Duration::from_millis(600));
}

/// A shader of one colour.
pub fn flat([red, green, blue]: [u8; 3]) -> String {
    glsl(&format!("O = vec4({red}, {green}, {blue}, 255) / 255.;"))
}

/// A shader that shows GLSL expressions, as whole numbers of up to 23 bits and a sign, for [`Viewer::wait_for_numbers`].
pub fn showing(expressions: &[&str]) -> String {
    let values: Vec<_> = expressions
        .iter()
        .map(|expression| format!("int({expression})"))
        .collect();
    let (count, values) = (values.len(), values.join(", "));
    glsl(&format!(
        "int n = int[]({values})[int(P.x / iResolution.x * {count}.)] + 0x800000; \
         O = vec4(n >> 16, n >> 8 & 255, n & 255, 255) / 255.;"
    ))
}

pub struct Viewer<'a> {
    process: Process,
    pub display: Display,
    pub window: u32,
    pub folder: &'a Folder,
    /// Holds the terminal's text, apart from the folder that the test changes.
    logs: Folder,
}

impl<'a> Viewer<'a> {
    /// Runs `halfshade ARGUMENTS` in `folder`, and waits until its window has the focus.
    pub fn open(folder: &'a Folder, arguments: &str) -> Self {
        Self::open_with(folder, arguments, |command| command)
    }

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
            .env(FAULTS_VARIABLE, AS_A_REAL_GPU);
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
    pub fn small(folder: &'a Folder, options: &str) -> Self {
        Self::at_scale(folder, &format!("a.glsl --fps 20 {options}"), 0.25)
    }

    /// On a display with this scale factor.
    pub fn at_scale(folder: &'a Folder, arguments: &str, scale: f64) -> Self {
        Self::open_with(folder, arguments, |command| {
            command.env("WINIT_X11_SCALE_FACTOR", scale.to_string())
        })
    }

    #[track_caller]
    pub fn wait<T>(&self, what: &str, look: impl FnMut() -> Option<T>) -> T {
        let Some(found) = poll(look) else {
            let center = self.display.pixels(self.window).map(|pixels| center(&pixels));
            panic!(
                "waited in vain for {what}\ntitle: {}\ncentre: {center:?}\n{}",
                self.title(),
                self.last_of_stderr()
            );
        };
        found
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        self.wait(what, || holds().then_some(()));
    }

    #[track_caller]
    pub fn wait_for_pixels(&self, what: &str, holds: impl Fn(&RgbImage) -> bool) -> RgbImage {
        self.wait(what, || self.display.pixels(self.window).filter(&holds))
    }

    /// At the centre, which the hint and the error strip leave free.
    #[track_caller]
    pub fn wait_for_color(&self, color: [u8; 3]) {
        self.wait_for_pixels(&format!("the colour {color:?}"), |pixels| center(pixels) == color);
    }

    #[track_caller]
    pub fn wait_for_title(&self, part: &str) -> String {
        self.wait(&format!("{part:?} in the title"), || {
            Some(self.title()).filter(|title| title.contains(part))
        })
    }

    /// In the terminal, the title and the strip.
    #[track_caller]
    pub fn wait_for_error(&self, part: &str) {
        self.wait_for_notice(part);
        self.wait_for_title(" - error");
        self.wait_for_pixels("the error strip", has_strip);
    }

    #[track_caller]
    pub fn wait_for_notice(&self, part: &str) {
        self.wait_until(&format!("{part:?} in the terminal"), || self.stderr().contains(part));
    }

    #[track_caller]
    pub fn wait_for_no_error(&self) {
        self.wait_until("a title with no error", || !self.title().contains(" - error"));
        self.wait_for_pixels("the error strip to go", |pixels| !has_strip(pixels));
    }

    /// What a shader made by [`showing`] shows, once that satisfies `holds`.
    #[track_caller]
    pub fn wait_for_numbers<const N: usize>(&self, holds: impl Fn([i32; N]) -> bool) -> [i32; N] {
        let mut seen = None;
        let found = poll(|| {
            seen = self.display.pixels(self.window).and_then(|pixels| numbers(&pixels));
            seen.filter(|&numbers| holds(numbers))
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

    /// The lists of widgets make it long.
    fn last_of_stderr(&self) -> String {
        let all = self.stderr();
        let (widgets, rest): (Vec<_>, Vec<_>) = all.lines().partition(|line| line.starts_with("TRACE"));
        rest.into_iter()
            .chain(widgets.last().copied())
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Runs xdotool's commands, in which `WINDOW` stands for this one.
    pub fn xdotool(&self, commands: &str) {
        self.display
            .xdotool(&commands.replace("WINDOW", &self.window.to_string()));
    }

    /// Presses keys one after another, such as "ctrl+s F1".
    pub fn press(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    /// In the window's pixels, from its top left.
    pub fn point_at(&self, x: i32, y: i32) {
        self.xdotool(&format!("mousemove --window WINDOW -- {x} {y}"));
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.xdotool(&format!("windowmove WINDOW 20 40 windowsize WINDOW {width} {height}"));
    }

    /// Returns the time that the title gives, in seconds.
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

    /// The same, with the picture there.
    #[track_caller]
    pub fn capture(&self, keys: &str) -> (String, RgbImage) {
        let path = self.capture_path(keys);
        let picture = self.folder.image(&path);
        (path, picture)
    }

    pub fn signal(&self, name: &str) {
        self.process.signal(name);
    }

    /// As a terminal does, to all of a process group that the binary leads.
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
                "the process goes on, with the windows {:?}\n{}",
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

fn has_strip(pixels: &RgbImage) -> bool {
    pixels[(1, pixels.height() - 2)].0 == STRIP
}

/// None while the window is still black.
fn numbers<const N: usize>(pixels: &RgbImage) -> Option<[i32; N]> {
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
