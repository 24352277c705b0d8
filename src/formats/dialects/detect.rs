//! Detects which viewer a file was written for, and preprocesses the file with that viewer's macros.
//!
//! Detection needs preprocessed code, and preprocessing needs the viewer's macros. So the file is first preprocessed as
//! Shadertoy would do it, and then a second time if it turns out to be for another viewer.

use std::path::PathBuf;

use super::dialect::{Dialect, Host, VsCodeMatch};
use super::{glsl_canvas, glsl_viewer, sandbox, vscode, webgl1};
use crate::formats::LoadContext;
use crate::syntax::preprocess::{PreprocessOptions, Preprocessed, preprocess};
use crate::syntax::source::{FileId, SourceSpan};
use crate::syntax::{Code, GlslProfile, Language};

/// Preprocesses one shader file according to its dialect.
pub(in crate::formats) struct DialectReader<'a> {
    pub loading: &'a mut LoadContext,
    pub file: FileId,
    pub language: Language,
    pub include_folders: &'a [PathBuf],
}

impl DialectReader<'_> {
    /// Returns the file's dialect, and its code as preprocessed with that dialect's macros.
    ///
    /// If the file is an additional pass of a shader, `inherited` says whether that shader's main file is for the VS
    /// Code extension.
    pub fn detect_dialect(&mut self, inherited: VsCodeMatch) -> (Dialect, Preprocessed) {
        let earlier_parameters = self.loading.parameters.found.clone();
        let mut first = self.preprocess(&[], None);
        if self.language == Language::Wgsl {
            return (Dialect::default(), first);
        }
        if !is_usable(&first) {
            first = self.retry_with_viewer_macros().unwrap_or(first);
        }

        let guess = classify(&first, inherited);
        let depends_on_vscode_macro = guess.vscode != VsCodeMatch::No && tests_vscode_macro(&first);
        let needs_viewer_macros = guess.has_main || guess.host != Host::None || depends_on_vscode_macro;
        if !needs_viewer_macros {
            return (guess, first);
        }

        // The first run may have found parameters in branches that the viewer's macros now disable.
        self.loading.parameters.found = earlier_parameters;
        let second = self.preprocess_as(guess, None);
        let mut dialect = classify(&second, inherited);
        dialect.needs_vscode_macro = depends_on_vscode_macro && !have_same_tokens(&first.code, &second.code);
        (dialect, second)
    }

    /// Preprocesses the file with the macros of `dialect`. `pass_macro` is an additional macro, such as `BUFFER_0`,
    /// that selects one pass of a glslViewer shader.
    pub fn preprocess_as(&mut self, dialect: Dialect, pass_macro: Option<&str>) -> Preprocessed {
        let pass_definition = pass_macro.map(|name| format!("{name} 1"));
        let mut definitions = Vec::new();
        if let Some(definition) = &pass_definition {
            definitions.push(definition.as_str());
        }
        if dialect.is_like_glsl_viewer() {
            definitions.extend(glsl_viewer::MACRO_DEFINITIONS);
        }
        if dialect.is_webgl1 {
            definitions.extend(webgl1::MACRO_DEFINITIONS);
        }
        if dialect.vscode != VsCodeMatch::No {
            definitions.push(vscode::MACRO_DEFINITION);
        }
        let epilogue = dialect.macro_entry_point.map(|span| (vscode::MAIN_FUNCTION, span));
        self.preprocess(&definitions, epilogue)
    }

    /// Preprocesses the file with each viewer's macros in turn, and returns the first usable result.
    ///
    /// Some files hit an `#error`, or have no entry point, unless their viewer's macros are defined. A viewer is tried
    /// only if the name of one of its macros appears in a source file.
    fn retry_with_viewer_macros(&mut self) -> Option<Preprocessed> {
        let candidates: [&[&str]; 3] = [
            &glsl_viewer::MACRO_DEFINITIONS,
            &[vscode::MACRO_DEFINITION],
            &[webgl1::DERIVATIVES_DEFINITION],
        ];
        for definitions in candidates {
            let mut names = definitions.iter().filter_map(|definition| definition.split(' ').next());
            if !names.any(|name| self.any_source_contains(name)) {
                continue;
            }
            let preprocessed = self.preprocess(definitions, None);
            if is_usable(&preprocessed) {
                return Some(preprocessed);
            }
        }
        None
    }

    fn any_source_contains(&self, text: &str) -> bool {
        let sources = &self.loading.files.sources;
        sources.iter().any(|(_, source)| source.text.contains(text))
    }

    /// Preprocesses the file with the macro `definitions` before it, and the code `epilogue` after it.
    fn preprocess(&mut self, definitions: &[&str], epilogue: Option<(&str, SourceSpan)>) -> Preprocessed {
        let options = PreprocessOptions {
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
            &options,
        )
    }
}

/// Determines the dialect of a preprocessed GLSL file from its entry point, uniforms, directives and `#version`.
///
/// `inherited` says whether the main file of the same shader is for the VS Code extension.
fn classify(file: &Preprocessed, inherited: VsCodeMatch) -> Dialect {
    // `#StrictCompatibility` makes `mainImage` the entry point even if there is a `main()`, and lets it be a macro.
    let strict_directive = file.directives.iter().find(|line| line[0].is("StrictCompatibility"));
    let macro_entry_point = match strict_directive {
        Some(line) if file.macros.contains("mainImage") => Some(line[0].span),
        _ => None,
    };
    let prefers_main_image = strict_directive.is_some() && file.code.defines("mainImage");
    let has_main = macro_entry_point.is_some() || (file.code.defines("main") && !prefers_main_image);
    let mut host = detect_host(file, has_main);

    let mut vscode = if host == Host::None { inherited } else { VsCodeMatch::No };
    for line in &file.directives {
        vscode = vscode.max(vscode::match_directive(line));
    }
    if has_main && host == Host::None && tests_vscode_macro(file) {
        vscode = VsCodeMatch::Certain;
    }

    let is_webgl1 = has_main && vscode == VsCodeMatch::No && file.version_number.is_none_or(|number| number == 100);
    // The VS Code extension also sets `time`, `resolution` and `mouse`, and GLSL Sandbox only ever ran WebGL 1.
    if host == Host::Sandbox && !is_webgl1 {
        host = Host::None;
    }
    Dialect {
        host,
        vscode,
        has_main,
        is_webgl1,
        needs_vscode_macro: false,
        macro_entry_point,
    }
}

/// Whether a preprocessor condition in the file tests the VS Code extension's `SHADER_TOY` macro.
fn tests_vscode_macro(file: &Preprocessed) -> bool {
    file.names_in_conditions.iter().any(|name| name.is(vscode::MACRO))
}

/// Whether two pieces of code have the same token texts, regardless of their source locations.
fn have_same_tokens(first: &Code, second: &Code) -> bool {
    let first_texts = first.iter().map(|token| &token.text);
    first_texts.eq(second.iter().map(|token| &token.text))
}

/// Whether a file was preprocessed without errors and defines an entry point.
fn is_usable(file: &Preprocessed) -> bool {
    let entry_points = ["mainImage", "main", "mainCubemap", "mainSound"];
    file.errors.is_empty() && entry_points.iter().any(|name| file.code.defines(name))
}

/// Returns the viewer that a GLSL file was written for, judged by the names of its uniforms and varyings and by the
/// macros that it tests.
fn detect_host(file: &Preprocessed, has_main: bool) -> Host {
    let names = uniform_and_varying_names(&file.code);
    let declares_any = |matches: fn(&str) -> bool| names.iter().any(|name| matches(name));
    if !has_main {
        // A Shadertoy shader may have uniforms of its own, so only glslViewer's best-known names count here.
        return if declares_any(glsl_viewer::is_distinctive_name) {
            Host::GlslViewer
        } else {
            Host::None
        };
    }

    if declares_any(glsl_canvas::is_distinctive_name) && file.version != Some(GlslProfile::Desktop) {
        Host::GlslCanvas
    } else if declares_any(glsl_viewer::is_distinctive_name)
        || declares_any(|name| glsl_viewer::uniform_value(name).is_some())
        || file.names_in_conditions.iter().any(glsl_viewer::is_builtin_macro)
    {
        Host::GlslViewer
    } else if declares_any(sandbox::is_distinctive_name) {
        Host::Sandbox
    } else if declares_any(|name| name.starts_with("u_")) {
        Host::GlslViewer
    } else {
        Host::None
    }
}

fn uniform_and_varying_names(code: &Code) -> Vec<&str> {
    let globals = code.tree().globals.iter();
    globals
        .filter(|global| global.has_qualifier(code, "uniform") || global.has_qualifier(code, "varying"))
        .flat_map(|global| &global.variables)
        .map(|variable| code.text(variable.name))
        .collect()
}
