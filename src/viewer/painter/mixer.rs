//! The thread that draws a transition between two pictures. A crossfade is one like any other.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::time::Instant;

use super::easel::copy;
use super::surviving;
use crate::diagnostic::{Diagnostic, Result};
use crate::project::Transition;
use crate::viewer::rehearsal::rehearse;
use crate::viewer::{Event, EventSender};
use crate::{Filtering, Frame, Gpu, LoadOptions, Project, Renderer, Scene, SceneOptions, Setting};

pub struct Mix {
    /// When its fade began.
    pub fade: Instant,
    /// The one that goes and the one that comes.
    pub pictures: [wgpu::Texture; 2],
    pub progress: f32,
    pub frame: Frame,
    pub size: [u32; 2],
    /// The fade's last result, to write over.
    pub spare: Option<wgpu::Texture>,
}

pub struct Mixer {
    pub is_busy: bool,
    mixes: Sender<Mix>,
}

/// With no `shader`, the crossfade. Of `options`, only the folders to search count.
pub fn load_transition(shader: Option<&Path>, options: &LoadOptions) -> Result<Project> {
    let own = PathBuf::from("crossfade.glsl");
    let load = LoadOptions {
        media_folders: options.media_folders.clone(),
        include_folders: options.include_folders.clone(),
        settings: vec![Setting::if_it_fits(Transition::PARAMETER, "0")],
        unsaved: shader
            .is_none()
            .then(|| (own.clone(), include_str!("crossfade.glsl").into()))
            .into_iter()
            .collect(),
        filtering: Filtering {
            mixes_canvases: true,
            ..Filtering::default()
        },
        ..LoadOptions::default()
    };
    let shader = shader.unwrap_or(&own);
    let project = Project::load(shader, &load)?;
    if project
        .parameters
        .iter()
        .all(|parameter| parameter.name != Transition::PARAMETER)
    {
        let error = Diagnostic::error(format!("{} is no transition: it has no `progress`", shader.display()));
        return Err(error
            .hint("add a parameter that goes from 0 to 1, as `uniform float progress;`")
            .into());
    }
    Ok(project)
}

impl Mixer {
    /// `gpu` is the screen's, which has the pictures.
    pub fn start(gpu: &Gpu, transition: Project, options: &SceneOptions, mailbox: EventSender) -> Self {
        let options = SceneOptions {
            live_parameters: true,
            dump_folder: None,
            ..options.clone()
        };
        let (gpu, (mixes, queue)) = (gpu.clone(), mpsc::channel::<Mix>());
        std::thread::spawn(move || {
            let mut renderer = Scene::build(&gpu, transition, &options).and_then(|scene| {
                rehearse(&scene)?;
                Renderer::new(scene, [1; 2])
            });
            for mix in queue {
                let fade = mix.fade;
                let outcome = match &mut renderer {
                    Ok(renderer) => surviving(|| draw(renderer, mix)),
                    Err(error) => Err(error.clone()),
                };
                mailbox.post(Event::Mixed { fade, outcome });
            }
        });
        Self { is_busy: false, mixes }
    }

    /// Ends in [`Event::Mixed`].
    pub fn mix(&mut self, mix: Mix) {
        self.is_busy = true;
        let _ = self.mixes.send(mix);
    }
}

fn draw(
    renderer: &mut Renderer,
    Mix {
        pictures,
        progress,
        mut frame,
        size,
        spare,
        ..
    }: Mix,
) -> Result<wgpu::Texture> {
    if renderer.size() != size {
        renderer.change(renderer.scene().clone(), size)?;
    }
    for (channel, picture) in pictures.iter().enumerate() {
        renderer.set_channel(Filtering::FIRST_CANVAS_CHANNEL + channel, Some(picture))?;
    }
    frame.set_parameter(Transition::PARAMETER, &[progress]);
    renderer.draw(&frame)?;
    renderer.finish()?;
    let gpu = renderer.scene().gpu().clone();
    copy(renderer, &gpu, spare.as_ref())
}
