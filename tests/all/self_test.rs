//! The report of `doctor --self-test`. `cases.rs` runs the command on all the cases.

use crate::support::{Folder, Run};

/// The options that select two checks: one GLSL case, on both draw paths.
const ONE_CASE: &str = "doctor --self-test --only frag_coord";

/// Returns the values of the report's rows that have this label.
fn rows<'a>(report: &'a str, label: &str) -> Vec<&'a str> {
    let values = report
        .lines()
        .filter_map(|line| line.strip_prefix(label)?.strip_prefix(':'));
    values.map(str::trim).collect()
}

#[test]
fn every_scene_is_timed() {
    let run = Folder::new().run("doctor --self-test --only gallery: --timeout 600");
    let report = run.succeeded().stdout;
    let times = rows(&report, "timed");
    assert_eq!(times.len(), 4, "{report}");
    assert!(times.iter().all(|row| row.contains(" ms per frame at ")), "{report}");
    assert_eq!(rows(&report, "result"), ["all 4 checks passed"]);
}

#[test]
fn a_failed_case_is_named_and_gives_status_1() {
    let run = Folder::new().run_with_faults("kills=1", &format!("{ONE_CASE} --timeout 600"));
    assert_eq!(run.status, Some(1), "{run:?}");
    let failures = rows(&run.stdout, "failed");
    assert!(
        failures[0].starts_with("cases/frag_coord.glsl, fragment path: "),
        "{run:?}"
    );
    assert_eq!(rows(&run.stdout, "result"), ["2 failed, 0 passed, 0 not run"]);
}

#[test]
fn the_report_has_no_personal_data_even_in_an_error() {
    let folder = Folder::new();
    let home = folder.path("home of ada");
    let report_with = |options: &[&str]| {
        let mut command = folder.command();
        command.args(ONE_CASE.split(' ')).args(options);
        command
            .env("USER", "lovelace")
            .env("HOSTNAME", "engine")
            .env("HOME", &home);
        Run::of(&mut command).stdout
    };
    let passed = report_with(&["--timeout", "600"]);
    // The error for an unknown adapter quotes its name.
    let adapter = format!("lovelace engine {} /srv/secret", folder.path("secret").display());
    let failed = report_with(&["--adapter", &adapter]);
    assert_eq!(rows(&passed, "result"), ["all 2 checks passed"]);
    assert!(failed.contains("like <name> <name> <path> <path>"), "{failed}");
    assert_eq!(rows(&failed, "result"), ["0 failed, 0 passed, 2 not run"]);

    // A new kind of row has to be added here, by someone who has made sure that it has nothing personal.
    let known_labels = "halfshade, system, adapter, skipped adapter, in use, graphics API, float filtering, \
        quad operations, timestamps, pipeline cache, largest canvas, failed, result";
    for line in passed.lines().chain(failed.lines()) {
        let (label, value) = line.split_once(':').unwrap();
        assert!(known_labels.split(", ").any(|known| known == label), "{line}");
        let personal = ["lovelace", "engine", "of ada", "secret"];
        assert!(!personal.iter().any(|word| value.contains(word)), "{line}");
        assert!(!value.split(' ').any(|word| word.starts_with('/')), "{line}");
    }
}

#[test]
fn the_options_of_the_self_test_are_checked() {
    let folder = Folder::new();
    folder
        .run("doctor --self-test --only abacus")
        .failed(2, "no check has such a name");
    folder.run("doctor --only cases/").failed(2, "--self-test");
    folder.run("doctor --timeout 5").failed(2, "--self-test");
}

/// A worker that asks a mock of the shared GLSL compiler is stuck until that closes the connection.
#[cfg(target_os = "linux")]
mod with_a_stuck_worker {
    use std::net::TcpListener;
    use std::process::{Command, Stdio};

    use super::*;

    fn command_with_compiler(folder: &Folder, compiler: &TcpListener, arguments: &str) -> Command {
        let mut command = folder.command();
        let address = compiler.local_addr().unwrap().to_string();
        command
            .args(arguments.split(' '))
            .env("HALFSHADE_SHARED_COMPILER", address);
        command
    }

    #[test]
    fn a_crash_loses_only_its_own_check() {
        let folder = Folder::new();
        let compiler = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut command = command_with_compiler(&folder, &compiler, &format!("{ONE_CASE} --timeout 600"));
        let process = command.stdout(Stdio::piped()).spawn().unwrap();
        let connection = compiler.accept().unwrap();
        // With no listener, the next worker starts a compiler of its own.
        drop(compiler);
        Run::of(Command::new("pkill").args(["-KILL", "-P", &process.id().to_string()])).succeeded();
        drop(connection);

        let output = process.wait_with_output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        let crash = "cases/frag_coord.glsl, fragment path: the process that draws crashed";
        assert_eq!(rows(&report, "failed"), [crash]);
        assert_eq!(rows(&report, "result"), ["1 failed, 1 passed, 0 not run"]);
        assert_eq!(rows(&report, "in use").len(), 1, "{report}");
        assert_eq!(output.status.code(), Some(1));
    }

    #[test]
    fn hangs_are_reported_until_there_are_four_in_a_row() {
        let folder = Folder::new();
        let compiler = TcpListener::bind("127.0.0.1:0").unwrap();
        let arguments = "doctor --self-test --only matrix_ --timeout 0.2";
        let run = Run::of(&mut command_with_compiler(&folder, &compiler, arguments));
        let failures = rows(&run.stdout, "failed");
        assert_eq!(failures.len(), 4, "{run:?}");
        assert!(
            failures
                .iter()
                .all(|row| row.ends_with("exceeded the time limit of 0.2 s")),
            "{run:?}"
        );
        assert!(rows(&run.stdout, "result")[0].starts_with("4 failed, 0 passed, "));
        assert_eq!(run.status, Some(1));
    }
}
