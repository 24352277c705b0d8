//! Takes a project through `compile` and `media` for the web player, with no GPU.

use super::passes::{bind, gather};
use super::{SceneOptions, live, stills, streams};
use crate::compile::planning::{self, Media};
use crate::compile::portable::{self, WebProgram};
use crate::compile::{self, Interface};
use crate::diagnostic::{Diagnostic, Result};
use crate::media::{Stream, Texture};
use crate::plan::{Plan, StillId, StreamId};
use crate::project::{Channel, Input, Project};

pub struct WebScene {
    /// As many of its parameters are live as the code allows.
    pub plan: Plan,
    /// One for each step.
    pub programs: Vec<WebProgram>,
    media: Media,
}

impl WebScene {
    pub fn build(project: &Project) -> Result<Self> {
        let options = SceneOptions {
            live_parameters: true,
            ..SceneOptions::default()
        };
        let (settings, sources) = (options.for_compiler(None), &project.sources);
        let compile_all = |live: &[bool]| {
            gather(project.passes.iter().map(|pass| {
                let pass = &*bind(pass, project, live);
                compile::contained(pass, sources, || portable::for_player(pass, sources, &settings))
            }))
        };
        let (compiled, live) = match live::build_with_most(project, &options, compile_all) {
            Some(with_live_parameters) => with_live_parameters,
            None => (compile_all(&[])?, Vec::new()),
        };
        let (programs, interfaces): (Vec<_>, Vec<Interface>) = compiled.into_iter().unzip();
        let media = Media::of(project);
        let plan = planning::plan(project, &media, &interfaces.iter().collect::<Vec<_>>(), &live, 0)?;
        Ok(Self { plan, programs, media })
    }

    pub fn still_count(&self) -> usize {
        self.media.stills.len()
    }

    /// The first channel that reads it, and its texels as a GPU takes them.
    pub fn still(&self, id: StillId) -> Result<(&Channel, Texture)> {
        let channel = &self.media.stills[id.0];
        let texture = stills::texture_of(channel).map_err(|error| error.or_at(channel.location.clone()))?;
        Ok((channel, texture))
    }

    /// A device is never opened: it has its stand-in.
    pub fn stream(&self, id: StreamId) -> Result<(&Channel, Stream)> {
        let channel = &self.media.streams[id.0];
        let stream = streams::open(channel, &Default::default())?.expect("only streams are listed as streams");
        Ok((channel, stream))
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let is_device = |channel: &&Channel| matches!(channel.input.source(), Input::Microphone | Input::Webcam { .. });
        let devices = self.media.streams.iter().filter(is_device);
        let warning =
            Diagnostic::warning("a page asks for no microphone or camera, so this one plays a generated stand-in");
        devices
            .map(|channel| warning.clone().at(channel.location.clone()))
            .collect()
    }
}
