//! Checks that every relative link in the Markdown pages leads to a file, and every `#anchor` to a heading.

use std::collections::BTreeSet;
use std::path::Path;

use super::page::{Page, manual_pages, spans};
use crate::support::repository;

/// Returns the target of each link and image on `page`, with its line number.
fn link_targets(page: &Page) -> Vec<(usize, String)> {
    let prose = page.prose();
    let mut targets = Vec::new();
    for span in spans(&prose).iter().filter(|span| !span.is_code) {
        for (line, text) in (span.line..).zip(span.text.lines()) {
            for after_label in text.split("](").skip(1) {
                let target = after_label.split([')', ' ']).next().unwrap();
                targets.push((line, target.to_owned()));
            }
        }
    }
    targets
}

/// Returns the anchors that GitHub gives to the headings of `page`. A repeated heading gets a number after its anchor.
fn anchors(page: &Page) -> BTreeSet<String> {
    let mut anchors = BTreeSet::new();
    for line in page.prose().lines().filter(|line| line.starts_with('#')) {
        let heading = line.trim_start_matches('#').trim().to_lowercase();
        let mut base = heading.replace(' ', "-");
        base.retain(|character| character.is_alphanumeric() || matches!(character, '-' | '_'));

        let mut anchor = base.clone();
        let mut repeats = 0;
        while anchors.contains(&anchor) {
            repeats += 1;
            anchor = format!("{base}-{repeats}");
        }
        anchors.insert(anchor);
    }
    anchors
}

/// Checks that the relative link `target` on `page` resolves, and otherwise returns what is missing.
fn check_link(page: &Page, target: &str) -> Result<(), &'static str> {
    let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
    let path = if file.is_empty() {
        Path::new(&page.name).to_owned()
    } else {
        Path::new(&page.name).with_file_name(file)
    };
    let path = path.to_str().unwrap();
    if !repository(path).exists() {
        return Err("no such file");
    }
    if !anchor.is_empty() && !anchors(&Page::read(path)).contains(anchor) {
        return Err("no such heading");
    }
    Ok(())
}

#[test]
fn every_relative_link_resolves() {
    let mut pages = manual_pages();
    pages.extend(["ARCHITECTURE.md", "CHANGELOG.md"].map(Page::read));
    let mut failures = Vec::new();
    for page in &pages {
        for (line, target) in link_targets(page) {
            if target.contains("://") {
                continue;
            }
            if let Err(problem) = check_link(page, &target) {
                failures.push(format!("{}:{line}: {target}: {problem}", page.name));
            }
        }
    }
    assert!(failures.is_empty(), "broken links:\n{}", failures.join("\n"));
}

#[test]
fn broken_links_are_found_outside_code() {
    let page = Page {
        name: "docs/new.md".into(),
        text: "`a[0](1)` and [`code`](gone.md)\n\n```\n[a](b)\n```\n![An\nimage](../README.md#gone)\n".into(),
    };
    let expected = [(1, "gone.md".to_owned()), (7, "../README.md#gone".to_owned())];
    assert_eq!(link_targets(&page), expected);
    assert_eq!(check_link(&page, "gone.md"), Err("no such file"));
    assert_eq!(check_link(&page, "../README.md#gone"), Err("no such heading"));
    assert_eq!(check_link(&page, "../README.md#halfshade"), Ok(()));
}
