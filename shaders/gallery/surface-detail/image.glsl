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
#iChannel0 "color.glsl"
#iChannel1 "height.glsl"
#iChannel2 "normals.glsl"

const float NORMALS = 1.0; // [0, 3]
const float PARALLAX = 0.03; // [0, 0.08]
const float OCCLUSION = 1.0; // [0, 1]
const float SPECULAR = 0.07; // [0, 0.3]
const float TILE = 2.6; // [1, 8]

float hsRelief(vec2 uv) {
    return textureLod(iChannel1, uv, 0.0).r;
}

// The x of the line. Left of it there is only the base colour.
float divider() {
    return iMouse.x > 0.0 ? iMouse.x : 0.25 * iResolution.x;
}

vec3 hsPixel(vec2 fragCoord) {
    float line = divider();
    if (abs(fragCoord.x - line) < 1.0) return vec3(0.6);
    float detail = step(line, fragCoord.x);

    HsCamera camera = hsOrbit(vec3(0.0), 4.2, vec2(0.3 + 0.05 * iTime, 0.55));
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    float z = min(hsRayPlane(ray, vec3(0.0, 1.0, 0.0), 0.0), 20.0);
    vec3 p = hsAlong(ray, z);

    // The maps lie with u along x and v along -z. Parallax comes first, since it moves all other lookups.
    mat3 frame = hsTangentFrame(vec3(0.0, 1.0, 0.0), vec3(1.0, 0.0, 0.0));
    vec2 uv = hsParallax((p * frame).xy / TILE, -ray.direction * frame, detail * PARALLAX);
    vec3 normal = hsNormalMap(frame, textureLod(iChannel2, uv, 0.0).rgb, detail * NORMALS);
    vec3 masks = textureLod(iChannel1, uv, 0.0).rgb;
    vec3 base = textureLod(iChannel0, uv, 0.0).rgb * mix(1.0, masks.g, detail * OCCLUSION);
    HsMaterial material = HsMaterial(base, base, vec3(detail * SPECULAR * masks.b), 70.0);

    vec3 night = vec3(0.01, 0.017, 0.035);
    vec3 lampAt = vec3(1.1 * sin(0.5 * iTime - 1.0), 0.8, -0.2 + 0.7 * cos(0.5 * iTime + 1.0));
    vec3 amber = vec3(2.6, 1.5, 0.65);
    vec3 color = hsAmbient(material, normal, 3.0 * night, night);
    color += hsShade(material, hsPointLight(p, lampAt, amber, 8.0), normal, -ray.direction);
    HsLight moon = hsDirectionalLight(vec3(-1.0, 0.6, -0.2), vec3(0.1, 0.18, 0.36));
    color += hsShade(material, moon, normal, -ray.direction);
    color = mix(color, night, hsFogSmooth(z, 4.0, 12.0));
    return hsAces(color + 0.0025 * amber * hsHalo(ray, z, lampAt));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    float left = fragCoord.x < divider() ? 0.0 : divider();
    hsCaption(fragCoord - vec2(left, 0.0), iResolution.xy, vec2(1.0));
    if (fragCoord.x < divider()) {
        _b _a _s _e _SPACE _c _o _l _o _u _r
    } else {
        _a _l _l _SPACE _m _a _p _s
    }
    fragColor = hsDisplay(hsLabel(hsAntialias(fragCoord, 4)), fragCoord);
}
