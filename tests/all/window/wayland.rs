//! The window under a headless sway, which is a Wayland compositor.

use std::fs::File;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::display::Process;
use super::harness::{AS_A_REAL_GPU, BLUE, GREEN, flat_shader, numbers_shader, poll};
use crate::support::{FAULTS_VARIABLE, Folder, Run};

const NOBODY: u32 = 65_534;

pub struct Sway {
    _viewer: Process,
    _server: Process,
    home: Folder,
}

impl Sway {
    /// Opens `a.glsl` at 200x100, as a floating window at the top left.
    fn open(folder: &Folder, scale: u32) -> Self {
        Self::open_with(folder, scale, "")
    }

    /// Opens `a.glsl` as [`Self::open`] does, with further command-line `options`.
    pub fn open_with(folder: &Folder, scale: u32, options: &str) -> Self {
        Self::with_faults(folder, AS_A_REAL_GPU, scale, options)
    }

    fn with_faults(folder: &Folder, faults: &str, scale: u32, options: &str) -> Self {
        let home = Folder::new();
        let rules = "xwayland disable\nfor_window [title=halfshade] floating enable";
        home.write(
            "config",
            format!("output * resolution 800x600 scale {scale}\nswaybg_command -\n{rules}\n"),
        );
        let mut server = Command::new("sway");
        server.arg("--config").arg(home.path("config")).stderr(Stdio::null());
        server
            .env("WLR_BACKENDS", "headless")
            .env("WLR_RENDERER", "pixman")
            .env("WLR_LIBINPUT_NO_DEVICES", "1");
        server
            .env("XDG_RUNTIME_DIR", home.path(""))
            .env("SWAYSOCK", home.path("control"));
        // sway refuses to run as root.
        if home.path("").metadata().unwrap().uid() == 0 {
            chown(home.path(""), Some(NOBODY), None).unwrap();
            server.uid(NOBODY).gid(NOBODY);
        }
        let server = Process(server.spawn().expect("this test needs sway"));
        poll(|| home.path("control").exists().then_some(())).expect("sway did not start");

        let mut viewer = folder.command();
        viewer
            .args("a.glsl --size 200x100 --fps 20 --sharp".split(' '))
            .args(options.split_whitespace())
            .env(FAULTS_VARIABLE, faults)
            .env("WAYLAND_DISPLAY", home.path("wayland-1"));
        viewer.stderr(File::create(home.path("stderr")).unwrap());
        Self {
            _viewer: Process(viewer.spawn().unwrap()),
            _server: server,
            home,
        }
    }

    fn swaymsg(&self, arguments: &str) -> String {
        let mut command = Command::new("swaymsg");
        Run::of(
            command
                .arg("--socket")
                .arg(self.home.path("control"))
                .args(arguments.split(' ')),
        )
        .succeeded()
        .stdout
    }

    /// Waits until the window's node in sway's tree satisfies `condition`, and returns the node.
    #[track_caller]
    pub fn wait_for_window(&self, condition: impl Fn(&Value) -> bool) -> Value {
        fn find(node: &Value) -> Option<&Value> {
            if node.get("pid").is_some() {
                return Some(node);
            }
            let children = ["nodes", "floating_nodes"]
                .into_iter()
                .flat_map(|key| node[key].as_array().unwrap());
            children.filter_map(find).next()
        }
        let mut seen = None;
        let found = poll(|| {
            seen = find(&serde_json::from_str(&self.swaymsg("-t get_tree")).unwrap()).cloned();
            seen.clone().filter(&condition)
        });
        found.unwrap_or_else(|| panic!("the window stayed at {seen:?}\n{}", self.home.read("stderr")))
    }

    #[track_caller]
    fn wait_for_title(&self, condition: impl Fn(&str) -> bool) {
        self.wait_for_window(|window| window["name"].as_str().is_some_and(&condition));
    }

    /// Waits until the screen has this colour at both top corners of the canvas, but not to its right or below it.
    #[track_caller]
    fn wait_for_color(&self, color: [u8; 3]) {
        let check_screen = || {
            let mut grim = Command::new("grim");
            Run::of(
                grim.arg(self.home.path("screen.png"))
                    .env("WAYLAND_DISPLAY", self.home.path("wayland-1")),
            )
            .succeeded();
            let screen = self.home.image("screen.png");
            let found = [(1, 1), (199, 1), (200, 1), (1, 100)].map(|at| screen[at].0 == color);
            (found == [true, true, false, false]).then_some(())
        };
        poll(check_screen).unwrap_or_else(|| panic!("no {color:?} of that size\n{}", self.home.read("stderr")));
    }
}

#[test]
fn the_window_has_its_app_id_and_size_at_any_scale_and_reloads() {
    for (scale, faults) in [(1, "one-device"), (2, "one-device"), (2, "one-device,cannot-present")] {
        let folder = Folder::new();
        folder.write("a.glsl", flat_shader(GREEN));
        let sway = Sway::with_faults(&folder, faults, scale, "");
        let window = sway.wait_for_window(|window| window["window_rect"]["width"] == 200 / scale);
        assert_eq!(window["app_id"], "halfshade");
        sway.swaymsg("border none, move position 0 0");
        sway.wait_for_color(GREEN);
        folder.write("a.glsl", flat_shader(BLUE));
        sway.wait_for_color(BLUE);
    }
}

#[test]
fn a_hidden_window_reports_zero_fps() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["iFrame"]));
    let sway = Sway::open(&folder, 1);
    let has_a_rate = |title: &str| title.contains(" fps") && !title.contains(" 0 fps") && !title.contains('…');
    sway.wait_for_title(has_a_rate);
    sway.swaymsg("workspace 2");
    sway.wait_for_title(|title| title.contains(" 0 fps"));
    sway.swaymsg("workspace 1");
    sway.wait_for_title(has_a_rate);
}
