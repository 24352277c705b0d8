// Four shadow maps, each in its own tint and for twice the depth of the last; beyond those, shadows are marched.
#include "scene.glsl"
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/shadow>
#include <halfshade/sky>
#include <halfshade/surface>
#include <halfshade/text>
#iChannel0 "mask.glsl"
#iChannel1 "camera.glsl"
#iChannel2 "depth.glsl"

const float TINT = 0.6; // [0, 1]
const float INSET = 0.12; // [0, 0.25]
// 1 compares with ray-traced shadows: they differ where the image is red or cyan.
const int VIEW = 0; // [0, 1]

vec3 tintOf(int cascade) {
    return hsFromHsv(vec3(0.02 + 0.19 * float(cascade), 0.9, 0.55));
}

// Shading knows nothing of the maps: its shadow comes from the mask.
vec3 shade(HsRay ray, float nearness, float shadow) {
    if (nearness == 0.0) return hsAces(hsSky(ray.direction, toSun()));
    float z = NEAR / nearness;
    vec3 p = hsAlong(ray, z);
    vec3 normal = hsNormal(p);
    HsLight sun = hsDirectionalLight(toSun(), 1.2 * hsSunlight(toSun()));
    int cascade = cascadeAt(p);
    if (VIEW == 1 && cascade < 4 && hsLambert(normal, toSun()) > 0.0) {
        return hsViewAgreement(shadow, hsHardShadow(p, normal, sun, 0.01));
    }

    vec3 base = vec3(0.45, 0.31, 0.19) * (0.85 + 0.15 * hsChecker(p.xz, z * z / 1500.0));
    if (p.y > 0.001) {
        float block = hsRandom2(vec2(mod(p.x + p.z + 0.5 * floor(2.5 * p.y), 4.0), 2.5 * p.y));
        base = hsScene(p).y == 1.0 ? vec3(0.6, 0.27, 0.14) * (0.85 + 0.25 * block) : vec3(0.04, 0.25, 0.3);
    }
    if (cascade < 4) base = mix(base, tintOf(cascade), TINT);
    HsMaterial material = hsPlastic(base, 30.0);
    vec3 color = hsShade(material, sun, normal, -ray.direction) * shadow;
    vec3 bounce = vec3(0.2, 0.12, 0.06) * (1.0 - normal.y);
    color += material.ambient * (hsSkyLight(normal, toSun()) + bounce) * hsOcclusion(p, normal, 0.8);
    return hsAces(mix(color, hsHaze(ray.direction, toSun()), hsFogSmooth(z, 0.0, FAR)));
}

// The four maps in a row at the top right, each in its tint, with the depth at which it ends.
vec3 withMaps(vec3 color, vec2 fragCoord) {
    float side = INSET * min(iResolution.x, 1.8 * iResolution.y);
    vec2 corner = iResolution.xy - side * vec2(4.1, 1.1);
    vec2 inset = (fragCoord - corner) / side;
    int cascade = clamp(int(inset.x), 0, 3);
    vec2 uv = (inset - vec2(float(cascade), 0.0)) / 0.94;
    if (min(uv.x, uv.y) > 0.0 && max(uv.x, uv.y) < 1.0) {
        vec4 tile = cascadeView(cascade).tile;
        float depth = texelFetch(iChannel2, ivec2(tile.xy + uv * tile.zw), 0).r;
        return 1.6 * tintOf(cascade) * hsFromSrgb(hsViewDepth(depth, 0.1, 1.2));
    }
    hsTextAt(fragCoord, floor(corner + side * vec2(float(cascade) + 0.07, -0.07)), ceil(0.17 * side));
    _t _o _SPACE hsFloat(hsCascadeEnd(cascade, SHADOW_DISTANCE), 1);
    return hsLabel(color);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec4 shadow = texelFetch(iChannel0, ivec2(fragCoord), 0);
    vec4 nearness = texelFetch(iChannel1, ivec2(fragCoord), 0);
    int count = VIEW == 1 ? 1 : 4;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < count; i++) {
        sum += shade(sampleRay(fragCoord, i), nearness[i], shadow[i]);
    }
    vec3 color = sum / float(count);
    if (VIEW == 0 && INSET > 0.0) color = withMaps(color, fragCoord);
    fragColor = hsDisplay(color, fragCoord);
}
