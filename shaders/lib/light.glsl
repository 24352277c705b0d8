// Materials, lights and reflection models. Colours are linear; directions are unit vectors away from the surface.
#include <halfshade/math>

// A surface's ambient and diffuse reflectance, its specular colour at normal incidence, and its shininess.
struct HsMaterial {
    vec3 ambient;
    vec3 diffuse;
    vec3 specular;
    float shininess;
};

// A light as one point receives it: which way and how far it is, and the colour that arrives.
struct HsLight {
    vec3 direction;
    float distance;
    vec3 color;
};

// A material with no highlight, like chalk.
HsMaterial hsMatte(vec3 color) {
    return HsMaterial(color, color, vec3(0.0), 1.0);
}

// A material with a white highlight; shininess runs from about 8 (satin) to 500 (gloss).
HsMaterial hsPlastic(vec3 color, float shininess) {
    return HsMaterial(color, color, vec3(0.04), shininess);
}

// A material whose colour is mostly in its highlights and reflections.
HsMaterial hsMetal(vec3 color, float shininess) {
    return HsMaterial(0.08 * color, 0.08 * color, 0.92 * color, shininess);
}

// Polished gold.
HsMaterial hsGold() {
    return hsMetal(vec3(1.0, 0.71, 0.29), 120.0);
}

// Polished silver.
HsMaterial hsSilver() {
    return hsMetal(vec3(0.95, 0.93, 0.88), 200.0);
}

// The fraction of a lamp's colour that arrives r scene units away: 1 / r^2, eased to nothing at `range`.
float hsFalloff(float r, float range) {
    float reach = r * r / (range * range);
    float window = max(1.0 - reach * reach, 0.0);
    return window * window / max(r * r, 1e-4);
}

// A light as far away as the sun, the same at every point.
HsLight hsDirectionalLight(vec3 toLight, vec3 color) {
    return HsLight(normalize(toLight), HS_FAR, color);
}

// The light that p receives from a lamp that gives `color` one scene unit away and nothing beyond `range`.
HsLight hsPointLight(vec3 p, vec3 position, vec3 color, float range) {
    float r = max(length(position - p), 1e-6);
    return HsLight((position - p) / r, r, color * hsFalloff(r, range));
}

// A point light cut to a beam along `axis`: full within `inner` radians of it, dark beyond `outer`.
HsLight hsSpotLight(HsLight lamp, vec3 axis, float inner, float outer) {
    float beam = smoothstep(cos(outer), cos(inner) + 1e-6, dot(-lamp.direction, axis));
    return HsLight(lamp.direction, lamp.distance, lamp.color * beam);
}

// The coordinates in a light mask (a cookie) for a beam of `outer` radians, from -1 to 1 across the beam.
vec2 hsCookie(HsLight lamp, vec3 axis, float outer) {
    vec3 local = -lamp.direction * hsBasis(-axis);
    return local.xy / (max(-local.z, 1e-6) * tan(outer));
}

// A shadow's fraction of light, 0 to 1, raised so that it never falls below `least`.
float hsShadowFloor(float visibility, float least) {
    return mix(least, 1.0, visibility);
}

// The fraction of a light that falls on a tilted surface, 0 to 1.
float hsLambert(vec3 normal, vec3 toLight) {
    return max(dot(normal, toLight), 0.0);
}

// Phong's highlight, 0 to 1, from the angle between the mirrored light and the eye; 0 on the unlit side.
float hsPhong(vec3 normal, vec3 toLight, vec3 toEye, float shininess) {
    float alignment = dot(reflect(-toLight, normal), toEye);
    if (alignment <= 0.0 || dot(normal, toLight) <= 0.0) return 0.0;
    return pow(alignment, shininess);
}

// Blinn's highlight, 0 to 1, from the angle between the normal and the halfway vector; 0 on the unlit side.
float hsBlinnPhong(vec3 normal, vec3 toLight, vec3 toEye, float shininess) {
    vec3 halfway = toLight + toEye;
    if (dot(normal, halfway) <= 0.0 || dot(normal, toLight) <= 0.0) return 0.0;
    return pow(dot(normal, normalize(halfway)), shininess);
}

// The Fresnel reflectance, by Schlick's formula: `specular` at normal incidence, rising to 1 at grazing angles.
vec3 hsFresnel(vec3 specular, vec3 normal, vec3 toEye) {
    float graze = clamp(1.0 - dot(normal, toEye), 0.0, 1.0);
    return mix(specular, vec3(1.0), graze * graze * graze * graze * graze);
}

// The colour that one light adds, by Lambert and Blinn-Phong. Multiply this, and only this, by its shadow.
vec3 hsShade(HsMaterial material, HsLight light, vec3 normal, vec3 toEye) {
    // A tighter highlight gathers the same light into less room, so it is brighter.
    float gain = (material.shininess + 8.0) / 8.0;
    float highlight = gain * hsBlinnPhong(normal, light.direction, toEye, material.shininess);
    return light.color * hsLambert(normal, light.direction) * (material.diffuse + material.specular * highlight);
}

// The ambient light's contribution, given its colour from above and below. Add it once, not for each light.
vec3 hsAmbient(HsMaterial material, vec3 normal, vec3 above, vec3 below) {
    return material.ambient * mix(below, above, 0.5 + 0.5 * normal.y);
}
