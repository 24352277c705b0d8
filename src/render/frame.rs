//! The time and the input that one frame is drawn with.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::plan::KeySet;

/// Everything that can change from one frame to the next: time, input and parameter values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The value of `iFrame`. Frame 0 starts with cleared buffers.
    pub number: u32,
    /// The value of `iTime`, in seconds.
    pub time: f64,
    /// The value of `iTimeDelta`, in seconds.
    pub delta: f32,
    /// The value of `iFrameRate`, in frames a second.
    pub rate: f32,
    /// The value of `iDate`: the year, the month from 0, the day from 1, and the seconds since midnight.
    pub date: [f32; 4],
    /// The value of `iMouse`.
    pub mouse: [f32; 4],
    /// The mouse's position, whether or not a button is held, as shaders for glslViewer and GLSL Sandbox read it. It is
    /// [`Frame::NO_POINTER`] until the mouse has been over the canvas.
    pub pointer: [f32; 2],
    /// The key states that a keyboard channel reads.
    pub keyboard: Keyboard,
    /// Values for the shader's parameters. A parameter that has none here keeps the value that it was loaded with.
    pub parameters: ParameterValues,
    /// The pose of the free camera, which gives `iViewMatrix`.
    pub viewpoint: Viewpoint,
    /// The number of the frame in which the passes with `#iRestart` last restarted.
    pub restarted: u32,
    /// The offset of `iBeat`, in beats, from a count that starts at time 0 and runs at 120 beats a minute.
    pub beat_lead: f32,
}

impl Frame {
    /// The value of [`Frame::pointer`] when the mouse's position is unknown. No mouse reports a negative zero, so a
    /// shader's dialect can recognise it and substitute its own starting position.
    pub const NO_POINTER: [f32; 2] = [-0.0; 2];

    /// The default tempo. This must equal the factor of `iTime` in the shaders' definition of `iBeat`.
    pub(crate) const BEATS_PER_SECOND: f64 = 2.0;

    /// Sets the parameter `name` for this frame. `value` has one number for each component, or a single number for all
    /// of them. A bool is 0 or 1.
    pub fn set_parameter(&mut self, name: &str, value: &[f32]) {
        let components = match value {
            [single] => [*single; 4],
            _ => std::array::from_fn(|index| value.get(index).copied().unwrap_or(0.0)),
        };
        Arc::make_mut(&mut self.parameters.0).insert(name.to_owned(), components);
    }

    /// Returns this frame with its mouse coordinates scaled from a canvas of size `from` to one of size `to`.
    pub(crate) fn resized(mut self, from: [u32; 2], to: [u32; 2]) -> Self {
        for axis in 0..2 {
            let scale = |coordinate: f32| (f64::from(coordinate) * f64::from(to[axis]) / f64::from(from[axis])) as f32;
            // `iMouse` holds two positions: that of the drag in xy, and that of the click in zw.
            self.mouse[axis] = scale(self.mouse[axis]);
            self.mouse[axis + 2] = scale(self.mouse[axis + 2]);
            self.pointer[axis] = scale(self.pointer[axis]);
        }
        self
    }
}

/// The pose of the free camera, relative to its rest pose. At rest the camera looks along -z, with y up.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Viewpoint {
    /// The camera's position, in the scene's units.
    pub position: [f32; 3],
    /// The camera's turn to the left, in radians.
    pub yaw: f32,
    /// The camera's tilt upwards, in radians.
    pub pitch: f32,
    /// Whether the pose differs from that of the previous frame.
    pub has_moved: bool,
}

impl Viewpoint {
    /// Returns the column-major matrix from camera space to scene space.
    pub(crate) fn matrix(self) -> [[f32; 4]; 4] {
        let (sin_yaw, cos_yaw) = self.yaw.sin_cos();
        let (sin_pitch, cos_pitch) = self.pitch.sin_cos();
        let [x, y, z] = self.position;
        let right = [cos_yaw, 0.0, -sin_yaw, 0.0];
        let up = [sin_yaw * sin_pitch, cos_pitch, cos_yaw * sin_pitch, 0.0];
        let back = [sin_yaw * cos_pitch, -sin_pitch, cos_yaw * cos_pitch, 0.0];
        let translation = [x, y, z, 1.0];
        [right, up, back, translation]
    }
}

/// Parameter values by name, each padded to four components. Clones are cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParameterValues(pub(crate) Arc<BTreeMap<String, [f32; 4]>>);

/// The texels of the keyboard texture, with one column for each JavaScript `keyCode`. The four rows say whether a key
/// is held, was pressed since the last frame, is toggled, and was released since the last frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keyboard(pub(crate) Arc<[[u8; 256]; 4]>);

impl Default for Keyboard {
    fn default() -> Self {
        Self(Arc::new([Self::EMPTY_ROW; 4]))
    }
}

impl Keyboard {
    // The rows of the texture.
    const HELD: usize = 0;
    const PRESSED: usize = 1;
    const TOGGLED: usize = 2;
    const RELEASED: usize = 3;

    // The two values of a texel, which a shader reads as 0 and 1.
    const OFF: u8 = 0;
    const ON: u8 = 255;
    const EMPTY_ROW: [u8; 256] = [Self::OFF; 256];

    /// Whether a key has been pressed an odd number of times.
    pub(crate) fn is_toggled(&self, key_code: u8) -> bool {
        self.0[Self::TOGGLED][usize::from(key_code)] != Self::OFF
    }

    pub(crate) fn is_held(&self, key_code: u8) -> bool {
        self.0[Self::HELD][usize::from(key_code)] != Self::OFF
    }

    /// Returns a key's texel in each row.
    pub(crate) fn state_of(&self, key_code: u8) -> [u8; 4] {
        self.0.each_ref().map(|row| row[usize::from(key_code)])
    }

    /// Returns this keyboard with all keys but `keys` turned off in every row.
    pub(crate) fn with_only(&self, keys: KeySet) -> Self {
        let mut rows = *self.0;
        for key_code in (0..=u8::MAX).filter(|&key_code| !keys.contains(key_code)) {
            for row in &mut rows {
                row[usize::from(key_code)] = Self::OFF;
            }
        }
        Self(Arc::new(rows))
    }

    /// Makes the same keys toggled as on `other`.
    pub(crate) fn copy_toggles_from(&mut self, other: &Self) {
        if self.0[Self::TOGGLED] != other.0[Self::TOGGLED] {
            Arc::make_mut(&mut self.0)[Self::TOGGLED] = other.0[Self::TOGGLED];
        }
    }

    /// Records that a key went down or up. A key repeat changes nothing.
    pub fn set(&mut self, key_code: u8, down: bool) {
        let key = usize::from(key_code);
        let rows = Arc::make_mut(&mut self.0);
        let was_held = rows[Self::HELD][key] != Self::OFF;
        if !down {
            rows[Self::HELD][key] = Self::OFF;
            rows[Self::PRESSED][key] = Self::OFF;
            if was_held {
                rows[Self::RELEASED][key] = Self::ON;
            }
        } else if !was_held {
            rows[Self::HELD][key] = Self::ON;
            rows[Self::PRESSED][key] = Self::ON;
            rows[Self::TOGGLED][key] ^= Self::ON;
        }
    }

    /// Clears the presses and releases. Call this after each frame, so that each of them shows in one frame only.
    pub fn end_frame(&mut self) {
        // Stored frames share one allocation until the keyboard changes, so do not copy it without need.
        if self.0[Self::PRESSED] == Self::EMPTY_ROW && self.0[Self::RELEASED] == Self::EMPTY_ROW {
            return;
        }
        let rows = Arc::make_mut(&mut self.0);
        rows[Self::PRESSED] = Self::EMPTY_ROW;
        rows[Self::RELEASED] = Self::EMPTY_ROW;
    }
}

/// Produces the frames of a playback that starts at time 0 and has a fixed frame rate.
#[derive(Clone, Debug)]
pub struct Timeline {
    /// The number of frames a second.
    pub fps: f64,
    /// The date and time at frame 0.
    pub date: DateTime,
    /// The position at which the mouse button is held throughout, in pixels from the bottom left.
    pub mouse: Option<[f32; 2]>,
}

impl Default for Timeline {
    /// Returns a timeline of 60 frames a second that starts at the current date and has no mouse.
    fn default() -> Self {
        Self {
            fps: 60.0,
            date: jiff::Zoned::now().datetime(),
            mouse: None,
        }
    }
}

impl Timeline {
    /// Returns the number of the frame whose time is nearest to `seconds`.
    pub fn number_at(&self, seconds: f64) -> u32 {
        (seconds * self.fps).round() as u32
    }

    /// Returns the time and the input of frame `number`.
    pub fn frame(&self, number: u32) -> Frame {
        let time = f64::from(number) / self.fps;
        // `iMouse.w` is positive only in the frame of the click.
        let mouse = match self.mouse {
            Some([x, y]) if number == 0 => [x, y, x, y],
            Some([x, y]) => [x, y, x, -y],
            None => [0.0; 4],
        };
        Frame {
            number,
            time,
            delta: self.fps.recip() as f32,
            rate: self.fps as f32,
            date: date_uniform(self.date, time),
            mouse,
            pointer: self.mouse.unwrap_or(Frame::NO_POINTER),
            ..Frame::default()
        }
    }
}

/// Returns the value of `iDate` at `seconds` after `start`.
pub(crate) fn date_uniform(start: DateTime, seconds: f64) -> [f32; 4] {
    let elapsed = SignedDuration::try_from_secs_f64(seconds).unwrap_or(SignedDuration::MAX);
    let now = start.saturating_add(elapsed);
    let since_midnight = now.time().duration_since(jiff::civil::Time::midnight());
    [
        now.year().into(),
        (now.month() - 1).into(),
        now.day().into(),
        since_midnight.as_secs_f64() as f32,
    ]
}
