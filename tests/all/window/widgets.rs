//! Finds the studio's widgets by their labels, which the window logs.

use super::harness::{BLACK, Viewer, linger};
use crate::support::Folder;

const LOG: &str = "TRACE halfshade::widgets: ";

/// `a.glsl` with the studio, in a window of 640x360 unless `options` give a size.
pub fn open<'a>(folder: &'a Folder, options: &str) -> Viewer<'a> {
    let size = if options.contains("--size") {
        ""
    } else {
        "--size 640x360"
    };
    let arguments = format!("a.glsl {size} --fps 10 --studio {options}");
    let viewer = Viewer::open_with(folder, &arguments, |command| {
        command.env("RUST_LOG", "halfshade::widgets=trace")
    });
    viewer.find("Tweak");
    viewer.wait_for_pixels("a picture", |pixels| pixels[(180, 164)].0 != BLACK);
    linger();
    viewer
}

impl Viewer<'_> {
    /// Left, top, right and bottom of the widget with this label, or else of the first whose label starts so.
    fn area(&self, label: &str) -> Option<[i32; 4]> {
        let log = self.stderr();
        let widgets: Vec<(String, [i32; 4])> = serde_json::from_str(log.rsplit_once(LOG)?.1.lines().next()?).ok()?;
        let exact = widgets.iter().find(|(text, _)| text == label);
        exact
            .or_else(|| widgets.iter().find(|(text, _)| text.starts_with(label)))
            .map(|(_, area)| *area)
    }

    pub fn has(&self, label: &str) -> bool {
        self.area(label).is_some()
    }

    #[track_caller]
    pub fn find(&self, label: &str) -> [i32; 4] {
        self.wait(label, || self.area(label))
    }

    #[track_caller]
    pub fn middle_of(&self, label: &str) -> (u32, u32) {
        let [left, top, right, bottom] = self.find(label);
        ((left + right) as u32 / 2, (top + bottom) as u32 / 2)
    }

    pub fn click_at(&self, x: i32, y: i32, button: u8) {
        self.point_at(x, y);
        self.xdotool(&format!(
            "sleep 0.2 mousedown {button} sleep 0.2 mouseup {button} sleep 0.2"
        ));
    }

    #[track_caller]
    pub fn click(&self, label: &str) {
        let [left, top, right, bottom] = self.find(label);
        self.click_at(left + 10.min((right - left) / 2), (top + bottom) / 2, 1);
    }

    /// From its middle, that many pixels to the right.
    #[track_caller]
    pub fn drag(&self, label: &str, by: i32) {
        let (x, y) = self.middle_of(label);
        self.drag_from(x as i32, y as i32, by);
    }

    pub fn drag_from(&self, x: i32, y: i32, by: i32) {
        self.point_at(x, y);
        self.xdotool("sleep 0.2 mousedown 1 sleep 0.2");
        self.point_at(
            (x + by).min(self.display.pixels(self.window).unwrap().width() as i32 - 2),
            y,
        );
        self.xdotool("sleep 0.3 mouseup 1 sleep 0.2");
    }

    #[track_caller]
    pub fn type_into(&self, label: &str, text: &str) {
        self.click(label);
        self.press("ctrl+a");
        self.xdotool(&format!("type {text}"));
        self.press("Return");
    }

    /// The track spans ten seconds.
    #[track_caller]
    pub fn scrub_to(&self, seconds: i32) {
        let [left, top, right, bottom] = self.find("Track");
        self.click_at(left + 8 + (right - left - 16) * seconds / 10, (top + bottom) / 2, 1);
    }

    #[track_caller]
    pub fn wait_for_picture(&self, color: [u8; 3]) {
        self.wait_for_pixels(&format!("a picture of {color:?}"), |pixels| {
            pixels[(140, 164)].0 == color
        });
    }
}
