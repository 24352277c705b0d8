//! One file of a project, with the colour of each token and the numbers that can be dragged.

use std::ops::Range;
use std::sync::{Arc, Weak};

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId};

use crate::Project;
use crate::diagnostic::printable;
use crate::formats::parameters::undeclared::EditableNumber;
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::source::{FileId, SourceSpan};
use crate::syntax::types::Type;
use crate::syntax::{Language, predeclared};
use crate::viewer::open_shader::ParameterOverrides;
use crate::viewer::theme::{self, ACCENT, COMMENT, TEXT};

pub const FONT: FontId = FontId::monospace(11.0);
/// How much of a line is shown. Laying out a minified shader's one line would take longer than a frame.
const MAX_LINE_BYTES: usize = 400;
const KEYWORDS: &str = "if else for while do loop continuing switch case default break continue return discard struct \
    const uniform in out inout fn let var override alias true false";

pub struct Listing {
    /// The project that the listing was made from.
    project: Weak<Project>,
    pub file: FileId,
    pub file_name: String,
    lines: Vec<SourceSpan>,
    /// The file's tokens, in order. What lies between them is space and comments.
    tokens: Vec<ColoredToken>,
    /// The numbers that can be dragged, in order.
    numbers: Vec<EditableNumber>,
}

struct ColoredToken {
    bytes: Range<usize>,
    color: Color32,
}

/// One line's coloured text, ready for egui to lay out.
#[derive(Default)]
pub struct StyledLine<'a> {
    pub job: LayoutJob,
    pub numbers: Vec<NumberSpan<'a>>,
}

/// A number that can be dragged, and where it is in a [`StyledLine`].
pub struct NumberSpan<'a> {
    pub number: &'a EditableNumber,
    pub characters: Range<usize>,
}

impl Listing {
    pub fn new(project: &Arc<Project>, file: FileId) -> Self {
        let first_reader = project.passes.iter().find(|pass| pass.reads_file(file));
        let language = first_reader.map_or(Language::Glsl, |pass| pass.language());
        let tokens = tokenize(&project.sources[file].text, language, file);
        let mut colored_tokens = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            colored_tokens.push(ColoredToken {
                bytes: token.span.range(),
                color: token_color(&tokens, index, language),
            });
        }
        Self {
            project: Arc::downgrade(project),
            file,
            file_name: project.sources[file].origin.name(),
            lines: project.sources.lines(file),
            tokens: colored_tokens,
            numbers: project.editable_numbers(file),
        }
    }

    /// Returns whether the listing was made from this file of this very project.
    pub fn is_of(&self, project: &Arc<Project>, file: FileId) -> bool {
        self.project.as_ptr() == Arc::as_ptr(project) && self.file == file
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// Returns the numbers of the lines that contain `text`, in upper or lower case. Empty text matches no line.
    pub fn search(&self, project: &Project, text: &str) -> Vec<usize> {
        if text.is_empty() {
            return Vec::new();
        }
        let wanted = text.to_lowercase();
        let mut matches = Vec::new();
        for (index, &line) in self.lines.iter().enumerate() {
            if project.sources.text(line).to_lowercase().contains(&wanted) {
                matches.push(index + 1);
            }
        }
        matches
    }

    /// Returns the coloured text of a line, which counts from 1. A number that was changed shows its current value.
    pub fn style_line(&self, project: &Project, line_number: usize, overrides: &ParameterOverrides) -> StyledLine<'_> {
        let text: &str = &project.sources[self.file].text;
        let line = self.lines[line_number - 1].range();
        let end = text.floor_char_boundary(line.end.min(line.start + MAX_LINE_BYTES));
        let first_token = self.tokens.partition_point(|token| token.bytes.start < line.start);

        let mut styled = StyledLine::default();
        let mut position = line.start;
        for token in &self.tokens[first_token..] {
            if token.bytes.end > end {
                break;
            }
            // A number with a sign is two tokens, and the first has added both.
            if token.bytes.start < position {
                continue;
            }
            styled.append(&text[position..token.bytes.start], COMMENT);
            if let Some(number) = self.number_at(token.bytes.start) {
                styled.append_number(number, &text[number.span.range()], overrides);
                position = number.span.end as usize;
            } else {
                styled.append(&text[token.bytes.clone()], token.color);
                position = token.bytes.end;
            }
        }
        styled.append(&text[position.min(end)..end], COMMENT);
        styled
    }

    /// Returns the draggable number that starts at this byte of the file.
    fn number_at(&self, byte: usize) -> Option<&EditableNumber> {
        let start_of = |number: &EditableNumber| number.span.start as usize;
        let index = self.numbers.binary_search_by_key(&byte, start_of).ok()?;
        Some(&self.numbers[index])
    }
}

impl<'a> StyledLine<'a> {
    fn append(&mut self, text: &str, color: Color32) {
        self.job.append(&printable(text), 0.0, TextFormat::simple(FONT, color));
    }

    /// Appends a number as the source spells it or, if it has been changed, as its current value.
    fn append_number(&mut self, number: &'a EditableNumber, source_text: &str, overrides: &ParameterOverrides) {
        let value = overrides.value(&number.parameter);
        let component = number.component.unwrap_or(0);
        let start = self.job.text.chars().count();
        if value.numbers[component] == number.parameter.default.numbers[component] {
            self.append(source_text, theme::NUMBER);
        } else {
            self.append(&value.literals()[component], ACCENT);
        }
        let characters = start..self.job.text.chars().count();
        self.numbers.push(NumberSpan { number, characters });
    }
}

/// Returns the colour of the token at `index`, which can depend on its neighbours.
fn token_color(tokens: &[Token], index: usize, language: Language) -> Color32 {
    let token = &tokens[index];
    let with_previous = &tokens[index.saturating_sub(1)..=index];
    if with_previous.iter().any(|token| token.starts_line && token.is("#")) {
        return theme::DIRECTIVE;
    }
    match token.kind {
        TokenKind::Number | TokenKind::Quoted => theme::NUMBER,
        TokenKind::UnterminatedComment => COMMENT,
        TokenKind::Word if KEYWORDS.split_whitespace().any(|word| token.is(word)) => theme::KEYWORD,
        TokenKind::Word if Type::from_name(&token.text, language).is_some() => theme::TYPE,
        TokenKind::Word if tokens.get(index + 1).is_some_and(|next| next.is("(")) => theme::FUNCTION,
        TokenKind::Word if predeclared::variable(&token.text, language).is_some() => theme::DIRECTIVE,
        _ => TEXT,
    }
}
