//! The bar under the picture: play, step, scrub, speed and a range to loop.

use egui::{Align, Button, DragValue, Layout, Rect, Role, Sense, Stroke, Ui, pos2, vec2};

use super::widgets::{faint, named};
use crate::viewer::player::Player;
use crate::viewer::theme::{ACCENT, CHOSEN, FAINT, LINE, TEXT};

const SHORTEST_TRACK: f64 = 10.0;
/// Of a loop that has just been switched on.
const FIRST_LOOP: f64 = 5.0;
/// A narrower bar leaves out the frame's number.
const WIDE: f32 = 800.0;

pub struct Timeline {
    /// The seconds that the track spans. It grows with the clock, but never under the user's hand.
    length: f64,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { length: SHORTEST_TRACK }
    }
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, player: &mut Player) {
        let is_wide = ui.available_width() >= WIDE;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            transport(ui, player);
            let mut time = player.time();
            let field = DragValue::new(&mut time)
                .speed(0.02)
                .range(0.0..=1e9)
                .fixed_decimals(2)
                .suffix(" s");
            if named(
                ui.add_sized([70.0, 20.0], field.update_while_editing(false)),
                Role::SpinButton,
                "Time",
            )
            .changed()
            {
                player.seek(time);
            }
            if is_wide {
                ui.label(faint(format!("frame {:<5}", player.frame_number())));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                speed(ui, player);
                loop_range(ui, player);
                self.track(ui, player);
            });
        });
        if !player.is_paused() {
            // A shader that ignores the time draws no frames, and the clock must still be seen to move.
            ui.ctx().request_repaint_after_secs(0.1);
        }
    }

    fn track(&mut self, ui: &mut Ui, player: &mut Player) {
        let (area, response) =
            ui.allocate_exact_size(vec2(ui.available_width().max(20.0), 20.0), Sense::click_and_drag());
        let (area, response) = (area.shrink2(vec2(8.0, 0.0)), named(response, Role::Slider, "Track"));
        if let Some(pointer) = response.interact_pointer_pos() {
            let time = f64::from(((pointer.x - area.left()) / area.width()).clamp(0.0, 1.0)) * self.length;
            if (time - player.time()).abs() * player.clock.fps > 0.5 {
                player.seek(time);
            }
        } else {
            let needed = player.time().max(player.loop_range.map_or(0.0, |[_, end]| end));
            self.length = self
                .length
                .max(SHORTEST_TRACK * (needed / SHORTEST_TRACK).log2().ceil().exp2());
            self.length = if needed < 1.0 / player.clock.fps && !player.is_paused() {
                SHORTEST_TRACK
            } else {
                self.length
            };
        }
        let (painter, middle) = (ui.painter(), area.center().y);
        let x = |time: f64| area.left() + area.width() * (time / self.length).min(1.0) as f32;
        if let Some([start, end]) = player.loop_range {
            painter.rect_filled(Rect::from_x_y_ranges(x(start)..=x(end), area.y_range()), 3, CHOSEN);
        }
        painter.hline(area.x_range(), middle, Stroke::new(3.0, LINE));
        for tick in (0..=10).map(|tenth| x(self.length * f64::from(tenth) / 10.0)) {
            painter.vline(
                tick,
                middle + 5.0..=middle + 8.0,
                Stroke::new(1.0, FAINT.gamma_multiply(0.5)),
            );
        }
        painter.hline(area.left()..=x(player.time()), middle, Stroke::new(3.0, ACCENT));
        painter.circle_filled(
            pos2(x(player.time()), middle),
            if response.hovered() { 6.0 } else { 5.0 },
            TEXT,
        );
    }
}

fn transport(ui: &mut Ui, player: &mut Player) {
    let mut press = |icon, help| {
        named(ui.add_sized([26.0, 20.0], Button::new(icon)), Role::Button, help)
            .on_hover_text(help)
            .clicked()
    };
    if press("⏮", "Restart") {
        player.restart();
    }
    if press("-1", "One frame back") {
        player.step(-1);
    }
    let (icon, help) = if player.is_paused() {
        ("⏵", "Play")
    } else {
        ("⏸", "Pause")
    };
    if press(icon, help) {
        player.toggle_pause();
    }
    if press("+1", "One frame on") {
        player.step(1);
    }
}

fn speed(ui: &mut Ui, player: &mut Player) {
    let mut speed = player.clock.speed();
    let field = DragValue::new(&mut speed)
        .speed(0.01)
        .range(0.01..=100.0)
        .max_decimals(2)
        .suffix("×");
    if named(
        ui.add_sized([52.0, 20.0], field.update_while_editing(false)),
        Role::SpinButton,
        "Speed",
    )
    .on_hover_text("Speed")
    .changed()
    {
        player.clock.set_speed(speed, std::time::Instant::now());
    }
}

/// Its parts go from right to left.
fn loop_range(ui: &mut Ui, player: &mut Player) {
    let frame = player.clock.fps.recip();
    if let Some([start, end]) = &mut player.loop_range {
        let mut field = |time: &mut f64, range, help| {
            let field = DragValue::new(time)
                .speed(0.02)
                .range(range)
                .max_decimals(4)
                .update_while_editing(false);
            ui.add(field).on_hover_text(help);
        };
        field(end, *start + frame..=1e9, "Where the loop ends");
        field(start, 0.0..=*end - frame, "Where the loop starts");
    }
    if ui
        .add(Button::new("loop").selected(player.loop_range.is_some()))
        .clicked()
    {
        let start = player.time().floor();
        player.loop_range = player
            .loop_range
            .xor(Some([start, start + FIRST_LOOP.max(2.0 * frame)]));
    }
}
