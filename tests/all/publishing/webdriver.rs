//! Starts Chromium or Firefox, and talks to it through WebDriver BiDi.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::WebSocket;

use crate::window::display::Display;

/// Only a test that fails waits this long.
pub const TIMEOUT: Duration = Duration::from_secs(120);

const START_ATTEMPTS: u32 = 5;
const CHROMIUM_FLAGS: &str = "--headless --no-sandbox --mute-audio --hide-scrollbars --use-gl=angle --use-angle=gl-egl \
    --enable-gpu --ignore-gpu-blocklist --disable-gpu-watchdog --disable-quic --disable-component-update";
const FIREFOX_PREFERENCES: &str = r#"
    user_pref("webgl.force-enabled", true);
    user_pref("media.volume_scale", "0.0");
    user_pref("dom.w3c_touch_events.enabled", 1);
"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Chromium,
    Firefox,
}

pub struct Session {
    process: Child,
    socket: WebSocket<TcpStream>,
    last_id: u64,
    /// The events that have arrived while waiting for answers.
    pub events: Vec<Value>,
    /// Firefox has no WebGL without an X server, even when it is headless.
    _display: Option<Display>,
    _home: tempfile::TempDir,
}

impl Session {
    /// A test that finds no browser fails; it does not skip.
    pub fn start(engine: Engine, reduces_motion: bool) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut capabilities = json!({});
        let mut command;
        match engine {
            Engine::Chromium => {
                let mut flags: Vec<_> = CHROMIUM_FLAGS.split_whitespace().collect();
                if reduces_motion {
                    flags.push("--force-prefers-reduced-motion");
                }
                capabilities["goog:chromeOptions"] = json!({ "args": flags });
                command = Command::new("chromedriver");
                command.arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null());
            }
            Engine::Firefox => {
                let motion = format!("user_pref(\"ui.prefersReducedMotion\", {});", u8::from(reduces_motion));
                std::fs::write(home.path().join("user.js"), FIREFOX_PREFERENCES.to_owned() + &motion).unwrap();
                command = Command::new("firefox-esr");
                command.args(["--headless", "--remote-debugging-port=0", "--profile"]);
                command.arg(home.path()).stdout(Stdio::null()).stderr(Stdio::piped());
            }
        }
        command.env("HOME", home.path()).env("TMPDIR", home.path());
        let display = (engine == Engine::Firefox).then(|| Display::start(home.path()));
        match &display {
            Some(display) => command.env("DISPLAY", &display.name),
            None => command.env_remove("DISPLAY"),
        };
        // chromedriver takes a free port for IPv6, and exits if another test has the same number for IPv4.
        let started = (0..START_ATTEMPTS).find_map(|_| spawn(&mut command, engine));
        let (process, port) = started.expect("the browser did not start");

        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream.set_nodelay(true).unwrap();
        let (socket, _) = tungstenite::client(format!("ws://127.0.0.1:{port}/session"), stream).unwrap();
        let mut session = Self {
            process,
            socket,
            last_id: 0,
            events: Vec::new(),
            _display: display,
            _home: home,
        };
        session.call(
            "session.new",
            json!({ "capabilities": { "alwaysMatch": capabilities } }),
        );
        session
    }

    /// Sends a command, and returns its result or its error.
    pub fn try_call(&mut self, method: &str, parameters: Value) -> Result<Value, String> {
        self.last_id += 1;
        let command = json!({ "id": self.last_id, "method": method, "params": parameters });
        let sent = self.socket.send(command.to_string().into());
        sent.map_err(|cause| cause.to_string())?;
        loop {
            let message = self.socket.read().map_err(|cause| cause.to_string())?;
            let Ok(mut message) = serde_json::from_slice::<Value>(&message.into_data()) else {
                continue;
            };
            match message["type"].as_str() {
                Some("event") => self.events.push(message),
                Some("success") if message["id"] == self.last_id => return Ok(message["result"].take()),
                _ => return Err(message.to_string()),
            }
        }
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        match self.try_call(method, parameters) {
            Ok(result) => result,
            Err(error) => panic!("{method}: {error}"),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.try_call("browser.close", json!({}));
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Runs `command`, and returns its process and the port that it listens on. Returns `None` if it exits at once.
fn spawn(command: &mut Command, engine: Engine) -> Option<(Child, u16)> {
    let mut process = command.spawn().expect("the browser is needed");
    let port = match engine {
        Engine::Chromium => announced_port(process.stdout.take().unwrap(), "started successfully on port "),
        Engine::Firefox => announced_port(process.stderr.take().unwrap(), "listening on ws://127.0.0.1:"),
    };
    let Some(port) = port else {
        let _ = process.wait();
        return None;
    };
    Some((process, port))
}

/// Reads a program's output up to the port number that follows `prefix`, and discards the rest in the background.
fn announced_port(output: impl Read + Send + 'static, prefix: &str) -> Option<u16> {
    let mut lines = BufReader::new(output).lines().map_while(Result::ok);
    let port = lines.find_map(|line| line.split_once(prefix)?.1.trim_end_matches('.').parse().ok());
    std::thread::spawn(move || lines.count());
    port
}
