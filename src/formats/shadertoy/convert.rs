//! Converts a shader in Shadertoy's JSON format into passes and channels.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;

use super::document::{self, PassInput, RenderPass, Sampler, Shader};
use crate::diagnostic::{Error, Result, unknown_name_message};
use crate::formats::plain::{media_input, shape_of};
use crate::formats::{LoadContext, LoadOptions, parameters, site_media};
use crate::limits;
use crate::media::stock::{self, MediaKind};
use crate::project::{Channel, Filter, Input, Media, Pass, Role, Sampling, Wrap};
use crate::syntax::Language;
use crate::syntax::preprocess::{PreprocessOptions, preprocess};
use crate::syntax::source::{FileId, Origin};

/// Each of Shadertoy's buffers, as its name, its id in the API's JSON, and its id in the website's JSON.
pub const BUFFERS: [(&str, &str, &str); 4] = [
    ("Buffer A", "257", "4dXGR8"),
    ("Buffer B", "258", "XsXGR8"),
    ("Buffer C", "259", "4sXGR8"),
    ("Buffer D", "260", "XdfGR8"),
];
/// The name of Shadertoy's only cubemap pass.
const CUBE_PASS: &str = "Cube A";
/// The file stem by which a channel refers to the cubemap pass.
const CUBE_PASS_STEM: &str = "cubemap00";
const CHANNELS_PER_PASS: usize = 4;
const PASS_KINDS: [&str; 5] = ["image", "buffer", "common", "cubemap", "sound"];
const INPUT_KINDS: [&str; 10] = [
    "texture",
    "cubemap",
    "volume",
    "buffer",
    "keyboard",
    "music",
    "musicstream",
    "mic",
    "video",
    "webcam",
];

/// Loads the shader in the Shadertoy JSON or ZIP file at `path`, and returns its passes in rendering order.
pub(in crate::formats) fn load(loading: &mut LoadContext, path: &Path, options: &LoadOptions) -> Result<Vec<Pass>> {
    let shader = document::read(&mut loading.files, path, options.pick.as_deref())?;
    if loading.credit.is_none() && !shader.info.name.0.is_empty() {
        loading.credit = Some(shader.info.credit());
    }
    Converter { loading, path, options }.convert_shader(&shader)
}

/// Converts the shader from the JSON file at `path`.
struct Converter<'a> {
    loading: &'a mut LoadContext,
    path: &'a Path,
    options: &'a LoadOptions,
}

impl Converter<'_> {
    /// Returns an error about one `part` of the JSON file, such as "pass 2" or "Buffer A, iChannel0".
    fn error_in(&self, part: &str, cause: impl Display) -> Error {
        Error::new(format!("{} ({part}): {cause}", self.path.display()))
    }

    /// Converts all the passes of `shader`, and returns them in rendering order. There must be exactly one Image pass.
    fn convert_shader(&mut self, shader: &Shader) -> Result<Vec<Pass>> {
        if shader.renderpass.len() > limits::PASSES {
            let cause = format!("it has more passes than the limit of {}", limits::PASSES);
            return Err(Error::file("open", self.path, cause));
        }

        let mut common_tabs = Vec::new();
        for json in shader.renderpass.iter().filter(|json| json.kind == "common") {
            common_tabs.push(self.add_tab_source("Common", json)?);
        }
        let mut passes = Vec::new();
        for (index, json) in shader.renderpass.iter().enumerate() {
            if json.kind != "common" {
                passes.push(self.convert_pass(index + 1, json, &common_tabs)?);
            }
        }

        let image_count = passes.iter().filter(|pass| pass.role == Role::Image).count();
        if image_count != 1 {
            let cause = format!("it has {image_count} image passes, and needs one");
            return Err(Error::file("open", self.path, cause));
        }
        share_buffer_sampling(&mut passes);
        passes.sort_by_key(|pass| pass.role.draw_order());
        Ok(passes)
    }

    /// Registers the code of one of Shadertoy's editor tabs as a source file, so that errors can name the tab and the
    /// line.
    fn add_tab_source(&mut self, tab: &str, json: &RenderPass) -> Result<FileId> {
        if json.code.len() as u64 > limits::SOURCE_BYTES {
            let cause = format!("it is larger than the size limit of {} MiB", limits::SOURCE_BYTES >> 20);
            return Err(self.error_in(tab, cause));
        }
        let origin = Origin::Tab {
            file: self.path.display().to_string(),
            tab: tab.to_owned(),
        };
        Ok(self.loading.files.sources.add(origin, json.code.clone()))
    }

    /// Converts one pass of the JSON, with its code and its channels. `number` is the pass's position in the file,
    /// counted from 1. The code of `common_tabs` is put before the pass's own.
    fn convert_pass(&mut self, number: usize, json: &RenderPass, common_tabs: &[FileId]) -> Result<Pass> {
        let (role, name) = role_and_name(json).map_err(|cause| self.error_in(&format!("pass {number}"), cause))?;
        let mut roots = common_tabs.to_vec();
        roots.push(self.add_tab_source(name, json)?);
        let mut pass = self.preprocess_pass(name, role, roots)?;

        for input in &json.inputs {
            let part = format!("{}, iChannel{}", pass.name, input.channel);
            if input.channel >= CHANNELS_PER_PASS {
                return Err(self.error_in(&part, "channels are numbered 0 to 3"));
            }
            let channel = self.convert_channel(input).map_err(|error| {
                self.error_in(&part, &error.diagnostics()[0].message)
                    .with_default_kind(error.kind())
            });
            pass.channels[input.channel] = self.loading.record_error(channel);
        }
        Ok(pass)
    }

    /// Preprocesses the tabs `roots` into a pass without channels, and declares the parameters in its code.
    ///
    /// A halfshade directive in the code is returned as an error. Other errors are only recorded, so that loading
    /// continues.
    fn preprocess_pass(&mut self, name: &str, role: Role, roots: Vec<FileId>) -> Result<Pass> {
        let LoadContext { files, parameters, .. } = &mut *self.loading;
        let preprocessed = preprocess(files, parameters, &roots, Language::Glsl, &PreprocessOptions::default());
        if let Some(line) = preprocessed.directives.first() {
            let message = format!(
                "#{} is not allowed in Shadertoy JSON, which lists its own channels",
                line[0].text
            );
            return Err(files.sources.error(line[0].span, message));
        }

        let mut pass = Pass::new(name.to_owned(), role, preprocessed.code, roots);
        pass.includes = preprocessed.includes;
        let result = Error::fail_if_any(preprocessed.errors).and_then(|()| {
            pass.code = parameters::declare_in_code(files, parameters, &pass.code, &[])?;
            pass.require_entry_point(role, &files.sources)
        });
        self.loading.record_error(result);
        Ok(pass)
    }

    /// Converts one input of a pass in the JSON into a channel, with its source and its sampling.
    fn convert_channel(&mut self, json: &PassInput) -> Result<Channel> {
        let flip = json.sampler.vflip.0 == "true";
        let input = match json.kind() {
            "buffer" => Input::Buffer(buffer_name(&json.id.0).map_err(Error::new)?.to_owned()),
            "cubemap" if site_media::url_stem(json.url()) == CUBE_PASS_STEM => Input::Cube(CUBE_PASS.to_owned()),
            "keyboard" => Input::Keyboard { has_release_row: false },
            "mic" => Input::Microphone,
            "webcam" => Input::Webcam { flip },
            "texture" => self.find_media(json, MediaKind::Texture, flip)?,
            "cubemap" => self.find_media(json, MediaKind::Cubemap, flip)?,
            "volume" => self.find_media(json, MediaKind::Volume, flip)?,
            "video" => self.find_media(json, MediaKind::Video, flip)?,
            "music" => self.find_media(json, MediaKind::Audio, flip)?,
            // A SoundCloud stream is never downloaded, so stock music plays unless the user has a copy.
            "musicstream" => self
                .find_media(json, MediaKind::Audio, flip)
                .unwrap_or_else(|_| placeholder_music()),
            other => return Err(Error::new(unknown_name_message("channel kind", other, INPUT_KINDS))),
        };
        Ok(Channel {
            sampling: convert_sampler(&json.sampler).as_applied_to(&input),
            input,
            location: None,
        })
    }

    /// Returns the input for a channel that reads a media file: the user's copy of the file, or else its placeholder.
    /// It is an error if the URL names one of Shadertoy's files that is not of the expected `kind`.
    fn find_media(&mut self, json: &PassInput, kind: MediaKind, flip: bool) -> Result<Input> {
        let folders = &self.options.media_folders;
        let media = site_media::find_local_copy(&mut self.loading.files, folders, json.url(), shape_of(kind))?;
        if let Some(stock) = media.stock()
            && stock.kind != kind
        {
            return Err(Error::new(format!("\"{}\" is not a {} file", stock.name, json.kind())));
        }
        Ok(media_input(kind, media, Some(flip)))
    }
}

/// Returns the role of a pass in the JSON and the name of its tab, such as "Buffer A". The error is a message.
fn role_and_name(json: &RenderPass) -> Result<(Role, &'static str), String> {
    match json.kind.as_str() {
        "image" => Ok((Role::Image, "Image")),
        "sound" => Ok((Role::Sound, "Sound")),
        "cubemap" => Ok((Role::Cube, CUBE_PASS)),
        "buffer" => {
            let id = json.outputs.first().map_or("", |output| &output.id.0);
            Ok((Role::Buffer, buffer_name(id)?))
        }
        other => Err(unknown_name_message("pass kind", other, PASS_KINDS)),
    }
}

/// Returns the name of the Shadertoy buffer with this `id`, which may be in the API's form or the website's.
fn buffer_name(id: &str) -> Result<&'static str, String> {
    for (name, api_id, website_id) in BUFFERS {
        if id == api_id || id == website_id {
            return Ok(name);
        }
    }
    Err(format!("the id \"{id}\" is not one of Buffers A to D (257 to 260)"))
}

/// Returns the first of the stock music tracks, as an audio input.
fn placeholder_music() -> Input {
    let music = stock::all().iter().find(|stock| stock.kind == MediaKind::Audio);
    Input::Audio(Media::from_shadertoy(Vec::new(), music.map(|stock| stock.stem)))
}

/// Converts a channel's filter and wrap settings from the JSON. Missing or unknown values mean nearest and repeat.
fn convert_sampler(sampler: &Sampler) -> Sampling {
    let wrap = match sampler.wrap.0.as_str() {
        "clamp" => Wrap::Clamp,
        _ => Wrap::Repeat,
    };
    match sampler.filter.0.as_str() {
        "linear" => Sampling::without_mipmaps(Filter::Linear, wrap),
        "mipmap" => Sampling {
            mipmap: Some(Filter::Linear),
            ..Sampling::without_mipmaps(Filter::Linear, wrap)
        },
        _ => Sampling::without_mipmaps(Filter::Nearest, wrap),
    }
}

/// Makes channels that read the same buffer share their sampling, as they do on Shadertoy, where the sampling state
/// belongs to the buffer's texture rather than to the channel.
///
/// The last channel in the file that reads a buffer decides the wrap mode for all passes. Within each pass, the highest
/// channel that reads the buffer decides the filter.
fn share_buffer_sampling(passes: &mut [Pass]) {
    let last_in_file = last_sampling_by_buffer(passes.iter().flat_map(|pass| &pass.channels));
    for pass in passes {
        let last_in_pass = last_sampling_by_buffer(pass.channels.iter());
        for channel in pass.channels.iter_mut().flatten() {
            if let Some(buffer) = channel.input.target() {
                channel.sampling = Sampling {
                    wrap: last_in_file[buffer].wrap,
                    ..last_in_pass[buffer]
                };
            }
        }
    }
}

/// Returns a map from the name of each buffer that `channels` read to the sampling of the last channel that reads it.
fn last_sampling_by_buffer<'a>(channels: impl Iterator<Item = &'a Option<Channel>>) -> HashMap<String, Sampling> {
    channels
        .flatten()
        .filter_map(|channel| Some((channel.input.target()?.to_owned(), channel.sampling)))
        .collect()
}
