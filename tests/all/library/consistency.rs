//! Checks that the library's GLSL, its WGSL, `cases.txt` and the manual all have the same functions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cases::{Section, parse_sections};
use super::files::{list, read};
use super::harness::LANGUAGES;
use crate::support::repository;

/// A function or a struct at the top level of a module.
struct Item {
    /// The item's first line, without the opening brace.
    declaration: String,
    /// The comment on the line above the item.
    comment: String,
}

impl Item {
    /// Returns the item's name, followed by the names of its parameters. The declaration may be GLSL or WGSL.
    fn names(&self) -> Vec<&str> {
        let (head, tail) = self.declaration.split_once('(').unwrap_or((&self.declaration, ""));
        let mut names = Vec::new();
        // The name comes after `fn`, `struct` or the return type.
        if let Some(name) = head.split(' ').nth(1) {
            names.push(name);
        }
        let parameters = tail.split(')').next().unwrap();
        for parameter in parameters.split(',') {
            // A parameter is `name: type` in WGSL, and `type name` in GLSL.
            let before_colon = parameter.split(':').next().unwrap();
            if let Some(name) = before_colon.split_whitespace().last() {
                names.push(name);
            }
        }
        names
    }
}

/// Returns the functions and structs of a library file. Panics if one of them has no comment.
fn parse_items(file: &Path) -> Vec<Item> {
    let source = read(file);
    let mut items = Vec::new();
    for (previous_line, line) in source.lines().zip(source.lines().skip(1)) {
        if line.starts_with(' ') {
            continue;
        }
        let Some(declaration) = line.strip_suffix(" {") else {
            continue;
        };
        let Some(comment) = previous_line.strip_prefix("// ") else {
            panic!("{declaration} has no comment");
        };
        items.push(Item {
            declaration: declaration.to_owned(),
            comment: comment.to_owned(),
        });
    }
    items
}

/// Returns the path of each library module's GLSL file. A module that has only a WGSL file is listed too.
fn glsl_modules() -> BTreeSet<PathBuf> {
    list(&repository("shaders/lib"))
        .iter()
        .map(|file| file.with_extension("glsl"))
        .collect()
}

/// Whether any case of `section` contains the text `call`, in its own code or in the section's directives.
fn has_case_with_call(section: &Section, call: &str) -> bool {
    let mut cases = section.cases.iter();
    cases.any(|case| case.code.contains(call) || section.directives.contains(call))
}

#[test]
fn both_languages_have_the_same_functions() {
    for module in glsl_modules() {
        let [glsl, wgsl] = LANGUAGES.map(|language| {
            parse_items(&module.with_extension(language))
                .iter()
                .map(|item| format!("{}: {}", item.names().join(" "), item.comment))
                .collect::<Vec<_>>()
        });
        assert_eq!(glsl, wgsl, "in {}", module.display());
    }
}

#[test]
fn every_function_has_the_prefix_and_a_case() {
    let all_sections = parse_sections();
    for module in glsl_modules() {
        let module_name = module.file_stem().unwrap();
        let sections: Vec<_> = all_sections
            .iter()
            .filter(|section| module_name == section.module)
            .collect();
        let has_cases = sections.iter().any(|section| !section.cases.is_empty());
        assert!(has_cases, "{} has no cases", module.display());

        for item in parse_items(&module) {
            if item.declaration.starts_with("struct Hs") {
                continue;
            }
            let name = item.names()[0];
            assert!(
                name.starts_with("hs") && !name.starts_with("hs_"),
                "{name} has the wrong prefix"
            );
            let call = format!("{name}(");
            let is_tested = sections.iter().any(|section| has_case_with_call(section, &call));
            assert!(is_tested, "{name} has no case in cases.txt");
        }
    }
}

#[test]
fn the_reference_lists_every_function_with_its_comment() {
    let reference = read(&repository("docs/library.md")).replace('\\', "");
    let items: Vec<_> = glsl_modules().iter().flat_map(|module| parse_items(module)).collect();
    for Item { declaration, comment } in &items {
        let row_start = format!("| `{declaration}");
        let is_listed = reference
            .lines()
            .any(|row| row.starts_with(&row_start) && row.contains(comment));
        assert!(is_listed, "docs/library.md lacks | `{declaration}` | {comment} |");
    }

    // The rows that say "You supply" describe functions that the user writes.
    let tables = &reference[reference.find("| Declaration |").unwrap()..];
    let rows = tables
        .lines()
        .filter(|row| row.starts_with("| `") && !row.contains("You supply"));
    assert_eq!(
        rows.count(),
        items.len(),
        "docs/library.md lists something that the library lacks"
    );
}
