//! A pass's text with its includes in place. Comments keep their bytes, whatever their encoding.

use super::{includes, paths};
use crate::diagnostic::Result;
use crate::formats::credit::LIBRARY_LICENCE;
use crate::formats::dialects::vscode;
use crate::formats::parameters::write_back::edits_to_constants;
use crate::project::{Pass, Project};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::preprocess::is_declaration_directive;
use crate::syntax::source::{FileId, SourceSpan};

/// Who will read the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Halfshade,
    /// It knows none of our directives, and in WGSL none at all.
    Other,
}

/// A part of a file, and the bytes that replace it.
pub type Edit = (SourceSpan, Vec<u8>);

pub struct Text<'a> {
    project: &'a Project,
    pass: &'a Pass,
    unused: &'a [SourceSpan],
    reader: Reader,
    /// A file that is in another tab.
    leave_out: Option<FileId>,
    has_licence: bool,
    /// The user's files whose text has been written, each after those that it includes.
    written: Vec<FileId>,
}

impl<'a> Text<'a> {
    pub fn new(project: &'a Project, pass: &'a Pass, unused: &'a [SourceSpan], reader: Reader) -> Self {
        Self {
            project,
            pass,
            unused,
            reader,
            leave_out: None,
            has_licence: false,
            written: Vec::new(),
        }
    }

    pub fn without(self, leave_out: Option<FileId>) -> Self {
        Self { leave_out, ..self }
    }

    pub fn of_roots(mut self) -> Result<Vec<u8>> {
        let texts = self
            .pass
            .roots
            .iter()
            .map(|&file| self.of_file(file))
            .collect::<Result<Vec<_>>>()?;
        Ok(texts.concat())
    }

    /// Returns the user's files that the text is made of, the pass's own first.
    pub fn written_files(mut self) -> Result<Vec<FileId>> {
        for &file in &self.pass.roots {
            self.of_file(file)?;
        }
        self.written.reverse();
        Ok(self.written)
    }

    pub fn of_file(&mut self, file: FileId) -> Result<Vec<u8>> {
        let Self { project, pass, .. } = *self;
        if Some(file) == self.leave_out {
            return Ok(Vec::new());
        }
        let (mut edits, mut text) = (self.edits_in(file)?, Vec::new());
        if pass.needs_vscode_macro && file == pass.file {
            text.extend(format!("#define {}\n", vscode::MACRO_DEFINITION).bytes());
        }
        let is_library = project.sources.is_library(file);
        for include in pass.includes.iter().filter(|include| include.line.file == file) {
            let included = include
                .file
                .map(|included| self.of_file(included))
                .transpose()?
                .unwrap_or_default();
            if is_library {
                // So a module's first comment stays with its own functions.
                text.extend(included);
                edits.push((include.line, Vec::new()));
            } else {
                edits.push((include.line, included));
            }
        }
        let own = self.edited(file, edits);
        if is_library {
            text.extend(self.library_section(&String::from_utf8_lossy(&own), file).bytes());
        } else if pass.roots.contains(&file) || !includes::contributes_nothing(&project.sources, pass, file, &own) {
            self.written.push(file);
            text.extend([own.trim_ascii_end(), b"\n"].concat());
        }
        Ok(text)
    }

    /// Nothing, if only comments are left of the module.
    fn library_section(&mut self, text: &str, file: FileId) -> String {
        if tokenize(text, self.pass.language(), file).is_empty() {
            return String::new();
        }
        let mut section = if self.has_licence {
            String::new()
        } else {
            format!("// {LIBRARY_LICENCE}\n\n")
        };
        self.has_licence = true;
        let mut lines: Vec<_> = text.trim().lines().collect();
        lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
        section += &lines.join("\n");
        section + "\n\n"
    }

    /// All but those for includes.
    fn edits_in(&self, file: FileId) -> Result<Vec<Edit>> {
        let Self { project, pass, .. } = *self;
        let text = &project.sources[file].text;
        let mut edits: Vec<Edit> = self.unused.iter().map(|&place| (place, Vec::new())).collect();
        let values = edits_to_constants(&project.parameters, pass.language())?;
        edits.extend(values.into_iter().map(|(place, new)| (place, new.into())));
        edits.extend(includes::discarded_arguments(&project.sources, pass, file));
        let tokens = tokenize(text, pass.language(), file);
        edits.extend(paths::relative_paths(&tokens, &project.sources[pass.file].origin));
        if self.reader == Reader::Other {
            edits.extend(
                lines(&tokens)
                    .filter(|line| is_ours(line))
                    .map(|line| removal(line, text)),
            );
            for (ours, plain) in [(vscode::VIEW_MATRIX, "mat4(1)"), ("iBeat", "(2.0 * iTime)")] {
                let uses = pass
                    .original_code
                    .free_names()
                    .map(|at| &pass.original_code[at])
                    .filter(|name| name.is(ours));
                edits.extend(uses.map(|name| (name.span, plain.into())));
            }
            if pass.language() == Language::Wgsl {
                edits.extend(pass.survey.inactive_branches.iter().map(|&place| (place, Vec::new())));
                edits.extend(lines(&tokens).flat_map(|line| without_preprocessor(line, text)));
            }
        }
        edits.retain(|(place, _)| place.file == file);
        Ok(edits)
    }

    /// Of edits that overlap, the first counts: a live `#iUniform` line becomes a constant, and is not also removed.
    fn edited(&self, file: FileId, mut edits: Vec<Edit>) -> Vec<u8> {
        let sources = &self.project.sources;
        edits.sort_by_key(|(place, _)| place.start);
        let (mut text, mut copied, mut is_removing) = (Vec::new(), 0, false);
        for (place, new) in edits {
            if place.start >= copied {
                text.extend(sources.original_bytes(SourceSpan {
                    file,
                    start: copied,
                    end: place.start,
                }));
                (copied, is_removing) = (place.end, new.is_empty());
                text.extend(new);
            } else if is_removing && new.is_empty() {
                copied = copied.max(place.end);
            }
        }
        text.extend(sources.original_bytes(SourceSpan {
            file,
            start: copied,
            end: sources[file].text.len() as u32,
        }));
        text
    }
}

pub fn lines(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.chunk_by(|_, next| !next.starts_line)
}

/// The name of the directive that a line is.
pub fn directive(line: &[Token]) -> Option<&str> {
    if let [hash, name, ..] = line {
        hash.is("#").then_some(&name.text)
    } else {
        None
    }
}

/// Whether it is a directive that the site would refuse.
pub fn is_ours(line: &[Token]) -> bool {
    directive(line).is_some_and(|name| name == "version" || is_declaration_directive(&line[1]))
}

/// Takes the line's end too, unless a comment comes first.
fn removal(line: &[Token], text: &str) -> Edit {
    let end = line[line.len() - 1].span.end;
    let line_end = ["\r\n", "\n"]
        .into_iter()
        .find(|line_end| text[end as usize..].starts_with(line_end));
    (
        SourceSpan {
            end: end + line_end.map_or(0, str::len) as u32,
            ..line[0].span
        },
        Vec::new(),
    )
}

/// Conditions go, and a macro that is one value becomes a constant. Any other stays, for the compiler to refuse.
fn without_preprocessor(line: &[Token], text: &str) -> Vec<Edit> {
    match (directive(line), line) {
        (Some("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" | "pragma"), _) | (Some("define"), [_, _, _]) => {
            vec![removal(line, text)]
        }
        (Some("define"), [hash, _, name, value @ ..]) if is_one_value(value) => {
            let end = value[value.len() - 1].span.end;
            let head = (
                SourceSpan {
                    end: name.span.end,
                    ..hash.span
                },
                format!("const {} =", name.text).into(),
            );
            vec![
                head,
                (
                    SourceSpan {
                        start: end,
                        end,
                        ..hash.span
                    },
                    ";".into(),
                ),
            ]
        }
        _ => Vec::new(),
    }
}

/// Whether operators round it cannot take it apart: `1`, `-A`, `(1 + 2)` or `vec2f(1, 2)`.
fn is_one_value(body: &[Token]) -> bool {
    let mut depth = 0;
    let outermost = body.iter().enumerate().filter(|(_, token)| {
        depth -= i32::from(token.is(")"));
        let is_outermost = depth == 0;
        depth += i32::from(token.is("("));
        is_outermost
    });
    let mut operators = outermost.filter(|(_, token)| token.kind == TokenKind::Punctuation);
    body[0].after_space && operators.all(|(at, token)| token.is("(") || token.is(")") || at == 0 && token.is("-"))
}
