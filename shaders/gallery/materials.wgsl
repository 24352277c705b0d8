// Gold and silver on a chequered floor, with Phong's highlights on the left and Blinn-Phong's on the right.
#define HS_GROUND 0.0
#include <halfshade/basics>
#include <halfshade/text>

const POLISH = 0.6; // [0.05, 4]
const MIRROR = 1.0; // [0, 1]
const SHARPNESS = 12.0; // [4, 64]
const LAMP = vec3f(1.0, 0.92, 0.8); // [color]

const FLOOR = 0.0;
const GOLD = 1.0;
const SILVER = 2.0;
const GOLD_AT = vec3f(-0.75, 1.0, -0.7);
const SILVER_AT = vec3f(0.85, 0.7, 0.6);

fn hsScene(p: vec3f) -> vec2f {
    return hsUnion(vec2f(hsSphere(p - GOLD_AT, 1.0), GOLD), vec2f(hsSphere(p - SILVER_AT, 0.7), SILVER));
}

// What the metals have to mirror: dark walls, a paler ceiling and a ring of light.
fn studio(direction: vec3f) -> vec3f {
    let ring = 1.0 - smoothstep(0.015, 0.03, abs(direction.y - 0.9));
    let ceiling = smoothstep(0.0, 1.0, direction.y) * (0.7 + 0.4 * direction.z);
    return vec3f(0.018, 0.02, 0.028) + vec3f(0.5, 0.46, 0.4) * ceiling + 2.0 * ring;
}

// The library's hsShade, with a choice of highlight.
fn shade(material: HsMaterial, light: HsLight, normal: vec3f, toEye: vec3f, blinn: bool) -> vec3f {
    let shininess = POLISH * material.shininess;
    var highlight = hsPhong(normal, light.direction, toEye, shininess);
    if blinn { highlight = hsBlinnPhong(normal, light.direction, toEye, shininess); }
    let specular = material.specular * highlight * (shininess + 8.0) / 8.0;
    return light.color * hsLambert(normal, light.direction) * (material.diffuse + specular);
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    let size = vec2f(0.5, 1.0) * iResolution.xy;
    let panel = hsPanel(fragCoord, iResolution.xy, vec2f(2.0, 1.0));
    let blinn = panel.z == 1.0;
    if abs(fragCoord.x - size.x) < 1.0 { return vec3f(0.01); }
    let camera = hsOrbit(vec3f(0.0, 0.8, 0.0), 6.0, hsMouseAngles(iMouse, iResolution.xy, vec2f(0.0, 0.22)));
    var ray = hsCameraRay(camera, panel.xy, size);
    let lamp = hsDirectionalLight(hsDirection(-0.8 + 0.6 * sin(0.4 * iTime - 1.0), 0.6), 1.2 * LAMP);

    // A metal is mostly a mirror, so follow the ray on; `weight` is the fraction of light left to find.
    var color = vec3f(0.0);
    var weight = vec3f(1.0);
    var travelled = 0.0;
    for (var bounce = 0; bounce < 3 && weight.r > 0.0; bounce++) {
        let hit = hsMarch(ray, 20.0);
        if hit.status == HS_MISS { break; }
        let p = hit.position;
        let normal = hsNormal(p);
        travelled += hit.distance * f32(1 + 4 * bounce); // A round mirror spreads the rays of a pixel.
        let square = hsChecker(p.xz, travelled * travelled / (4.0 * size.y));
        var material = hsPlastic(mix(vec3f(0.025, 0.03, 0.04), vec3f(0.5, 0.46, 0.4), square), 60.0);
        if hit.material == GOLD { material = hsGold(); }
        if hit.material == SILVER { material = hsSilver(); }

        var lit = shade(material, lamp, normal, -ray.direction, blinn) * hsSoftShadow(p, normal, lamp, SHARPNESS);
        lit += material.ambient * vec3f(0.25, 0.24, 0.22) * hsOcclusion(p, normal, 0.8);
        let fog = hsFogSmooth(hit.distance, 4.0, 20.0);
        color += weight * mix(lit, studio(ray.direction), fog);
        weight *= (1.0 - fog) * MIRROR * hsFresnel(material.specular, normal, -ray.direction);
        if hit.material == FLOOR { weight = vec3f(0.0); }
        ray = HsRay(p + 0.01 * normal, reflect(ray.direction, normal));
    }
    return hsAces(color + weight * studio(ray.direction));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let panel = i32(hsPanel(fragCoord, iResolution.xy, vec2f(2.0, 1.0)).z);
    hsCaption(fragCoord, iResolution.xy, vec2f(2.0, 1.0));
    if panel == 0 { _P _h _o _n _g }
    if panel == 1 { _B _l _i _n _n _MINUS _P _h _o _n _g }
    return hsDisplay(hsLabel(hsAntialias(fragCoord, 8)), fragCoord);
}
