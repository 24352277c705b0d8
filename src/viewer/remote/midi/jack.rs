//! Reads the MIDI ports of a JACK server, or of PipeWire's replacement for it.
//!
//! libjack is loaded at run time, so that the program builds and runs without it.

use std::ffi::{CStr, CString, c_char, c_int, c_ulong, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use libloading::Library;

use super::backend::{Backend, Sink};

// These are `JACK_DEFAULT_MIDI_TYPE`, `JackNoStartServer`, `JackPortIsInput` and `JackPortIsOutput` in jack/types.h.
const MIDI_PORT_TYPE: &CStr = c"8 bit raw midi";
const NO_START_SERVER: c_int = 1;
const PORT_IS_INPUT: c_ulong = 1;
const PORT_IS_OUTPUT: c_ulong = 2;

/// An opaque pointer to one of JACK's objects: a client, a port or a port's buffer.
type Handle = *mut c_void;

/// The layout of `jack_midi_event_t`.
#[repr(C)]
struct MidiEvent {
    time: u32,
    size: usize,
    buffer: *const u8,
}

/// Defines the struct `Api`, with a pointer for each of the listed functions, and `Api::load`, which looks them up.
macro_rules! api {
    ($($name:ident: fn $arguments:tt $(-> $result:ty)?;)*) => {
        struct Api {
            $($name: unsafe extern "C" fn $arguments $(-> $result)?,)*
        }

        impl Api {
            /// Loads libjack, or returns `None` if it is not installed. The library is never unloaded, because it
            /// starts threads of its own.
            fn load() -> Option<&'static Self> {
                // SAFETY: this is the system's JACK library, whose initialisers are meant to run when it is loaded.
                let library = unsafe { Library::new("libjack.so.0") }.ok()?;
                let library: &Library = Box::leak(Box::new(library));
                // SAFETY: each function has the type that jack.h or midiport.h declares, and the library stays loaded.
                let api = unsafe { Self { $($name: *library.get(stringify!($name).as_bytes()).ok()?,)* } };
                Some(Box::leak(Box::new(api)))
            }
        }
    };
}

api! {
    jack_set_error_function: fn(extern "C" fn(*const c_char));
    jack_set_info_function: fn(extern "C" fn(*const c_char));
    jack_client_close: fn(Handle) -> c_int;
    jack_client_open: fn(*const c_char, c_int, *mut c_int, ...) -> Handle;
    jack_port_register: fn(Handle, *const c_char, *const c_char, c_ulong, c_ulong) -> Handle;
    jack_set_process_callback: fn(Handle, unsafe extern "C" fn(u32, *mut c_void) -> c_int, *mut c_void) -> c_int;
    jack_on_shutdown: fn(Handle, unsafe extern "C" fn(*mut c_void), *mut c_void);
    jack_activate: fn(Handle) -> c_int;
    jack_get_ports: fn(Handle, *const c_char, *const c_char, c_ulong) -> *mut *const c_char;
    jack_free: fn(*mut c_void);
    jack_port_name: fn(Handle) -> *const c_char;
    jack_port_connected_to: fn(Handle, *const c_char) -> c_int;
    jack_connect: fn(Handle, *const c_char, *const c_char) -> c_int;
    jack_port_get_buffer: fn(Handle, u32) -> Handle;
    jack_midi_get_event_count: fn(Handle) -> u32;
    jack_midi_event_get: fn(*mut MidiEvent, Handle, u32) -> c_int;
}

/// The back end for JACK. It connects whenever a server is running, and again after the server has restarted.
pub struct Jack {
    /// The functions of libjack, or `None` if it is not installed.
    api: Option<&'static Api>,
    /// The connection to the server, or `None` while no server is running.
    client: Option<Client>,
    sink: Sink,
}

impl Jack {
    pub fn new(sink: Sink) -> Self {
        Self {
            api: Api::load(),
            client: None,
            sink,
        }
    }
}

impl Backend for Jack {
    fn scan(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
        let Some(api) = self.api else {
            return Vec::new();
        };
        if self.client.as_ref().is_some_and(Client::has_server_stopped) {
            self.client = None;
        }
        if self.client.is_none() {
            self.client = Client::open(api, self.sink.clone());
        }
        match &self.client {
            Some(client) => client.connect_sources(is_wanted),
            None => Vec::new(),
        }
    }
}

/// An open JACK client with one MIDI input port.
struct Client {
    handle: Handle,
    /// JACK's callbacks hold a pointer to this, so it is on the heap, and is freed only after the client has closed.
    state: Arc<CallbackState>,
}

/// The data that JACK's threads use in the callbacks.
struct CallbackState {
    api: &'static Api,
    input_port: Handle,
    sink: Sink,
    has_server_stopped: AtomicBool,
}

// SAFETY: a JACK client is not bound to the thread that opened it.
unsafe impl Send for Client {}
// SAFETY: only `input_port` is not `Send` by itself, and a JACK port is not bound to the thread that registered it.
unsafe impl Send for CallbackState {}
// SAFETY: JACK allows its process thread to read a port's buffer while another thread queries or connects the port.
unsafe impl Sync for CallbackState {}

impl Client {
    /// Connects to the server, and registers the input port. Returns `None` if no server is running.
    fn open(api: &'static Api, sink: Sink) -> Option<Self> {
        // Without this, libjack prints several lines for every scan that finds no server.
        extern "C" fn discard_message(_message: *const c_char) {}

        // SAFETY: the message handler ignores its argument, the name is a C string, and the status pointer may be null.
        let handle = unsafe {
            (api.jack_set_error_function)(discard_message);
            (api.jack_set_info_function)(discard_message);
            (api.jack_client_open)(c"halfshade".as_ptr(), NO_START_SERVER, null_mut())
        };
        if handle.is_null() {
            return None;
        }
        // SAFETY: `handle` is an open client, and both strings are C strings.
        let input_port =
            unsafe { (api.jack_port_register)(handle, c"in".as_ptr(), MIDI_PORT_TYPE.as_ptr(), PORT_IS_INPUT, 0) };

        // From here on, an early return drops `client`, which closes the handle.
        let client = Self {
            handle,
            state: Arc::new(CallbackState {
                api,
                input_port,
                sink,
                has_server_stopped: AtomicBool::new(false),
            }),
        };
        if input_port.is_null() {
            return None;
        }
        let state: *mut c_void = Arc::as_ptr(&client.state).cast_mut().cast();
        // SAFETY: `handle` is an open client. `state` points to the `CallbackState` that both callbacks expect, and
        // stays valid until the client has closed.
        let is_active = unsafe {
            (api.jack_on_shutdown)(handle, on_shutdown, state);
            (api.jack_set_process_callback)(handle, on_process, state) == 0 && (api.jack_activate)(handle) == 0
        };
        is_active.then_some(client)
    }

    fn has_server_stopped(&self) -> bool {
        self.state.has_server_stopped.load(Ordering::Relaxed)
    }

    /// Connects each MIDI output port whose name `is_wanted` accepts to the input port.
    ///
    /// Returns the names of the ports that were already connected, by an earlier call or by the user's patchbay. A new
    /// connection is listed from the next call on.
    fn connect_sources(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
        let api = self.state.api;
        let input_port = self.state.input_port;
        let mut connected = Vec::new();
        for source in self.source_ports() {
            let name = source.to_string_lossy();
            // SAFETY: `input_port` belongs to this open client, and `source` is a C string.
            let is_connected = unsafe { (api.jack_port_connected_to)(input_port, source.as_ptr()) } != 0;
            if is_connected {
                connected.push(name.into_owned());
            } else if is_wanted(&name) {
                // SAFETY: the client is open, `input_port` belongs to it, and both names are C strings.
                unsafe { (api.jack_connect)(self.handle, source.as_ptr(), (api.jack_port_name)(input_port)) };
            }
        }
        connected
    }

    /// Returns the names of all MIDI output ports on the server.
    fn source_ports(&self) -> Vec<CString> {
        let api = self.state.api;
        let mut names = Vec::new();
        // SAFETY: the client is open. The list is either null, or an array of C strings that ends with a null pointer.
        // Its names are copied before it is freed.
        unsafe {
            let list = (api.jack_get_ports)(self.handle, null(), MIDI_PORT_TYPE.as_ptr(), PORT_IS_OUTPUT);
            if list.is_null() {
                return names;
            }
            let mut entry = list;
            while !(*entry).is_null() {
                names.push(CStr::from_ptr(*entry).to_owned());
                entry = entry.add(1);
            }
            (api.jack_free)(list.cast());
        }
        names
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // SAFETY: the client is open, and its handle is not used again.
        unsafe { (self.state.api.jack_client_close)(self.handle) };
    }
}

/// Passes the MIDI events of one audio period to the sink. JACK calls this on its real-time thread.
unsafe extern "C" fn on_process(frame_count: u32, state: *mut c_void) -> c_int {
    // SAFETY: `state` is the pointer that `Client::open` registered, which is valid while the client is open.
    let state = unsafe { &*state.cast::<CallbackState>() };
    let api = state.api;
    // SAFETY: JACK keeps the port's buffer, and the bytes of each event in it, valid until this callback returns.
    unsafe {
        let buffer = (api.jack_port_get_buffer)(state.input_port, frame_count);
        let event_count = (api.jack_midi_get_event_count)(buffer);
        for index in 0..event_count {
            let mut event = MidiEvent {
                time: 0,
                size: 0,
                buffer: null(),
            };
            let status = (api.jack_midi_event_get)(&mut event, buffer, index);
            if status == 0 && !event.buffer.is_null() {
                state.sink.send(std::slice::from_raw_parts(event.buffer, event.size));
            }
        }
    }
    0
}

/// Notes that the server has stopped, so that the next scan closes the client and tries to open a new one.
unsafe extern "C" fn on_shutdown(state: *mut c_void) {
    // SAFETY: `state` is the pointer that `Client::open` registered, which is valid while the client is open.
    let state = unsafe { &*state.cast::<CallbackState>() };
    state.has_server_stopped.store(true, Ordering::Relaxed);
}
