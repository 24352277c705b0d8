//! Reads the lines of a pass that declare its channels, its other passes and its parameters.

use std::path::Path;

use super::site_media;
use crate::diagnostic::{Result, unknown_name_message};
use crate::limits;
use crate::media::stock::MediaKind;
use crate::media::{ColorSpace, Shape};
use crate::project::{Filter, Sampling, Wrap};
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::{SourceSpan, Sources};

use Filter::{Linear, Nearest};

pub const WRAP_MODES: [(&str, Wrap); 3] = [
    ("Repeat", Wrap::Repeat),
    ("Clamp", Wrap::Clamp),
    ("Mirror", Wrap::Mirror),
];
pub const MAG_FILTERS: [(&str, Filter); 2] = [("Linear", Linear), ("Nearest", Nearest)];
pub const MIN_FILTERS: [(&str, (Filter, Option<Filter>)); 6] = [
    ("Linear", (Linear, None)),
    ("Nearest", (Nearest, None)),
    ("LinearMipMapLinear", (Linear, Some(Linear))),
    ("LinearMipMapNearest", (Linear, Some(Nearest))),
    ("NearestMipMapLinear", (Nearest, Some(Linear))),
    ("NearestMipMapNearest", (Nearest, Some(Nearest))),
];
pub const TEXTURE_TYPES: [(&str, Shape); 3] = [
    ("Texture2D", Shape::Flat),
    ("CubeMap", Shape::Cube),
    ("Volume", Shape::Volume),
];
const COLOR_SPACES: [(&str, ColorSpace); 2] = [("sRGB", ColorSpace::Srgb), ("Raw", ColorSpace::Raw)];
const ALPHAS: [(&str, bool); 2] = [("Straight", false), ("Premultiplied", true)];
const SETTINGS: [&str; 7] = [
    "WrapMode",
    "MinFilter",
    "MagFilter",
    "Type",
    "Flip",
    "ColorSpace",
    "Alpha",
];

/// A quoted value in a directive.
#[derive(Clone, Debug)]
pub struct Quoted {
    pub text: String,
    pub place: SourceSpan,
}

impl Quoted {
    /// The number, from 0, of the picture that `input`, `input2` and so on name.
    pub fn input_number(&self) -> Option<usize> {
        match self.text.strip_prefix("input")? {
            "" => Some(0),
            digits => digits
                .parse::<usize>()
                .ok()?
                .checked_sub(1)
                .filter(|&number| number < limits::CHANNELS),
        }
    }

    /// The text without its scheme. The VS Code extension has had several for a local file.
    pub fn path(&self) -> &str {
        let schemes = ["file://", "buf://", "tex://", "glsl://"];
        schemes
            .iter()
            .find_map(|scheme| self.text.strip_prefix(scheme))
            .unwrap_or(&self.text)
    }
}

#[derive(Clone, Debug)]
pub struct ChannelDirective {
    pub source: Quoted,
    pub sampling: Sampling,
    pub shape: Option<Shape>,
    pub flip: Option<bool>,
    pub color_space: ColorSpace,
    pub premultiplies: bool,
    /// It stands for a `--texture`.
    pub is_from_option: bool,
}

/// `#iPass "file"`, or `#iPass "file" into "other"` to draw over the buffer of another pass.
#[derive(Clone, Debug)]
pub struct PassDirective {
    pub file: Quoted,
    pub into: Option<Quoted>,
}

#[derive(Debug, Default)]
pub struct Directives {
    pub channels: [Option<ChannelDirective>; limits::CHANNELS],
    pub passes: Vec<PassDirective>,
    /// The `#iUniform` lines.
    pub uniforms: Vec<Vec<Token>>,
    /// The `#iStorage`, `#iCompute` and `#iSize` lines.
    pub storages: Vec<Vec<Token>>,
    pub computes: Vec<Vec<Token>>,
    pub size: Option<Vec<Token>>,
    pub keyboard: Option<SourceSpan>,
    pub restarts: bool,
}

impl Directives {
    /// `given` are the sources for channels that the lines do not declare, from channel 0 on, or after those that
    /// `input_count` pictures to work on will take.
    pub fn parse(lines: &[Vec<Token>], given: Vec<Quoted>, input_count: usize, sources: &Sources) -> Result<Self> {
        let mut directives = Self::default();
        // A setting may stand before the line that declares its channel.
        let (settings, others): (Vec<_>, Vec<_>) = lines
            .iter()
            .partition(|line| line[0].text.starts_with("iChannel") && line.get(1).is_some_and(|one| one.is(":")));
        for line in others {
            match line[0].text.as_str() {
                "iUniform" => directives.uniforms.push(line.clone()),
                "iStorage" => directives.storages.push(line.clone()),
                "iCompute" => directives.computes.push(line.clone()),
                "iSize" if directives.size.is_some() => {
                    return Err(sources.error(line[0].span, "#iSize is given twice"));
                }
                "iSize" => directives.size = Some(line.clone()),
                "iKeyboard" => directives.keyboard = Some(line[0].span),
                "iRestart" if line.len() > 1 => {
                    return Err(sources.error(line[1].span, "#iRestart stands alone on its line"));
                }
                "iRestart" => directives.restarts = true,
                // The camera flies for any shader that reads it, and the entry point has been decided already.
                "iFirstPersonControls" | "StrictCompatibility" => {}
                _ => directives.read(line, sources)?,
            }
        }
        let names_inputs = directives
            .channels
            .iter()
            .flatten()
            .any(|channel| channel.source.input_number().is_some());
        for (slot, source) in directives
            .channels
            .iter_mut()
            .skip(if names_inputs { 0 } else { input_count })
            .zip(given)
        {
            slot.get_or_insert(ChannelDirective {
                is_from_option: true,
                ..ChannelDirective::new(source)
            });
        }
        for line in settings {
            directives.read(line, sources)?;
        }
        Ok(directives)
    }

    fn read(&mut self, line: &[Token], sources: &Sources) -> Result<()> {
        let Some((name, rest)) = line.split_first() else {
            return Ok(());
        };
        let fail = |message: String| sources.error(name.span, message);
        let quoted = |token: &Token| match token.kind {
            TokenKind::Quoted => Ok(Quoted {
                text: token.text[1..token.text.len() - 1].to_owned(),
                place: token.span,
            }),
            _ => Err(sources.error(token.span, format!("#{} needs its value in double quotes", name.text))),
        };
        if name.is("iPass") {
            self.passes.push(match rest {
                [file] => PassDirective {
                    file: quoted(file)?,
                    into: None,
                },
                [file, into, other] if into.is("into") => PassDirective {
                    file: quoted(file)?,
                    into: Some(quoted(other)?),
                },
                _ => return Err(fail("write #iPass \"file\"".into())),
            });
            return Ok(());
        }
        let index = name.text["iChannel".len()..].parse::<usize>().ok();
        let slot = index.and_then(|index| self.channels.get_mut(index));
        let slot = slot.ok_or_else(|| {
            fail(format!(
                "there is no #{}; channels are iChannel0 to iChannel9",
                name.text
            ))
        })?;
        match (rest, slot) {
            ([_], Some(_)) => Err(fail(format!("{} is declared twice", name.text))),
            ([source], slot) => {
                *slot = Some(ChannelDirective::new(quoted(source)?));
                Ok(())
            }
            // The extension's first form, `buf://path`, has no quotes, so its path looks like a comment.
            ([scheme, colon], slot) if colon.is(":") && scheme.is_word() => {
                let rest = sources[colon.span.file].text[colon.span.end as usize..]
                    .lines()
                    .next()
                    .unwrap_or_default();
                let text = rest.trim().trim_start_matches("//").to_owned();
                *slot = Some(ChannelDirective::new(Quoted {
                    text,
                    place: scheme.span,
                }));
                Ok(())
            }
            ([a, b, setting, value], slot) if a.is(":") && b.is(":") => match slot {
                Some(channel) => channel.set(setting, &quoted(value)?, sources),
                None => Err(fail(format!(
                    "{0} has a setting but no source; add #{0} \"file\"",
                    name.text
                ))),
            },
            _ => Err(fail(format!(
                "write #{0} \"file\" or #{0}::Setting \"value\"",
                name.text
            ))),
        }
    }
}

impl ChannelDirective {
    pub fn new(source: Quoted) -> Self {
        Self {
            sampling: Sampling::without_mipmaps(
                Linear,
                if source.input_number().is_some() {
                    Wrap::Clamp
                } else {
                    Wrap::Repeat
                },
            ),
            source,
            premultiplies: false,
            shape: None,
            flip: None,
            color_space: ColorSpace::Srgb,
            is_from_option: false,
        }
    }

    /// What its source holds, if that is a file.
    pub fn kind(&self) -> MediaKind {
        match self.shape {
            Some(Shape::Cube) => MediaKind::Cubemap,
            Some(Shape::Volume) => MediaKind::Volume,
            None if self.source.text.contains("{}") => MediaKind::Cubemap,
            _ => site_media::media_kind(Path::new(&self.source.text)),
        }
    }

    pub fn is_flat(&self) -> bool {
        !matches!(self.kind(), MediaKind::Cubemap | MediaKind::Volume)
    }

    fn set(&mut self, setting: &Token, value: &Quoted, sources: &Sources) -> Result<()> {
        fn choose<T: Copy>(setting: &Token, value: &Quoted, table: &[(&str, T)], sources: &Sources) -> Result<T> {
            let found = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(&value.text));
            let names = table.iter().map(|(name, _)| *name);
            found
                .map(|row| row.1)
                .ok_or_else(|| sources.error(value.place, unknown_name_message(&setting.text, &value.text, names)))
        }
        let sampling = &mut self.sampling;
        match setting.text.as_str() {
            "Type" | "Flip" | "ColorSpace" if self.source.input_number().is_some() => {
                return Err(sources.error(setting.span, "an input is always flat, upright and in sRGB"));
            }
            "Alpha" => self.premultiplies = choose(setting, value, &ALPHAS, sources)?,
            "WrapMode" => sampling.wrap = choose(setting, value, &WRAP_MODES, sources)?,
            "MagFilter" => sampling.magnify = choose(setting, value, &MAG_FILTERS, sources)?,
            "MinFilter" => (sampling.minify, sampling.mipmap) = choose(setting, value, &MIN_FILTERS, sources)?,
            "Type" => self.shape = Some(choose(setting, value, &TEXTURE_TYPES, sources)?),
            "Flip" => self.flip = Some(choose(setting, value, &[("true", true), ("false", false)], sources)?),
            "ColorSpace" => self.color_space = choose(setting, value, &COLOR_SPACES, sources)?,
            other => return Err(sources.error(setting.span, unknown_name_message("channel setting", other, SETTINGS))),
        }
        Ok(())
    }
}
