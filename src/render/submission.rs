//! Gathers draws, runs them, and brings back the guard's verdict with the fence.

use std::time::{Duration, Instant};

use wgpu::BufferUsages;

use super::Gpu;
use super::download::{Download, buffer};
use super::stopwatch::Stopwatch;
use crate::diagnostic::Result;
use crate::plan::Plan;
use crate::plan::uniforms::{Report, Uniforms};

/// Draws in one submission. Each has its own copy of the uniforms.
pub const MOST_DRAWS: usize = 256;
/// Draws that go ahead together, so that the GPU works while the rest are gathered.
const HEAD_START: usize = 16;
/// No API asks for a coarser alignment of a uniform buffer's offsets.
const SLOT_BYTES: usize = size_of::<Uniforms>().next_multiple_of(256);

pub struct Submission {
    gpu: Gpu,
    pub uniforms: wgpu::Buffer,
    pub report: Download,
    pub trace: Download,
    pub stopwatch: Option<Stopwatch>,
    slots: Vec<u8>,
    encoder: Option<wgpu::CommandEncoder>,
    /// When the first draws went to the GPU, and how many bytes of `slots` have.
    sent: Option<(Instant, usize)>,
}

impl Submission {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            uniforms: buffer(gpu, "uniforms", MOST_DRAWS * SLOT_BYTES, BufferUsages::UNIFORM),
            report: Download::new(gpu, "loop guard's report", size_of::<u32>(), BufferUsages::STORAGE),
            trace: Download::new(gpu, "traces", size_of::<u32>(), BufferUsages::STORAGE),
            stopwatch: None,
            slots: Vec::new(),
            encoder: None,
            sent: None,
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

    pub fn trace_and_encoder(&mut self) -> (&mut Download, &mut wgpu::CommandEncoder) {
        (
            &mut self.trace,
            self.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default())),
        )
    }

    pub fn draws(&self) -> usize {
        self.slots.len() / SLOT_BYTES
    }

    /// Returns the offset for a draw to bind.
    pub fn add_uniforms(&mut self, uniforms: &Uniforms) -> u32 {
        let offset = self.slots.len();
        if let Some(encoder) = self.encoder.take_if(|_| offset > 0 && offset.is_multiple_of(HEAD_START * SLOT_BYTES)) {
            self.send(encoder);
        }
        self.slots.extend_from_slice(bytemuck::bytes_of(uniforms));
        self.slots.resize(offset + SLOT_BYTES, 0);
        offset as u32
    }

    fn send(&mut self, encoder: wgpu::CommandEncoder) -> (Instant, wgpu::SubmissionIndex) {
        let (start, from) = self.sent.unwrap_or((Instant::now(), 0));
        self.gpu.queue.write_buffer(&self.uniforms, from as u64, &self.slots[from..]);
        self.sent = Some((start, self.slots.len()));
        (start, self.gpu.submit([encoder.finish()]))
    }

    /// Runs what was gathered and waits for it. Returns how long that took, and the guard's report if it made one.
    pub fn run(&mut self) -> Result<(Duration, Option<Report>)> {
        let Some(mut encoder) = self.encoder.take() else { return Ok((Duration::ZERO, None)) };
        self.report.request(&mut encoder);
        encoder.clear_buffer(&self.report.buffer, 0, None);
        self.stopwatch.iter_mut().for_each(|stopwatch| stopwatch.request(&mut encoder));
        let (start, submission) = self.send(encoder);
        self.slots.clear();
        self.sent = None;
        self.gpu.wait(submission)?;
        let word = self.report.read(bytemuck::pod_read_unaligned)?;
        self.stopwatch.iter_mut().try_for_each(Stopwatch::collect)?;
        Ok((start.elapsed(), Report::decode(word)))
    }
}
