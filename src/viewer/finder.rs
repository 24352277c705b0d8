//! Opens the files that macOS's Finder sends to the app, after a double click or a drop on its icon.
//!
//! AppKit passes them to the method `application:openURLs:` of the application's delegate. winit 0.30 installs its own
//! delegate, which lacks that method and must not be replaced. This file therefore adds the method to winit's class.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::command::Command;
use super::event_sender::EventSender;

/// A pointer to an object, a class or a selector of the Objective-C runtime.
type Object = *const c_void;
type OpenUrls = extern "C" fn(delegate: Object, selector: Object, application: Object, urls: Object);

/// The size of the longest path on macOS, with its terminating NUL.
const PATH_MAX: usize = 1024;

static COMMANDS: OnceLock<EventSender<Command>> = OnceLock::new();

#[link(name = "objc")]
unsafe extern "C" {
    fn objc_getClass(name: *const c_char) -> Object;
    fn sel_registerName(name: *const c_char) -> Object;
    fn class_addMethod(class: Object, selector: Object, method: OpenUrls, types: *const c_char) -> i8;
}

#[link(name = "CoreFoundation", kind = "framework")]
unsafe extern "C" {
    fn CFArrayGetCount(array: Object) -> isize;
    fn CFArrayGetValueAtIndex(array: Object, index: isize) -> Object;
    fn CFURLGetFileSystemRepresentation(url: Object, resolves_base: u8, buffer: *mut u8, capacity: isize) -> u8;
}

/// Sends a command for each file that Finder opens from now on. Call this after the event loop has been created, which
/// registers winit's class, and before it runs, which delivers the file that the app was started for.
pub fn open_files_with(commands: EventSender<Command>) {
    let _ = COMMANDS.set(commands);
    // SAFETY: the names are NUL-terminated, and the class is checked for null. The type encoding says that the method
    // returns nothing and takes two objects after the receiver and the selector, as `open_urls` does.
    unsafe {
        let class = objc_getClass(c"WinitApplicationDelegate".as_ptr());
        if !class.is_null() {
            let selector = sel_registerName(c"application:openURLs:".as_ptr());
            class_addMethod(class, selector, open_urls, c"v@:@@".as_ptr());
        }
    }
}

/// Opens the first of `urls`, since the window shows one shader.
extern "C" fn open_urls(_delegate: Object, _selector: Object, _application: Object, urls: Object) {
    let mut buffer = [0; PATH_MAX];
    // SAFETY: AppKit passes an NSArray of NSURLs that outlives this call, and those are toll-free bridged to CFArray
    // and CFURL. The index is within the array, and the capacity is that of the buffer.
    let has_path = unsafe {
        CFArrayGetCount(urls) > 0 && {
            let url = CFArrayGetValueAtIndex(urls, 0);
            CFURLGetFileSystemRepresentation(url, 1, buffer.as_mut_ptr(), PATH_MAX as isize) != 0
        }
    };
    if has_path
        && let Ok(path) = CStr::from_bytes_until_nul(&buffer)
        && let Some(commands) = COMMANDS.get()
    {
        commands.send(Command::OpenFile(PathBuf::from(OsStr::from_bytes(path.to_bytes()))));
    }
}
