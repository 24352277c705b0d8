//! Finds a line again after an edit.

use similar::{Algorithm, DiffOp};

use crate::project::Project;
use crate::project::inspection::Line;

/// A changed line that is less like the old one than this is another statement.
const LEAST_LIKENESS: f64 = 0.5;

impl Project {
    /// Where `line` of this project is in `newer`. None if it is gone.
    pub(crate) fn track_line(&self, line: &Line, newer: &Self) -> Option<Line> {
        let [old, new] = [self, newer].map(|project| {
            let lines = project.sources.lines(project.find_source_file(&line.file)?);
            Some(
                lines
                    .into_iter()
                    .map(|line| project.sources.text(line).trim())
                    .collect::<Vec<_>>(),
            )
        });
        let (old, new, index) = (old?, new?, line.number.checked_sub(1)?);
        let steps = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
        let step = steps.iter().find(|step| step.old_range().contains(&index))?;
        let found = match *step {
            DiffOp::Equal {
                old_index, new_index, ..
            } => Some(new_index + index - old_index),
            // It has been edited in place, or moved elsewhere.
            _ => {
                let start = |text: &str| text.chars().take(200).collect::<String>();
                let changed = steps
                    .iter()
                    .filter(|step| !matches!(step, DiffOp::Equal { .. }))
                    .flat_map(DiffOp::new_range);
                let scored =
                    changed.map(|at| (strsim::normalized_levenshtein(&start(old[index]), &start(new[at])), at));
                let best = scored
                    .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
                    .max_by(|one, other| one.0.total_cmp(&other.0));
                let target = |text: &str| text.split_once('=').map(|(target, _)| target.to_owned());
                let has_same_target = |at: &usize| target(new[*at]).is_some() && target(new[*at]) == target(old[index]);
                step.new_range().find(has_same_target).or(best.map(|(_, at)| at))
            }
        };
        found.map(|index| Line {
            number: index + 1,
            ..line.clone()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_found_after_insertions_and_edits_and_not_after_its_removal() {
        let project = |body: &str| {
            Project::from_source("a.glsl", &format!("void mainImage(out vec4 O, vec2 P) {{\n{body}\n}}")).unwrap()
        };
        let (old, line) = (
            project("float a = 1.;\nfloat fog = a;\nO.r = fog;"),
            Line {
                file: "a.glsl".into(),
                number: 3,
            },
        );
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
