// Constants and rotations. Space is right-handed with y up.

const float HS_PI = 3.14159265;
const float HS_TAU = 6.28318531;
// Further than anything in a scene, yet safe to square.
const float HS_FAR = 1e9;

// The point turned about the x axis by an angle in radians, taking y toward z.
vec3 hsRotateX(vec3 p, float angle) {
    float c = cos(angle);
    float s = sin(angle);
    return vec3(p.x, c * p.y - s * p.z, s * p.y + c * p.z);
}

// The point turned about the y axis by an angle in radians, taking z toward x.
vec3 hsRotateY(vec3 p, float angle) {
    return hsRotateX(p.yzx, angle).zxy;
}

// The point turned about the z axis by an angle in radians, taking x toward y.
vec3 hsRotateZ(vec3 p, float angle) {
    return hsRotateX(p.zxy, angle).yzx;
}

// The unit vector at a yaw (from +z toward +x) and a pitch (above the horizon), both in radians.
vec3 hsDirection(float yaw, float pitch) {
    return vec3(sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch));
}

// A right-handed basis whose columns are right, level with the ground, then up, then the unit vector `back`.
mat3 hsBasis(vec3 back) {
    vec3 side = vec3(back.z, 0.0, -back.x);
    vec3 right = normalize(dot(side, side) > 1e-10 ? side : vec3(1.0, 0.0, 0.0));
    return mat3(right, cross(back, right), back);
}
