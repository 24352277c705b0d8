//! What frames cost: a plot of the last ones, and the GPU's time for each pass.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Align2, FontId, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::widgets::{self, faint, row};
use crate::Scene;
use crate::viewer::painter::Painted;
use crate::viewer::theme::{ACCENT, FAINT, LINE, WELL};

const FRAMES: usize = 120;
/// The share of the newest frame in a pass's time. Raw times flicker too fast to read.
const SMOOTHING: f32 = 0.1;

/// All in milliseconds.
#[derive(Default)]
pub struct Timing {
    frames: VecDeque<f32>,
    passes: Vec<f32>,
}

impl Timing {
    pub fn add(&mut self, painted: &Painted) {
        let milliseconds = |time: &Duration| time.as_secs_f32() * 1000.0;
        self.frames.extend(painted.cost.iter().map(milliseconds));
        self.frames.drain(..self.frames.len().saturating_sub(FRAMES));
        let times: Vec<_> = painted.pass_times.iter().flatten().map(milliseconds).collect();
        if times.len() != self.passes.len() {
            self.passes.clone_from(&times);
        }
        for (smooth, time) in self.passes.iter_mut().zip(times) {
            // A jump is a change of code or of size, and no noise.
            *smooth = if (0.5..2.0).contains(&(time / *smooth)) {
                egui::lerp(*smooth..=time, SMOOTHING)
            } else {
                time
            };
        }
    }

    pub fn show(&self, ui: &mut Ui, scene: &Scene) {
        row(ui, faint("frame"), |ui| {
            ui.label(
                self.frames
                    .back()
                    .map(|last| format!("{last:.2} ms"))
                    .unwrap_or_default(),
            )
        });
        self.plot(ui);
        let subjects = scene.project.inspected.iter().flat_map(|inspected| &inspected.subjects);
        let timed: Vec<_> = subjects
            .filter_map(|subject| Some((&subject.name, *self.passes.get(subject.pass?)?)))
            .collect();
        let total: f32 = timed.iter().map(|(_, time)| time).sum();
        for (name, time) in timed {
            row(ui, faint(name), |ui| ui.label(format!("{time:.3} ms")));
            let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), 3.0), Sense::hover());
            ui.painter().rect_filled(bar, 1, LINE);
            ui.painter().rect_filled(
                bar.with_max_x(bar.left() + bar.width() * time / total.max(1e-9)),
                1,
                ACCENT,
            );
        }
        if !scene.gpu().has(wgpu::Features::TIMESTAMP_QUERY) {
            widgets::note(ui, "This GPU has no timestamps, so passes cannot be timed apart.");
        }
        widgets::note(
            ui,
            &format!("By the {} path on {}.", scene.plan().path(), scene.gpu().name()),
        );
    }

    fn plot(&self, ui: &mut Ui) {
        let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 84.0), Sense::hover());
        let top = self.frames.iter().copied().fold(0.25, f32::max).log2().ceil().exp2();
        let inner: Rect = area.shrink(4.0);
        let point = |(age, time): (usize, &f32)| {
            pos2(
                inner.right() - inner.width() * age as f32 / (FRAMES - 1) as f32,
                inner.bottom() - inner.height() * time / top,
            )
        };
        let painter = ui.painter();
        painter.rect_filled(area, 4, WELL);
        painter.hline(inner.x_range(), inner.center().y, Stroke::new(1.0, LINE));
        painter.add(Shape::line(
            self.frames.iter().rev().enumerate().map(point).collect(),
            Stroke::new(1.5, ACCENT),
        ));
        painter.text(
            inner.left_top(),
            Align2::LEFT_TOP,
            format!("{top} ms"),
            FontId::monospace(10.0),
            FAINT,
        );
    }
}
