//! What is drawn over the picture: the error strip, short notices, and the list of keys.

use std::time::Instant;

use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Color32, FontId, Rect, RichText, Stroke, vec2};

use super::keys::SHORTCUTS;
use crate::diagnostic::{Diagnostic, Error, printable};
use crate::viewer::session::Notice;
use crate::viewer::theme::{ACCENT, ERROR, INSET, SECONDARY_TEXT, TEXT};

const ERROR_BACKGROUND: Color32 = Color32::from_rgb(46, 16, 20);
const RECORDING_DOT: Color32 = Color32::from_rgb(240, 50, 50);
const MARGIN: f32 = 10.0;

/// The overlay of one redraw.
pub struct Overlay<'a> {
    pub notice: Option<&'a Notice>,
    /// A line that stays for as long as it is true, such as "compiling...".
    pub status: &'a str,
    pub error: Option<&'a Error>,
    /// The position of the pinned pixel, in points.
    pub pin: Option<egui::Pos2>,
    pub is_recording: bool,
    pub shows_help: bool,
}

impl Overlay<'_> {
    /// Draws the overlay into `viewport`, the part of the window that the picture has.
    pub fn show(&self, context: &egui::Context, viewport: Rect, now: Instant) {
        let painter = context.layer_painter(egui::LayerId::new(egui::Order::Background, egui::Id::unique("marks")));
        if let Some(pin) = self.pin {
            painter.circle_stroke(pin, 6.0, Stroke::new(3.5, Color32::BLACK));
            painter.circle_stroke(pin, 6.0, Stroke::new(1.5, ACCENT));
        }
        if self.is_recording {
            let center = viewport.right_top() + vec2(-18.0, 18.0);
            painter.circle(center, 7.0, RECORDING_DOT, Stroke::new(1.5, TEXT));
        }
        if self.notice.is_some() || !self.status.is_empty() {
            card(context, viewport, "notice", Align2::LEFT_TOP, |ui| {
                if let Some(notice) = self.notice {
                    ui.label(RichText::new(&notice.text).color(TEXT));
                    context.request_repaint_after(notice.until.saturating_duration_since(now));
                }
                if !self.status.is_empty() {
                    ui.label(RichText::new(self.status).color(SECONDARY_TEXT));
                }
            });
        }
        if let Some(error) = self.error {
            error_strip(&painter, viewport, error.diagnostics());
        }
        if self.shows_help {
            card(context, context.content_rect(), "help", Align2::CENTER_CENTER, help);
        }
    }
}

/// Draws a box at a corner of `viewport`. The mouse passes through it to the shader.
fn card(context: &egui::Context, viewport: Rect, id: &str, corner: Align2, fill: impl FnOnce(&mut egui::Ui)) {
    let area = egui::Area::new(egui::Id::unique(id))
        .anchor(corner, corner.to_sign() * -MARGIN)
        .interactable(false);
    area.constrain_to(viewport).show(context, |ui| {
        ui.set_max_width((viewport.width() - 4.0 * MARGIN).max(0.0));
        egui::Frame::new()
            .fill(INSET)
            .corner_radius(6)
            .inner_margin(vec2(MARGIN, 6.0))
            .show(ui, fill);
    });
}

fn help(ui: &mut egui::Ui) {
    let grid = egui::Grid::new("keys").spacing(vec2(18.0, 2.0));
    // With rows no higher than their text, the list fits a window of 640x360.
    grid.min_row_height(0.0).show(ui, |ui| {
        for shortcut in &SHORTCUTS {
            ui.label(RichText::new(shortcut.keys()).monospace().color(TEXT));
            ui.label(RichText::new(shortcut.description).color(SECONDARY_TEXT));
            ui.end_row();
        }
    });
}

fn error_strip(painter: &egui::Painter, screen: Rect, diagnostics: &[Diagnostic]) {
    let mut job = error_text(diagnostics);
    job.wrap.max_width = (screen.width() - 2.0 * MARGIN).max(1.0);
    // The picture keeps at least half of the window; the terminal has the whole message.
    job.wrap.max_rows = (screen.height() / 2.0 / 18.0).max(2.0) as usize;
    let text = painter.layout_job(job);
    let strip = screen.with_min_y(screen.bottom() - text.size().y - 2.0 * MARGIN);
    painter.rect_filled(strip, 0, ERROR_BACKGROUND);
    painter.hline(strip.x_range(), strip.top(), Stroke::new(2.0, ERROR));
    painter.galley(strip.min + vec2(MARGIN, MARGIN), text, TEXT);
}

fn error_text(diagnostics: &[Diagnostic]) -> LayoutJob {
    let mut job = LayoutJob::default();
    let format = |color| TextFormat {
        line_height: Some(18.0),
        ..TextFormat::simple(FontId::monospace(13.0), color)
    };
    for (index, diagnostic) in diagnostics.iter().enumerate() {
        let location = diagnostic
            .location
            .as_ref()
            .map(|location| format!("{location}  "))
            .unwrap_or_default();
        job.append(
            &format!("{}{location}", if index > 0 { "\n" } else { "" }),
            0.0,
            format(ERROR),
        );
        job.append(&printable(&diagnostic.message), 0.0, format(TEXT));
        if let Some(location) = diagnostic
            .location
            .as_ref()
            .filter(|location| !location.text.is_empty())
        {
            let [before, culprit, after] = location.excerpt();
            job.append(
                &format!("\n{} | {}", location.line, before.trim_start()),
                0.0,
                format(SECONDARY_TEXT),
            );
            job.append(
                &culprit,
                0.0,
                TextFormat {
                    underline: Stroke::new(1.5, ERROR),
                    ..format(TEXT)
                },
            );
            job.append(&after, 0.0, format(SECONDARY_TEXT));
        }
        for note in &diagnostic.notes {
            job.append(
                &format!("\nnote: {} at {}", printable(&note.label), note.location),
                0.0,
                format(SECONDARY_TEXT),
            );
        }
        for hint in &diagnostic.hints {
            job.append(&format!("\nhint: {}", printable(hint)), 0.0, format(SECONDARY_TEXT));
        }
    }
    job
}
