//! Shorthands for the wgpu descriptors that the renderer fills in repeatedly.

/// Creates a view of one mip level of one array layer, such as a cube face. For a 3D texture, `layer` must be 0, and
/// the view has all slices of the level.
pub fn level_view(texture: &wgpu::Texture, level: u32, layer: u32) -> wgpu::TextureView {
    let dimension = match texture.dimension() {
        wgpu::TextureDimension::D3 => wgpu::TextureViewDimension::D3,
        _ => wgpu::TextureViewDimension::D2,
    };
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(dimension),
        base_mip_level: level,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

/// Creates a pipeline with one colour target and no vertex buffers. Each stage is a module and its entry point.
pub fn render_pipeline(
    device: &wgpu::Device,
    label: &str,
    layout: Option<&wgpu::PipelineLayout>,
    vertex: (&wgpu::ShaderModule, &str),
    fragment: (&wgpu::ShaderModule, &str),
    format: wgpu::TextureFormat,
    cache: Option<&wgpu::PipelineCache>,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(label),
        layout,
        vertex: wgpu::VertexState {
            module: vertex.0,
            entry_point: Some(vertex.1),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: fragment.0,
            entry_point: Some(fragment.1),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache,
    })
}

/// Begins a render pass with `view` as its only attachment. `depth_slice` chooses the slice of a 3D texture.
pub fn color_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    depth_slice: Option<u32>,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let color_attachments = &[attachment(view, depth_slice, load)];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        ..Default::default()
    })
}

/// Describes `view` as a colour attachment whose result is stored.
pub fn attachment(
    view: &wgpu::TextureView,
    depth_slice: Option<u32>,
    load: wgpu::LoadOp<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations {
        load,
        store: wgpu::StoreOp::Store,
    };
    Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice,
        resolve_target: None,
        ops,
    })
}
