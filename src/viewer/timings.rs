//! What `--timings` measures and prints.

use std::time::{Duration, Instant};

use super::render_thread::DrawnFrame;
use crate::{Scene, terminal};

pub struct Timings {
    /// When the program started. It is None once the first picture has been presented.
    launched_at: Option<Instant>,
    /// The time that wgpu and the driver took to open the GPU.
    driver_start: Duration,
    /// The time that wgpu and the driver took to compile the newest scene.
    pipeline_time: Duration,
    /// When the save was seen that is being built.
    saved_at: Option<Instant>,
    /// For each redraw, the CPU time to lay out the overlay and to record the commands.
    redraws: Vec<Duration>,
    /// For each frame, the GPU time of its passes, and of its copy into an image.
    pass_times: Vec<Duration>,
    copy_times: Vec<Duration>,
    /// The path that the newest frame was drawn on.
    path: &'static str,
    overlapped_frames: u32,
}

impl Timings {
    pub fn new(launched_at: Instant) -> Self {
        Self {
            launched_at: Some(launched_at),
            driver_start: Duration::ZERO,
            pipeline_time: Duration::ZERO,
            saved_at: None,
            redraws: Vec::new(),
            pass_times: Vec::new(),
            copy_times: Vec::new(),
            path: "",
            overlapped_frames: 0,
        }
    }

    pub fn set_driver_start(&mut self, took: Duration) {
        self.driver_start = took;
    }

    pub fn start_reload(&mut self, saved_at: Instant) {
        self.saved_at = Some(saved_at);
    }

    pub fn end_build(&mut self, scene: &Scene, now: Instant) {
        self.pipeline_time = scene.build_times.pipeline;
        let Some(saved_at) = self.saved_at.take() else { return };
        let own = milliseconds((now - saved_at).saturating_sub(self.pipeline_time));
        let pipeline = milliseconds(self.pipeline_time);
        terminal::print_notice(format!(
            "reload: {own} from the save, and {pipeline} in wgpu and the driver"
        ));
    }

    pub fn count_frame(&mut self, drawn: &DrawnFrame) {
        // Times on different paths do not belong in one median.
        let path = drawn.scene.plan().draw_path_name();
        if path != self.path {
            self.path = path;
            self.pass_times.clear();
            self.copy_times.clear();
        }
        if let Some(times) = &drawn.stats.pass_times {
            self.pass_times.push(times.steps.iter().sum());
            self.copy_times.push(times.copy);
        }
    }

    pub fn count_overlap(&mut self) {
        self.overlapped_frames += 1;
    }

    /// Counts a redraw that has been presented, which took `cpu_time`.
    pub fn count_redraw(&mut self, cpu_time: Duration, has_picture: bool, now: Instant) {
        self.redraws.push(cpu_time);
        if has_picture && let Some(launched_at) = self.launched_at.take() {
            let total = milliseconds(now - launched_at);
            let driver = milliseconds(self.driver_start);
            let pipeline = milliseconds(self.pipeline_time);
            terminal::print_notice(format!(
                "launch: {total} to the first picture, with {driver} to open the GPU and {pipeline} to compile in the driver"
            ));
        }
    }

    pub fn print_summary(&mut self) {
        let Some(redraw) = median(&mut self.redraws) else {
            return;
        };
        let redraws = self.redraws.len();
        terminal::print_notice(format!("showing: {redraw} on the CPU, the median of {redraws}"));
        if let (Some(passes), Some(copy)) = (median(&mut self.pass_times), median(&mut self.copy_times)) {
            let frames = self.pass_times.len();
            let path = self.path;
            terminal::print_notice(format!(
                "frame: {passes} on the GPU by the {path} path, and {copy} to copy it, the medians of {frames}"
            ));
        }
        let overlapped = self.overlapped_frames;
        terminal::print_notice(format!(
            "overlap: {overlapped} frames were started before the last had ended"
        ));
    }
}

fn median(times: &mut [Duration]) -> Option<String> {
    times.sort_unstable();
    times.get(times.len() / 2).copied().map(milliseconds)
}

fn milliseconds(time: Duration) -> String {
    format!("{:.3} ms", time.as_secs_f64() * 1000.0)
}
