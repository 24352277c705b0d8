//! Uses halfshade as a library without a window: renders a shader at three times, and saves each frame as a PNG.
//!
//!     cargo run --release --example embed [SHADER]

use halfshade::{Gpu, LoadOptions, Project, Renderer, Scene, SceneOptions, Timeline};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    halfshade::isolate_compiler();

    let shader = std::env::args().nth(1).unwrap_or_else(|| "gallery:showcase".into());
    let project = Project::load(shader, &LoadOptions::default())?;
    let scene = Scene::build(&Gpu::new(None)?, project, &SceneOptions::default())?;
    let mut renderer = Renderer::new(scene, [640, 360])?;

    let timeline = Timeline::default();
    for seconds in [0.0, 2.0, 4.0] {
        renderer.play_to(&timeline, timeline.number_at(seconds))?;
        let path = format!("{}-{seconds}s.png", renderer.scene().project().name());
        renderer.picture()?.save_png(&path)?;
        println!("{path}");
    }
    Ok(())
}
