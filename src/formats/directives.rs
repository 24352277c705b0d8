//! Parses halfshade's directives in a pass, such as `#iChannel0 "wall.png"`, `#iPass` and `#iUniform`.
//!
//! Each line is a slice of tokens that starts with the directive's name, without the `#`.

use std::path::Path;

use super::site_media;
use crate::diagnostic::{Result, unknown_name_message};
use crate::limits;
use crate::media::stock::MediaKind;
use crate::media::{ColorSpace, Shape};
use crate::project::Filter::{Linear, Nearest};
use crate::project::{Filter, Sampling, Wrap};
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::{SourceSpan, Sources};

/// The values of `::WrapMode`.
pub const WRAP_MODES: [(&str, Wrap); 3] = [
    ("Repeat", Wrap::Repeat),
    ("Clamp", Wrap::Clamp),
    ("Mirror", Wrap::Mirror),
];
/// The values of `::MagFilter`.
pub const MAG_FILTERS: [(&str, Filter); 2] = [("Linear", Linear), ("Nearest", Nearest)];
/// The values of `::MinFilter`, each with the filter within a mip level and the filter between levels.
pub const MIN_FILTERS: [(&str, (Filter, Option<Filter>)); 6] = [
    ("Linear", (Linear, None)),
    ("Nearest", (Nearest, None)),
    ("LinearMipMapLinear", (Linear, Some(Linear))),
    ("LinearMipMapNearest", (Linear, Some(Nearest))),
    ("NearestMipMapLinear", (Nearest, Some(Linear))),
    ("NearestMipMapNearest", (Nearest, Some(Nearest))),
];
/// The values of `::Type`.
pub const TEXTURE_TYPES: [(&str, Shape); 3] = [
    ("Texture2D", Shape::Flat),
    ("CubeMap", Shape::Cube),
    ("Volume", Shape::Volume),
];
/// The values of `::ColorSpace`.
const COLOR_SPACES: [(&str, ColorSpace); 2] = [("sRGB", ColorSpace::Srgb), ("Raw", ColorSpace::Raw)];
/// The values of `::Alpha`, each with whether it premultiplies.
const ALPHA_MODES: [(&str, bool); 2] = [("Straight", false), ("Premultiplied", true)];
/// The values of `::Flip`.
const BOOLEANS: [(&str, bool); 2] = [("true", true), ("false", false)];
const SETTING_NAMES: [&str; 7] = [
    "WrapMode",
    "MinFilter",
    "MagFilter",
    "Type",
    "Flip",
    "ColorSpace",
    "Alpha",
];
/// The schemes that versions of the VS Code extension have put before a local path.
const LOCAL_SCHEMES: [&str; 4] = ["file://", "buf://", "tex://", "glsl://"];

/// A quoted value in a directive.
#[derive(Clone, Debug)]
pub struct Quoted {
    /// The text without its quotes.
    pub text: String,
    pub span: SourceSpan,
}

impl Quoted {
    /// Removes the quotes from a string token.
    pub fn from_token(token: &Token) -> Self {
        Self {
            text: token.text[1..token.text.len() - 1].to_owned(),
            span: token.span,
        }
    }

    /// Returns the index of the filter input that the text names: 0 for `input`, 1 for `input2`, and so on. Returns
    /// None for any other text.
    pub fn input_number(&self) -> Option<usize> {
        let digits = self.text.strip_prefix("input")?;
        if digits.is_empty() {
            return Some(0);
        }
        let index = digits.parse::<usize>().ok()?.checked_sub(1)?;
        (index < limits::CHANNELS).then_some(index)
    }

    /// Returns the text without a leading scheme for local files, such as `file://`.
    pub fn path(&self) -> &str {
        LOCAL_SCHEMES
            .iter()
            .find_map(|scheme| self.text.strip_prefix(scheme))
            .unwrap_or(&self.text)
    }
}

/// The source of an `#iChannel` line, together with the channel's `::Setting` lines.
#[derive(Clone, Debug)]
pub struct ChannelDirective {
    pub source: Quoted,
    pub sampling: Sampling,
    /// The `::Type` setting, if there is one.
    pub shape: Option<Shape>,
    /// The `::Flip` setting, if there is one.
    pub flip: Option<bool>,
    pub color_space: ColorSpace,
    pub premultiplies: bool,
    /// Whether the source comes from `--texture`, and not from a line of the shader.
    pub is_from_option: bool,
}

/// `#iPass "file"`, or `#iPass "file" into "other"` to render into the buffer of another pass.
#[derive(Clone, Debug)]
pub struct PassDirective {
    pub file: Quoted,
    pub into: Option<Quoted>,
}

/// All directives of one pass. Lines that can be evaluated only with the shader's code are kept as tokens.
#[derive(Debug, Default)]
pub struct Directives {
    pub channels: [Option<ChannelDirective>; limits::CHANNELS],
    pub passes: Vec<PassDirective>,
    /// The `#iUniform` lines.
    pub uniforms: Vec<Vec<Token>>,
    /// The `#iStorage` lines.
    pub storages: Vec<Vec<Token>>,
    /// The `#iCompute` lines.
    pub computes: Vec<Vec<Token>>,
    /// The `#iSize` line.
    pub size: Option<Vec<Token>>,
    /// The location of the `#iKeyboard` line.
    pub keyboard: Option<SourceSpan>,
    /// Whether there is an `#iRestart` line.
    pub restarts: bool,
}

impl Directives {
    /// Parses a pass's directive `lines`. `textures` are the `--texture` files, which fill channels that the lines do
    /// not declare, and `input_count` is the number of `--input` images.
    pub fn parse(lines: &[Vec<Token>], textures: Vec<Quoted>, input_count: usize, sources: &Sources) -> Result<Self> {
        // A channel's settings are applied last, because they may come before the line that declares the channel.
        let is_setting =
            |line: &&Vec<Token>| line[0].text.starts_with("iChannel") && line.get(1).is_some_and(|token| token.is(":"));
        let (settings, declarations): (Vec<_>, Vec<_>) = lines.iter().partition(is_setting);

        let mut directives = Self::default();
        for line in declarations {
            directives.parse_line(line, sources)?;
        }
        directives.add_textures(textures, input_count);
        for line in settings {
            directives.parse_channel_line(line, sources)?;
        }
        Ok(directives)
    }

    /// Adds one directive line, according to its name.
    fn parse_line(&mut self, line: &[Token], sources: &Sources) -> Result<()> {
        match line[0].text.as_str() {
            "iUniform" => self.uniforms.push(line.to_vec()),
            "iStorage" => self.storages.push(line.to_vec()),
            "iCompute" => self.computes.push(line.to_vec()),
            "iSize" if self.size.is_some() => return Err(sources.error(line[0].span, "#iSize is given twice")),
            "iSize" => self.size = Some(line.to_vec()),
            "iKeyboard" => self.keyboard = Some(line[0].span),
            "iRestart" if line.len() > 1 => return Err(sources.error(line[1].span, "#iRestart takes no arguments")),
            "iRestart" => self.restarts = true,
            "iPass" => self.passes.push(PassDirective::parse(line, sources)?),
            // These directives of the VS Code extension need no action. The free camera works in any shader that reads
            // it, and the entry point has already been chosen.
            "iFirstPersonControls" | "StrictCompatibility" => {}
            _ => self.parse_channel_line(line, sources)?,
        }
        Ok(())
    }

    /// Assigns the `--texture` files to consecutive channels. A channel that the shader declares keeps its own source,
    /// and that texture is unused. If the shader does not name its filter inputs, the first `input_count` channels are
    /// left free for them.
    fn add_textures(&mut self, textures: Vec<Quoted>, input_count: usize) {
        let mut declared = self.channels.iter().flatten();
        let names_inputs = declared.any(|channel| channel.source.input_number().is_some());
        let first_channel = if names_inputs { 0 } else { input_count };
        for (slot, source) in self.channels.iter_mut().skip(first_channel).zip(textures) {
            slot.get_or_insert(ChannelDirective {
                is_from_option: true,
                ..ChannelDirective::new(source)
            });
        }
    }

    /// Parses `#iChannelN "source"`, which declares a channel, or `#iChannelN::Setting "value"`, which configures one.
    fn parse_channel_line(&mut self, line: &[Token], sources: &Sources) -> Result<()> {
        let directive = &line[0];
        let name = &directive.text;
        let fail = |message: String| Err(sources.error(directive.span, message));

        let index = name["iChannel".len()..].parse::<usize>().ok();
        let Some(slot) = index.and_then(|index| self.channels.get_mut(index)) else {
            return fail(format!("there is no #{name}; channels are iChannel0 to iChannel9"));
        };
        match &line[1..] {
            [_] if slot.is_some() => return fail(format!("{name} is declared twice")),
            [source] => *slot = Some(ChannelDirective::new(parse_quoted(directive, source, sources)?)),
            [scheme, colon] if colon.is(":") && scheme.is_word() => {
                *slot = Some(ChannelDirective::new(parse_unquoted_url(scheme, colon, sources)));
            }
            [first_colon, second_colon, setting, value] if first_colon.is(":") && second_colon.is(":") => {
                let Some(channel) = slot else {
                    return fail(format!("{name} has a setting but no source; add #{name} \"file\""));
                };
                channel.apply_setting(setting, &parse_quoted(directive, value, sources)?, sources)?;
            }
            _ => return fail(format!("write #{name} \"file\" or #{name}::Setting \"value\"")),
        }
        Ok(())
    }
}

/// Returns the text of `argument`, which belongs to `directive`. Fails if the argument is not in quotes.
fn parse_quoted(directive: &Token, argument: &Token, sources: &Sources) -> Result<Quoted> {
    if argument.kind != TokenKind::Quoted {
        let message = format!("#{} needs its value in double quotes", directive.text);
        return Err(sources.error(argument.span, message));
    }
    Ok(Quoted::from_token(argument))
}

/// Returns the path in `#iChannel0 buf://path`, the VS Code extension's oldest syntax. It has no quotes, so the lexer
/// has dropped `//path` as a comment, and the path is read from the source text after `colon`.
fn parse_unquoted_url(scheme: &Token, colon: &Token, sources: &Sources) -> Quoted {
    let after_colon = &sources[colon.span.file].text[colon.span.end as usize..];
    let rest_of_line = after_colon.lines().next().unwrap_or_default();
    Quoted {
        text: rest_of_line.trim().trim_start_matches("//").to_owned(),
        span: scheme.span,
    }
}

impl PassDirective {
    /// Parses `#iPass "file"` or `#iPass "file" into "other"`.
    fn parse(line: &[Token], sources: &Sources) -> Result<Self> {
        match line {
            [directive, file] => Ok(Self {
                file: parse_quoted(directive, file, sources)?,
                into: None,
            }),
            [directive, file, keyword, other] if keyword.is("into") => Ok(Self {
                file: parse_quoted(directive, file, sources)?,
                into: Some(parse_quoted(directive, other, sources)?),
            }),
            _ => Err(sources.error(line[0].span, "write #iPass \"file\"")),
        }
    }
}

impl ChannelDirective {
    /// Creates a channel with the default settings. A filter input is clamped at its edges, and other sources repeat.
    pub fn new(source: Quoted) -> Self {
        let wrap = if source.input_number().is_some() {
            Wrap::Clamp
        } else {
            Wrap::Repeat
        };
        Self {
            source,
            sampling: Sampling::without_mipmaps(Linear, wrap),
            shape: None,
            flip: None,
            color_space: ColorSpace::Srgb,
            premultiplies: false,
            is_from_option: false,
        }
    }

    /// Returns the kind of media that the source is, assuming that it is a file. The `::Type` setting decides, or else
    /// the file's name, in which `{}` marks the six faces of a cubemap.
    pub fn kind(&self) -> MediaKind {
        match self.shape {
            Some(Shape::Cube) => MediaKind::Cubemap,
            Some(Shape::Volume) => MediaKind::Volume,
            None if self.source.text.contains("{}") => MediaKind::Cubemap,
            _ => site_media::media_kind(Path::new(&self.source.text)),
        }
    }

    /// Returns whether the channel is a 2D texture.
    pub fn is_flat(&self) -> bool {
        !matches!(self.kind(), MediaKind::Cubemap | MediaKind::Volume)
    }

    /// Applies the line `#iChannelN::setting "value"` to this channel.
    fn apply_setting(&mut self, setting: &Token, value: &Quoted, sources: &Sources) -> Result<()> {
        match setting.text.as_str() {
            "Type" | "Flip" | "ColorSpace" if self.source.input_number().is_some() => {
                let message = "a filter's input is always an upright 2D texture in sRGB";
                return Err(sources.error(setting.span, message));
            }
            "Alpha" => self.premultiplies = look_up(setting, value, &ALPHA_MODES, sources)?,
            "WrapMode" => self.sampling.wrap = look_up(setting, value, &WRAP_MODES, sources)?,
            "MagFilter" => self.sampling.magnify = look_up(setting, value, &MAG_FILTERS, sources)?,
            "MinFilter" => {
                let (minify, mipmap) = look_up(setting, value, &MIN_FILTERS, sources)?;
                self.sampling.minify = minify;
                self.sampling.mipmap = mipmap;
            }
            "Type" => self.shape = Some(look_up(setting, value, &TEXTURE_TYPES, sources)?),
            "Flip" => self.flip = Some(look_up(setting, value, &BOOLEANS, sources)?),
            "ColorSpace" => self.color_space = look_up(setting, value, &COLOR_SPACES, sources)?,
            other => {
                let message = unknown_name_message("channel setting", other, SETTING_NAMES);
                return Err(sources.error(setting.span, message));
            }
        }
        Ok(())
    }
}

/// Looks up the `value` of a channel `setting` in the table of its `choices`, ignoring case. For an unknown value, the
/// error suggests a valid one.
fn look_up<T: Copy>(setting: &Token, value: &Quoted, choices: &[(&str, T)], sources: &Sources) -> Result<T> {
    for &(name, choice) in choices {
        if name.eq_ignore_ascii_case(&value.text) {
            return Ok(choice);
        }
    }
    let names = choices.iter().map(|(name, _)| *name);
    Err(sources.error(value.span, unknown_name_message(&setting.text, &value.text, names)))
}
