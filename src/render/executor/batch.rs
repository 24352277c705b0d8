//! Gathers draws, runs them, and brings back the guard's verdict with the fence.

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use wgpu::BufferUsages;

use super::completion_counter::{CompletionCounter, PendingCount};
use super::gpu_timer::GpuTimer;
use crate::diagnostic::Result;
use crate::plan::Plan;
use crate::plan::uniforms::{Report, Uniforms};
use crate::render::Gpu;
use crate::render::transfer::download::{Download, Request, buffer};

/// Draws in one submission. Each has its own copy of the uniforms.
pub const MAX_DRAWS: usize = 256;
/// Draws that go ahead together, so that the GPU works while the rest are gathered. Each further lot is as large as all
/// before it.
const HEAD_START: usize = 16;
/// No API asks for a coarser alignment of a uniform buffer's offsets.
const SLOT_BYTES: usize = size_of::<Uniforms>().next_multiple_of(256);

pub struct Batch {
    gpu: Gpu,
    pub uniforms: wgpu::Buffer,
    pub report: Download,
    pub trace: Download,
    pub timer: Option<GpuTimer>,
    /// Only where the system may kill work.
    pub receipts: Option<CompletionCounter>,
    slots: Vec<u8>,
    /// It stays open from one dispatch to the next, since beginning one takes longer than a cheap frame.
    pass: Option<(wgpu::ComputePass<'static>, bool)>,
    encoder: Option<wgpu::CommandEncoder>,
    /// When the first draws went to the GPU, and how many bytes of `slots` have.
    sent: Option<(Instant, usize)>,
    /// What was sent off, and has not been waited for.
    flight: Option<InFlight>,
    /// When the last wait ended.
    landed: Instant,
}

struct InFlight {
    start: Instant,
    index: wgpu::SubmissionIndex,
    report: Request,
    claim: Option<PendingCount>,
    /// Is told once it has run with no fault.
    on_success: Option<Sender<()>>,
}

#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub took: Duration,
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Reported(Report),
    /// The system stopped some of the work.
    Killed,
}

impl Batch {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            uniforms: buffer(gpu, "uniforms", MAX_DRAWS * SLOT_BYTES, BufferUsages::UNIFORM),
            report: Download::new(gpu, "loop guard's report", size_of::<u32>(), BufferUsages::STORAGE),
            trace: Download::new(gpu, "traces", size_of::<u32>(), BufferUsages::STORAGE),
            timer: None,
            receipts: gpu.may_kill_work().then(|| CompletionCounter::new(gpu)),
            slots: Vec::new(),
            pass: None,
            encoder: None,
            sent: None,
            flight: None,
            landed: Instant::now(),
            gpu: gpu.clone(),
        }
    }

    /// Makes room for the traces of a plan.
    pub fn fit(&mut self, plan: &Plan) {
        let bytes = plan.trace_of(plan.steps.len()).end;
        if bytes as u64 > self.trace.buffer.size() {
            self.trace = Download::new(&self.gpu, "traces", bytes, BufferUsages::STORAGE);
        }
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.trace_and_encoder().1
    }

    /// Where receipts are kept, the pass ends with its own.
    pub fn render_pass(
        &mut self,
        descriptor: &wgpu::RenderPassDescriptor,
        target: &wgpu::Texture,
        draw: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        let mut pass = self.encoder().begin_render_pass(descriptor).forget_lifetime();
        if !self.receipts.as_mut().is_some_and(CompletionCounter::pretends_to_kill) {
            draw(&mut pass);
            self.receipts
                .iter_mut()
                .for_each(|receipts| receipts.sign_render(&mut pass, target));
        }
    }

    /// A dispatch that is timed gets a pass to itself.
    pub fn compute_pass(
        &mut self,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
        dispatch: impl FnOnce(&mut wgpu::ComputePass),
    ) {
        let is_timed = timestamp_writes.is_some();
        let open = self
            .pass
            .take()
            .filter(|(_, was_timed)| !was_timed && !is_timed)
            .unwrap_or_else(|| {
                let descriptor = wgpu::ComputePassDescriptor {
                    label: None,
                    timestamp_writes,
                };
                (
                    self.encoder().begin_compute_pass(&descriptor).forget_lifetime(),
                    is_timed,
                )
            });
        let (pass, _) = self.pass.insert(open);
        dispatch(pass);
        // A injected kills a dispatch at its very end, when it has done the most that must be undone.
        if let Some(receipts) = &mut self.receipts
            && !receipts.pretends_to_kill()
        {
            receipts.sign_compute(pass);
        }
    }

    pub fn trace_and_encoder(&mut self) -> (&mut Download, &mut wgpu::CommandEncoder) {
        self.pass = None;
        (
            &mut self.trace,
            self.encoder
                .get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default())),
        )
    }

    pub fn draws(&self) -> usize {
        self.slots.len() / SLOT_BYTES
    }

    /// Returns the offset for a draw to bind.
    pub fn add_uniforms(&mut self, uniforms: &Uniforms) -> u32 {
        let offset = self.slots.len();
        let goes_ahead = self.draws() >= HEAD_START && self.draws().is_power_of_two();
        if let Some(encoder) = self.encoder.take_if(|_| goes_ahead) {
            self.pass = None;
            self.send(encoder);
        }
        self.slots.extend_from_slice(bytemuck::bytes_of(uniforms));
        self.slots.resize(offset + SLOT_BYTES, 0);
        offset as u32
    }

    fn send(&mut self, encoder: wgpu::CommandEncoder) -> (Instant, wgpu::SubmissionIndex) {
        let (start, from) = self.sent.unwrap_or((Instant::now(), 0));
        self.gpu
            .queue
            .write_buffer(&self.uniforms, from as u64, &self.slots[from..]);
        self.sent = Some((start, self.slots.len()));
        (start, self.gpu.submit([encoder.finish()]))
    }

    /// Runs what was gathered and waits for it.
    pub fn run(&mut self) -> Result<Outcome> {
        let (before, own) = (self.submit(None)?, self.land()?);
        Ok(Outcome {
            took: before.took + own.took,
            fault: before.fault.or(own.fault),
        })
    }

    /// Of what was sent off, and has not been waited for.
    pub fn in_flight(&self) -> Option<wgpu::SubmissionIndex> {
        self.flight.as_ref().map(|flight| flight.index.clone())
    }

    /// Lets what was gathered run, and waits only for what was sent off before it. So the GPU never stands idle.
    pub fn submit(&mut self, on_success: Option<Sender<()>>) -> Result<Outcome> {
        self.pass = None;
        let next = self.encoder.take().map(|mut encoder| {
            let report = self.report.request_apart(&mut encoder);
            let claim = self.receipts.as_mut().map(|receipts| receipts.request(&mut encoder));
            let (start, index) = self.send(encoder);
            self.slots.clear();
            self.sent = None;
            InFlight {
                start,
                index,
                report,
                claim,
                on_success,
            }
        });
        let outcome = self.land()?;
        // It has started with the fault still reported, and so has ended at once.
        self.flight = next.filter(|_| outcome.fault.is_none());
        Ok(outcome)
    }

    fn land(&mut self) -> Result<Outcome> {
        let Some(InFlight {
            start,
            index,
            report,
            claim,
            on_success,
        }) = self.flight.take()
        else {
            return Ok(Outcome::default());
        };
        self.gpu.wait(index)?;
        let start = start.max(std::mem::replace(&mut self.landed, Instant::now()));
        let report = Report::decode(self.report.read_apart(report, bytemuck::pod_read_unaligned)?);
        let is_complete = match self.receipts.as_mut().zip(claim) {
            Some((receipts, claim)) => receipts.are_complete(claim)?,
            None => true,
        };
        self.timer.iter_mut().try_for_each(GpuTimer::collect)?;
        let fault = if is_complete {
            report.map(Fault::Reported)
        } else {
            Some(Fault::Killed)
        };
        match (fault, on_success) {
            (Some(_), _) => self
                .gpu
                .queue
                .write_buffer(&self.report.buffer, 0, &[0; size_of::<u32>()]),
            (None, on_success) => on_success.into_iter().for_each(|reader| _ = reader.send(())),
        }
        Ok(Outcome {
            took: self.landed - start,
            fault,
        })
    }
}
