//! The Interactive Shader Format, versions 1 and 2: one `main()` that runs once for each pass of its header.

mod header;
mod json;
mod names;
mod vertex;

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::{Component, Path};

pub use self::header::find as json_header;
use self::header::{Header, Kind, PassEntry};
use super::{read, settle, textures};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::disk::{self, FileStamp};
use crate::formats::filtering::ChainStage;
use crate::formats::plain::media_input;
use crate::formats::{LoadContext, LoadOptions, dialects};
use crate::media::ColorSpace;
use crate::media::stock::MediaKind;
use crate::plan::{Formula, TargetFormat};
use crate::project::{Channel, Input, Media, Pass, Role, Size, Transition};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::source::{FileId, Origin, Source, SourceSpan};

/// The pictures that a filter or a transition works on come before its other images.
const FIRST_IMAGES: [&str; 3] = ["startImage", "endImage", "inputImage"];
const SHOW_BUFFER: &str = "fn mainImage(pixel: vec2f) -> vec4f { return textureSampleLevel(iChannel0, iChannel0Sampler, pixel / iResolution.xy, 0.0); }";

/// Other viewers put JSON in a first comment too.
pub fn is_isf(Source { origin, text }: &Source) -> bool {
    let has_its_extension = ["fs", "isf"].contains(&disk::extension(Path::new(&origin.label())).as_str());
    header::find(text).is_some_and(|json| {
        has_its_extension
            || ["\"ISFVSN\"", "\"INPUTS\""]
                .iter()
                .any(|key| text[json.clone()].contains(key))
    })
}

pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> Result<ChainStage> {
    let header = Header::read(&loading.files.sources, file)?;
    let (sounds, textures) = textures(loading, options);
    let mut images: Vec<_> = header
        .inputs
        .iter()
        .filter(|input| matches!(input.kind, Kind::Image))
        .map(|input| input.name.as_str())
        .collect();
    images.sort_by_key(|name| {
        FIRST_IMAGES
            .iter()
            .position(|first| first == name)
            .unwrap_or(FIRST_IMAGES.len())
    });
    let is_transition =
        images.starts_with(&FIRST_IMAGES[..2]) && header.inputs.iter().any(|input| input.name == Transition::PARAMETER);

    // Hosts tell filters and transitions by these names.
    let is_fixed = |name: &str| FIRST_IMAGES.contains(&name) || is_transition && name == Transition::PARAMETER;
    let mut free_names = header.names.clone();
    free_names.retain(|&place| !is_fixed(loading.files.sources.text(place)));

    let vertex = vertex_file(loading, file)?;
    let mut effect = Effect {
        loading,
        options,
        file,
        vertex,
        free_names,
        values: HashMap::new(),
        images: HashMap::new(),
        passes: Vec::new(),
    };
    for input in &header.inputs {
        let image = match &input.kind {
            Kind::Value {
                default,
                control,
                literals,
            } => {
                let name = &tokenize_generated(&input.name, Language::Glsl, input.place)[0];
                let value = effect
                    .loading
                    .parameters
                    .declare(name, default.clone(), control.clone(), literals.clone());
                effect.values.insert(input.name.clone(), value);
                continue;
            }
            Kind::Image => Input::filter_input(images.iter().position(|name| *name == input.name).unwrap_or_default()),
            Kind::Sound { is_spectrum, width } => {
                effect.add_sound(&input.name, input.place, sounds.first(), *is_spectrum, *width)
            }
            Kind::Imported(names) => {
                let files = names
                    .iter()
                    .map(|(name, place)| effect.import(name, *place))
                    .collect::<Result<_>>()?;
                media_input(
                    if names.len() == 6 {
                        MediaKind::Cubemap
                    } else {
                        MediaKind::Texture
                    },
                    Media {
                        color_space: ColorSpace::Raw,
                        ..Media::from_files(files)
                    },
                    None,
                )
            }
        };
        effect.images.insert(input.name.clone(), image);
    }
    for index in 0..header.passes.len() {
        effect.add_pass(&header, index)?;
    }
    Ok(ChainStage {
        passes: effect.passes,
        input_count: images.len(),
        is_transition,
        textures,
        placeholder: None,
    })
}

fn vertex_file(loading: &mut LoadContext, file: FileId) -> Result<Option<FileId>> {
    let Origin::Disk(path) = loading.files.sources[file].origin.clone() else {
        return Ok(None);
    };
    let beside = ["vs", "vert"].map(|extension| Origin::Disk(path.with_extension(extension)));
    beside
        .into_iter()
        .find(|origin| loading.files.exists(origin))
        .map(|origin| loading.files.open(origin))
        .transpose()
}

struct Effect<'a> {
    loading: &'a mut LoadContext,
    options: &'a LoadOptions,
    file: FileId,
    vertex: Option<FileId>,
    /// Where the header spells the names that the author is free to choose.
    free_names: Vec<SourceSpan>,
    /// Of the inputs that are parameters, and of those that are pictures.
    values: HashMap<String, Vec<Token>>,
    images: HashMap<String, Input>,
    passes: Vec<Pass>,
}

impl Effect<'_> {
    /// It is the sound that is given, or else that of the film that is worked on, or else the microphone's.
    fn add_sound(
        &mut self,
        name: &str,
        place: SourceSpan,
        given: Option<&Input>,
        is_spectrum: bool,
        width: u32,
    ) -> Input {
        let film = self.options.filtering.inputs.first().filter(|footage| {
            footage
                .video_file()
                .is_some_and(|film| !film.audio.decodable.is_empty())
        });
        let source = given
            .cloned()
            .or(film.map(|film| Input::Audio(Media::from_files(film.files().to_vec()))))
            .unwrap_or(Input::Microphone);
        let code = format!(
            "const ROW = {}; {}",
            i32::from(!is_spectrum),
            include_str!("sound.wgsl")
        );
        let sources = &mut self.loading.files.sources;
        let mut pass = Pass {
            size: Size::Fixed([width, 2]),
            ..Pass::generated(&format!("sound {name}"), Role::Buffer, &code, &[], sources)
        };
        pass.channels[0] = Some(Channel {
            location: Some(sources.locate(place)),
            ..Channel::clamped(source)
        });
        self.passes.push(pass);
        self.passes[self.passes.len() - 1].output()
    }

    /// A stranger's effect may read only what came with it.
    fn import(&mut self, name: &str, place: SourceSpan) -> Result<(std::path::PathBuf, FileStamp)> {
        let files = &mut self.loading.files;
        let located =
            |error: Error, sources: &crate::syntax::source::Sources| error.with_default_location(sources.locate(place));
        let beside = files
            .resolve_relative(self.file, name)
            .map_err(|error| located(error, &files.sources))?;
        let (Origin::Disk(path), Origin::Disk(shader)) = (beside, &files.sources[self.file].origin) else {
            return Err(files.sources.error(place, "a built-in scene cannot read media files"));
        };
        let folder = disk::canonical_path(disk::parent_folder(shader));
        let climbs = Path::new(&name.replace('\\', "/"))
            .components()
            .any(|part| !matches!(part, Component::Normal(_) | Component::CurDir));
        let stamp = (!climbs).then(|| files.depend_on(&path));
        match stamp.as_ref().map(FileStamp::real_path) {
            Some(None) => Err(located(
                Error::file("read", &path, "there is no such file; check the name and the folder"),
                &files.sources,
            )),
            Some(Some(real)) if real.starts_with(folder) => Ok((path.clone(), files.depend_on(&path))),
            _ => Err(files.sources.error(
                place,
                format!("\"{name}\" leaves the shader's folder; put the picture beside the shader"),
            )),
        }
    }

    fn add_pass(&mut self, header: &Header, index: usize) -> Result<()> {
        let (entry, is_last) = (&header.passes[index], index + 1 == header.passes.len());
        if entry.target.is_none() && !is_last {
            return Ok(());
        }
        let mut pass = self.program(header, index)?;
        // Several passes may draw one buffer, and any of them may describe it.
        let describing = |name: &str| {
            header
                .passes
                .iter()
                .filter(|other| other.target.as_deref() == Some(name))
                .collect::<Vec<_>>()
        };
        let target_of = |name: &str| format!("buffer {name}");
        settle(
            self.loading,
            &mut pass,
            &self.values,
            |name| match describing(name)[..] {
                [] => self.images.get(name).cloned(),
                ref all if all.iter().any(|one| one.is_persistent) => Some(Input::Buffer(target_of(name))),
                _ if header.passes[..index]
                    .iter()
                    .any(|earlier| earlier.target.as_deref() == Some(name)) =>
                {
                    Some(Input::Buffer(target_of(name)))
                }
                _ => Some(Input::Blank),
            },
        )?;
        dialects::adapt_main(self.loading, &mut pass);

        let all = entry.target.as_deref().map_or(vec![entry], describing);
        pass.size = self.size(all.iter().find(|one| one.size != [None, None]).unwrap_or(&entry))?;
        if is_last && pass.size == Size::Canvas && !all.iter().any(|one| one.is_persistent) {
            self.passes.push(pass);
            return Ok(());
        }
        pass.role = Role::Buffer;
        pass.format = (!all.iter().any(|one| one.is_float)).then_some(TargetFormat::Byte);
        if let Some(name) = &entry.target {
            pass.target = target_of(name);
            pass.name = if all.len() == 1 {
                name.clone()
            } else {
                format!("{name} {index}")
            };
        }
        let drawn = pass.output();
        self.passes.push(pass);
        if is_last {
            let mut display = Pass::generated(
                "last pass",
                Role::Image,
                SHOW_BUFFER,
                &[],
                &mut self.loading.files.sources,
            );
            display.channels[0] = Some(Channel::clamped(drawn));
            self.passes.push(display);
        }
        Ok(())
    }

    /// The fragment shader as the pass of this index sees it, with its vertex shader.
    fn program(&mut self, header: &Header, index: usize) -> Result<Pass> {
        let prelude = self.prelude(header, index);
        let mut pass = read(self.loading, &prelude, self.file, self.options);
        let vertex = self.vertex.map(|file| read(self.loading, &prelude, file, self.options));
        let sources = &self.loading.files.sources;
        for part in [&pass]
            .into_iter()
            .chain(&vertex)
            .filter(|_| self.loading.errors.is_empty())
        {
            if !part.code.defines("main") {
                let error = Diagnostic::error("there is no entry point; write a function `void main()`");
                return Err(error.at(sources.file_location(part.file)).into());
            }
        }
        let vertex_code = vertex.as_ref().map(|vertex| &vertex.code);
        vertex::check(&pass.code, vertex_code, sources)?;
        pass.code = vertex::join(&pass.code, vertex_code, sources);
        pass.header_names.clone_from(&self.free_names);
        if let Some(mut vertex) = vertex {
            pass.roots.insert(0, vertex.file);
            pass.includes.extend_from_slice(&vertex.includes);
            vertex.header_names.clone_from(&self.free_names);
            pass.vertex_shader = Some(Box::new(vertex));
        }
        Ok(pass)
    }

    fn prelude(&self, header: &Header, index: usize) -> String {
        let mut text = [
            include_str!("prelude.glsl"),
            if self.vertex.is_some() { vertex::PRELUDE } else { "" },
        ]
        .concat();
        let _ = writeln!(
            text,
            "// Which of the header's passes this is.\nconst int PASSINDEX = {index};"
        );
        let mut images: Vec<_> = header.passes.iter().filter_map(|pass| pass.target.as_ref()).collect();
        for input in &header.inputs {
            let label: String = input
                .label
                .chars()
                .filter(|letter| letter.is_alphanumeric() || " .,()%-".contains(*letter))
                .collect();
            let _ = match &input.kind {
                Kind::Value { default, .. } => {
                    writeln!(
                        text,
                        "// {label}\n{} {};",
                        default.type_name(Language::Glsl),
                        input.name
                    )
                }
                Kind::Imported(faces) if faces.len() == 6 => writeln!(text, "uniform samplerCube {};", input.name),
                _ => {
                    images.push(&input.name);
                    continue;
                }
            };
        }
        // They keep the header's order, so that their channels do not depend on their names.
        let mut declared = HashSet::new();
        images.retain(|&name| declared.insert(name));
        for name in images {
            let _ = writeln!(
                text,
                "uniform sampler2D {name};\nvec2 _{name}_imgSize = IMG_SIZE({name});"
            );
            let _ = writeln!(
                text,
                "vec4 _{name}_imgRect = vec4(0.0, 0.0, 1.0, 1.0);\nbool _{name}_flip = false;"
            );
        }
        text
    }

    /// A parameter that a size depends on takes a new value by a new load.
    fn size(&mut self, entry: &PassEntry) -> Result<Size> {
        let LoadContext { files, parameters, .. } = &mut *self.loading;
        let mut value_of = |name: &str| {
            let parameter = &mut parameters.found[usize::from(self.values.get(name)?.first()?.parameter?)];
            parameter.requires_reload = true;
            if let [number] = parameter.value.numbers[..] {
                Some(number)
            } else {
                None
            }
        };
        let mut side = |axis: usize, whole| match &entry.size[axis] {
            Some((text, place)) => crate::formats::formula::parse_isf_size(text, &mut value_of).map_err(|cause| {
                files
                    .sources
                    .error(*place, format!("cannot work out this size: {cause}"))
            }),
            None => Ok(whole),
        };
        Ok(match [side(0, Formula::Width)?, side(1, Formula::Height)?] {
            [Formula::Width, Formula::Height] => Size::Canvas,
            sides => Size::Formulas(sides),
        })
    }
}
