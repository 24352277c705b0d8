// What a march finds, as pictures. From the left: depth, normals, ambient occlusion and the count of steps.
#include <halfshade/basics>

const float BLEND = 0.3; // [0, 1.5]
const int MOST_STEPS = 60; // [10, 300]

vec2 hsScene(vec3 p) {
    vec3 q = vec3(abs(abs(p.x) - 2.6) - 1.3, p.yz); // Two mirrors make four copies.
    float ring = hsTorus(vec3(q.x, q.z, q.y - 1.0), 0.75, 0.22);
    float ball = hsSphere(q - vec3(0.0, 1.0, 1.2 * sin(0.6 * iTime - 0.5)), 0.34);
    return vec2(hsSmoothMin(hsSmoothMin(ring, ball, BLEND), p.y, BLEND), 0.0);
}

vec3 hsPixel(vec2 fragCoord) {
    HsCamera camera = hsOrbit(vec3(0.0, 1.0, 0.0), 8.4, hsMouseAngles(iMouse, iResolution.xy, vec2(0.0, 0.3)));
    HsHit hit = hsMarch(hsCameraRay(camera, fragCoord, iResolution.xy), 20.0);
    int panel = int(hsPanel(fragCoord, iResolution.xy, vec2(4.0, 1.0)).z);
    if (panel == 0) return hsViewDepth(hit.distance, 6.0, 12.0);
    // Rays that pass close to a surface take the most steps, whether they hit it or not.
    if (panel == 3) return hsViewSteps(hit.steps, MOST_STEPS);

    vec3 normal = hsNormal(hit.position);
    vec3 color = hsViewNormal(normal);
    if (panel == 2) color = vec3(0.92 * hsOcclusion(hit.position, normal, 1.0));
    return mix(color, vec3(0.08), hsFogSmooth(hit.distance, 9.0, 20.0));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    // These are numbers, not light, so they skip tone mapping and sRGB.
    fragColor = vec4(hsMarkFaults(hsDither(hsWatch(hsAntialias(fragCoord, 10)), fragCoord)), 1.0);
}
