// Debug views of a ray march: depth and normals above, ambient occlusion and the count of steps below.
#include <halfshade/basics>
#include <halfshade/text>

const float BLEND = 0.3; // [0, 1.5]
const int MOST_STEPS = 70; // [10, 300]

// A ring with a ball passing through it, and two mounds on each side, all melting into the ground.
vec2 hsScene(vec3 p) {
    float ring = hsTorus(vec3(p.x, p.z, p.y - 1.15), 0.95, 0.26);
    float ball = hsSphere(p - vec3(0.0, 1.15, 1.3 * sin(0.6 * iTime - 1.0)), 0.42);
    vec3 q = vec3(abs(p.x), p.yz);
    float mounds = min(hsSphere(q - vec3(2.2, 0.5, -0.5), 0.6), hsSphere(q - vec3(1.6, 0.25, 1.0), 0.35));
    return vec2(hsSmoothMin(min(hsSmoothMin(ring, ball, BLEND), mounds), p.y, BLEND), 0.0);
}

vec3 hsPixel(vec2 fragCoord) {
    vec2 size = 0.5 * iResolution.xy;
    vec3 panel = hsPanel(fragCoord, iResolution.xy, vec2(2.0));
    if (min(abs(fragCoord.x - size.x), abs(fragCoord.y - size.y)) < 1.5) return vec3(0.0);
    HsCamera camera = hsOrbit(vec3(0.0, 0.85, 0.0), 5.6, hsMouseAngles(iMouse, iResolution.xy, vec2(0.35, 0.3)));
    HsHit hit = hsMarch(hsCameraRay(camera, panel.xy, size), 16.0);
    if (panel.z == 0.0) return hsViewDepth(hit.distance, 3.5, 10.0);
    // Rays that pass close to a surface take the most steps, whether they hit it or not.
    if (panel.z == 3.0) return hsViewSteps(hit.steps, MOST_STEPS);

    vec3 normal = hsNormal(hit.position);
    vec3 color = hsViewNormal(normal);
    if (panel.z == 2.0) color = vec3(0.92 * hsOcclusion(hit.position, normal, 0.8));
    return mix(color, vec3(0.06, 0.07, 0.1), smoothstep(2.0, 7.0, length(hit.position)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    int panel = int(hsPanel(fragCoord, iResolution.xy, vec2(2.0)).z);
    hsCaption(fragCoord, iResolution.xy, vec2(2.0));
    if (panel == 0) { _d _e _p _t _h }
    if (panel == 1) { _n _o _r _m _a _l _s }
    if (panel == 2) { _o _c _c _l _u _s _i _o _n }
    if (panel == 3) { _s _t _e _p _s }
    // These are numbers, not light, so they skip tone mapping and sRGB.
    vec3 color = hsLabel(hsWatch(hsAntialias(fragCoord, 10)));
    fragColor = vec4(hsMarkFaults(hsDither(color, fragCoord)), 1.0);
}
