// A lit, shadowed, foggy scene. Drag to orbit; save to see a change.
#include <halfshade/basics>

const float FOG = 0.001; // [0.001, 0.05]
const vec3 BALL = vec3(0.7, 0.07, 0.02); // [color]

// The distance to the nearest surface, and a number for its material.
vec2 hsScene(vec3 p) {
    vec2 ball = vec2(hsSphere(p - vec3(0.0, 1.2 + 0.2 * sin(iTime), 0.0), 1.0), 1.0);
    return hsUnion(ball, vec2(p.y, 0.0));
}

// The colour seen through one point of the canvas.
vec3 hsPixel(vec2 fragCoord) {
    HsCamera camera = hsOrbit(vec3(0.0, 1.0, 0.0), 7.0, hsMouseAngles(iMouse, iResolution.xy, vec2(0.4, 0.2)));
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    vec3 toSun = hsDirection(-0.8, 0.6);
    HsHit hit = hsMarch(ray, 70.0);
    if (hit.status == HS_MISS) return hsAces(hsSky(ray.direction, toSun));

    vec3 p = hit.position;
    vec3 normal = hsNormal(p);
    HsMaterial material = hsMatte(vec3(0.12 + 0.15 * hsChecker(p.xz, 0.005 * hit.distance)));
    if (hit.material == 1.0) material = hsPlastic(BALL, 80.0);
    HsLight sun = hsDirectionalLight(toSun, hsSunlight(toSun));
    vec3 color = hsShade(material, sun, normal, -ray.direction) * hsSoftShadow(p, normal, sun, 8.0);
    color += material.ambient * hsSkyLight(normal, toSun) * hsOcclusion(p, normal, 1.0);
    return hsAces(mix(color, hsHaze(ray.direction, toSun), hsFogExp2(hit.distance, FOG)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = hsDisplay(hsAntialias(fragCoord, 10), fragCoord);
}
