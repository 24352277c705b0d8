//! Chromium, driven through its debugging protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbImage;
use serde_json::{Value, json};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(180);
const FLAGS: &str = "--headless --remote-debugging-pipe --window-size=800,600 --mute-audio --hide-scrollbars \
    --use-gl=angle --use-angle=gl-egl --enable-gpu --ignore-gpu-blocklist --disable-gpu-watchdog \
    --no-first-run --disable-quic --disable-background-networking --disable-component-update --disable-sync";

pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    sent: u64,
    /// What pages have asked for, other than themselves and what they hold.
    requests: Vec<String>,
    /// What they have thrown, and what the browser has refused them.
    errors: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Browser {
    /// A test that finds no Chromium fails; it does not skip.
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        // It reads from descriptor 3 and writes to 4. As root it starts only without its sandbox.
        let script = r#"[ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"; exec chromium "$@" 3<&0 4>&1 >/dev/null"#;
        let mut command = Command::new("sh");
        command
            .args(["-c", script, "sh"])
            .args(FLAGS.split_whitespace())
            .env_remove("DISPLAY");
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (output, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            let mut texts = output.split(0).map_while(Result::ok);
            texts.try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap()))
        });
        let (requests, errors) = (Vec::new(), Vec::new());
        let mut browser = Self {
            process,
            messages,
            session: None,
            sent: 0,
            requests,
            errors,
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let attached = browser.call("Target.attachToTarget", json!({ "targetId": tab, "flatten": true }));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Network", "Runtime", "Log", "Page"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.sent += 1;
        let mut message = json!({ "id": self.sent, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        self.process
            .stdin
            .as_ref()
            .unwrap()
            .write_all(format!("{message}\0").as_bytes())
            .expect("chromium is needed");
        loop {
            let mut answer = self
                .messages
                .recv_timeout(PATIENCE)
                .expect("chromium is needed, and does not answer");
            if answer["id"] == self.sent {
                assert!(answer["error"].is_null(), "{method}: {answer}");
                return answer["result"].take();
            }
            self.note(answer["method"].as_str().unwrap_or_default(), &answer["params"]);
        }
    }

    fn note(&mut self, event: &str, details: &Value) {
        let url = details["request"]["url"].as_str().unwrap_or_default();
        match event {
            "Network.requestWillBeSent" if details["type"] != "Document" && !url.starts_with("data:") => {
                self.requests.push(url.into())
            }
            "Runtime.exceptionThrown" => self.errors.push(details.to_string()),
            "Log.entryAdded" if details["entry"]["level"] == "error" || details.to_string().contains("INVALID_") => {
                self.errors.push(details["entry"]["text"].to_string())
            }
            _ => {}
        }
    }

    /// The value of an expression in the page, which may be a promise.
    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let parameters = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut outcome = self.call("Runtime.evaluate", parameters);
        assert!(outcome["exceptionDetails"].is_null(), "{outcome}");
        outcome["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        let (start, fault) = (Instant::now(), "document.querySelector('#fault')?.textContent || null");
        while self.eval(&format!("Boolean({condition})")) != true {
            assert_eq!(self.eval(fault), Value::Null);
            assert!(
                self.errors.is_empty() && start.elapsed() < PATIENCE,
                "never {condition}: {:?}",
                self.errors
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Runs in each page before the page's own script.
    pub fn inject(&mut self, script: &str) {
        self.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script }));
    }

    pub fn open(&mut self, page: &Path, hash: &str) {
        let url = format!("file://{}#{hash}", page.display());
        self.call("Page.navigate", json!({ "url": "about:blank" }));
        self.call("Page.navigate", json!({ "url": url }));
        self.wait_for("location.protocol == 'file:' && document.readyState == 'complete'");
    }

    /// The number of the frame, once the page rests on one.
    #[track_caller]
    pub fn paused_frame(&mut self) -> u32 {
        self.wait_for("document.querySelector('canvas').dataset.frame");
        self.eval("document.querySelector('canvas').dataset.frame")
            .as_str()
            .unwrap()
            .parse()
            .unwrap()
    }

    /// Left, top, width and height.
    pub fn place_of(&mut self, selector: &str) -> [f64; 4] {
        let find = format!("document.querySelector({selector:?}).getBoundingClientRect()");
        serde_json::from_value(self.eval(&format!("(box => [box.x, box.y, box.width, box.height])({find})"))).unwrap()
    }

    /// What is on the screen where the canvas is. It also checks that the page has behaved so far.
    #[track_caller]
    pub fn picture(&mut self) -> RgbImage {
        let [x, y, width, height] = self.place_of("canvas");
        let clip = json!({ "x": x, "y": y, "width": width, "height": height, "scale": 1 });
        let shot = self.call("Page.captureScreenshot", json!({ "clip": clip }));
        assert!(
            self.requests.is_empty() && self.errors.is_empty(),
            "{:?} {:?}",
            self.requests,
            self.errors
        );
        image::load_from_memory(&BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap())
            .unwrap()
            .into_rgb8()
    }

    /// `action` is "Moved", "Dragged", "Pressed" or "Released".
    pub fn mouse(&mut self, action: &str, [x, y]: [f64; 2]) {
        let button = if action == "Moved" { "none" } else { "left" };
        let (kind, buttons) = (
            action.replace("Dragged", "Moved"),
            u8::from(matches!(action, "Dragged" | "Pressed")),
        );
        let event = json!({
            "type": format!("mouse{kind}"), "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": 1
        });
        self.call("Input.dispatchMouseEvent", event);
    }

    pub fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        for (action, at) in [("Moved", from), ("Pressed", from), ("Dragged", to), ("Released", to)] {
            self.mouse(action, at);
        }
    }

    pub fn click(&mut self, selector: &str) {
        let [x, y, width, height] = self.place_of(selector);
        self.drag([x + width / 2.0, y + height / 2.0], [x + width / 2.0, y + height / 2.0]);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It ends, with its helpers, when its pipe closes.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
