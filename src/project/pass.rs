//! A pass: one shader program, with the channels that it reads and the texture that it renders to.

use super::inspection::Instrument;
use super::{Channel, Filter, Input, Sampling, Size, Wrap};
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;
use crate::media::Shape;
use crate::plan::{Dispatch, Formula, Storage, TargetFormat};
use crate::syntax::lexer::tokenize_generated;
use crate::syntax::preprocess::{Include, PreprocessingRecord};
use crate::syntax::source::{FileId, SourceSpan, Sources};
use crate::syntax::types::Dimension;
use crate::syntax::{Code, GlslProfile, Language};

/// One shader program of a project, such as the image or a buffer.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The name that the user sees: "Buffer A", or the file's name without its extension.
    pub name: String,
    pub role: Role,
    /// The name of the render target. A target keeps its contents across a reload if it keeps its name.
    pub target: String,
    pub size: Size,
    /// The render target's format, if the importer chooses one. Buffers have floats by default.
    pub format: Option<TargetFormat>,
    /// Whether texture lookups must be exact. The pass filters an image so deep or so large that the GPU's rounding of
    /// texture coordinates would be visible.
    pub samples_exactly: bool,
    /// The GLSL profile that the code is written in. None means Shadertoy's.
    pub version: Option<GlslProfile>,
    /// The pass's own source file.
    pub file: FileId,
    /// The top-level sources that were preprocessed in sequence, such as a Common tab and then `file`, which is last.
    pub roots: Vec<FileId>,
    /// The preprocessed code to compile.
    pub code: Code,
    /// The preprocessed code before an importer adapted it, for the editor's features.
    pub original_code: Code,
    /// What the preprocessor recorded, such as macro definitions and inactive `#if` branches.
    pub preprocessing: PreprocessingRecord,
    /// The unmodified vertex shader, if one was merged into `code`.
    pub vertex_shader: Option<Box<Pass>>,
    /// The spans of the author's identifiers in a header outside the code, such as ISF's JSON.
    pub header_names: Vec<SourceSpan>,
    pub includes: Vec<Include>,
    pub channels: [Option<Channel>; limits::TEXTURES],
    /// Whether the pass was written for another viewer, so that its source would not run on Shadertoy.
    pub is_adapted: bool,
    /// Whether the source relies on the `SHADER_TOY` macro, which the VS Code extension defines.
    pub needs_vscode_macro: bool,
    /// What the pass outputs for a debug view, instead of its colour.
    pub instrument: Option<Instrument>,
    /// Whether the pass has an `#iRestart` line.
    pub restarts: bool,
    /// The storage buffers, indexed by slot. The code declares each one under its name.
    pub storages: Vec<Storage>,
    /// The grid of invocations, if this is a compute pass.
    pub dispatch: Option<Dispatch>,
    /// Identifiers in the code that are constants computed from the canvas size, each with its formula.
    pub canvas_constants: Vec<(String, Formula)>,
}

/// What a pass produces, which also determines its entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Image,
    Buffer,
    Cube,
    Sound,
    Compute,
}

impl Pass {
    /// The prefix of the names of halfshade's own passes and targets, which keeps them apart from files and tabs.
    pub const INTERNAL_PREFIX: &str = "halfshade:";
    /// The [`Diagnostic::code`] of the error for a missing entry point.
    pub const NO_ENTRY_POINT: &str = "no-entry-point";
    /// The number of channels that a pass has on Shadertoy.
    pub const SHADERTOY_CHANNELS: usize = 4;

    /// Creates a canvas-sized pass without channels, whose render target has the same name as the pass. `roots` must
    /// end with the pass's own file.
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
            preprocessing: PreprocessingRecord::default(),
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

    /// Creates an internal pass from WGSL text. `inputs` are bound to its first channels, with nearest filtering.
    pub fn generated(name: &str, role: Role, wgsl: &str, inputs: &[Input], sources: &mut Sources) -> Self {
        let file = sources.generated_file();
        let tokens = tokenize_generated(wgsl, Language::Wgsl, SourceSpan::start_of(file));
        let code = Code::new(tokens, Language::Wgsl);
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

    /// Returns the code with each of the `canvas_constants` replaced by its value for a canvas of this size.
    pub fn code_for_canvas(&self, canvas: [u32; 2]) -> Code {
        self.code.edited(|edits| {
            for (name, formula) in &self.canvas_constants {
                for (index, token) in self.code.iter().enumerate() {
                    if token.is(name) {
                        edits.replace(index, &formula.evaluate(canvas).to_string());
                    }
                }
            }
        })
    }

    /// Returns the input that a channel uses to read this pass's render target.
    pub fn output(&self) -> Input {
        if self.role == Role::Cube {
            Input::Cube(self.target.clone())
        } else {
            Input::Buffer(self.target.clone())
        }
    }

    /// Returns whether the pass's code comes from `file`, directly or through an `#include`.
    pub fn reads_file(&self, file: FileId) -> bool {
        self.roots.contains(&file) || self.includes.iter().any(|include| include.file == Some(file))
    }

    /// Returns whether the pass outputs a measurement of its own execution, such as a loop count, and not a colour.
    pub fn is_instrumented(&self) -> bool {
        !matches!(self.instrument, None | Some(Instrument::Unclamped))
    }

    /// Returns whether the pass renders the final image that is displayed or exported.
    pub fn draws_canvas(&self) -> bool {
        self.role == Role::Image && self.instrument.is_none()
    }

    pub fn language(&self) -> Language {
        self.code.language()
    }

    /// Returns the index and texture shape of each channel that the code may use. As on Shadertoy, the first four
    /// channels always exist, and are black 2D textures if nothing is bound to them.
    pub fn channel_shapes(&self) -> impl Iterator<Item = (usize, Shape)> {
        let channels = self.channels.iter().enumerate();
        channels.filter_map(|(index, channel)| match channel {
            Some(channel) => Some((index, channel.input.shape())),
            None if index < Self::SHADERTOY_CHANNELS => Some((index, Shape::Flat)),
            None => None,
        })
    }

    /// Returns the dimension of the texture type that the code sees on `channel`, or None if it has no such channel.
    pub fn channel_dimension(&self, channel: usize) -> Option<Dimension> {
        let (_, shape) = self.channel_shapes().find(|(index, _)| *index == channel)?;
        Some(match shape {
            Shape::Flat => Dimension::D2,
            Shape::Cube => Dimension::Cube,
            Shape::Volume => Dimension::D3,
        })
    }

    /// Fails if the code does not define the entry point for `role`. The error shows the signature to write.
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
    /// Returns the name of the function that a pass with this role must define.
    pub fn entry_point(self) -> &'static str {
        match self {
            Self::Image | Self::Buffer => "mainImage",
            Self::Cube => "mainCubemap",
            Self::Sound => "mainSound",
            Self::Compute => "mainCompute",
        }
    }

    /// Returns the signature of this role's entry point in `language`.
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

    /// Returns the sort key that orders passes within a frame. Lower keys run first.
    pub fn draw_order(self) -> u8 {
        match self {
            Self::Sound => 0,
            Self::Buffer | Self::Compute => 1,
            Self::Cube => 2,
            Self::Image => 3,
        }
    }
}
