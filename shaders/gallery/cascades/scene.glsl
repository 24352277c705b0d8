// The code that all the passes share: the shapes, the camera, the sun and the four views of it.
#define HS_GROUND 0.0
#include <halfshade/march>
#include <halfshade/shadowmap>
#include <halfshade/shapes>

const float SHADOW_DISTANCE = 40.0; // [8, 100]
const float SUN_HEIGHT = 0.52; // [0.3, 1.4]

const float NEAR = 3.0;
const float FAR = 90.0;

// An aqueduct without end, and a row of stone balls beside it.
vec2 hsScene(vec3 p) {
    float z = hsRepeat(p.z, 4.0);
    float wall = max(abs(p.x + 3.0) - 0.35, p.y - 4.1);
    float ledge = max(abs(p.x + 3.0) - 0.5, abs(p.y - 4.1) - 0.1);
    float arch = length(vec2(z, max(p.y - 2.2, 0.0))) - 1.45;
    vec2 aqueduct = vec2(min(hsSmoothMax(wall, -arch, 0.06), ledge), 1.0);
    vec2 ball = vec2(hsSphere(vec3(p.x - 3.8, p.y - 0.5, z), 0.5), 2.0);
    return hsUnion(aqueduct, ball);
}

HsCamera camera() {
    vec3 eye = vec3(1.2, 1.5, -4.0 * fract(0.12 * iTime));
    vec2 angles = hsMouseAngles(iMouse, iResolution.xy, vec2(0.16, 0.06));
    return hsLookAt(eye, eye - hsDirection(angles.x, angles.y), vec3(0.0, 1.0, 0.0), 0.75);
}

// The buffers hold four samples per pixel, one in each channel, which smooths the edges. This is one sample's ray.
HsRay sampleRay(vec2 fragCoord, int index) {
    vec4 across = vec4(-0.375, 0.375, -0.125, 0.125);
    vec4 upward = vec4(-0.125, 0.125, 0.375, -0.375);
    return hsCameraRay(camera(), fragCoord + vec2(across[index], upward[index]), iResolution.xy);
}

vec3 toSun() {
    return hsDirection(-0.95, SUN_HEIGHT);
}

int cascadeAt(vec3 p) {
    return hsCascade(hsProject(camera(), p, iResolution.xy).z, SHADOW_DISTANCE);
}

HsShadowView cascadeView(int index) {
    return hsCascadeView(camera(), iResolution.xy, index, SHADOW_DISTANCE, toSun(), 10.0);
}
