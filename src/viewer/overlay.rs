//! What stands over the picture: the error strip, short notices, and the list of keys.

use std::time::{Duration, Instant};

use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Color32, FontId, Rect, RichText, Stroke, vec2};

use super::keys::{BINDINGS, COMMAND};
use super::theme::{ACCENT, ERROR, FAINT, TEXT, WELL};
use crate::diagnostic::{Diagnostic, Error, printable};

const NOTICE_TIME: Duration = Duration::from_secs(4);
const ERROR_BACKGROUND: Color32 = Color32::from_rgb(46, 16, 20);
const MARGIN: f32 = 10.0;

#[derive(Default)]
pub struct Overlay {
    pub shows_help: bool,
    /// Stays until it is replaced, such as "compiling...".
    pub status: String,
    /// Where the pinned pixel is.
    pub pin: Option<egui::Pos2>,
    pub is_recording: bool,
    notice: Option<(String, Instant)>,
}

impl Overlay {
    pub fn greet(&mut self) {
        self.notify(format!(
            "{COMMAND}+S screenshot · {COMMAND}+I studio · {COMMAND}+K all keys"
        ));
    }

    pub fn notify(&mut self, text: impl AsRef<str>) {
        self.notice = Some((printable(text.as_ref()), Instant::now() + NOTICE_TIME));
    }

    /// Each message and each hint gets a line.
    pub fn notify_of(&mut self, error: &Error) {
        let lines: Vec<_> = error.to_string().lines().map(printable).collect();
        self.notice = Some((lines.join("\n"), Instant::now() + NOTICE_TIME));
    }

    /// `room` is the part of the window that the picture has.
    pub fn show(&mut self, context: &egui::Context, room: Rect, error: Option<&Error>) {
        let painter = context.layer_painter(egui::LayerId::new(egui::Order::Background, egui::Id::unique("marks")));
        if let Some(pin) = self.pin {
            painter.circle_stroke(pin, 6.0, Stroke::new(3.5, Color32::BLACK));
            painter.circle_stroke(pin, 6.0, Stroke::new(1.5, ACCENT));
        }
        if self.is_recording {
            painter.circle(
                room.right_top() + vec2(-18.0, 18.0),
                7.0,
                Color32::from_rgb(240, 50, 50),
                Stroke::new(1.5, TEXT),
            );
        }
        self.notice.take_if(|(_, until)| Instant::now() >= *until);
        if self.notice.is_some() || !self.status.is_empty() {
            card(context, room, "notice", Align2::LEFT_TOP, |ui| {
                if let Some((text, until)) = &self.notice {
                    ui.label(RichText::new(text).color(TEXT));
                    context.request_repaint_after(until.saturating_duration_since(Instant::now()));
                }
                if !self.status.is_empty() {
                    ui.label(RichText::new(&self.status).color(FAINT));
                }
            });
        }
        if let Some(error) = error {
            error_strip(&painter, room, error.diagnostics());
        }
        if self.shows_help {
            card(context, context.content_rect(), "help", Align2::CENTER_CENTER, help);
        }
    }
}

/// The mouse passes through it to the shader.
fn card(context: &egui::Context, room: Rect, id: &str, corner: Align2, fill: impl FnOnce(&mut egui::Ui)) {
    let area = egui::Area::new(egui::Id::unique(id))
        .anchor(corner, corner.to_sign() * -MARGIN)
        .interactable(false);
    area.constrain_to(room).show(context, |ui| {
        ui.set_max_width((room.width() - 4.0 * MARGIN).max(0.0));
        egui::Frame::new()
            .fill(WELL)
            .corner_radius(6)
            .inner_margin(vec2(MARGIN, 6.0))
            .show(ui, fill);
    });
}

fn help(ui: &mut egui::Ui) {
    egui::Grid::new("keys").spacing(vec2(18.0, 2.0)).show(ui, |ui| {
        for binding in &BINDINGS {
            ui.label(RichText::new(binding.keys()).monospace().color(TEXT));
            ui.label(RichText::new(binding.description).color(FAINT));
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
        let place = diagnostic
            .location
            .as_ref()
            .map(|location| format!("{location}  "))
            .unwrap_or_default();
        job.append(
            &format!("{}{place}", if index > 0 { "\n" } else { "" }),
            0.0,
            format(ERROR),
        );
        job.append(&printable(&diagnostic.message), 0.0, format(TEXT));
        if let Some(location) = diagnostic
            .location
            .as_ref()
            .filter(|location| !location.text.is_empty())
        {
            let [before, fault, after] = location.excerpt();
            job.append(
                &format!("\n{} | {}", location.line, before.trim_start()),
                0.0,
                format(FAINT),
            );
            job.append(
                &fault,
                0.0,
                TextFormat {
                    underline: Stroke::new(1.5, ERROR),
                    ..format(TEXT)
                },
            );
            job.append(&after, 0.0, format(FAINT));
        }
        for note in &diagnostic.notes {
            job.append(
                &format!("\nnote: {} at {}", printable(&note.label), note.location),
                0.0,
                format(FAINT),
            );
        }
        diagnostic
            .hints
            .iter()
            .for_each(|hint| job.append(&format!("\nhint: {}", printable(hint)), 0.0, format(FAINT)));
    }
    job
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_has_a_line_of_its_own_in_a_notice() {
        let mut overlay = Overlay::default();
        overlay.notify_of(&Diagnostic::error("it failed").hint("try this").into());
        let (text, _) = overlay.notice.unwrap();
        assert!(text.lines().count() == 2 && !text.contains('\\'), "{text}");
    }
}
