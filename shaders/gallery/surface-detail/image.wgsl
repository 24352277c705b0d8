// A flat floor made into wet cobbles by normal, parallax, occlusion and specular maps. Drag the line to compare.
#define HS_PROBES 2
#include <halfshade/antialias>
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/light>
#include <halfshade/parallax>
#include <halfshade/surface>
#include <halfshade/text>
#iChannel0 "color.wgsl"
#iChannel1 "height.wgsl"
#iChannel2 "normals.wgsl"

const NORMALS = 1.0; // [0, 3]
const PARALLAX = 0.03; // [0, 0.08]
const OCCLUSION = 1.0; // [0, 1]
const SPECULAR = 0.07; // [0, 0.3]
const TILE = 2.6; // [1, 8]

fn hsRelief(uv: vec2f) -> f32 {
    return textureSampleLevel(iChannel1, iChannel1Sampler, uv, 0.0).r;
}

// The x of the line. Left of it there is only the base colour.
fn divider() -> f32 {
    return select(0.25 * iResolution.x, iMouse.x, iMouse.x > 0.0);
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let line = divider();
    if abs(fragCoord.x - line) < 1.0 { return vec3f(0.6); }
    let detail = step(line, fragCoord.x);

    let camera = hsOrbit(vec3f(0.0), 4.2, vec2f(0.3 + 0.05 * iTime, 0.55));
    let ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    let z = min(hsRayPlane(ray, vec3f(0.0, 1.0, 0.0), 0.0), 20.0);
    let p = hsAlong(ray, z);

    // The maps lie with u along x and v along -z. Parallax comes first, since it moves all other lookups.
    let frame = hsTangentFrame(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0));
    let uv = hsParallax((p * frame).xy / TILE, -ray.direction * frame, detail * PARALLAX);
    let normal = hsNormalMap(frame, textureSampleLevel(iChannel2, iChannel2Sampler, uv, 0.0).rgb, detail * NORMALS);
    let masks = textureSampleLevel(iChannel1, iChannel1Sampler, uv, 0.0).rgb;
    let base = textureSampleLevel(iChannel0, iChannel0Sampler, uv, 0.0).rgb * mix(1.0, masks.g, detail * OCCLUSION);
    let material = HsMaterial(base, base, vec3f(detail * SPECULAR * masks.b), 70.0);

    let night = vec3f(0.01, 0.017, 0.035);
    let lampAt = vec3f(1.1 * sin(0.5 * iTime - 1.0), 0.8, -0.2 + 0.7 * cos(0.5 * iTime + 1.0));
    let amber = vec3f(2.6, 1.5, 0.65);
    var color = hsAmbient(material, normal, 3.0 * night, night);
    color += hsShade(material, hsPointLight(p, lampAt, amber, 8.0), normal, -ray.direction);
    let moon = hsDirectionalLight(vec3f(-1.0, 0.6, -0.2), vec3f(0.1, 0.18, 0.36));
    color += hsShade(material, moon, normal, -ray.direction);
    color = mix(color, night, hsFogSmooth(z, 4.0, 12.0));
    return hsAces(color + 0.0025 * amber * hsHalo(ray, z, lampAt));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let left = select(divider(), 0.0, fragCoord.x < divider());
    hsCaption(fragCoord - vec2f(left, 0.0), iResolution.xy, vec2f(1.0));
    if fragCoord.x < divider() {
        _b _a _s _e _SPACE _c _o _l _o _u _r
    } else {
        _a _l _l _SPACE _m _a _p _s
    }
    return hsDisplay(hsLabel(hsAntialias(fragCoord, 4)), fragCoord);
}
