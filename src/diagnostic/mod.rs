//! Errors and warnings as values. The terminal, the window and `check --json` all show these.

pub(crate) mod options;

use std::fmt::{self, Write};
use std::path::Path;

use unicode_width::UnicodeWidthStr;

/// Characters of a long line that are shown on each side of the fault.
const CONTEXT: usize = 70;

/// The result of anything that input or the machine can make fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whether a diagnostic stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The work failed.
    Error,
    /// The work went on.
    Warning,
}

/// What a fault lies in, for a program that has to tell faults apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is missing, or cannot be read or written.
    File,
    /// The shader's text.
    Shader,
    /// A picture, sound or video cannot be decoded.
    Media,
    /// A value is for no parameter, or does not fit it.
    Parameter,
    /// A loop ran past its budget.
    EndlessLoop,
    /// The GPU has no room. A smaller size may do.
    OutOfMemory,
    /// The GPU was reset or removed. Open it again.
    DeviceLost,
    /// There is no GPU, or it refused.
    Gpu,
    /// Anything else.
    Other,
}

/// A place in one of the user's files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// The file as the user named it.
    pub file: String,
    /// For Shadertoy JSON, the pass that `line` counts in.
    pub pass: Option<String>,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// How many characters are at fault.
    pub length: usize,
    /// The text of the line.
    pub text: String,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it stopped the work.
    pub severity: Severity,
    /// What the fault lies in.
    pub kind: ErrorKind,
    /// The cause, on one line.
    pub message: String,
    /// Where the fault is, if it is in a text.
    pub location: Option<Location>,
    /// What to do about it.
    pub hints: Vec<String>,
    /// Which mistake it is, such as `missing-semicolon`, if it is one that halfshade knows.
    pub code: Option<&'static str>,
    /// Further places that bear on it, and the macros and includes that lead to it.
    pub notes: Vec<Note>,
    /// An edit that mends it, where one is certain.
    pub fix: Option<Fix>,
}

/// A further place in a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// What the place is, in words that "at" can follow.
    pub label: String,
    /// Where it is.
    pub location: Location,
}

/// Changes to a shader's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What it does.
    pub title: String,
    /// Each text takes the place of the characters at its location, which may be none.
    pub edits: Vec<(Location, String)>,
}

/// Why something failed: one diagnostic or more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Vec<Diagnostic>);

impl Diagnostic {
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

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(message)
        }
    }

    pub(crate) fn at(self, location: impl Into<Option<Location>>) -> Self {
        Self {
            location: location.into(),
            ..self
        }
    }

    pub(crate) fn note(mut self, label: impl Into<String>, location: Location) -> Self {
        self.notes.push(Note {
            label: label.into(),
            location,
        });
        self
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// "cannot read a.glsl: permission denied"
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

    pub(crate) fn with_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::new(message).with_default_kind(kind)
    }

    /// Fails if there are any.
    pub(crate) fn fail_if_any(errors: Vec<Diagnostic>) -> Result<()> {
        if errors.is_empty() {
            Ok(())
        } else {
            Err(errors.into_iter().collect())
        }
    }

    /// Gives a kind to the diagnostics that have none.
    pub(crate) fn with_default_kind(mut self, kind: ErrorKind) -> Self {
        for diagnostic in self
            .0
            .iter_mut()
            .filter(|diagnostic| diagnostic.kind == ErrorKind::Other)
        {
            diagnostic.kind = kind;
        }
        self
    }

    /// That of the first cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.first().map_or(ErrorKind::Other, |first| first.kind)
    }

    /// Gives a place to the diagnostics that have none.
    pub(crate) fn with_default_location(mut self, location: impl Into<Option<Location>>) -> Self {
        let location = location.into();
        for diagnostic in self.0.iter_mut().filter(|diagnostic| diagnostic.location.is_none()) {
            diagnostic.location = location.clone();
        }
        self
    }

    /// The causes, first one first.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

/// Drops repeats: a fault in an include is found once by each pass.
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
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::Error { "error" } else { "warning" })
    }
}

/// `file:line:column`, as editors and terminals link it.
impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&printable(&self.file))?;
        if let Some(pass) = &self.pass {
            write!(out, " ({})", printable(pass))?;
        }
        write!(out, ":{}:{}", self.line, self.column)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(out, "{location}: ")?;
        }
        write!(out, "{}: {}", self.severity, printable(&self.message))?;
        if let Some(location) = self.location.as_ref().filter(|location| !location.text.is_empty()) {
            let [before, fault, after] = location.excerpt();
            let number = location.line.to_string();
            write!(out, "\n {number} | {before}{fault}{after}")?;
            let (gutter, indent) = (" ".repeat(number.len()), " ".repeat(before.width()));
            write!(out, "\n {gutter} | {indent}{}", "^".repeat(fault.width().max(1)))?;
        }
        for Note { label, location } in &self.notes {
            write!(out, "\n  note: {} at {location}", printable(label))?;
        }
        self.hints
            .iter()
            .try_for_each(|hint| write!(out, "\n  hint: {}", printable(hint)))
    }
}

impl Location {
    /// The printable text before the fault, of it, and after it.
    pub(crate) fn excerpt(&self) -> [String; 3] {
        let start = self.column.saturating_sub(1);
        let end = start + self.length.min(CONTEXT);
        let part = |from: usize, to: usize| printable(&self.text.chars().take(to).skip(from).collect::<String>());
        let dots = |cut: bool| if cut { "…" } else { "" };
        [
            format!(
                "{}{}",
                dots(start > CONTEXT),
                part(start.saturating_sub(CONTEXT), start)
            ),
            part(start, end),
            format!(
                "{}{}",
                part(end, end + CONTEXT),
                dots(self.text.chars().count() > end + CONTEXT)
            ),
        ]
    }
}

/// Makes a stranger's text safe for a terminal or a window title: no escape sequence, no reordering.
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

/// Controls, the marks that reorder text, and Unicode's own line ends.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}

/// The candidate that `typed` is most likely a slip for.
pub(crate) fn closest_match<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&typed, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored
        .filter(|(score, _)| *score > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// "unknown wrap mode `Clmap`; did you mean `Clamp`?", or the whole list where nothing is near.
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

    fn at(text: &str, column: usize, length: usize) -> String {
        let location = Location {
            file: "a.glsl".into(),
            pass: None,
            line: 12,
            column,
            length,
            text: text.into(),
        };
        Diagnostic::error("wrong").at(location).hint("mend it").to_string()
    }

    #[test]
    fn carets_stand_under_the_fault_after_wide_characters_and_tabs() {
        let expected = "a.glsl:12:8: error: wrong\n 12 |     /*雾*/ fog;\n    |            ^^^\n  hint: mend it";
        assert_eq!(at("\t/*雾*/ fog;", 8, 3), expected);
    }

    #[test]
    fn escape_sequences_are_shown_and_not_sent() {
        assert!(at("x; // \x1b]0;title\x07", 1, 1).contains(r"// \u{1b}]0;title\u{7}"));
    }

    #[test]
    fn a_minified_line_is_cut_around_the_fault() {
        let shown = at(&format!("{}BAD{}", "a".repeat(5000), "b".repeat(5000)), 5001, 3);
        assert!(shown.len() < 400 && shown.contains("aBADb"), "{shown}");
    }
}
