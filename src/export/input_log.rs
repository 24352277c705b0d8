//! The frames that led up to a moment of a shader with state, and their form as text.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::limits;
use crate::render::{Frame, Keyboard, ParameterValues, Viewpoint};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum InputLog {
    /// They came at an even pace, with the moment's own input, or nobody kept them.
    #[default]
    Even,
    /// From frame 0 to the moment's own. They set only those parameters that changed on the way.
    Frames(Arc<[Frame]>),
    /// No play can get there, for this reason.
    Lost(String),
}

/// A frame as it is stored. Each is a line of JSON, with only the fields that differ from the line before.
#[derive(Serialize, Deserialize)]
struct Stored {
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

/// For each of the keyboard's rows, the codes that are on.
pub type Keys = [Vec<u8>; 4];

pub fn keys_of(keyboard: &Keyboard) -> Keys {
    keyboard
        .0
        .each_ref()
        .map(|row| (0..=u8::MAX).filter(|&key| row[usize::from(key)] != 0).collect())
}

pub fn keyboard_of(keys: &Keys) -> Keyboard {
    Keyboard(Arc::new(keys.each_ref().map(|on| {
        std::array::from_fn(|key| if on.contains(&(key as u8)) { 255 } else { 0 })
    })))
}

/// It is ASCII, as a compressed text chunk needs.
pub fn write(frames: &[Frame]) -> String {
    let (mut text, mut last) = (String::new(), Map::new());
    for frame in frames {
        let Frame {
            time,
            delta,
            rate,
            date,
            mouse,
            pointer,
            viewpoint,
            restarted,
            beat_lead,
            ..
        } = *frame;
        let (keys, set) = (keys_of(&frame.keyboard), BTreeMap::clone(&frame.parameters.0));
        // By way of text, so that a 32-bit float keeps its few digits.
        let line = serde_json::to_string(&Stored {
            time,
            delta,
            rate,
            date,
            mouse,
            pointer,
            keys,
            set,
            viewpoint,
            restarted,
            beat_lead,
        });
        let mut fields: Map<_, _> = line.and_then(|line| serde_json::from_str(&line)).unwrap_or_default();
        fields.retain(|name, value| last.insert(name.clone(), value.clone()).as_ref() != Some(value));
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

pub fn read(text: &str) -> Option<Vec<Frame>> {
    let (mut frames, mut fields, mut frame) = (Vec::new(), Map::new(), Frame::default());
    for (number, line) in (0..limits::REMEMBERED_FRAMES).zip(text.lines()) {
        let changes: Map<_, _> = serde_json::from_str(line).ok()?;
        let [has_keys, has_values] = ["keys", "set"].map(|name| changes.contains_key(name));
        fields.extend(changes);
        let Stored {
            time,
            delta,
            rate,
            date,
            mouse,
            pointer,
            keys,
            set,
            viewpoint,
            restarted,
            beat_lead,
        } = Stored::deserialize(&fields).ok()?;
        if set.len() > limits::PARAMETERS || fields.len() > 11 || keys.iter().any(|row| row.len() > 256) {
            return None;
        }
        let keyboard = if has_keys { keyboard_of(&keys) } else { frame.keyboard };
        let parameters = if has_values {
            ParameterValues(Arc::new(set))
        } else {
            frame.parameters
        };
        frame = Frame {
            number,
            time,
            delta,
            rate,
            date,
            mouse,
            pointer,
            keyboard,
            parameters,
            viewpoint,
            restarted,
            beat_lead,
        };
        frames.push(frame.clone());
    }
    Some(frames)
}
