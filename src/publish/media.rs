//! Selects and encodes the media of a web page. A file's contents are embedded only if the shader reads them.

use std::path::PathBuf;

use super::images::EmbeddedImage;
use super::streams::EmbeddedStream;
use crate::diagnostic::{Diagnostic, Result};
use crate::media::Texels;
use crate::plan::{Resource, StaticImageId, StreamId};
use crate::prepare::web::WebScene;
use crate::project::{Channel, Input};

/// How much of an image, a video or an audio track a shader uses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    Unused,
    /// The texture is not read, but a pass that has it on a channel reads `iChannelResolution` or `iChannelTime`.
    SizeAndTime,
    Contents,
}

/// The encoded media of a page.
#[derive(Default)]
pub struct EmbeddedMedia {
    /// The static images, indexed by id. An unused image is `None`.
    pub images: Vec<Option<EmbeddedImage>>,
    /// The audio and video streams, indexed by id. An unused stream is `None`.
    pub streams: Vec<Option<EmbeddedStream>>,
    /// The files whose contents are embedded.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl EmbeddedMedia {
    /// Encodes each image and stream that the scene uses.
    pub fn encode(scene: &WebScene) -> Result<Self> {
        let mut media = Self::default();
        for id in (0..scene.still_count()).map(StaticImageId) {
            let image = media.encode_image(scene, id)?;
            media.images.push(image);
        }
        for id in (0..scene.plan.streams.len()).map(StreamId) {
            let stream = media.encode_stream(scene, id)?;
            media.streams.push(stream);
        }
        Ok(media)
    }

    /// Encodes one static image, or returns `None` if the shader does not use it. If the shader uses only its size, a
    /// black image of that size is embedded instead.
    fn encode_image(&mut self, scene: &WebScene, id: StaticImageId) -> Result<Option<EmbeddedImage>> {
        let usage = find_usage(scene, Resource::StaticImage(id));
        if usage == Usage::Unused {
            return Ok(None);
        }
        let (channel, mut texture) = scene.still(id)?;
        if usage == Usage::Contents {
            self.add_files(channel);
        } else {
            let texel_count = texture.size.iter().map(|&side| side as usize).product();
            texture.texels = Texels::Gray8(vec![0; texel_count]);
        }
        EmbeddedImage::encode(channel, &texture).map(Some)
    }

    /// Encodes one audio or video stream, or returns `None` if the shader does not use it. If the shader uses only its
    /// size and time, the stream is embedded silent or black. Warns about audio that will therefore not be played.
    fn encode_stream(&mut self, scene: &WebScene, id: StreamId) -> Result<Option<EmbeddedStream>> {
        let usage = find_usage(scene, Resource::Stream(id));
        let channel = scene.stream_channel(id);
        if usage == Usage::Contents {
            self.add_files(channel);
        } else if matches!(channel.input.source(), Input::Audio(_)) {
            let warning = Diagnostic::warning("the shader never reads this audio, so the page does not play it");
            let hint = "to keep it, read the channel's texture";
            self.warnings.push(warning.at(channel.location.clone()).hint(hint));
        }
        if usage == Usage::Unused {
            return Ok(None);
        }
        let stream = scene.stream(id)?;
        EmbeddedStream::encode(channel, &stream, &scene.plan.streams[id.0], usage == Usage::Contents)
            .map(Some)
            .map_err(|error| error.with_default_location(channel.location.clone()))
    }

    /// Adds the files that `channel` was loaded from to the list of embedded files, without duplicates.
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

/// Returns the most that any pass of the scene uses of `resource`.
fn find_usage(scene: &WebScene, resource: Resource) -> Usage {
    let mut usage = Usage::Unused;
    for (step, program) in scene.plan.steps.iter().zip(&scene.programs) {
        if step.resources_read().any(|read| read == resource) {
            return Usage::Contents;
        }
        let reads_size_or_time = program.text.contains("iChannelResolution") || program.text.contains("iChannelTime");
        if reads_size_or_time && step.channels.iter().any(|channel| channel.resource == resource) {
            usage = Usage::SizeAndTime;
        }
    }
    usage
}
