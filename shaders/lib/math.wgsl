// Constants and rotations. Space is right-handed with y up.

const HS_PI = 3.14159265;
const HS_TAU = 6.28318531;
// Further than anything in a scene, yet safe to square.
const HS_FAR = 1e9;

// The point turned about the x axis by an angle in radians, taking y toward z.
fn hsRotateX(p: vec3f, angle: f32) -> vec3f {
    let c = cos(angle);
    let s = sin(angle);
    return vec3f(p.x, c * p.y - s * p.z, s * p.y + c * p.z);
}

// The point turned about the y axis by an angle in radians, taking z toward x.
fn hsRotateY(p: vec3f, angle: f32) -> vec3f {
    return hsRotateX(p.yzx, angle).zxy;
}

// The point turned about the z axis by an angle in radians, taking x toward y.
fn hsRotateZ(p: vec3f, angle: f32) -> vec3f {
    return hsRotateX(p.zxy, angle).yzx;
}

// The unit vector at a yaw (from +z toward +x) and a pitch (above the horizon), both in radians.
fn hsDirection(yaw: f32, pitch: f32) -> vec3f {
    return vec3f(sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch));
}

// A right-handed basis whose columns are right, level with the ground, then up, then the unit vector `back`.
fn hsBasis(back: vec3f) -> mat3x3f {
    let side = vec3f(back.z, 0.0, -back.x);
    let right = normalize(select(vec3f(1.0, 0.0, 0.0), side, dot(side, side) > 1e-10));
    return mat3x3f(right, cross(back, right), back);
}
