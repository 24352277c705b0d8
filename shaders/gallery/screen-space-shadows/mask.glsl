// The collecting pass: rebuilds each pixel's position from its depth, and writes its share of sunlight.
#include "scene.glsl"
#iChannel0 "camera-depth.glsl"
#iChannel1 "sun-depth.glsl"

const float BIAS = 0.02; // [0, 0.5]
const int PENUMBRA = 3; // [1, 6]

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    float nearness = texelFetch(iChannel0, ivec2(fragCoord), 0).r;
    if (nearness == 0.0) {
        fragColor = vec4(1.0);
        return;
    }
    vec3 p = hsUnproject(camera(), fragCoord, NEAR / nearness, iResolution.xy);
    vec3 normal = hsNormal(p);
    float lit = hsShadowFiltered(iChannel1, sunView(), p, normal, BIAS, PENUMBRA) * step(0.0, dot(normal, toSun()));
    fragColor = vec4(vec3(lit), 1.0);
}
