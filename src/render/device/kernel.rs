//! Helpers for the renderer's own compute shaders, which have one bind group.

use crate::render::Gpu;

impl Gpu {
    /// Creates a compute pipeline from a shader with one entry point. `constants` sets its `override` declarations.
    pub(in crate::render) fn kernel(
        &self,
        source: wgpu::ShaderModuleDescriptor,
        constants: &[(&str, f64)],
    ) -> wgpu::ComputePipeline {
        self.create_kernel(
            source.label,
            &self.device.create_shader_module(source.clone()),
            None,
            constants,
        )
    }

    /// Like [`Self::kernel`], for one of the entry points of a module.
    pub(in crate::render) fn kernel_at(
        &self,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        constants: &[(&str, f64)],
    ) -> wgpu::ComputePipeline {
        self.create_kernel(Some(entry_point), module, Some(entry_point), constants)
    }

    fn create_kernel(
        &self,
        label: Option<&str>,
        module: &wgpu::ShaderModule,
        entry_point: Option<&str>,
        constants: &[(&str, f64)],
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module,
            entry_point,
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
        let kernel = BoundKernel::new(self, kernel, (0..).zip(resources));
        kernel.dispatch(&mut encoder.begin_compute_pass(&Default::default()), workgroups);
    }
}

/// A compute pipeline with its resources bound.
pub(in crate::render) struct BoundKernel {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
}

impl BoundKernel {
    /// Binds each of `resources` to its binding number in group 0.
    pub fn new<'a>(
        gpu: &Gpu,
        pipeline: &wgpu::ComputePipeline,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> Self {
        let mut entries = Vec::new();
        for (binding, resource) in resources {
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let bind_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        Self {
            pipeline: pipeline.clone(),
            bind_group,
        }
    }

    /// Binds those of `resources` whose indices are in `used`. A resource's index is its binding number.
    pub fn with_some(
        gpu: &Gpu,
        pipeline: &wgpu::ComputePipeline,
        resources: &[wgpu::BindingResource],
        used: &[u32],
    ) -> Self {
        let resource_of = |&binding: &u32| (binding, resources[binding as usize].clone());
        Self::new(gpu, pipeline, used.iter().map(resource_of))
    }

    /// Records a dispatch with this many `workgroups` in x and y.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass, workgroups: [u32; 2]) {
        self.bind(pass);
        pass.dispatch_workgroups(workgroups[0], workgroups[1], 1);
    }

    /// Sets the pipeline and the resources, for a dispatch that the caller records.
    pub fn bind(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
    }
}
