//! Shadertoy's JSON: opening it, unpacking it into plain files, and writing it.

pub(super) mod document;
pub mod import;

use std::collections::HashMap;
use std::path::Path;

use self::document::{PassInput, RenderPass, Shader};
use super::LoadContext;
use crate::diagnostic::{Error, Result, unknown_name_message};
use crate::disk::extension;
use crate::formats::plain::{media_input, shape_of};
use crate::formats::{LoadOptions, parameters, site_media};
use crate::limits;
use crate::media::stock::{self, MediaKind};
use crate::project::{Channel, Filter, Input, Media, Sampling, Wrap};
use crate::project::{Pass, Role};
use crate::syntax::Language;
use crate::syntax::preprocess::{PreprocessOptions, preprocess};
use crate::syntax::source::{FileId, Origin};

/// Each buffer's name, with its id in the API's form and in the site's.
pub(super) const BUFFERS: [(&str, &str, &str); 4] = [
    ("Buffer A", "257", "4dXGR8"),
    ("Buffer B", "258", "XsXGR8"),
    ("Buffer C", "259", "4sXGR8"),
    ("Buffer D", "260", "XdfGR8"),
];
pub(super) const CUBE: &str = "Cube A";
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

pub fn is_json_or_zip(path: &Path) -> bool {
    matches!(extension(path).as_str(), "json" | "zip")
}

pub(super) fn load(loading: &mut LoadContext, path: &Path, options: &LoadOptions) -> Result<Vec<Pass>> {
    let shader = document::read(&mut loading.files, path, options.pick.as_deref())?;
    if loading.credit.is_none() && !shader.info.name.0.is_empty() {
        loading.credit = Some(shader.info.credit());
    }
    Converter { loading, path, options }.passes(&shader)
}

struct Converter<'a> {
    loading: &'a mut LoadContext,
    path: &'a Path,
    options: &'a LoadOptions,
}

impl Converter<'_> {
    fn fault(&self, place: &str, cause: impl std::fmt::Display) -> Error {
        Error::new(format!("{} ({place}): {cause}", self.path.display()))
    }

    fn passes(&mut self, shader: &Shader) -> Result<Vec<Pass>> {
        if shader.renderpass.len() > limits::PASSES {
            return Err(Error::file(
                "open",
                self.path,
                format!("it has more passes than the limit of {}", limits::PASSES),
            ));
        }
        let (commons, drawn): (Vec<_>, Vec<_>) =
            (1..).zip(&shader.renderpass).partition(|(_, raw)| raw.kind == "common");
        let commons = commons
            .iter()
            .map(|(_, raw)| self.tab("Common", raw))
            .collect::<Result<Vec<_>>>()?;
        let passes = drawn.iter().map(|&(number, raw)| self.pass(number, raw, &commons));
        let mut passes = passes.collect::<Result<Vec<_>>>()?;
        let images = passes.iter().filter(|pass| pass.role == Role::Image).count();
        if images != 1 {
            return Err(Error::file(
                "open",
                self.path,
                format!("it has {images} image passes, and needs one"),
            ));
        }
        share_buffer_sampling(&mut passes);
        passes.sort_by_key(|pass| pass.role.draw_order());
        Ok(passes)
    }

    fn tab(&mut self, tab: &str, raw: &RenderPass) -> Result<FileId> {
        if raw.code.len() as u64 > limits::SOURCE_BYTES {
            return Err(self.fault(
                tab,
                format!("it is larger than the size limit of {} MiB", limits::SOURCE_BYTES >> 20),
            ));
        }
        let origin = Origin::Tab {
            file: self.path.display().to_string(),
            tab: tab.to_owned(),
        };
        Ok(self.loading.files.sources.add(origin, raw.code.clone()))
    }

    fn pass(&mut self, number: usize, raw: &RenderPass, commons: &[FileId]) -> Result<Pass> {
        let fault = |cause: String| self.fault(&format!("pass {number}"), cause);
        let (role, name) = match raw.kind.as_str() {
            "image" => (Role::Image, "Image"),
            "sound" => (Role::Sound, "Sound"),
            "cubemap" => (Role::Cube, CUBE),
            "buffer" => (
                Role::Buffer,
                buffer_name(raw.outputs.first().map_or("", |output| &output.id.0)).map_err(fault)?,
            ),
            other => return Err(fault(unknown_name_message("pass kind", other, PASS_KINDS))),
        };
        let file = self.tab(name, raw)?;
        let (roots, LoadContext { files, parameters, .. }) = ([commons, &[file]].concat(), &mut *self.loading);
        let code = preprocess(files, parameters, &roots, Language::Glsl, &PreprocessOptions::default());
        if let Some(line) = code.directives.first() {
            let message = format!(
                "#{} has no place in Shadertoy JSON, which lists its own channels",
                line[0].text
            );
            return Err(files.sources.error(line[0].span, message));
        }
        let mut pass = Pass::new(name.to_owned(), role, code.code, roots);
        pass.includes = code.includes;
        let finished = Error::fail_if_any(code.errors).and_then(|()| {
            pass.code = parameters::declare_in_code(files, parameters, &pass.code, &[])?;
            pass.require_entry_point(role, &files.sources)
        });
        self.loading.record_error(finished);
        for input in &raw.inputs {
            let place = format!("{}, iChannel{}", pass.name, input.channel);
            let slot = pass.channels[..4].get_mut(input.channel);
            let slot = slot.ok_or_else(|| self.fault(&place, "channels are numbered 0 to 3"))?;
            let channel = self.channel(input);
            let channel = channel.map_err(|error| {
                self.fault(&place, &error.diagnostics()[0].message)
                    .with_default_kind(error.kind())
            });
            *slot = self.loading.record_error(channel);
        }
        Ok(pass)
    }

    fn channel(&mut self, raw: &PassInput) -> Result<Channel> {
        let flip = raw.sampler.vflip.0 == "true";
        let mut media = |kind| {
            let found = site_media::find_local_copy(
                &mut self.loading.files,
                &self.options.media_folders,
                raw.url(),
                shape_of(kind),
            );
            let found = found.and_then(|media| match media.stock() {
                Some(stock) if stock.kind != kind => {
                    Err(Error::new(format!("\"{}\" is no {}", stock.name, raw.kind())))
                }
                _ => Ok(media),
            });
            found.map(|media| media_input(kind, media, Some(flip)))
        };
        let input = match raw.kind() {
            "buffer" => Input::Buffer(buffer_name(&raw.id.0).map_err(Error::new)?.to_owned()),
            "cubemap" if site_media::url_stem(raw.url()) == "cubemap00" => Input::Cube(CUBE.to_owned()),
            "keyboard" => Input::Keyboard { has_release_row: false },
            "mic" => Input::Microphone,
            "webcam" => Input::Webcam { flip },
            "texture" => media(MediaKind::Texture)?,
            "cubemap" => media(MediaKind::Cubemap)?,
            "volume" => media(MediaKind::Volume)?,
            "video" => media(MediaKind::Video)?,
            "music" => media(MediaKind::Audio)?,
            // A stream is never fetched, so without the user's copy any music stands in.
            "musicstream" => media(MediaKind::Audio).unwrap_or_else(|_| {
                let music = stock::all().iter().find(|stock| stock.kind == MediaKind::Audio);
                Input::Audio(Media::from_site(Vec::new(), music.map(|stock| stock.stem)))
            }),
            other => return Err(Error::new(unknown_name_message("channel kind", other, INPUT_KINDS))),
        };
        let wrap = if raw.sampler.wrap.0 == "clamp" {
            Wrap::Clamp
        } else {
            Wrap::Repeat
        };
        let sampling = match raw.sampler.filter.0.as_str() {
            "linear" => Sampling::without_mipmaps(Filter::Linear, wrap),
            "mipmap" => Sampling {
                mipmap: Some(Filter::Linear),
                ..Sampling::without_mipmaps(Filter::Linear, wrap)
            },
            _ => Sampling::without_mipmaps(Filter::Nearest, wrap),
        };
        Ok(Channel {
            sampling: sampling.as_applied_to(&input),
            input,
            location: None,
        })
    }
}

fn buffer_name(id: &str) -> Result<&'static str, String> {
    let found = BUFFERS.iter().find(|(_, number, text)| [*number, *text].contains(&id));
    found
        .map(|buffer| buffer.0)
        .ok_or_else(|| format!("the id \"{id}\" is none of Buffers A to D (257 to 260)"))
}

/// On the site, sampling state belongs to a buffer's texture and not to its reader. So the last reader in the file
/// decides the wrap for all, and within a pass the highest channel decides the filter.
fn share_buffer_sampling(passes: &mut [Pass]) {
    fn last_settings<'a>(channels: impl Iterator<Item = &'a Option<Channel>>) -> HashMap<String, Sampling> {
        channels
            .flatten()
            .filter_map(|channel| Some((channel.input.target()?.to_owned(), channel.sampling)))
            .collect()
    }
    let in_file = last_settings(passes.iter().flat_map(|pass| &pass.channels));
    for pass in passes {
        let in_pass = last_settings(pass.channels.iter());
        for channel in pass.channels.iter_mut().flatten() {
            if let Some(target) = channel.input.target() {
                channel.sampling = Sampling {
                    wrap: in_file[target].wrap,
                    ..in_pass[target]
                };
            }
        }
    }
}
