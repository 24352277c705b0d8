//! Converts channels to the inputs of Shadertoy's JSON.

use crate::diagnostic::{Error, Result};
use crate::formats::shadertoy::BUFFERS;
use crate::formats::shadertoy::document::{PassInput, Sampler};
use crate::media::Shape;
use crate::project::{Channel, Filter, Input, Media, Pass, Project, Role, Sampling, Wrap};

/// The id that Shadertoy gives the output of the Cube A tab.
pub const CUBEMAP_ID: &str = "4dX3Rr";

/// The assignment of a project's render targets to Shadertoy's Buffer A to D.
pub struct BufferSlots<'a> {
    /// The name of the render target in each slot.
    targets: Vec<&'a str>,
}

/// How Shadertoy's JSON identifies the source of a channel.
struct Resource {
    kind: &'static str,
    id: &'static str,
    path: String,
}

impl<'a> BufferSlots<'a> {
    /// Gives each of the project's buffers a slot. Fails if Shadertoy has too few buffers or cubemaps for the project,
    /// or if two channels read one buffer with different wrap modes.
    pub fn assign(project: &'a Project) -> Result<Self> {
        let targets = distinct_targets(project, Role::Buffer, Shape::Flat);
        let cubemap_count = distinct_targets(project, Role::Cube, Shape::Cube).len();
        if targets.len() > BUFFERS.len() || cubemap_count > 1 {
            let message = "this shader has more passes than Shadertoy's four buffers and one cubemap";
            return Err(Error::new(message));
        }
        for &target in &targets {
            let mut readers = project
                .channels()
                .filter(|channel| channel.input.target() == Some(target));
            if let Some(first) = readers.next()
                && let Some(other) = readers.find(|channel| channel.sampling.wrap != first.sampling.wrap)
            {
                let message = "on Shadertoy all readers of a buffer share one wrap mode; give them the same here";
                return Err(Error::new(message).with_default_location(other.location.clone()));
            }
        }
        Ok(Self { targets })
    }

    /// Returns the slot of the render target with this name, where 0 is Buffer A.
    pub fn index_of(&self, target: &str) -> usize {
        self.targets.iter().position(|name| *name == target).unwrap_or_default()
    }

    /// Converts the channel `index` of a pass to an input of Shadertoy's JSON. Fails if Shadertoy does not support the
    /// channel's index, source or sampling.
    pub fn convert_channel(&self, index: usize, channel: &Channel) -> Result<PassInput> {
        if index >= Pass::SHADERTOY_CHANNELS {
            return Err(Error::new("Shadertoy has only iChannel0 to iChannel3"));
        }
        let resource = self.resource_for(&channel.input)?;
        let flip = match &channel.input {
            Input::Webcam { flip } | Input::Video { flip, .. } => *flip,
            Input::Image(image) => image.flip,
            _ => true,
        };
        Ok(PassInput {
            id: resource.id.into(),
            channel: index,
            kind: Some(resource.kind.into()),
            filepath: Some(resource.path),
            sampler: convert_sampling(channel.sampling, flip)?,
            ..PassInput::default()
        })
    }

    /// Returns the type, id and path by which Shadertoy knows `input`. Fails for the user's own media.
    fn resource_for(&self, input: &Input) -> Result<Resource> {
        let built_in = |kind, id, path: &str| {
            let path = path.to_owned();
            Ok(Resource { kind, id, path })
        };
        match input {
            Input::Buffer(target) => {
                let slot = self.index_of(target);
                let (_, _, id) = BUFFERS[slot];
                built_in("buffer", id, &format!("/media/previz/buffer0{slot}.png"))
            }
            Input::Cube(_) => built_in("cubemap", CUBEMAP_ID, "/media/previz/cubemap00.png"),
            Input::Keyboard { .. } => built_in("keyboard", "4dXGRr", "/presets/tex00.jpg"),
            Input::Microphone => built_in("mic", "4sXGRr", "/presets/mic.png"),
            Input::Webcam { .. } => built_in("webcam", "4sf3zr", "/presets/webcam.png"),
            Input::Audio(media) => stock_resource("music", media),
            Input::Video { media, .. } => stock_resource("video", media),
            Input::Image(image) => match image.shape {
                Shape::Flat => stock_resource("texture", &image.media),
                Shape::Cube => stock_resource("cubemap", &image.media),
                Shape::Volume => stock_resource("volume", &image.media),
            },
            Input::FilterInput { .. } | Input::Footage(_) | Input::Blank | Input::Spectra(_) => Err(Error::new(
                "Shadertoy accepts only its own media; bundle the shader with no input",
            )),
        }
    }
}

/// Returns the names of the render targets that passes with this `role` write, and then of any others of this `shape`
/// that channels read. Each name appears once.
fn distinct_targets(project: &Project, role: Role, shape: Shape) -> Vec<&str> {
    let writers = project.passes.iter().filter(|pass| pass.role == role);
    let readers = project.channels().filter(|channel| channel.input.shape() == shape);
    let written = writers.map(|pass| pass.target.as_str());
    let read = readers.filter_map(|channel| channel.input.target());
    let mut targets = Vec::new();
    for target in written.chain(read) {
        if !targets.contains(&target) {
            targets.push(target);
        }
    }
    targets
}

/// Returns Shadertoy's id and path for `media`, with the input type `kind`. Fails if it is not one of the stock files.
fn stock_resource(kind: &'static str, media: &Media) -> Result<Resource> {
    let Some(stock) = media.stock() else {
        let message = "Shadertoy accepts only its own media; use a \"stock:NAME\" channel in place of this file";
        return Err(Error::new(message));
    };
    Ok(Resource {
        kind,
        id: stock.shadertoy_id,
        path: format!("/media/a/{}.{}", stock.stem, stock.extension),
    })
}

/// Converts `sampling` to a sampler of Shadertoy's JSON. Fails for filters and wrap modes that Shadertoy lacks.
fn convert_sampling(sampling: Sampling, flip: bool) -> Result<Sampler> {
    let filter = match (sampling.magnify, sampling.minify, sampling.mipmap) {
        (Filter::Nearest, Filter::Nearest, None) => "nearest",
        (Filter::Linear, Filter::Linear, None) => "linear",
        (Filter::Linear, Filter::Linear, Some(Filter::Linear)) => "mipmap",
        _ => {
            let message = "Shadertoy's filters are Nearest both ways, Linear both ways, and LinearMipMapLinear";
            return Err(Error::new(message));
        }
    };
    let wrap = match sampling.wrap {
        Wrap::Repeat => "repeat",
        Wrap::Clamp => "clamp",
        Wrap::Mirror => return Err(Error::new("Shadertoy has no Mirror wrap mode")),
    };
    let vflip = if flip { "true" } else { "false" };
    Ok(Sampler {
        filter: filter.into(),
        wrap: wrap.into(),
        vflip: vflip.into(),
        srgb: "false".into(),
        internal: "byte".into(),
    })
}
