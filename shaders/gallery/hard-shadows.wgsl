// A ray toward the lamp decides each shadow. On the left it starts on the surface, and speckles it with acne.
#define HS_GROUND -0.2
#include <halfshade/basics>
#include <halfshade/text>

const OFFSET = 0.01; // [0, 0.5]
const SHADOW_FLOOR = 0.04; // [0, 1]
const LAMP_HEIGHT = 4.4; // [1, 8]

fn hsScene(p: vec3f) -> vec2f {
    let ring = vec2f(hsTorus((p - vec3f(-0.7, 1.0, 0.0)).xzy, 0.8, 0.2), 1.0);
    let ball = vec2f(hsSphere(p - vec3f(0.8, 0.5, 0.8), 0.5), 2.0);
    let plinth = vec2f(max(length(p.xz - vec2f(0.2, -0.4)) - 2.0, p.y), 3.0);
    return hsUnion(hsUnion(ring, ball), plinth);
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let size = vec2f(0.5, 1.0) * iResolution.xy;
    let panel = hsPanel(fragCoord, iResolution.xy, vec2f(2.0, 1.0));
    if abs(fragCoord.x - size.x) < 1.0 { return vec3f(0.005); }
    let camera = hsOrbit(vec3f(0.15, 0.4, -0.3), 6.8, hsMouseAngles(iMouse, iResolution.xy, vec2f(0.55, 0.68)));
    let ray = hsCameraRay(camera, panel.xy, size);
    let dusk = vec3f(0.02, 0.035, 0.07);
    let hit = hsMarch(ray, 14.0);
    if hit.status == HS_MISS { return hsAces(dusk); }

    let p = hit.position;
    let normal = hsNormal(p);
    var material = hsMatte(select(vec3f(0.08, 0.1, 0.14), vec3f(0.5, 0.46, 0.4), hit.material == 3.0));
    if hit.material == 1.0 { material = hsPlastic(vec3f(0.7, 0.1, 0.04), 80.0); }
    if hit.material == 2.0 { material = hsPlastic(vec3f(0.03, 0.3, 0.4), 80.0); }

    // Rounding leaves a hit a hair inside or outside its surface. From inside, the surface shadows itself.
    let offset = select(OFFSET, 0.0, panel.z == 0.0);
    // The shadow ray ends at the lamp, since nothing beyond it can cast a shadow.
    let lampAt = vec3f(-1.8 + 0.8 * sin(0.5 * iTime - 1.0), LAMP_HEIGHT, 2.4);
    let lamp = hsPointLight(p, lampAt, vec3f(30.0, 23.0, 15.0), 16.0);
    let shadow = hsShadowFloor(hsHardShadow(p, normal, lamp, offset), SHADOW_FLOOR);

    // The shadow dims the lamp alone: ambient light still reaches it.
    var color = hsShade(material, lamp, normal, -ray.direction) * shadow;
    color += hsAmbient(material, normal, 2.5 * dusk, vec3f(0.12, 0.09, 0.06)) * hsOcclusion(p, normal, 0.6);
    return hsAces(mix(color, dusk, hsFogSmooth(hit.distance, 6.0, 14.0)));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let panel = i32(hsPanel(fragCoord, iResolution.xy, vec2f(2.0, 1.0)).z);
    hsCaption(fragCoord, iResolution.xy, vec2f(2.0, 1.0));
    if panel == 0 { _n _o _SPACE _o _f _f _s _e _t _COLON _SPACE _a _c _n _e }
    if panel == 1 { _o _f _f _s _e _t _SPACE hsFloat(OFFSET, 3); }
    return hsDisplay(hsLabel(hsAntialias(fragCoord, 8)), fragCoord);
}
