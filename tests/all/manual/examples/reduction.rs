//! Turns an example into a command line that is quick to run, and that uses no real device or fixed port.

use super::exceptions::INCOMPLETE;
use super::extraction::{Example, program_index};

/// The value of each placeholder that the manual writes in capitals.
const PLACEHOLDERS: [(&str, &str); 4] = [
    ("COMMAND", "render"),
    ("DIR", "folder"),
    ("OUT", "out.png"),
    ("SHADER", "fog.glsl"),
];

const SMALL_SIZE: &str = "32x18";
/// A name that none of the machine's MIDI controllers has, so that MIDI starts without opening one.
const NO_CONTROLLER: &str = "no-such-controller";

/// The value that each of these options gets, in place of the value in the example.
const REDUCED_VALUES: [(&str, &str); 12] = [
    ("--size", SMALL_SIZE),
    ("--pixel", "16,9"),
    ("--duration", "0.1"),
    ("--loop", "0.2"),
    ("--frames", "0..3"),
    ("--samples", "2"),
    ("--accumulate", "2"),
    ("--every", "0.5"),
    ("--fade", "0.1"),
    // The test's display has one monitor.
    ("--monitor", "1"),
    // The system chooses a free port on the loopback interface.
    ("--osc", "0"),
    ("--midi-port", NO_CONTROLLER),
];

/// The options that open a real camera or microphone.
const DEVICE_OPTIONS: [&str; 2] = ["--allow", "--sound-input"];

/// The words of a shell command line that runs `halfshade`.
pub struct CommandLine {
    pub words: Vec<String>,
    subcommand: Option<String>,
}

impl CommandLine {
    /// Returns the command line of `example`, with its placeholders filled in and any missing arguments added.
    pub fn new(example: &Example) -> Self {
        let mut words: Vec<_> = example.command.split(' ').collect();
        if let Some(entry) = INCOMPLETE.iter().find(|entry| entry.command == example.command) {
            words.extend(entry.arguments.split(' '));
        }
        for word in &mut words {
            if let Some((_, value)) = PLACEHOLDERS.iter().find(|(placeholder, _)| placeholder == word) {
                *word = value;
            }
        }
        Self {
            words: words.into_iter().map(str::to_owned).collect(),
            subcommand: example.subcommand.clone(),
        }
    }

    /// Reduces the size and the duration, and replaces ports and MIDI controllers. Fails if the command line would
    /// still use a real device.
    pub fn reduce(&mut self) -> Result<(), String> {
        if let Some(option) = DEVICE_OPTIONS.iter().find(|option| self.has(option)) {
            return Err(format!("{option} uses a real device; list the example in CANNOT_RUN"));
        }
        for (option, value) in REDUCED_VALUES {
            self.replace_value(option, value);
        }
        if let Some(index) = self.index_of("--midi") {
            self.words[index] = format!("--midi-port={NO_CONTROLLER}");
        }

        // An export of an input has the input's size, and the fixtures are already small.
        let needs_size = match self.subcommand.as_deref() {
            Some("render") => !self.has("--input"),
            Some("bench" | "profile") | None => true,
            Some(_) => false,
        };
        if needs_size && !self.has("--size") {
            self.add_arguments(&["--size", SMALL_SIZE]);
        }
        Ok(())
    }

    /// Adds `arguments` after those of `halfshade`, and before any redirection or further command.
    pub fn add_arguments(&mut self, arguments: &[&str]) {
        let end = self.end_of_arguments();
        let arguments = arguments.iter().map(|argument| argument.to_string());
        self.words.splice(end..end, arguments);
    }

    /// Removes everything but `halfshade` and its arguments.
    pub fn remove_shell_syntax(&mut self) {
        self.words.truncate(self.end_of_arguments());
        self.words.drain(..program_index(&self.words).unwrap());
    }

    /// Returns the files and folders that the command line must create.
    pub fn outputs(&self) -> Vec<&str> {
        let pairs = self.words.windows(2);
        pairs
            .filter(|pair| ["-o", "--output", ">", "new"].contains(&pair[0].as_str()) && !pair[1].starts_with('-'))
            .map(|pair| pair[1].as_str())
            .collect()
    }

    pub fn text(&self) -> String {
        self.words.join(" ")
    }

    /// Gives `option` this `value`, if the command line has that option.
    fn replace_value(&mut self, option: &str, value: &str) {
        let Some(index) = self.index_of(option) else { return };
        if self.words[index] == option {
            self.words[index + 1] = value.to_owned();
        } else {
            self.words[index] = format!("{option}={value}");
        }
    }

    fn has(&self, option: &str) -> bool {
        self.index_of(option).is_some()
    }

    /// Returns the index of the word that is `option`, or `option=value`.
    fn index_of(&self, option: &str) -> Option<usize> {
        self.words
            .iter()
            .position(|word| word.split('=').next() == Some(option))
    }

    /// Returns the index of the first word after the arguments of `halfshade`.
    fn end_of_arguments(&self) -> usize {
        let start = program_index(&self.words).unwrap();
        let is_argument = |word: &&String| !word.starts_with(['>', '<', '|', '&', ';']) && !word.starts_with("2>");
        start + self.words[start..].iter().take_while(is_argument).count()
    }
}
