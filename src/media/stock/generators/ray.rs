//! Intersects rays with axis-aligned boxes. Every ray starts at the origin, so it is just a direction. The y axis is
//! up.

pub type Vector = [f32; 3];

/// The indices of a vector's components.
pub const X_AXIS: usize = 0;
pub const Y_AXIS: usize = 1;
pub const Z_AXIS: usize = 2;

pub fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn scale(vector: Vector, factor: f32) -> Vector {
    [vector[0] * factor, vector[1] * factor, vector[2] * factor]
}

pub fn normalize(vector: Vector) -> Vector {
    scale(vector, dot(vector, vector).sqrt().recip())
}

/// The intersection of a ray with a face of an axis-aligned box.
pub struct Hit {
    pub point: Vector,
    pub distance: f32,
    /// The axis to which the face is perpendicular.
    pub axis: usize,
    /// Roughly the length on the face that one radian of view covers. It gives the pixel size for antialiasing.
    pub length_per_radian: f32,
}

impl Hit {
    /// Describes the point at `distance` along the unit vector `ray`, on a face that is perpendicular to `axis`.
    fn new(ray: Vector, distance: f32, axis: usize) -> Self {
        Self {
            point: scale(ray, distance),
            distance,
            axis,
            length_per_radian: distance / ray[axis].abs().sqrt(),
        }
    }
}

/// Returns where `ray` leaves the box with the corners `min` and `max`, which must contain the origin.
#[inline]
pub fn exit_box(ray: Vector, min: Vector, max: Vector) -> Hit {
    let exit_distance = |axis: usize| {
        let face = if ray[axis] < 0.0 { min[axis] } else { max[axis] };
        (face / ray[axis]).abs()
    };
    let x = exit_distance(X_AXIS);
    let y = exit_distance(Y_AXIS);
    let z = exit_distance(Z_AXIS);
    let (distance, axis) = if x < y { (x, X_AXIS) } else { (y, Y_AXIS) };
    if distance < z {
        Hit::new(ray, distance, axis)
    } else {
        Hit::new(ray, z, Z_AXIS)
    }
}

/// Returns where `ray` enters the box with the corners `min` and `max` from outside, or `None` if it misses the box.
#[inline]
pub fn enter_box(ray: Vector, min: Vector, max: Vector) -> Option<Hit> {
    let mut entry_distance = 0.0;
    let mut entry_axis = X_AXIS;
    let mut exit_distance = f32::MAX;
    for axis in [X_AXIS, Y_AXIS, Z_AXIS] {
        let to_min_face = min[axis] / ray[axis];
        let to_max_face = max[axis] / ray[axis];
        let to_near_face = to_min_face.min(to_max_face);
        if to_near_face > entry_distance {
            entry_distance = to_near_face;
            entry_axis = axis;
        }
        exit_distance = exit_distance.min(to_min_face.max(to_max_face));
    }
    (entry_distance < exit_distance).then(|| Hit::new(ray, entry_distance, entry_axis))
}
