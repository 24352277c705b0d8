//! Runs the cases of `cases.txt` in both languages.

use super::cases::{Case, parse_sections};
use super::harness::run;

/// Returns a shader statement that evaluates `case` into `result`, at the pixel with this `index` only.
fn case_statement(index: usize, case: &Case) -> String {
    let expression_start = case.code.rfind(';').map_or(0, |semicolon| semicolon + 1);
    let (statements, expression) = case.code.split_at(expression_start);
    let padding = ", 0.0".repeat(4 - case.answer.len());
    format!("if (index == {index}) {{ {statements} result = vec4({expression}{padding}); }}")
}

/// Runs every case in `language`, one case per pixel, and fails with a list of all those whose result is wrong.
fn check_cases(language: &str) {
    let mut failures = Vec::new();
    for section in parse_sections() {
        let mut statements = Vec::new();
        for (index, case) in section.cases.iter().enumerate() {
            statements.push(case_statement(index, case));
        }
        let pixels = run(language, section.module, &section.directives, &statements.join("\n"));

        for (case, pixel) in section.cases.iter().zip(pixels) {
            let result = &pixel[..case.answer.len()];
            let mut components = case.answer.iter().zip(result);
            let is_correct = components.all(|(expected, found)| (expected - found).abs() <= case.tolerance);
            if !is_correct {
                failures.push(format!(
                    "cases.txt:{}: {} is {result:?}, not {:?}",
                    case.line_number, case.code, case.answer
                ));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn glsl_functions_give_known_answers() {
    check_cases("glsl");
}

#[test]
fn wgsl_functions_give_known_answers() {
    check_cases("wgsl");
}
