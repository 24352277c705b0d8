// A pinhole camera, with functions that convert pixels to rays and points to pixels.
#include <halfshade/ray>

// A position, three unit axes, and the distance to a screen whose shorter side runs from -1 to 1.
struct HsCamera {
    vec3 eye;
    vec3 right;
    vec3 up;
    vec3 forward;
    float focal;
};

// A camera at `eye` facing `focus`; `fov` is the angle across the canvas's shorter side, in radians.
HsCamera hsLookAt(vec3 eye, vec3 focus, vec3 up, float fov) {
    vec3 forward = normalize(focus - eye);
    vec3 side = cross(forward, up);
    vec3 right = normalize(dot(side, side) > 1e-10 ? side : hsBasis(-forward)[0]);
    return HsCamera(eye, right, cross(right, forward), forward, 1.0 / tan(0.5 * fov));
}

// A camera `radius` scene units from `focus`, at a yaw and pitch in radians, with a view 40 degrees across.
HsCamera hsOrbit(vec3 focus, float radius, vec2 angles) {
    vec3 eye = focus + radius * hsDirection(angles.x, angles.y);
    return hsLookAt(eye, focus, vec3(0.0, 1.0, 0.0), radians(40.0));
}

// A yaw and pitch in radians: `rest` until the first click, then one turn across the canvas, above the ground.
vec2 hsMouseAngles(vec4 mouse, vec2 resolution, vec2 rest) {
    if (mouse.x <= 0.0 && mouse.y <= 0.0) return rest;
    vec2 drag = 0.5 - mouse.xy / resolution;
    return vec2(rest.x + HS_TAU * drag.x, clamp(rest.y + 2.0 * drag.y, 0.02, 1.5));
}

// The pixel's position on a screen with 0 at the centre, y up, and the shorter side running from -1 to 1.
vec2 hsScreen(vec2 fragCoord, vec2 resolution) {
    return (2.0 * fragCoord - resolution) / min(resolution.x, resolution.y);
}

// For a canvas cut into a grid of panels: the pixel within its panel (xy) and the panel's number in reading order (z).
vec3 hsPanel(vec2 fragCoord, vec2 resolution, vec2 grid) {
    vec2 size = resolution / grid;
    vec2 cell = clamp(floor(fragCoord / size), vec2(0.0), grid - 1.0);
    return vec3(fragCoord - cell * size, cell.x + grid.x * (grid.y - 1.0 - cell.y));
}

// The ray from the eye through a pixel.
HsRay hsCameraRay(HsCamera camera, vec2 fragCoord, vec2 resolution) {
    vec2 screen = hsScreen(fragCoord, resolution);
    vec3 direction = screen.x * camera.right + screen.y * camera.up + camera.focal * camera.forward;
    return HsRay(camera.eye, normalize(direction));
}

// The pixel (xy) on which a point in front of the camera falls, and its depth (z) along the view in scene units.
vec3 hsProject(HsCamera camera, vec3 p, vec2 resolution) {
    vec3 local = (p - camera.eye) * mat3(camera.right, camera.up, camera.forward);
    vec2 screen = local.xy * camera.focal / local.z;
    return vec3(0.5 * (screen * min(resolution.x, resolution.y) + resolution), local.z);
}

// The point seen at a pixel and a depth along the view: the inverse of hsProject.
vec3 hsUnproject(HsCamera camera, vec2 fragCoord, float depth, vec2 resolution) {
    vec2 slope = hsScreen(fragCoord, resolution) / camera.focal;
    return camera.eye + depth * (slope.x * camera.right + slope.y * camera.up + camera.forward);
}
