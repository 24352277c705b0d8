//! Turns one preprocessed file into a pass, before the files that it refers to are loaded.

use std::path::Path;

use super::PassLoader;
use crate::diagnostic::{Error, Result};
use crate::formats::dialects::{self, AlphaMode, Dialect, DialectReader};
use crate::formats::directives::{Directives, Quoted};
use crate::formats::{LoadContext, compute, misidentified, parameters, site_media};
use crate::limits;
use crate::project::{Pass, Role};
use crate::syntax::Language;
use crate::syntax::lexer::Token;
use crate::syntax::preprocess::Preprocessed;
use crate::syntax::source::{FileId, SourceSpan};

/// A pass that has its code, but whose role and channels have not been determined yet.
pub(super) struct Draft {
    pub pass: Pass,
    pub directives: Directives,
    pub alpha: AlphaMode,
    /// What went wrong, if anything. The pass then has as much of the code as could be read.
    pub error: Option<Error>,
}

impl PassLoader<'_> {
    /// Returns a reader that can detect the dialect of `file` and preprocess it.
    pub(super) fn dialect_reader(&mut self, file: FileId) -> DialectReader<'_> {
        let label = self.loading.files.sources[file].origin.label();
        DialectReader {
            loading: self.loading,
            file,
            language: Language::from_path(Path::new(&label)),
            include_folders: &self.options.include_folders,
        }
    }

    /// Creates a pass from the preprocessed `file`, parses its directives, and adapts its code from `dialect`. After an
    /// error in preprocessing or in the directives, the code is not adapted.
    pub(super) fn draft(&mut self, file: FileId, dialect: Dialect, preprocessed: Preprocessed) -> Draft {
        let label = self.loading.files.sources[file].origin.label();
        let stem = Path::new(label.trim_start_matches("gallery:")).file_stem();
        let name = stem.unwrap_or_default().to_string_lossy().into_owned();
        let pass = Pass {
            target: self.target_name(file),
            includes: preprocessed.includes,
            preprocessing: preprocessed.record,
            version: preprocessed.version,
            needs_vscode_macro: dialect.needs_vscode_macro,
            ..Pass::new(name, Role::Image, preprocessed.code, vec![file])
        };
        let mut draft = Draft {
            pass,
            directives: Directives::default(),
            alpha: AlphaMode::Ignored,
            error: Error::fail_if_any(preprocessed.errors).err(),
        };

        match self.parse_directives(file, &preprocessed.directives) {
            Ok(directives) => draft.directives = directives,
            Err(error) => draft.error = draft.error.or(Some(error)),
        }
        if draft.error.is_none() {
            draft.error = self.adapt_code(&mut draft, dialect).err();
        }
        draft
    }

    /// Parses the directive `lines` of `file`. Only the entry file receives the `--texture` files.
    fn parse_directives(&self, file: FileId, lines: &[Vec<Token>]) -> Result<Directives> {
        let textures = if file == self.entry {
            self.texture_option_sources()?
        } else {
            Vec::new()
        };
        Directives::parse(lines, textures, self.loading.input_count, &self.loading.files.sources)
    }

    /// Converts the `--texture` options to channel sources, as if the entry file named them. Paths are made absolute,
    /// because an option is relative to the working directory and a directive is relative to its file.
    fn texture_option_sources(&self) -> Result<Vec<Quoted>> {
        let limit = limits::CHANNELS;
        if let Some(extra) = self.options.textures.get(limit) {
            let cause = format!("it is one texture more than the limit of {limit} channels a pass");
            return Err(Error::file("use", extra, cause));
        }
        let mut sources = Vec::new();
        for path in &self.options.textures {
            let source = if site_media::is_stock_name(path) {
                path.clone()
            } else {
                std::path::absolute(path).map_err(|cause| Error::file("read", path, cause))?
            };
            sources.push(Quoted {
                text: source.to_string_lossy().into_owned(),
                span: SourceSpan::start_of(self.entry),
            });
        }
        Ok(sources)
    }

    /// Rewrites the draft's code from `dialect` to Shadertoy's conventions, and declares its parameters and its storage
    /// buffers.
    fn adapt_code(&mut self, draft: &mut Draft, dialect: Dialect) -> Result<()> {
        let Draft { pass, directives, .. } = draft;
        draft.alpha = dialects::adapt(self.loading, pass, directives, dialect)?;

        let LoadContext { files, parameters, .. } = self.loading;
        pass.code = parameters::declare_in_code(files, parameters, &pass.code, &directives.uniforms)?;

        for line in &directives.storages {
            compute::declare_storage(self.loading, pass, line)?;
        }
        Ok(())
    }

    /// Records the `error` from reading `pass`, or else an error for a missing entry point. The entry point is not
    /// checked after another error, because it may be in the part of the file that could not be read.
    pub(super) fn record_pass_error(&mut self, pass: &Pass, error: Option<Error>) {
        let sources = &self.loading.files.sources;
        let result = match error {
            Some(error) => Err(error),
            None if pass.role == Role::Compute => Ok(()),
            None => pass.require_entry_point(pass.role, sources),
        };
        let result = result.map_err(|error| misidentified::explain(error, sources, pass.file));
        self.loading.record_error(result);
    }
}
