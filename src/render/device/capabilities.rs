//! What an open device can do, and which of its quirks the renderer has to work around.

use super::fault_injection::injected_faults;

/// The facts about a device that other code branches on. They are read once, when the device opens.
#[derive(Debug)]
pub struct DeviceCaps {
    pub adapter: wgpu::AdapterInfo,
    pub features: wgpu::Features,
    pub limits: wgpu::Limits,
    /// Whether the driver runs on the CPU.
    pub is_software: bool,
    /// Whether the system may kill a long submission, which wgpu then reports as complete.
    pub may_kill_work: bool,
    /// Whether shaders become HLSL, and so may be compiled by FXC.
    pub is_dx12: bool,
    /// Whether a pass that overwrites its whole target should clear it first. That saves a tile-based GPU from loading
    /// the old pixels, and only costs time on a discrete card.
    pub prefers_clearing: bool,
}

impl DeviceCaps {
    pub(super) fn of(adapter: &wgpu::Adapter, device: &wgpu::Device) -> Self {
        let info = adapter.get_info();
        Self {
            features: device.features(),
            limits: device.limits(),
            is_software: info.device_type == wgpu::DeviceType::Cpu,
            may_kill_work: info.backend == wgpu::Backend::Metal || injected_faults().kill_period.is_some(),
            is_dx12: info.backend == wgpu::Backend::Dx12 || injected_faults().has_fxc,
            prefers_clearing: info.device_type == wgpu::DeviceType::IntegratedGpu,
            adapter: info,
        }
    }
}
