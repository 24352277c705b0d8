//! Works out which viewer a file was written for, and preprocesses it with that viewer's macros.
//!
//! Each needs the other. So the file is first read as the site would read it, and again if it is another viewer's.

use std::path::PathBuf;

use super::{glsl_canvas, glsl_viewer, sandbox, vscode, webgl1};
use crate::formats::LoadContext;
use crate::syntax::Code;
use crate::syntax::preprocess::{PreprocessOptions, Preprocessed, preprocess};
use crate::syntax::source::{FileId, SourceSpan};
use crate::syntax::{GlslProfile, Language};

/// Whose uniforms a GLSL file declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Host {
    /// Nobody's. With a `main()` it is for desktop OpenGL or the VS Code extension, and otherwise for the site.
    #[default]
    None,
    /// Also The Book of Shaders.
    GlslViewer,
    GlslCanvas,
    Sandbox,
    /// Its viewer declares them for it.
    Prelude,
}

/// How plainly a file was written for the VS Code extension.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum VsCodeMatch {
    #[default]
    No,
    /// It has `#iChannel` or `#iUniform`, which are halfshade's own directives too. It gets what the extension adds to
    /// the site, and nothing in which the two differ.
    Possible,
    Certain,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    pub host: Host,
    pub vscode: VsCodeMatch,
    /// The entry point is `main()`.
    pub has_main: bool,
    pub is_webgl1: bool,
    /// Its code would be another without the extension's macro.
    pub needs_vscode_macro: bool,
    /// Where `#StrictCompatibility` asks for a call of a `mainImage` that is a macro.
    calls_macro: Option<SourceSpan>,
}

/// One file that is to become a pass.
pub(in crate::formats) struct DialectReader<'a> {
    pub loading: &'a mut LoadContext,
    pub file: FileId,
    pub language: Language,
    pub include_folders: &'a [PathBuf],
}

impl DialectReader<'_> {
    /// `inherited` comes from the shader that the file is a further pass of.
    pub fn detect_dialect(&mut self, inherited: VsCodeMatch) -> (Dialect, Preprocessed) {
        let parameters = self.loading.parameters.found.clone();
        let mut first = self.preprocess(&[], None);
        if self.language == Language::Wgsl {
            return (Dialect::default(), first);
        } else if !is_usable(&first) {
            first = self.try_other_macros().unwrap_or(first);
        }
        let guess = Dialect::of(&first, inherited);
        let tests_vscode_macro =
            guess.vscode != VsCodeMatch::No && first.names_in_conditions.iter().any(|name| name.is(vscode::MACRO));
        if !(guess.has_main || guess.host != Host::None || tests_vscode_macro) {
            return (guess, first);
        }
        // The first reading may have found parameters in branches that are now dead.
        self.loading.parameters.found = parameters;
        let second = self.preprocess_as(guess, None);
        let is_the_same = first
            .code
            .iter()
            .map(|token| &token.text)
            .eq(second.code.iter().map(|token| &token.text));
        let found = Dialect::of(&second, inherited);
        (
            Dialect {
                needs_vscode_macro: tests_vscode_macro && !is_the_same,
                ..found
            },
            second,
        )
    }

    /// `branch` is the macro that selects one of glslViewer's passes.
    pub fn preprocess_as(&mut self, dialect: Dialect, branch: Option<&str>) -> Preprocessed {
        let branch = branch.map(|name| format!("{name} 1"));
        let mut definitions: Vec<&str> = branch.as_deref().into_iter().collect();
        if dialect.is_like_glsl_viewer() {
            definitions.extend(glsl_viewer::MACROS);
        }
        if dialect.is_webgl1 {
            definitions.extend(webgl1::MACROS);
        }
        if dialect.vscode != VsCodeMatch::No {
            definitions.push(vscode::MACRO_DEFINITION);
        }
        self.preprocess(&definitions, dialect.calls_macro.map(|place| (vscode::MAIN, place)))
    }

    /// A file may be an `#error`, or have no entry point, until its viewer's macro is defined.
    fn try_other_macros(&mut self) -> Option<Preprocessed> {
        [
            &glsl_viewer::MACROS[..],
            &[vscode::MACRO_DEFINITION],
            &[webgl1::DERIVATIVES],
        ]
        .into_iter()
        .find_map(|definitions| {
            let mut names = definitions.iter().filter_map(|definition| definition.split(' ').next());
            let is_mentioned = names.any(|name| {
                self.loading
                    .files
                    .sources
                    .iter()
                    .any(|(_, source)| source.text.contains(name))
            });
            is_mentioned
                .then(|| self.preprocess(definitions, None))
                .filter(is_usable)
        })
    }

    fn preprocess(&mut self, definitions: &[&str], epilogue: Option<(&str, SourceSpan)>) -> Preprocessed {
        let setup = PreprocessOptions {
            include_folders: self.include_folders,
            definitions,
            epilogue,
            compute_toys: None,
        };
        preprocess(
            &mut self.loading.files,
            &mut self.loading.parameters,
            &[self.file],
            self.language,
            &setup,
        )
    }
}

impl Dialect {
    pub(super) fn after_prelude() -> Self {
        Self {
            host: Host::Prelude,
            has_main: true,
            ..Self::default()
        }
    }
    fn of(read: &Preprocessed, inherited: VsCodeMatch) -> Self {
        let defines = |name| read.code.defines(name);
        let strict = read
            .directives
            .iter()
            .map(|line| &line[0])
            .find(|name| name.is("StrictCompatibility"));
        let calls_macro = strict
            .filter(|_| read.macros.contains("mainImage"))
            .map(|directive| directive.span);
        let has_main = calls_macro.is_some() || defines("main") && !(strict.is_some() && defines("mainImage"));
        let host = host(read, has_main);
        let inherited = if host == Host::None { inherited } else { VsCodeMatch::No };
        let mut vscode = read
            .directives
            .iter()
            .map(|line| vscode::shown_by(line))
            .fold(inherited, Ord::max);
        if has_main && host == Host::None && read.names_in_conditions.iter().any(|name| name.is(vscode::MACRO)) {
            vscode = VsCodeMatch::Certain;
        }
        let is_webgl1 = has_main && vscode == VsCodeMatch::No && read.version_number.is_none_or(|number| number == 100);
        // The extension sets `time`, `resolution` and `mouse` too, and a later GLSL never ran in the Sandbox.
        let host = if host == Host::Sandbox && !is_webgl1 {
            Host::None
        } else {
            host
        };
        Self {
            host,
            vscode,
            has_main,
            is_webgl1,
            needs_vscode_macro: false,
            calls_macro,
        }
    }

    /// It has uniforms that start with `u_`, and passes that are branches of one file.
    pub fn is_like_glsl_viewer(self) -> bool {
        matches!(self.host, Host::GlslViewer | Host::GlslCanvas)
    }
}

fn is_usable(read: &Preprocessed) -> bool {
    read.errors.is_empty()
        && ["mainImage", "main", "mainCubemap", "mainSound"]
            .iter()
            .any(|name| read.code.defines(name))
}

fn host(read: &Preprocessed, has_main: bool) -> Host {
    let inputs = input_names(&read.code);
    let declares = |is_theirs: fn(&str) -> bool| inputs.iter().any(|name| is_theirs(name));
    if !has_main {
        // A shader for the site may have uniforms of its own, so only the best known names count.
        return if declares(glsl_viewer::is_hallmark) {
            Host::GlslViewer
        } else {
            Host::None
        };
    }
    if declares(glsl_canvas::is_hallmark) && read.version != Some(GlslProfile::Desktop) {
        Host::GlslCanvas
    } else if declares(|name| glsl_viewer::is_hallmark(name) || glsl_viewer::supply(name).is_some())
        || read.names_in_conditions.iter().any(glsl_viewer::is_its_macro)
    {
        Host::GlslViewer
    } else if declares(sandbox::is_hallmark) {
        Host::Sandbox
    } else if declares(|name| name.starts_with("u_")) {
        Host::GlslViewer
    } else {
        Host::None
    }
}

/// The names of the uniforms and the varyings.
fn input_names(code: &Code) -> Vec<&str> {
    let inputs = code
        .tree()
        .globals
        .iter()
        .filter(|global| global.has_qualifier(code, "uniform") || global.has_qualifier(code, "varying"));
    inputs
        .flat_map(|input| &input.variables)
        .map(|variable| code.text(variable.name))
        .collect()
}
