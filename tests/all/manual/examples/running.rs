//! Runs an example in a shell, in a temporary folder that is also its home folder, and checks the result.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use super::exceptions::SHOWS_ERROR;
use super::extraction::Example;
use super::fixtures::write_fixture;
use super::reduction::CommandLine;
use crate::support::{Folder, Run};
use crate::window::display::{Display, Process};

const TIMEOUT: Duration = Duration::from_secs(90);
/// The start of the line that `--timings` prints once the window has shown its first frame.
const FIRST_FRAME_MESSAGE: &str = "launch: ";

/// Checks that `halfshade` accepts the options of `example` with their original values, without running the example.
/// The arguments are parsed in order, so an error in one of them is reported before `--help` takes effect.
pub fn check_syntax(example: &Example) -> Result<(), String> {
    if example.subcommand.as_deref() == Some("help") {
        return Ok(());
    }
    let mut line = CommandLine::new(example);
    line.remove_shell_syntax();
    line.add_arguments(&["--help"]);
    check_status(&Run::of(&mut shell(&Folder::new(), &line.text())))
}

/// Runs an example that opens no window. It must succeed, and create its outputs or else print something.
pub fn run_in_terminal(example: &Example) -> Result<(), String> {
    let (folder, line) = prepare(example)?;
    let mut command = shell(&folder, &line.text());
    if example.subcommand.as_deref() == Some("lsp") {
        folder.write("lsp-session", lsp_session());
        command.stdin(File::open(folder.path("lsp-session")).unwrap());
    }
    let run = Run::of(&mut command);
    let result = check_status(&run).and_then(|()| check_outputs(&folder, &line, &run));
    result.map_err(|problem| format!("run as: {}\n{problem}", line.text()))
}

/// Runs an example that opens the window. It must show a frame with no error, and succeed when the window is closed.
pub fn run_in_window(example: &Example, display: &Display) -> Result<(), String> {
    let (folder, mut line) = prepare(example)?;
    line.add_arguments(&["--timings"]);
    // The log is in another folder, because the window watches the shader's folder for changes.
    let logs = Folder::new();
    let log = File::create(logs.path("log")).unwrap();
    let mut command = shell(&folder, &line.text());
    command
        .env("DISPLAY", &display.name)
        .env("WINIT_X11_SCALE_FACTOR", "0.25")
        .env("JACK_DEFAULT_SERVER", "no-such-server")
        .stdout(log.try_clone().unwrap())
        .stderr(log);

    let process = Process(command.spawn().unwrap());
    let result = watch_window(example, process, display, &logs);
    wait_for("the window to close", || display.windows().is_empty().then_some(()))?;
    result.map_err(|problem| format!("run as: {}\n{problem}\n{}", line.text(), logs.read("log")))
}

/// Waits until the window of `process` shows what `example` promises, and then closes it. That is a frame with no
/// error, from the second shader if the example has `--every`, or else the error that [`SHOWS_ERROR`] lists.
fn watch_window(example: &Example, mut process: Process, display: &Display, logs: &Folder) -> Result<(), String> {
    let expected_error = SHOWS_ERROR.iter().find(|entry| entry.command == example.command);
    let changes_shader = example.command.contains(" --every ");
    let window = wait_for("a frame, or the expected error", || {
        if let Some(status) = process.0.try_wait().unwrap() {
            return Some(Err(format!("it ended early with {status}")));
        }
        let window = *display.windows().first()?;
        let title = display.title(window);
        let has_error = title.contains(" - error");
        let log = logs.read("log");
        let is_ready = match expected_error {
            Some(entry) => has_error && log.contains(entry.message),
            None if has_error => return Some(Err(format!("the title is {title:?}"))),
            None => log.contains(FIRST_FRAME_MESSAGE) && (!changes_shader || title.contains(" (2/")),
        };
        is_ready.then_some(Ok(window))
    })??;

    display.close(window);
    let status = wait_for("the program to exit", || process.0.try_wait().unwrap())?;
    if !status.success() {
        return Err(format!("it ended with {status}"));
    }
    Ok(())
}

/// Checks the syntax of `example`. Returns a folder with the files that it needs, and its reduced command line.
fn prepare(example: &Example) -> Result<(Folder, CommandLine), String> {
    check_syntax(example)?;
    let mut line = CommandLine::new(example);
    line.reduce()?;

    let folder = Folder::new();
    for setup in &example.setup {
        check_status(&Run::of(&mut shell(&folder, setup)))?;
    }
    // An output in the home folder may need its parent folder as a fixture. No other output may exist beforehand.
    let outputs = line.outputs();
    for word in &line.words {
        let is_output = outputs.contains(&word.as_str()) && !word.starts_with('~');
        if !is_output && !folder.path(word).exists() {
            write_fixture(&folder, word);
        }
    }
    Ok((folder, line))
}

/// Returns a command that runs `script` in `folder`, with the tested binary first on the PATH and `folder` as `~`.
fn shell(folder: &Folder, script: &str) -> Command {
    let mut shell = Command::new("bash");
    shell
        .args(["-o", "pipefail", "-c", script])
        .current_dir(folder.path(""));
    let halfshade = folder.command();
    for (name, value) in halfshade.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }

    let binary_folder = Path::new(halfshade.get_program()).parent().unwrap();
    let path = format!("{}:{}", binary_folder.display(), std::env::var("PATH").unwrap());
    shell.env("PATH", path).env("HOME", folder.path(""));
    // The GPU driver's shader cache stays where it was, which saves compile time.
    if let (None, Some(home)) = (std::env::var_os("XDG_CACHE_HOME"), std::env::home_dir()) {
        shell.env("XDG_CACHE_HOME", home.join(".cache"));
    }
    shell
}

fn check_status(run: &Run) -> Result<(), String> {
    match run.status {
        Some(0) => Ok(()),
        status => Err(format!("it ended with status {status:?}\n{}{}", run.stdout, run.stderr)),
    }
}

/// Checks that every output of `line` exists and is not empty. A command without outputs must print to stdout.
fn check_outputs(folder: &Folder, line: &CommandLine, run: &Run) -> Result<(), String> {
    let outputs = line.outputs();
    if outputs.is_empty() && run.stdout.is_empty() {
        return Err("it printed nothing".to_owned());
    }
    for output in outputs {
        if !has_contents(&output_path(folder, output)) {
            return Err(format!("{output} is missing or empty\n{}", run.stderr));
        }
    }
    Ok(())
}

/// Returns the path of `output` in `folder`. For an image sequence, that is the folder with the frames.
fn output_path(folder: &Folder, output: &str) -> PathBuf {
    let mut path = folder.path(output.trim_start_matches("~/"));
    if output.contains('%') {
        path.pop();
    }
    path
}

/// Returns whether `path` is a file or a folder that is not empty.
fn has_contents(path: &Path) -> bool {
    match std::fs::read_dir(path) {
        Ok(mut entries) => entries.next().is_some(),
        Err(_) => path.metadata().is_ok_and(|metadata| metadata.len() > 0),
    }
}

/// Returns what an editor sends to start a language server and to stop it again.
fn lsp_session() -> String {
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}),
        json!({"jsonrpc": "2.0", "method": "initialized", "params": {}}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "shutdown"}),
        json!({"jsonrpc": "2.0", "method": "exit"}),
    ];
    let mut session = String::new();
    for message in messages.map(|message| message.to_string()) {
        session += &format!("Content-Length: {}\r\n\r\n{message}", message.len());
    }
    session
}

/// Polls until `look` returns a value. After the timeout, returns an error that names `what` was awaited.
fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> Result<T, String> {
    let start = Instant::now();
    while start.elapsed() < TIMEOUT {
        if let Some(found) = look() {
            return Ok(found);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Err(format!("timed out while waiting for {what}"))
}
