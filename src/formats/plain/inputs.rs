//! Resolves the source of an `#iChannel` line to a pass, a device, a media file or one of Shadertoy's stock files.

use std::path::{Path, PathBuf};

use super::PassLoader;
use crate::diagnostic::{Error, Result};
use crate::disk::FileStamp;
use crate::formats::directives::{ChannelDirective, Quoted};
use crate::formats::site_media;
use crate::media::stock::{self, MediaKind};
use crate::media::{Shape, is_animation};
use crate::project::{ImageInput, Input, Media};
use crate::syntax::Language;
use crate::syntax::source::{FileId, Origin, SourceSpan};

/// The naming conventions for the `{}` in a cubemap's file name. Each lists the faces +X, -X, +Y, -Y, +Z, -Z.
const FACE_NAMES: [[&str; 6]; 4] = [
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
];

impl PassLoader<'_> {
    /// Returns the input that a channel directive of the pass in `file` names, with its `::Alpha` setting applied.
    pub(super) fn resolve_input(&mut self, file: FileId, directive: &ChannelDirective) -> Result<Input> {
        let premultiplies = directive.premultiplies;
        if let Some(number) = directive.source.input_number() {
            return Ok(Input::FilterInput { number, premultiplies });
        }
        let mut input = self.resolve_source(file, directive)?;
        match &mut input {
            Input::Image(ImageInput { media, .. }) | Input::Video { media, .. } => media.premultiplies = premultiplies,
            _ if premultiplies => return Err(Error::new("only an image or a video can be premultiplied")),
            _ => {}
        }
        Ok(input)
    }

    /// Interprets the source text of a channel of the pass in `file`: a device, `self`, stock media, a URL, a shader
    /// file or a media file. A shader file is loaded as another pass.
    fn resolve_source(&mut self, file: FileId, directive: &ChannelDirective) -> Result<Input> {
        let flip = directive.flip.unwrap_or(true);
        let text = directive.source.path();
        let pass_output = match text {
            "keyboard" => return Ok(Input::Keyboard { has_release_row: false }),
            "microphone" => return Ok(Input::Microphone),
            "webcam" => return Ok(Input::Webcam { flip }),
            "self" => self.visit(file)?,
            _ if text.starts_with(site_media::STOCK_PREFIX) || text.contains("://") => {
                return self.resolve_url(text, directive);
            }
            _ if Language::is_shader_path(Path::new(text)) => {
                let (_, output) = self.visit_named(&directive.source)?;
                output
            }
            _ => return self.resolve_media_file(directive),
        };
        pass_output.ok_or_else(|| Error::new("a sound pass or a compute pass has no image to read; run it with #iPass"))
    }

    /// Returns the input for `text`, which is a URL or `stock:NAME`. Nothing is downloaded: the input is the user's
    /// local copy of the file, or a placeholder for a stock file.
    fn resolve_url(&mut self, text: &str, directive: &ChannelDirective) -> Result<Input> {
        let url = match site_media::parse_stock_name(text)? {
            Some(stock) => stock.stem,
            None => text,
        };
        let kind = match stock::by_stem(site_media::url_stem(url)) {
            Some(stock) => stock.kind,
            None => directive.kind(),
        };
        let folders = &self.options.media_folders;
        let mut media = site_media::find_local_copy(&mut self.loading.files, folders, url, shape_of(kind))?;
        if !site_media::is_shadertoy_url(url) {
            media.color_space = directive.color_space;
        }
        Ok(media_input(kind, media, directive.flip))
    }

    /// Returns the input for a local image, video, audio file or volume, or for the six files of a cubemap.
    fn resolve_media_file(&mut self, directive: &ChannelDirective) -> Result<Input> {
        let source = &directive.source;
        let kind = directive.kind();
        let names = if kind == MediaKind::Cubemap {
            self.cubemap_file_names(source)?.to_vec()
        } else {
            vec![source.text.clone()]
        };
        let mut files = Vec::new();
        for name in &names {
            files.push(self.find_media_file(name, source.span)?);
        }
        let media = Media {
            color_space: directive.color_space,
            ..Media::from_files(files)
        };
        Ok(media_input(kind, media, directive.flip))
    }

    /// Expands a `pattern` such as `sky_{}.png` to the file names of a cubemap's six faces. It uses the first naming
    /// convention whose +X file exists.
    fn cubemap_file_names(&mut self, pattern: &Quoted) -> Result<[String; 6]> {
        for faces in FACE_NAMES {
            let names = faces.map(|face| pattern.text.replace("{}", face));
            if self.find_media_file(&names[0], pattern.span).is_ok() && pattern.text.contains("{}") {
                return Ok(names);
            }
        }
        Err(Error::new(
            "cannot find this cubemap; name its six files like \"sky_{}.png\", where {} is px, nx, py, ny, pz, nz",
        ))
    }

    /// Finds the media file `name`, relative to the directive at `span`. The file is watched for reloads even if it is
    /// missing, which is an error.
    fn find_media_file(&mut self, name: &str, span: SourceSpan) -> Result<(PathBuf, FileStamp)> {
        let quoted = Quoted {
            text: name.to_owned(),
            span,
        };
        let Origin::Disk(path) = self.resolve_path(&quoted)? else {
            return Err(Error::new("a built-in scene cannot read media files"));
        };
        let stamp = self.loading.files.depend_on(&path);
        if stamp.real_path().is_none() {
            let cause = "there is no such file; check the name and the folder";
            return Err(Error::file("read", &path, cause));
        }
        Ok((path, stamp))
    }
}

/// Returns the shape of the texture through which a shader reads this kind of media.
pub fn shape_of(kind: MediaKind) -> Shape {
    match kind {
        MediaKind::Cubemap => Shape::Cube,
        MediaKind::Volume => Shape::Volume,
        MediaKind::Texture | MediaKind::Video | MediaKind::Audio => Shape::Flat,
    }
}

/// Creates the channel input for `media`. An animated image is treated as a video.
///
/// `flip` overrides the default, which is to flip images and videos so that they are upright, and not to flip cubemaps.
/// Volumes are never flipped.
pub fn media_input(kind: MediaKind, media: Media, flip: Option<bool>) -> Input {
    let flip = kind != MediaKind::Volume && flip.unwrap_or(kind != MediaKind::Cubemap);
    match kind {
        MediaKind::Audio => Input::Audio(media),
        MediaKind::Video => Input::Video { media, flip },
        MediaKind::Texture if media.files.iter().any(|(path, _)| is_animation(path)) => Input::Video { media, flip },
        _ => Input::Image(ImageInput {
            shape: shape_of(kind),
            media,
            flip,
        }),
    }
}
