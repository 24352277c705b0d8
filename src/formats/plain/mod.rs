//! Builds passes from plain shader files, by following their directives.

mod inputs;

use std::collections::HashMap;
use std::path::Path;

pub use self::inputs::{media_input, shape_of};
use super::LoadContext;
use crate::diagnostic::{Error, Result};
use crate::disk;
use crate::formats::dialects::glsl_viewer::{self, POSTPROCESSING, SCENE_SAMPLER};
use crate::formats::dialects::{self, AlphaMode, Dialect, DialectReader, VsCodeMatch};
use crate::formats::directives::{Directives, PassDirective, Quoted};
use crate::formats::{LoadOptions, compute, filtering, misidentified, parameters, site_media};
use crate::limits;
use crate::project::{Channel, Filter, Input, Sampling, Wrap};
use crate::project::{Pass, Role, Size};
use crate::syntax::Language;
use crate::syntax::lexer::Token;
use crate::syntax::preprocess::Preprocessed;
use crate::syntax::source::{FileId, Origin, SourceSpan};

pub(super) const COPY_BUFFER_WGSL: &str =
    "fn mainImage(pixel: vec2f) -> vec4f { return textureLoad(iChannel0, vec2i(pixel), 0); }";
const STRETCH_BUFFER: &str = "fn mainImage(pixel: vec2f) -> vec4f {
    return textureSampleLevel(iChannel0, iChannel0Sampler, pixel / iResolution.xy, 0.0);
}";
const SHOW_BUFFER_OVER_BLACK: &str = "fn mainImage(pixel: vec2f) -> vec4f {
    let color = saturate(textureLoad(iChannel0, vec2i(pixel), 0));
    return vec4f(color.rgb * color.a, color.a);
}";

/// The passes that `entry` leads to, in drawing order.
pub(super) fn load(loading: &mut LoadContext, entry: FileId, options: &LoadOptions) -> Vec<Pass> {
    let mut graph = Graph {
        loading,
        options,
        entry,
        found: HashMap::new(),
        passes: Vec::new(),
        computes: Vec::new(),
        listed: Vec::new(),
        vscode: VsCodeMatch::No,
        image_alpha: AlphaMode::Ignored,
    };
    let visited = graph.visit(entry);
    graph.loading.record_error(visited);
    graph.finish_image();
    let Graph {
        mut passes,
        listed,
        mut computes,
        ..
    } = graph;
    // Listed passes keep their order. The others come first, each after the passes that it reads.
    passes.sort_by_key(|pass| {
        (
            pass.role.draw_order(),
            listed.iter().position(|&file| file == pass.file),
        )
    });
    let mut all = Vec::new();
    for pass in passes {
        all.extend(computes.extract_if(.., |compute| compute.file == pass.file && pass.role != Role::Sound));
        all.extend((pass.role != Role::Compute).then_some(pass));
    }
    all
}

struct Graph<'a> {
    loading: &'a mut LoadContext,
    options: &'a LoadOptions,
    entry: FileId,
    /// What reading each file's pass as a channel means; None if it has no picture.
    found: HashMap<FileId, Option<Input>>,
    /// One with the role of a compute pass holds the place of a file that draws nothing.
    passes: Vec<Pass>,
    computes: Vec<Pass>,
    listed: Vec<FileId>,
    /// What the entry shows of being for the VS Code extension holds for its other passes too.
    vscode: VsCodeMatch,
    image_alpha: AlphaMode,
}

/// A pass whose directives are still to be followed.
struct Draft {
    pass: Pass,
    directives: Directives,
    alpha: AlphaMode,
    /// With one, the code is as far as it could be read.
    fault: Option<Error>,
}

impl Graph<'_> {
    fn visit(&mut self, file: FileId) -> Result<Option<Input>> {
        if let Some(known) = self.found.get(&file) {
            return Ok(known.clone());
        } else if self.found.len() >= limits::PASSES {
            return Err(Error::new(format!(
                "this is one pass more than the limit of {}",
                limits::PASSES
            )));
        }
        let inherited = self.vscode;
        let (dialect, code) = self.reader(file).detect_dialect(inherited);
        if file == self.entry {
            self.vscode = dialect.vscode;
            if dialect.is_like_glsl_viewer() && code.names_in_conditions.iter().any(glsl_viewer::is_pass_macro) {
                return self.visit_branches(dialect, &code.names_in_conditions).map(|()| None);
            }
        }
        let Draft {
            mut pass,
            directives,
            alpha,
            fault,
        } = self.draft(file, dialect, code);
        if file == self.entry && !self.options.keeps_alpha {
            self.image_alpha = alpha;
        }
        pass.role = self.role_of(&pass, &directives);
        let fault = fault.or_else(|| self.set_size(&mut pass, &directives).err());
        self.note_fault(&pass, fault);
        let output = match pass.role {
            Role::Image | Role::Buffer => Some(Input::Buffer(pass.target.clone())),
            Role::Cube => Some(Input::Cube(pass.target.clone())),
            Role::Sound | Role::Compute => None,
        };
        self.found.insert(file, output.clone());
        self.add(pass, &directives);
        Ok(output)
    }

    fn set_size(&mut self, pass: &mut Pass, directives: &Directives) -> Result<()> {
        let Some(line) = &directives.size else { return Ok(()) };
        if !matches!(pass.role, Role::Buffer | Role::Image) {
            let message = "only a pass with a `mainImage` has a size of its own";
            return Err(self.loading.files.sources.error(line[0].span, message));
        }
        pass.size = compute::size(self.loading, &pass.code, line)?;
        Ok(())
    }

    /// A pass that could not be read to its end may only seem to lack its entry point.
    fn note_fault(&mut self, pass: &Pass, fault: Option<Error>) {
        let sources = &self.loading.files.sources;
        let has_entry = || {
            if pass.role == Role::Compute {
                Ok(())
            } else {
                pass.require_entry_point(pass.role, sources)
            }
        };
        let outcome = fault.map_or_else(has_entry, Err);
        let outcome = outcome.map_err(|error| misidentified::explain(error, sources, pass.file));
        self.loading.record_error(outcome);
    }

    fn reader(&mut self, file: FileId) -> DialectReader<'_> {
        let language = self.language_of(file);
        DialectReader {
            loading: self.loading,
            file,
            language,
            include_folders: &self.options.include_folders,
        }
    }

    fn language_of(&self, file: FileId) -> Language {
        Language::from_path(Path::new(&self.loading.files.sources[file].origin.label()))
    }

    fn draft(&mut self, file: FileId, dialect: Dialect, read: Preprocessed) -> Draft {
        let label = self.loading.files.sources[file].origin.label();
        let name = Path::new(label.trim_start_matches("gallery:"))
            .file_stem()
            .unwrap_or_default();
        let pass = Pass {
            target: self.target_of(file),
            includes: read.includes,
            survey: read.record,
            version: read.version,
            needs_vscode_macro: dialect.needs_vscode_macro,
            ..Pass::new(name.to_string_lossy().into_owned(), Role::Image, read.code, vec![file])
        };
        let mut draft = Draft {
            pass,
            directives: Directives::default(),
            alpha: AlphaMode::Ignored,
            fault: None,
        };
        let directives = self.read_directives(&mut draft, &read.directives);
        draft.fault = Error::fail_if_any(read.errors)
            .and(directives)
            .and_then(|()| self.adapt(&mut draft, dialect))
            .err();
        draft
    }

    /// The same for all ways to one file, so that its buffer outlasts a reload.
    fn target_of(&self, file: FileId) -> String {
        match &self.loading.files.sources[file].origin {
            Origin::Disk(path) => disk::canonical_path(path).display().to_string(),
            other => other.label(),
        }
    }

    fn read_directives(&self, draft: &mut Draft, lines: &[Vec<Token>]) -> Result<()> {
        let given = if draft.pass.file == self.entry {
            self.given_textures()?
        } else {
            Vec::new()
        };
        draft.directives = Directives::parse(lines, given, self.loading.input_count, &self.loading.files.sources)?;
        Ok(())
    }

    fn adapt(
        &mut self,
        Draft {
            pass,
            directives,
            alpha,
            ..
        }: &mut Draft,
        dialect: Dialect,
    ) -> Result<()> {
        *alpha = dialects::adapt(self.loading, pass, directives, dialect)?;
        let LoadContext { files, parameters, .. } = self.loading;
        pass.code = parameters::declare_in_code(files, parameters, &pass.code, &directives.uniforms)?;
        directives
            .storages
            .iter()
            .try_for_each(|line| compute::declare_storage(self.loading, pass, line))
    }

    fn given_textures(&self) -> Result<Vec<Quoted>> {
        if let Some(extra) = self.options.textures.get(limits::CHANNELS) {
            let cause = format!(
                "it is one texture more than the limit of {} channels a pass",
                limits::CHANNELS
            );
            return Err(Error::file("use", extra, cause));
        }
        let sources = self.options.textures.iter().map(|path| {
            let source = if site_media::is_stock_name(path) {
                path.clone()
            } else {
                std::path::absolute(path).map_err(|cause| Error::file("read", path, cause))?
            };
            Ok(Quoted {
                text: source.to_string_lossy().into_owned(),
                place: SourceSpan::start_of(self.entry),
            })
        });
        sources.collect()
    }

    /// glslViewer compiles the entry once for each pass, with a macro that selects that pass's branch.
    fn visit_branches(&mut self, dialect: Dialect, tested: &[Token]) -> Result<()> {
        let file = self.entry;
        self.found.insert(file, None);
        let mut branches: Vec<_> = glsl_viewer::buffer_passes(tested)
            .into_iter()
            .map(|(name, to)| (Some(name), Some(to)))
            .collect();
        if tested.iter().any(|name| name.is(POSTPROCESSING)) {
            branches.extend([(None, Some(SCENE_SAMPLER.into())), (Some(POSTPROCESSING.into()), None)]);
        } else {
            branches.push((None, None));
        }
        if branches.len() > limits::PASSES {
            let message = format!("this file has more passes than the limit of {}", limits::PASSES);
            return Err(Error::new(message).with_default_location(self.loading.files.sources.file_location(file)));
        }
        for (branch, buffer) in branches {
            let code = self.reader(file).preprocess_as(dialect, branch.as_deref());
            let Draft {
                mut pass,
                directives,
                alpha,
                fault,
            } = self.draft(file, dialect, code);
            self.note_fault(&pass, fault);
            // It blends the main branch alone, be that the image or `u_scene`.
            if branch.is_none() && alpha == AlphaMode::OverBlack && !self.options.keeps_alpha {
                dialects::blend_over_black(&mut pass);
            }
            if let Some(buffer) = buffer {
                pass.size =
                    glsl_viewer::buffer_size(&self.loading.files.sources[file].text, &buffer).unwrap_or(Size::Canvas);
                (pass.role, pass.name, pass.target) = (Role::Buffer, buffer.clone(), buffer);
            }
            self.add(pass, &directives);
        }
        Ok(())
    }

    /// Adds `pass`, after the passes that its directives lead to.
    fn add(&mut self, mut pass: Pass, directives: &Directives) {
        let (file, errors) = (pass.file, self.loading.errors.len());
        pass.restarts = directives.restarts;
        for listed in &directives.passes {
            let outcome = self.add_listed(listed);
            self.loading.record_error(outcome);
        }
        for (slot, directive) in pass.channels.iter_mut().zip(&directives.channels) {
            let Some(directive) = directive else { continue };
            let location = self.loading.files.sources.locate(directive.source.place);
            let input = self
                .input(file, directive)
                .map_err(|error| error.with_default_location(location.clone()));
            let Some(input) = self.loading.record_error(input) else {
                continue;
            };
            let sampling = directive.sampling.as_applied_to(&input);
            *slot = Some(Channel {
                input,
                sampling,
                location: Some(location),
            });
        }
        if self.loading.errors.len() == errors && self.loading.input_count == 0 {
            filtering::warn_of_empty_channels(&mut self.loading.files, &pass);
        }
        if self.loading.errors.is_empty() && !directives.computes.is_empty() {
            self.add_computes(&mut pass, directives);
        }
        if pass.role == Role::Image && pass.code.defines(Role::Sound.entry_point()) {
            self.passes.push(Pass {
                name: "sound".into(),
                role: Role::Sound,
                ..pass.clone()
            });
        }
        self.passes.push(pass);
    }

    /// A line in a file that several passes include runs once, with the first of them.
    fn add_computes(&mut self, pass: &mut Pass, directives: &Directives) {
        let split = compute::split_off(self.loading, pass, &directives.computes);
        let line = |pass: &Pass| pass.dispatch.as_ref().map(|dispatch| dispatch.location.clone());
        for compute in self.loading.record_error(split).into_iter().flatten() {
            if self.computes.iter().all(|other| line(other) != line(&compute)) {
                self.computes.push(compute);
            }
        }
    }

    fn add_listed(&mut self, listed: &PassDirective) -> Result<()> {
        let file = self.visit_named(&listed.file)?.0;
        self.listed.push(file);
        if let Some(other) = &listed.into {
            let other = self.visit_named(other)?.0;
            let target = self.target_of(other);
            for pass in self.passes.iter_mut().filter(|pass| pass.file == file) {
                pass.target = target.clone();
            }
        }
        Ok(())
    }

    fn finish_image(&mut self) {
        let Some(image) = self.passes.last() else { return };
        let input = Input::Buffer(image.target.clone());
        let is_read = self
            .passes
            .iter()
            .flat_map(|pass| pass.channels.iter().flatten())
            .any(|channel| channel.input == input);
        if is_read || image.size != Size::Canvas {
            self.separate_feedback_from_image(input);
        } else if let (Some(image), AlphaMode::OverBlack) = (self.passes.last_mut(), self.image_alpha) {
            dialects::blend_over_black(image);
        }
    }

    /// The image has 8 bits, the canvas's size and no second texture. So an entry file that has another size, or is read
    /// as a channel, becomes the buffer `input`, which a pass of our own then shows.
    fn separate_feedback_from_image(&mut self, input: Input) {
        let is_sized = self.passes.last().is_some_and(|image| image.size != Size::Canvas);
        self.passes
            .iter_mut()
            .filter(|pass| pass.role == Role::Image)
            .for_each(|pass| pass.role = Role::Buffer);
        self.listed.push(self.entry);
        let code = match self.image_alpha {
            _ if is_sized => STRETCH_BUFFER,
            AlphaMode::OverBlack => SHOW_BUFFER_OVER_BLACK,
            AlphaMode::Ignored => COPY_BUFFER_WGSL,
        };
        let mut display = Pass::generated("feedback", Role::Image, code, &[], &mut self.loading.files.sources);
        display.name = "display".into();
        display.channels[0] = Some(Channel {
            input,
            sampling: Sampling::without_mipmaps(Filter::Nearest, Wrap::Repeat),
            location: None,
        });
        self.passes.push(display);
    }

    fn role_of(&self, pass: &Pass, directives: &Directives) -> Role {
        let roles: &[Role] = if pass.file == self.entry {
            &[Role::Image]
        } else {
            &[Role::Buffer, Role::Cube, Role::Sound]
        };
        // A pass with no entry point at all is reported as lacking the usual one.
        let otherwise = if pass.file == self.entry || directives.computes.is_empty() {
            roles[0]
        } else {
            Role::Compute
        };
        roles
            .iter()
            .copied()
            .find(|role| pass.code.defines(role.entry_point()))
            .unwrap_or(otherwise)
    }

    fn visit_named(&mut self, name: &Quoted) -> Result<(FileId, Option<Input>)> {
        let file = self.origin(name).and_then(|origin| self.loading.files.open(origin));
        let visited = file.and_then(|file| Ok((file, self.visit(file)?)));
        visited.map_err(|error| error.with_default_location(self.loading.files.sources.locate(name.place)))
    }

    fn origin(&mut self, name: &Quoted) -> Result<Origin> {
        self.loading.files.find(name.place.file, name.path())
    }
}
