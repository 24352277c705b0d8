// Debug views of a ray march: depth and normals above, ambient occlusion and the count of steps below.
#include <halfshade/basics>
#include <halfshade/text>

const BLEND = 0.3; // [0, 1.5]
const MOST_STEPS = 70; // [10, 300]

// A ring with a ball passing through it, and two mounds on each side, all melting into the ground.
fn hsScene(p: vec3f) -> vec2f {
    let ring = hsTorus(vec3f(p.x, p.z, p.y - 1.15), 0.95, 0.26);
    let ball = hsSphere(p - vec3f(0.0, 1.15, 1.3 * sin(0.6 * iTime - 1.0)), 0.42);
    let q = vec3f(abs(p.x), p.yz);
    let mounds = min(hsSphere(q - vec3f(2.2, 0.5, -0.5), 0.6), hsSphere(q - vec3f(1.6, 0.25, 1.0), 0.35));
    return vec2f(hsSmoothMin(min(hsSmoothMin(ring, ball, BLEND), mounds), p.y, BLEND), 0.0);
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let size = 0.5 * iResolution.xy;
    let panel = hsPanel(fragCoord, iResolution.xy, vec2f(2.0));
    if min(abs(fragCoord.x - size.x), abs(fragCoord.y - size.y)) < 1.5 { return vec3f(0.0); }
    let camera = hsOrbit(vec3f(0.0, 0.85, 0.0), 5.6, hsMouseAngles(iMouse, iResolution.xy, vec2f(0.35, 0.3)));
    let hit = hsMarch(hsCameraRay(camera, panel.xy, size), 16.0);
    if panel.z == 0.0 { return hsViewDepth(hit.distance, 3.5, 10.0); }
    // Rays that pass close to a surface take the most steps, whether they hit it or not.
    if panel.z == 3.0 { return hsViewSteps(hit.steps, MOST_STEPS); }

    let normal = hsNormal(hit.position);
    var color = hsViewNormal(normal);
    if panel.z == 2.0 { color = vec3f(0.92 * hsOcclusion(hit.position, normal, 0.8)); }
    return mix(color, vec3f(0.06, 0.07, 0.1), smoothstep(2.0, 7.0, length(hit.position)));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let panel = i32(hsPanel(fragCoord, iResolution.xy, vec2f(2.0)).z);
    hsCaption(fragCoord, iResolution.xy, vec2f(2.0));
    if panel == 0 { _d _e _p _t _h }
    if panel == 1 { _n _o _r _m _a _l _s }
    if panel == 2 { _o _c _c _l _u _s _i _o _n }
    if panel == 3 { _s _t _e _p _s }
    // These are numbers, not light, so they skip tone mapping and sRGB.
    let color = hsLabel(hsWatch(hsAntialias(fragCoord, 10)));
    return vec4f(hsMarkFaults(hsDither(color, fragCoord)), 1.0);
}
