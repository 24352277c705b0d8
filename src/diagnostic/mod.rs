//! The error and warning types of the whole crate. The terminal, the window and `check --json` all display these
//! values.
//!
//! Start reading at [`Diagnostic`], which is one message with its location, hints and fix. An [`Error`] is a list of
//! them.

pub(crate) mod options;

use std::fmt::{self, Write};
use std::path::Path;

use unicode_width::UnicodeWidthStr;

/// How many characters of a long source line are shown on each side of the marked text.
const EXCERPT_CONTEXT: usize = 70;
/// The Jaro-Winkler similarity, from 0 to 1, above which a name is suggested as the correction of a typo.
const MIN_SIMILARITY: f64 = 0.75;

/// The result of an operation that can fail because of its input or the machine.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whether a diagnostic is an error or a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The operation failed.
    Error,
    /// The operation continued.
    Warning,
}

/// The category of an error, for programs that handle some errors differently from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is missing, or cannot be read or written.
    File,
    /// The shader's source code is invalid.
    Shader,
    /// An image, audio file or video cannot be decoded.
    Media,
    /// A value was given for a parameter that does not exist, or is not valid for its parameter.
    Parameter,
    /// A loop in the shader exceeded the iteration budget.
    EndlessLoop,
    /// The GPU is out of memory. Rendering at a smaller size may succeed.
    OutOfMemory,
    /// The GPU was reset or removed. Open it again.
    DeviceLost,
    /// There is no GPU, or the GPU rejected a request.
    Gpu,
    /// Any other error.
    Other,
}

/// A range of text on one line of a source file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// The file as the user named it.
    pub file: String,
    /// The name of the tab whose lines `line` counts, if the file is Shadertoy JSON.
    pub pass: Option<String>,
    /// The line number, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
    /// The number of characters in the range.
    pub length: usize,
    /// The text of the whole line.
    pub text: String,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether this is an error or a warning.
    pub severity: Severity,
    /// The category of the problem.
    pub kind: ErrorKind,
    /// A one-line description of the problem.
    pub message: String,
    /// Where the problem is, if it is in a source file.
    pub location: Option<Location>,
    /// Advice on how to fix the problem.
    pub hints: Vec<String>,
    /// An identifier for the type of problem, such as `missing-semicolon`, if halfshade recognises it.
    pub code: Option<&'static str>,
    /// Related source locations, including the macro invocations and includes that lead to the problem.
    pub notes: Vec<Note>,
    /// An edit that fixes the problem, if halfshade is certain of one.
    pub fix: Option<Fix>,
}

/// A source location that is related to a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// A description of the location. A note is printed as "`label` at file:line:column".
    pub label: String,
    /// The related location.
    pub location: Location,
}

/// A suggested change to a shader's source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// A short description of the change.
    pub title: String,
    /// The ranges to replace, each with its new text. A range of length 0 is an insertion.
    pub edits: Vec<(Location, String)>,
}

/// The reason why an operation failed, which consists of one or more diagnostics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Vec<Diagnostic>);

impl Diagnostic {
    /// Returns an error with `message` and no location.
    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            kind: ErrorKind::Other,
            message: message.into(),
            location: None,
            hints: Vec::new(),
            code: None,
            notes: Vec::new(),
            fix: None,
        }
    }

    /// Returns a warning with `message` and no location.
    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(message)
        }
    }

    /// Returns the diagnostic with its location replaced by `location`.
    pub(crate) fn at(self, location: impl Into<Option<Location>>) -> Self {
        Self {
            location: location.into(),
            ..self
        }
    }

    /// Returns the diagnostic with one more note, which is printed as "`label` at `location`".
    pub(crate) fn note(mut self, label: impl Into<String>, location: Location) -> Self {
        self.notes.push(Note {
            label: label.into(),
            location,
        });
        self
    }

    /// Returns the diagnostic with one more hint.
    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }
}

impl Error {
    /// Returns an error with `message` and no location.
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// Returns the error for a failed file operation, such as "cannot read a.glsl: permission denied". The "(os error
    /// N)" suffix of `cause` is dropped. The verb `decode` gives the kind `Media`, and any other gives `File`.
    pub(crate) fn file(verb: &str, path: &Path, cause: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default();
        let kind = if verb == "decode" {
            ErrorKind::Media
        } else {
            ErrorKind::File
        };
        Self::with_kind(kind, format!("cannot {verb} {}: {cause}", path.display()))
    }

    /// Returns an error of this `kind` with `message` and no location.
    pub(crate) fn with_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::new(message).with_default_kind(kind)
    }

    /// Returns an error that contains `errors` without duplicates, or `Ok` if the list is empty.
    pub(crate) fn fail_if_any(errors: Vec<Diagnostic>) -> Result<()> {
        if errors.is_empty() {
            Ok(())
        } else {
            Err(errors.into_iter().collect())
        }
    }

    /// Returns the error with `kind` set on each diagnostic whose kind is still [`ErrorKind::Other`].
    pub(crate) fn with_default_kind(mut self, kind: ErrorKind) -> Self {
        for diagnostic in &mut self.0 {
            if diagnostic.kind == ErrorKind::Other {
                diagnostic.kind = kind;
            }
        }
        self
    }

    /// Returns the kind of the first diagnostic.
    pub fn kind(&self) -> ErrorKind {
        self.0.first().map_or(ErrorKind::Other, |first| first.kind)
    }

    /// Returns the error with `location` set on each diagnostic that has no location yet.
    pub(crate) fn with_default_location(mut self, location: impl Into<Option<Location>>) -> Self {
        let location = location.into();
        for diagnostic in self.0.iter_mut().filter(|diagnostic| diagnostic.location.is_none()) {
            diagnostic.location = location.clone();
        }
        self
    }

    /// Returns the diagnostics in the order in which they are displayed.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

/// Collects diagnostics and drops duplicates, because each pass that includes a file finds the errors in it again.
impl FromIterator<Diagnostic> for Error {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        let mut distinct = Vec::new();
        for diagnostic in diagnostics {
            if !distinct.contains(&diagnostic) {
                distinct.push(diagnostic);
            }
        }
        Self(distinct)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Error { "error" } else { "warning" })
    }
}

/// Formats the location as `file:line:column`, which editors and terminals turn into a link.
impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&printable(&self.file))?;
        if let Some(pass) = &self.pass {
            write!(formatter, " ({})", printable(pass))?;
        }
        write!(formatter, ":{}:{}", self.line, self.column)
    }
}

/// Formats the diagnostic in the style of a compiler: the location and the message, the source line with carets under
/// the marked text, and then the notes and hints.
impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(formatter, "{location}: ")?;
        }
        write!(formatter, "{}: {}", self.severity, printable(&self.message))?;
        if let Some(location) = &self.location
            && !location.text.is_empty()
        {
            let [before, marked, after] = location.excerpt();
            let number = location.line.to_string();
            write!(formatter, "\n {number} | {before}{marked}{after}")?;
            let gutter = " ".repeat(number.len());
            let indent = " ".repeat(before.width());
            write!(formatter, "\n {gutter} | {indent}{}", "^".repeat(marked.width().max(1)))?;
        }
        for Note { label, location } in &self.notes {
            write!(formatter, "\n  note: {} at {location}", printable(label))?;
        }
        for hint in &self.hints {
            write!(formatter, "\n  hint: {}", printable(hint))?;
        }
        Ok(())
    }
}

impl Location {
    /// Splits the source line into the text before the marked range, the marked text, and the text after it. Each part
    /// is made safe for a terminal and is shortened if it is long, so that a minified shader does not flood the screen.
    pub(crate) fn excerpt(&self) -> [String; 3] {
        let start = self.column.saturating_sub(1);
        let end = start + self.length.min(EXCERPT_CONTEXT);
        let characters = |from: usize, to: usize| printable(&self.text.chars().take(to).skip(from).collect::<String>());

        let mut before = characters(start.saturating_sub(EXCERPT_CONTEXT), start);
        if start > EXCERPT_CONTEXT {
            before.insert(0, '…');
        }
        let mut after = characters(end, end + EXCERPT_CONTEXT);
        if self.text.chars().count() > end + EXCERPT_CONTEXT {
            after.push('…');
        }
        [before, characters(start, end), after]
    }
}

/// Returns untrusted `text` in a form that is safe for a terminal or a window title. Control characters and the marks
/// that reorder text are written as escapes such as `\u{1b}`, and a tab becomes four spaces.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => safe.push_str("    "),
            _ if is_unprintable(character) => {
                let _ = write!(safe, "{}", character.escape_default());
            }
            _ => safe.push(character),
        }
    }
    safe
}

/// Whether `character` is unsafe to print: a control character, a bidirectional formatting mark, or a Unicode line or
/// paragraph separator.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}

/// Returns the candidate for which `typed` is most likely a typo, ignoring case. Returns None if no candidate is
/// similar.
pub(crate) fn closest_match<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let (_, best) = candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(similarity, _)| *similarity > MIN_SIMILARITY)
        .max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    Some(best)
}

/// Returns the message for a name `typed` that is not one of the `known` names, such as "unknown wrap mode `Clmap`; did
/// you mean `Clamp`?". `what` is the kind of name. If no known name is similar, the message lists them all.
pub(crate) fn unknown_name_message<'a>(what: &str, typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    match closest_match(typed, known.iter().copied()) {
        Some(name) => format!("unknown {what} `{typed}`; did you mean `{name}`?"),
        None => format!("unknown {what} `{typed}`; the choices are: {}", known.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Formats an error that marks `length` characters from `column` of the line `text`.
    fn format_error(text: &str, column: usize, length: usize) -> String {
        let location = Location {
            file: "a.glsl".into(),
            pass: None,
            line: 12,
            column,
            length,
            text: text.into(),
        };
        Diagnostic::error("wrong").at(location).hint("fix it").to_string()
    }

    #[test]
    fn carets_line_up_after_wide_characters_and_tabs() {
        let expected = "a.glsl:12:8: error: wrong\n 12 |     /*雾*/ fog;\n    |            ^^^\n  hint: fix it";
        assert_eq!(format_error("\t/*雾*/ fog;", 8, 3), expected);
    }

    #[test]
    fn escape_sequences_are_shown_as_text() {
        assert!(format_error("x; // \x1b]0;title\x07", 1, 1).contains(r"// \u{1b}]0;title\u{7}"));
    }

    #[test]
    fn a_minified_line_is_shortened_around_the_error() {
        let shown = format_error(&format!("{}BAD{}", "a".repeat(5000), "b".repeat(5000)), 5001, 3);
        assert!(shown.len() < 400 && shown.contains("aBADb"), "{shown}");
    }
}
