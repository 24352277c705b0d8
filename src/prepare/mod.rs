//! Takes a project through `compile` and `media` to a [`Scene`] that `render` can draw, reusing what has not changed.
//!
//! Start with `Scene::assemble` in `build`, and then read `renderer`, the only way to draw a scene. `check` finds a
//! project's errors without a GPU.

mod build;
mod cache;
mod check;
#[cfg(feature = "app")]
mod digest;
mod hot_reload;
mod images;
mod live;
mod options;
mod passes;
pub(crate) mod path_probe;
mod renderer;
mod scene;
mod sensor;
mod soundtrack;
mod streams;
#[cfg(feature = "app")]
pub(crate) mod web;

pub use self::hot_reload::HotReload;
pub use self::options::{DrawPath, SceneOptions, Shading};
pub use self::renderer::Renderer;
pub use self::scene::Scene;
pub use self::sensor::Sensor;
pub(crate) use self::soundtrack::Soundtrack;
