//! The GPU tab, which plots the times of the last frames and gives each pass's own time.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Align2, FontId, ScrollArea, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::tool::{PanelContext, Tool};
use super::widgets::{self, faint, row};
use crate::Scene;
use crate::viewer::active_shader::{StudioData, StudioNeeds};
use crate::viewer::open_shader::OpenShader;
use crate::viewer::render_thread::FrameStats;
use crate::viewer::theme::{ACCENT, INSET, LINE, SECONDARY_TEXT};

/// The weight of the newest frame in a pass's smoothed time. Raw times flicker too fast to read.
const SMOOTHING: f32 = 0.1;
const PLOT_HEIGHT: f32 = 84.0;
/// The fewest milliseconds that the plot's height stands for.
const MIN_PLOT_RANGE: f32 = 0.25;

#[derive(Default)]
pub struct TimingTool;

struct TimedPass<'a> {
    name: &'a str,
    /// The pass's time in the recent frames that drew it.
    milliseconds: f32,
    /// Whether the newest frame did not draw the pass.
    is_skipped: bool,
}

impl Tool for TimingTool {
    fn needs(&self, _shader: &OpenShader, _hovered: Option<[u32; 2]>) -> StudioNeeds {
        StudioNeeds {
            shows_times: true,
            ..StudioNeeds::default()
        }
    }

    fn show(&mut self, ui: &mut Ui, context: &mut PanelContext<'_>) {
        let scene = context.scene;
        let frames = context.data.recent_frames();
        let scroll_area = ScrollArea::vertical().id_salt("timing").auto_shrink(false);
        scroll_area.show(ui, |ui| {
            show_frame_times(ui, frames);
            show_pass_times(ui, scene, frames);
            if !scene.gpu().has(wgpu::Features::TIMESTAMP_QUERY) {
                widgets::note(ui, "This GPU has no timestamps, so passes cannot be timed apart.");
            }
            let path = format!(
                "Drawn by the {} path on {}.",
                scene.plan().draw_path_name(),
                scene.gpu().name()
            );
            widgets::heading(ui, &path);
        });
    }
}

fn show_frame_times(ui: &mut Ui, frames: &VecDeque<FrameStats>) {
    let costs = frames.iter().filter_map(|frame| frame.cost);
    let times: Vec<f32> = costs.map(milliseconds).collect();
    let newest = times.last().map(|time| format!("{time:.2} ms")).unwrap_or_default();
    row(ui, faint("frame"), |ui| ui.label(newest)).on_hover_text("The time that the newest frame took to draw");
    plot(ui, &times);
}

/// Plots times in milliseconds, with the last one as a dot at the right edge.
fn plot(ui: &mut Ui, times: &[f32]) {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), PLOT_HEIGHT), Sense::hover());
    response.on_hover_text("The times of the last frames, with the newest on the right");
    let inner = area.shrink(4.0);
    let longest = times.iter().copied().fold(MIN_PLOT_RANGE, f32::max);
    let top = longest.log2().ceil().exp2();
    let mut points = Vec::new();
    for (age, time) in times.iter().rev().enumerate() {
        let x = inner.right() - inner.width() * age as f32 / (StudioData::RECENT_FRAMES - 1) as f32;
        let y = inner.bottom() - inner.height() * time / top;
        points.push(pos2(x, y));
    }
    let painter = ui.painter();
    painter.rect_filled(area, 4, INSET);
    painter.hline(inner.x_range(), inner.center().y, Stroke::new(1.0, LINE));
    if let Some(&newest) = points.first() {
        painter.circle_filled(newest, 2.5, ACCENT);
    }
    painter.add(Shape::line(points, Stroke::new(1.5, ACCENT)));
    let font = FontId::monospace(10.0);
    painter.text(
        inner.left_top(),
        Align2::LEFT_TOP,
        format!("{top} ms"),
        font,
        SECONDARY_TEXT,
    );
}

fn show_pass_times(ui: &mut Ui, scene: &Scene, frames: &VecDeque<FrameStats>) {
    let Some(inspected) = &scene.project.inspected else {
        return;
    };
    let times = smoothed_pass_times(frames);
    let newest = frames.back().and_then(|frame| frame.pass_times.as_ref());
    let mut passes = Vec::new();
    for subject in &inspected.subjects {
        if let Some(pass) = subject.pass
            && let Some(&time) = times.get(pass)
        {
            passes.push(TimedPass {
                name: &subject.name,
                milliseconds: time,
                is_skipped: newest.is_some_and(|newest| newest.steps[pass].is_zero()),
            });
        }
    }
    let total: f32 = passes.iter().map(|pass| pass.milliseconds).sum();
    for pass in passes {
        let time = if !pass.is_skipped {
            format!("{:.3} ms", pass.milliseconds)
        } else if pass.milliseconds > 0.0 {
            format!("skipped, was {:.3} ms", pass.milliseconds)
        } else {
            "skipped".to_owned()
        };
        let tooltip = if pass.is_skipped {
            "This pass was not drawn again, because its inputs have not changed"
        } else {
            "The time of this pass on the GPU, averaged over the last frames"
        };
        row(ui, faint(pass.name), |ui| ui.label(time)).on_hover_text(tooltip);
        let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), 3.0), Sense::hover());
        let filled = bar.with_max_x(bar.left() + bar.width() * pass.milliseconds / total.max(1e-9));
        ui.painter().rect_filled(bar, 1, LINE);
        ui.painter().rect_filled(filled, 1, ACCENT);
    }
}

/// Returns a moving average of each pass's time over those of `frames` that drew it, in milliseconds.
fn smoothed_pass_times(frames: &VecDeque<FrameStats>) -> Vec<f32> {
    let mut averages: Vec<f32> = Vec::new();
    for frame in frames {
        let steps: &[Duration] = match &frame.pass_times {
            Some(pass_times) => &pass_times.steps,
            None => &[],
        };
        if steps.len() != averages.len() {
            averages = steps.iter().copied().map(milliseconds).collect();
        }
        for (average, &step) in averages.iter_mut().zip(steps) {
            if step.is_zero() {
                continue;
            }
            let time = milliseconds(step);
            // A jump by a factor of two is a change of code or of size, which should show at once.
            let is_noise = (0.5..2.0).contains(&(time / *average));
            if is_noise {
                *average = egui::lerp(*average..=time, SMOOTHING);
            } else {
                *average = time;
            }
        }
    }
    averages
}

fn milliseconds(time: Duration) -> f32 {
    time.as_secs_f32() * 1000.0
}
