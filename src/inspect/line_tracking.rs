//! Finds a probed line again after its file has been edited.

use similar::{Algorithm, DiffOp};

use crate::project::Project;
use crate::project::inspection::Line;

/// A changed line whose similarity to the old line is below this is considered a different statement.
const MIN_SIMILARITY: f64 = 0.5;
/// How many characters at the start of two lines are compared to measure their similarity.
const COMPARED_CHARACTERS: usize = 200;

impl Project {
    /// Returns the line of `newer`, an edited version of this project, that has the statement which was on `line`.
    /// Returns None if the statement was deleted.
    pub(crate) fn track_line(&self, line: &Line, newer: &Self) -> Option<Line> {
        let old_lines = self.trimmed_lines(&line.file)?;
        let new_lines = newer.trimmed_lines(&line.file)?;
        let new_index = find_line_after_edit(&old_lines, &new_lines, line.number.checked_sub(1)?)?;
        Some(Line {
            file: line.file.clone(),
            number: new_index + 1,
        })
    }

    /// Returns the lines of a source file without surrounding whitespace, or None if the project has no such file.
    fn trimmed_lines(&self, file_name: &str) -> Option<Vec<&str>> {
        let lines = self.sources.lines(self.find_source_file(file_name)?);
        Some(lines.into_iter().map(|line| self.sources.text(line).trim()).collect())
    }
}

/// Returns the index in `new` of the line that corresponds to `old[index]`, or None if there is no such line.
///
/// An unchanged line is followed through a diff. A changed line matches a line that replaced it and assigns to the same
/// variable, or else the most similar of all changed lines, since it may have been moved.
fn find_line_after_edit(old: &[&str], new: &[&str], index: usize) -> Option<usize> {
    let hunks = similar::capture_diff_slices(Algorithm::Patience, old, new);
    let hunk = hunks.iter().find(|hunk| hunk.old_range().contains(&index))?;
    if let DiffOp::Equal {
        old_index, new_index, ..
    } = *hunk
    {
        return Some(new_index + index - old_index);
    }

    if let Some(target) = assignment_target(old[index])
        && let Some(found) = hunk
            .new_range()
            .find(|&other| assignment_target(new[other]) == Some(target))
    {
        return Some(found);
    }

    let changed_hunks = hunks.iter().filter(|hunk| !matches!(hunk, DiffOp::Equal { .. }));
    let (found, _) = changed_hunks
        .flat_map(DiffOp::new_range)
        .map(|other| (other, similarity(old[index], new[other])))
        .filter(|(_, score)| *score >= MIN_SIMILARITY)
        .max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    Some(found)
}

/// Returns the text before the first `=` in a line, if it has one.
fn assignment_target(line: &str) -> Option<&str> {
    line.split_once('=').map(|(target, _)| target)
}

/// Returns how similar the starts of two lines are by edit distance, from 0 to 1.
fn similarity(first: &str, second: &str) -> f64 {
    let start = |line: &str| line.chars().take(COMPARED_CHARACTERS).collect::<String>();
    strsim::normalized_levenshtein(&start(first), &start(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_found_after_insertions_and_edits_and_not_after_its_removal() {
        let project = |body: &str| {
            Project::from_source("a.glsl", &format!("void mainImage(out vec4 O, vec2 P) {{\n{body}\n}}")).unwrap()
        };
        let old = project("float a = 1.;\nfloat fog = a;\nO.r = fog;");
        let line = Line {
            file: "a.glsl".into(),
            number: 3,
        };
        for (body, expected) in [
            ("\n\nfloat a = 1.;\n  float fog = a;\n\nO.r = fog;", Some(5)),
            (
                "float a = 1.;\nfloat b;\nfloat fog = smoothstep(0., 1., a * b);\nO.r = fog;",
                Some(4),
            ),
            ("float a = 1.;\nO.r = a;", None),
        ] {
            assert_eq!(
                old.track_line(&line, &project(body)).map(|line| line.number),
                expected,
                "{body}"
            );
        }
    }
}
