//! Builds the parameters, channels and passes of an ISF effect from its header.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::header::{Header, HeaderInput, HeaderPass, SizeFormula};
use super::input_type::{CUBEMAP_FACES, ImportedFile, InputType};
use super::vertex;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::disk::{self, FileStamp};
use crate::formats::hosted::prelude::{bind_globals, preprocess_with_prelude};
use crate::formats::plain::media_input;
use crate::formats::{LoadContext, LoadOptions, dialects, formula};
use crate::media::ColorSpace;
use crate::media::stock::MediaKind;
use crate::plan::{Formula, TargetFormat};
use crate::project::{Channel, Input, Media, Pass, Role, Size};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::source::{FileId, Origin, SourceSpan};

/// Stretches the buffer on channel 0 over the canvas.
const STRETCH_BUFFER: &str = "fn mainImage(pixel: vec2f) -> vec4f { return textureSampleLevel(iChannel0, iChannel0Sampler, pixel / iResolution.xy, 0.0); }";

/// Builds the passes of one ISF effect. Call `add_input` for each input of the header, and then `build_passes`.
pub(super) struct EffectBuilder<'a> {
    loading: &'a mut LoadContext,
    options: &'a LoadOptions,
    header: &'a Header,
    fragment_file: FileId,
    vertex_file: Option<FileId>,
    /// The locations in the header of the names that the author is free to choose, and that an editor may therefore
    /// rename.
    renamable_names: Vec<SourceSpan>,
    /// The tokens of the value of each input that is a parameter, by the input's name.
    parameter_values: HashMap<String, Vec<Token>>,
    /// The source of each input that is read through a sampler, by the input's name.
    sampler_inputs: HashMap<String, Input>,
    passes: Vec<Pass>,
}

impl<'a> EffectBuilder<'a> {
    /// Starts to build the effect in `fragment_file`, and opens the vertex shader beside that file if there is one.
    pub fn new(
        loading: &'a mut LoadContext,
        options: &'a LoadOptions,
        fragment_file: FileId,
        header: &'a Header,
        renamable_names: Vec<SourceSpan>,
    ) -> Result<Self> {
        let vertex_file = open_vertex_shader(loading, fragment_file)?;
        Ok(Self {
            loading,
            options,
            header,
            fragment_file,
            vertex_file,
            renamable_names,
            parameter_values: HashMap::new(),
            sampler_inputs: HashMap::new(),
            passes: Vec::new(),
        })
    }

    /// Adds one input of the header, as a parameter or as the source of a sampler.
    ///
    /// An `image` input reads the filter input whose number is its position in `image_names`. `audio_file` is the audio
    /// that the user gave with `--texture`, if any.
    pub fn add_input(&mut self, input: &HeaderInput, image_names: &[&str], audio_file: Option<&Input>) -> Result<()> {
        let source = match &input.ty {
            InputType::Parameter {
                default,
                control,
                literals,
            } => {
                let name = &tokenize_generated(&input.name, Language::Glsl, input.span)[0];
                let parameters = &mut self.loading.parameters;
                let value = parameters.declare(name, default.clone(), control.clone(), literals.clone());
                self.parameter_values.insert(input.name.clone(), value);
                return Ok(());
            }
            InputType::Image => {
                let number = image_names.iter().position(|name| *name == input.name);
                Input::filter_input(number.unwrap_or_default())
            }
            InputType::Audio { is_spectrum, width } => {
                let audio = audio_file.cloned().unwrap_or_else(|| self.default_audio());
                self.add_audio_pass(input, audio, *is_spectrum, *width)
            }
            InputType::Imported(files) => self.import_image(files)?,
        };
        self.sampler_inputs.insert(input.name.clone(), source);
        Ok(())
    }

    /// Returns the audio for an effect that was given no audio file: the audio track of the video that is being
    /// filtered, or else the microphone.
    fn default_audio(&self) -> Input {
        if let Some(footage) = self.options.filtering.inputs.first()
            && let Some(video) = footage.video_file()
            && !video.audio.decodable.is_empty()
        {
            return Input::Audio(Media::from_files(footage.files().to_vec()));
        }
        Input::Microphone
    }

    /// Adds a pass that converts `audio` into the image that an ISF audio `input` expects, and returns that pass's
    /// output. The image is `width` pixels wide, and contains either the spectrum or the waveform.
    fn add_audio_pass(&mut self, input: &HeaderInput, audio: Input, is_spectrum: bool, width: u32) -> Input {
        // A Shadertoy audio texture has the spectrum in row 0 and the waveform in row 1.
        let row = if is_spectrum { 0 } else { 1 };
        let code = format!("const ROW = {row}; {}", include_str!("audio.wgsl"));
        let sources = &mut self.loading.files.sources;
        let mut pass = Pass::generated(&format!("sound {}", input.name), Role::Buffer, &code, &[], sources);
        pass.size = Size::Fixed([width, 2]);
        pass.channels[0] = Some(Channel {
            location: Some(sources.locate(input.span)),
            ..Channel::clamped(audio)
        });
        let output = pass.output();
        self.passes.push(pass);
        output
    }

    /// Returns the input for an entry of the header's `IMPORTED` list: a cubemap if it has six `files`, and otherwise a
    /// 2D texture.
    fn import_image(&mut self, files: &[ImportedFile]) -> Result<Input> {
        let mut resolved = Vec::new();
        for file in files {
            resolved.push(self.resolve_imported_file(file)?);
        }
        let kind = if files.len() == CUBEMAP_FACES {
            MediaKind::Cubemap
        } else {
            MediaKind::Texture
        };
        let media = Media {
            color_space: ColorSpace::Raw,
            ..Media::from_files(resolved)
        };
        Ok(media_input(kind, media, None))
    }

    /// Finds an imported image relative to the shader, and registers it as a dependency.
    ///
    /// An effect may come from an untrusted source, so the image must be inside the shader's folder, even after
    /// symbolic links are followed.
    fn resolve_imported_file(&mut self, file: &ImportedFile) -> Result<(PathBuf, FileStamp)> {
        let files = &mut self.loading.files;
        let origin = match files.resolve_relative(self.fragment_file, &file.path) {
            Ok(origin) => origin,
            Err(error) => return Err(error.with_default_location(files.sources.locate(file.span))),
        };
        let (Origin::Disk(path), Origin::Disk(shader)) = (origin, &files.sources[self.fragment_file].origin) else {
            return Err(files
                .sources
                .error(file.span, "a built-in scene cannot read media files"));
        };
        let shader_folder = disk::canonical_path(disk::parent_folder(shader));

        // A path that is absolute or contains `..` is rejected without touching the file system.
        let is_plain_relative_path = Path::new(&file.path.replace('\\', "/"))
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if is_plain_relative_path {
            let stamp = files.depend_on(&path);
            let Some(real_path) = stamp.real_path() else {
                let error = Error::file("read", &path, "there is no such file; check the name and the folder");
                return Err(error.with_default_location(files.sources.locate(file.span)));
            };
            if real_path.starts_with(shader_folder) {
                return Ok((path, stamp));
            }
        }
        let message = format!(
            "\"{}\" leaves the shader's folder; put the image beside the shader",
            file.path
        );
        Err(files.sources.error(file.span, message))
    }

    /// Adds a pass for each pass of the header, and returns all the effect's passes in rendering order.
    pub fn build_passes(mut self) -> Result<Vec<Pass>> {
        for index in 0..self.header.passes.len() {
            self.add_pass(index)?;
        }
        Ok(self.passes)
    }

    /// Adds the pass that has this `index` in the ISF header.
    ///
    /// The last pass renders straight to the screen if it can. If it is persistent or has its own size, it renders to a
    /// buffer, and an extra pass displays that buffer.
    fn add_pass(&mut self, index: usize) -> Result<()> {
        let header = self.header;
        let entry = &header.passes[index];
        let is_last = index + 1 == header.passes.len();
        if entry.target.is_none() && !is_last {
            // Nothing could read this pass's result.
            return Ok(());
        }

        let mut pass = self.preprocess_pass(index)?;
        bind_globals(self.loading, &mut pass, &self.parameter_values, |name| {
            buffer_input(header, index, name).or_else(|| self.sampler_inputs.get(name).cloned())
        })?;
        dialects::adapt_main(self.loading, &mut pass);

        // Several passes may render to one buffer, and any of them may give the buffer's properties.
        let writers = match &entry.target {
            Some(name) => header.passes_writing(name),
            None => vec![entry],
        };
        let sized_writer = writers.iter().find(|writer| writer.has_size());
        pass.size = self.pass_size(sized_writer.unwrap_or(&entry))?;
        if is_last && pass.size == Size::Canvas && !writers.iter().any(|writer| writer.is_persistent) {
            self.passes.push(pass);
            return Ok(());
        }

        pass.role = Role::Buffer;
        let is_float = writers.iter().any(|writer| writer.is_float);
        pass.format = if is_float { None } else { Some(TargetFormat::Byte) };
        if let Some(name) = &entry.target {
            pass.target = buffer_target(name);
            pass.name = match writers.len() {
                1 => name.clone(),
                _ => format!("{name} {index}"),
            };
        }
        let output = pass.output();
        self.passes.push(pass);

        if is_last {
            let sources = &mut self.loading.files.sources;
            let mut display = Pass::generated("last pass", Role::Image, STRETCH_BUFFER, &[], sources);
            display.channels[0] = Some(Channel::clamped(output));
            self.passes.push(display);
        }
        Ok(())
    }

    /// Preprocesses the effect's fragment shader with `PASSINDEX` set to `index`. If the effect has a vertex shader,
    /// that is merged into the same code.
    fn preprocess_pass(&mut self, index: usize) -> Result<Pass> {
        let prelude = build_prelude(self.header, index, self.vertex_file.is_some());
        let mut pass = preprocess_with_prelude(self.loading, &prelude, self.fragment_file, self.options);
        let vertex = self
            .vertex_file
            .map(|file| preprocess_with_prelude(self.loading, &prelude, file, self.options));
        self.require_main(&pass)?;
        if let Some(vertex) = &vertex {
            self.require_main(vertex)?;
        }

        let sources = &self.loading.files.sources;
        let vertex_code = vertex.as_ref().map(|vertex| &vertex.code);
        vertex::check_varyings(&pass.code, vertex_code, sources)?;
        pass.code = vertex::merge_stages(&pass.code, vertex_code, sources);
        pass.header_names.clone_from(&self.renamable_names);
        if let Some(mut vertex) = vertex {
            pass.roots.insert(0, vertex.file);
            pass.includes.extend_from_slice(&vertex.includes);
            vertex.header_names.clone_from(&self.renamable_names);
            pass.vertex_shader = Some(Box::new(vertex));
        }
        Ok(pass)
    }

    /// Returns an error if `shader` has no `main` function. The check is skipped after earlier errors, which may be the
    /// reason that `main` is missing.
    fn require_main(&self, shader: &Pass) -> Result<()> {
        if !self.loading.errors.is_empty() || shader.code.defines("main") {
            return Ok(());
        }
        let error = Diagnostic::error("there is no entry point; write a function `void main()`");
        Err(error.at(self.loading.files.sources.file_location(shader.file)).into())
    }

    /// Returns the size that an ISF pass requests with its `WIDTH` and `HEIGHT`. A side that has no formula is the
    /// canvas's.
    fn pass_size(&mut self, entry: &HeaderPass) -> Result<Size> {
        let width = match &entry.width {
            Some(formula) => self.parse_size_formula(formula)?,
            None => Formula::Width,
        };
        let height = match &entry.height {
            Some(formula) => self.parse_size_formula(formula)?,
            None => Formula::Height,
        };
        Ok(match [width, height] {
            [Formula::Width, Formula::Height] => Size::Canvas,
            sides => Size::Formulas(sides),
        })
    }

    /// Parses a pass's `WIDTH` or `HEIGHT`, in which each `$name` of a scalar parameter is replaced with its current
    /// value. Such a parameter is marked, so that changing it reloads the shader.
    fn parse_size_formula(&mut self, size: &SizeFormula) -> Result<Formula> {
        let LoadContext { files, parameters, .. } = &mut *self.loading;
        let mut parameter_value = |name: &str| {
            let index = self.parameter_values.get(name)?.first()?.parameter?;
            let parameter = &mut parameters.found[usize::from(index)];
            parameter.requires_reload = true;
            match parameter.value.numbers[..] {
                [number] => Some(number),
                _ => None,
            }
        };
        formula::parse_isf_size(&size.text, &mut parameter_value).map_err(|cause| {
            files
                .sources
                .error(size.span, format!("cannot work out this size: {cause}"))
        })
    }
}

/// Opens the `.vs` or `.vert` file that has the same name as the ISF shader in `fragment_file`, if there is one.
fn open_vertex_shader(loading: &mut LoadContext, fragment_file: FileId) -> Result<Option<FileId>> {
    let Origin::Disk(path) = loading.files.sources[fragment_file].origin.clone() else {
        return Ok(None);
    };
    for extension in ["vs", "vert"] {
        let origin = Origin::Disk(path.with_extension(extension));
        if loading.files.exists(&origin) {
            return loading.files.open(origin).map(Some);
        }
    }
    Ok(None)
}

/// Returns the name of the render target for the ISF buffer called `name`.
fn buffer_target(name: &str) -> String {
    format!("buffer {name}")
}

/// Returns what the pass with index `reader` gets when it samples the ISF buffer `name`, or None if the header has no
/// such buffer. A buffer that is not persistent is blank until an earlier pass of the same frame has rendered to it.
fn buffer_input(header: &Header, reader: usize, name: &str) -> Option<Input> {
    let writers = header.passes_writing(name);
    if writers.is_empty() {
        return None;
    }
    let is_persistent = writers.iter().any(|writer| writer.is_persistent);
    let is_written_earlier = header.passes[..reader].iter().any(|pass| pass.writes(name));
    if is_persistent || is_written_earlier {
        Some(Input::Buffer(buffer_target(name)))
    } else {
        Some(Input::Blank)
    }
}

/// Returns the GLSL that an ISF host would put before the shader in the pass with this `pass_index`: ISF's built-in
/// variables and functions, and a declaration for each input and each buffer of the `header`.
fn build_prelude(header: &Header, pass_index: usize, has_vertex_shader: bool) -> String {
    let mut text = include_str!("prelude.glsl").to_owned();
    if has_vertex_shader {
        text += vertex::PRELUDE;
    }
    text += &format!("// The index of the current pass in the header's PASSES.\nconst int PASSINDEX = {pass_index};\n");

    let mut images: Vec<_> = header.passes.iter().filter_map(|pass| pass.target.as_ref()).collect();
    for input in &header.inputs {
        let name = &input.name;
        match &input.ty {
            InputType::Parameter { default, .. } => {
                // The label becomes a comment that editors show. It is filtered, so that it cannot inject code.
                let mut label = input.label.clone();
                label.retain(|character| character.is_alphanumeric() || " .,()%-".contains(character));
                text += &format!("// {label}\n{} {name};\n", default.type_name(Language::Glsl));
            }
            InputType::Imported(files) if files.len() == CUBEMAP_FACES => {
                text += &format!("uniform samplerCube {name};\n");
            }
            _ => images.push(name),
        }
    }

    // The images keep the header's order, so that their channels do not depend on their names.
    let mut declared = HashSet::new();
    for name in images {
        if declared.insert(name) {
            text += &format!("uniform sampler2D {name};\nvec2 _{name}_imgSize = IMG_SIZE({name});\n");
            text += &format!("vec4 _{name}_imgRect = vec4(0.0, 0.0, 1.0, 1.0);\nbool _{name}_flip = false;\n");
        }
    }
    text
}
