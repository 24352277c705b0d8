//! Finds a project's errors without a GPU.

use super::passes::{self, collect_all_errors};
use super::{SceneOptions, images, streams};
use crate::compile::planning::{self, PlanMedia};
use crate::compile::{self, Backend};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::LoadResult;
use crate::project::{Input, Project};

impl LoadResult {
    /// Returns the errors of loading the project or, if there are none, the errors of `check` and then the warnings.
    /// Undefined behaviour is looked for only if there is no error at all.
    pub(crate) fn diagnostics(&self, check: impl FnOnce(&Project) -> Result<()>) -> Vec<Diagnostic> {
        let mut diagnostics = match Error::fail_if_any(self.errors.clone()).and_then(|()| check(&self.project)) {
            Ok(()) => compile::undefined_behavior_warnings(&self.project),
            Err(error) => error.diagnostics().to_vec(),
        };
        if self.errors.is_empty() {
            diagnostics.extend_from_slice(&self.project.warnings);
        }
        diagnostics
    }
}

impl Project {
    /// Compiles every pass, and opens no media.
    pub(crate) fn check_code(&self) -> Result<()> {
        let settings = SceneOptions::default().for_compiler(None);
        let compile = |pass| {
            compile::run_on_compiler_thread(pass, &self.sources, || {
                Ok(compile::compile(pass, &self.sources, &settings)?.interface)
            })
        };
        self.check_plan(&collect_all_errors(self.passes.iter().map(compile))?)
    }

    /// Finds the errors that only show when the passes are put together.
    fn check_plan(&self, interfaces: &[compile::PassInterface]) -> Result<()> {
        planning::build_plan(
            self,
            &PlanMedia::from_project(self),
            &interfaces.iter().collect::<Vec<_>>(),
            &[],
            1,
        )
        .map(drop)
    }

    /// Compiles every pass and opens every media file, with no GPU.
    pub fn check(&self) -> Result<()> {
        self.check_for(&SceneOptions::default(), &[])
    }

    /// Like [`Self::check`], but also translates each pass for `backends`.
    pub(crate) fn check_for(&self, options: &SceneOptions, backends: &[Backend]) -> Result<()> {
        let settings = options.for_compiler(None);
        let for_dx12 = compile::Options {
            for_dx12: true,
            has_quad_operations: false,
            ..settings.clone()
        };
        let others: Vec<_> = backends
            .iter()
            .copied()
            .filter(|&backend| backend != Backend::Dx12)
            .collect();
        let passes = self.passes.iter().enumerate().map(|(index, pass)| {
            compile::run_on_compiler_thread(pass, &self.sources, || {
                let check = |settings, backends: &[Backend], dumped: &[Backend]| {
                    let compiled = compile::compile(pass, &self.sources, settings)?;
                    if let Some(folder) = &options.dump_folder {
                        passes::dump(folder, index, self, &compiled, dumped)?;
                    }
                    compiled.translate(backends, &self.sources).map(|_| compiled.interface)
                };
                let interface = check(&settings, &others, &Backend::ALL)?;
                if backends.contains(&Backend::Dx12) {
                    check(&for_dx12, &[Backend::Dx12], &[Backend::Dx12])?;
                }
                Ok(interface)
            })
        });
        let passes = collect_all_errors(passes).and_then(|interfaces| self.check_plan(&interfaces));
        let media = self.channels().map(|channel| match &channel.input {
            Input::Image(image) if !image.media.files.is_empty() => images::load(image)
                .map(drop)
                .map_err(|error| error.with_default_location(channel.location.clone())),
            _ => streams::check(channel),
        });
        collect_all_errors([passes].into_iter().chain(media)).map(drop)
    }
}
