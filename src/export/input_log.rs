//! The frames that led up to a picture of a shader with state, and how they are stored as text.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::limits;
use crate::render::{Frame, Keyboard, ParameterValues, Viewpoint};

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
#[derive(Serialize, Deserialize)]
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
    #[serde(default)]
    beat_lead: f32,
}

/// How many fields a [`StoredFrame`] has.
const FIELD_COUNT: usize = 11;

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

/// Returns the stored form of `frames`. It is ASCII, as a compressed text chunk needs.
pub fn write(frames: &[Frame]) -> String {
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
    text
}

/// Parses the frames up to frame `last_number`. Returns None if the text is damaged.
pub fn read(text: &str, last_number: u32) -> Option<Vec<Frame>> {
    let count = u32::try_from(text.lines().count()).ok()?;
    if count == 0 || count > limits::REMEMBERED_FRAMES {
        return None;
    }
    let first_number = last_number.checked_sub(count - 1)?;

    let mut frames: Vec<Frame> = Vec::new();
    let mut fields = Map::new();
    for (number, line) in (first_number..=last_number).zip(text.lines()) {
        let changes: Map<_, _> = serde_json::from_str(line).ok()?;
        let has_new_keys = changes.contains_key("keys");
        let has_new_values = changes.contains_key("set");
        fields.extend(changes);
        let stored = StoredFrame::deserialize(&fields).ok()?;
        let has_too_many_keys = stored.keys.iter().any(|row| row.len() > 256);
        if stored.set.len() > limits::PARAMETERS || fields.len() > FIELD_COUNT || has_too_many_keys {
            return None;
        }
        // Frames share their keyboard and their values until those change.
        let keyboard = match frames.last() {
            Some(last) if !has_new_keys => last.keyboard.clone(),
            _ => keyboard_of(&stored.keys),
        };
        let parameters = match frames.last() {
            Some(last) if !has_new_values => last.parameters.clone(),
            _ => ParameterValues(Arc::new(stored.set)),
        };
        frames.push(Frame {
            number,
            time: stored.time,
            delta: stored.delta,
            rate: stored.rate,
            date: stored.date,
            mouse: stored.mouse,
            pointer: stored.pointer,
            keyboard,
            parameters,
            viewpoint: stored.viewpoint,
            restarted: stored.restarted,
            beat_lead: stored.beat_lead,
        });
    }
    let starts_with_empty_buffers = first_number == 0 || frames[0].restarted == first_number;
    starts_with_empty_buffers.then_some(frames)
}
