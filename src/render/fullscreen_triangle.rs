//! The one vertex shader that covers a whole render target.

/// The name of the vertex shader in a module that [`create_module`] returns.
pub const ENTRY_POINT: &str = "fullscreen_triangle";

/// Creates a WGSL module that consists of `sources` and fullscreen_triangle.wgsl.
pub fn create_module(device: &wgpu::Device, label: &str, sources: &[&str]) -> wgpu::ShaderModule {
    let source = sources.concat() + include_str!("fullscreen_triangle.wgsl");
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    })
}
