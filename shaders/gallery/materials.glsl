// Gold and silver on a chequered floor, with Phong's highlights on the left and Blinn-Phong's on the right.
#define HS_GROUND 0.0
#include <halfshade/basics>
#include <halfshade/text>

const float POLISH = 0.6; // [0.05, 4]
const float MIRROR = 1.0; // [0, 1]
const float SHARPNESS = 12.0; // [4, 64]
const vec3 LAMP = vec3(1.0, 0.92, 0.8); // [color]

const float FLOOR = 0.0;
const float GOLD = 1.0;
const float SILVER = 2.0;
const vec3 GOLD_AT = vec3(-0.75, 1.0, -0.7);
const vec3 SILVER_AT = vec3(0.85, 0.7, 0.6);

vec2 hsScene(vec3 p) {
    return hsUnion(vec2(hsSphere(p - GOLD_AT, 1.0), GOLD), vec2(hsSphere(p - SILVER_AT, 0.7), SILVER));
}

// What the metals have to mirror: dark walls, a paler ceiling and a ring of light.
vec3 studio(vec3 direction) {
    float ring = 1.0 - smoothstep(0.015, 0.03, abs(direction.y - 0.9));
    float ceiling = smoothstep(0.0, 1.0, direction.y) * (0.7 + 0.4 * direction.z);
    return vec3(0.018, 0.02, 0.028) + vec3(0.5, 0.46, 0.4) * ceiling + 2.0 * ring;
}

// The library's hsShade, with a choice of highlight.
vec3 shade(HsMaterial material, HsLight light, vec3 normal, vec3 toEye, bool blinn) {
    float shininess = POLISH * material.shininess;
    float highlight = hsPhong(normal, light.direction, toEye, shininess);
    if (blinn) highlight = hsBlinnPhong(normal, light.direction, toEye, shininess);
    vec3 specular = material.specular * highlight * (shininess + 8.0) / 8.0;
    return light.color * hsLambert(normal, light.direction) * (material.diffuse + specular);
}

vec3 hsPixel(vec2 fragCoord) {
    vec2 size = vec2(0.5, 1.0) * iResolution.xy;
    vec3 panel = hsPanel(fragCoord, iResolution.xy, vec2(2.0, 1.0));
    bool blinn = panel.z == 1.0;
    if (abs(fragCoord.x - size.x) < 1.0) return vec3(0.01);
    HsCamera camera = hsOrbit(vec3(0.0, 0.8, 0.0), 6.0, hsMouseAngles(iMouse, iResolution.xy, vec2(0.0, 0.22)));
    HsRay ray = hsCameraRay(camera, panel.xy, size);
    HsLight lamp = hsDirectionalLight(hsDirection(-0.8 + 0.6 * sin(0.4 * iTime - 1.0), 0.6), 1.2 * LAMP);

    // A metal is mostly a mirror, so follow the ray on; `weight` is the fraction of light left to find.
    vec3 color = vec3(0.0);
    vec3 weight = vec3(1.0);
    float travelled = 0.0;
    for (int bounce = 0; bounce < 3 && weight.r > 0.0; bounce++) {
        HsHit hit = hsMarch(ray, 20.0);
        if (hit.status == HS_MISS) break;
        vec3 p = hit.position;
        vec3 normal = hsNormal(p);
        travelled += hit.distance * float(1 + 4 * bounce); // A round mirror spreads the rays of a pixel.
        float square = hsChecker(p.xz, travelled * travelled / (4.0 * size.y));
        HsMaterial material = hsPlastic(mix(vec3(0.025, 0.03, 0.04), vec3(0.5, 0.46, 0.4), square), 60.0);
        if (hit.material == GOLD) material = hsGold();
        if (hit.material == SILVER) material = hsSilver();

        vec3 lit = shade(material, lamp, normal, -ray.direction, blinn) * hsSoftShadow(p, normal, lamp, SHARPNESS);
        lit += material.ambient * vec3(0.25, 0.24, 0.22) * hsOcclusion(p, normal, 0.8);
        float fog = hsFogSmooth(hit.distance, 4.0, 20.0);
        color += weight * mix(lit, studio(ray.direction), fog);
        weight *= (1.0 - fog) * MIRROR * hsFresnel(material.specular, normal, -ray.direction);
        if (hit.material == FLOOR) weight = vec3(0.0);
        ray = HsRay(p + 0.01 * normal, reflect(ray.direction, normal));
    }
    return hsAces(color + weight * studio(ray.direction));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    int panel = int(hsPanel(fragCoord, iResolution.xy, vec2(2.0, 1.0)).z);
    hsCaption(fragCoord, iResolution.xy, vec2(2.0, 1.0));
    if (panel == 0) { _P _h _o _n _g }
    if (panel == 1) { _B _l _i _n _n _MINUS _P _h _o _n _g }
    fragColor = hsDisplay(hsLabel(hsAntialias(fragCoord, 8)), fragCoord);
}
