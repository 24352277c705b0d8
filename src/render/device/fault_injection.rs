//! Makes a GPU act like a poorer or a more wilful one, so that the code for those is tested on any machine.

use std::sync::LazyLock;

use wgpu::Features;

use crate::diagnostic::{Error, ErrorKind, Result};

const VARIABLE: &str = "HALFSHADE_PRETEND";

/// What the words in the variable ask for. ARCHITECTURE.md lists them.
#[derive(Clone, Copy, Debug, Default)]
pub struct FaultInjection {
    pub masked: Features,
    pub has_default_limits: bool,
    /// The system kills one in this many passes.
    pub kill_period: Option<u32>,
    /// The window and its shaders share a device, as they do on a real GPU.
    pub has_one_device: bool,
    /// Shaders are rewritten as DirectX 12's own compiler needs them.
    pub has_fxc: bool,
    pub first_adapter_fails: bool,
    /// The window is dragged for ever, on Windows.
    pub is_dragged: bool,
    /// New buffers hold rubbish.
    pub has_dirty_memory: bool,
}

impl FaultInjection {
    pub fn from_environment() -> Result<Self> {
        static READ: LazyLock<Result<FaultInjection>> =
            LazyLock::new(|| FaultInjection::parse(&std::env::var(VARIABLE).unwrap_or_default()));
        READ.clone()
    }

    pub fn parse(words: &str) -> Result<Self> {
        let mut injected = Self::default();
        for word in words.split(',').filter(|word| !word.is_empty()) {
            let kill_period = word.strip_prefix("kills=").and_then(|period| period.parse().ok());
            match word {
                "no-subgroups" => injected.masked |= Features::SUBGROUP,
                "no-timestamps" => injected.masked |= Features::TIMESTAMP_QUERY,
                "no-float-filtering" => injected.masked |= Features::FLOAT32_FILTERABLE,
                "no-features" => injected.masked = Features::all(),
                "default-limits" => injected.has_default_limits = true,
                "one-device" => injected.has_one_device = true,
                "first-adapter-fails" => injected.first_adapter_fails = true,
                "dragged" => injected.is_dragged = true,
                "fxc" => {
                    injected.has_fxc = true;
                    injected.masked |= Features::SUBGROUP | Features::SHADER_F16;
                }
                "dirty-memory" => injected.has_dirty_memory = true,
                _ if kill_period.is_some() => injected.kill_period = kill_period,
                _ => {
                    return Err(Error::of(
                        ErrorKind::Gpu,
                        format!("{VARIABLE} has the unknown word \"{word}\""),
                    ));
                }
            }
        }
        Ok(injected)
    }
}
