// A shadow map: one pass stores depth as the sun sees it (inset), and a point is lit if it is no deeper.
#include "scene.glsl"
#include <halfshade/basics>
#include <halfshade/text>
#iChannel0 "depth.glsl"

const float BIAS = 0.02; // [0, 0.5]
const float SHADOW_DISTANCE = 30.0; // [5, 30]
// The radius of the blur in texels. At 0 there is one plain lookup, which needs far more bias.
const int PENUMBRA = 2; // [0, 6]
// 1 compares with ray-traced shadows: they differ where the image is red or cyan.
const int VIEW = 0; // [0, 1]
const int SAMPLES = 8; // [1, 32]

// The side of the inset in pixels.
float insetSize() {
    return 0.26 * min(iResolution.x, iResolution.y);
}

vec3 hsPixel(vec2 fragCoord) {
    HsShadowView view = sunView();
    vec2 inset = fragCoord / insetSize() - 0.1;
    if (VIEW == 0 && min(inset.x, inset.y) > 0.0 && max(inset.x, inset.y) < 1.0) {
        return hsFromSrgb(hsViewDepth(texelFetch(iChannel0, ivec2(inset * view.tile.zw), 0).r, 0.3, 0.8));
    }

    HsCamera camera = hsOrbit(vec3(0.3, 0.9, 0.0), 6.6, hsMouseAngles(iMouse, iResolution.xy, vec2(0.15, 0.3)));
    HsRay ray = hsCameraRay(camera, fragCoord, iResolution.xy);
    HsHit hit = hsMarch(ray, 70.0);
    if (hit.status == HS_MISS) return hsAces(hsSky(ray.direction, toSun()));
    vec3 p = hit.position;
    vec3 normal = hsNormal(p);
    HsLight sun = hsDirectionalLight(toSun(), hsSunlight(toSun()));

    float shadow = hsShadowLookup(iChannel0, view, hsShadowCoord(view, p), BIAS);
    if (PENUMBRA > 0) shadow = hsShadowFiltered(iChannel0, view, p, normal, BIAS, PENUMBRA);
    shadow = hsShadowFade(shadow, hit.distance, SHADOW_DISTANCE);
    if (VIEW == 1 && hsLambert(normal, toSun()) > 0.0) {
        return hsViewAgreement(shadow, hsHardShadow(p, normal, sun, 0.002));
    }

    HsMaterial material = hsMatte(vec3(0.1, 0.21, 0.23) * (1.0 + 0.3 * hsChecker(p.xz, 0.003 * hit.distance)));
    if (hit.material == 1.0) material = hsMatte(vec3(0.66, 0.5, 0.36));
    if (hit.material == 2.0) material = hsPlastic(vec3(0.7, 0.08, 0.03), 80.0);
    if (hit.material == 3.0) material = hsPlastic(vec3(0.8, 0.4, 0.03), 80.0);
    vec3 color = hsShade(material, sun, normal, -ray.direction) * shadow;
    color += material.ambient * hsSkyLight(normal, toSun()) * hsOcclusion(p, normal, 0.6);
    return hsAces(mix(color, hsHaze(ray.direction, toSun()), hsFogSmooth(hit.distance, 4.0, 70.0)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    float height = hsLabelHeight(iResolution.xy);
    hsTextAt(fragCoord, floor(insetSize() * vec2(0.1, 1.1) + height * vec2(0.4, 1.4)), height);
    if (VIEW == 0) { _s _h _a _d _o _w _SPACE _m _a _p }
    fragColor = hsDisplay(hsLabel(hsAntialias(fragCoord, SAMPLES)), fragCoord);
}
