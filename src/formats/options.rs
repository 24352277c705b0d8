//! The options that control how a shader is loaded.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::media::Footage;
use crate::project::Setting;
use crate::{limits, user_folders};

/// A program whose shaders cannot always be recognised from their source, because they can look like Shadertoy's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Viewer {
    /// The Ghostty terminal on Linux, where y runs up
    Ghostty,
    /// The Ghostty terminal on macOS, where y runs down
    GhosttyMetal,
    /// twigl.app, in any of its four modes
    Twigl,
}

/// Where to find the files that a shader refers to, and what to change in it.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Folders that contain the user's copies of Shadertoy's media.
    pub media_folders: Vec<PathBuf>,
    /// Folders that `#include` searches after the folder of the including file.
    pub include_folders: Vec<PathBuf>,
    /// The id or name of the shader to load from a JSON file that contains several.
    pub pick: Option<String>,
    /// Values for the shader's parameters. If two have the same name, the later one wins.
    pub settings: Vec<Setting>,
    /// Media files for `iChannel0` or `u_tex0` and the following channels, where the shader names none. Instead of a
    /// file, `stock:NAME` selects one of Shadertoy's stock media.
    pub textures: Vec<PathBuf>,
    /// Whether the output keeps its alpha. Otherwise a shader for glslViewer or GLSL Sandbox is blended over black.
    pub keeps_alpha: bool,
    /// Texts to use instead of the contents of these files, such as an editor's buffers. The files need not exist.
    pub unsaved: BTreeMap<PathBuf, String>,
    /// The viewer that the file was written for, if that cannot be detected from its text.
    pub dialect: Option<Viewer>,
    /// The images or videos to filter, and further shaders to apply to the result.
    pub filtering: Filtering,
}

/// The options for running a shader as a filter or a transition.
#[derive(Clone, Debug)]
pub struct Filtering {
    /// The images or videos to process: one for a filter, and two for a transition. If there are none, filters and
    /// transitions get generated test images.
    pub inputs: Vec<Footage>,
    /// Further shaders, each of which filters the result of the one before.
    pub then: Vec<PathBuf>,
    /// How an input is scaled if its aspect ratio differs from the canvas's.
    pub fit: Fit,
    /// The canvas size, if it never changes. An input of that size needs no scaling pass.
    pub canvas: Option<[u32; 2]>,
    /// The duration of a transition in seconds.
    pub transition: f64,
    /// The frame rate. A transition's duration is rounded to whole frames at this rate.
    pub fps: f64,
    /// Whether inputs that the shader does not read are ignored. Otherwise they are an error.
    pub drops_unread_inputs: bool,
    /// Whether the shader blends two canvases, which the window binds to the last two channels, instead of `inputs`.
    /// The window uses this for the transitions of a playlist.
    #[doc(hidden)]
    pub mixes_canvases: bool,
}

impl Filtering {
    /// The first of the two channels that `mixes_canvases` uses.
    pub(crate) const FIRST_CANVAS_CHANNEL: usize = limits::CHANNELS - 2;
}

impl Default for Filtering {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            then: Vec::new(),
            fit: Fit::Contain,
            canvas: None,
            transition: 2.0,
            fps: 60.0,
            drops_unread_inputs: false,
            mixes_canvases: false,
        }
    }
}

/// How an image is scaled to a canvas with another aspect ratio.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Fit {
    /// Show the whole image, with bars beside it
    #[default]
    Contain,
    /// Fill the canvas, and crop the image
    Cover,
}

/// Returns the folder in the user's data directory that is always searched for copies of Shadertoy's media.
pub(crate) fn default_media_folder() -> Option<PathBuf> {
    Some(user_folders::data()?.join("media"))
}
