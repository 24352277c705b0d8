//! The settings that affect how a pass is compiled.

use crate::plan::TargetFormat;
use crate::project::{Pass, Role};

/// The user's settings and the GPU's properties that the compiled code depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Options {
    /// The number of loop iterations that one pixel may run, in all of its loops together.
    pub loop_budget: u32,
    /// Whether the driver may end a long loop by itself, as Mesa's software driver does. That driver also gets a lower
    /// limit on the size of the code.
    pub driver_limits_loops: bool,
    /// Whether the code will be translated to HLSL, which may then be compiled by FXC.
    pub for_dx12: bool,
    pub stage_preference: StagePreference,
    /// Whether compute shaders can use quad operations, which they need to compute derivatives.
    pub has_quad_operations: bool,
    /// Whether the Image pass renders to floats instead of 8 bits per component.
    pub float_image: bool,
    /// Whether the pass is compiled for adaptive shading, if its code is suitable.
    pub shades_adaptively: bool,
    /// The canvas size in pixels, for shaders whose code has it as a compile-time constant.
    pub canvas: [u32; 2],
}

/// The shader stage in which passes that render pixels should run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StagePreference {
    Fragment,
    /// Use a compute shader, and fall back to a fragment shader for a pass that cannot be one.
    ComputeWherePossible,
    /// Use a compute shader, and report an error for a pass that cannot be one.
    Compute,
}

impl Options {
    /// Returns the format of the texture that `pass` renders to. An instrumented pass always writes floats.
    pub(super) fn target_format(&self, pass: &Pass) -> TargetFormat {
        if pass.instrument.is_some() {
            return TargetFormat::Float;
        }
        match pass.role {
            Role::Image if !self.float_image => TargetFormat::Byte,
            Role::Cube => TargetFormat::Half,
            Role::Image | Role::Buffer | Role::Sound | Role::Compute => pass.format.unwrap_or(TargetFormat::Float),
        }
    }

    #[cfg(test)]
    pub(super) fn for_tests() -> Self {
        Self {
            loop_budget: 1_000_000,
            driver_limits_loops: false,
            for_dx12: false,
            stage_preference: StagePreference::Fragment,
            has_quad_operations: true,
            float_image: false,
            shades_adaptively: false,
            canvas: [1, 1],
        }
    }
}
