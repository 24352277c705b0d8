//! The `halfshade` program. The command line itself is in the library's `cli` module.

fn main() -> std::process::ExitCode {
    halfshade::isolate_compiler();
    silence_mesa_device_selection();
    if cfg!(target_os = "macos") && halfshade::cli::desktop::Launch::detect().is_some() {
        add_package_managers_to_path();
    }
    halfshade::cli::run()
}

/// Adds the folders of Homebrew and MacPorts to the PATH, so that ffmpeg is found there. An app that Finder starts has
/// only the system's folders.
fn add_package_managers_to_path() {
    let mut path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    path.push(":/opt/homebrew/bin:/usr/local/bin:/opt/local/bin");
    // SAFETY: no other thread has been started yet, so none can be reading the environment.
    unsafe { std::env::set_var("PATH", path) };
}

/// Turns off Mesa's device selection layer when there is no desktop session, unless the user has selected a GPU through
/// it. Outside a session, that layer prints an error about Wayland each time Vulkan starts.
fn silence_mesa_device_selection() {
    let is_layer_needed = ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"]
        .iter()
        .any(|name| std::env::var_os(name).is_some());
    if !is_layer_needed {
        // SAFETY: no other thread has been started yet, so none can be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
