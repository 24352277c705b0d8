// A free camera: drag to look around, and move with W, A, S, D, R and F. On Shadertoy the camera stays fixed.
#include <halfshade/camera>

// Like hsFly, but the flight starts at `position` (right, up and back from `rest`) with a yaw and pitch in radians.
HsCamera hsFlyFrom(HsCamera rest, vec3 position, vec2 angles) {
    vec3 up = vec3(0.0, 1.0, 0.0);
    mat3 view = mat3(iViewMatrix[0].xyz, iViewMatrix[1].xyz, iViewMatrix[2].xyz);
    vec3 offset = iViewMatrix[3].xyz;
    // The matrix is the identity until the user flies. From then on, it includes the start.
    if (offset == vec3(0.0) && view[0] == vec3(1.0, 0.0, 0.0) && view[1] == up) {
        vec2 c = cos(angles);
        vec2 s = sin(angles);
        view = mat3(vec3(c.x, 0.0, -s.x), vec3(s.x * s.y, c.y, c.x * s.y), vec3(s.x * c.y, -s.y, c.x * c.y));
        offset = position;
    }
    mat3 level = mat3(rest.right, up, cross(rest.right, up));
    mat3 turn = level * view * transpose(level);
    return HsCamera(rest.eye + level * offset, turn * rest.right, turn * rest.up, turn * rest.forward, rest.focal);
}

// The camera `rest`, moved and turned by the user's free-camera controls. The scene's y axis must be up.
HsCamera hsFly(HsCamera rest) {
    return hsFlyFrom(rest, vec3(0.0), vec2(0.0));
}
