// A sphere, a plane and a lamp that circles them: the smallest lit scene.
#include <halfshade/basics>

const vec3 LAMP = vec3(1.0, 0.62, 0.3); // [color]
const float POWER = 9.0; // [0, 30]
const float HEIGHT = 2.3; // [0.3, 5]
const float SHARPNESS = 12.0; // [4, 64]

// The whole scene is one function: how far is p from the nearest surface, and which surface is that?
vec2 hsScene(vec3 p) {
    vec2 ball = vec2(hsSphere(p - vec3(0.0, 1.0, 0.0), 1.0), 1.0);
    vec2 ground = vec2(hsPlane(p, vec3(0.0, 1.0, 0.0), 0.0), 0.0);
    return hsUnion(ball, ground);
}

vec3 hsPixel(vec2 fragCoord) {
    HsCamera camera = hsOrbit(vec3(0.0, 1.1, 0.0), 6.8, hsMouseAngles(iMouse, iResolution.xy, vec2(0.0, 0.2)));
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    vec3 lampAt = vec3(2.6 * sin(0.3 * iTime - 1.55), HEIGHT, 2.6 * cos(0.3 * iTime - 1.55));
    vec3 night = vec3(0.007, 0.011, 0.026);

    HsHit hit = hsMarch(ray, 22.0);
    vec3 color = night;
    if (hit.status != HS_MISS) {
        vec3 normal = hsNormal(hit.position);
        HsMaterial material = hsMatte(vec3(0.4));
        if (hit.material == 1.0) material = hsPlastic(vec3(0.6), 120.0);
        HsLight lamp = hsPointLight(hit.position, lampAt, POWER * LAMP, 14.0);
        color = hsShade(material, lamp, normal, -ray.direction) * hsSoftShadow(hit.position, normal, lamp, SHARPNESS);
        vec3 ambient = hsAmbient(material, normal, 5.0 * night, 0.005 * POWER * LAMP);
        color += ambient * hsOcclusion(hit.position, normal, 1.0);
        color = mix(color, night, hsFogSmooth(hit.distance, 5.0, 22.0));
    }

    // A light is not a thing that rays can hit, so draw a bulb and its halo where it is.
    if (hsRaySphere(ray, lampAt, 0.06).x < hit.distance) color = POWER * LAMP;
    color += 0.001 * POWER * LAMP * hsHalo(ray, hit.distance, lampAt);
    return hsAces(color);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = hsDisplay(hsAntialias(fragCoord, 10), fragCoord);
}
