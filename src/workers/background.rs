//! Keeps a worker process out of the way of the program that the user is working with.

/// Lowers this process's priority, and shields it from the terminal's Ctrl+C, which its parent would take for a crash.
/// Call this before starting any thread or process, because those inherit the priority.
#[cfg(unix)]
pub fn move_to_background() {
    const NICENESS: libc::c_int = 10;
    // SAFETY: both calls take only integers. If one fails, the process stays as it was.
    unsafe {
        libc::nice(NICENESS);
        libc::setpgid(0, 0);
    }
}

/// Lowers this process's priority, and shields it from the console's Ctrl+C, which its parent would take for a crash.
#[cfg(windows)]
pub fn move_to_background() {
    use std::ffi::c_void;

    const BELOW_NORMAL_PRIORITY_CLASS: u32 = 0x4000;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentProcess() -> *mut c_void;
        fn SetPriorityClass(process: *mut c_void, class: u32) -> i32;
        fn SetConsoleCtrlHandler(handler: *const c_void, add: i32) -> i32;
    }
    // SAFETY: the current process's handle is always valid, and adding a null handler means that Ctrl+C is ignored.
    unsafe {
        SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS);
        SetConsoleCtrlHandler(std::ptr::null(), 1);
    }
}
