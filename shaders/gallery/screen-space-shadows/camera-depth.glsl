// What the camera sees: NEAR over the depth along the view, so that near things are bright and the sky is 0.
#include "scene.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    HsHit hit = hsMarch(hsCameraRay(camera(), fragCoord, iResolution.xy), FAR);
    float depth = hsProject(camera(), hit.position, iResolution.xy).z;
    fragColor = vec4(vec3(hit.status == HS_MISS ? 0.0 : NEAR / depth), 1.0);
}
