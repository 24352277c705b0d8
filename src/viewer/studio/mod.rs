//! The studio: a timeline under the picture, and a panel of tools beside it.
//!
//! Each tab is a tool. A tool says what it needs of builds and frames, and shows a panel that reads the shader and
//! sends [`Command`]s. Nothing in this folder changes a shader itself.
//!
//! Start with `tool`, which has the trait and what a panel is given, and then read `work`, which is a short tool. The
//! others are `parameters`, `passes`, `pixel`, `nan` and `timing`, and `shader_state` owns them all. `source` is the
//! editor's panel. This file lays the panels out.

mod caption;
mod history;
mod lists;
mod nan;
mod parameter_actions;
mod parameters;
mod passes;
mod pixel;
mod probe;
mod shader_state;
mod source;
mod tab;
mod timeline;
mod timing;
mod tool;
mod widgets;
mod work;

use std::time::Instant;

use egui::{Panel, Rect, Ui};

pub use self::caption::caption;
use self::history::HistoryPanel;
pub use self::history::label_comparison;
use self::shader_state::ShaderState;
use self::source::SourceTool;
use self::tab::Tab;
use self::timeline::Timeline;
use self::tool::{PanelContext, Selection};
use super::active_shader::{ActiveShader, StudioNeeds};
use super::command::{Command, ShaderCommand};
use super::editor::Editor;
use super::open_shader::OpenShader;
use super::session::Session;
use super::{Options, theme};
use crate::project::inspection::{Inspection, Line, View};

/// The width of the tools' panel, in points.
pub const PANEL_WIDTH: f32 = 312.0;
/// The width in points that is left for the picture, if the window can be that wide.
pub const MIN_PICTURE_WIDTH: f32 = 320.0;
/// The width that the Source tab's panel may grow to, since code needs more room than the other tools.
const MAX_SOURCE_WIDTH: f32 = 900.0;
/// The fraction of the window that the Source tab may grow to, and that the panel takes when it is below the picture.
const LARGE_PANEL_FRACTION: f32 = 0.55;

pub struct Studio {
    pub is_shown: bool,
    /// The pixel of the canvas that the pointer is on, or was on last.
    pub hovered: Option<[u32; 2]>,
    has_midi: bool,
    tab: Tab,
    /// The tab to go back to when the editor is hidden. With None, the whole studio is hidden then.
    tab_before_editor: Option<Tab>,
    /// Whether the pointer was on the tools' panel in the last frame.
    is_pointer_on_panel: bool,
    source: SourceTool,
    timeline: Timeline,
    history: HistoryPanel,
    shader_state: ShaderState,
}

/// What the tools' panel works with during one frame.
struct StudioFrame<'a> {
    active: &'a ActiveShader,
    editor: &'a mut Editor,
    canvas: [u32; 2],
    now: Instant,
    commands: &'a mut Vec<Command>,
}

impl Studio {
    pub fn new(options: &Options) -> Self {
        let mut studio = Self {
            is_shown: options.studio,
            hovered: None,
            has_midi: options.midi.is_some(),
            tab: Tab::for_view(&options.inspection.view),
            tab_before_editor: None,
            is_pointer_on_panel: false,
            source: SourceTool::default(),
            timeline: Timeline::default(),
            history: HistoryPanel::default(),
            shader_state: ShaderState::default(),
        };
        if let View::Probe(line) = &options.inspection.view {
            studio.show_probed_line(line);
        }
        if options.edit {
            studio.show_editor();
        }
        studio
    }

    pub fn shows_editor(&self) -> bool {
        self.is_shown && self.tab == Tab::Source
    }

    /// Returns whether keys go to the editor.
    pub fn is_editor_focused(&self) -> bool {
        self.shows_editor() && self.source.has_focus
    }

    /// Returns whether the editor lies over the picture, and so takes the mouse there.
    pub fn covers_picture(&self) -> bool {
        self.shows_editor() && self.source.is_over_picture
    }

    /// Shows the studio on the Source tab, and gives the keyboard to the editor.
    pub fn show_editor(&mut self) {
        self.reveal_editor();
        self.source.focus();
    }

    /// Shows the studio on the Source tab, and leaves the keyboard where it is.
    pub fn reveal_editor(&mut self) {
        if !self.shows_editor() {
            self.tab_before_editor = self.is_shown.then_some(self.tab);
            self.source.has_focus = false;
        }
        self.is_shown = true;
        self.tab = Tab::Source;
    }

    /// Goes back to what was shown before the editor.
    pub fn hide_editor(&mut self) {
        self.source.has_focus = false;
        self.is_shown = self.tab_before_editor.is_some();
        self.tab = self.tab_before_editor.take().unwrap_or(Tab::Parameters);
    }

    /// Gives the keyboard back to the shader.
    pub fn unfocus_editor(&mut self) {
        self.source.has_focus = false;
    }

    /// Returns what the open tool needs of the shader's builds and frames. A hidden studio needs nothing.
    pub fn needs(&self, shader: &OpenShader) -> StudioNeeds {
        if !self.is_shown {
            return StudioNeeds::default();
        }
        let mut state = &self.shader_state;
        let new_state;
        if !state.is_about(shader.id()) {
            new_state = ShaderState::default();
            state = &new_state;
        }
        let needs = match state.tools.get(self.tab) {
            Some(tool) => tool.needs(shader, self.hovered),
            None => self.source.needs(shader, self.hovered),
        };
        StudioNeeds {
            is_shown: true,
            is_editing: self.is_editor_focused(),
            ..needs
        }
    }

    /// Shows the studio on the Pixel tab, and returns the command that probes `line`.
    pub fn probe(&mut self, shader: &OpenShader, line: Line) -> Command {
        self.shader_state.switch_to(shader.id());
        self.show_probed_line(&line);
        let inspection = Inspection {
            view: View::Probe(line),
            ..Inspection::default()
        };
        ShaderCommand::Inspect(inspection).into()
    }

    fn show_probed_line(&mut self, line: &Line) {
        self.is_shown = true;
        self.tab = Tab::Pixel;
        self.source.go_to(line.clone());
    }

    /// Returns the command that pins the pixel under the pointer, or unpins it if it is the pinned one. The studio goes
    /// to a tab that shows the pixel's values.
    pub fn toggle_pin(&mut self, shader: &OpenShader) -> Command {
        if self.tab != Tab::Source {
            self.tab = Tab::Pixel;
        }
        let mut display = shader.display();
        if display.pinned == self.hovered {
            display.pinned = None;
        } else {
            display.pinned = self.hovered;
        }
        ShaderCommand::SetDisplay(display).into()
    }

    /// Shows the studio unless it is hidden, and adds what the user asks for to `commands`. Returns the area that is
    /// left for the picture.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        editor: &mut Editor,
        canvas: [u32; 2],
        now: Instant,
        commands: &mut Vec<Command>,
    ) -> Rect {
        if !self.is_shown {
            return ui.max_rect();
        }
        let active = session.current();
        let shader = &active.shader;
        let readings = active.studio_data.readings();
        self.shader_state.switch_to(shader.id());
        self.shader_state.lists.update(readings, self.is_pointer_on_panel);

        if self.shows_editor() {
            self.source.begin_frame(ui);
        }

        let earlier_commands = commands.len();
        Panel::bottom("timeline")
            .resizable(false)
            .frame(theme::panel(6))
            .show(ui, |ui| self.timeline.show(ui, session, now, commands));
        self.history.show(ui, session, commands);
        let area_above_timeline = ui.available_rect_before_wrap();
        let covers_picture = self.covers_picture();
        let mut frame = StudioFrame {
            active,
            editor,
            canvas,
            now,
            commands,
        };
        self.show_tools_panel(ui, &mut frame);
        commands.extend(editor.take_commands());
        if commands.len() > earlier_commands {
            // Commands run after this frame, so only the next one can show what they did.
            ui.ctx().request_repaint();
        }
        if covers_picture {
            area_above_timeline
        } else {
            ui.available_rect_before_wrap()
        }
    }

    fn show_tools_panel(&mut self, ui: &mut Ui, frame: &mut StudioFrame<'_>) {
        let available = ui.available_size();
        let width = self.panel_width(available.x);
        // A window manager may keep a window too narrow for a panel beside the picture.
        let is_narrow = available.x < PANEL_WIDTH + MIN_PICTURE_WIDTH / 2.0 && available.y > available.x;
        let is_below = is_narrow && !self.covers_picture();
        let panel = if is_below {
            Panel::bottom("tools below").exact_size(available.y * LARGE_PANEL_FRACTION)
        } else {
            Panel::right("tools").exact_size(width)
        };
        // The indent keeps the tabs under the pointer when the panel widens.
        let tab_indent = if is_below { 0.0 } else { width - PANEL_WIDTH };

        let mut background = theme::panel(10);
        if self.covers_picture() {
            background.fill = theme::VEIL;
        }

        let shader = &frame.active.shader;
        let mut selection = Selection::of(shader);
        let shown = panel.resizable(false).frame(background).show(ui, |ui| {
            self.show_tab_bar(ui, tab_indent, &mut selection);
            // The Source tab shows the error itself, below the code.
            if self.tab != Tab::Source
                && let Some(error) = shader.inspection_error()
            {
                widgets::error(ui, error);
            }
            self.show_open_tool(ui, frame, &mut selection);
        });
        self.is_pointer_on_panel = shown.response.contains_pointer();
        selection.send_changes(shader, frame.commands);
    }

    fn panel_width(&self, available_width: f32) -> f32 {
        if self.tab != Tab::Source {
            return PANEL_WIDTH;
        }
        if self.covers_picture() {
            return available_width;
        }
        let wanted = MAX_SOURCE_WIDTH.min(available_width * LARGE_PANEL_FRACTION);
        wanted.min(available_width - MIN_PICTURE_WIDTH).max(PANEL_WIDTH)
    }

    fn show_tab_bar(&mut self, ui: &mut Ui, indent: f32, selection: &mut Selection) {
        let previous_tab = self.tab;
        ui.horizontal(|ui| {
            ui.add_space(indent);
            widgets::segments(ui, &mut self.tab, &Tab::SEGMENTS);
        });
        ui.add_space(4.0);
        if self.tab != previous_tab {
            self.source.has_focus = false;
            self.tab_before_editor = Some(previous_tab);
            ui.ctx().request_repaint();
        }
        if self.tab == Tab::Nan && previous_tab != Tab::Nan {
            selection.inspection.view = View::Nan;
        }
        // A click in the Work tab leads to the source, which should then show each line's work too.
        if self.tab == Tab::Work {
            self.source.shows_heat = true;
        }
    }

    fn show_open_tool(&mut self, ui: &mut Ui, frame: &mut StudioFrame<'_>, selection: &mut Selection) {
        let active = frame.active;
        let ShaderState { lists, tools, .. } = &mut self.shader_state;
        let mut context = active.shader.scene().map(|scene| PanelContext {
            shader: &active.shader,
            scene,
            data: &active.studio_data,
            lists: &*lists,
            canvas: frame.canvas,
            has_midi: self.has_midi,
            inspection: &mut selection.inspection,
            display: &mut selection.display,
            commands: frame.commands,
            line_to_mark: None,
            tab_to_open: None,
        });
        match (tools.get_mut(self.tab), &mut context) {
            (None, context) => self.source.show(ui, frame.editor, active, context.as_mut(), frame.now),
            (Some(tool), Some(context)) => tool.show(ui, context),
            (Some(_), None) => widgets::note(ui, "There is no shader to show yet."),
        }
        let Some(context) = context else { return };
        if let Some(location) = context.line_to_mark {
            self.source.go_to(Line {
                file: location.source_name().to_owned(),
                number: location.line,
            });
        }
        if let Some(tab) = context.tab_to_open {
            self.tab_before_editor = Some(self.tab);
            self.tab = tab;
            ui.ctx().request_repaint();
        }
    }
}
