//! Rays from an eye at the origin, with y up.

pub type Vector = [f32; 3];

pub fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn scale(vector: Vector, factor: f32) -> Vector {
    [vector[0] * factor, vector[1] * factor, vector[2] * factor]
}

pub fn normalise(vector: Vector) -> Vector {
    scale(vector, dot(vector, vector).sqrt().recip())
}

/// Where a ray meets a face of an axis-aligned box.
pub struct Hit {
    pub point: Vector,
    pub distance: f32,
    /// The axis that the face is perpendicular to.
    pub axis: usize,
    /// Roughly how much of the face one radian of view spans, for softening edges.
    pub spread: f32,
}

impl Hit {
    fn new(ray: Vector, distance: f32, axis: usize) -> Self {
        Self {
            point: scale(ray, distance),
            distance,
            axis,
            spread: distance / ray[axis].abs().sqrt(),
        }
    }
}

/// Leaves a box that surrounds the eye.
#[inline]
pub fn leave(ray: Vector, low: Vector, high: Vector) -> Hit {
    let exit = |axis: usize| (if ray[axis] < 0.0 { low[axis] } else { high[axis] } / ray[axis]).abs();
    let (x, y, z) = (exit(0), exit(1), exit(2));
    let (distance, axis) = if x < y { (x, 0) } else { (y, 1) };
    if distance < z {
        Hit::new(ray, distance, axis)
    } else {
        Hit::new(ray, z, 2)
    }
}

/// Enters a box from outside.
#[inline]
pub fn enter(ray: Vector, low: Vector, high: Vector) -> Option<Hit> {
    let (mut near, mut far, mut face) = (0.0, f32::MAX, 0);
    for axis in 0..3 {
        let (a, b) = (low[axis] / ray[axis], high[axis] / ray[axis]);
        if a.min(b) > near {
            (near, face) = (a.min(b), axis);
        }
        far = far.min(a.max(b));
    }
    (near < far).then(|| Hit::new(ray, near, face))
}
