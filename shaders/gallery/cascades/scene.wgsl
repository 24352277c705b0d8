// The code that all the passes share: the shapes, the camera, the sun and the four views of it.
#define HS_GROUND 0.0
#include <halfshade/march>
#include <halfshade/shadowmap>
#include <halfshade/shapes>

const SHADOW_DISTANCE = 40.0; // [8, 100]
const SUN_HEIGHT = 0.52; // [0.3, 1.4]

const NEAR = 3.0;
const FAR = 90.0;

// An aqueduct without end, and a row of stone balls beside it.
fn hsScene(p: vec3f) -> vec2f {
    let z = hsRepeat(p.z, 4.0);
    let wall = max(abs(p.x + 3.0) - 0.35, p.y - 4.1);
    let ledge = max(abs(p.x + 3.0) - 0.5, abs(p.y - 4.1) - 0.1);
    let arch = length(vec2f(z, max(p.y - 2.2, 0.0))) - 1.45;
    let aqueduct = vec2f(min(hsSmoothMax(wall, -arch, 0.06), ledge), 1.0);
    let ball = vec2f(hsSphere(vec3f(p.x - 3.8, p.y - 0.5, z), 0.5), 2.0);
    return hsUnion(aqueduct, ball);
}

fn camera() -> HsCamera {
    let eye = vec3f(1.2, 1.5, -4.0 * fract(0.12 * iTime));
    let angles = hsMouseAngles(iMouse, iResolution.xy, vec2f(0.16, 0.06));
    return hsLookAt(eye, eye - hsDirection(angles.x, angles.y), vec3f(0.0, 1.0, 0.0), 0.75);
}

// The buffers hold four samples per pixel, one in each channel, which smooths the edges. This is one sample's ray.
fn sampleRay(fragCoord: vec2f, index: i32) -> HsRay {
    let across = vec4f(-0.375, 0.375, -0.125, 0.125);
    let upward = vec4f(-0.125, 0.125, 0.375, -0.375);
    return hsCameraRay(camera(), fragCoord + vec2f(across[index], upward[index]), iResolution.xy);
}

fn toSun() -> vec3f {
    return hsDirection(-0.95, SUN_HEIGHT);
}

fn cascadeAt(p: vec3f) -> i32 {
    return hsCascade(hsProject(camera(), p, iResolution.xy).z, SHADOW_DISTANCE);
}

fn cascadeView(index: i32) -> HsShadowView {
    return hsCascadeView(camera(), iResolution.xy, index, SHADOW_DISTANCE, toSun(), 10.0);
}
