// A free camera: drag to look around, and move with W, A, S, D, R and F. On Shadertoy the camera stays fixed.
#include <halfshade/camera>

// The camera `rest`, moved and turned by the user's free-camera controls. The scene's y axis must be up.
HsCamera hsFly(HsCamera rest) {
    vec3 up = vec3(0.0, 1.0, 0.0);
    mat3 level = mat3(rest.right, up, cross(rest.right, up));
    mat3 turn = level * mat3(iViewMatrix[0].xyz, iViewMatrix[1].xyz, iViewMatrix[2].xyz) * transpose(level);
    vec3 eye = rest.eye + level * iViewMatrix[3].xyz;
    return HsCamera(eye, turn * rest.right, turn * rest.up, turn * rest.forward, rest.focal);
}
