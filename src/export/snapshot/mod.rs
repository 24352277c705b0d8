//! What it takes to draw a picture again, and how that is stored in the text chunks of a PNG.

mod literals;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use super::input_log::{self, DAMAGED, InputLog};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::plan::KeySet;
use crate::project::parameters::Anchor;
use crate::render::{Frame, Keyboard, Viewpoint};
use crate::{Setting, limits};

// The keywords of the chunks that every version writes.
const SHADER: &str = "Title";
const TIME: &str = "halfshade:time";
const NUMBER: &str = "halfshade:frame";
const DELTA_AND_RATE: &str = "halfshade:delta,rate";
const DATE: &str = "halfshade:date";
const MOUSE: &str = "halfshade:mouse";
const POINTER: &str = "halfshade:pointer";
const SIZE: &str = "halfshade:size";
const PARAMETER: &str = "halfshade:set";

// The keywords that version 2 added. Each chunk is left out where it has nothing to say.
const KEYS: &str = "halfshade:keys";
const VIEWPOINT: &str = "halfshade:viewpoint";
const BEAT_LEAD: &str = "halfshade:beat-lead";
const LOST: &str = "halfshade:lost";
/// The keyword of the input log, which is the only compressed chunk.
pub(super) const PAST: &str = "halfshade:past";

// The keywords that version 3 added.
const PATH: &str = "halfshade:path";
const RESTARTED: &str = "halfshade:restarted";
const ANCHORS: &str = "halfshade:anchors";
const SAMPLES: &str = "halfshade:samples";

/// One frame of a shader, with everything that `--like` needs to draw it again.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameSnapshot {
    /// The shader's name. It is never a path, because pictures get published.
    pub shader: String,
    pub frame: Frame,
    /// The size of the canvas that the mouse's position refers to.
    pub size: [u32; 2],
    /// The parameters' names and values.
    pub parameters: Vec<(String, String)>,
    /// What finds each literal among the parameters again after an edit, by its name. Older pictures have none.
    pub anchors: BTreeMap<String, Anchor>,
    /// The frames that led up to this one.
    pub input_log: InputLog,
    /// Whether the frame was drawn on the compute path, whose rounding can differ. Older pictures do not say.
    pub uses_compute: Option<bool>,
    /// The number of samples per pixel that `--like` takes by default. Only a supersampled screenshot has more than
    /// one.
    pub samples: u32,
}

impl FrameSnapshot {
    /// Returns the snapshot for a canvas of another size, with the mouse in the same place of the picture.
    pub fn resized(mut self, size: [u32; 2]) -> Self {
        self.frame = self.frame.resized(self.size, size);
        if let InputLog::Frames(frames) = &mut self.input_log {
            let resize = |frame: &Frame| frame.clone().resized(self.size, size);
            *frames = frames.iter().map(resize).collect();
        }
        Self { size, ..self }
    }

    /// Returns the parameters' values as settings. One that no longer fits the shader is ignored.
    pub fn settings(&self) -> Vec<Setting> {
        let to_setting = |(name, value): &(String, String)| Setting {
            anchor: self.anchors.get(name).cloned(),
            ..Setting::optional(name, value)
        };
        self.parameters.iter().map(to_setting).collect()
    }

    /// Removes all other keys from every frame. Pictures get published, and must not tell what was typed.
    pub fn keep_only_keys(&mut self, keys: KeySet) {
        self.frame.keyboard = self.frame.keyboard.with_only(keys);
        let InputLog::Frames(frames) = &mut self.input_log else {
            return;
        };
        // Consecutive frames share one keyboard until a key changes, and go on sharing it.
        let mut original = Keyboard::default();
        let mut filtered = Keyboard::default();
        for frame in Arc::make_mut(frames) {
            if frame.keyboard != original {
                original = frame.keyboard.clone();
                filtered = original.with_only(keys);
            }
            frame.keyboard = filtered.clone();
        }
    }

    /// Returns the size to draw at when the user gives none, or an error if it is past the limit.
    pub fn default_size(&self) -> Result<[u32; 2]> {
        let [width, height] = self.size;
        if u64::from(width) * u64::from(height) <= limits::LIKE_PIXELS {
            return Ok(self.size);
        }
        let message = format!(
            "that PNG asks for {width}x{height} pixels, past the limit of {} for --like",
            limits::LIKE_PIXELS
        );
        Err(Diagnostic::error(message)
            .hint("give the size that you want with --size")
            .into())
    }

    /// Fails if a shader with state cannot be replayed up to this frame.
    pub fn check_replay(&self) -> Result<()> {
        if let InputLog::Lost(reason) = &self.input_log {
            let message = format!("cannot replay the shader up to that frame: it keeps state, and {reason}");
            let hint = "a screenshot that is taken after a restart, or after scrubbing back, can be replayed";
            return Err(Diagnostic::error(message).hint(hint).into());
        }
        let frame_count = self.frame.number - self.first_frame_number();
        if frame_count > limits::LIKE_FRAMES {
            let message = format!(
                "the shader keeps state, and that PNG asks to play {frame_count} frames, past the limit of {} for --like",
                limits::LIKE_FRAMES
            );
            let hint = format!("to play that far, give --time {} in place of --like", self.frame.time);
            return Err(Diagnostic::error(message).hint(hint).into());
        }
        Ok(())
    }

    /// Returns the number of the frame that a replay starts with. That is 0, unless `#iRestart` has cleared all state
    /// since.
    pub fn first_frame_number(&self) -> u32 {
        match &self.input_log {
            InputLog::Frames(frames) => frames[0].number,
            _ => 0,
        }
    }

    /// Returns frame `number` of the replay that arrives at this snapshot.
    pub fn preroll(&self, number: u32) -> Frame {
        if let InputLog::Frames(frames) = &self.input_log {
            let index = number.saturating_sub(self.first_frame_number());
            let mut frame = frames.get(index as usize).unwrap_or(&self.frame).clone();
            frame.number = frame.number.min(number);
            return frame;
        }
        let mut frame = self.frame.clone();
        if number < frame.number {
            frame.time *= f64::from(number) / f64::from(frame.number);
            frame.date[3] -= (self.frame.time - frame.time) as f32;
            frame.number = number;
            // A button that is held was pressed in the first frame.
            let is_new_press = number == 0 && frame.mouse[2] > 0.0;
            frame.mouse[3] = frame.mouse[3].abs().copysign(if is_new_press { 1.0 } else { -1.0 });
        }
        frame
    }

    /// Returns the keyword and the text of each chunk.
    pub(super) fn chunks(&self) -> Vec<(&'static str, String)> {
        let frame = &self.frame;
        let mut chunks = vec![
            (SHADER, self.shader.clone()),
            (TIME, frame.time.to_string()),
            (NUMBER, frame.number.to_string()),
            (DELTA_AND_RATE, join_numbers([frame.delta, frame.rate])),
            (DATE, join_numbers(frame.date)),
            (MOUSE, join_numbers(frame.mouse)),
            (POINTER, join_numbers(frame.pointer)),
            (SIZE, join_numbers(self.size)),
        ];
        for (name, value) in &self.parameters {
            chunks.push((PARAMETER, format!("{name}={value}")));
        }
        if !self.anchors.is_empty() {
            chunks.push((ANCHORS, serde_json::json!(self.anchors).to_string()));
        }
        if frame.beat_lead != 0.0 {
            chunks.push((BEAT_LEAD, frame.beat_lead.to_string()));
        }
        if frame.keyboard != Keyboard::default() {
            chunks.push((KEYS, serde_json::json!(input_log::keys_of(&frame.keyboard)).to_string()));
        }
        if frame.viewpoint != Viewpoint::default() {
            chunks.push((VIEWPOINT, serde_json::json!(frame.viewpoint).to_string()));
        }
        if frame.restarted != 0 {
            chunks.push((RESTARTED, frame.restarted.to_string()));
        }
        if let Some(uses_compute) = self.uses_compute {
            chunks.push((PATH, if uses_compute { "compute" } else { "fragment" }.to_owned()));
        }
        if self.samples > 1 {
            chunks.push((SAMPLES, self.samples.to_string()));
        }
        match &self.input_log {
            InputLog::Even => {}
            InputLog::Frames(frames) => match input_log::write(frames) {
                Ok(text) => chunks.push((PAST, text)),
                Err(reason) => chunks.push((LOST, reason)),
            },
            InputLog::Lost(reason) => chunks.push((LOST, reason.clone())),
        }
        chunks
    }

    /// Reads the snapshot in a PNG that halfshade wrote.
    pub fn read(path: &Path) -> Result<Self> {
        let fail = |cause: &dyn Display| Error::file("read", path, cause);
        let reader = open_png(path)?;
        let mut chunks = plain_chunks(reader.info());
        if !chunks.iter().any(|(keyword, _)| *keyword == TIME) {
            return Err(fail(
                &"it does not record which frame it shows; use an unedited PNG that halfshade wrote",
            ));
        }
        let compressed_chunks = &reader.info().compressed_latin1_text;
        if let Some(chunk) = compressed_chunks.iter().find(|chunk| chunk.keyword == PAST) {
            let mut chunk = chunk.clone();
            let decompressed = chunk.decompress_text_with_limit(limits::INPUT_LOG_BYTES);
            let Ok(text) = decompressed.and_then(|()| chunk.get_text()) else {
                let limit = limits::INPUT_LOG_BYTES >> 20;
                return Err(fail(&format!(
                    "its input log is damaged, or past the limit of {limit} MiB"
                )));
            };
            chunks.push((PAST, text));
        }
        Self::parse(&chunks).map_err(|cause| fail(&cause))
    }

    /// Returns the name of the shader that a PNG is a snapshot of. It is quick, because the input log is not read.
    pub fn read_shader_name(path: &Path) -> Option<String> {
        Some(Self::read_without_input_log(path)?.shader)
    }

    /// Returns the number of samples per pixel that a PNG asks for. It is quick, because the input log is not read.
    pub fn read_samples(path: &Path) -> Option<u32> {
        Some(Self::read_without_input_log(path)?.samples)
    }

    fn read_without_input_log(path: &Path) -> Option<Self> {
        let reader = open_png(path).ok()?;
        Self::parse_frame(&plain_chunks(reader.info()))
    }

    /// Returns the cause if a chunk is missing, damaged or past a limit.
    fn parse(chunks: &[(&str, String)]) -> Result<Self, String> {
        let mut snapshot = Self::parse_frame(chunks).ok_or(DAMAGED)?;
        if snapshot.parameters.len().max(snapshot.anchors.len()) > limits::LIKE_SETTINGS {
            return Err(format!(
                "it sets more values than the limit of {}",
                limits::LIKE_SETTINGS
            ));
        }
        if let Some((_, text)) = chunks.iter().find(|(keyword, _)| *keyword == PAST) {
            snapshot.input_log = InputLog::Frames(input_log::read(text, snapshot.frame.number)?.into());
        }
        Ok(snapshot)
    }

    /// Parses everything but the input log. Returns None if a chunk is missing or damaged.
    fn parse_frame(chunks: &[(&str, String)]) -> Option<Self> {
        let texts_of = |wanted| {
            let matching = chunks.iter().filter(move |(keyword, _)| *keyword == wanted);
            matching.map(|(_, text)| text.as_str())
        };
        let text_of = |wanted| texts_of(wanted).next();

        let [time] = parse_numbers(text_of(TIME)?)?;
        let [number] = parse_numbers::<i32, 1>(text_of(NUMBER)?)?;
        let [delta, rate] = parse_numbers(text_of(DELTA_AND_RATE)?)?;
        let [beat_lead] = parse_numbers(text_of(BEAT_LEAD).unwrap_or("0"))?;
        let [restarted] = parse_numbers(text_of(RESTARTED).unwrap_or("0"))?;
        let [samples] = parse_numbers::<u32, 1>(text_of(SAMPLES).unwrap_or("1"))?;
        if !(1..=limits::SAMPLES).contains(&samples.into()) {
            return None;
        }
        let mut frame = Frame {
            number: number.try_into().ok()?,
            time,
            delta,
            rate,
            date: parse_numbers(text_of(DATE)?)?,
            mouse: parse_numbers(text_of(MOUSE)?)?,
            pointer: parse_numbers(text_of(POINTER)?)?,
            restarted,
            beat_lead,
            ..Frame::default()
        };
        if let Some(text) = text_of(KEYS) {
            frame.keyboard = input_log::keyboard_of(&serde_json::from_str(text).ok()?);
        }
        if let Some(text) = text_of(VIEWPOINT) {
            frame.viewpoint = serde_json::from_str(text).ok()?;
        }

        let input_log = match text_of(LOST) {
            Some(reason) => InputLog::Lost(reason.to_owned()),
            None => InputLog::Even,
        };
        let uses_compute = match text_of(PATH) {
            Some("compute") => Some(true),
            Some("fragment") => Some(false),
            Some(_) => return None,
            None => None,
        };
        let mut parameters = Vec::new();
        for text in texts_of(PARAMETER) {
            let (name, value) = text.split_once('=')?;
            parameters.push((name.to_owned(), value.to_owned()));
        }
        Some(Self {
            shader: text_of(SHADER)?.to_owned(),
            frame,
            size: parse_numbers(text_of(SIZE)?).filter(|size| !size.contains(&0))?,
            parameters,
            anchors: serde_json::from_str(text_of(ANCHORS).unwrap_or("{}")).ok()?,
            input_log,
            uses_compute,
            samples,
        })
    }
}

/// Reads a PNG up to its pixels.
fn open_png(path: &Path) -> Result<png::Reader<BufReader<File>>> {
    let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
    let reader = png::Decoder::new(BufReader::new(file)).read_info();
    reader.map_err(|cause| Error::file("read", path, format!("it is not a PNG, or is damaged ({cause})")))
}

/// Returns the keyword and the text of each text chunk that is not compressed.
fn plain_chunks<'a>(info: &'a png::Info) -> Vec<(&'a str, String)> {
    let mut chunks = Vec::new();
    for chunk in &info.uncompressed_latin1_text {
        chunks.push((chunk.keyword.as_str(), chunk.text.clone()));
    }
    for chunk in info.utf8_text.iter().filter(|chunk| !chunk.compressed) {
        if let Ok(text) = chunk.get_text() {
            chunks.push((chunk.keyword.as_str(), text));
        }
    }
    chunks
}

fn join_numbers<const N: usize>(numbers: [impl Display; N]) -> String {
    numbers.map(|number| number.to_string()).join(",")
}

/// Parses exactly `N` finite numbers with commas between them.
fn parse_numbers<T: FromStr + Copy + Into<f64>, const N: usize>(text: &str) -> Option<[T; N]> {
    let parse = |text: &str| text.parse().ok().filter(|&number: &T| number.into().is_finite());
    let numbers: Vec<T> = text.split(',').map(parse).collect::<Option<_>>()?;
    numbers.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Picture, Pixels, Timeline};

    fn snapshot() -> FrameSnapshot {
        let mut frame = Timeline {
            mouse: Some([1.5, 2.0]),
            ..Timeline::default()
        }
        .frame(7);
        frame.keyboard.set(32, true);
        frame.viewpoint.position[1] = 0.1;
        frame.beat_lead = 2.5;
        let parameters = vec![("TINT".into(), "1,0.5,0".into()), ("GAIN".into(), "2".into())];
        let mut frames: Vec<_> = (0..7)
            .map(|number| Timeline::default().frame(number))
            .chain([frame.clone()])
            .collect();
        frames[2].keyboard.set(65, true);
        frames[3].set_parameter("影.glsl:1:2", &[0.1]);
        frames[4].viewpoint.yaw = 0.3;
        FrameSnapshot {
            shader: "影".into(),
            frame,
            size: [1, 1],
            parameters,
            anchors: BTreeMap::from([("影.glsl:1:2".into(), Anchor(vec![1, u64::MAX]))]),
            input_log: InputLog::Frames(frames.into()),
            uses_compute: Some(true),
            samples: 16,
        }
    }

    #[test]
    fn a_snapshot_survives_a_png() {
        let snapshot = snapshot();
        let file = tempfile::NamedTempFile::new().unwrap();
        let picture = Picture {
            size: [1, 1],
            pixels: Pixels::Bytes(vec![0; 4]),
        };
        crate::export::write_png(&picture, Some(&snapshot), file.as_file()).unwrap();
        assert_eq!(FrameSnapshot::read(file.path()), Ok(snapshot));
    }

    #[test]
    fn an_input_log_may_start_at_a_restart_and_nowhere_else() {
        let frame = |number| Frame {
            number,
            restarted: 500,
            ..Frame::default()
        };
        let starting_at = |first| FrameSnapshot {
            frame: frame(502),
            input_log: InputLog::Frames((first..=502).map(frame).collect()),
            ..snapshot()
        };
        let parsed = FrameSnapshot::parse(&starting_at(500).chunks()).unwrap();
        assert_eq!(parsed, starting_at(500));
        assert_eq!(parsed.preroll(501), frame(501));
        assert!(FrameSnapshot::parse(&starting_at(501).chunks()).is_err());
    }

    #[test]
    fn damaged_values_are_refused() {
        for (keyword, text) in [
            (TIME, "NaN"),
            (NUMBER, "-1"),
            (SIZE, "0,1"),
            (MOUSE, "1,2"),
            (PARAMETER, "GAIN"),
            (PAST, "{}"),
            (KEYS, "["),
            (ANCHORS, "[1]"),
            (PATH, "vertex"),
            (SAMPLES, "0"),
            (SAMPLES, "4000000000"),
        ] {
            let chunks = [vec![(keyword, text.to_owned())], snapshot().chunks()].concat();
            assert!(FrameSnapshot::parse(&chunks).is_err(), "{keyword}");
        }
    }
}
