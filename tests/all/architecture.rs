//! Checks that the folders of src depend on each other exactly as the table in ARCHITECTURE.md says.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::repository;

/// The modules that every folder may use without listing them.
const COMMON: [&str; 3] = ["diagnostic", "limits", "user_folders"];
/// The crates that a folder may use only if its row lists them.
const GUARDED_CRATES: [&str; 5] = ["naga", "wgpu", "winit", "egui", "clap"];

/// Returns the Rust code in `folder` and its subfolders, without tests, comments and `cfg_attr` attributes. Such
/// attributes apply only when the application is built.
fn code_in(folder: &Path) -> String {
    let mut code = String::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let Some(extension) = path.extension() else {
            code += &code_in(&path);
            continue;
        };
        if extension != "rs" || path.ends_with("tests.rs") {
            continue;
        }
        let text = std::fs::read_to_string(path).unwrap();
        for line in text.lines().take_while(|line| !line.starts_with("mod tests {")) {
            if !line.trim_start().starts_with("//") && !line.starts_with("#[cfg_attr") {
                code += line;
                code.push('\n');
            }
        }
    }
    code
}

/// Returns the top-level modules and the guarded crates that `code` names. The crate's public types count as `lib`.
fn used_by(code: &str) -> BTreeSet<&str> {
    let mut used: BTreeSet<_> = GUARDED_CRATES
        .into_iter()
        .filter(|name| code.contains(&format!("{name}::")))
        .collect();
    for after_crate in code.split("crate::").skip(1) {
        let paths = match after_crate.strip_prefix('{') {
            Some(list) => list.split('}').next().unwrap().split(',').collect(),
            None => vec![after_crate],
        };
        for path in paths {
            let name = first_identifier(path);
            if name.starts_with(char::is_uppercase) || name == "gallery" {
                used.insert("lib");
            } else if !name.is_empty() {
                used.insert(name);
            }
        }
    }
    used
}

/// Returns the identifier at the start of `text`, after any whitespace. It is empty if there is none.
fn first_identifier(text: &str) -> &str {
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    text.trim_start().split(is_separator).next().unwrap_or_default()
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
