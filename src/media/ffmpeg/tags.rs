//! Reads and writes a file's tags and chapters in ffmpeg's `ffmetadata` format.

use std::fmt;
use std::process::Command;

use super::capture_output;

/// The names and values of the tags of a file, a stream or a chapter.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags(pub Vec<Tag>);

#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    pub name: String,
    pub value: String,
}

/// Everything that describes a file, apart from its codecs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileTags {
    pub global: Tags,
    /// The tags of each stream that the command mapped.
    pub streams: Vec<Tags>,
    pub chapters: Vec<Chapter>,
}

/// A chapter, whose times are in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Chapter {
    pub start: f64,
    pub end: f64,
    pub title: Option<String>,
}

impl Tags {
    /// Returns the value of a tag. Case is ignored, because Matroska writes names in capitals.
    pub fn get(&self, name: &str) -> Option<&str> {
        let tag = self.0.iter().find(|tag| tag.name.eq_ignore_ascii_case(name))?;
        Some(&tag.value)
    }

    pub fn push(&mut self, name: &str, value: &str) {
        self.0.push(Tag {
            name: name.to_owned(),
            value: value.to_owned(),
        });
    }
}

impl FileTags {
    /// Reads a file's tags and chapters by running an ffmpeg `command` that has the file as its input, and maps at
    /// least one stream.
    pub fn read(command: &mut Command) -> Result<Self, String> {
        // Without `-map_metadata`, ffmpeg would leave out the date.
        command.args(["-c", "copy", "-frames", "1", "-map_metadata", "0"]);
        let text = capture_output(command.args(["-f", "ffmetadata", "pipe:1"]))?;
        Ok(Self::parse(&String::from_utf8_lossy(&text)))
    }

    /// Parses `ffmetadata` text: the global tags, followed by a section for each stream and each chapter.
    fn parse(text: &str) -> Self {
        let mut global = Tags::default();
        let mut streams = Vec::new();
        let mut chapters = Vec::new();
        let mut section = &mut global;
        for line in split_lines(text) {
            match line.value {
                Some(value) => section.push(&line.name, &value),
                None if line.name == "[STREAM]" => section = streams.push_mut(Tags::default()),
                None if line.name == "[CHAPTER]" => section = chapters.push_mut(Tags::default()),
                None => {}
            }
        }
        Self {
            global,
            streams,
            chapters: chapters.iter().filter_map(Chapter::from_section).collect(),
        }
    }
}

/// Writes the global tags and the chapters as a file that ffmpeg can read.
impl fmt::Display for FileTags {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, ";FFMETADATA1")?;
        for tag in &self.global.0 {
            writeln!(out, "{}={}", escape(&tag.name), escape(&tag.value))?;
        }
        for chapter in &self.chapters {
            writeln!(out, "[CHAPTER]\nTIMEBASE=1/1000")?;
            writeln!(out, "START={:.0}\nEND={:.0}", chapter.start * 1e3, chapter.end * 1e3)?;
            if let Some(title) = &chapter.title {
                writeln!(out, "title={}", escape(title))?;
            }
        }
        Ok(())
    }
}

impl Chapter {
    /// Converts the entries of a `[CHAPTER]` section to a chapter. Returns `None` if its times are missing or
    /// malformed.
    fn from_section(section: &Tags) -> Option<Self> {
        let number = |text: &str| text.parse::<f64>().ok();
        let (numerator, denominator) = section.get("TIMEBASE")?.split_once('/')?;
        let tick = number(numerator)? / number(denominator)?;
        Some(Self {
            start: number(section.get("START")?)? * tick,
            end: number(section.get("END")?)? * tick,
            title: section.get("title").map(str::to_owned),
        })
    }
}

/// A line with its escapes resolved. One with no `=`, such as a section's heading, has only a name.
#[derive(Default)]
struct Line {
    name: String,
    value: Option<String>,
}

/// Splits `text` at each line break and at the first `=` of each line, unless a backslash escapes them.
fn split_lines(text: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut line = Line::default();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\n' => lines.push(std::mem::take(&mut line)),
            '=' if line.value.is_none() => line.value = Some(String::new()),
            _ => {
                let field = line.value.as_mut().unwrap_or(&mut line.name);
                if character == '\\' {
                    field.extend(characters.next());
                } else {
                    field.push(character);
                }
            }
        }
    }
    lines
}

/// Puts a backslash before each character of `text` that has a meaning in the `ffmetadata` format.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if matches!(character, '=' | ';' | '#' | '[' | '\\' | '\n' | '\r') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
