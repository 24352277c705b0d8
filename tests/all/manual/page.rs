//! Reads the pages of the manual, and separates their prose from their code.

use crate::support::repository;

/// A Markdown file, or the text that a help command prints.
pub struct Page {
    /// The file's path from the repository's root, or the help command.
    pub name: String,
    pub text: String,
}

/// A fenced code block.
pub struct CodeBlock<'a> {
    /// The word after the opening fence, which may be empty.
    pub language: &'a str,
    /// The lines between the fences, each with its line number.
    pub lines: Vec<(usize, &'a str)>,
}

impl Page {
    /// Reads the file at `path` from the repository's root.
    pub fn read(path: &str) -> Self {
        Self {
            name: path.to_owned(),
            text: std::fs::read_to_string(repository(path)).unwrap(),
        }
    }

    /// Returns the page's fenced code blocks.
    pub fn code_blocks(&self) -> Vec<CodeBlock<'_>> {
        let mut blocks = Vec::new();
        let mut lines = (1..).zip(self.text.lines());
        while let Some((_, line)) = lines.next() {
            if let Some(language) = fence_language(line) {
                let body = lines.by_ref().take_while(|(_, line)| fence_language(line).is_none());
                blocks.push(CodeBlock {
                    language,
                    lines: body.collect(),
                });
            }
        }
        blocks
    }

    /// Returns the page's text with every line of a fenced code block left empty, so that line numbers stay the same.
    pub fn prose(&self) -> String {
        let mut prose = String::new();
        let mut is_in_block = false;
        for line in self.text.lines() {
            if fence_language(line).is_some() {
                is_in_block = !is_in_block;
            } else if !is_in_block {
                prose += line;
            }
            prose.push('\n');
        }
        prose
    }
}

/// Returns README.md and the Markdown files in docs, in a fixed order.
pub fn manual_pages() -> Vec<Page> {
    let mut paths = vec!["README.md".to_owned()];
    for entry in std::fs::read_dir(repository("docs")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.ends_with(".md") {
            paths.push(format!("docs/{name}"));
        }
    }
    paths.sort();
    paths.iter().map(|path| Page::read(path)).collect()
}

/// A run of prose that is either inline code, without its backticks, or the text between two pieces of inline code.
pub struct Span<'a> {
    pub text: &'a str,
    pub is_code: bool,
    /// The number of the line on which the span starts.
    pub line: usize,
}

/// Splits `prose` at its backticks. Inline code may continue on the next line, but ends with its paragraph.
pub fn spans(prose: &str) -> Vec<Span<'_>> {
    let mut spans = Vec::new();
    let mut line = 1;
    for paragraph in prose.split_inclusive("\n\n") {
        for (index, text) in paragraph.split('`').enumerate() {
            let is_code = index % 2 == 1;
            spans.push(Span { text, is_code, line });
            line += text.matches('\n').count();
        }
    }
    spans
}

/// Returns the text after the backticks if `line` opens or closes a fenced code block.
fn fence_language(line: &str) -> Option<&str> {
    line.trim().strip_prefix("```")
}
