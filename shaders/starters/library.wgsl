// A lit, shadowed, foggy scene. Drag to orbit; save to see a change.
#include <halfshade/basics>

const FOG = 0.001; // [0.001, 0.05]
const BALL = vec3f(0.7, 0.07, 0.02); // [color]

// The distance to the nearest surface, and a number for its material.
fn hsScene(p: vec3f) -> vec2f {
    let ball = vec2f(hsSphere(p - vec3f(0.0, 1.2 + 0.2 * sin(iTime), 0.0), 1.0), 1.0);
    return hsUnion(ball, vec2f(p.y, 0.0));
}

// The colour seen through one point of the canvas.
fn hsPixel(fragCoord: vec2f) -> vec3f {
    let camera = hsOrbit(vec3f(0.0, 1.0, 0.0), 7.0, hsMouseAngles(iMouse, iResolution.xy, vec2f(0.4, 0.2)));
    let ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    let toSun = hsDirection(-0.8, 0.6);
    let hit = hsMarch(ray, 70.0);
    if hit.status == HS_MISS { return hsAces(hsSky(ray.direction, toSun)); }

    let p = hit.position;
    let normal = hsNormal(p);
    var material = hsMatte(vec3f(0.12 + 0.15 * hsChecker(p.xz, 0.005 * hit.distance)));
    if hit.material == 1.0 { material = hsPlastic(BALL, 80.0); }
    let sun = hsDirectionalLight(toSun, hsSunlight(toSun));
    var color = hsShade(material, sun, normal, -ray.direction) * hsSoftShadow(p, normal, sun, 8.0);
    color += material.ambient * hsSkyLight(normal, toSun) * hsOcclusion(p, normal, 1.0);
    return hsAces(mix(color, hsHaze(ray.direction, toSun), hsFogExp2(hit.distance, FOG)));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    return hsDisplay(hsAntialias(fragCoord, 10), fragCoord);
}
