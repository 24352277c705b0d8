//! iMouse, exactly as the site gives it.

/// Positions are whole pixels of the canvas, from the bottom left.
#[derive(Clone, Debug)]
pub struct Mouse {
    /// Where it is, held or not.
    pub pointer: [f32; 2],
    position: [f32; 2],
    pressed_at: [f32; 2],
    is_held: bool,
    /// Held by an option and not by a hand, so it stays where it is.
    is_fixed: bool,
    /// Pressed since the last frame.
    is_fresh: bool,
}

impl Default for Mouse {
    fn default() -> Self {
        let pointer = crate::Frame::NO_POINTER;
        Self {
            pointer,
            position: [0.0; 2],
            pressed_at: [0.0; 2],
            is_held: false,
            is_fixed: false,
            is_fresh: false,
        }
    }
}

impl Mouse {
    pub fn held_at(at: [f32; 2]) -> Self {
        Self {
            pointer: at,
            position: at,
            pressed_at: at,
            is_held: true,
            is_fixed: true,
            is_fresh: true,
        }
    }

    pub fn press(&mut self, at: [f32; 2]) {
        *self = Self {
            is_fixed: false,
            ..Self::held_at(at)
        };
    }

    /// Where it was in that frame, with the button up unless a hand or an option holds it.
    pub fn rest_at(&mut self, frame: &crate::Frame) {
        let [x, y, pressed_x, pressed_y] = frame.mouse;
        if !self.is_held {
            (self.position, self.pressed_at, self.pointer) =
                ([x, y], [pressed_x.abs(), pressed_y.abs()], frame.pointer);
        }
    }

    pub fn is_dragging(&self) -> bool {
        self.is_held && !self.is_fixed
    }

    pub fn release(&mut self) {
        self.is_held &= self.is_fixed;
    }

    pub fn move_to(&mut self, at: [f32; 2]) {
        self.pointer = if self.is_fixed { self.pointer } else { at };
        if self.is_dragging() {
            self.position = at;
        }
    }

    pub fn end_frame(&mut self) {
        self.is_fresh = false;
    }

    pub fn uniform(&self) -> [f32; 4] {
        // Subtracting keeps a zero positive.
        let signed = |value: f32, positive: bool| if positive { value } else { 0.0 - value };
        let [x, y] = self.position;
        [
            x,
            y,
            signed(self.pressed_at[0], self.is_held),
            signed(self.pressed_at[1], self.is_fresh),
        ]
    }
}

/// Where the canvas stands in the window: as large as fits, between bars.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    canvas: [u32; 2],
    /// x, y, width and height, in the window's pixels from its top left.
    pub area: [f32; 4],
}

impl Fit {
    /// `room` is what the studio leaves of the window, from its top left.
    pub fn new(canvas: [u32; 2], room: [u32; 2]) -> Self {
        let (size, room) = (canvas.map(|side| side as f32), room.map(|side| side as f32));
        let scale = (room[0] / size[0]).min(room[1] / size[1]);
        let [width, height] = [0, 1].map(|axis| (size[axis] * scale).round().min(room[axis]).max(1.0));
        Self {
            canvas,
            area: [
                ((room[0] - width) / 2.0).floor(),
                ((room[1] - height) / 2.0).floor(),
                width,
                height,
            ],
        }
    }

    /// The middle of one of the canvas's pixels, in the window's.
    pub fn place_of(&self, [x, y]: [u32; 2]) -> [f32; 2] {
        let share = [
            (x as f32 + 0.5) / self.canvas[0] as f32,
            1.0 - (y as f32 + 0.5) / self.canvas[1] as f32,
        ];
        [0, 1].map(|axis| self.area[axis] + share[axis] * self.area[axis + 2])
    }

    /// The canvas's pixel under the window's pixel `at`, or the nearest one.
    pub fn pixel_under(&self, at: [f64; 2]) -> [f32; 2] {
        let [x, y] = [0, 1].map(|axis| {
            let (offset, side) = (
                at[axis].floor() + 0.5 - f64::from(self.area[axis]),
                f64::from(self.canvas[axis]),
            );
            (offset * side / f64::from(self.area[axis + 2]))
                .floor()
                .min(side - 1.0)
                .max(0.0) as f32
        });
        [x, self.canvas[1] as f32 - 1.0 - y]
    }
}
