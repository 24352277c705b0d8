// A pinhole camera, with functions that convert pixels to rays and points to pixels.
#include <halfshade/ray>

// A position, three unit axes, and the distance to a screen whose shorter side runs from -1 to 1.
struct HsCamera {
    eye: vec3f,
    right: vec3f,
    up: vec3f,
    forward: vec3f,
    focal: f32,
}

// A camera at `eye` facing `focus`; `fov` is the angle across the canvas's shorter side, in radians.
fn hsLookAt(eye: vec3f, focus: vec3f, up: vec3f, fov: f32) -> HsCamera {
    let forward = normalize(focus - eye);
    let side = cross(forward, up);
    let right = normalize(select(hsBasis(-forward)[0], side, dot(side, side) > 1e-10));
    return HsCamera(eye, right, cross(right, forward), forward, 1.0 / tan(0.5 * fov));
}

// A camera `radius` scene units from `focus`, at a yaw and pitch in radians, with a view 40 degrees across.
fn hsOrbit(focus: vec3f, radius: f32, angles: vec2f) -> HsCamera {
    let eye = focus + radius * hsDirection(angles.x, angles.y);
    return hsLookAt(eye, focus, vec3f(0.0, 1.0, 0.0), radians(40.0));
}

// A yaw and pitch in radians: `rest` until the first click, then one turn across the canvas, above the ground.
fn hsMouseAngles(mouse: vec4f, resolution: vec2f, rest: vec2f) -> vec2f {
    if mouse.x <= 0.0 && mouse.y <= 0.0 { return rest; }
    let drag = 0.5 - mouse.xy / resolution;
    return vec2f(rest.x + HS_TAU * drag.x, clamp(rest.y + 2.0 * drag.y, 0.02, 1.5));
}

// The pixel's position on a screen with 0 at the centre, y up, and the shorter side running from -1 to 1.
fn hsScreen(fragCoord: vec2f, resolution: vec2f) -> vec2f {
    return (2.0 * fragCoord - resolution) / min(resolution.x, resolution.y);
}

// For a canvas cut into a grid of panels: the pixel within its panel (xy) and the panel's number in reading order (z).
fn hsPanel(fragCoord: vec2f, resolution: vec2f, grid: vec2f) -> vec3f {
    let size = resolution / grid;
    let cell = clamp(floor(fragCoord / size), vec2f(0.0), grid - 1.0);
    return vec3f(fragCoord - cell * size, cell.x + grid.x * (grid.y - 1.0 - cell.y));
}

// The ray from the eye through a pixel.
fn hsCameraRay(camera: HsCamera, fragCoord: vec2f, resolution: vec2f) -> HsRay {
    let screen = hsScreen(fragCoord, resolution);
    let direction = screen.x * camera.right + screen.y * camera.up + camera.focal * camera.forward;
    return HsRay(camera.eye, normalize(direction));
}

// The pixel (xy) on which a point in front of the camera falls, and its depth (z) along the view in scene units.
fn hsProject(camera: HsCamera, p: vec3f, resolution: vec2f) -> vec3f {
    let local = (p - camera.eye) * mat3x3f(camera.right, camera.up, camera.forward);
    let screen = local.xy * camera.focal / local.z;
    return vec3f(0.5 * (screen * min(resolution.x, resolution.y) + resolution), local.z);
}

// The point seen at a pixel and a depth along the view: the inverse of hsProject.
fn hsUnproject(camera: HsCamera, fragCoord: vec2f, depth: f32, resolution: vec2f) -> vec3f {
    let slope = hsScreen(fragCoord, resolution) / camera.focal;
    return camera.eye + depth * (slope.x * camera.right + slope.y * camera.up + camera.forward);
}
