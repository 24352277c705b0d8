//! One text as the source view shows it: coloured, with its numbers to drag.

use std::ops::Range;

use egui::text::{CCursor, LayoutJob, TextFormat};
use egui::{Align2, Color32, CursorIcon, FontId, Rect, Role, Sense, Stroke, Ui, pos2, vec2};

use crate::Project;
use crate::diagnostic::printable;
use crate::formats::parameters::undeclared::Number;
use crate::project::parameters::Scalar;
use crate::syntax::lexer::{Kind, Token, tokenize};
use crate::syntax::source::{FileId, Place};
use crate::syntax::types::Type;
use crate::syntax::{Language, predeclared};
use crate::viewer::studio::widgets::named;
use crate::viewer::theme::{self, ACCENT, COMMENT, FAINT, TEXT};
use crate::viewer::tuning::ParameterOverrides;

pub const LINE_HEIGHT: f32 = 16.0;
const GUTTER: f32 = 36.0;
/// Laying out a minified shader's one line would take longer than a frame.
const MOST_BYTES: usize = 400;
const KEYWORDS: &str = "if else for while do loop continuing switch case default break continue return discard struct const \
    uniform in out inout fn let var override alias true false";

pub struct Listing {
    pub file: FileId,
    pub lines: Vec<Place>,
    /// In order. What lies between them is space and comments.
    colors: Vec<(Range<usize>, Color32)>,
    numbers: Vec<Number>,
}

/// What stands at a line besides its text.
pub struct Margins<'a> {
    pub is_probed: bool,
    /// It was searched for, or chosen in a list.
    pub is_marked: bool,
    /// Its share of a frame's work, and that of the dearest line.
    pub heat: Option<[f64; 2]>,
    pub value: Option<&'a String>,
}

fn color_of(tokens: &[Token], at: usize, language: Language) -> Color32 {
    let (token, starts_directive) = (&tokens[at], |token: &Token| token.starts_line && token.is("#"));
    match token.kind {
        _ if tokens[at.saturating_sub(1)..=at].iter().any(starts_directive) => theme::DIRECTIVE,
        Kind::Number | Kind::Quoted => theme::NUMBER,
        Kind::OpenComment => COMMENT,
        Kind::Word if KEYWORDS.split_whitespace().any(|word| token.is(word)) => theme::KEYWORD,
        Kind::Word if Type::named(&token.text, language).is_some() => theme::TYPE,
        Kind::Word if tokens.get(at + 1).is_some_and(|next| next.is("(")) => theme::FUNCTION,
        Kind::Word if predeclared::variable(&token.text, language).is_some() => theme::DIRECTIVE,
        _ => TEXT,
    }
}

impl Listing {
    pub fn of(project: &Project, file: FileId) -> Self {
        let language = project
            .passes
            .iter()
            .find(|pass| pass.reads(file))
            .map_or(Language::Glsl, |pass| pass.language());
        let tokens = tokenize(&project.sources[file].text, language, file);
        let colors = (0..tokens.len())
            .map(|at| (tokens[at].place.range(), color_of(&tokens, at, language)))
            .collect();
        Self {
            file,
            lines: project.sources.lines(file),
            colors,
            numbers: project.numbers_in(file),
        }
    }

    /// Draws the line of this number. Returns whether it was clicked.
    pub fn line(
        &self,
        ui: &mut Ui,
        project: &Project,
        number: usize,
        margins: Margins,
        tuning: &mut ParameterOverrides,
    ) -> bool {
        let font = FontId::monospace(11.0);
        let (job, handles) = self.lay_out(&project.sources[self.file].text, self.lines[number - 1], &font, tuning);
        let label = format!("{number}: {}", job.text.trim());
        let galley = ui.painter().layout_job(job);
        let size = vec2(ui.available_width().max(GUTTER + galley.size().x), LINE_HEIGHT);
        let (area, response) = ui.allocate_exact_size(size, Sense::click());
        let label = margins
            .value
            .map_or(label.clone(), |value| format!("{label} → {value}"));
        let (response, painter) = (named(response, Role::Button, &label), ui.painter().clone());
        if margins.is_probed || margins.is_marked || response.contains_pointer() {
            let fill = if margins.is_probed {
                theme::CHOSEN
            } else if margins.is_marked {
                theme::LINE
            } else {
                theme::CONTROL
            };
            painter.rect_filled(area, 2, fill);
        }
        let mut ink = if margins.is_probed {
            ACCENT
        } else {
            FAINT.gamma_multiply(0.6)
        };
        if let Some([share, most]) = margins.heat {
            let gutter = area.with_max_x(area.left() + GUTTER - 5.0);
            painter.rect_filled(gutter, 0, theme::HEAT.gamma_multiply((share / most).sqrt() as f32));
            ui.interact(gutter, response.id.with("heat"), Sense::hover())
                .on_hover_text(format!("{:.1}% of the work", 100.0 * share));
            ink = if share > 0.1 * most { TEXT } else { ink };
        }
        painter.text(
            area.left_center() + vec2(GUTTER - 8.0, 0.0),
            Align2::RIGHT_CENTER,
            number,
            font.clone(),
            ink,
        );
        let corner = area.left_center() + vec2(GUTTER, -galley.size().y / 2.0);
        let mut is_clicked = response.clicked();
        for (characters, number) in handles {
            let [left, right] =
                [characters.start, characters.end].map(|at| corner.x + galley.pos_from_cursor(CCursor::new(at)).left());
            is_clicked |= drag(
                ui,
                Rect::from_min_max(pos2(left - 2.0, area.top()), pos2(right + 2.0, area.bottom())),
                number,
                tuning,
            );
        }
        let code_end = corner.x + galley.size().x;
        painter.galley(corner, galley, TEXT);
        if let Some(value) = margins.value {
            show_value(&painter, &response, code_end, value, font);
        }
        is_clicked
    }

    /// The text with its numbers as they are tuned, and the characters that each number takes.
    fn lay_out(
        &self,
        text: &str,
        line: Place,
        font: &FontId,
        tuning: &ParameterOverrides,
    ) -> (LayoutJob, Vec<(Range<usize>, &Number)>) {
        let (mut job, mut handles, mut done) = (LayoutJob::default(), Vec::new(), line.start as usize);
        let end = text.floor_char_boundary((line.end as usize).min(done + MOST_BYTES));
        let mut add = |part: &str, color| {
            job.append(&printable(part), 0.0, TextFormat::simple(font.clone(), color));
            job.text.chars().count()
        };
        let first = self.colors.partition_point(|(range, _)| range.start < done);
        for (range, color) in self.colors[first..].iter().take_while(|(range, _)| range.end <= end) {
            if range.start < done {
                continue;
            }
            let start = add(&text[done..range.start], COMMENT);
            let Ok(index) = self
                .numbers
                .binary_search_by_key(&range.start, |number| number.place.start as usize)
            else {
                add(&text[range.clone()], *color);
                done = range.end;
                continue;
            };
            let number @ Number {
                place,
                parameter,
                component,
            } = &self.numbers[index];
            let (value, component) = (tuning.value(parameter), component.unwrap_or(0));
            let after = if value.numbers[component] == parameter.default.numbers[component] {
                add(&text[place.range()], theme::NUMBER)
            } else {
                add(&value.literals()[component], ACCENT)
            };
            handles.push((start..after, number));
            done = place.end as usize;
        }
        add(&text[done.min(end)..end], COMMENT);
        (job, handles)
    }
}

/// After the code if there is room. Otherwise it covers the line's end, and gives way to the pointer.
fn show_value(painter: &egui::Painter, line: &egui::Response, code_end: f32, value: &str, font: FontId) {
    let (text, view) = (
        printable(&value.chars().take(MOST_BYTES).collect::<String>()),
        painter.clip_rect(),
    );
    let galley = painter.layout_no_wrap(text.clone(), font, ACCENT);
    let (after_code, in_view) = (
        code_end + 12.0,
        view.right() - galley.size().x.min(0.45 * view.width()) - 4.0,
    );
    let left = if line.contains_pointer() {
        after_code
    } else {
        after_code.min(in_view)
    };
    let area = Rect::from_min_size(pos2(left, line.rect.center().y - galley.size().y / 2.0), galley.size());
    painter.rect_filled(area.expand2(vec2(4.0, 0.0)), 2, theme::WELL);
    painter.galley(area.min, galley, ACCENT);
    if area.right() > view.right() {
        line.clone().on_hover_text_at_pointer(text);
    }
}

/// Lets a number be dragged sideways. Returns whether it was only clicked.
fn drag(
    ui: &mut Ui,
    area: Rect,
    Number {
        parameter, component, ..
    }: &Number,
    tuning: &mut ParameterOverrides,
) -> bool {
    let id = egui::Id::unique((&parameter.name, component));
    let response = named(
        ui.interact(area, id, Sense::click_and_drag()),
        Role::Slider,
        &parameter.name,
    )
    .on_hover_cursor(CursorIcon::ResizeHorizontal);
    if response.hovered() || response.dragged() {
        ui.painter().hline(
            area.shrink(2.0).x_range(),
            area.bottom() - 1.0,
            Stroke::new(1.0, ACCENT),
        );
    }
    let value = tuning.value(parameter).clone();
    if response.drag_started() {
        ui.data_mut(|data| data.insert_temp(id, value.numbers[component.unwrap_or(0)]));
    }
    let moved = ui.input(|input| Some(input.pointer.latest_pos()?.x - input.pointer.press_origin()?.x));
    if let Some((start, moved)) = ui
        .data(|data| data.get_temp::<f64>(id))
        .zip(moved)
        .filter(|_| response.dragged())
    {
        let (mut numbers, new) = (value.numbers.clone(), dragged(start, f64::from(moved), value.scalar));
        let changed = component.map_or(0..numbers.len(), |index| index..index + 1);
        numbers[changed].fill(new);
        value
            .with(&numbers)
            .into_iter()
            .for_each(|value| tuning.set(parameter, value));
    }
    response.clicked()
}

/// A point of the way moves a float's third digit, and eight move a whole number by one.
fn dragged(start: f64, points: f64, scalar: Scalar) -> f64 {
    if scalar != Scalar::Float {
        return start + (points / 8.0).round();
    }
    let exponent = if start == 0.0 {
        -2.0
    } else {
        (3.0 * start.abs()).log10().floor() - 2.0
    };
    let steps = (start / 10f64.powf(exponent) + points).round();
    format!("{steps}e{exponent}")
        .parse()
        .map_or(start, |number: f64| number + 0.0)
}
