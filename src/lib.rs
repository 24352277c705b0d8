//! Loads GLSL, WGSL and Shadertoy shaders and draws them, in a window or with no display.
//!
//! Data flows one way: a [`Project`] is what was read, a [`Scene`] is that made ready for a [`Gpu`], and a
//! [`Renderer`] draws its frames into [`Picture`]s.
//!
//! ```
//! use halfshade::{Gpu, Pixels, Project, Renderer, Scene, SceneOptions, Timeline};
//!
//! let code = "void mainImage(out vec4 color, in vec2 pixel) { color = vec4(iTime / 5.0, 0, 1, 1); }";
//! let project = Project::from_source("fade.glsl", code)?;
//! let scene = Scene::build(&Gpu::new(None)?, project, &SceneOptions::default())?;
//! let mut renderer = Renderer::new(scene, [1, 1])?;
//! let timeline = Timeline::default();
//! renderer.play_to(&timeline, timeline.number_at(1.0))?;
//! assert_eq!(renderer.picture()?.pixels, Pixels::Bytes(vec![51, 0, 255, 255]));
//! # Ok::<(), halfshade::Error>(())
//! ```
//!
//! A program that runs other people's shaders should call [`isolate_compiler`] first.
//!
//! # Inside your own wgpu program
//!
//! [`Gpu::from_device`] draws on your device, [`Renderer::set_channel`] reads your texture, and [`Renderer::draw_into`]
//! draws into another. [`Project::parameters`] lists what [`Frame::set_parameter`] can set, [`HotReload`] follows the
//! files, and [`Error::kind`] tells faults apart. `examples/wgpu_scene.rs` uses them all.
//!
//! With `default-features = false` there is no window and no command line. The feature `sound` adds sound files and the
//! microphone as channels, and `stock` adds the stand-ins for Shadertoy's media. The library prints nothing: it logs
//! through the `log` crate.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
// The application's own helpers lie beside what they work on.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod cli;
mod compile;
mod diagnose;
mod diagnostic;
mod disk;
#[cfg(feature = "app")]
mod editor_link;
#[cfg(feature = "app")]
mod export;
mod formats;
#[cfg(feature = "app")]
mod inspect;
#[cfg(feature = "app")]
mod interrupt;
mod limits;
#[cfg(feature = "app")]
mod lsp;
mod media;
mod plan;
#[cfg(feature = "app")]
mod playback;
mod prepare;
mod project;
#[cfg(feature = "app")]
mod publish;
mod render;
mod syntax;
#[cfg(feature = "app")]
mod terminal;
mod threads;
#[cfg(feature = "app")]
mod viewer;

/// The version of wgpu whose devices and textures it takes.
pub use wgpu;

pub use self::compile::isolate_compiler;
pub use self::diagnostic::{Diagnostic, Error, ErrorKind, Fix, Location, Note, Result, Severity};
pub use self::formats::gallery::{GalleryScene, gallery};
pub use self::formats::{Filtering, Fit, LoadOptions, Viewer};
pub use self::media::Footage;
pub use self::prepare::{DrawPath, HotReload, Renderer, Scene, SceneOptions, Sensor};
pub use self::project::{ParameterInfo, Project, Setting};
pub use self::render::{Frame, Gpu, Keyboard, ParameterValues, Picture, Pixels, Timeline, Viewpoint};
