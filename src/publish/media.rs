//! Chooses and encodes the media of a page. It holds a file's contents only if the shader reads them.

use std::path::PathBuf;

use super::pictures::Picture;
use super::streams::Recording;
use crate::diagnostic::{Diagnostic, Result};
use crate::media::Texels;
use crate::plan::{Resource, StaticImageId, StreamId};
use crate::prepare::web::WebScene;
use crate::project::{Channel, Input};

/// How much a shader needs of an image, a video or an audio track.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Nothing,
    /// A pass that has it on a channel reads `iChannelResolution` or `iChannelTime`.
    SizeAndTime,
    Contents,
}

#[derive(Default)]
pub struct EmbeddedMedia {
    /// The images and the streams by their ids. One that the shader does not need is `None`.
    pub stills: Vec<Option<Picture>>,
    pub streams: Vec<Option<Recording>>,
    /// The files whose contents are embedded.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl EmbeddedMedia {
    pub fn of(scene: &WebScene) -> Result<Self> {
        let mut media = Self::default();
        for id in (0..scene.still_count()).map(StaticImageId) {
            let picture = media.encode_still(scene, id)?;
            media.stills.push(picture);
        }
        for id in (0..scene.plan.streams.len()).map(StreamId) {
            let recording = media.encode_stream(scene, id)?;
            media.streams.push(recording);
        }
        Ok(media)
    }

    fn encode_still(&mut self, scene: &WebScene, id: StaticImageId) -> Result<Option<Picture>> {
        let need = need_for(scene, Resource::StaticImage(id));
        if need == Need::Nothing {
            return Ok(None);
        }
        let (channel, mut texture) = scene.still(id)?;
        if need == Need::Contents {
            self.add_files(channel);
        } else {
            let texel_count = texture.size.iter().map(|&side| side as usize).product();
            texture.texels = Texels::Gray8(vec![0; texel_count]);
        }
        Picture::of(channel, &texture).map(Some)
    }

    fn encode_stream(&mut self, scene: &WebScene, id: StreamId) -> Result<Option<Recording>> {
        let need = need_for(scene, Resource::Stream(id));
        let channel = scene.stream_channel(id);
        if need == Need::Contents {
            self.add_files(channel);
        } else if matches!(channel.input.source(), Input::Audio(_)) {
            let warning = Diagnostic::warning("the shader never reads this audio, so the page does not play it");
            let hint = "to keep it, read the channel's texture";
            self.warnings.push(warning.at(channel.location.clone()).hint(hint));
        }
        if need == Need::Nothing {
            return Ok(None);
        }
        let stream = scene.stream(id)?;
        let recording = Recording::of(channel, &stream, &scene.plan.streams[id.0], need == Need::Contents);
        recording
            .map(Some)
            .map_err(|error| error.with_default_location(channel.location.clone()))
    }

    fn add_files(&mut self, channel: &Channel) {
        let files = match (&channel.input, channel.input.media()) {
            (Input::Footage(cue), _) => cue.footage.files(),
            (_, Some(media)) => &media.files,
            (_, None) => return,
        };
        for (path, _) in files {
            if !self.files.contains(path) {
                self.files.push(path.clone());
            }
        }
    }
}

fn need_for(scene: &WebScene, resource: Resource) -> Need {
    let mut need = Need::Nothing;
    for (step, program) in scene.plan.steps.iter().zip(&scene.programs) {
        if step.resources_read().any(|read| read == resource) {
            return Need::Contents;
        }
        let reads_size_or_time = program.text.contains("iChannelResolution") || program.text.contains("iChannelTime");
        if reads_size_or_time && step.channels.iter().any(|channel| channel.resource == resource) {
            need = Need::SizeAndTime;
        }
    }
    need
}
