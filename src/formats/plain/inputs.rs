//! Finds what an `#iChannel` directive names: a pass, a device, a media file or one of the site's stock media.

use std::path::Path;

use super::Graph;
use crate::diagnostic::{Error, Result};
use crate::disk::FileStamp;
use crate::formats::directives::{ChannelDirective, Quoted};
use crate::formats::site_media;
use crate::media::Shape;
use crate::media::stock::{self, MediaKind};
use crate::project::{ImageInput, Input, Media};
use crate::syntax::Language;
use crate::syntax::source::{FileId, Origin, SourceSpan};

/// What `{}` stands for in a cubemap's file name, in the order +X, -X, +Y, -Y, +Z, -Z.
const FACE_NAMES: [[&str; 6]; 4] = [
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
];

impl Graph<'_> {
    pub(super) fn input(&mut self, reader: FileId, directive: &ChannelDirective) -> Result<Input> {
        let premultiplies = directive.premultiplies;
        if let Some(number) = directive.source.input_number() {
            return Ok(Input::FilterInput { number, premultiplies });
        }
        let mut input = self.source(reader, directive)?;
        match &mut input {
            Input::Image(ImageInput { media, .. }) | Input::Video { media, .. } => media.premultiplies = premultiplies,
            _ if premultiplies => return Err(Error::new("only a picture or a film can be premultiplied")),
            _ => {}
        }
        Ok(input)
    }

    fn source(&mut self, reader: FileId, directive: &ChannelDirective) -> Result<Input> {
        let source = &directive.source;
        let flip = directive.flip.unwrap_or(true);
        let text = source.path();
        let pass = match text {
            "keyboard" => return Ok(Input::Keyboard { has_release_row: false }),
            "microphone" => return Ok(Input::Microphone),
            "webcam" => return Ok(Input::Webcam { flip }),
            "self" => self.visit(reader)?,
            _ if text.starts_with(site_media::STOCK_PREFIX) || text.contains("://") => {
                return self.site_input(text, directive);
            }
            _ if Language::is_shader_path(Path::new(text)) => self.visit_named(source)?.1,
            _ => return self.file_input(directive),
        };
        pass.ok_or_else(|| Error::new("a sound pass or a compute pass has no picture to read; play it with #iPass"))
    }

    fn site_input(&mut self, text: &str, directive: &ChannelDirective) -> Result<Input> {
        let url = match site_media::parse_stock_name(text)? {
            Some(stock) => stock.stem,
            None => text,
        };
        let kind = match stock::by_stem(site_media::url_stem(url)) {
            Some(stock) => stock.kind,
            None => directive.kind(),
        };
        let mut media = site_media::find_local_copy(
            &mut self.loading.files,
            &self.options.media_folders,
            url,
            shape_of(kind),
        )?;
        if !site_media::is_shadertoy_url(url) {
            media.color_space = directive.color_space;
        }
        Ok(media_input(kind, media, directive.flip))
    }

    fn file_input(&mut self, directive: &ChannelDirective) -> Result<Input> {
        let source = &directive.source;
        let kind = directive.kind();
        let mut names = vec![source.text.clone()];
        if kind == MediaKind::Cubemap {
            let mut sets = FACE_NAMES
                .iter()
                .map(|faces| faces.map(|face| source.text.replace("{}", face)));
            let found = sets.find(|set| self.path(&set[0], source.place).is_ok() && source.text.contains("{}"));
            let help =
                "cannot find this cubemap; name its six files like \"sky_{}.png\", where {} is px, nx, py, ny, pz, nz";
            names = found.ok_or_else(|| Error::new(help))?.to_vec();
        }
        let files = names
            .iter()
            .map(|name| self.path(name, source.place))
            .collect::<Result<_>>()?;
        Ok(media_input(
            kind,
            Media {
                color_space: directive.color_space,
                ..Media::from_files(files)
            },
            directive.flip,
        ))
    }

    fn path(&mut self, name: &str, place: SourceSpan) -> Result<(std::path::PathBuf, FileStamp)> {
        let Origin::Disk(path) = self.origin(&Quoted {
            text: name.to_owned(),
            place,
        })?
        else {
            return Err(Error::new("a built-in scene cannot read media files"));
        };
        let stamp = self.loading.files.depend_on(&path);
        match stamp.real_path() {
            Some(_) => Ok((path, stamp)),
            None => Err(Error::file(
                "read",
                &path,
                "there is no such file; check the name and the folder",
            )),
        }
    }
}

pub fn shape_of(kind: MediaKind) -> Shape {
    match kind {
        MediaKind::Cubemap => Shape::Cube,
        MediaKind::Volume => Shape::Volume,
        MediaKind::Texture | MediaKind::Video | MediaKind::Audio => Shape::Flat,
    }
}

/// Pictures are flipped unless told otherwise, so that they stand upright; cubemaps are not, and volumes never.
pub fn media_input(kind: MediaKind, media: Media, flip: Option<bool>) -> Input {
    let flip = kind != MediaKind::Volume && flip.unwrap_or(kind != MediaKind::Cubemap);
    match kind {
        MediaKind::Audio => Input::Audio(media),
        MediaKind::Video => Input::Video { media, flip },
        MediaKind::Texture if media.files.iter().any(|(path, _)| crate::media::is_animation(path)) => {
            Input::Video { media, flip }
        }
        _ => Input::Image(ImageInput {
            shape: shape_of(kind),
            media,
            flip,
        }),
    }
}
