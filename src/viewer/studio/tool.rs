//! The trait that each tab's tool implements, and what its panel is given.

use egui::Ui;

use super::lists::StableLists;
use super::tab::Tab;
use crate::Scene;
use crate::plan::trace::LineLocation;
use crate::project::inspection::Inspection;
use crate::project::parameters::{Parameter, Value};
use crate::render::DisplaySettings;
use crate::viewer::active_shader::{StudioData, StudioNeeds};
use crate::viewer::command::{Command, ShaderCommand};
use crate::viewer::open_shader::OpenShader;
use crate::viewer::render_thread::Readings;

/// The contents of one tab.
pub trait Tool {
    /// Returns what the tool needs of builds and frames while its tab is open. `hovered` is the pixel of the canvas
    /// under the pointer. The studio fills in [`StudioNeeds::is_shown`].
    fn needs(&self, _shader: &OpenShader, _hovered: Option<[u32; 2]>) -> StudioNeeds {
        StudioNeeds::default()
    }

    /// Shows the tool's panel. egui may run a panel twice in a frame, and the commands of both runs count, so a command
    /// should say what the new state is, and be sent only for a real change.
    fn show(&mut self, ui: &mut Ui, context: &mut PanelContext<'_>);
}

/// What a panel can read, and the ways in which it can ask for a change.
pub struct PanelContext<'a> {
    pub shader: &'a OpenShader,
    /// The shader's last good scene.
    pub scene: &'a Scene,
    pub data: &'a StudioData,
    pub lists: &'a StableLists,
    /// The size of the canvas, in pixels.
    pub canvas: [u32; 2],
    pub has_midi: bool,
    /// A copy of the shader's inspection. The studio sends a command if a panel changes it.
    pub inspection: &'a mut Inspection,
    /// A copy of the shader's display settings. The studio sends a command if a panel changes it.
    pub display: &'a mut DisplaySettings,
    pub commands: &'a mut Vec<Command>,
    /// A line that the Source tab should mark and scroll to.
    pub line_to_mark: Option<LineLocation>,
    /// The tab that the studio should go to after this panel.
    pub tab_to_open: Option<Tab>,
}

impl<'a> PanelContext<'a> {
    /// Returns the newest readings of the shader's frames.
    pub fn readings(&self) -> &'a Readings {
        self.data.readings()
    }

    pub fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    /// Sends the command that gives a parameter this value, unless it has the value already.
    pub fn set_parameter(&mut self, parameter: &Parameter, value: Value) {
        if value != *self.shader.parameters().value(parameter) {
            self.send(ShaderCommand::SetParameter(Box::new(parameter.clone()), value));
        }
    }

    /// Opens the Source tab at a line.
    pub fn go_to_line(&mut self, location: &LineLocation) {
        self.line_to_mark = Some(location.clone());
        self.tab_to_open = Some(Tab::Source);
    }
}

/// Copies of a shader's inspection and display settings, which widgets edit in place during one frame.
pub struct Selection {
    pub inspection: Inspection,
    pub display: DisplaySettings,
}

impl Selection {
    pub fn of(shader: &OpenShader) -> Self {
        Self {
            inspection: shader.inspection().clone(),
            display: shader.display(),
        }
    }

    /// Adds a command for each copy that differs from what the shader has.
    pub fn send_changes(self, shader: &OpenShader, commands: &mut Vec<Command>) {
        if self.inspection != *shader.inspection() {
            commands.push(ShaderCommand::Inspect(self.inspection).into());
        }
        if self.display != shader.display() {
            commands.push(ShaderCommand::SetDisplay(self.display).into());
        }
    }
}
