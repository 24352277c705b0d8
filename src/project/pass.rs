//! One program of a shader, and the texture that it draws.

use super::inspection::Instrument;
use super::{Channel, Filter, Input, Sampling, Size, Wrap};
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;
use crate::media::Shape;
use crate::plan::{Dispatch, Formula, Storage, TargetFormat};
use crate::syntax::lexer::tokenize_generated;
use crate::syntax::preprocess::{Include, PreprocessingRecord};
use crate::syntax::source::SourceSpan;
use crate::syntax::source::{FileId, Sources};
use crate::syntax::types::Dimension;
use crate::syntax::{Code, GlslProfile, Language};

#[derive(Clone, Debug)]
pub struct Pass {
    /// What the user calls it: "Buffer A", or its file's stem.
    pub name: String,
    pub role: Role,
    /// The name of the texture that it draws. A target keeps its contents over a reload if it keeps its name.
    pub target: String,
    pub size: Size,
    /// It is a buffer of 8 bits, where the usual one has floats.
    pub format: Option<TargetFormat>,
    /// It works on a picture so deep or so large that a GPU's rounding of a lookup would show.
    pub samples_exactly: bool,
    /// None is the site's GLSL.
    pub version: Option<GlslProfile>,
    pub file: FileId,
    /// The texts that were read one after the other, ending in `file`.
    pub roots: Vec<FileId>,
    pub code: Code,
    /// The code as it was before an importer changed it, and what else an editor needs.
    pub original_code: Code,
    pub survey: PreprocessingRecord,
    /// The vertex shader that `code` was joined with, as it was written.
    pub vertex_shader: Option<Box<Pass>>,
    /// Where a header outside the code, such as ISF's JSON, spells a name that the author is free to choose.
    pub header_names: Vec<SourceSpan>,
    pub includes: Vec<Include>,
    pub channels: [Option<Channel>; limits::TEXTURES],
    /// It was written for another viewer, and its text would not run on the site.
    pub is_adapted: bool,
    /// Its text gives other code unless `SHADER_TOY` is defined.
    pub needs_vscode_macro: bool,
    pub instrument: Option<Instrument>,
    /// It has an `#iRestart` line.
    pub restarts: bool,
    /// By their slots. The code declares each under its name.
    pub storages: Vec<Storage>,
    /// Set for a compute pass.
    pub dispatch: Option<Dispatch>,
    /// Names in the code that stand for constants which follow from the canvas's size.
    pub canvas_constants: Vec<(String, Formula)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Image,
    Buffer,
    Cube,
    Sound,
    Compute,
}

impl Pass {
    /// Stands before the names of our own passes' targets, which no file or tab can then have.
    pub const INTERNAL_PREFIX: &str = "halfshade:";
    /// The [`Diagnostic::code`] of a pass that lacks its entry point.
    pub const NO_ENTRY_POINT: &str = "no-entry-point";

    /// Its target has its name.
    pub fn new(name: String, role: Role, code: Code, roots: Vec<FileId>) -> Self {
        Self {
            target: name.clone(),
            name,
            role,
            size: Size::Canvas,
            format: None,
            samples_exactly: false,
            version: None,
            file: roots[roots.len() - 1],
            roots,
            original_code: code.clone(),
            survey: PreprocessingRecord::default(),
            vertex_shader: None,
            header_names: Vec::new(),
            code,
            includes: Vec::new(),
            channels: Default::default(),
            is_adapted: false,
            needs_vscode_macro: false,
            instrument: None,
            restarts: false,
            storages: Vec::new(),
            dispatch: None,
            canvas_constants: Vec::new(),
        }
    }

    /// A pass of our own in WGSL, which reads `inputs` unfiltered.
    pub fn generated(name: &str, role: Role, wgsl: &str, inputs: &[Input], sources: &mut Sources) -> Self {
        let file = sources.generated_file();
        let code = Code::new(
            tokenize_generated(wgsl, Language::Wgsl, SourceSpan::start_of(file)),
            Language::Wgsl,
        );
        let mut pass = Self::new(format!("{}{name}", Self::INTERNAL_PREFIX), role, code, vec![file]);
        for (slot, input) in pass.channels.iter_mut().zip(inputs) {
            let sampling = Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp);
            *slot = Some(Channel {
                input: input.clone(),
                sampling,
                location: None,
            });
        }
        pass
    }

    /// With a number for each of `canvas_constants`.
    pub fn code_for_canvas(&self, canvas: [u32; 2]) -> Code {
        self.code.edited(|edits| {
            for (name, formula) in &self.canvas_constants {
                for at in (0..self.code.len()).filter(|&at| self.code[at].is(name)) {
                    edits.replace(at, &formula.evaluate(canvas).to_string());
                }
            }
        })
    }

    /// What a channel reads it as.
    pub fn output(&self) -> Input {
        if self.role == Role::Cube {
            Input::Cube(self.target.clone())
        } else {
            Input::Buffer(self.target.clone())
        }
    }

    pub fn reads_file(&self, file: FileId) -> bool {
        self.roots.contains(&file) || self.includes.iter().any(|include| include.file == Some(file))
    }

    /// Whether it draws what it did, and not its colour.
    pub fn is_instrumented(&self) -> bool {
        !matches!(self.instrument, None | Some(Instrument::Unclamped))
    }

    /// Whether it draws the picture that is shown.
    pub fn draws_canvas(&self) -> bool {
        self.role == Role::Image && self.instrument.is_none()
    }

    pub fn language(&self) -> Language {
        self.code.language()
    }

    /// The channels that the code may name. The site's four always exist, and are black if nothing is on them.
    pub fn channel_shapes(&self) -> impl Iterator<Item = (usize, Shape)> {
        self.channels
            .iter()
            .enumerate()
            .filter_map(|(index, channel)| match channel {
                Some(channel) => Some((index, channel.input.shape())),
                None => (index < 4).then_some((index, Shape::Flat)),
            })
    }

    /// The kind of texture that the code sees on `channel`. None if it may not name that channel.
    pub fn channel_dimension(&self, channel: usize) -> Option<Dimension> {
        let (_, shape) = self.channel_shapes().find(|(index, _)| *index == channel)?;
        Some(match shape {
            Shape::Flat => Dimension::D2,
            Shape::Cube => Dimension::Cube,
            Shape::Volume => Dimension::D3,
        })
    }

    pub fn require_entry_point(&self, role: Role, sources: &Sources) -> Result<()> {
        if self.code.defines(role.entry_point()) {
            return Ok(());
        }
        let cause = if sources[self.file].text.trim().is_empty() {
            "the file is empty"
        } else {
            "there is no entry point"
        };
        let mut error = Diagnostic::error(format!(
            "{cause}; write a function `{}`",
            role.signature(self.language())
        ));
        error.code = Some(Self::NO_ENTRY_POINT);
        Err(error.at(sources.file_location(self.file)).into())
    }
}

impl Role {
    pub fn entry_point(self) -> &'static str {
        match self {
            Self::Image | Self::Buffer => "mainImage",
            Self::Cube => "mainCubemap",
            Self::Sound => "mainSound",
            Self::Compute => "mainCompute",
        }
    }

    pub fn signature(self, language: Language) -> &'static str {
        match (self, language) {
            (Self::Image | Self::Buffer, Language::Glsl) => "void mainImage(out vec4 fragColor, in vec2 fragCoord)",
            (Self::Image | Self::Buffer, Language::Wgsl) => "fn mainImage(fragCoord: vec2f) -> vec4f",
            (Self::Cube, Language::Glsl) => {
                "void mainCubemap(out vec4 fragColor, in vec2 fragCoord, in vec3 origin, in vec3 direction)"
            }
            (Self::Cube, Language::Wgsl) => {
                "fn mainCubemap(fragCoord: vec2f, origin: vec3f, direction: vec3f) -> vec4f"
            }
            (Self::Compute, Language::Glsl) => "void mainCompute()",
            (Self::Compute, Language::Wgsl) => "fn mainCompute()",
            (Self::Sound, Language::Glsl) => "vec2 mainSound(int samp, float time)",
            (Self::Sound, Language::Wgsl) => "fn mainSound(samp: i32, time: f32) -> vec2f",
        }
    }

    /// Passes are drawn in the order of this number.
    pub fn draw_order(self) -> u8 {
        match self {
            Self::Sound => 0,
            Self::Buffer | Self::Compute => 1,
            Self::Cube => 2,
            Self::Image => 3,
        }
    }
}
