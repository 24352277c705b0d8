//! Loads GLSL, WGSL and Shadertoy shaders and renders them, in a window or without a display.
//!
//! Rendering takes three steps. Load a shader's source and media into a [`Project`]. Compile the project for a [`Gpu`],
//! which gives a [`Scene`]. Then use a [`Renderer`] to render the scene's frames and read them back as [`Picture`]s.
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
//! A program that runs untrusted shaders should call [`isolate_compiler`] first, so that a crash in the GLSL compiler
//! cannot end the program.
//!
//! # Inside your own wgpu program
//!
//! `examples/wgpu_scene.rs` shows how to use each of these:
//!
//! - [`Gpu::from_device`] renders on your own wgpu device.
//! - [`Renderer::set_channel`] binds one of your textures as a shader's input, and [`Renderer::draw_into`] renders into
//!   another.
//! - [`Project::parameters`] lists a shader's parameters, and [`Frame::set_parameter`] sets one for a frame.
//! - [`HotReload`] reloads a shader when its files change.
//! - [`Error::kind`] distinguishes the kinds of error.
//!
//! # Cargo features and logging
//!
//! With `default-features = false`, the crate has no window and no command line. The feature `sound` adds audio files
//! and the microphone as channels, and the feature `stock` adds generated substitutes for Shadertoy's media.
//!
//! The library never prints. It logs through the `log` crate.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
// Some helpers in the library's modules are used only by the application, and so are unused without that feature.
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
mod history;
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
mod user_folders;
#[cfg(feature = "app")]
mod viewer;
#[cfg(feature = "app")]
mod workers;

/// The version of wgpu whose devices and textures this crate accepts.
pub use wgpu;

pub use self::compile::isolate_compiler;
pub use self::diagnostic::{Diagnostic, Error, ErrorKind, Fix, Location, Note, Result, Severity};
pub use self::formats::gallery::{GalleryScene, gallery};
pub use self::formats::{Filtering, Fit, LoadOptions, Viewer};
pub use self::media::Footage;
pub use self::prepare::{DrawPath, HotReload, Renderer, Scene, SceneOptions, Sensor, Shading};
pub use self::project::{ParameterInfo, Project, Setting};
pub use self::render::{Frame, Gpu, Keyboard, ParameterValues, Picture, Pixels, Timeline, Viewpoint};
