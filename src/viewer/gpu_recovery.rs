//! Opens the GPU again after it was reset or removed.

use std::time::{Duration, Instant};

use super::session::Session;
use super::timers::{Timer, Timers};
use crate::Gpu;
use crate::diagnostic::{Diagnostic, Result};
use crate::render::WeakGpu;

/// How often to check whether the other threads have let go of the lost device.
const RELEASE_CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// How long to wait for them. One may be stuck inside the driver.
const MAX_RELEASE_WAIT: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// A driver that is restarting offers no adapter for a while. Another adapter is taken only after this long.
const MAX_ADAPTER_WAIT: Duration = Duration::from_secs(10);
/// A second loss this soon is taken to be the shader's doing. Running it again would reset the GPU without end.
const RELAPSE_TIME: Duration = Duration::from_secs(30);

/// The part of the window that has the GPU open.
pub trait GpuOwner {
    fn gpu(&self) -> Option<&Gpu>;
    /// Drops the device and everything that presents with it.
    fn release_gpu(&mut self);
    /// Opens the adapter with this name, or with None the one that the options ask for.
    fn open_gpu(&mut self, adapter: Option<&str>) -> Result<Gpu>;
}

#[derive(Default)]
pub struct GpuRecovery {
    loss: Option<Loss>,
    last_recovery: Option<Instant>,
}

struct Loss {
    device: WeakGpu,
    adapter: String,
    noticed_at: Instant,
    next_attempt: Instant,
}

impl GpuRecovery {
    /// Notices a lost device, gives it up, and opens the GPU again as soon as that is possible.
    pub fn update(&mut self, session: &mut Session, owner: &mut impl GpuOwner, timers: &mut Timers, now: Instant) {
        if let Some(gpu) = owner.gpu()
            && session.has_lost_gpu()
        {
            self.loss = Some(Loss {
                device: gpu.downgrade(),
                adapter: gpu.name(),
                noticed_at: now,
                next_attempt: now,
            });
            session.release_gpu();
            owner.release_gpu();
        }
        let Some(loss) = &mut self.loss else { return };
        let waited = now - loss.noticed_at;
        // DirectX 12 cannot open an adapter while its removed device is still held.
        if !loss.device.is_released() && waited < MAX_RELEASE_WAIT {
            return timers.set(Timer::GpuRecovery, now + RELEASE_CHECK_INTERVAL);
        }
        if now < loss.next_attempt {
            return timers.set(Timer::GpuRecovery, loss.next_attempt);
        }

        let mut opened = owner.open_gpu(Some(&loss.adapter));
        if opened.is_err() && waited >= MAX_ADAPTER_WAIT {
            opened = owner.open_gpu(None);
        }
        let gpu = match opened {
            Ok(gpu) => gpu,
            Err(error) => {
                session.raise_gpu_error(error);
                loss.next_attempt = now + RETRY_INTERVAL;
                return timers.set(Timer::GpuRecovery, loss.next_attempt);
            }
        };
        let cause = if gpu.name() == loss.adapter {
            "the GPU was reset".to_owned()
        } else {
            format!("{} has not come back, so {} draws instead", loss.adapter, gpu.name())
        };
        self.loss = None;
        session.attach_gpu(&gpu);
        self.resume(session, &cause, now);
    }

    fn resume(&mut self, session: &mut Session, cause: &str, now: Instant) {
        let is_relapse = self.last_recovery.is_some_and(|last| now - last < RELAPSE_TIME);
        self.last_recovery = Some(now);
        if is_relapse {
            session.announce(cause, now);
            let error = Diagnostic::error("the GPU was reset again, perhaps by this shader");
            session.raise_gpu_error(error.hint("save the file, or restart it, to try once more").into());
        } else {
            session.announce(&format!("{cause}; going on with empty buffers"), now);
            session.resume();
        }
    }
}
