//! The Source tab, which is the editor's user interface. The documents that it shows belong to [`Editor`].
//!
//! This file lays the panel out: `toolbar`, `banners` and `find_bar` above the code, and `problems` below it. A frame
//! first handles the `keyboard`, whose `actions` edit the text. `code_view` then draws each visible `line` with its
//! `annotations` in the `margin`. Last come the `pointer`, and the pop-ups of `assist`.

mod actions;
mod annotations;
mod assist;
mod banners;
mod built_source;
mod code_view;
mod fields;
mod find_bar;
mod keyboard;
mod line;
mod line_layout;
mod margin;
mod number_drag;
mod pointer;
mod problems;
mod syntax;
mod toolbar;

use std::time::{Duration, Instant};

use egui::{Event, FocusDirection, Label, Rangef, Shape, Ui};

use self::annotations::{Annotations, MarginClick};
use self::assist::Assist;
use self::banners::SaveAsBar;
use self::built_source::BuiltSource;
use self::code_view::{CodeFrame, CodeView};
use self::find_bar::FindBar;
use self::line_layout::Metrics;
use self::pointer::Gesture;
use self::problems::ProblemClick;
use self::syntax::Syntax;
use super::tool::PanelContext;
use super::{parameter_actions, probe, widgets};
use crate::diagnostic::printable;
use crate::project::inspection::{Line, View};
use crate::syntax::source::Origin;
use crate::viewer::active_shader::{ActiveShader, StudioNeeds};
use crate::viewer::editor::Editor;
use crate::viewer::editor::text::{EditKind, replace_ranges};
use crate::viewer::open_shader::OpenShader;
use crate::viewer::render_thread::Query;
use crate::viewer::theme::PANEL;

const HELP: &str = "Drag a number to change it. Click a line number to draw that line's value.";
/// How often the panel is drawn again while it waits for the list of draggable numbers.
const NUMBERS_POLL_INTERVAL: Duration = Duration::from_millis(50);
const DEFAULT_TEXT_SIZE: f32 = 13.0;
const TEXT_SIZES: Rangef = Rangef { min: 8.0, max: 48.0 };

pub struct SourceTool {
    /// Whether the gutter shows each line's share of the work.
    pub shows_heat: bool,
    pub is_over_picture: bool,
    /// Whether the keyboard belongs to the editor. egui's own focus is used only for text fields.
    pub has_focus: bool,
    /// Whether one of egui's text fields had the focus when this frame began. Keys then go to that field.
    is_field_focused: bool,
    /// Whether the editor has yet to take the focus from a text field.
    takes_focus: bool,
    has_typed_since_pointer_moved: bool,
    text_size: f32,
    /// The whole line that was last copied with nothing selected. It is pasted above the caret's line.
    copied_line: Option<String>,
    /// The line to go to as soon as the shader has been loaded.
    pending_line: Option<Line>,
    /// The document whose tab was last scrolled into view.
    tab_in_view: Option<Origin>,
    syntax: Syntax,
    /// The shown file as the scene has it, which is kept until either changes.
    built: Option<BuiltSource>,
    view: CodeView,
    gesture: Gesture,
    assist: Assist,
    find_bar: FindBar,
    save_as: SaveAsBar,
}

impl Default for SourceTool {
    fn default() -> Self {
        Self {
            shows_heat: false,
            is_over_picture: false,
            has_focus: false,
            is_field_focused: false,
            takes_focus: false,
            has_typed_since_pointer_moved: false,
            text_size: DEFAULT_TEXT_SIZE,
            copied_line: None,
            pending_line: None,
            tab_in_view: None,
            syntax: Syntax::new(),
            built: None,
            view: CodeView::default(),
            gesture: Gesture::None,
            assist: Assist::default(),
            find_bar: FindBar::default(),
            save_as: SaveAsBar::default(),
        }
    }
}

impl SourceTool {
    /// Returns what the margin needs of builds and frames. Plain editing needs nothing, so the window is free to hold
    /// its frame rate.
    pub fn needs(&self, shader: &OpenShader, hovered: Option<[u32; 2]>) -> StudioNeeds {
        let pinned = shader.display().pinned;
        if !self.shows_heat && pinned.is_none() && !matches!(shader.inspection().view, View::Probe(_)) {
            return StudioNeeds::default();
        }
        let query = Query {
            pixel: pinned.or(hovered),
            wants_measurements: true,
            ..Query::default()
        };
        StudioNeeds {
            profiles: self.shows_heat,
            watches: pinned.is_some(),
            query: Some(query),
            ..StudioNeeds::default()
        }
    }

    /// Gives the keyboard to the code.
    pub fn focus(&mut self) {
        self.has_focus = true;
        self.takes_focus = true;
        self.view.reveal_caret();
    }

    /// Puts the caret on a line when the tab is next shown.
    pub fn go_to(&mut self, line: Line) {
        self.pending_line = Some(line);
    }

    /// Settles who has the keyboard in this frame. Call it before any widget is shown, since egui would otherwise move
    /// its own focus to one of them on Tab or an arrow key.
    pub fn begin_frame(&mut self, ui: &Ui) {
        let takes_focus = std::mem::take(&mut self.takes_focus);
        ui.memory_mut(|memory| {
            if takes_focus {
                memory.stop_text_input();
            }
            self.is_field_focused = memory.focused().is_some();
            if self.has_focus && !self.is_field_focused {
                memory.move_focus(FocusDirection::None);
            }
        });
        ui.input(|input| {
            for event in &input.events {
                match event {
                    Event::PointerMoved(_) => self.has_typed_since_pointer_moved = false,
                    Event::Key { pressed: true, .. } => self.has_typed_since_pointer_moved = true,
                    _ => {}
                }
            }
        });
    }

    /// Shows the panel. `context` is None while the shader has no scene, in which case it can still be edited.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        editor: &mut Editor,
        active: &ActiveShader,
        mut context: Option<&mut PanelContext<'_>>,
        now: Instant,
    ) {
        let shader = &active.shader;
        if let Some(line) = &self.pending_line
            && editor.show_line(&line.file, line.number)
        {
            self.pending_line = None;
            self.view.center_caret();
        }
        self.handle_keys(ui, editor, shader, now);

        let panel_area = ui.available_rect_before_wrap();
        let backdrop = ui.painter().add(Shape::Noop);
        self.show_toolbar(ui, editor, shader, now);
        banners::show(ui, editor, now);
        self.save_as.show(ui, editor, now);
        if self.find_bar.show(ui, editor) {
            self.view.center_caret();
        }
        // What comes and goes with a build stands below the code, which must not move under the pointer.
        widgets::footer(ui, "below the source", |ui| {
            self.show_footer(ui, editor, shader, context.as_deref_mut(), now);
        });
        if self.is_over_picture {
            let code_area = ui.available_rect_before_wrap();
            let bars = [
                panel_area.with_max_y(code_area.top() - 4.0),
                panel_area.with_min_y(code_area.bottom() + 4.0),
            ];
            let shapes = bars.map(|bar| Shape::rect_filled(bar.expand(4.0), 4, PANEL));
            ui.painter().set(backdrop, Shape::Vec(shapes.into()));
        }
        self.show_code(ui, editor, active, context, now);
        editor.notice_edits(now);
    }

    /// Shows the problems, and the probe's value and controls.
    fn show_footer(
        &mut self,
        ui: &mut Ui,
        editor: &mut Editor,
        shader: &OpenShader,
        context: Option<&mut PanelContext<'_>>,
        now: Instant,
    ) {
        let problems = problems::current(shader);
        if !problems.is_empty()
            && let Some(click) = problems::show_list(ui, &problems)
        {
            match click {
                ProblemClick::GoTo(location) => editor.show_location(location),
                ProblemClick::Fix(fix) => editor.apply_fix(fix, now),
            }
            self.focus();
            self.view.center_caret();
        }
        let Some(context) = context else { return };
        if let View::Probe(line) = &context.inspection.view {
            let value = probe::describe_value(context).unwrap_or_default();
            ui.add(Label::new(printable(&format!("line {}: {value}", line.number))).truncate());
            probe::show_controls(ui, context);
        } else if let Some(error) = shader.inspection_error() {
            widgets::error(ui, error);
        } else if problems.is_empty() {
            widgets::note(ui, HELP);
        }
        // A number in read-only text is dragged as a parameter, which these buttons copy and reset.
        if editor.read_only_reason().is_some() && shader.parameters().differs_from_source(context.scene.project()) {
            parameter_actions::show(ui, context);
        }
    }

    fn show_code(
        &mut self,
        ui: &mut Ui,
        editor: &mut Editor,
        active: &ActiveShader,
        context: Option<&mut PanelContext<'_>>,
        now: Instant,
    ) {
        let shader = &active.shader;
        let Some(document) = editor.document() else { return };
        self.syntax.update(document);
        let syntax = &self.syntax;
        self.built = match (self.built.take(), shader.scene()) {
            (Some(built), Some(scene)) if built.is_of(&scene.project, &document.tab) => Some(built),
            (_, scene) => scene.and_then(|scene| BuiltSource::new(&scene.project, &document.tab)),
        };

        if self.built.as_ref().is_some_and(BuiltSource::is_finding_numbers) {
            ui.ctx().request_repaint_after(NUMBERS_POLL_INTERVAL);
        }

        let mut located_problems = Vec::new();
        for problem in problems::current(shader) {
            if let Some(location) = &problem.location
                && document.tab.contains(location)
                && let Some(range) = document.buffer.range_of(location)
            {
                located_problems.push((range, problem));
            }
        }
        let frame = CodeFrame {
            document,
            syntax,
            metrics: &Metrics::new(ui, self.text_size),
            annotations: Annotations {
                document,
                syntax,
                built: self.built.as_ref(),
                measured: &active.studio_data.readings().measured,
                overrides: shader.parameters(),
                probed_line: self
                    .built
                    .as_ref()
                    .and_then(|built| built.probed_line(shader.inspection())),
                problems: located_problems,
            },
            matches: self.find_bar.matches(&document.buffer),
            has_focus: self.has_focus && !self.is_field_focused,
            is_over_picture: self.is_over_picture,
        };
        let bounds = ui.available_rect_before_wrap();
        let mut output = self.view.show(ui, &frame);

        if let Some(click) = output.click {
            self.on_margin_click(click, editor, context, now);
            ui.ctx().request_repaint();
            // The pointer's place was found in the text from before the click.
            output.pointed = None;
        }
        self.handle_pointer(&output.response, output.pointed, editor, shader, now);
        if !self.has_focus {
            self.assist.close();
        }
        self.assist.update(editor);
        if let Some(caret) = output.caret {
            self.assist.show(ui, editor, caret, bounds);
        }
    }

    fn on_margin_click(
        &mut self,
        click: MarginClick,
        editor: &mut Editor,
        context: Option<&mut PanelContext<'_>>,
        now: Instant,
    ) {
        match click {
            MarginClick::Probe(line) => {
                if let (Some(built), Some(context)) = (&self.built, context) {
                    built.toggle_probe(context.inspection, line);
                }
            }
            MarginClick::Fix(fix) => {
                editor.apply_fix(&fix, now);
                self.focus();
            }
            MarginClick::Color(edits) => {
                if let Some(buffer) = editor.buffer_to_edit() {
                    buffer.set_text(&replace_ranges(buffer.text(), &edits), EditKind::Dragging);
                }
                editor.preview_now(now);
            }
        }
    }
}
