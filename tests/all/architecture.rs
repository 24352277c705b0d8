//! Holds the folders of src to the table in ARCHITECTURE.md.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::repository;

/// What every folder may use.
const COMMON: [&str; 2] = ["diagnostic", "limits"];
/// The crates that a row has to name before its folder may use them.
const GUARDED_CRATES: [&str; 5] = ["naga", "wgpu", "winit", "egui", "clap"];

/// Without tests, comments, and attributes that apply only with the application.
fn code_in(folder: &Path) -> String {
    let read = |path: std::path::PathBuf| match path.extension() {
        None => code_in(&path),
        Some(extension) if extension == "rs" && !path.ends_with("tests.rs") => {
            let text = std::fs::read_to_string(path).unwrap();
            let lines = text.lines().take_while(|line| !line.starts_with("mod tests {"));
            lines
                .filter(|line| !line.trim_start().starts_with("//") && !line.starts_with("#[cfg_attr"))
                .collect::<Vec<_>>()
                .join("\n")
        }
        Some(_) => String::new(),
    };
    std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| read(entry.unwrap().path()) + "\n")
        .collect()
}

/// The modules and guarded crates that `code` names. One of the crate's public types counts as `lib`.
fn used_by(code: &str) -> BTreeSet<&str> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut used: BTreeSet<_> = GUARDED_CRATES
        .into_iter()
        .filter(|name| code.contains(&format!("{name}::")))
        .collect();
    for after in code.split("crate::").skip(1) {
        let items = after
            .strip_prefix('{')
            .map_or(vec![after], |list| list.split('}').next().unwrap().split(',').collect());
        let names = items
            .into_iter()
            .filter_map(|item| item.trim_start().split(|letter| !is_in_name(letter)).next());
        used.extend(names.filter(|name| !name.is_empty()).map(|name| {
            if name.starts_with(char::is_uppercase) || name == "gallery" {
                "lib"
            } else {
                name
            }
        }));
    }
    used
}

#[test]
fn each_folder_uses_what_its_row_says_and_nothing_else() {
    let page = std::fs::read_to_string(repository("ARCHITECTURE.md")).unwrap();
    let mut described = BTreeSet::from(["diagnostic".to_owned()]);
    let first_section = page.lines().take_while(|line| !line.starts_with("## "));
    for row in first_section.filter(|line| line.starts_with("| `")) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let folder = cells[1].trim_matches('`');
        described.insert(folder.to_owned());
        if cells[3] == "anything" {
            continue;
        }
        let code = code_in(&repository("src").join(folder));
        let mut used = used_by(&code);
        used.retain(|name| *name != folder && !COMMON.contains(name));
        assert_eq!(used, cells[3].split(", ").collect(), "{folder}");
    }
    let entries = std::fs::read_dir(repository("src")).unwrap().map(Result::unwrap);
    let folders = entries
        .filter(|entry| entry.path().is_dir())
        .map(|entry| entry.file_name().into_string().unwrap());
    assert_eq!(described, folders.collect());
}
