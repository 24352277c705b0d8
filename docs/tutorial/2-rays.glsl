#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/sky>

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 angles = hsMouseAngles(iMouse, iResolution.xy, vec2(0.9, 0.14));
    HsCamera camera = hsOrbit(vec3(0.0, 1.0, 0.0), 6.0, angles);
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    vec3 toSun = hsDirection(-0.7, 0.27);
    fragColor = hsDisplay(hsAces(hsSky(ray.direction, toSun)), fragCoord);
}
