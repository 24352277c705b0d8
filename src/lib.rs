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

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

#[doc(hidden)]
pub mod cli;
mod compile;
mod diagnostic;
mod export;
mod limits;
mod media;
mod playback;
mod prepare;
mod project;
mod render;
mod terminal;
mod viewer;

pub use self::compile::isolate_compiler;
pub use self::diagnostic::{Diagnostic, Error, Location, Result, Severity};
pub use self::prepare::{DrawPath, SceneOptions, Sensor};
pub use self::project::builtin::{GalleryScene, gallery};
pub use self::project::{LoadOptions, Project, Setting};
pub use self::render::{Frame, Gpu, Keyboard, Picture, Pixels, Renderer, Scene, Timeline};
