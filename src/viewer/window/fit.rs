//! Where the canvas stands in the window: as large as fits, between black bars.

#[derive(Clone, Copy, Debug)]
pub struct Fit {
    canvas: [u32; 2],
    /// The picture's top left corner, in pixels from the window's top left.
    corner: [f32; 2],
    /// The picture's size in the window's pixels.
    size: [f32; 2],
}

impl Fit {
    /// `viewport` is the size of the part of the window that the studio leaves, which starts at the top left.
    pub fn new(canvas: [u32; 2], viewport: [u32; 2]) -> Self {
        let canvas_size = canvas.map(|side| side as f32);
        let viewport = viewport.map(|side| side as f32);
        let scale = (viewport[0] / canvas_size[0]).min(viewport[1] / canvas_size[1]);
        let size = [0, 1].map(|axis| (canvas_size[axis] * scale).round().min(viewport[axis]).max(1.0));
        let corner = [0, 1].map(|axis| ((viewport[axis] - size[axis]) / 2.0).floor());
        Self { canvas, corner, size }
    }

    /// Returns the picture's x, y, width and height in the window's pixels.
    pub fn area(&self) -> [f32; 4] {
        [self.corner[0], self.corner[1], self.size[0], self.size[1]]
    }

    /// Returns the position in the window of the centre of one of the canvas's pixels.
    pub fn position_of(&self, [x, y]: [u32; 2]) -> [f32; 2] {
        let from_left = (x as f32 + 0.5) / self.canvas[0] as f32;
        let from_top = 1.0 - (y as f32 + 0.5) / self.canvas[1] as f32;
        [
            self.corner[0] + from_left * self.size[0],
            self.corner[1] + from_top * self.size[1],
        ]
    }

    /// Returns the canvas's pixel, counted from its bottom left, that is under a position in the window or nearest to
    /// it.
    pub fn pixel_under(&self, position: [f64; 2]) -> [f32; 2] {
        let [x, y] = [0, 1].map(|axis| {
            let offset = position[axis].floor() + 0.5 - f64::from(self.corner[axis]);
            let canvas_side = f64::from(self.canvas[axis]);
            let pixel = (offset * canvas_side / f64::from(self.size[axis])).floor();
            pixel.min(canvas_side - 1.0).max(0.0) as f32
        });
        [x, self.canvas[1] as f32 - 1.0 - y]
    }
}
