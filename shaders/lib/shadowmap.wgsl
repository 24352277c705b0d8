// Shadow maps for a directional light: one pass stores depths as the light sees them, and another compares.
#include <halfshade/camera>

// A light's view of a sphere of the scene: its origin, axes, texel size, map rectangle, and the depth stored as 1.
struct HsShadowView {
    origin: vec3f,
    axes: mat3x3f,
    texel: vec2f,
    tile: vec4f,
    range: f32,
}

// The view of a sphere from `reach` scene units toward the light, for a map on the pixels `tile` (x, y, w, h).
fn hsShadowView(center: vec3f, radius: f32, toLight: vec3f, reach: f32, tile: vec4f) -> HsShadowView {
    let axes = hsBasis(toLight);
    let texel = 2.0 * radius / tile.zw;
    // A view that moves only by whole texels keeps the edges of shadows from crawling.
    let local = center * axes;
    let origin = axes * vec3f(floor(local.xy / texel + 0.5) * texel, local.z + reach);
    return HsShadowView(origin, axes, texel, tile, 2.0 * reach);
}

// The ray of light for one pixel of the map. Store its hit distance divided by `view.range` in red.
fn hsShadowRay(view: HsShadowView, fragCoord: vec2f) -> HsRay {
    let across = (fragCoord - view.tile.xy - 0.5 * view.tile.zw) * view.texel;
    return HsRay(view.origin + view.axes * vec3f(across, 0.0), -view.axes[2]);
}

// The pixel of the map (xy) on which a point falls, and its depth (z) from the light in scene units.
fn hsShadowCoord(view: HsShadowView, p: vec3f) -> vec3f {
    let local = (p - view.origin) * view.axes;
    return vec3f(local.xy / view.texel + view.tile.xy + 0.5 * view.tile.zw, -local.z);
}

// 1 if a result of hsShadowCoord is no deeper than the map, give or take `bias` scene units, or is off it; else 0.
fn hsShadowLookup(map: texture_2d<f32>, view: HsShadowView, coord: vec3f, bias: f32) -> f32 {
    let margin = min(coord.xy - view.tile.xy, view.tile.xy + view.tile.zw - coord.xy);
    if min(margin.x, margin.y) <= 0.0 { return 1.0; }
    return step(coord.z - bias, view.range * textureLoad(map, vec2i(coord.xy), 0).r);
}

// The fraction of the light that a point sees, 0 to 1, as a mean of the lookups within `radius` texels; try 2.
fn hsShadowFiltered(map: texture_2d<f32>, view: HsShadowView, p: vec3f, normal: vec3f, bias: f32, radius: i32) -> f32 {
    let r = f32(radius);
    let coord = hsShadowCoord(view, p + 0.1 * r * max(view.texel.x, view.texel.y) * normal);
    // Each texel is compared with the depth that the surface's own plane has there, so a small bias is enough.
    let facing = normal * view.axes;
    let slope = view.texel * facing.xy / max(facing.z, 0.05);
    var lit = 0.0;
    for (var y = -radius; y < radius; y++) {
        for (var x = -radius; x < radius; x++) {
            let offset = vec2f(f32(x), f32(y)) + 1.0 - fract(coord.xy + 0.5);
            // A tent, whose weights sum to 1 wherever the point lies in its texel.
            let weight = (r - abs(offset)) / (r * r);
            lit += weight.x * weight.y * hsShadowLookup(map, view, coord + vec3f(offset, dot(slope, offset)), bias);
        }
    }
    return lit;
}

// A shadow's fraction of light, eased to 1 over the last fifth of the shadow distance `far`, at distance z.
fn hsShadowFade(visibility: f32, z: f32, far: f32) -> f32 {
    return mix(visibility, 1.0, smoothstep(0.8 * far, far, z));
}

// The depth in scene units at which cascade 0 to 3 ends: each reaches twice as far as the last, up to `far`.
fn hsCascadeEnd(index: i32, far: f32) -> f32 {
    return far * exp2(f32(index - 3));
}

// The cascade, 0 to 3, that contains a depth along the camera's view, or 4 beyond `far`.
fn hsCascade(depth: f32, far: f32) -> i32 {
    return i32(dot(step(far * vec4f(0.125, 0.25, 0.5, 1.0), vec4f(depth)), vec4f(1.0)));
}

// The view of a cascade: the smallest sphere around its slice of the camera's view, on one of four upright strips.
fn hsCascadeView(camera: HsCamera, canvas: vec2f, index: i32, far: f32, toLight: vec3f, reach: f32) -> HsShadowView {
    let end = hsCascadeEnd(index, far);
    let start = select(0.5 * end, 0.0, index == 0);
    let spread = length(hsScreen(canvas, canvas)) / camera.focal;
    let middle = min(0.5 * (start + end) * (1.0 + spread * spread), end);
    let radius = length(vec2f(end - middle, end * spread));
    // Upright strips suit a slanting light, which stretches a map's rows apart on the ground.
    let width = max(floor(0.25 * canvas.x), 1.0);
    let tile = vec4f(f32(index) * width, 0.0, width, canvas.y);
    return hsShadowView(camera.eye + middle * camera.forward, radius, toLight, reach + radius, tile);
}
