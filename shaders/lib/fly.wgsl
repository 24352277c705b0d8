// A free camera: drag to look around, and move with W, A, S, D, R and F. On Shadertoy the camera stays fixed.
#include <halfshade/camera>

// Like hsFly, but the flight starts at `position` (right, up and back from `rest`) with a yaw and pitch in radians.
fn hsFlyFrom(rest: HsCamera, position: vec3f, angles: vec2f) -> HsCamera {
    let up = vec3f(0.0, 1.0, 0.0);
    var view = mat3x3f(iViewMatrix[0].xyz, iViewMatrix[1].xyz, iViewMatrix[2].xyz);
    var offset = iViewMatrix[3].xyz;
    // The matrix is the identity until the user flies. From then on, it includes the start.
    if all(offset == vec3f(0.0)) && all(view[0] == vec3f(1.0, 0.0, 0.0)) && all(view[1] == up) {
        let c = cos(angles);
        let s = sin(angles);
        view = mat3x3f(vec3f(c.x, 0.0, -s.x), vec3f(s.x * s.y, c.y, c.x * s.y), vec3f(s.x * c.y, -s.y, c.x * c.y));
        offset = position;
    }
    let level = mat3x3f(rest.right, up, cross(rest.right, up));
    let turn = level * view * transpose(level);
    return HsCamera(rest.eye + level * offset, turn * rest.right, turn * rest.up, turn * rest.forward, rest.focal);
}

// The camera `rest`, moved and turned by the user's free-camera controls. The scene's y axis must be up.
fn hsFly(rest: HsCamera) -> HsCamera {
    return hsFlyFrom(rest, vec3f(0.0), vec2f(0.0));
}
