// A sphere, a plane and a lamp that circles them: the smallest lit scene.
#include <halfshade/basics>

const LAMP = vec3f(1.0, 0.62, 0.3); // [color]
const POWER = 9.0; // [0, 30]
const HEIGHT = 2.3; // [0.3, 5]
const SHARPNESS = 12.0; // [4, 64]

// The whole scene is one function: how far is p from the nearest surface, and which surface is that?
fn hsScene(p: vec3f) -> vec2f {
    let ball = vec2f(hsSphere(p - vec3f(0.0, 1.0, 0.0), 1.0), 1.0);
    let ground = vec2f(hsPlane(p, vec3f(0.0, 1.0, 0.0), 0.0), 0.0);
    return hsUnion(ball, ground);
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let camera = hsOrbit(vec3f(0.0, 1.1, 0.0), 6.8, hsMouseAngles(iMouse, iResolution.xy, vec2f(0.0, 0.2)));
    let ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    let lampAt = vec3f(2.6 * sin(0.3 * iTime - 1.55), HEIGHT, 2.6 * cos(0.3 * iTime - 1.55));
    let night = vec3f(0.007, 0.011, 0.026);

    let hit = hsMarch(ray, 22.0);
    var color = night;
    if hit.status != HS_MISS {
        let normal = hsNormal(hit.position);
        var material = hsMatte(vec3f(0.4));
        if hit.material == 1.0 { material = hsPlastic(vec3f(0.6), 120.0); }
        let lamp = hsPointLight(hit.position, lampAt, POWER * LAMP, 14.0);
        color = hsShade(material, lamp, normal, -ray.direction) * hsSoftShadow(hit.position, normal, lamp, SHARPNESS);
        let ambient = hsAmbient(material, normal, 5.0 * night, 0.005 * POWER * LAMP);
        color += ambient * hsOcclusion(hit.position, normal, 1.0);
        color = mix(color, night, hsFogSmooth(hit.distance, 5.0, 22.0));
    }

    // A light is not a thing that rays can hit, so draw a bulb and its halo where it is.
    if hsRaySphere(ray, lampAt, 0.06).x < hit.distance { color = POWER * LAMP; }
    color += 0.001 * POWER * LAMP * hsHalo(ray, hit.distance, lampAt);
    return hsAces(color);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    return hsDisplay(hsAntialias(fragCoord, 10), fragCoord);
}
