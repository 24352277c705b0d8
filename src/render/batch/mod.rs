//! Gathers draws into a submission, and reads the loop guard's status back when it is complete.
//!
//! Start with [`Batch`]. It uses `gpu_timer` to time its passes, and `completion_counter` to detect work that the
//! system has killed.

mod completion_counter;
mod gpu_timer;

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use wgpu::BufferUsages;

use self::completion_counter::{CompletionCounter, PendingCount};
pub use self::gpu_timer::PassTimestamps;
use self::gpu_timer::{GpuTimer, PendingTimes};
use crate::diagnostic::Result;
use crate::plan::Plan;
use crate::plan::uniforms::{GuardReport, Uniforms};
use crate::render::Gpu;
use crate::render::device::queue::Submission;
use crate::render::transfer::download::{Download, Request, buffer};

/// How many draws a batch can hold. Each has its own copy of the uniforms.
pub const MAX_DRAWS: usize = 256;
/// A batch can time all of its draws and one copy after them.
const MAX_TIMED_PASSES: usize = MAX_DRAWS + 1;
/// Once this many draws are recorded they are submitted early, so that the GPU works while the rest are recorded. That
/// is repeated each time the count has doubled.
const FIRST_EARLY_SUBMISSION: usize = 16;
/// The distance between two draws' uniforms. No graphics API needs a coarser alignment than 256 bytes.
const UNIFORMS_STRIDE: usize = size_of::<Uniforms>().next_multiple_of(256);

pub struct Batch {
    gpu: Gpu,
    pub uniforms: wgpu::Buffer,
    /// One word that is zero until the loop guard stops a shader.
    pub guard_status: Download,
    /// What instrumented passes measure.
    pub trace: Download,
    timer: Option<GpuTimer>,
    /// Exists only where the system may kill work.
    completion_counter: Option<CompletionCounter>,
    /// The uniforms of the recorded draws.
    uniform_bytes: Vec<u8>,
    /// A compute pass stays open from one dispatch to the next, since beginning one takes longer than a cheap frame.
    open_pass: Option<wgpu::ComputePass<'static>>,
    encoder: Option<wgpu::CommandEncoder>,
    early_submissions: Option<EarlySubmissions>,
    in_flight: Option<InFlight>,
    /// When the last batch was seen to be complete.
    last_completion: Instant,
}

/// The part of the current batch that has already been submitted.
#[derive(Clone, Copy)]
struct EarlySubmissions {
    started_at: Instant,
    uploaded_bytes: usize,
}

/// A batch that was submitted and has not been waited for.
struct InFlight {
    started_at: Instant,
    submission: Submission,
    guard_status: Request,
    pass_count: Option<PendingCount>,
    times: Option<PendingTimes>,
    /// Gets a message once the batch has completed without a failure.
    on_success: Option<Sender<()>>,
}

/// How a batch ended.
#[derive(Clone, Copy, Default)]
pub struct Completion {
    pub took: Duration,
    pub failure: Option<BatchFailure>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BatchFailure {
    /// The loop guard stopped a shader.
    EndlessLoop(GuardReport),
    /// The system stopped some of the work.
    Killed,
}

impl Batch {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            uniforms: buffer(gpu, "uniforms", MAX_DRAWS * UNIFORMS_STRIDE, BufferUsages::UNIFORM),
            guard_status: Download::new(gpu, "loop guard status", size_of::<u32>(), BufferUsages::STORAGE),
            trace: Download::new(gpu, "traces", size_of::<u32>(), BufferUsages::STORAGE),
            timer: None,
            completion_counter: gpu.caps.may_kill_work.then(|| CompletionCounter::new(gpu)),
            uniform_bytes: Vec::new(),
            open_pass: None,
            encoder: None,
            early_submissions: None,
            in_flight: None,
            last_completion: Instant::now(),
        }
    }

    /// Makes room for the traces of `plan` and, if `is_timed`, for the times of its steps and of one pass after them.
    pub fn fit(&mut self, plan: &Plan, is_timed: bool) {
        let trace_bytes = plan.trace_range(plan.steps.len()).end;
        if trace_bytes as u64 > self.trace.buffer.size() {
            self.trace = Download::new(&self.gpu, "traces", trace_bytes, BufferUsages::STORAGE);
        }
        self.timer = None;
        if is_timed {
            self.timer = GpuTimer::new(&self.gpu, plan.steps.len() + 1, MAX_TIMED_PASSES);
        }
    }

    /// Returns the encoder, after ending the compute pass that is open on it.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.open_pass = None;
        let device = &self.gpu.device;
        self.encoder
            .get_or_insert_with(|| device.create_command_encoder(&Default::default()))
    }

    /// Records a copy of the trace buffer, which `self.trace` can read once the batch is complete.
    pub fn request_trace(&mut self) {
        self.encoder();
        if let Some(encoder) = &mut self.encoder {
            self.trace.request(encoder);
        }
    }

    /// Returns the queries for a pass whose time counts towards `slot`, or None if passes are not timed.
    pub fn time_pass(&mut self, slot: usize) -> Option<PassTimestamps> {
        self.timer.as_mut()?.time_pass(slot)
    }

    /// Returns the GPU time of each slot since the last call, or None if passes are not timed.
    pub fn take_times(&mut self) -> Option<Vec<Duration>> {
        Some(self.timer.as_mut()?.take_times())
    }

    /// Records a render pass of a shader into `target`.
    pub fn render_pass(
        &mut self,
        descriptor: &wgpu::RenderPassDescriptor,
        target: &wgpu::Texture,
        draw: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        let mut pass = self.encoder().begin_render_pass(descriptor).forget_lifetime();
        let Some(counter) = &mut self.completion_counter else {
            return draw(&mut pass);
        };
        if !counter.injects_kill() {
            draw(&mut pass);
            counter.count_render_pass(&mut pass, target);
        }
    }

    /// Records a dispatch of a shader. A timed dispatch gets a compute pass to itself.
    pub fn compute_pass(
        &mut self,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
        dispatch: impl FnOnce(&mut wgpu::ComputePass),
    ) {
        let mut counter = self.completion_counter.take();
        self.kernel_pass(timestamp_writes, |pass| {
            dispatch(pass);
            // An injected kill comes at the end of the dispatch, when there is the most to undo.
            if let Some(counter) = &mut counter
                && !counter.injects_kill()
            {
                counter.count_compute_pass(pass);
            }
        });
        self.completion_counter = counter;
    }

    /// Records dispatches in the open compute pass, without counting their completion. That is enough for halfshade's
    /// own kernels, which are too short for the system to kill.
    pub fn kernel_pass(
        &mut self,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
        dispatch: impl FnOnce(&mut wgpu::ComputePass),
    ) {
        let is_timed = timestamp_writes.is_some();
        let mut pass = match self.open_pass.take() {
            Some(pass) if !is_timed => pass,
            open_pass => {
                drop(open_pass);
                let descriptor = wgpu::ComputePassDescriptor {
                    label: None,
                    timestamp_writes,
                };
                self.encoder().begin_compute_pass(&descriptor).forget_lifetime()
            }
        };
        dispatch(&mut pass);
        if !is_timed {
            self.open_pass = Some(pass);
        }
    }

    pub fn draw_count(&self) -> usize {
        self.uniform_bytes.len() / UNIFORMS_STRIDE
    }

    /// Adds the uniforms of the next draw, and returns their offset in the uniform buffer.
    pub fn add_uniforms(&mut self, uniforms: &Uniforms) -> u32 {
        let draws = self.draw_count();
        if draws >= FIRST_EARLY_SUBMISSION
            && draws.is_power_of_two()
            && let Some(encoder) = self.take_encoder()
        {
            self.submit_encoder(encoder);
        }
        let offset = self.uniform_bytes.len();
        self.uniform_bytes.extend_from_slice(bytemuck::bytes_of(uniforms));
        self.uniform_bytes.resize(offset + UNIFORMS_STRIDE, 0);
        offset as u32
    }

    /// Submits what is recorded, and waits for it and for the batch before it.
    pub fn run(&mut self) -> Result<Completion> {
        let previous = self.submit(None)?;
        let own = self.wait()?;
        Ok(Completion {
            took: previous.took + own.took,
            failure: previous.failure.or(own.failure),
        })
    }

    /// Submits what is recorded, and then waits for the batch before it, so that the GPU is never idle. Returns how
    /// that earlier batch ended.
    pub fn submit(&mut self, on_success: Option<Sender<()>>) -> Result<Completion> {
        let mut submitted = None;
        if let Some(mut encoder) = self.take_encoder() {
            let guard_status = self.guard_status.request_detached(&mut encoder);
            let times = self.timer.as_mut().and_then(|timer| timer.end_batch(&mut encoder));
            let counter = self.completion_counter.as_mut();
            let pass_count = counter.map(|counter| counter.request(&mut encoder));
            let (started_at, submission) = self.submit_encoder(encoder);
            self.uniform_bytes.clear();
            self.early_submissions = None;
            submitted = Some(InFlight {
                started_at,
                submission,
                guard_status,
                pass_count,
                times,
                on_success,
            });
        }
        let previous = self.wait()?;
        // A batch behind a failed one finds the guard's status still set, so its loops end at once and it is discarded.
        if previous.failure.is_none() {
            self.in_flight = submitted;
        }
        Ok(previous)
    }

    /// Returns how long to sleep before asking again while a submitted batch is running, and otherwise None.
    pub fn poll(&self) -> Option<Duration> {
        let submission = &self.in_flight.as_ref()?.submission;
        if self.gpu.is_complete(submission) {
            return None;
        }
        Some(submission.poll_interval())
    }

    fn take_encoder(&mut self) -> Option<wgpu::CommandEncoder> {
        self.open_pass = None;
        self.encoder.take()
    }

    /// Uploads the new uniforms and submits `encoder`. Also returns when the batch's first part was submitted.
    fn submit_encoder(&mut self, encoder: wgpu::CommandEncoder) -> (Instant, Submission) {
        let early = self.early_submissions.get_or_insert_with(|| EarlySubmissions {
            started_at: Instant::now(),
            uploaded_bytes: 0,
        });
        let new_bytes = &self.uniform_bytes[early.uploaded_bytes..];
        let offset = early.uploaded_bytes as u64;
        self.gpu.queue.write_buffer(&self.uniforms, offset, new_bytes);
        early.uploaded_bytes = self.uniform_bytes.len();
        (early.started_at, self.gpu.submit([encoder.finish()]))
    }

    /// Waits for the batch in flight, if there is one.
    fn wait(&mut self) -> Result<Completion> {
        let Some(batch) = self.in_flight.take() else {
            return Ok(Completion::default());
        };
        self.gpu.wait(batch.submission)?;
        // A batch cannot start before the one ahead of it in the queue has ended.
        let started_at = batch.started_at.max(self.last_completion);
        self.last_completion = Instant::now();

        let status = self
            .guard_status
            .read_detached(batch.guard_status, bytemuck::pod_read_unaligned)?;
        let mut failure = GuardReport::decode(status).map(BatchFailure::EndlessLoop);
        if let (Some(counter), Some(count)) = (&mut self.completion_counter, batch.pass_count)
            && !counter.is_complete(count)?
        {
            failure = Some(BatchFailure::Killed);
        }
        if let (Some(timer), Some(times)) = (&mut self.timer, batch.times) {
            timer.collect(times)?;
        }

        if failure.is_some() {
            let status_buffer = &self.guard_status.buffer;
            self.gpu.queue.write_buffer(status_buffer, 0, &[0; size_of::<u32>()]);
        } else if let Some(reader) = batch.on_success {
            let _ = reader.send(());
        }
        Ok(Completion {
            took: self.last_completion - started_at,
            failure,
        })
    }
}
