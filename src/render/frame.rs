//! The time and the input that one frame sees.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::SignedDuration;
use jiff::civil::DateTime;

/// Everything that changes from frame to frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// `iFrame`. Frame 0 starts with empty buffers.
    pub number: u32,
    /// `iTime`, in seconds.
    pub time: f64,
    /// `iTimeDelta`.
    pub delta: f32,
    /// `iFrameRate`.
    pub rate: f32,
    /// `iDate`: the year, the month from 0, the day from 1, and seconds since midnight.
    pub date: [f32; 4],
    /// `iMouse`.
    pub mouse: [f32; 4],
    /// Where the mouse is, held or not. Shaders for glslViewer and GLSL Sandbox follow it. Before it has
    /// been anywhere, it is [`Frame::NO_POINTER`].
    pub pointer: [f32; 2],
    /// What a keyboard channel reads.
    pub keyboard: Keyboard,
    /// A parameter that is not among them has the value that it was loaded with.
    pub parameters: ParameterValues,
    /// What `iViewMatrix` follows.
    pub viewpoint: Viewpoint,
    /// The number of the frame in which the passes with `#iRestart` last started again.
    pub restarted: u32,
    /// How far `iBeat` is ahead of a count from time 0 at 120 beats a minute.
    pub beat_lead: f32,
}

/// Where the free camera is, as seen from its place of rest. It looks along -z, with y up.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Viewpoint {
    /// In the scene's units.
    pub position: [f32; 3],
    /// To the left, in radians.
    pub yaw: f32,
    /// Upwards, in radians.
    pub pitch: f32,
    /// Whether the frame before had another.
    pub has_moved: bool,
}

impl Viewpoint {
    /// From the camera's space to the scene's. Its columns are right, up, back and the position.
    pub(crate) fn matrix(self) -> [[f32; 4]; 4] {
        let ((yaw_sine, yaw_cosine), (pitch_sine, pitch_cosine)) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        let [x, y, z] = self.position;
        [
            [yaw_cosine, 0.0, -yaw_sine, 0.0],
            [yaw_sine * pitch_sine, pitch_cosine, yaw_cosine * pitch_sine, 0.0],
            [yaw_sine * pitch_cosine, -pitch_sine, yaw_cosine * pitch_cosine, 0.0],
            [x, y, z, 1.0],
        ]
    }
}

/// Values by the names of their parameters, each filled up to four components.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParameterValues(pub(crate) Arc<BTreeMap<String, [f32; 4]>>);

impl Frame {
    /// Gives a parameter one number for each of its components, or one for all. A bool is 0 or 1.
    pub fn set_parameter(&mut self, name: &str, value: &[f32]) {
        let component = |index: usize| {
            value
                .get(if value.len() == 1 { 0 } else { index })
                .copied()
                .unwrap_or_default()
        };
        Arc::make_mut(&mut self.parameters.0).insert(name.to_owned(), std::array::from_fn(component));
    }
}

impl Frame {
    /// With the mouse in the same place of a canvas of another size.
    pub(crate) fn resized(mut self, from: [u32; 2], to: [u32; 2]) -> Self {
        for (at, axis) in self
            .mouse
            .iter_mut()
            .chain(&mut self.pointer)
            .zip([0, 1].into_iter().cycle())
        {
            *at = (f64::from(*at) * f64::from(to[axis]) / f64::from(from[axis])) as f32;
        }
        self
    }

    /// The twin of the factor in `iBeat`'s value.
    pub(crate) const BEATS_A_SECOND: f64 = 2.0;

    /// A negative zero, which is no place that a mouse reports. Each viewer has its own place for the mouse to start at.
    pub const NO_POINTER: [f32; 2] = [-0.0; 2];
}

/// Rows indexed by JavaScript's `keyCode`: held, pressed since the last frame, toggled, and released since then.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keyboard(pub(crate) Arc<[[u8; 256]; 4]>);

impl Default for Keyboard {
    fn default() -> Self {
        Self(Arc::new([[0; 256]; 4]))
    }
}

impl Keyboard {
    /// Whether a key has gone down an odd number of times.
    pub(crate) fn is_toggled(&self, key_code: u8) -> bool {
        self.0[2][usize::from(key_code)] != 0
    }

    /// Notes a press or a release. A repeat changes nothing.
    pub fn set(&mut self, key_code: u8, down: bool) {
        let [held, pressed, toggled, released] = Arc::make_mut(&mut self.0)
            .each_mut()
            .map(|row| &mut row[usize::from(key_code)]);
        if !down {
            (*held, *pressed, *released) = (0, 0, *released | *held);
        } else if *held == 0 {
            (*held, *pressed, *toggled) = (255, 255, !*toggled);
        }
    }

    /// Call it after each frame, so that a press shows in one frame only.
    pub fn end_frame(&mut self) {
        // Frames that are kept share their keyboard for as long as it is the same.
        if [self.0[1], self.0[3]] != [[0; 256]; 2] {
            let rows = Arc::make_mut(&mut self.0);
            (rows[1], rows[3]) = ([0; 256], [0; 256]);
        }
    }
}

/// A play from time 0 at an exact frame rate.
#[derive(Clone, Debug)]
pub struct Timeline {
    /// Frames a second.
    pub fps: f64,
    /// The date and time at frame 0.
    pub date: DateTime,
    /// Where the mouse button is held, in pixels from the bottom left.
    pub mouse: Option<[f32; 2]>,
}

impl Default for Timeline {
    /// 60 frames a second, from now, with no mouse.
    fn default() -> Self {
        Self {
            fps: 60.0,
            date: jiff::Zoned::now().datetime(),
            mouse: None,
        }
    }
}

impl Timeline {
    /// The number of the frame nearest to `seconds`.
    pub fn number_at(&self, seconds: f64) -> u32 {
        (seconds * self.fps).round() as u32
    }

    /// The frame of that number.
    pub fn frame(&self, number: u32) -> Frame {
        let time = f64::from(number) / self.fps;
        Frame {
            number,
            time,
            delta: self.fps.recip() as f32,
            rate: self.fps as f32,
            date: date_uniform(self.date, time),
            mouse: self
                .mouse
                .map_or([0.0; 4], |[x, y]| [x, y, x, if number == 0 { y } else { -y }]),
            pointer: self.mouse.unwrap_or(Frame::NO_POINTER),
            ..Frame::default()
        }
    }
}

/// `iDate` at `seconds` after `start`.
pub(crate) fn date_uniform(start: DateTime, seconds: f64) -> [f32; 4] {
    let now = start.saturating_add(SignedDuration::try_from_secs_f64(seconds).unwrap_or(SignedDuration::MAX));
    let since_midnight = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
    [
        now.year().into(),
        (now.month() - 1).into(),
        now.day().into(),
        since_midnight as f32,
    ]
}
