//! Helpers for the renderer's own compute shaders, which have one entry point and one bind group.

use crate::render::Gpu;

impl Gpu {
    /// Creates a compute pipeline from a shader with one entry point. `constants` sets its `override` declarations.
    pub(in crate::render) fn kernel(
        &self,
        source: wgpu::ShaderModuleDescriptor,
        constants: &[(&str, f64)],
    ) -> wgpu::ComputePipeline {
        let label = source.label;
        let module = self.device.create_shader_module(source);
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                ..Default::default()
            },
            cache: None,
        })
    }

    /// Records a compute pass that dispatches `kernel` with this many `workgroups` in x and y. `resources` go to the
    /// bindings 0, 1 and so on of group 0.
    pub(in crate::render) fn run_kernel<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        kernel: &wgpu::ComputePipeline,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
        workgroups: [u32; 2],
    ) {
        let mut entries = Vec::new();
        for (binding, resource) in (0..).zip(resources) {
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let bind_group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &kernel.get_bind_group_layout(0),
            entries: &entries,
        });
        let [x, y] = workgroups;
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(kernel);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.dispatch_workgroups(x, y, 1);
    }
}
