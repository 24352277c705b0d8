//! Finds the studio's widgets by their labels, and operates them with the mouse.
//!
//! The window logs each layout that egui makes. Every action here returns once the log shows that egui has handled it.

use std::process::Command;

use serde::Deserialize;

use super::harness::{BLACK, Viewer};
use crate::support::{Folder, Run};

const LOG_PREFIX: &str = "TRACE halfshade::widgets: ";

/// One line of the log. src/viewer/window/widget_log.rs describes the fields.
#[derive(Deserialize)]
struct Layout {
    widgets: Vec<(String, [i32; 4])>,
    pointer: Option<[i32; 2]>,
    button_events: usize,
    is_stable: bool,
}

impl Layout {
    /// Returns the area of the widget with this label, or else of the first whose label starts with it.
    fn area(&self, label: &str) -> Option<[i32; 4]> {
        let exact = self.widgets.iter().find(|(text, _)| text == label);
        let widget = exact.or_else(|| self.widgets.iter().find(|(text, _)| text.starts_with(label)));
        widget.map(|(_, area)| *area)
    }
}

/// Opens `a.glsl` with the studio, in a window of 640x360 unless `options` give a size.
pub fn open<'a>(folder: &'a Folder, options: &str) -> Viewer<'a> {
    let viewer = open_logged(folder, &format!("a.glsl --studio {options}"));
    viewer.find("Tweak");
    viewer.wait_for_pixels("a picture", |pixels| pixels[(180, 164)].0 != BLACK);
    viewer
}

/// Opens a window that logs its widgets. It has a size of 640x360 unless `arguments` give one.
pub fn open_logged<'a>(folder: &'a Folder, arguments: &str) -> Viewer<'a> {
    let size = if arguments.contains("--size") {
        ""
    } else {
        "--size 640x360"
    };
    Viewer::open_with(folder, &format!("{arguments} {size} --fps 10"), |command| {
        command.env("RUST_LOG", "halfshade::widgets=trace")
    })
}

impl Viewer<'_> {
    /// Returns the newest layout. Returns `None` if there is none yet, or if its line is only partly written.
    fn layout(&self) -> Option<Layout> {
        let log = self.stderr();
        let (_, newest) = log.rsplit_once(LOG_PREFIX)?;
        serde_json::from_str(newest.lines().next()?).ok()
    }

    #[track_caller]
    fn wait_for_layout(&self, what: &str, condition: impl Fn(&Layout) -> bool) -> Layout {
        self.wait(what, || self.layout().filter(&condition))
    }

    pub fn has(&self, label: &str) -> bool {
        self.wait_for_layout("a layout", |_| true).area(label).is_some()
    }

    /// Returns the whole label of a widget in the last complete layout. That also works after the process has ended.
    #[track_caller]
    pub fn label_starting_with(&self, start: &str) -> String {
        let log = self.stderr();
        let parse = |line: &str| serde_json::from_str::<Layout>(line.strip_prefix(LOG_PREFIX)?).ok();
        let widgets = log.lines().rev().find_map(parse).unwrap().widgets;
        let mut labels = widgets.into_iter().map(|(label, _)| label);
        labels.find(|label| label.starts_with(start)).unwrap()
    }

    /// Waits until the widget with this label has stopped moving, and returns its left, top, right and bottom.
    #[track_caller]
    pub fn find(&self, label: &str) -> [i32; 4] {
        self.wait(label, || self.layout().filter(|layout| layout.is_stable)?.area(label))
    }

    #[track_caller]
    pub fn middle_of(&self, label: &str) -> (u32, u32) {
        let [left, top, right, bottom] = self.find(label);
        ((left + right) as u32 / 2, (top + bottom) as u32 / 2)
    }

    /// Moves the pointer, and waits until egui has seen it there.
    #[track_caller]
    pub fn hover(&self, x: i32, y: i32) {
        self.point_at(x, y);
        self.wait_for_layout("the pointer to arrive", |layout| layout.pointer == Some([x, y]));
    }

    /// Runs an xdotool command that makes `event_count` presses and releases, and waits until egui has handled them.
    #[track_caller]
    fn use_button(&self, command: &str, event_count: usize) {
        let before = self.wait_for_layout("a layout", |_| true).button_events;
        self.xdotool(command);
        self.wait_for_layout(command, |layout| {
            layout.button_events >= before + event_count && layout.is_stable
        });
    }

    #[track_caller]
    pub fn click_at(&self, x: i32, y: i32, button: u8) {
        self.hover(x, y);
        self.use_button(&format!("mousedown {button} mouseup {button}"), 2);
    }

    #[track_caller]
    pub fn click(&self, label: &str) {
        let [left, top, right, bottom] = self.find(label);
        self.click_at(left + 10.min((right - left) / 2), (top + bottom) / 2, 1);
    }

    /// Drags a widget from its middle, `distance` pixels to the right.
    #[track_caller]
    pub fn drag(&self, label: &str, distance: i32) {
        let (x, y) = self.middle_of(label);
        self.drag_from(x as i32, y as i32, distance, || {});
    }

    /// Drags from a point, `distance` pixels to the right or to the window's edge. `before_release` runs at the end
    /// point, while the button is still down.
    #[track_caller]
    pub fn drag_from(&self, x: i32, y: i32, distance: i32, before_release: impl FnOnce()) {
        let width = self.wait_for_pixels("the window's size", |_| true).width() as i32;
        self.hover(x, y);
        self.use_button("mousedown 1", 1);
        self.hover((x + distance).min(width - 2), y);
        before_release();
        self.use_button("mouseup 1", 1);
    }

    #[track_caller]
    pub fn type_into(&self, label: &str, text: &str) {
        self.click(label);
        self.xdotool(&format!("key ctrl+a type --args 1 {text} key Return"));
    }

    /// Types `text` on the keyboard. A line break in it presses Enter.
    pub fn type_text(&self, text: &str) {
        let mut xdotool = Command::new("xdotool");
        // xdotool presses Enter for a CR, and a key that keyboards no longer have for an LF.
        let keys = text.replace('\n', "\r");
        Run::of(xdotool.args(["type", "--", &keys]).env("DISPLAY", &self.display.name)).succeeded();
    }

    /// Clicks the timeline's track, which spans ten seconds.
    #[track_caller]
    pub fn scrub_to(&self, seconds: i32) {
        let [left, top, right, bottom] = self.find("Track");
        self.click_at(left + 8 + (right - left - 16) * seconds / 10, (top + bottom) / 2, 1);
    }

    /// Waits until the viewport beside the studio has this colour.
    #[track_caller]
    pub fn wait_for_viewport_color(&self, color: [u8; 3]) {
        self.wait_for_pixels(&format!("a viewport of {color:?}"), |pixels| {
            pixels[(140, 164)].0 == color
        });
    }
}
