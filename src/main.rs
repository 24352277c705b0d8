//! The `halfshade` program. The command line itself is in the library's `cli` module.

fn main() -> std::process::ExitCode {
    halfshade::isolate_compiler();
    silence_mesa_device_selection();
    halfshade::cli::run()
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
