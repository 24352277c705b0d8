//! Imports a plain GLSL or WGSL file, and the other passes that its directives refer to.
//!
//! Start at [`load`]. It visits the entry file, and recursively each shader file that an `#iChannel` or `#iPass` line
//! names. `draft.rs` preprocesses one file, `inputs.rs` resolves the source of a channel, and `display.rs` finishes the
//! image pass.

mod display;
mod draft;
mod inputs;

use std::collections::HashMap;

pub(super) use self::display::COPY_BUFFER_WGSL;
use self::draft::Draft;
pub use self::inputs::{media_input, shape_of};
use super::LoadContext;
use crate::diagnostic::{Error, Result};
use crate::formats::dialects::glsl_viewer::{self, POSTPROCESSING, SCENE_SAMPLER};
use crate::formats::dialects::{self, AlphaMode, Dialect, VsCodeMatch};
use crate::formats::directives::{Directives, PassDirective, Quoted};
use crate::formats::{LoadOptions, compute, filtering};
use crate::project::{Channel, Input, Pass, Role, Size};
use crate::syntax::lexer::Token;
use crate::syntax::source::{FileId, Origin};
use crate::{disk, limits};

/// Loads the file `entry` and every pass that it refers to, and returns the passes in the order in which they run.
/// Errors are recorded in `loading`.
pub(super) fn load(loading: &mut LoadContext, entry: FileId, options: &LoadOptions) -> Vec<Pass> {
    let mut loader = PassLoader {
        loading,
        options,
        entry,
        outputs: HashMap::new(),
        passes: Vec::new(),
        compute_passes: Vec::new(),
        explicit_order: Vec::new(),
        vscode: VsCodeMatch::No,
        image_alpha: AlphaMode::Ignored,
    };
    let result = loader.visit(entry);
    loader.loading.record_error(result);
    loader.finish_image();
    loader.into_ordered_passes()
}

/// Walks the graph of shader files depth first, and collects a pass for each file.
struct PassLoader<'a> {
    loading: &'a mut LoadContext,
    options: &'a LoadOptions,
    entry: FileId,
    /// For each visited file, the input that reads its render target, or None if it renders no image.
    outputs: HashMap<FileId, Option<Input>>,
    /// The passes so far, each after those that it reads. A pass with [`Role::Compute`] here only marks the position of
    /// a file that has nothing but `#iCompute` lines.
    passes: Vec<Pass>,
    /// The passes that `#iCompute` lines declare.
    compute_passes: Vec<Pass>,
    /// The files whose order is given by `#iPass` lines.
    explicit_order: Vec<FileId>,
    /// Whether the entry file looks written for the VS Code extension. The other passes inherit this.
    vscode: VsCodeMatch,
    /// What the alpha of the image pass means.
    image_alpha: AlphaMode,
}

/// One of the passes that glslViewer compiles from a single file.
struct GlslViewerPass {
    /// The macro that selects the pass's `#ifdef` branch. The main branch has none.
    macro_name: Option<String>,
    /// The name of the buffer that the pass renders to. The final image has none.
    buffer: Option<String>,
}

impl PassLoader<'_> {
    /// Loads the pass in `file` and the passes that it refers to, unless it has been visited before. Returns the input
    /// through which a channel reads the pass, or None if it renders no image.
    fn visit(&mut self, file: FileId) -> Result<Option<Input>> {
        if let Some(output) = self.outputs.get(&file) {
            return Ok(output.clone());
        }
        if self.outputs.len() >= limits::PASSES {
            let message = format!("this is one pass more than the limit of {}", limits::PASSES);
            return Err(Error::new(message));
        }

        let inherited = self.vscode;
        let (dialect, preprocessed) = self.dialect_reader(file).detect_dialect(inherited);
        if file == self.entry {
            self.vscode = dialect.vscode;
            let tested_macros = &preprocessed.names_in_conditions;
            if dialect.is_like_glsl_viewer() && tested_macros.iter().any(glsl_viewer::is_pass_macro) {
                self.visit_glsl_viewer_passes(dialect, tested_macros)?;
                return Ok(None);
            }
        }

        let Draft {
            mut pass,
            directives,
            alpha,
            error,
        } = self.draft(file, dialect, preprocessed);
        if file == self.entry && !self.options.keeps_alpha {
            self.image_alpha = alpha;
        }
        pass.role = self.role_of(&pass, &directives);
        let error = error.or_else(|| self.apply_size_directive(&mut pass, &directives).err());
        self.record_pass_error(&pass, error);

        // The output is registered before the directives are followed, so that passes can read each other in a cycle.
        let output = match pass.role {
            Role::Image | Role::Buffer | Role::Cube => Some(pass.output()),
            Role::Sound | Role::Compute => None,
        };
        self.outputs.insert(file, output.clone());
        self.add_pass(pass, &directives);
        Ok(output)
    }

    /// Opens and visits the shader file that a directive names. Returns the file, and the input that reads its pass. An
    /// error without a location gets that of `name`.
    fn visit_named(&mut self, name: &Quoted) -> Result<(FileId, Option<Input>)> {
        let visited = self.resolve_path(name).and_then(|origin| {
            let file = self.loading.files.open(origin)?;
            Ok((file, self.visit(file)?))
        });
        visited.map_err(|error| error.with_default_location(self.loading.files.sources.locate(name.span)))
    }

    /// Resolves a path in a directive, relative to the file that contains the directive.
    fn resolve_path(&mut self, name: &Quoted) -> Result<Origin> {
        let origin = self.loading.files.find(name.span.file, name.path())?;
        self.loading.files.sources.add_reference(name.span, &origin);
        Ok(origin)
    }

    /// Loads an entry file in which glslViewer's macros select several passes. Like glslViewer, it preprocesses the
    /// file once for each pass, with that pass's macro defined. `tested_macros` are the names in the file's `#if`
    /// lines.
    fn visit_glsl_viewer_passes(&mut self, dialect: Dialect, tested_macros: &[Token]) -> Result<()> {
        let file = self.entry;
        self.outputs.insert(file, None);
        let viewer_passes = list_glsl_viewer_passes(tested_macros);
        if viewer_passes.len() > limits::PASSES {
            let message = format!("this file has more passes than the limit of {}", limits::PASSES);
            return Err(Error::new(message).with_default_location(self.loading.files.sources.file_location(file)));
        }

        for GlslViewerPass { macro_name, buffer } in viewer_passes {
            let preprocessed = self.dialect_reader(file).preprocess_as(dialect, macro_name.as_deref());
            let Draft {
                mut pass,
                directives,
                alpha,
                error,
            } = self.draft(file, dialect, preprocessed);
            self.record_pass_error(&pass, error);

            // glslViewer blends only the main branch, whether that renders the image or `u_scene`.
            if macro_name.is_none() && alpha == AlphaMode::OverBlack && !self.options.keeps_alpha {
                dialects::blend_over_black(&mut pass);
            }
            if let Some(buffer) = buffer {
                let text = &self.loading.files.sources[file].text;
                pass.size = glsl_viewer::buffer_size(text, &buffer).unwrap_or(Size::Canvas);
                pass.role = Role::Buffer;
                pass.name = buffer.clone();
                pass.target = buffer;
            }
            self.add_pass(pass, &directives);
        }
        Ok(())
    }

    /// Decides a pass's role. The entry file is the image, and any other file's role follows from the entry point that
    /// it defines.
    fn role_of(&self, pass: &Pass, directives: &Directives) -> Role {
        if pass.file == self.entry {
            return Role::Image;
        }
        for role in [Role::Buffer, Role::Cube, Role::Sound] {
            if pass.code.defines(role.entry_point()) {
                return role;
            }
        }
        if directives.computes.is_empty() {
            // The pass has no entry point at all, and will be reported as lacking `mainImage`.
            Role::Buffer
        } else {
            Role::Compute
        }
    }

    /// Sets the size of a pass's render target from its `#iSize` line, if it has one.
    fn apply_size_directive(&mut self, pass: &mut Pass, directives: &Directives) -> Result<()> {
        let Some(line) = &directives.size else { return Ok(()) };
        if !matches!(pass.role, Role::Buffer | Role::Image) {
            let message = "only a pass with a `mainImage` can have an #iSize";
            return Err(self.loading.files.sources.error(line[0].span, message));
        }
        pass.size = compute::parse_size(self.loading, &pass.code, line)?;
        Ok(())
    }

    /// Returns the name of the render target for the pass in `file`. Every path to the file gives the same name, so
    /// that its buffer keeps its contents across a reload.
    fn target_name(&self, file: FileId) -> String {
        match &self.loading.files.sources[file].origin {
            Origin::Disk(path) => disk::canonical_path(path).display().to_string(),
            other => other.label(),
        }
    }

    /// Binds the channels of `pass` and adds it, after the passes that its directives refer to. An image pass that also
    /// defines `mainSound` is added a second time, as the sound pass.
    fn add_pass(&mut self, mut pass: Pass, directives: &Directives) {
        let earlier_error_count = self.loading.errors.len();
        pass.restarts = directives.restarts;
        for directive in &directives.passes {
            let result = self.follow_pass_directive(directive);
            self.loading.record_error(result);
        }
        self.bind_channels(&mut pass, directives);

        // With filter inputs, the warning has to wait until those have been given their channels.
        if self.loading.errors.len() == earlier_error_count && self.loading.input_count == 0 {
            filtering::warn_of_empty_channels(&mut self.loading.files, &pass);
        }
        if self.loading.errors.is_empty() && !directives.computes.is_empty() {
            self.add_compute_passes(&mut pass, directives);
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

    /// Fills the channels of `pass` from its `#iChannel` lines. If a source cannot be resolved, the error is recorded
    /// and that channel stays empty.
    fn bind_channels(&mut self, pass: &mut Pass, directives: &Directives) {
        for (slot, directive) in pass.channels.iter_mut().zip(&directives.channels) {
            let Some(directive) = directive else { continue };
            let location = self.loading.files.sources.locate(directive.source.span);
            let input = self
                .resolve_input(pass.file, directive)
                .map_err(|error| error.with_default_location(location.clone()));
            if let Some(input) = self.loading.record_error(input) {
                *slot = Some(Channel {
                    sampling: directive.sampling.as_applied_to(&input),
                    input,
                    location: Some(location),
                });
            }
        }
    }

    /// Splits a compute pass off `pass` for each of its `#iCompute` lines. A line in a file that several passes include
    /// is added only once, with the first of those passes.
    fn add_compute_passes(&mut self, pass: &mut Pass, directives: &Directives) {
        let result = compute::split_compute_passes(self.loading, pass, &directives.computes);
        let directive_location = |pass: &Pass| pass.dispatch.as_ref().map(|dispatch| dispatch.location.clone());
        for compute_pass in self.loading.record_error(result).unwrap_or_default() {
            let location = directive_location(&compute_pass);
            if self
                .compute_passes
                .iter()
                .all(|known| directive_location(known) != location)
            {
                self.compute_passes.push(compute_pass);
            }
        }
    }

    /// Loads the pass that an `#iPass` line names, and records its position in the order. With `into`, the pass renders
    /// to the target of the other file.
    fn follow_pass_directive(&mut self, directive: &PassDirective) -> Result<()> {
        let (file, _) = self.visit_named(&directive.file)?;
        self.explicit_order.push(file);
        if let Some(into) = &directive.into {
            let (target_file, _) = self.visit_named(into)?;
            let target = self.target_name(target_file);
            for pass in self.passes.iter_mut().filter(|pass| pass.file == file) {
                pass.target = target.clone();
            }
        }
        Ok(())
    }

    /// Returns all passes in the order in which they run.
    ///
    /// Passes are sorted by role. Within a role, those that no `#iPass` line names come first, each after the passes
    /// that it reads, and the rest follow in the order of those lines. A file's compute passes run just before its own
    /// pass.
    fn into_ordered_passes(mut self) -> Vec<Pass> {
        self.passes.sort_by_key(|pass| {
            let explicit_position = self.explicit_order.iter().position(|&file| file == pass.file);
            (pass.role.draw_order(), explicit_position)
        });
        let mut ordered = Vec::new();
        for pass in self.passes {
            if pass.role != Role::Sound {
                ordered.extend(self.compute_passes.extract_if(.., |compute| compute.file == pass.file));
            }
            if pass.role != Role::Compute {
                ordered.push(pass);
            }
        }
        ordered
    }
}

/// Lists the passes of a glslViewer file from the macros that its `#if` lines test: the buffers, the main branch, and
/// any post-processing branch. With post-processing, the main branch renders to the buffer `u_scene`.
fn list_glsl_viewer_passes(tested_macros: &[Token]) -> Vec<GlslViewerPass> {
    let mut passes = Vec::new();
    for (macro_name, buffer) in glsl_viewer::buffer_passes(tested_macros) {
        passes.push(GlslViewerPass {
            macro_name: Some(macro_name),
            buffer: Some(buffer),
        });
    }
    let has_postprocessing = tested_macros.iter().any(|name| name.is(POSTPROCESSING));
    passes.push(GlslViewerPass {
        macro_name: None,
        buffer: has_postprocessing.then(|| SCENE_SAMPLER.into()),
    });
    if has_postprocessing {
        passes.push(GlslViewerPass {
            macro_name: Some(POSTPROCESSING.into()),
            buffer: None,
        });
    }
    passes
}
