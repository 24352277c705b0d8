//! Starts Chromium or Firefox, and talks to it through WebDriver BiDi.
//!
//! A browser takes seconds to start, so a test returns its browser to a pool, and the next test opens a new tab in it.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::WebSocket;

/// How long to wait for the browser. Only a failing test reaches this timeout.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// A shell script that runs its arguments until its stdin is closed. It then ends its whole process group and deletes
/// HOME. The pool is a static that is never dropped, so only the end of the test process closes stdin.
const SUPERVISOR: &str = r#""$@" 2>&1 & exec >&-; read _; trap '' TERM; kill 0; wait; sleep 1; rm -rf "$HOME""#;
const START_ATTEMPTS: u32 = 5;
const CHROMIUM_FLAGS: &str = "--headless --no-sandbox --mute-audio --hide-scrollbars --use-gl=angle --use-angle=gl-egl \
    --enable-gpu --ignore-gpu-blocklist --disable-gpu-watchdog --disable-quic --disable-component-update \
    --process-per-site --disable-features=SpareRendererForSitePerProcess,RenderDocument";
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

/// The startup options of a browser. Tests share a browser only if their settings are the same.
#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    pub engine: Engine,
    pub reduces_motion: bool,
}

/// The browsers that no test is using.
static IDLE_SESSIONS: Mutex<Vec<Session>> = Mutex::new(Vec::new());

/// A running browser, and the connection to it.
pub struct Session {
    settings: Settings,
    /// The shell that runs [`SUPERVISOR`]. The browser ends when this child's stdin is closed.
    _supervisor: Child,
    socket: WebSocket<TcpStream>,
    last_id: u64,
    /// The events that have arrived while waiting for responses.
    pub events: Vec<Value>,
}

impl Session {
    /// Takes a browser from the pool, or starts one. A test that finds no browser fails; it does not skip.
    pub fn acquire(settings: Settings) -> Self {
        let mut idle = IDLE_SESSIONS.lock().unwrap();
        if let Some(index) = idle.iter().position(|session| session.settings == settings) {
            return idle.swap_remove(index);
        }
        drop(idle);
        Self::start(settings)
    }

    /// Returns the browser to the pool.
    pub fn release(mut self) {
        self.events.clear();
        IDLE_SESSIONS.lock().unwrap().push(self);
    }

    fn start(settings: Settings) -> Self {
        // chromedriver takes a free port for IPv6, and exits if another test has the same number for IPv4.
        let started = (0..START_ATTEMPTS).find_map(|_| spawn(settings));
        let (supervisor, port) = started.expect("the browser did not start");

        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream.set_nodelay(true).unwrap();
        let (socket, _) = tungstenite::client(format!("ws://127.0.0.1:{port}/session"), stream).unwrap();
        let mut session = Self {
            settings,
            _supervisor: supervisor,
            socket,
            last_id: 0,
            events: Vec::new(),
        };

        let mut capabilities = json!({});
        if settings.engine == Engine::Chromium {
            let mut flags: Vec<_> = CHROMIUM_FLAGS.split_whitespace().collect();
            if settings.reduces_motion {
                flags.push("--force-prefers-reduced-motion");
            }
            capabilities["goog:chromeOptions"] = json!({ "args": flags });
        }
        let request = json!({ "capabilities": { "alwaysMatch": capabilities } });
        session.call("session.new", request);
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

/// Starts a browser under [`SUPERVISOR`], and returns that shell and the port that the browser listens on. Returns
/// `None` if the browser exits at once.
fn spawn(settings: Settings) -> Option<(Child, u16)> {
    let home = tempfile::tempdir().unwrap().keep();
    let mut command = Command::new("sh");
    command.args(["-c", SUPERVISOR, "sh"]);
    let port_prefix = match settings.engine {
        Engine::Chromium => {
            command.args(["chromedriver", "--port=0"]);
            "started successfully on port "
        }
        Engine::Firefox => {
            let reduces_motion = u8::from(settings.reduces_motion);
            let motion = format!("user_pref(\"ui.prefersReducedMotion\", {reduces_motion});");
            std::fs::write(home.join("user.js"), FIREFOX_PREFERENCES.to_owned() + &motion).unwrap();
            // Firefox has no WebGL without an X server, even when it is headless.
            command.args(["xvfb-run", "--auto-servernum", "firefox-esr"]);
            command.args(["--headless", "--remote-debugging-port=0", "--profile"]);
            command.arg(&home);
            "listening on ws://127.0.0.1:"
        }
    };
    command.env("HOME", &home).env("TMPDIR", &home).env_remove("DISPLAY");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut supervisor = command.process_group(0).spawn().unwrap();

    let Some(port) = announced_port(supervisor.stdout.take().unwrap(), port_prefix) else {
        supervisor.wait().unwrap();
        return None;
    };
    Some((supervisor, port))
}

/// Reads a program's output up to the port number that follows `prefix`, and discards the rest in the background.
fn announced_port(output: impl Read + Send + 'static, prefix: &str) -> Option<u16> {
    let mut lines = BufReader::new(output).lines().map_while(Result::ok);
    let port = lines.find_map(|line| line.split_once(prefix)?.1.trim_end_matches('.').parse().ok());
    std::thread::spawn(move || lines.count());
    port
}
