//! Finds the displays about which a driver must not even be asked whether it can present to them.

use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::Window;

const NVIDIA_VENDOR_ID: u32 = 0x10de;

/// Returns whether it is safe to ask `adapter` about a surface of `window`. NVIDIA's own driver crashes on that
/// question with some X servers that it cannot present to, such as one without GLX.
pub fn can_query_surface(adapter: &wgpu::Adapter, window: &Window) -> bool {
    let info = adapter.get_info();
    let is_nvidias_driver = info.vendor == NVIDIA_VENDOR_ID && info.driver == "NVIDIA";
    !is_nvidias_driver || !is_on_x11(window) || nvidia_can_present(&x11_extensions().unwrap_or_default())
}

pub fn is_on_x11(window: &Window) -> bool {
    let display = window.display_handle();
    display.is_ok_and(|display| matches!(display.as_raw(), RawDisplayHandle::Xlib(_)))
}

/// NVIDIA's own X server has NV-GLX, and Xwayland has DRI3.
fn nvidia_can_present(extensions: &[String]) -> bool {
    let has = |name: &str| extensions.iter().any(|extension| extension == name);
    has("GLX") && (has("NV-GLX") || has("DRI3"))
}

#[cfg(target_os = "linux")]
fn x11_extensions() -> Option<Vec<String>> {
    use x11rb::protocol::xproto::ConnectionExt;

    let (connection, _) = x11rb::connect(None).ok()?;
    let names = connection.list_extensions().ok()?.reply().ok()?.names;
    Some(
        names
            .iter()
            .map(|name| String::from_utf8_lossy(&name.name).into_owned())
            .collect(),
    )
}

#[cfg(not(target_os = "linux"))]
fn x11_extensions() -> Option<Vec<String>> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nvidias_driver_is_asked_only_about_servers_that_it_can_present_to() {
        for (extensions, can_present) in [
            ("GLX NV-GLX MIT-SHM", true),
            ("GLX DRI3 XWAYLAND", true),
            ("GLX MIT-SHM", false),
            ("DRI3 MIT-SHM", false),
        ] {
            let names: Vec<_> = extensions.split(' ').map(String::from).collect();
            assert_eq!(nvidia_can_present(&names), can_present, "{extensions}");
        }
    }
}
