//! A browser tab that tests drive with mouse, touch and keyboard input.

use std::path::Path;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use image::RgbImage;
use serde_json::{Value, json};

pub use super::webdriver::Engine;
use super::webdriver::{Session, Settings, TIMEOUT};

// WebDriver's code points for non-printing keys.
pub const TAB: char = '\u{e004}';
pub const ENTER: char = '\u{e006}';
pub const ESCAPE: char = '\u{e00c}';
pub const END: char = '\u{e010}';
pub const LEFT: char = '\u{e012}';
pub const RIGHT: char = '\u{e014}';
pub const DOWN: char = '\u{e015}';

pub type Point = [f64; 2];

/// One step of the mouse or of a finger.
#[derive(Clone, Copy)]
pub enum Step {
    Move(Point),
    Press,
    Release,
}

/// An element's bounds in the viewport, in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
pub struct Rectangle {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rectangle {
    /// Returns the point at half its height, and `fraction` of the way from its left side to its right.
    pub fn along(self, fraction: f64) -> Point {
        [self.x + fraction * self.width, self.y + self.height / 2.0]
    }
}

/// One test's tab in a pooled browser.
pub struct Browser {
    /// This is `None` only while the tab is being dropped.
    session: Option<Session>,
    tab: Value,
    pages_opened: u32,
}

impl Drop for Browser {
    fn drop(&mut self) {
        let Some(mut session) = self.session.take() else { return };
        // A test that failed may have left the browser in any state.
        if !std::thread::panicking() {
            session.call("browsingContext.close", json!({ "context": self.tab }));
            session.release();
        }
    }
}

impl Browser {
    pub fn start(engine: Engine) -> Self {
        Self::with_settings(Settings {
            engine,
            reduces_motion: false,
        })
    }

    pub fn start_with_reduced_motion(engine: Engine) -> Self {
        Self::with_settings(Settings {
            engine,
            reduces_motion: true,
        })
    }

    fn with_settings(settings: Settings) -> Self {
        let mut session = Session::acquire(settings);
        let tab = session.call("browsingContext.create", json!({ "type": "tab" }))["context"].take();
        let events = ["log.entryAdded", "network.beforeRequestSent"];
        session.call("session.subscribe", json!({ "events": events, "contexts": [tab] }));
        let mut browser = Self {
            session: Some(session),
            tab,
            pages_opened: 0,
        };
        browser.resize([800, 600]);
        browser
    }

    fn session(&mut self) -> &mut Session {
        self.session.as_mut().unwrap()
    }

    #[track_caller]
    fn call_on_tab(&mut self, method: &str, mut parameters: Value) -> Value {
        parameters["context"] = self.tab.clone();
        self.session().call(method, parameters)
    }

    /// Returns the errors that pages have logged or thrown, and their requests other than navigations and `data:` URLs.
    fn violations(&self) -> Vec<&Value> {
        let is_violation = |details: &&Value| match details["request"]["url"].as_str() {
            Some(url) => details["navigation"].is_null() && !url.starts_with("data:"),
            None => details["level"] == "error",
        };
        let details = self
            .session
            .as_ref()
            .unwrap()
            .events
            .iter()
            .map(|event| &event["params"]);
        details.filter(is_violation).collect()
    }

    pub fn resize(&mut self, [width, height]: [u32; 2]) {
        let viewport = json!({ "viewport": { "width": width, "height": height } });
        self.call_on_tab("browsingContext.setViewport", viewport);
    }

    /// Returns the value of an expression in the page, which may be a promise.
    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        self.try_eval(script).unwrap()
    }

    fn try_eval(&mut self, script: &str) -> Result<Value, String> {
        let expression = format!("Promise.resolve({script}).then(value => JSON.stringify(value ?? null))");
        let parameters = json!({ "expression": expression, "awaitPromise": true, "target": { "context": self.tab } });
        let outcome = self.session().try_call("script.evaluate", parameters)?;
        match outcome["result"]["value"].as_str() {
            Some(json) => Ok(serde_json::from_str(json).unwrap()),
            None => Err(outcome.to_string()),
        }
    }

    /// Waits until an expression is true. It may fail meanwhile, as it does while the tab changes its page.
    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        let start = Instant::now();
        loop {
            let outcome = self.try_eval(&format!("Boolean({condition})"));
            if outcome == Ok(Value::Bool(true)) {
                return;
            }
            if start.elapsed() > TIMEOUT || !self.violations().is_empty() {
                let shown = self.eval("document.querySelector('#fault')?.textContent");
                panic!("never {condition}: {outcome:?} {shown} {:?}", self.violations());
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Makes `script` run in each page before the page's own script.
    pub fn inject(&mut self, script: &str) {
        let function = json!({ "functionDeclaration": format!("() => {{ {script} }}"), "contexts": [self.tab] });
        self.session().call("script.addPreloadScript", function);
    }

    pub fn open(&mut self, page: &Path, hash: &str) {
        // A new query makes the browser load the file again, which a new hash alone would not.
        self.pages_opened += 1;
        self.navigate(&format!("file://{}?{}#{hash}", page.display(), self.pages_opened));
    }

    pub fn navigate(&mut self, url: &str) {
        self.call_on_tab("browsingContext.navigate", json!({ "url": url, "wait": "complete" }));
    }

    /// Goes back in the history if `steps` is negative, and forward otherwise.
    pub fn traverse_history(&mut self, steps: i32) {
        self.call_on_tab("browsingContext.traverseHistory", json!({ "delta": steps }));
    }

    /// Waits until the page is paused on a frame, and returns that frame's number.
    #[track_caller]
    pub fn paused_frame(&mut self) -> u32 {
        let frame = "document.querySelector('canvas').dataset.frame";
        let error = "document.querySelector('#fault').textContent";
        self.wait_for(&format!("{frame} || {error}"));
        assert_eq!(self.eval(error), "");
        serde_json::from_value(self.eval(&format!("Number({frame})"))).unwrap()
    }

    pub fn place_of(&mut self, selector: &str) -> Rectangle {
        let bounds = self.eval(&format!("document.querySelector({selector:?}).getBoundingClientRect()"));
        serde_json::from_value(bounds).unwrap()
    }

    /// Returns a screenshot of the canvas. Also asserts that the page has had no errors and made no network requests.
    #[track_caller]
    pub fn picture(&mut self) -> RgbImage {
        let Rectangle { x, y, width, height } = self.place_of("canvas");
        let clip = json!({ "type": "box", "x": x, "y": y, "width": width, "height": height });
        let shot = self.call_on_tab("browsingContext.captureScreenshot", json!({ "clip": clip }));
        let error = self.eval("document.querySelector('canvas').getContext('webgl2').getError()");
        assert_eq!(error, 0, "a WebGL call has failed");
        assert!(self.violations().is_empty(), "{:?}", self.violations());
        let png = BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
        image::load_from_memory(&png).unwrap().into_rgb8()
    }

    fn perform(&mut self, source: Value) {
        self.call_on_tab("input.performActions", json!({ "actions": [source] }));
    }

    fn move_pointer(&mut self, kind: &str, steps: &[Step]) {
        let action = |step: &Step| match *step {
            Step::Move([x, y]) => json!({ "type": "pointerMove", "x": x.round() as i64, "y": y.round() as i64 }),
            Step::Press => json!({ "type": "pointerDown", "button": 0 }),
            Step::Release => json!({ "type": "pointerUp", "button": 0 }),
        };
        let actions: Vec<_> = steps.iter().map(action).collect();
        self.perform(
            json!({ "type": "pointer", "id": kind, "parameters": { "pointerType": kind }, "actions": actions }),
        );
    }

    pub fn mouse(&mut self, steps: &[Step]) {
        self.move_pointer("mouse", steps);
    }

    pub fn touch(&mut self, steps: &[Step]) {
        self.move_pointer("touch", steps);
    }

    pub fn drag(&mut self, from: Point, to: Point) {
        self.mouse(&[Step::Move(from), Step::Press, Step::Move(to), Step::Release]);
    }

    /// Moves the mouse to an element, which brings up the controls, and clicks its middle.
    pub fn click(&mut self, selector: &str) {
        let [x, y] = self.place_of(selector).along(0.5);
        self.mouse(&[Step::Move([x + 2.0, y]), Step::Move([x, y]), Step::Press, Step::Release]);
    }

    pub fn tap(&mut self, selector: &str) {
        let middle = self.place_of(selector).along(0.5);
        self.touch(&[Step::Move(middle), Step::Press, Step::Release]);
    }

    pub fn scroll_wheel(&mut self, [x, y]: [u32; 2], pixels: i32) {
        let scroll = json!({ "type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": pixels });
        self.perform(json!({ "type": "wheel", "id": "wheel", "actions": [scroll] }));
    }

    /// Presses or releases a key. `action` is "keyDown" or "keyUp".
    pub fn key(&mut self, action: &str, key: char) {
        self.perform(json!({ "type": "key", "id": "keys", "actions": [{ "type": action, "value": key }] }));
    }

    /// Presses and releases each key.
    pub fn press(&mut self, keys: &[char]) {
        let stroke = |&key: &char| ["keyDown", "keyUp"].map(|action| json!({ "type": action, "value": key }));
        let actions: Vec<_> = keys.iter().flat_map(stroke).collect();
        self.perform(json!({ "type": "key", "id": "keys", "actions": actions }));
    }
}
