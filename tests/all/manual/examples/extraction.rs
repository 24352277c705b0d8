//! Finds the `halfshade` command lines in the manual and in the help.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::manual::page::{CodeBlock, Page, manual_pages, spans};
use crate::support::Folder;

/// The languages of the code blocks that contain shell commands.
const SHELL_LANGUAGES: [&str; 5] = ["", "sh", "bash", "console", "text"];
/// The programs that a code block may use to prepare files for the examples below them.
const SETUP_PROGRAMS: [&str; 2] = ["mkdir", "touch"];
/// The shell operators after which a new command starts.
const COMMAND_SEPARATORS: [&str; 3] = ["|", "&&", ";"];
/// The first arguments that, like a subcommand, open no window. `COMMAND` is the help's placeholder for a subcommand.
const OTHER_TERMINAL_ARGUMENTS: [&str; 5] = ["COMMAND", "-h", "--help", "-V", "--version"];

/// The names in the list of commands that `halfshade --help` prints.
static SUBCOMMANDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let help = help_page("--help").text;
    let (_, after_heading) = help.split_once("Commands:\n").unwrap();
    let rows = after_heading.lines().take_while(|row| !row.is_empty());
    let first_rows = rows.filter(|row| !row.starts_with("   "));
    first_rows.map(|row| first_word(row).to_owned()).collect()
});

/// A shell command line that runs `halfshade`.
pub struct Example {
    pub page: String,
    pub line: usize,
    /// The command line with single spaces, and without a prompt or a comment.
    pub command: String,
    /// The first argument if it is a subcommand or acts like one, and `None` if the example opens the window.
    pub subcommand: Option<String>,
    /// The `mkdir` and `touch` commands that precede the example in its code block.
    pub setup: Vec<String>,
}

impl Example {
    /// Returns the example in `text`, or `None` if that is not a command line that runs `halfshade`.
    fn parse(page: &Page, line: usize, text: &str) -> Option<Self> {
        let without_comment = text.split_whitespace().take_while(|word| *word != "#");
        let words: Vec<_> = without_comment.skip_while(|word| *word == "$").collect();
        let first_argument = words.get(program_index(&words)? + 1);
        let subcommand = first_argument
            .filter(|word| SUBCOMMANDS.iter().any(|name| name == *word) || OTHER_TERMINAL_ARGUMENTS.contains(word));
        Some(Self {
            page: page.name.clone(),
            line,
            command: words.join(" "),
            subcommand: subcommand.map(|word| word.to_string()),
            setup: Vec::new(),
        })
    }
}

/// Returns the index of the word that runs `halfshade`. That word starts a command, or follows variable assignments.
pub fn program_index(words: &[impl AsRef<str>]) -> Option<usize> {
    let mut starts_command = true;
    for (index, word) in words.iter().map(AsRef::as_ref).enumerate() {
        if starts_command && word == "halfshade" {
            return Some(index);
        }
        starts_command = COMMAND_SEPARATORS.contains(&word) || (starts_command && word.contains('='));
    }
    None
}

/// Returns the examples of the manual and of all help pages. A repeated example is returned only for its first page.
pub fn all_examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for page in manual_pages() {
        examples.extend(markdown_examples(&page));
    }
    for page in help_pages() {
        examples.extend(help_examples(&page));
    }
    let mut seen = HashSet::new();
    examples.retain(|example| seen.insert((example.command.clone(), example.setup.clone())));
    examples
}

fn help_pages() -> Vec<Page> {
    let mut pages = vec![help_page("--help"), help_page("help")];
    for subcommand in SUBCOMMANDS.iter().filter(|name| *name != "help") {
        pages.push(help_page(&format!("{subcommand} --help")));
    }
    pages
}

fn help_page(arguments: &str) -> Page {
    Page {
        name: format!("halfshade {arguments}"),
        text: Folder::new().run(arguments).succeeded().stdout,
    }
}

fn markdown_examples(page: &Page) -> Vec<Example> {
    let mut examples = inline_examples(page);
    for block in page.code_blocks() {
        if SHELL_LANGUAGES.contains(&block.language) {
            examples.extend(block_examples(page, &block));
        }
    }
    examples
}

/// Returns the examples in inline code. The word `halfshade` alone names the program, and is not an example.
fn inline_examples(page: &Page) -> Vec<Example> {
    let prose = page.prose();
    let code_spans = spans(&prose).into_iter().filter(|span| span.is_code);
    code_spans
        .filter_map(|span| Example::parse(page, span.line, span.text))
        .filter(|example| example.command != "halfshade")
        .collect()
}

/// Returns the examples in a code block. A line that ends with a backslash continues on the next line.
fn block_examples(page: &Page, block: &CodeBlock) -> Vec<Example> {
    let mut examples = Vec::new();
    let mut setup = Vec::new();
    let mut lines = block.lines.iter();
    while let Some(&(line, text)) = lines.next() {
        let mut text = text.to_owned();
        while let Some(start) = text.strip_suffix('\\') {
            let (_, continuation) = lines.next().expect("a code block ends with a backslash");
            text = format!("{start}{continuation}");
        }
        if SETUP_PROGRAMS.contains(&first_word(&text)) {
            setup.push(text);
        } else if let Some(mut example) = Example::parse(page, line, &text) {
            example.setup = setup.clone();
            examples.push(example);
        }
    }
    examples
}

/// Returns the examples in a help page: its inline code, and the lines that are indented by exactly two spaces. On such
/// a line, a description may follow the command after two or more spaces.
fn help_examples(page: &Page) -> Vec<Example> {
    let mut examples = inline_examples(page);
    for (line, text) in (1..).zip(page.text.lines()) {
        if let Some(indented) = text.strip_prefix("  ") {
            let command = indented.split("  ").next().unwrap();
            examples.extend(Example::parse(page, line, command));
        }
    }
    examples
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

#[test]
fn commands_are_found_in_blocks_and_in_inline_code() {
    let text = "`halfshade` has `halfshade\ngallery`.\n\n```sh\ntouch a\n$ A=1 halfshade a \\\n  --paused # why\n\
                cat a | halfshade lsp\ncp halfshade b\n```\n```toml\nhalfshade = 1\n```\n";
    let page = Page {
        name: "new.md".into(),
        text: text.into(),
    };
    let examples = markdown_examples(&page);
    let found: Vec<_> = examples
        .iter()
        .map(|example| (example.line, example.command.as_str(), example.setup.len()))
        .collect();
    let expected = [
        (1, "halfshade gallery", 0),
        (6, "A=1 halfshade a --paused", 1),
        (8, "cat a | halfshade lsp", 1),
    ];
    assert_eq!(found, expected);
}
