//! The studio: a timeline under the picture, and a panel of tools beside it.
//!
//! Each tab is a tool. A tool says what it needs of builds and frames, and shows a panel that reads the shader and
//! sends [`Command`]s. Nothing in this folder changes a shader itself.
//!
//! Start with `tool`, which has the trait and what a panel is given, and then read `work`, which is a short tool. The
//! others are `parameters`, `source`, `passes`, `pixel`, `nan` and `timing`. `shader_state` owns them all, and this
//! file lays the panels out.

mod caption;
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
use self::shader_state::ShaderState;
use self::tab::Tab;
use self::timeline::Timeline;
use self::tool::{PanelContext, Selection};
use super::active_shader::{ActiveShader, StudioNeeds};
use super::command::{Command, ShaderCommand};
use super::open_shader::OpenShader;
use super::{Options, theme};
use crate::project::inspection::{Inspection, Line, View};

/// The width of the tools' panel, in points.
pub const PANEL_WIDTH: f32 = 312.0;
/// The width in points that is left for the picture, if the window can be that wide.
pub const MIN_PICTURE_WIDTH: f32 = 320.0;
/// The width that the Source tab's panel may grow to, since code needs more room than the other tools.
const MAX_SOURCE_WIDTH: f32 = 640.0;
/// The fraction of the window that the Source tab may grow to, and that the panel takes when it is below the picture.
const LARGE_PANEL_FRACTION: f32 = 0.55;

pub struct Studio {
    pub is_shown: bool,
    /// The pixel of the canvas that the pointer is on, or was on last.
    pub hovered: Option<[u32; 2]>,
    has_midi: bool,
    tab: Tab,
    /// Whether the pointer was on the tools' panel in the last frame.
    is_pointer_on_panel: bool,
    timeline: Timeline,
    shader_state: ShaderState,
}

impl Studio {
    pub fn new(options: &Options) -> Self {
        let mut studio = Self {
            is_shown: options.studio,
            hovered: None,
            has_midi: options.midi.is_some(),
            tab: Tab::for_view(&options.inspection.view),
            is_pointer_on_panel: false,
            timeline: Timeline::default(),
            shader_state: ShaderState::default(),
        };
        if let View::Probe(line) = &options.inspection.view {
            studio.show_probed_line(line);
        }
        studio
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
        StudioNeeds {
            is_shown: true,
            ..state.tools.get(self.tab).needs(shader, self.hovered)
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
        self.shader_state.tools.source.scroll_to(&line.file, line.number);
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
        active: &ActiveShader,
        canvas: [u32; 2],
        now: Instant,
        commands: &mut Vec<Command>,
    ) -> Rect {
        if !self.is_shown {
            return ui.max_rect();
        }
        let shader = &active.shader;
        let readings = active.studio_data.readings();
        self.shader_state.switch_to(shader.id());
        self.shader_state.lists.update(readings, self.is_pointer_on_panel);

        let earlier_commands = commands.len();
        Panel::bottom("timeline")
            .resizable(false)
            .frame(theme::panel(6))
            .show(ui, |ui| self.timeline.show(ui, shader, now, commands));
        self.show_tools_panel(ui, active, canvas, commands);
        if commands.len() > earlier_commands {
            // Commands run after this frame, so only the next one can show what they did.
            ui.ctx().request_repaint();
        }
        ui.available_rect_before_wrap()
    }

    fn show_tools_panel(&mut self, ui: &mut Ui, active: &ActiveShader, canvas: [u32; 2], commands: &mut Vec<Command>) {
        let available = ui.available_size();
        let width = self.panel_width(available.x);
        // A window manager may keep a window too narrow for a panel beside the picture.
        let is_below = available.x < PANEL_WIDTH + MIN_PICTURE_WIDTH / 2.0 && available.y > available.x;
        let panel = if is_below {
            Panel::bottom("tools below").exact_size(available.y * LARGE_PANEL_FRACTION)
        } else {
            Panel::right("tools").exact_size(width)
        };
        // The indent keeps the tabs under the pointer when the panel widens.
        let tab_indent = if is_below { 0.0 } else { width - PANEL_WIDTH };

        let shader = &active.shader;
        let mut selection = Selection::of(shader);
        let shown = panel.resizable(false).frame(theme::panel(10)).show(ui, |ui| {
            self.show_tab_bar(ui, tab_indent, &mut selection);
            // The Source tab shows the error itself, below the code.
            if self.tab != Tab::Source
                && let Some(error) = shader.inspection_error()
            {
                widgets::error(ui, error);
            }
            self.show_open_tool(ui, active, canvas, &mut selection, commands);
        });
        self.is_pointer_on_panel = shown.response.contains_pointer();
        selection.send_changes(shader, commands);
    }

    fn panel_width(&self, available_width: f32) -> f32 {
        if self.tab != Tab::Source {
            return PANEL_WIDTH;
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
        if self.tab == Tab::Nan && previous_tab != Tab::Nan {
            selection.inspection.view = View::Nan;
        }
        // A click in the Work tab leads to the source, which should then show each line's work too.
        if self.tab == Tab::Work {
            self.shader_state.tools.source.shows_heat = true;
        }
    }

    fn show_open_tool(
        &mut self,
        ui: &mut Ui,
        active: &ActiveShader,
        canvas: [u32; 2],
        selection: &mut Selection,
        commands: &mut Vec<Command>,
    ) {
        let Some(scene) = active.shader.scene() else {
            widgets::note(ui, "There is no shader to show yet.");
            return;
        };
        let ShaderState { lists, tools, .. } = &mut self.shader_state;
        let mut context = PanelContext {
            shader: &active.shader,
            scene,
            data: &active.studio_data,
            lists: &*lists,
            canvas,
            has_midi: self.has_midi,
            inspection: &mut selection.inspection,
            display: &mut selection.display,
            commands,
            line_to_mark: None,
            tab_to_open: None,
        };
        tools.get_mut(self.tab).show(ui, &mut context);
        if let Some(location) = context.line_to_mark {
            tools.source.scroll_to(location.source_name(), location.line);
        }
        if let Some(tab) = context.tab_to_open {
            self.tab = tab;
        }
    }
}
