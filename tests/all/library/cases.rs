//! Parses `cases.txt`, whose first lines describe its format.

const CASES: &str = include_str!("cases.txt");
/// The tolerance of a case that does not give one.
const DEFAULT_TOLERANCE: f32 = 0.0002;

/// An expression and the value that it must have.
pub struct Case {
    /// The number of the case's line in `cases.txt`, counted from 1.
    pub line_number: usize,
    /// The expression, with any statements that come before it.
    pub code: &'static str,
    /// The expected value, which has one to four components.
    pub answer: Vec<f32>,
    /// The largest difference that is allowed in each component.
    pub tolerance: f32,
}

impl Case {
    /// Parses a line of the form `code => answer` or `code => answer ~ tolerance`.
    fn parse(line: &'static str, line_number: usize) -> Self {
        let (code, expected) = line.split_once(" => ").unwrap_or_else(|| panic!("no answer in {line}"));
        let (answer, tolerance) = match expected.split_once(" ~ ") {
            Some((answer, tolerance)) => (answer, tolerance.parse().unwrap()),
            None => (expected, DEFAULT_TOLERANCE),
        };
        Self {
            line_number,
            code,
            answer: answer.split(' ').map(|number| number.parse().unwrap()).collect(),
            tolerance,
        }
    }
}

/// The cases under one `[module]` heading, which share one shader.
pub struct Section {
    pub module: &'static str,
    /// The section's lines that start with `#`, which go at the top of the shader.
    pub directives: String,
    pub cases: Vec<Case>,
}

/// Returns all sections of `cases.txt`.
pub fn parse_sections() -> Vec<Section> {
    let mut sections = Vec::new();
    for (index, line) in CASES.lines().enumerate() {
        if line.is_empty() || line.starts_with("//") {
            continue;
        }
        if line.starts_with('[') {
            sections.push(Section {
                module: line.trim_matches(['[', ']']),
                directives: String::new(),
                cases: Vec::new(),
            });
            continue;
        }
        let section = sections.last_mut().expect("a case comes before any [module]");
        if line.starts_with('#') {
            section.directives += &format!("{line}\n");
        } else {
            section.cases.push(Case::parse(line, index + 1));
        }
    }
    sections
}
