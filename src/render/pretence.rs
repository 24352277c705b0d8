//! Makes a GPU act like a poorer or a more wilful one, so that the code for those is tested on any machine.

use std::sync::LazyLock;

use wgpu::Features;

use crate::diagnostic::{Error, ErrorKind, Result};

const VARIABLE: &str = "HALFSHADE_PRETEND";

/// What the words in the variable ask for. ARCHITECTURE.md lists them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pretence {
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

impl Pretence {
    pub fn from_environment() -> Result<Self> {
        static READ: LazyLock<Result<Pretence>> =
            LazyLock::new(|| Pretence::parse(&std::env::var(VARIABLE).unwrap_or_default()));
        READ.clone()
    }

    pub fn parse(words: &str) -> Result<Self> {
        let mut pretence = Self::default();
        for word in words.split(',').filter(|word| !word.is_empty()) {
            let kill_period = word.strip_prefix("kills=").and_then(|period| period.parse().ok());
            match word {
                "no-subgroups" => pretence.masked |= Features::SUBGROUP,
                "no-timestamps" => pretence.masked |= Features::TIMESTAMP_QUERY,
                "no-float-filtering" => pretence.masked |= Features::FLOAT32_FILTERABLE,
                "no-features" => pretence.masked = Features::all(),
                "default-limits" => pretence.has_default_limits = true,
                "one-device" => pretence.has_one_device = true,
                "first-adapter-fails" => pretence.first_adapter_fails = true,
                "dragged" => pretence.is_dragged = true,
                "fxc" => {
                    pretence.has_fxc = true;
                    pretence.masked |= Features::SUBGROUP | Features::SHADER_F16;
                }
                "dirty-memory" => pretence.has_dirty_memory = true,
                _ if kill_period.is_some() => pretence.kill_period = kill_period,
                _ => {
                    return Err(Error::of(
                        ErrorKind::Gpu,
                        format!("{VARIABLE} has the unknown word \"{word}\""),
                    ));
                }
            }
        }
        Ok(pretence)
    }
}
