// Materials, lights and reflection models. Colours are linear; directions are unit vectors away from the surface.
#include <halfshade/math>

// A surface's ambient and diffuse reflectance, its specular colour at normal incidence, and its shininess.
struct HsMaterial {
    ambient: vec3f,
    diffuse: vec3f,
    specular: vec3f,
    shininess: f32,
}

// A light as one point receives it: which way and how far it is, and the colour that arrives.
struct HsLight {
    direction: vec3f,
    distance: f32,
    color: vec3f,
}

// A material with no highlight, like chalk.
fn hsMatte(color: vec3f) -> HsMaterial {
    return HsMaterial(color, color, vec3f(0.0), 1.0);
}

// A material with a white highlight; shininess runs from about 8 (satin) to 500 (gloss).
fn hsPlastic(color: vec3f, shininess: f32) -> HsMaterial {
    return HsMaterial(color, color, vec3f(0.04), shininess);
}

// A material whose colour is mostly in its highlights and reflections.
fn hsMetal(color: vec3f, shininess: f32) -> HsMaterial {
    return HsMaterial(0.08 * color, 0.08 * color, 0.92 * color, shininess);
}

// Polished gold.
fn hsGold() -> HsMaterial {
    return hsMetal(vec3f(1.0, 0.71, 0.29), 120.0);
}

// Polished silver.
fn hsSilver() -> HsMaterial {
    return hsMetal(vec3f(0.95, 0.93, 0.88), 200.0);
}

// The fraction of a lamp's colour that arrives r scene units away: 1 / r^2, eased to nothing at `range`.
fn hsFalloff(r: f32, range: f32) -> f32 {
    let reach = r * r / (range * range);
    let window = max(1.0 - reach * reach, 0.0);
    return window * window / max(r * r, 1e-4);
}

// A light as far away as the sun, the same at every point.
fn hsDirectionalLight(toLight: vec3f, color: vec3f) -> HsLight {
    return HsLight(normalize(toLight), HS_FAR, color);
}

// The light that p receives from a lamp that gives `color` one scene unit away and nothing beyond `range`.
fn hsPointLight(p: vec3f, position: vec3f, color: vec3f, range: f32) -> HsLight {
    let r = max(length(position - p), 1e-6);
    return HsLight((position - p) / r, r, color * hsFalloff(r, range));
}

// A point light cut to a beam along `axis`: full within `inner` radians of it, dark beyond `outer`.
fn hsSpotLight(lamp: HsLight, axis: vec3f, inner: f32, outer: f32) -> HsLight {
    let beam = smoothstep(cos(outer), cos(inner) + 1e-6, dot(-lamp.direction, axis));
    return HsLight(lamp.direction, lamp.distance, lamp.color * beam);
}

// The coordinates in a light mask (a cookie) for a beam of `outer` radians, from -1 to 1 across the beam.
fn hsCookie(lamp: HsLight, axis: vec3f, outer: f32) -> vec2f {
    let local = -lamp.direction * hsBasis(-axis);
    return local.xy / (max(-local.z, 1e-6) * tan(outer));
}

// A shadow's fraction of light, 0 to 1, raised so that it never falls below `least`.
fn hsShadowFloor(visibility: f32, least: f32) -> f32 {
    return mix(least, 1.0, visibility);
}

// The fraction of a light that falls on a tilted surface, 0 to 1.
fn hsLambert(normal: vec3f, toLight: vec3f) -> f32 {
    return max(dot(normal, toLight), 0.0);
}

// Phong's highlight, 0 to 1, from the angle between the mirrored light and the eye; 0 on the unlit side.
fn hsPhong(normal: vec3f, toLight: vec3f, toEye: vec3f, shininess: f32) -> f32 {
    let alignment = dot(reflect(-toLight, normal), toEye);
    if alignment <= 0.0 || dot(normal, toLight) <= 0.0 { return 0.0; }
    return pow(alignment, shininess);
}

// Blinn's highlight, 0 to 1, from the angle between the normal and the halfway vector; 0 on the unlit side.
fn hsBlinnPhong(normal: vec3f, toLight: vec3f, toEye: vec3f, shininess: f32) -> f32 {
    let halfway = toLight + toEye;
    if dot(normal, halfway) <= 0.0 || dot(normal, toLight) <= 0.0 { return 0.0; }
    return pow(dot(normal, normalize(halfway)), shininess);
}

// The Fresnel reflectance, by Schlick's formula: `specular` at normal incidence, rising to 1 at grazing angles.
fn hsFresnel(specular: vec3f, normal: vec3f, toEye: vec3f) -> vec3f {
    let graze = clamp(1.0 - dot(normal, toEye), 0.0, 1.0);
    return mix(specular, vec3f(1.0), graze * graze * graze * graze * graze);
}

// The colour that one light adds, by Lambert and Blinn-Phong. Multiply this, and only this, by its shadow.
fn hsShade(material: HsMaterial, light: HsLight, normal: vec3f, toEye: vec3f) -> vec3f {
    // A tighter highlight gathers the same light into less room, so it is brighter.
    let gain = (material.shininess + 8.0) / 8.0;
    let highlight = gain * hsBlinnPhong(normal, light.direction, toEye, material.shininess);
    return light.color * hsLambert(normal, light.direction) * (material.diffuse + material.specular * highlight);
}

// The ambient light's contribution, given its colour from above and below. Add it once, not for each light.
fn hsAmbient(material: HsMaterial, normal: vec3f, above: vec3f, below: vec3f) -> vec3f {
    return material.ambient * mix(below, above, 0.5 + 0.5 * normal.y);
}
