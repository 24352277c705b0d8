// The shadow mask: the fraction of sunlight at each point that the camera sees, from the map that covers it.
// Shown alone, its edges are coloured, since each channel is a different sample.
#include "scene.glsl"
#include <halfshade/shadow>
#iChannel0 "depth.glsl"
#iChannel1 "camera.glsl"

const float BIAS = 0.03; // [0, 0.5]
const int PENUMBRA = 2; // [1, 5]

float sunlight(HsRay ray, float nearness) {
    if (nearness == 0.0) return 1.0;
    vec3 p = hsAlong(ray, NEAR / nearness);
    vec3 normal = hsNormal(p);
    if (dot(normal, toSun()) <= 0.0) return 0.0;
    int cascade = cascadeAt(p);
    if (cascade == 4) return hsHardShadow(p, normal, hsDirectionalLight(toSun(), vec3(1.0)), 0.01);
    // The first map has texels half the size of the next, so it takes twice as many to hide the seam.
    int radius = cascade == 0 ? 2 * PENUMBRA : PENUMBRA;
    return hsShadowFiltered(iChannel0, cascadeView(cascade), p, normal, BIAS, radius);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec4 nearness = texelFetch(iChannel1, ivec2(fragCoord), 0);
    fragColor = vec4(sunlight(sampleRay(fragCoord, 0), nearness[0]));
    // Samples at about the same distance lie on one surface, and can share one answer.
    for (int i = 1; i < 4; i++) {
        if (abs(nearness[i] - nearness[0]) > 0.01 * nearness[0]) {
            fragColor[i] = sunlight(sampleRay(fragCoord, i), nearness[i]);
        }
    }
}
