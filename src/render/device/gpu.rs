//! Opens an adapter's device, and turns what goes wrong on it into errors.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, RwLock, Weak};

use wgpu::Features;

use super::capabilities::DeviceCaps;
use super::fault_injection::requested_faults;
use crate::diagnostic::{Error, ErrorKind, Result, options};
use crate::render::blit::flip::Flipper;
use crate::render::blit::resample::Mipmapper;

thread_local! {
    /// The first uncaptured error that this thread has caused. wgpu calls the error handler on the thread that made the
    /// failing call, so threads that share a device never see each other's errors.
    static UNCAPTURED_ERROR: RefCell<Option<Error>> = const { RefCell::new(None) };
}

/// An open GPU. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) caps: Arc<DeviceCaps>,
    pub(crate) mipmapper: Arc<Mipmapper>,
    pub(in crate::render) flipper: Arc<Flipper>,
    pub(in crate::render) zeros: Arc<OnceLock<wgpu::Buffer>>,
    /// Whether [`crate::DrawPath::Auto`] takes the compute path. It is empty until that has been measured or decided.
    pub(crate) prefers_compute: Arc<OnceLock<bool>>,
    /// One sentence for each faster adapter that could not draw, with the reason.
    pub(crate) rejected_adapters: Arc<[String]>,
    pub(super) queue_state: Arc<QueueState>,
    is_lost: Arc<AtomicBool>,
}

/// The state through which threads share a queue. The methods in `queue.rs` use it.
#[derive(Default)]
pub(super) struct QueueState {
    /// Every submission holds this lock for reading, and [`Gpu::with_submissions_blocked`] holds it for writing.
    pub submissions: RwLock<()>,
    /// Whether waiting polls the device instead of blocking inside wgpu.
    pub waits_by_polling: AtomicBool,
}

/// Tells whether anything still holds a [`Gpu`], without holding it.
pub struct WeakGpu(Weak<DeviceCaps>);

impl WeakGpu {
    pub fn is_released(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl Gpu {
    /// The features that halfshade uses where a device has them. Without `FLOAT32_FILTERABLE`, a buffer cannot be read
    /// with a linear filter.
    pub const FEATURES: Features = Features::FLOAT32_FILTERABLE
        .union(Features::SUBGROUP)
        .union(Features::SHADER_F16)
        .union(Features::PIPELINE_CACHE)
        .union(Features::TIMESTAMP_QUERY)
        .union(Features::TEXTURE_FORMAT_16BIT_NORM)
        .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

    /// Draws on a device of your own, whose error handlers stay yours. Request those of [`Self::FEATURES`] that the
    /// adapter has when you create it.
    pub fn from_device(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            adapter: adapter.clone(),
            device: device.clone(),
            queue: queue.clone(),
            caps: Arc::new(DeviceCaps::of(adapter, device)),
            mipmapper: Arc::new(Mipmapper::new(device)),
            flipper: Arc::default(),
            zeros: Arc::default(),
            prefers_compute: Arc::default(),
            rejected_adapters: Arc::default(),
            queue_state: Arc::default(),
            is_lost: Arc::default(),
        }
    }

    /// Returns the device that halfshade draws on.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// Returns the device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Returns the adapter's name.
    pub fn name(&self) -> String {
        self.caps.adapter.name.clone()
    }

    /// Returns whether the driver runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.caps.is_software
    }

    pub(crate) fn has(&self, features: Features) -> bool {
        self.caps.features.contains(features)
    }

    pub(crate) fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        let descriptor = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..descriptor
        };
        wgpu::Instance::new(descriptor.with_env())
    }

    /// Opens a device on `adapter`.
    pub(in crate::render) fn open(adapter: wgpu::Adapter) -> Result<Self> {
        log::info!("opening {:?}", adapter.get_info());
        let injection = requested_faults()?;
        let required_limits = if injection.has_default_limits {
            wgpu::Limits::default()
        } else {
            adapter.limits()
        };
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("halfshade"),
            required_features: (adapter.features() & Self::FEATURES) - injection.missing_features,
            required_limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(|cause| {
            let name = adapter.get_info().name;
            Error::with_kind(ErrorKind::Gpu, format!("cannot open {name}: {cause}"))
        })?;

        let gpu = Self::from_device(&adapter, &device, &queue);
        device.on_uncaptured_error(Arc::new(|error| {
            // The slot is gone only while the thread exits, when nobody is left to read it.
            let _ = UNCAPTURED_ERROR.try_with(|first| {
                first.borrow_mut().get_or_insert_with(|| describe(&error));
            });
        }));
        let is_lost = Arc::clone(&gpu.is_lost);
        device.set_device_lost_callback(move |_, _| is_lost.store(true, Ordering::Relaxed));
        Ok(gpu)
    }

    /// Opens another device on the same adapter, with a queue of its own.
    pub(crate) fn open_sibling(&self) -> Result<Self> {
        Self::open(self.adapter.clone())
    }

    /// Returns a handle to the same device on which the choice between the compute and the fragment path is made.
    pub(crate) fn with_compute_preference(&self, prefers_compute: bool) -> Self {
        Self {
            prefers_compute: Arc::new(OnceLock::from(prefers_compute)),
            ..self.clone()
        }
    }

    pub(crate) fn is_same_device(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.caps, &other.caps)
    }

    pub(crate) fn downgrade(&self) -> WeakGpu {
        WeakGpu(Arc::downgrade(&self.caps))
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    /// Fails if the device is lost, or if this thread has caused an error since it last called this.
    pub(crate) fn check(&self) -> Result<()> {
        let uncaptured = UNCAPTURED_ERROR.take();
        if self.is_lost() {
            return Err(Error::with_kind(ErrorKind::DeviceLost, "the GPU was reset or removed"));
        }
        uncaptured.map_or(Ok(()), Err)
    }

    /// Runs `create` inside error scopes, and returns the first error that it causes.
    pub(crate) fn catching<T>(&self, create: impl FnOnce() -> T) -> Result<T> {
        let filters = [
            wgpu::ErrorFilter::Validation,
            wgpu::ErrorFilter::Internal,
            wgpu::ErrorFilter::OutOfMemory,
        ];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let created = create();
        let mut first_error = None;
        for scope in scopes.into_iter().rev() {
            let error = pollster::block_on(scope.pop());
            first_error = first_error.or(error);
        }
        match first_error {
            Some(error) => Err(describe(&error)),
            None => Ok(created),
        }
    }
}

/// Runs GPU work and turns a panic into an error. wgpu panics if the device is lost while it is being polled, and a
/// thread that works for the window must still send its answer.
pub fn catch_gpu_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::new("the GPU stopped responding")))
}

fn describe(error: &wgpu::Error) -> Error {
    if let wgpu::Error::OutOfMemory { .. } = error {
        let size = options::SIZE;
        let message = format!("the GPU is out of memory; use a smaller {size} or fewer buffers");
        return Error::with_kind(ErrorKind::OutOfMemory, message);
    }
    let text = error.to_string();
    let words: Vec<_> = text.split_whitespace().collect();
    Error::with_kind(ErrorKind::Gpu, format!("the GPU rejected a call: {}", words.join(" ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_reaches_only_the_thread_that_caused_it() {
        let gpu = Gpu::new(None).unwrap();
        let _invalid = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4,
            usage: wgpu::BufferUsages::empty(),
            mapped_at_creation: false,
        });
        let other_thread = std::thread::scope(|scope| scope.spawn(|| gpu.wait(gpu.submit([]))).join().unwrap());
        assert_eq!(other_thread, Ok(()));
        assert!(gpu.check().unwrap_err().to_string().contains("the GPU rejected a call"));
    }
}
