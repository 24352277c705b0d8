#define HS_GROUND 0.0
#include <halfshade/basics>

vec2 hsScene(vec3 p) {
    return vec2(hsSphere(p - vec3(0.0, 1.0, 0.0), 1.0), 1.0);
}

vec3 hsPixel(vec2 fragCoord) {
    vec2 angles = hsMouseAngles(iMouse, iResolution.xy, vec2(0.9, 0.14));
    HsCamera camera = hsOrbit(vec3(0.0, 1.0, 0.0), 6.0, angles);
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    vec3 toSun = hsDirection(-0.7, 0.27);
    HsHit hit = hsMarch(ray, 60.0);
    if (hit.status == HS_MISS) return hsAces(hsSky(ray.direction, toSun));
    return hsFromSrgb(hsViewDepth(hit.distance, 3.0, 16.0));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = hsDisplay(hsAntialias(fragCoord, 10), fragCoord);
}
