//! Each file in tests/cases checks one rule of how a browser runs a shader, and renders pure green if the rule is
//! followed. `doctor --self-test` draws the same files, which are built into the binary.

use crate::support::{Folder, GREEN, assert_flat, repository};

/// The size, time and date at which the cases expect to be rendered.
const MOMENT: &str = "--size 128x72 --fps 2 --time 2.5 --date 2025-06-15T12:30:00";

/// Runs `test` on each case, with a temporary folder that contains the case and the name of its file.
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
fn every_case_is_built_in_and_green_on_both_paths() {
    let count = std::fs::read_dir(repository("tests/cases")).unwrap().count();
    let run = Folder::new().run("doctor --self-test --only cases/ --timeout 600");
    let summary = format!("all {} checks passed", 2 * count);
    assert!(run.stdout.contains(&summary), "{}{}", run.stdout, run.stderr);
    run.succeeded();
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
fn every_case_is_green_on_a_simulated_gpu_with_many_quirks() {
    each_case(|folder, name| {
        let quirks = "fxc,no-timestamps,default-limits,dirty-memory,kills=5";
        folder
            .run_with_faults(quirks, &format!("render {name} {MOMENT} -o a.png"))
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
