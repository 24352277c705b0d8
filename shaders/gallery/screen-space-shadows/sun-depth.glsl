// The shadow map: how far each ray of sunlight gets, from black (near) to white (far).
#include "scene.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    HsHit hit = hsMarch(hsShadowRay(sunView(), fragCoord), FAR);
    fragColor = vec4(vec3(hit.distance / sunView().range), 1.0);
}
