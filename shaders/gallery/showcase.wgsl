// A ring of arches on a tidal flat at sunset: marching, soft shadows, reflections and fog. Drag to orbit.
#define HS_GROUND 0.0
#define HS_PROBES 2
#include <halfshade/basics>

const SUN_HEIGHT = 0.13; // [0.05, 1.2]
const SHARPNESS = 40.0; // [12, 100]
const FOG = 0.006; // [0, 0.1]
const TIDE = 0.5; // [0, 1]

const SAND = 0.0;
const STONE = 1.0;
const GOLD = 2.0;

fn hsScene(p: vec3f) -> vec2f {
    // The building is drawn in cross-section and spun about y. From far away, its bounding cylinder is enough.
    let section = vec2f(length(p.xz), p.y);
    let drum = max(section.x - 4.1, p.y - 3.6);
    if drum > 0.6 { return vec2f(drum, STONE); }

    // Four straight tunnels cut eight doorways. `across` is the distance from the middle of the nearest.
    let q = abs(p.xz);
    let across = min(min(q.x, q.y), abs(q.x - q.y) * sqrt(0.5));
    let doorway = length(vec2f(across, max(p.y - 2.1, 0.0))) - 0.99;
    let wall = max(abs(section.x - 3.2) - 0.15, p.y - 3.45);
    let cornice = length(vec2f(max(abs(section.x - 3.2) - 0.2, 0.0), p.y - 3.48)) - 0.075;
    let steps = min(max(section.x - 3.65, p.y - 0.24), max(section.x - 4.05, p.y - 0.11));
    let stone = min(hsSmoothMax(wall, -doorway, 0.05), min(cornice, steps));

    let orb = hsSphere(p - vec3f(0.0, 1.65 + 0.1 * sin(0.7 * iTime), 0.0), 0.8);
    return hsUnion(vec2f(stone, STONE), vec2f(orb, GOLD));
}

struct Surface {
    material: HsMaterial,
    normal: vec3f,
    mirror: f32, // 1 where the ray goes on, 0 where it ends.
}

fn surfaceAt(hit: HsHit) -> Surface {
    let p = hit.position;
    if hit.material == SAND {
        // The tide has left ridges in the sand, and water in its hollows. Both kinds of ripple fade with distance.
        let near = 1.0 / (1.0 + 0.008 * hit.distance * hit.distance);
        let bank = hsFractal2(p.xz * vec2f(0.25, 0.4) + 5.3, 3);
        let ridge = 42.0 * p.z + 18.0 * p.x + 70.0 * bank + 1.5 * sin(3.0 * p.x + 30.0 * bank);
        let height = bank - TIDE + 0.005 * near * sin(ridge);
        let water = 1.0 - smoothstep(-0.004, 0.008, height);
        let swell = 0.009 * hsNoiseSlope(p.xz * vec2f(2.5, 7.0) + 0.6 * iTime).yz;
        let slope = near * mix(vec2f(-0.1 * cos(ridge + 0.7 * sin(ridge))), swell, water);
        let sand = vec3f(0.48, 0.3, 0.19) * mix(0.15, 1.0, smoothstep(-0.03, 0.1, height));
        let flats = HsMaterial(sand, sand, vec3f(0.4 * water), 2000.0);
        return Surface(flats, normalize(vec3f(0.3 * slope.x, 1.0, slope.y)), water);
    }
    let normal = hsNormal(p);
    if hit.material == GOLD { return Surface(hsMetal(vec3f(1.0, 0.7, 0.38), 300.0), normal, 1.0); }

    // Courses of blocks, each of its own shade, laid in rings on the floor and upward on the wall.
    let course = select(p.y / 0.285, length(p.xz) / 0.61, p.y < 0.25);
    let block = vec2f(atan2(p.x, p.z) * 32.0 / HS_TAU + 0.5 * floor(course), course);
    let joint = (0.5 - abs(fract(block) - 0.5)) * vec2f(2.0, 1.0);
    let shade = (0.8 + 0.2 * hsRandom2(block)) * mix(0.7, 1.0, smoothstep(0.0, 0.06, min(joint.x, joint.y)));
    // The stone is mottled, and stained toward the waterline.
    let mottle = hsNoise2(block * vec2f(5.0, 3.0));
    let dry = smoothstep(-0.5, 1.2, p.y + 0.3 * mottle + step(0.99, normal.y));
    let stone = mix(vec3f(0.3, 0.27, 0.22), vec3f(0.8, 0.58, 0.42), dry);
    return Surface(hsMatte(shade * stone * (0.92 + 0.12 * mottle)), normal, 0.0);
}

// The sky, with streaks of cloud that catch the light on the sun's side.
fn sky(direction: vec3f, toSun: vec3f) -> vec3f {
    let overhead = direction.xz / (abs(direction.y) + 0.07);
    let cloud = smoothstep(0.5, 0.8, hsFractal2(overhead * vec2f(0.6, 1.3) + 0.01 * iTime, 4));
    let glow = hsSunlight(toSun) * vec3f(1.0, 0.55, 0.45) * (0.2 + 0.8 * exp(8.0 * (dot(direction, toSun) - 1.0)));
    return mix(hsSky(direction, toSun), glow, 0.7 * cloud * smoothstep(0.02, 0.25, direction.y));
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let angles = hsMouseAngles(iMouse, iResolution.xy, vec2f(0.12 * sin(0.1 * iTime - 0.25), 0.03));
    let focus = vec3f(0.0, 1.2, 0.0);
    let camera = hsLookAt(focus + 10.3 * hsDirection(angles.x, angles.y), focus, vec3f(0.0, 1.0, 0.0), 0.9);
    var ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    let toSun = hsDirection(2.6, SUN_HEIGHT);
    let sun = hsDirectionalLight(toSun, vec3f(2.6, 2.0, 1.6) * hsSunlight(toSun));

    // Follow the ray from mirror to mirror. `weight` is the fraction of the pixel's colour still to be found.
    var color = vec3f(0.0);
    var weight = vec3f(1.0);
    for (var bounce = 0; bounce < 3 && weight.r > 0.0; bounce++) {
        // A rising ray soon leaves everything behind.
        let hit = hsMarch(ray, select(2000.0, 20.0, ray.direction.y > 0.0));
        if hit.status == HS_MISS { break; }
        let p = hit.position;
        let fog = max(hsFogHeight(ray, hit.distance, FOG, 0.5), hsFogExp2(hit.distance, 1e-5));
        color += weight * fog * hsHaze(ray.direction, toSun);
        weight *= 1.0 - fog;

        let surface = surfaceAt(hit);
        let normal = surface.normal;
        let material = surface.material;
        var lit = hsShade(material, sun, normal, -ray.direction) * hsSoftShadow(p, normal, sun, SHARPNESS);
        // Shade is lit by the sky above, and by the flats all round, which are brightest toward the sun.
        let glow = (1.0 - normal.y) * (0.1 + 0.06 * dot(normal, toSun));
        let ambient = hsSkyLight(normal, toSun) + glow * sun.color;
        lit += material.ambient * ambient * hsOcclusion(p, normal, 0.5);
        let mirrored = surface.mirror * hsFresnel(material.specular, normal, -ray.direction);
        color += weight * (1.0 - mirrored) * lit;
        weight *= mirrored;
        ray = HsRay(p + 0.005 * normal, reflect(ray.direction, normal));
    }
    if weight.r > 0.0 { color += weight * sky(ray.direction, toSun); }
    // Like an eye, adapt to the view: with the sun behind us, the walls are many times brighter.
    return hsAces(color * (0.77 + 0.28 * dot(camera.forward, toSun)));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    return hsDisplay(hsAntialias(fragCoord, 4), fragCoord);
}
