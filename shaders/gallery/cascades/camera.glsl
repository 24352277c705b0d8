// What the camera sees: NEAR over the distance, so that near things are bright and the sky is 0.
#include "scene.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    for (int i = 0; i < 4; i++) {
        HsHit hit = hsMarch(sampleRay(fragCoord, i), FAR);
        fragColor[i] = hit.status == HS_MISS ? 0.0 : NEAR / hit.distance;
    }
}
