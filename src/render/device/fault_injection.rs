//! Makes the GPU or the window system misbehave on request, so that any machine can test how that is handled.
//!
//! Without the Cargo feature `fault-injection`, [`injected_faults`] is a constant, and the compiler removes the code
//! that depends on it.

use wgpu::Features;

use crate::diagnostic::Result;

/// The faults that the words in `HALFSHADE_PRETEND` ask for. ARCHITECTURE.md lists the words.
#[derive(Clone, Copy, Debug)]
pub struct FaultInjection {
    /// The features that the device pretends to lack.
    pub missing_features: Features,
    pub has_default_limits: bool,
    /// The system kills one pass in this many, as macOS kills long submissions.
    pub kill_period: Option<u32>,
    /// The window and its shaders share one device on a software driver too, as they do on a real GPU.
    pub shares_device: bool,
    /// Shaders are rewritten as DirectX 12's FXC compiler needs them.
    pub has_fxc: bool,
    pub first_adapter_fails: bool,
    /// The event loop is held as Windows holds it while a window is dragged.
    pub is_dragged: bool,
    /// New buffers hold arbitrary bytes instead of zeros.
    pub has_dirty_memory: bool,
    /// The compute path counts as the faster one, as on a data-centre GPU.
    pub prefers_compute: bool,
    /// The adapter reports that it cannot present to the window.
    pub cannot_present: bool,
    /// The adapter reports that it can present, but its swapchain cannot be configured.
    pub swapchain_fails: bool,
    pub software_presentation_fails: bool,
}

impl FaultInjection {
    const NONE: Self = Self {
        missing_features: Features::empty(),
        has_default_limits: false,
        kill_period: None,
        shares_device: false,
        has_fxc: false,
        first_adapter_fails: false,
        is_dragged: false,
        has_dirty_memory: false,
        prefers_compute: false,
        cannot_present: false,
        swapchain_fails: false,
        software_presentation_fails: false,
    };
}

/// Returns the faults that this process injects.
#[inline]
pub fn injected_faults() -> FaultInjection {
    requested_faults().unwrap_or(FaultInjection::NONE)
}

#[cfg(not(feature = "fault-injection"))]
#[inline]
pub(super) fn requested_faults() -> Result<FaultInjection> {
    Ok(FaultInjection::NONE)
}

/// Reads the environment variable once. An unknown word in it is an error.
#[cfg(feature = "fault-injection")]
pub(super) fn requested_faults() -> Result<FaultInjection> {
    use std::sync::LazyLock;

    use crate::diagnostic::{Error, ErrorKind};

    const VARIABLE: &str = "HALFSHADE_PRETEND";

    fn parse(words: &str) -> Result<FaultInjection> {
        let mut faults = FaultInjection::NONE;
        for word in words.split(',').filter(|word| !word.is_empty()) {
            match word {
                "no-subgroups" => faults.missing_features |= Features::SUBGROUP,
                "no-timestamps" => faults.missing_features |= Features::TIMESTAMP_QUERY,
                "no-float-filtering" => faults.missing_features |= Features::FLOAT32_FILTERABLE,
                "no-features" => faults.missing_features = Features::all(),
                "default-limits" => faults.has_default_limits = true,
                "one-device" => faults.shares_device = true,
                "first-adapter-fails" => faults.first_adapter_fails = true,
                "dragged" => faults.is_dragged = true,
                "dirty-memory" => faults.has_dirty_memory = true,
                "prefers-compute" => faults.prefers_compute = true,
                "cannot-present" => faults.cannot_present = true,
                "swapchain-fails" => faults.swapchain_fails = true,
                "software-presentation-fails" => faults.software_presentation_fails = true,
                "fxc" => {
                    faults.has_fxc = true;
                    faults.missing_features |= Features::SUBGROUP | Features::SHADER_F16;
                }
                _ => {
                    let Some(Ok(period)) = word.strip_prefix("kills=").map(str::parse) else {
                        let message = format!("{VARIABLE} has the unknown word \"{word}\"");
                        return Err(Error::with_kind(ErrorKind::Gpu, message));
                    };
                    faults.kill_period = Some(period);
                }
            }
        }
        Ok(faults)
    }

    static PARSED: LazyLock<Result<FaultInjection>> =
        LazyLock::new(|| parse(&std::env::var(VARIABLE).unwrap_or_default()));
    PARSED.clone()
}
