// Hoops in the evening sun. Each shadow is sharp at the foot of its hoop, and its penumbra widens from there.
#define HS_GROUND 0.0
#include <halfshade/basics>

const float SHARPNESS = 20.0; // [4, 64]
const float SUN_HEIGHT = 0.42; // [0.25, 1.2]
const float FOG_START = 8.0; // [-40, 60]

vec2 hsScene(vec3 p) {
    // A ring, stood upright, drawn out downward and repeated sideways.
    vec3 hoop = vec3(hsRepeatLimited(p.x, 2.5, 1.0), p.z + 1.5, max(p.y - 1.4, 0.0));
    vec2 hoops = vec2(hsTorus(hoop, 0.72, 0.22), 1.0);
    vec2 ball = vec2(hsSphere(p - vec3(1.4, 1.0 + 0.5 * sin(0.8 * iTime + 1.0), 1.6), 0.5), 2.0);
    return hsUnion(hoops, ball);
}

vec3 hsPixel(vec2 fragCoord) {
    HsCamera camera = hsOrbit(vec3(0.3, 0.8, 1.1), 8.0, hsMouseAngles(iMouse, iResolution.xy, vec2(-0.62, 0.34)));
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    vec3 toSun = hsDirection(3.55 + 0.2 * sin(0.3 * iTime), SUN_HEIGHT);
    HsHit hit = hsMarch(ray, 80.0);
    if (hit.status == HS_MISS) return hsAces(hsSky(ray.direction, toSun));

    vec3 p = hit.position;
    vec3 normal = hsNormal(p);
    HsMaterial material = hsMatte(vec3(0.5, 0.3, 0.19) * (1.0 - 0.12 * hsChecker(p.xz / 1.4, 0.002 * hit.distance)));
    if (hit.material == 1.0) material = hsPlastic(vec3(0.7, 0.66, 0.6), 20.0);
    if (hit.material == 2.0) material = hsPlastic(vec3(0.7, 0.06, 0.03), 90.0);

    // A ray that misses a hoop by a hair sees half of the sun's disc. One that misses widely sees all of it.
    HsLight sun = hsDirectionalLight(toSun, 1.3 * hsSunlight(toSun));
    vec3 color = hsShade(material, sun, normal, -ray.direction) * hsSoftShadow(p, normal, sun, SHARPNESS);
    // Sunlit sand throws light back at the side that faces away from the sun.
    vec3 bounce = vec3(0.2, 0.11, 0.06) * hsLambert(normal, toSun * vec3(-1.0, 0.0, -1.0));
    color += material.ambient * (hsSkyLight(normal, toSun) + bounce) * hsOcclusion(p, normal, 0.6);
    return hsAces(mix(color, hsHaze(ray.direction, toSun), hsFogSmooth(hit.distance, FOG_START, 80.0)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = hsDisplay(hsAntialias(fragCoord, 10), fragCoord);
}
