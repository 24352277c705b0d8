//! What `halfshade --help` prints: what people come for, and where the rest is.

use clap::CommandFactory;

use super::Arguments;

const START: &str = "To start:
  halfshade new fog.glsl                               Writes a scene to start from
  halfshade fog.glsl                                   Shows it live as you edit; Ctrl+K lists the keys
  halfshade render fog.glsl -o fog.mp4 --duration 10   Makes a film of it, or a picture";
const REST: &str = "`halfshade COMMAND --help` lists a command's options, and `halfshade help` those of the window.";

pub fn is_asked_for() -> bool {
    std::env::args_os().skip(1).eq(["--help"]) || std::env::args_os().skip(1).eq(["-h"])
}

pub fn print() {
    let template = format!("{{about}}\n\n{START}\n\nCommands:\n{{subcommands}}\n\n{REST}\n");
    let _ = Arguments::command().help_template(template).print_help();
}
