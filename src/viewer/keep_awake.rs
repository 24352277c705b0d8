//! Keeps the display from blanking, and the screen saver from starting, during a show.
//!
//! No one mechanism works everywhere, so each that applies is used:
//!
//! | System | Mechanism |
//! |---|---|
//! | macOS, Windows | A power assertion or the thread's execution state, through `keepawake` |
//! | Linux desktops | The D-Bus service `org.freedesktop.ScreenSaver`, through `keepawake` |
//! | X11, which may have no such service | The Suspend request of the MIT-SCREEN-SAVER extension |
//! | Wayland, likewise | The idle-inhibit protocol |
//!
//! The system ends all of them when the process exits, even if nothing is dropped.

use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

#[cfg(target_os = "linux")]
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

/// The result of asking one mechanism. An error is only logged, because most systems lack some of the mechanisms.
type InhibitResult<T> = Result<T, Box<dyn Error>>;

/// Keeps the display awake until it is dropped.
pub struct KeepAwake {
    _system: InhibitorThread,
    #[cfg(target_os = "linux")]
    _display_server: Option<DisplayServerInhibitor>,
}

impl KeepAwake {
    /// Starts keeping the display of `window` awake. This does not wait for D-Bus, and a failure is only logged.
    ///
    /// On Wayland, the compositor honours the request only while the window is visible.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn start(window: &Arc<Window>) -> Self {
        Self {
            _system: InhibitorThread::start("keep awake", SystemInhibitor::new),
            #[cfg(target_os = "linux")]
            _display_server: DisplayServerInhibitor::new(window),
        }
    }
}

/// A thread that creates an inhibitor, holds it, and drops it after this handle has been dropped.
///
/// Creating and dropping an inhibitor can block on another process. Windows also ties the request to the thread that
/// made it, so that thread has to stay alive, and has to be the one that ends the request.
struct InhibitorThread {
    /// Nothing is ever sent. The thread wakes when the channel disconnects.
    _release: Sender<()>,
}

impl InhibitorThread {
    fn start<Inhibitor: 'static>(name: &'static str, create: fn() -> InhibitResult<Inhibitor>) -> Self {
        let (release, released) = mpsc::channel();
        let spawned = thread::Builder::new()
            .name(name.into())
            .spawn(move || Self::run(name, create, &released));
        if let Err(cause) = spawned {
            log::warn!("{name}: cannot start a thread: {cause}");
        }
        Self { _release: release }
    }

    fn run<Inhibitor>(name: &str, create: fn() -> InhibitResult<Inhibitor>, released: &Receiver<()>) {
        match create() {
            Ok(inhibitor) => {
                log::info!("{name}: the screen saver is inhibited");
                let _ = released.recv();
                drop(inhibitor);
            }
            Err(cause) => log::warn!("{name}: cannot inhibit the screen saver: {cause}"),
        }
    }
}

/// A request to the operating system, or on Linux to the desktop's D-Bus service.
struct SystemInhibitor {
    /// This is `None` only while the inhibitor is being dropped.
    request: Option<keepawake::KeepAwake>,
}

impl SystemInhibitor {
    fn new() -> InhibitResult<Self> {
        Ok(Self {
            request: Some(Self::request()?),
        })
    }

    fn request() -> keepawake::Result<keepawake::KeepAwake> {
        // On Windows, a display that is kept on does not keep the system from sleeping. On Linux, `idle` would need
        // logind as well, and without it the whole request would fail.
        let prevents_system_sleep = !cfg!(target_os = "linux");
        keepawake::Builder::default()
            .display(true)
            .idle(prevents_system_sleep)
            .reason("Playing a show")
            .app_name("halfshade")
            .app_reverse_domain("halfshade")
            .create()
    }
}

impl Drop for SystemInhibitor {
    fn drop(&mut self) {
        let mut requests = Vec::from_iter(self.request.take());
        // On Linux, `keepawake` panics in its own `drop` if the D-Bus call fails, and the user would be told of a bug.
        // A second request shows whether the service still answers. If it does not, there is nothing left to release.
        if cfg!(target_os = "linux") {
            match Self::request() {
                Ok(probe) => requests.push(probe),
                Err(cause) => {
                    log::warn!("keep awake: the screen saver service has gone: {cause}");
                    std::mem::forget(requests);
                    return;
                }
            }
        }
        // The service can still reject the call. Each request is dropped by itself, because a second panic during the
        // unwinding of the first would abort the process.
        for request in requests {
            if panic::catch_unwind(AssertUnwindSafe(|| drop(request))).is_err() {
                log::warn!("keep awake: the screen saver service did not release a request");
            }
        }
    }
}

/// A request to the X server or the Wayland compositor that shows the window.
#[cfg(target_os = "linux")]
enum DisplayServerInhibitor {
    X11 { _thread: InhibitorThread },
    Wayland { _inhibitor: Box<wayland::IdleInhibitor> },
}

#[cfg(target_os = "linux")]
impl DisplayServerInhibitor {
    fn new(window: &Arc<Window>) -> Option<Self> {
        let handle = window.window_handle().map(|handle| handle.as_raw());
        if let Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)) = handle {
            let thread = InhibitorThread::start("keep awake x11", x11::suspend_screen_saver);
            return Some(Self::X11 { _thread: thread });
        }
        match wayland::IdleInhibitor::new(window) {
            Ok(inhibitor) => Some(Self::Wayland {
                _inhibitor: Box::new(inhibitor),
            }),
            Err(cause) => {
                log::warn!("keep awake: cannot inhibit idling on Wayland: {cause}");
                None
            }
        }
    }
}

#[cfg(target_os = "linux")]
mod x11 {
    use x11rb::protocol::screensaver::ConnectionExt as _;
    use x11rb::protocol::xproto::{ConnectionExt as _, ScreenSaver};
    use x11rb::rust_connection::RustConnection;

    use crate::viewer::keep_awake::InhibitResult;

    /// Suspends the X server's screen saver and its power management timers until the returned connection is closed.
    pub fn suspend_screen_saver() -> InhibitResult<RustConnection> {
        // winit has opened the display that `DISPLAY` names too.
        let (connection, _screen) = RustConnection::connect(None)?;
        // Suspend was added in version 1.1 of the extension.
        connection.screensaver_query_version(1, 1)?.reply()?;
        connection.screensaver_suspend(1)?.check()?;
        // Suspending does not end a screen saver that is already on, as it may be when a script starts the show.
        connection.force_screen_saver(ScreenSaver::RESET)?.check()?;
        Ok(connection)
    }
}

#[cfg(target_os = "linux")]
mod wayland {
    use std::sync::Arc;

    use wayland_client::backend::{Backend, ObjectId};
    use wayland_client::globals::{GlobalListContents, registry_queue_init};
    use wayland_client::protocol::wl_registry::{self, WlRegistry};
    use wayland_client::protocol::wl_surface::WlSurface;
    use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop};
    use wayland_protocols::wp::idle_inhibit::zv1::client::zwp_idle_inhibit_manager_v1::ZwpIdleInhibitManagerV1;
    use wayland_protocols::wp::idle_inhibit::zv1::client::zwp_idle_inhibitor_v1::ZwpIdleInhibitorV1;
    use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
    use winit::window::Window;

    use crate::viewer::keep_awake::InhibitResult;

    /// An idle inhibitor on a window's surface.
    ///
    /// A surface can be named only on the connection that created it, so this shares winit's connection, with an event
    /// queue of its own.
    pub struct IdleInhibitor {
        inhibitor: ZwpIdleInhibitorV1,
        queue: EventQueue<IgnoreEvents>,
        /// The window keeps the connection and the surface alive. It is the last field, so that it is dropped last.
        _window: Arc<Window>,
    }

    impl IdleInhibitor {
        /// Creates the inhibitor, which takes one round trip to the compositor. Fails if the compositor lacks the
        /// protocol.
        pub fn new(window: &Arc<Window>) -> InhibitResult<Self> {
            let RawDisplayHandle::Wayland(display_handle) = window.display_handle()?.as_raw() else {
                return Err("the display is not a Wayland display".into());
            };
            let RawWindowHandle::Wayland(window_handle) = window.window_handle()?.as_raw() else {
                return Err("the window is not a Wayland surface".into());
            };

            // SAFETY: the pointer is winit's `wl_display`, which stays open for as long as the window exists. Every
            // clone of the backend is dropped either in this function, or with `queue` before `_window`.
            let backend = unsafe { Backend::from_foreign_display(display_handle.display.as_ptr().cast()) };
            let connection = Connection::from_backend(backend);
            // SAFETY: the pointer is the window's `wl_surface`. Its id is used only in this function, which borrows the
            // window.
            let surface_id =
                unsafe { ObjectId::from_ptr(WlSurface::interface(), window_handle.surface.as_ptr().cast()) }?;
            let surface = WlSurface::from_id(&connection, surface_id)?;

            let (globals, queue) = registry_queue_init::<IgnoreEvents>(&connection)?;
            let manager: ZwpIdleInhibitManagerV1 = globals.bind(&queue.handle(), 1..=1, ())?;
            let inhibitor = manager.create_inhibitor(&surface, &queue.handle(), ());
            // An inhibitor outlives its manager.
            manager.destroy();
            // If the socket is full, winit's next flush sends these requests.
            let _ = queue.flush();
            Ok(Self {
                inhibitor,
                queue,
                _window: Arc::clone(window),
            })
        }
    }

    impl Drop for IdleInhibitor {
        fn drop(&mut self) {
            self.inhibitor.destroy();
            let _ = self.queue.flush();
        }
    }

    /// The state of the event queue. The idle-inhibit objects have no events, and later globals are of no interest.
    struct IgnoreEvents;

    delegate_noop!(IgnoreEvents: ZwpIdleInhibitManagerV1);
    delegate_noop!(IgnoreEvents: ZwpIdleInhibitorV1);

    impl Dispatch<WlRegistry, GlobalListContents> for IgnoreEvents {
        fn event(
            _state: &mut Self,
            _registry: &WlRegistry,
            _event: wl_registry::Event,
            _globals: &GlobalListContents,
            _connection: &Connection,
            _queue: &QueueHandle<Self>,
        ) {
        }
    }
}
