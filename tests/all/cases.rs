//! Each file in tests/cases holds one rule of how a browser runs a shader, and is pure green if the rule is kept.

use crate::support::{Folder, GREEN, assert_flat, repository};

const MOMENT: &str = "--size 128x72 --fps 2 --time 2.5 --date 2025-06-15T12:30:00";

fn each_case(test: impl Fn(&Folder, &str)) {
    let cases: Vec<_> = std::fs::read_dir(repository("tests/cases"))
        .unwrap()
        .map(Result::unwrap)
        .collect();
    assert!(!cases.is_empty());
    for case in cases {
        let name = case.file_name().into_string().unwrap();
        test(Folder::new().write(&name, std::fs::read(case.path()).unwrap()), &name);
    }
}

#[test]
fn every_case_is_green() {
    each_case(|folder, name| assert_flat(&folder.render(&format!("{name} {MOMENT}")), GREEN, name));
}

#[test]
fn every_case_is_green_on_the_compute_path() {
    each_case(|folder, name| assert_flat(&folder.render(&format!("{name} {MOMENT} --path compute")), GREEN, name));
}

#[test]
fn every_case_translates_for_every_back_end() {
    each_case(|folder, name| {
        folder.run(&format!("check {name} --target all")).succeeded();
        folder
            .run(&format!("check {name} --target metal --path compute"))
            .succeeded();
    });
}

#[test]
fn every_case_is_green_on_the_most_wayward_gpu() {
    each_case(|folder, name| {
        let words = "fxc,no-timestamps,default-limits,dirty-memory,kills=5";
        folder
            .run_pretending(words, &format!("render {name} {MOMENT} -o a.png"))
            .succeeded();
        assert_flat(&folder.image("a.png"), GREEN, name);
    });
}

#[test]
fn every_json_case_is_green_after_import_and_after_bundling_that() {
    each_case(|folder, name| {
        if name.ends_with(".json") {
            folder.run(&format!("import {name} -o unpacked")).succeeded();
            assert_flat(&folder.render(&format!("unpacked/image.glsl {MOMENT}")), GREEN, name);
            folder.run("bundle unpacked/image.glsl -o again.json").succeeded();
            assert_flat(&folder.render(&format!("again.json {MOMENT}")), GREEN, name);
        }
    });
}
