//! Compiles a project and decodes its media for the web player. No GPU is needed.

use super::passes::{bind, collect_all_errors};
use super::{SceneOptions, Sensor, images, live, streams};
use crate::compile;
use crate::compile::planning::{self, PlanMedia};
use crate::compile::portable::{self, WebProgram};
use crate::diagnostic::{Diagnostic, Result};
use crate::media::{Stream, Texture};
use crate::plan::{Plan, StaticImageId, StreamId};
use crate::project::{Channel, Project};

/// A project that has been compiled for the web player. Its media are decoded on request.
pub struct WebScene {
    /// The plan, in which as many parameters are read from the uniforms as the code allows.
    pub plan: Plan,
    /// The GLSL ES program for each step of the plan.
    pub programs: Vec<WebProgram>,
    media: PlanMedia,
}

impl WebScene {
    /// Compiles every pass of `project` to GLSL ES, and plans its frame.
    pub fn build(project: &Project) -> Result<Self> {
        let options = SceneOptions {
            live_parameters: true,
            ..SceneOptions::default()
        };
        let settings = options.for_compiler(None);
        let sources = &project.sources;
        let compile_all = |is_live: &[bool]| {
            let results = project.passes.iter().map(|pass| {
                let pass = bind(pass, project, is_live);
                compile::run_on_compiler_thread(&pass, sources, || {
                    portable::compile_for_player(&pass, sources, &settings)
                })
            });
            collect_all_errors(results)
        };
        let (compiled, is_live) = match live::build_with_live_parameters(project, &options, compile_all) {
            Some(with_live_parameters) => with_live_parameters,
            None => (compile_all(&[])?, Vec::new()),
        };

        let media = PlanMedia::from_project(project);
        let interfaces: Vec<_> = compiled.iter().map(|(_, interface)| interface).collect();
        let plan = planning::build_plan(project, &media, &interfaces, &is_live, 0)?;
        let programs = compiled.into_iter().map(|(program, _)| program).collect();
        Ok(Self { plan, programs, media })
    }

    /// Returns the number of images that the plan reads.
    pub fn still_count(&self) -> usize {
        self.media.images.len()
    }

    /// Decodes an image. Returns the first channel that reads it, and its texels, ready to upload.
    pub fn still(&self, id: StaticImageId) -> Result<(&Channel, Texture)> {
        let channel = &self.media.images[id.0];
        let texture =
            images::texture_of(channel).map_err(|error| error.with_default_location(channel.location.clone()))?;
        Ok((channel, texture))
    }

    /// Returns the first channel that has an audio or video stream on it.
    pub fn stream_channel(&self, id: StreamId) -> &Channel {
        &self.media.streams[id.0]
    }

    /// Opens an audio or video stream. The microphone and the camera are never opened, and always get placeholders.
    pub fn stream(&self, id: StreamId) -> Result<Stream> {
        let stream = streams::open(self.stream_channel(id), &SceneOptions::default())?;
        Ok(stream.expect("only streams are listed as streams"))
    }

    /// Returns a warning for each channel that reads the microphone or the camera.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for channel in &self.media.streams {
            if Sensor::read_by(channel).is_some() {
                let message =
                    "a web page does not open the microphone or camera, so this channel plays a generated placeholder";
                warnings.push(Diagnostic::warning(message).at(channel.location.clone()));
            }
        }
        warnings
    }
}
