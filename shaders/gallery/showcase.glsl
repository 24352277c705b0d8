// A ring of arches on a tidal flat at sunset: marching, soft shadows, reflections and fog. Drag to orbit.
#define HS_GROUND 0.0
#define HS_PROBES 2
#include <halfshade/basics>

const float SUN_HEIGHT = 0.13; // [0.05, 1.2]
const float SHARPNESS = 40.0; // [12, 100]
const float FOG = 0.006; // [0, 0.1]
const float TIDE = 0.5; // [0, 1]

const float SAND = 0.0;
const float STONE = 1.0;
const float GOLD = 2.0;

vec2 hsScene(vec3 p) {
    // The building is drawn in cross-section and spun about y. From far away, its bounding cylinder is enough.
    vec2 section = vec2(length(p.xz), p.y);
    float drum = max(section.x - 4.1, p.y - 3.6);
    if (drum > 0.6) return vec2(drum, STONE);

    // Four straight tunnels cut eight doorways. `across` is the distance from the middle of the nearest.
    vec2 q = abs(p.xz);
    float across = min(min(q.x, q.y), abs(q.x - q.y) * sqrt(0.5));
    float doorway = length(vec2(across, max(p.y - 2.1, 0.0))) - 0.99;
    float wall = max(abs(section.x - 3.2) - 0.15, p.y - 3.45);
    float cornice = length(vec2(max(abs(section.x - 3.2) - 0.2, 0.0), p.y - 3.48)) - 0.075;
    float steps = min(max(section.x - 3.65, p.y - 0.24), max(section.x - 4.05, p.y - 0.11));
    float stone = min(hsSmoothMax(wall, -doorway, 0.05), min(cornice, steps));

    float orb = hsSphere(p - vec3(0.0, 1.65 + 0.1 * sin(0.7 * iTime), 0.0), 0.8);
    return hsUnion(vec2(stone, STONE), vec2(orb, GOLD));
}

struct Surface {
    HsMaterial material;
    vec3 normal;
    float mirror; // 1 where the ray goes on, 0 where it ends.
};

Surface surfaceAt(HsHit hit) {
    vec3 p = hit.position;
    if (hit.material == SAND) {
        // The tide has left ridges in the sand, and water in its hollows. Both kinds of ripple fade with distance.
        float near = 1.0 / (1.0 + 0.008 * hit.distance * hit.distance);
        float bank = hsFractal2(p.xz * vec2(0.25, 0.4) + 5.3, 3);
        float ridge = 42.0 * p.z + 18.0 * p.x + 70.0 * bank + 1.5 * sin(3.0 * p.x + 30.0 * bank);
        float height = bank - TIDE + 0.005 * near * sin(ridge);
        float water = 1.0 - smoothstep(-0.004, 0.008, height);
        vec2 swell = 0.009 * hsNoiseSlope(p.xz * vec2(2.5, 7.0) + 0.6 * iTime).yz;
        vec2 slope = near * mix(vec2(-0.1 * cos(ridge + 0.7 * sin(ridge))), swell, water);
        vec3 sand = vec3(0.48, 0.3, 0.19) * mix(0.15, 1.0, smoothstep(-0.03, 0.1, height));
        HsMaterial flats = HsMaterial(sand, sand, vec3(0.4 * water), 2000.0);
        return Surface(flats, normalize(vec3(0.3 * slope.x, 1.0, slope.y)), water);
    }
    vec3 normal = hsNormal(p);
    if (hit.material == GOLD) return Surface(hsMetal(vec3(1.0, 0.7, 0.38), 300.0), normal, 1.0);

    // Courses of blocks, each of its own shade, laid in rings on the floor and upward on the wall.
    float course = p.y < 0.25 ? length(p.xz) / 0.61 : p.y / 0.285;
    vec2 block = vec2(atan(p.x, p.z) * 32.0 / HS_TAU + 0.5 * floor(course), course);
    vec2 joint = (0.5 - abs(fract(block) - 0.5)) * vec2(2.0, 1.0);
    float shade = (0.8 + 0.2 * hsRandom2(block)) * mix(0.7, 1.0, smoothstep(0.0, 0.06, min(joint.x, joint.y)));
    // The stone is mottled, and stained toward the waterline.
    float mottle = hsNoise2(block * vec2(5.0, 3.0));
    float dry = smoothstep(-0.5, 1.2, p.y + 0.3 * mottle + step(0.99, normal.y));
    vec3 stone = mix(vec3(0.3, 0.27, 0.22), vec3(0.8, 0.58, 0.42), dry);
    return Surface(hsMatte(shade * stone * (0.92 + 0.12 * mottle)), normal, 0.0);
}

// The sky, with streaks of cloud that catch the light on the sun's side.
vec3 sky(vec3 direction, vec3 toSun) {
    vec2 overhead = direction.xz / (abs(direction.y) + 0.07);
    float cloud = smoothstep(0.5, 0.8, hsFractal2(overhead * vec2(0.6, 1.3) + 0.01 * iTime, 4));
    vec3 glow = hsSunlight(toSun) * vec3(1.0, 0.55, 0.45) * (0.2 + 0.8 * exp(8.0 * (dot(direction, toSun) - 1.0)));
    return mix(hsSky(direction, toSun), glow, 0.7 * cloud * smoothstep(0.02, 0.25, direction.y));
}

vec3 hsPixel(vec2 fragCoord) {
    vec2 angles = hsMouseAngles(iMouse, iResolution.xy, vec2(0.12 * sin(0.1 * iTime - 0.25), 0.03));
    vec3 focus = vec3(0.0, 1.2, 0.0);
    HsCamera camera = hsLookAt(focus + 10.3 * hsDirection(angles.x, angles.y), focus, vec3(0.0, 1.0, 0.0), 0.9);
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    vec3 toSun = hsDirection(2.6, SUN_HEIGHT);
    HsLight sun = hsDirectionalLight(toSun, vec3(2.6, 2.0, 1.6) * hsSunlight(toSun));

    // Follow the ray from mirror to mirror. `weight` is the fraction of the pixel's colour still to be found.
    vec3 color = vec3(0.0);
    vec3 weight = vec3(1.0);
    for (int bounce = 0; bounce < 3 && weight.r > 0.0; bounce++) {
        // A rising ray soon leaves everything behind.
        HsHit hit = hsMarch(ray, ray.direction.y > 0.0 ? 20.0 : 2000.0);
        if (hit.status == HS_MISS) break;
        vec3 p = hit.position;
        float fog = max(hsFogHeight(ray, hit.distance, FOG, 0.5), hsFogExp2(hit.distance, 1e-5));
        color += weight * fog * hsHaze(ray.direction, toSun);
        weight *= 1.0 - fog;

        Surface surface = surfaceAt(hit);
        vec3 normal = surface.normal;
        HsMaterial material = surface.material;
        vec3 lit = hsShade(material, sun, normal, -ray.direction) * hsSoftShadow(p, normal, sun, SHARPNESS);
        // Shade is lit by the sky above, and by the flats all round, which are brightest toward the sun.
        float glow = (1.0 - normal.y) * (0.1 + 0.06 * dot(normal, toSun));
        vec3 ambient = hsSkyLight(normal, toSun) + glow * sun.color;
        lit += material.ambient * ambient * hsOcclusion(p, normal, 0.5);
        vec3 mirrored = surface.mirror * hsFresnel(material.specular, normal, -ray.direction);
        color += weight * (1.0 - mirrored) * lit;
        weight *= mirrored;
        ray = HsRay(p + 0.005 * normal, reflect(ray.direction, normal));
    }
    if (weight.r > 0.0) color += weight * sky(ray.direction, toSun);
    // Like an eye, adapt to the view: with the sun behind us, the walls are many times brighter.
    return hsAces(color * (0.77 + 0.28 * dot(camera.forward, toSun)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = hsDisplay(hsAntialias(fragCoord, 4), fragCoord);
}
