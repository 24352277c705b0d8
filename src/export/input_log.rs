//! The frames that led up to a picture of a shader with state, and how they are stored as text.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::limits;
use crate::render::{Frame, Keyboard, ParameterValues, Viewpoint};

/// The cause that is reported for a PNG whose snapshot or input log cannot be parsed.
pub(super) const DAMAGED: &str = "the frame data in its text chunks is damaged";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum InputLog {
    /// The frames came at an even rate with the picture's own input, or nobody kept them.
    #[default]
    Even,
    /// The frames from one with empty buffers up to the picture's own, so at least one. They set only the parameters
    /// that changed on the way.
    Frames(Arc<[Frame]>),
    /// No replay can reach the picture, for this reason.
    Lost(String),
}

/// A frame as it is stored. Each is a line of JSON, with only the fields that differ from the line before.
#[derive(Serialize)]
struct StoredFrame {
    time: f64,
    delta: f32,
    rate: f32,
    date: [f32; 4],
    mouse: [f32; 4],
    pointer: [f32; 2],
    keys: Keys,
    set: BTreeMap<String, [f32; 4]>,
    viewpoint: Viewpoint,
    restarted: u32,
    beat_lead: f32,
}

/// One line of the stored form, in which the fields of [`StoredFrame`] that have not changed are missing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Changes {
    time: Option<f64>,
    delta: Option<f32>,
    rate: Option<f32>,
    date: Option<[f32; 4]>,
    mouse: Option<[f32; 4]>,
    pointer: Option<[f32; 2]>,
    keys: Option<Keys>,
    set: Option<BTreeMap<String, [f32; 4]>>,
    viewpoint: Option<Viewpoint>,
    restarted: Option<u32>,
    beat_lead: Option<f32>,
}

impl Changes {
    /// Returns the frame that follows `last`. It shares the keyboard and the values of `last` unless those change.
    fn apply_to(self, last: &Frame, number: u32) -> Frame {
        Frame {
            number,
            time: self.time.unwrap_or(last.time),
            delta: self.delta.unwrap_or(last.delta),
            rate: self.rate.unwrap_or(last.rate),
            date: self.date.unwrap_or(last.date),
            mouse: self.mouse.unwrap_or(last.mouse),
            pointer: self.pointer.unwrap_or(last.pointer),
            keyboard: match &self.keys {
                Some(keys) => keyboard_of(keys),
                None => last.keyboard.clone(),
            },
            parameters: match self.set {
                Some(values) => ParameterValues(Arc::new(values)),
                None => last.parameters.clone(),
            },
            viewpoint: self.viewpoint.unwrap_or(last.viewpoint),
            restarted: self.restarted.unwrap_or(last.restarted),
            beat_lead: self.beat_lead.unwrap_or(last.beat_lead),
        }
    }
}

/// For each row of the keyboard texture, the codes of the keys that are on.
pub type Keys = [Vec<u8>; 4];

pub fn keys_of(keyboard: &Keyboard) -> Keys {
    let codes_in = |row: &[u8; 256]| (0..=u8::MAX).filter(|&code| row[usize::from(code)] != 0).collect();
    keyboard.0.each_ref().map(codes_in)
}

pub fn keyboard_of(keys: &Keys) -> Keyboard {
    let mut rows = [[0; 256]; 4];
    for (row, codes) in rows.iter_mut().zip(keys) {
        for &code in codes {
            row[usize::from(code)] = 255;
        }
    }
    Keyboard(Arc::new(rows))
}

/// Returns the stored form of `frames`. It is ASCII, as a compressed text chunk needs. Fails, with the reason, if
/// [`read`] would refuse it.
pub fn write(frames: &[Frame]) -> Result<String, String> {
    let mut text = String::new();
    let mut last_fields = Map::new();
    for frame in frames {
        let stored = StoredFrame {
            time: frame.time,
            delta: frame.delta,
            rate: frame.rate,
            date: frame.date,
            mouse: frame.mouse,
            pointer: frame.pointer,
            keys: keys_of(&frame.keyboard),
            set: BTreeMap::clone(&frame.parameters.0),
            viewpoint: frame.viewpoint,
            restarted: frame.restarted,
            beat_lead: frame.beat_lead,
        };
        // Going through text lets a 32-bit float keep its few digits.
        let parsed = serde_json::to_string(&stored).and_then(|line| serde_json::from_str(&line));
        let mut fields: Map<_, _> = parsed.unwrap_or_default();
        fields.retain(|name, value| last_fields.insert(name.clone(), value.clone()).as_ref() != Some(value));
        for unit in Value::Object(fields).to_string().encode_utf16() {
            match u8::try_from(unit).ok().filter(u8::is_ascii) {
                Some(byte) => text.push(byte.into()),
                None => text += &format!("\\u{unit:04x}"),
            }
        }
        text.push('\n');
    }
    check_size(&text)?;
    Ok(text)
}

/// Fails if the stored form is past a limit. This is much quicker than parsing it.
fn check_size(text: &str) -> Result<(), String> {
    let past_limit = |limit: usize, unit: &str| Err(format!("its input log is past the limit of {limit} {unit}"));
    if text.len() > limits::INPUT_LOG_BYTES {
        return past_limit(limits::INPUT_LOG_BYTES >> 20, "MiB");
    }
    if text.lines().count() > limits::INPUT_LOG_FRAMES as usize {
        return past_limit(limits::INPUT_LOG_FRAMES as usize, "frames");
    }
    if text.lines().any(|line| line.len() > limits::INPUT_LOG_FRAME_BYTES) {
        return past_limit(limits::INPUT_LOG_FRAME_BYTES >> 10, "KiB a frame");
    }
    // The memory that a log takes is mostly that of its vectors, and each of those opens a bracket.
    if text.bytes().filter(|&byte| byte == b'[').count() > limits::INPUT_LOG_VECTORS {
        return past_limit(limits::INPUT_LOG_VECTORS, "vectors");
    }
    Ok(())
}

/// Parses the frames up to frame `last_number`. Returns the cause if the text is damaged or past a limit.
pub fn read(text: &str, last_number: u32) -> Result<Vec<Frame>, String> {
    check_size(text)?;
    Ok(parse(text, last_number).ok_or(DAMAGED)?)
}

fn parse(text: &str, last_number: u32) -> Option<Vec<Frame>> {
    let count = u32::try_from(text.lines().count()).ok()?;
    let first_number = last_number.checked_sub(count.checked_sub(1)?)?;

    let mut frames = Vec::new();
    let mut last = Frame::default();
    for (number, line) in (first_number..=last_number).zip(text.lines()) {
        let changes: Changes = serde_json::from_str(line).ok()?;
        if frames.is_empty() && changes.time.is_none() {
            return None;
        }
        last = changes.apply_to(&last, number);
        if last.parameters.0.len() > limits::PARAMETERS {
            return None;
        }
        frames.push(last.clone());
    }
    let starts_with_empty_buffers = first_number == 0 || frames[0].restarted == first_number;
    starts_with_empty_buffers.then_some(frames)
}
