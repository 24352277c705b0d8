// What both passes must agree on: the camera and the sun.
#include <halfshade/camera>
#include <halfshade/sky>

const SUN_HEIGHT = 0.1; // [0.02, 1]

fn toSun() -> vec3f {
    return hsDirection(2.75, SUN_HEIGHT);
}

fn viewRay(fragCoord: vec2f) -> HsRay {
    let eye = vec3f(0.0, 1.3, -0.12 * iTime);
    let angles = hsMouseAngles(iMouse, iResolution.xy, vec2f(0.0, 0.15));
    let camera = hsLookAt(eye, eye - hsDirection(angles.x, angles.y), vec3f(0.0, 1.0, 0.0), 0.8);
    return hsCameraRay(camera, fragCoord, iResolution.xy);
}
