//! Produces a pass's source with its includes inlined. Comments keep their bytes, whatever their encoding.

use super::edit::{Edit, apply_edits, is_halfshade_directive, lines};
use super::{includes, paths, wgsl_directives};
use crate::diagnostic::Result;
use crate::formats::credit::LIBRARY_LICENCE;
use crate::formats::dialects::vscode;
use crate::formats::parameters::write_back::edits_to_constants;
use crate::project::{Pass, Project};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::{FileId, SourceSpan};

/// The uniforms that other programs lack, each with the expression that replaces it there.
const UNIFORM_SUBSTITUTES: [(&str, &str); 2] = [(vscode::VIEW_MATRIX, "mat4(1)"), ("iBeat", "(2.0 * iTime)")];

/// The program that will compile a bundle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consumer {
    Halfshade,
    /// A program that knows none of halfshade's directives, and has no preprocessor for WGSL.
    Other,
}

/// Builds the bundled source of one pass.
pub struct SourceInliner<'a> {
    project: &'a Project,
    pass: &'a Pass,
    /// The spans to remove as unused.
    unused: &'a [SourceSpan],
    consumer: Consumer,
    /// A file to leave out, because it goes into Shadertoy's Common tab.
    common_file: Option<FileId>,
    /// Whether the built-in library's licence has been written.
    has_library_license: bool,
    /// The user's files whose text has been written, each after the files that it includes.
    written_files: Vec<FileId>,
}

impl<'a> SourceInliner<'a> {
    /// Creates an inliner that writes `pass` as one text for the program `consumer`, and leaves the `unused` spans out.
    pub fn new(project: &'a Project, pass: &'a Pass, unused: &'a [SourceSpan], consumer: Consumer) -> Self {
        Self {
            project,
            pass,
            unused,
            consumer,
            common_file: None,
            has_library_license: false,
            written_files: Vec::new(),
        }
    }

    /// Leaves `common_file` out of the output, because Shadertoy's Common tab will contain it.
    pub fn excluding(self, common_file: Option<FileId>) -> Self {
        Self { common_file, ..self }
    }

    /// Returns the bundled source of the whole pass.
    pub fn inline_pass(&mut self) -> Result<Vec<u8>> {
        let mut output = Vec::new();
        for &file in &self.pass.roots {
            output.extend(self.inline_file(file)?);
        }
        Ok(output)
    }

    /// Returns the user's files that contribute text to the bundled pass, starting with the pass's own file.
    pub fn contributing_files(mut self) -> Result<Vec<FileId>> {
        self.inline_pass()?;
        self.written_files.reverse();
        Ok(self.written_files)
    }

    /// Returns the bundled text of `file`: its unused code is removed, and each `#include` is replaced recursively. The
    /// result is empty for an included file of which nothing useful remains.
    pub fn inline_file(&mut self, file: FileId) -> Result<Vec<u8>> {
        if Some(file) == self.common_file {
            return Ok(Vec::new());
        }
        let pass = self.pass;
        let sources = &self.project.sources;
        let is_library = sources.is_library(file);
        let mut edits = self.collect_edits(file)?;

        let mut output = Vec::new();
        if pass.needs_vscode_macro && file == pass.file {
            output.extend(format!("#define {}\n", vscode::MACRO_DEFINITION).bytes());
        }
        for include in pass.includes.iter().filter(|include| include.line.file == file) {
            let included_text = match include.file {
                Some(included) => self.inline_file(included)?,
                None => Vec::new(),
            };
            if is_library {
                // A library module's includes go before it, so that its opening comment stays with its own functions.
                output.extend(included_text);
                edits.push(Edit::remove(include.line));
            } else {
                edits.push(Edit::replace(include.line, included_text));
            }
        }

        let edited = apply_edits(sources, file, edits);
        if is_library {
            output.extend(
                self.format_library_module(&String::from_utf8_lossy(&edited), file)
                    .bytes(),
            );
        } else if pass.roots.contains(&file) || !includes::contributes_nothing(sources, pass, file, &edited) {
            self.written_files.push(file);
            output.extend(edited.trim_ascii_end());
            output.push(b'\n');
        }
        Ok(output)
    }

    /// Tidies `text`, which is what remains of a module of the built-in library, by merging runs of blank lines. The
    /// first module in a bundle is preceded by the library's licence. Returns an empty string if only comments remain.
    fn format_library_module(&mut self, text: &str, file: FileId) -> String {
        if tokenize(text, self.pass.language(), file).is_empty() {
            return String::new();
        }
        let mut section = String::new();
        if !self.has_library_license {
            section = format!("// {LIBRARY_LICENCE}\n\n");
            self.has_library_license = true;
        }
        let mut lines: Vec<&str> = text.trim().lines().collect();
        lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
        section + &lines.join("\n") + "\n\n"
    }

    /// Returns all edits to `file` except those for its `#include` lines. They remove unused code, write the
    /// parameters' current values, hide absolute paths, and remove what the consumer would not understand.
    fn collect_edits(&self, file: FileId) -> Result<Vec<Edit>> {
        let pass = self.pass;
        let sources = &self.project.sources;
        let text = &sources[file].text;
        let tokens = tokenize(text, pass.language(), file);

        let mut edits: Vec<Edit> = self.unused.iter().copied().map(Edit::remove).collect();
        for (span, value) in edits_to_constants(&self.project.parameters, pass.language())? {
            edits.push(Edit::replace(span, value));
        }
        edits.extend(includes::discarded_arguments(sources, pass, file));
        edits.extend(paths::relative_paths(&tokens, &sources[pass.file].origin));
        if self.consumer == Consumer::Other {
            edits.extend(remove_halfshade_extensions(pass, &tokens, text));
        }
        edits.retain(|edit| edit.span.file == file);
        Ok(edits)
    }
}

/// Returns the edits that let another program compile a file of `pass`, which has these `tokens` and this `text`. They
/// remove halfshade's directives, replace its extra uniforms, and in WGSL resolve the preprocessor's directives. Some
/// of the edits may belong to other files of the pass.
fn remove_halfshade_extensions(pass: &Pass, tokens: &[Token], text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for line in lines(tokens).filter(|line| is_halfshade_directive(line)) {
        edits.push(Edit::remove_line(line, text));
    }
    for (uniform, substitute) in UNIFORM_SUBSTITUTES {
        for position in pass.original_code.free_names() {
            let name = &pass.original_code[position];
            if name.is(uniform) {
                edits.push(Edit::replace(name.span, substitute));
            }
        }
    }
    if pass.language() == Language::Wgsl {
        edits.extend(pass.preprocessing.inactive_branches.iter().copied().map(Edit::remove));
        for line in lines(tokens) {
            edits.extend(wgsl_directives::edits_for_line(line, text));
        }
    }
    edits
}
