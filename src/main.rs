fn main() -> std::process::ExitCode {
    halfshade::isolate_compiler();
    quiet_mesa();
    halfshade::cli::run()
}

/// Outside a desktop session, Mesa's layer for ordering GPUs prints an error about Wayland each time Vulkan starts.
fn quiet_mesa() {
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"]
        .iter()
        .all(|name| std::env::var_os(name).is_none())
    {
        // SAFETY: no other thread has been started yet, so none can be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
