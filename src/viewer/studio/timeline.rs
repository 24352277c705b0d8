//! The bar under the picture, which plays, steps and scrubs, sets the speed and a range to loop, and opens the strip of
//! versions.

use std::ops::RangeInclusive;
use std::time::Instant;

use egui::{Align, Button, DragValue, Layout, Painter, Rect, Role, Sense, Stroke, Ui, pos2, vec2};

use super::widgets::{faint, named};
use crate::viewer::command::{Command, LoopRange, ShaderCommand};
use crate::viewer::history::HistoryCommand;
use crate::viewer::open_shader::OpenShader;
use crate::viewer::session::Session;
use crate::viewer::theme::{ACCENT, LINE, SECONDARY_TEXT, SELECTION, TEXT};

/// The fewest seconds that the track spans.
const MIN_TRACK_LENGTH: f64 = 10.0;
/// The length in seconds of a loop that has just been switched on.
const DEFAULT_LOOP_LENGTH: f64 = 5.0;
/// The latest time that can be typed, in seconds.
const MAX_TIME: f64 = 1e9;
/// The width in points that the bar needs in order to show the frame's number.
const MIN_WIDTH_FOR_FRAME_NUMBER: f32 = 800.0;

pub struct Timeline {
    /// The seconds that the track spans. The track grows with the time, but never while it is dragged.
    length: f64,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            length: MIN_TRACK_LENGTH,
        }
    }
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, now: Instant, commands: &mut Vec<Command>) {
        let shader = &session.current().shader;
        let time = shader.time(now);
        let is_paused = shader.transport().is_paused();
        let shows_frame_number = ui.available_width() >= MIN_WIDTH_FOR_FRAME_NUMBER;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            transport_buttons(ui, is_paused, commands);
            time_field(ui, time, commands);
            if shows_frame_number {
                ui.label(faint(format!("frame {:<5}", shader.frame_number())));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                speed_field(ui, shader.transport().speed(), commands);
                loop_controls(ui, shader, time, commands);
                history_button(ui, session.history().strip().is_some(), commands);
                self.track(ui, shader, time, commands);
            });
        });
        if !is_paused {
            // A shader that ignores the time draws no frames, and the time must still be seen to move.
            ui.ctx().request_repaint_after_secs(0.1);
        }
    }

    fn track(&mut self, ui: &mut Ui, shader: &OpenShader, mut time: f64, commands: &mut Vec<Command>) {
        let size = vec2(ui.available_width().max(20.0), 20.0);
        let (area, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        let area = area.shrink2(vec2(8.0, 0.0));
        let response = named(response, Role::Slider, "Track").on_hover_text("Click or drag to go to another time");
        if let Some(pointer) = response.interact_pointer_pos() {
            let fraction = ((pointer.x - area.left()) / area.width()).clamp(0.0, 1.0);
            let pointed_time = f64::from(fraction) * self.length;
            let frames_away = (pointed_time - time).abs() * shader.transport().fps;
            if frames_away > 0.5 {
                commands.push(ShaderCommand::Seek(pointed_time).into());
                time = pointed_time;
            }
        } else {
            self.fit_length(shader, time);
        }

        let painter = ui.painter();
        self.paint_rail(painter, area, shader.transport().loop_range);
        let playhead = pos2(self.x_of(time, area), area.center().y);
        let radius = if response.hovered() { 6.0 } else { 5.0 };
        painter.hline(area.left()..=playhead.x, playhead.y, Stroke::new(3.0, ACCENT));
        painter.circle_filled(playhead, radius, TEXT);
    }

    /// Doubles the track's length until it holds the time and the loop. Playing from the start makes it short again.
    fn fit_length(&mut self, shader: &OpenShader, time: f64) {
        let transport = shader.transport();
        let loop_end = transport.loop_range.map_or(0.0, |range| range.end);
        let needed = time.max(loop_end);
        if needed < 1.0 / transport.fps && !transport.is_paused() {
            self.length = MIN_TRACK_LENGTH;
        } else {
            let doublings = (needed / MIN_TRACK_LENGTH).log2().ceil();
            self.length = self.length.max(MIN_TRACK_LENGTH * doublings.exp2());
        }
    }

    /// Paints the loop's range, the rail, and a tick at each tenth of the track.
    fn paint_rail(&self, painter: &Painter, area: Rect, loop_range: Option<LoopRange>) {
        if let Some(range) = loop_range {
            let x_range = self.x_of(range.start, area)..=self.x_of(range.end, area);
            painter.rect_filled(Rect::from_x_y_ranges(x_range, area.y_range()), 3, SELECTION);
        }
        let middle = area.center().y;
        painter.hline(area.x_range(), middle, Stroke::new(3.0, LINE));
        let tick_stroke = Stroke::new(1.0, SECONDARY_TEXT.gamma_multiply(0.5));
        for tenth in 0..=10 {
            let x = self.x_of(self.length * f64::from(tenth) / 10.0, area);
            painter.vline(x, middle + 5.0..=middle + 8.0, tick_stroke);
        }
    }

    /// Returns where a time lies on a track that fills `area`.
    fn x_of(&self, time: f64, area: Rect) -> f32 {
        area.left() + area.width() * (time / self.length).min(1.0) as f32
    }
}

fn transport_buttons(ui: &mut Ui, is_paused: bool, commands: &mut Vec<Command>) {
    let mut button = |icon: &str, name: &str, command: ShaderCommand| {
        let response = ui.add_sized([26.0, 20.0], Button::new(icon));
        if named(response, Role::Button, name).on_hover_text(name).clicked() {
            commands.push(command.into());
        }
    };
    button("⏮", "Restart", ShaderCommand::Restart);
    button("-1", "One frame back", ShaderCommand::StepFrames(-1));
    if is_paused {
        button("⏵", "Play", ShaderCommand::SetPaused(false));
    } else {
        button("⏸", "Pause", ShaderCommand::SetPaused(true));
    }
    button("+1", "One frame on", ShaderCommand::StepFrames(1));
}

fn time_field(ui: &mut Ui, mut time: f64, commands: &mut Vec<Command>) {
    let field = DragValue::new(&mut time)
        .speed(0.02)
        .range(0.0..=MAX_TIME)
        .fixed_decimals(2)
        .suffix(" s")
        .update_while_editing(false);
    let response = named(ui.add_sized([70.0, 20.0], field), Role::SpinButton, "Time");
    if response
        .on_hover_text("The time. Drag it, or click to type one")
        .changed()
    {
        commands.push(ShaderCommand::Seek(time).into());
    }
}

fn speed_field(ui: &mut Ui, mut speed: f64, commands: &mut Vec<Command>) {
    let field = DragValue::new(&mut speed)
        .speed(0.01)
        .range(0.01..=100.0)
        .max_decimals(2)
        .suffix("×")
        .update_while_editing(false);
    let response = named(ui.add_sized([52.0, 20.0], field), Role::SpinButton, "Speed");
    if response
        .on_hover_text("The speed. Drag it, or click to type one")
        .changed()
    {
        commands.push(ShaderCommand::SetSpeed(speed).into());
    }
}

/// Shows the loop's end, its start and its button, in a layout that goes from right to left.
fn loop_controls(ui: &mut Ui, shader: &OpenShader, time: f64, commands: &mut Vec<Command>) {
    let transport = shader.transport();
    let frame_period = transport.fps.recip();
    let mut loop_range = transport.loop_range;
    if let Some(range) = &mut loop_range {
        let earliest_end = range.start + frame_period;
        loop_field(ui, &mut range.end, earliest_end..=MAX_TIME, "Where the loop ends");
        let latest_start = range.end - frame_period;
        loop_field(ui, &mut range.start, 0.0..=latest_start, "Where the loop starts");
    }
    let button = ui.add(Button::new("loop").selected(loop_range.is_some()));
    if button.on_hover_text("Repeat a range of time").clicked() {
        let start = time.floor();
        let end = start + DEFAULT_LOOP_LENGTH.max(2.0 * frame_period);
        loop_range = match loop_range {
            Some(_) => None,
            None => Some(LoopRange { start, end }),
        };
    }
    if loop_range != transport.loop_range {
        commands.push(ShaderCommand::SetLoop(loop_range).into());
    }
}

fn loop_field(ui: &mut Ui, time: &mut f64, allowed: RangeInclusive<f64>, name: &str) {
    let field = DragValue::new(time)
        .speed(0.02)
        .range(allowed)
        .max_decimals(4)
        .update_while_editing(false);
    named(ui.add(field), Role::SpinButton, name).on_hover_text(name);
}

fn history_button(ui: &mut Ui, is_open: bool, commands: &mut Vec<Command>) {
    let button = named(
        ui.add(Button::new("history").selected(is_open)),
        Role::Button,
        "History",
    );
    if button
        .on_hover_text("Show or hide the saved versions of this shader")
        .clicked()
    {
        commands.push(Command::History(HistoryCommand::ToggleStrip));
    }
}
