//! A private X server with a window manager, and the X11 requests that tests make to it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use image::RgbImage;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xfixes::ConnectionExt as _;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, ImageFormat, PropMode,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::harness::poll;
use crate::support::Run;

pub const SCREEN: [u32; 2] = [800, 600];
/// Xvfb's arguments to leave out the GLX extension, which takes longer to load than all the rest of the server.
pub const WITHOUT_GLX: &[&str] = &["-extension", "GLX"];

/// A child process that is killed when it is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, name: &str) {
        Command::new("kill")
            .args(["-s", name, &self.0.id().to_string()])
            .status()
            .unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Display {
    /// The value of DISPLAY.
    pub name: String,
    connection: RustConnection,
    root: Window,
    server: Process,
    _manager: Process,
}

impl Display {
    /// Starts a server [`WITHOUT_GLX`].
    pub fn start(home: &Path) -> Self {
        Self::start_with(home, WITHOUT_GLX)
    }

    /// Starts a server with these arguments, besides those that every test needs.
    pub fn start_with(home: &Path, arguments: &[&str]) -> Self {
        let mut server = Command::new("Xvfb");
        server.args(arguments);
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]);
        server
            .arg(format!("{}x{}x24", SCREEN[0], SCREEN[1]))
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Process(server.spawn().expect("the window's tests need Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .expect("Xvfb did not start");
        let name = format!(":{}", number.unwrap());
        let (connection, _) = RustConnection::connect(Some(&name)).unwrap();

        // Openbox misses a window that opens while it starts, and runs this command in HOME when it is ready.
        let mut manager = Command::new("openbox");
        manager
            .args(["--sm-disable", "--startup", "touch ready"])
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        manager
            .env("DISPLAY", &name)
            .env("HOME", home)
            .env("XDG_CONFIG_HOME", home)
            .env("XDG_CACHE_HOME", home);
        let manager = Process(manager.spawn().expect("the window's tests need openbox"));
        poll(|| home.join("ready").exists().then_some(())).expect("openbox did not start");
        Self {
            name,
            root: connection.setup().roots[0].root,
            connection,
            server,
            _manager: manager,
        }
    }

    #[track_caller]
    pub fn xdotool(&self, arguments: &str) {
        Run::of(
            Command::new("xdotool")
                .env("DISPLAY", &self.name)
                .args(arguments.split_whitespace()),
        )
        .succeeded();
    }

    fn atom(&self, name: &str) -> u32 {
        self.connection
            .intern_atom(false, name.as_bytes())
            .unwrap()
            .reply()
            .unwrap()
            .atom
    }

    /// Returns the bytes of a window property. They are empty if the window lacks the property or has closed.
    fn property(&self, window: Window, name: &str) -> Vec<u8> {
        let request = self
            .connection
            .get_property(false, window, self.atom(name), AtomEnum::ANY, 0, 1024)
            .unwrap();
        request.reply().map(|reply| reply.value).unwrap_or_default()
    }

    fn u32_property(&self, window: Window, name: &str) -> Vec<u32> {
        self.property(window, name)
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u32::from_ne_bytes)
            .collect()
    }

    /// Returns the top-level windows in stacking order, from bottom to top.
    pub fn windows(&self) -> Vec<Window> {
        self.u32_property(self.root, "_NET_CLIENT_LIST_STACKING")
    }

    pub fn focus(&self) -> Window {
        self.connection.get_input_focus().unwrap().reply().unwrap().focus
    }

    pub fn title(&self, window: Window) -> String {
        String::from_utf8(self.property(window, "_NET_WM_NAME")).unwrap()
    }

    /// Whether the window has this `_NET_WM_STATE`: ABOVE, FULLSCREEN or HIDDEN.
    pub fn has_state(&self, window: Window, state: &str) -> bool {
        self.u32_property(window, "_NET_WM_STATE")
            .contains(&self.atom(&format!("_NET_WM_STATE_{state}")))
    }

    /// Returns the window's pixels, or `None` while it is hidden, partly off the screen, or being resized.
    pub fn pixels(&self, window: Window) -> Option<RgbImage> {
        let size = self.connection.get_geometry(window).ok()?.reply().ok()?;
        let request = self
            .connection
            .get_image(ImageFormat::Z_PIXMAP, window, 0, 0, size.width, size.height, !0);
        let bytes = request.ok()?.reply().ok()?.data;
        let colors = bytes
            .as_chunks()
            .0
            .iter()
            .flat_map(|&[blue, green, red, _]| [red, green, blue]);
        RgbImage::from_raw(size.width.into(), size.height.into(), colors.collect())
    }

    pub fn shows_pointer(&self) -> bool {
        self.connection.xfixes_query_version(4, 0).unwrap().reply().unwrap();
        let cursor = self.connection.xfixes_get_cursor_image().unwrap().reply().unwrap();
        cursor.cursor_image.iter().any(|pixel| pixel >> 24 != 0)
    }

    fn create_window(&self) -> Window {
        let window = self.connection.generate_id().unwrap();
        let settings = CreateWindowAux::new();
        let class = WindowClass::INPUT_OUTPUT;
        self.connection
            .create_window(0, window, self.root, 0, 0, 40, 40, 0, class, 0, &settings)
            .unwrap();
        window
    }

    /// Opens an empty window that represents the user's editor, and gives it the focus.
    pub fn open_editor(&self) -> Window {
        let editor = self.create_window();
        self.connection.map_window(editor).unwrap().check().unwrap();
        poll(|| self.windows().contains(&editor).then_some(())).expect("the editor did not open");
        self.xdotool(&format!("windowactivate {editor}"));
        poll(|| (self.focus() == editor).then_some(editor)).expect("the editor did not get the focus")
    }

    /// Asks the window manager to close a window, as its close button does.
    pub fn close(&self, window: Window) {
        let message = ClientMessageEvent::new(32, window, self.atom("_NET_CLOSE_WINDOW"), [CURRENT_TIME, 2, 0, 0, 0]);
        self.connection
            .send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT, message)
            .unwrap()
            .check()
            .unwrap();
    }

    /// Waits until the clipboard holds text, and returns it.
    pub fn clipboard(&self) -> String {
        let window = self.create_window();
        let [selection, text] = ["CLIPBOARD", "UTF8_STRING"].map(|name| self.atom(name));
        let copied = poll(|| {
            self.connection
                .convert_selection(window, selection, text, selection, CURRENT_TIME)
                .unwrap();
            let bytes = self.property(window, "CLIPBOARD");
            (!bytes.is_empty()).then_some(bytes)
        });
        String::from_utf8(copied.expect("nothing was copied")).unwrap()
    }

    /// Drops a file on `target` through the XDND protocol, as a file manager does.
    pub fn drop_file(&self, target: Window, path: &Path) {
        let x11 = &self.connection;
        let source = self.create_window();
        let uri_list = self.atom("text/uri-list");
        let send = |kind: &str, data: [u32; 5]| {
            let message = ClientMessageEvent::new(32, target, self.atom(kind), data);
            x11.send_event(false, target, EventMask::NO_EVENT, message)
                .unwrap()
                .check()
                .unwrap();
        };
        x11.set_selection_owner(source, self.atom("XdndSelection"), CURRENT_TIME)
            .unwrap();
        send("XdndEnter", [source, 5 << 24, uri_list, NONE, NONE]);
        send(
            "XdndPosition",
            [source, 0, 0, CURRENT_TIME, self.atom("XdndActionCopy")],
        );
        let request = poll(|| match x11.poll_for_event().unwrap()? {
            Event::SelectionRequest(request) => Some(request),
            _ => None,
        });
        let request = request.expect("the window did not ask for the file's name");
        let uri = format!("file://{}\r\n", path.display()).replace(' ', "%20");
        x11.change_property8(PropMode::REPLACE, target, request.property, uri_list, uri.as_bytes())
            .unwrap();
        let reply = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: request.time,
            requestor: target,
            selection: request.selection,
            target: uri_list,
            property: request.property,
        };
        x11.send_event(false, target, EventMask::NO_EVENT, reply).unwrap();
        send("XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
    }
}

/// Stops the X server with SIGTERM, because SIGKILL would leave its socket behind.
impl Drop for Display {
    fn drop(&mut self) {
        self.server.signal("TERM");
        let _ = self.server.0.wait();
    }
}
