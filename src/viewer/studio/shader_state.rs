//! All that the studio remembers about one shader. Another shader gets a new [`ShaderState`], so nothing is left over.

use super::lists::StableLists;
use super::nan::NanTool;
use super::parameters::ParametersTool;
use super::passes::PassesTool;
use super::pixel::PixelTool;
use super::tab::Tab;
use super::timing::TimingTool;
use super::tool::Tool;
use super::work::WorkTool;
use crate::viewer::open_shader::ShaderId;

#[derive(Default)]
pub struct ShaderState {
    /// The shader that the state is about. With None, it belongs to the first shader that the studio sees.
    shader: Option<ShaderId>,
    pub lists: StableLists,
    pub tools: Tools,
}

impl ShaderState {
    pub fn is_about(&self, shader: ShaderId) -> bool {
        self.shader.is_none_or(|own| own == shader)
    }

    /// Starts anew if the state is about any other shader than this one.
    pub fn switch_to(&mut self, shader: ShaderId) {
        if !self.is_about(shader) {
            *self = Self::default();
        }
        self.shader = Some(shader);
    }
}

/// The tool of each tab but the Source tab, whose state outlives a shader.
#[derive(Default)]
pub struct Tools {
    parameters: ParametersTool,
    passes: PassesTool,
    pixel: PixelTool,
    nan: NanTool,
    work: WorkTool,
    timing: TimingTool,
}

impl Tools {
    pub fn get(&self, tab: Tab) -> Option<&dyn Tool> {
        Some(match tab {
            Tab::Parameters => &self.parameters,
            Tab::Source => return None,
            Tab::Passes => &self.passes,
            Tab::Pixel => &self.pixel,
            Tab::Nan => &self.nan,
            Tab::Work => &self.work,
            Tab::Timing => &self.timing,
        })
    }

    pub fn get_mut(&mut self, tab: Tab) -> Option<&mut dyn Tool> {
        Some(match tab {
            Tab::Parameters => &mut self.parameters,
            Tab::Source => return None,
            Tab::Passes => &mut self.passes,
            Tab::Pixel => &mut self.pixel,
            Tab::Nan => &mut self.nan,
            Tab::Work => &mut self.work,
            Tab::Timing => &mut self.timing,
        })
    }
}
