//! `iMouse`, exactly as Shadertoy gives it.

use crate::Frame;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Button {
    Up,
    HeldByUser,
    /// `--mouse` holds the button, and the mouse does not move until the user clicks.
    HeldByOption,
}

/// Positions are whole pixels of the canvas, from its bottom left.
#[derive(Clone, Debug)]
pub struct Mouse {
    /// Where the pointer is, whether or not the button is held.
    pub pointer: [f32; 2],
    /// Where the pointer last was with the button held.
    dragged_to: [f32; 2],
    pressed_at: [f32; 2],
    button: Button,
    /// Whether the button has gone down since the last frame.
    is_new_press: bool,
}

impl Mouse {
    /// Returns a mouse that has not been anywhere yet, or one whose button is held at a pixel.
    pub fn new(held_at: Option<[f32; 2]>) -> Self {
        let mut mouse = Self {
            pointer: Frame::NO_POINTER,
            dragged_to: [0.0; 2],
            pressed_at: [0.0; 2],
            button: Button::Up,
            is_new_press: false,
        };
        if let Some(pixel) = held_at {
            mouse.press(pixel);
            mouse.button = Button::HeldByOption;
        }
        mouse
    }

    pub fn is_dragging(&self) -> bool {
        self.button == Button::HeldByUser
    }

    pub fn press(&mut self, pixel: [f32; 2]) {
        *self = Self {
            pointer: pixel,
            dragged_to: pixel,
            pressed_at: pixel,
            button: Button::HeldByUser,
            is_new_press: true,
        };
    }

    pub fn release(&mut self) {
        if self.is_dragging() {
            self.button = Button::Up;
        }
    }

    pub fn move_to(&mut self, pixel: [f32; 2]) {
        if self.button != Button::HeldByOption {
            self.pointer = pixel;
        }
        if self.is_dragging() {
            self.dragged_to = pixel;
        }
    }

    /// Puts the mouse where it was in `frame`, unless its button is held.
    pub fn restore(&mut self, frame: &Frame) {
        if self.button == Button::Up {
            let [x, y, pressed_x, pressed_y] = frame.mouse;
            self.dragged_to = [x, y];
            self.pressed_at = [pressed_x.abs(), pressed_y.abs()];
            self.pointer = frame.pointer;
        }
    }

    pub fn end_frame(&mut self) {
        self.is_new_press = false;
    }

    /// Returns `iMouse`. Its third component is positive while the button is held, and its fourth in the frame in which
    /// the button went down.
    pub fn uniform(&self) -> [f32; 4] {
        // Subtracting from zero keeps a zero positive, which negating would not.
        let signed = |value: f32, is_positive: bool| if is_positive { value } else { 0.0 - value };
        [
            self.dragged_to[0],
            self.dragged_to[1],
            signed(self.pressed_at[0], self.button != Button::Up),
            signed(self.pressed_at[1], self.is_new_press),
        ]
    }
}
