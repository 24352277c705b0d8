//! The MIDI ports of a JACK server, or of PipeWire in its place. The library is loaded only if it is there.

use std::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use libloading::Library;

use super::{Backend, Sink};

const MIDI: &CStr = c"8 bit raw midi";
const NO_START_SERVER: c_int = 1;
const IS_INPUT: c_ulong = 1;
const IS_OUTPUT: c_ulong = 2;

type Handle = *mut c_void;

#[repr(C)]
struct MidiEvent {
    time: u32,
    size: usize,
    buffer: *const u8,
}

macro_rules! api {
    ($($name:ident: fn $arguments:tt $(-> $result:ty)?;)*) => {
        struct Api {
            $($name: unsafe extern "C" fn $arguments $(-> $result)?,)*
        }

        impl Api {
            /// The library stays loaded for good, since it has threads of its own.
            fn load() -> Option<&'static Self> {
                // SAFETY: it is the system's JACK library, which is made to be loaded so.
                let library: &Library = Box::leak(Box::new(unsafe { Library::new("libjack.so.0") }.ok()?));
                // SAFETY: each type is that of the function in jack.h or midiport.h.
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

pub struct Jack {
    api: Option<&'static Api>,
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
        self.client
            .take_if(|client| client.input.has_ended.load(Ordering::Relaxed));
        if self.client.is_none() {
            self.client = self.api.and_then(|api| Client::open(api, self.sink.clone()));
        }
        self.client
            .as_ref()
            .map(|client| client.connect(is_wanted))
            .unwrap_or_default()
    }
}

struct Client {
    handle: Handle,
    /// The callbacks point to it, so it has a place of its own. It is dropped after the client has closed.
    input: Arc<Input>,
}

struct Input {
    api: &'static Api,
    port: Handle,
    sink: Sink,
    has_ended: AtomicBool,
}

// SAFETY: a JACK client is not bound to the thread that opened it.
unsafe impl Send for Client {}
// SAFETY: JACK lets its own thread read a port's buffer while another asks about the port.
unsafe impl Send for Input {}
// SAFETY: as above.
unsafe impl Sync for Input {}

impl Client {
    /// None while no server runs.
    fn open(api: &'static Api, sink: Sink) -> Option<Self> {
        extern "C" fn keep_quiet(_: *const c_char) {}
        // SAFETY: the strings end in a zero, no handle is used if it is null, and `input` outlives the client.
        unsafe {
            (api.jack_set_error_function)(keep_quiet);
            (api.jack_set_info_function)(keep_quiet);
            let handle = (api.jack_client_open)(c"halfshade".as_ptr(), NO_START_SERVER, null_mut());
            if handle.is_null() {
                return None;
            }
            let port = (api.jack_port_register)(handle, c"in".as_ptr(), MIDI.as_ptr(), IS_INPUT, 0);
            let client = Self {
                handle,
                input: Input {
                    api,
                    port,
                    sink,
                    has_ended: false.into(),
                }
                .into(),
            };
            let input = Arc::as_ptr(&client.input).cast_mut().cast();
            (api.jack_on_shutdown)(handle, on_shutdown, input);
            let is_ready = !port.is_null() && (api.jack_set_process_callback)(handle, process, input) == 0;
            (is_ready && (api.jack_activate)(handle) == 0).then_some(client)
        }
    }

    fn connect(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
        let (Input { api, port, .. }, mut connected) = (&*self.input, Vec::new());
        // SAFETY: the client is open. The list is null, or ends in a null, and its names are read before it is freed.
        unsafe {
            let list = (api.jack_get_ports)(self.handle, null(), MIDI.as_ptr(), IS_OUTPUT);
            if list.is_null() {
                return connected;
            }
            for source in (0..)
                .map(|index| *list.add(index))
                .take_while(|source| !source.is_null())
            {
                let name = CStr::from_ptr(source).to_string_lossy();
                if (api.jack_port_connected_to)(*port, source) != 0 {
                    connected.push(name.into_owned());
                } else if is_wanted(&name) {
                    (api.jack_connect)(self.handle, source, (api.jack_port_name)(*port));
                }
            }
            (api.jack_free)(list.cast());
        }
        connected
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // SAFETY: it is open, and is not used again.
        unsafe { (self.input.api.jack_client_close)(self.handle) };
    }
}

unsafe extern "C" fn process(frames: u32, input: *mut c_void) -> c_int {
    // SAFETY: `input` is the client's. JACK keeps the buffer, and the bytes of each event, until this returns.
    unsafe {
        let Input { api, port, sink, .. } = &*input.cast();
        let buffer = (api.jack_port_get_buffer)(*port, frames);
        for index in 0..(api.jack_midi_get_event_count)(buffer) {
            let mut event = MidiEvent {
                time: 0,
                size: 0,
                buffer: null(),
            };
            if (api.jack_midi_event_get)(&mut event, buffer, index) == 0 && !event.buffer.is_null() {
                sink.send(std::slice::from_raw_parts(event.buffer, event.size));
            }
        }
    }
    0
}

unsafe extern "C" fn on_shutdown(input: *mut c_void) {
    // SAFETY: `input` is the client's.
    unsafe { &*input.cast::<Input>() }
        .has_ended
        .store(true, Ordering::Relaxed);
}
