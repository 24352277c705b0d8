//! The headings under which `--help` groups options by task. They appear in the order of their first options.

pub const OUTPUT: &str = "Output";
pub const SIZE_AND_TIME: &str = "Size and time";
pub const SAMPLING: &str = "Anti-aliasing, motion blur and tiling";
pub const ENCODING: &str = "Encoding";
pub const WINDOW: &str = "Window";
pub const CAPTURES: &str = "Screenshots and recordings";
pub const SHOW: &str = "Live shows and playlists";
pub const CONTROLLERS: &str = "OSC and MIDI";
pub const SHADER_INPUTS: &str = "Parameters, textures and devices";
pub const FILTERING: &str = "Filtering images and video";
pub const LOADING: &str = "Loading the shader";
pub const DEBUGGING: &str = "Debugging";
pub const GPU: &str = "GPU and compiler";
