//! Opens an adapter's device, and turns what goes wrong on it into errors.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use wgpu::{DeviceType, Features};

use super::fault_injection::FaultInjection;
use crate::diagnostic::{Error, ErrorKind, Result, options};
use crate::render::builtin::blit::Mipmapper;
use crate::render::builtin::flip::Flipper;

/// An open GPU. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) mipmapper: Arc<Mipmapper>,
    pub(in crate::render) flipper: Arc<Flipper>,
    /// Whether compute shaders are much the faster way to draw here, once that has been measured.
    pub(crate) prefers_compute: Arc<std::sync::OnceLock<bool>>,
    /// Every frame asks for it.
    backend: wgpu::Backend,
    pub(in crate::render) zeros: Arc<std::sync::OnceLock<wgpu::Buffer>>,
    pub(crate) injected: FaultInjection,
    /// Each faster adapter that could not draw, and why.
    pub(crate) passed_over: Vec<String>,
    /// Every submission passes it, and [`Self::at_rest`] closes it.
    gate: Arc<RwLock<()>>,
    faults: Arc<Faults>,
}

#[derive(Default)]
struct Faults {
    first: Mutex<Option<Error>>,
    lost: AtomicBool,
}

impl Gpu {
    /// Opens the fastest adapter that can draw, or the first whose name contains `name`.
    pub fn new(name: Option<&str>) -> Result<Self> {
        Self::open(
            &Self::instance(wgpu::InstanceDescriptor::new_without_display_handle()),
            name,
            None,
        )
    }

    /// Draws on a device of your own, whose handlers of errors stay yours. Ask it for those of [`Self::FEATURES`] that
    /// the adapter has.
    pub fn from_device(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            adapter: adapter.clone(),
            device: device.clone(),
            queue: queue.clone(),
            mipmapper: Arc::new(Mipmapper::new(device)),
            flipper: Arc::default(),
            prefers_compute: Arc::default(),
            backend: adapter.get_info().backend,
            zeros: Arc::default(),
            injected: FaultInjection::default(),
            passed_over: Vec::new(),
            gate: Arc::default(),
            faults: Arc::default(),
        }
    }

    /// What it makes use of where a device has it. Without `FLOAT32_FILTERABLE`, a buffer cannot be read with a filter.
    pub const FEATURES: Features = Features::FLOAT32_FILTERABLE
        .union(Features::SUBGROUP)
        .union(Features::SHADER_F16)
        .union(Features::PIPELINE_CACHE)
        .union(Features::TIMESTAMP_QUERY)
        .union(Features::TEXTURE_FORMAT_16BIT_NORM)
        .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

    /// The device that it draws on.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// That device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name.
    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    /// Whether it draws on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == DeviceType::Cpu
    }

    /// Whether the system may kill a long submission, and wgpu would report it as done.
    pub(crate) fn may_kill_work(&self) -> bool {
        self.backend == wgpu::Backend::Metal || self.injected.kill_period.is_some()
    }

    pub(crate) fn is_dx12(&self) -> bool {
        self.backend == wgpu::Backend::Dx12 || self.injected.has_fxc
    }

    pub(crate) fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        wgpu::Instance::new(
            wgpu::InstanceDescriptor {
                flags: wgpu::InstanceFlags::empty(),
                ..descriptor
            }
            .with_env(),
        )
    }

    /// Another device on the same adapter, with a queue of its own.
    pub(crate) fn sibling(&self) -> Result<Self> {
        Self::on(self.adapter.clone())
    }

    pub(in crate::render) fn on(adapter: wgpu::Adapter) -> Result<Self> {
        log::info!("opening {:?}", adapter.get_info());
        let injected = FaultInjection::from_environment()?;
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("halfshade"),
            required_features: (adapter.features() & Self::FEATURES) - injected.masked,
            required_limits: if injected.has_default_limits {
                wgpu::Limits::default()
            } else {
                adapter.limits()
            },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(|cause| {
            Error::of(
                ErrorKind::Gpu,
                format!("cannot open {}: {cause}", adapter.get_info().name),
            )
        })?;

        let gpu = Self {
            injected,
            ..Self::from_device(&adapter, &device, &queue)
        };
        let (on_error, on_loss) = (Arc::clone(&gpu.faults), Arc::clone(&gpu.faults));
        device.on_uncaptured_error(Arc::new(move |fault| {
            on_error
                .first
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .get_or_insert(describe(&fault));
        }));
        device.set_device_lost_callback(move |_, _| on_loss.lost.store(true, Ordering::Relaxed));
        Ok(gpu)
    }

    pub(crate) fn has(&self, features: Features) -> bool {
        self.device.features().contains(features)
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.faults.lost.load(Ordering::Relaxed)
    }

    /// Fails if anything has gone wrong on the device since the last call.
    pub(crate) fn check(&self) -> Result<()> {
        let first = self.faults.first.lock().unwrap_or_else(PoisonError::into_inner).take();
        if self.is_lost() {
            return Err(Error::of(ErrorKind::DeviceLost, "the GPU was reset or removed"));
        }
        first.map_or(Ok(()), Err)
    }

    /// Runs `create` and returns the errors that it causes. Scopes belong to a thread, so others are not affected.
    pub(crate) fn catching<T>(&self, create: impl FnOnce() -> T) -> Result<T> {
        let filters = [
            wgpu::ErrorFilter::Validation,
            wgpu::ErrorFilter::Internal,
            wgpu::ErrorFilter::OutOfMemory,
        ];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let created = create();
        let faults: Vec<_> = scopes
            .into_iter()
            .rev()
            .filter_map(|scope| pollster::block_on(scope.pop()))
            .collect();
        faults.first().map_or(Ok(created), |fault| Err(describe(fault)))
    }

    /// The one way to hand work to the queue.
    #[expect(clippy::disallowed_methods)]
    pub(crate) fn submit(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        let _open = self.gate.read().unwrap_or_else(PoisonError::into_inner);
        self.queue.submit(commands)
    }

    /// Runs `work` while no thread submits. A surface needs that to change its size: otherwise wgpu refuses, and also
    /// forgets to tell other threads that their buffers are mapped.
    pub(crate) fn at_rest<T>(&self, work: impl FnOnce() -> T) -> T {
        let _closed = self.gate.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Blocks until `submission` has run and its buffers are mapped. It takes no timeout, since wgpu panics if a wait
    /// times out just as another thread sees the submission end.
    pub(crate) fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let waited = self.device.poll(wgpu::PollType::Wait {
            submission_index: Some(submission),
            timeout: None,
        });
        self.check()?;
        waited
            .map(drop)
            .map_err(|cause| Error::of(ErrorKind::DeviceLost, format!("the GPU stopped answering: {cause}")))
    }
}

fn describe(fault: &wgpu::Error) -> Error {
    match fault {
        wgpu::Error::OutOfMemory { .. } => Error::of(
            ErrorKind::OutOfMemory,
            format!(
                "the GPU is out of memory; use a smaller {} or fewer buffers",
                options::SIZE
            ),
        ),
        other => Error::of(
            ErrorKind::Gpu,
            format!(
                "the GPU refused: {}",
                other.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
            ),
        ),
    }
}
