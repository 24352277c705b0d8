//! Turns the language server's messages on standard input into commands.

use super::command::{Command, WindowCommand};
use super::event_sender::EventSender;
use crate::editor_link::EditorMessage;
use crate::project::inspection::Line;
use crate::threads;

/// Reads standard input on a thread of its own. The window quits when the input ends.
pub fn follow(commands: EventSender<Command>) {
    threads::spawn("editor link", move || {
        for line in std::io::stdin().lines().map_while(Result::ok) {
            let Ok(EditorMessage { text, probe }) = serde_json::from_str(&line) else {
                continue;
            };
            commands.send(Command::FollowEditor(text));
            if let Some((file, number)) = probe {
                let file = file.display().to_string();
                commands.send(WindowCommand::Probe(Line { file, number }).into());
            }
        }
        commands.send(Command::Quit);
    });
}
