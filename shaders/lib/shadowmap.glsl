// Shadow maps for a directional light: one pass stores depths as the light sees them, and another compares.
#include <halfshade/camera>

// A light's view of a sphere of the scene: its origin, axes, texel size, map rectangle, and the depth stored as 1.
struct HsShadowView {
    vec3 origin;
    mat3 axes;
    vec2 texel;
    vec4 tile;
    float range;
};

// The view of a sphere from `reach` scene units toward the light, for a map on the pixels `tile` (x, y, w, h).
HsShadowView hsShadowView(vec3 center, float radius, vec3 toLight, float reach, vec4 tile) {
    mat3 axes = hsBasis(toLight);
    vec2 texel = 2.0 * radius / tile.zw;
    // A view that moves only by whole texels keeps the edges of shadows from crawling.
    vec3 local = center * axes;
    vec3 origin = axes * vec3(floor(local.xy / texel + 0.5) * texel, local.z + reach);
    return HsShadowView(origin, axes, texel, tile, 2.0 * reach);
}

// The ray of light for one pixel of the map. Store its hit distance divided by `view.range` in red.
HsRay hsShadowRay(HsShadowView view, vec2 fragCoord) {
    vec2 across = (fragCoord - view.tile.xy - 0.5 * view.tile.zw) * view.texel;
    return HsRay(view.origin + view.axes * vec3(across, 0.0), -view.axes[2]);
}

// The pixel of the map (xy) on which a point falls, and its depth (z) from the light in scene units.
vec3 hsShadowCoord(HsShadowView view, vec3 p) {
    vec3 local = (p - view.origin) * view.axes;
    return vec3(local.xy / view.texel + view.tile.xy + 0.5 * view.tile.zw, -local.z);
}

// 1 if a result of hsShadowCoord is no deeper than the map, give or take `bias` scene units, or is off it; else 0.
float hsShadowLookup(sampler2D map, HsShadowView view, vec3 coord, float bias) {
    vec2 margin = min(coord.xy - view.tile.xy, view.tile.xy + view.tile.zw - coord.xy);
    if (min(margin.x, margin.y) <= 0.0) return 1.0;
    return step(coord.z - bias, view.range * texelFetch(map, ivec2(coord.xy), 0).r);
}

// The fraction of the light that a point sees, 0 to 1, as a mean of the lookups within `radius` texels; try 2.
float hsShadowFiltered(sampler2D map, HsShadowView view, vec3 p, vec3 normal, float bias, int radius) {
    float r = float(radius);
    vec3 coord = hsShadowCoord(view, p + 0.1 * r * max(view.texel.x, view.texel.y) * normal);
    // Each texel is compared with the depth that the surface's own plane has there, so a small bias is enough.
    vec3 facing = normal * view.axes;
    vec2 slope = view.texel * facing.xy / max(facing.z, 0.05);
    float lit = 0.0;
    for (int y = -radius; y < radius; y++) {
        for (int x = -radius; x < radius; x++) {
            vec2 offset = vec2(float(x), float(y)) + 1.0 - fract(coord.xy + 0.5);
            // A tent, whose weights sum to 1 wherever the point lies in its texel.
            vec2 weight = (r - abs(offset)) / (r * r);
            lit += weight.x * weight.y * hsShadowLookup(map, view, coord + vec3(offset, dot(slope, offset)), bias);
        }
    }
    return lit;
}

// A shadow's fraction of light, eased to 1 over the last fifth of the shadow distance `far`, at distance z.
float hsShadowFade(float visibility, float z, float far) {
    return mix(visibility, 1.0, smoothstep(0.8 * far, far, z));
}

// The depth in scene units at which cascade 0 to 3 ends: each reaches twice as far as the last, up to `far`.
float hsCascadeEnd(int index, float far) {
    return far * exp2(float(index - 3));
}

// The cascade, 0 to 3, that contains a depth along the camera's view, or 4 beyond `far`.
int hsCascade(float depth, float far) {
    return int(dot(step(far * vec4(0.125, 0.25, 0.5, 1.0), vec4(depth)), vec4(1.0)));
}

// The view of a cascade: the smallest sphere around its slice of the camera's view, on one of four upright strips.
HsShadowView hsCascadeView(HsCamera camera, vec2 canvas, int index, float far, vec3 toLight, float reach) {
    float end = hsCascadeEnd(index, far);
    float start = index == 0 ? 0.0 : 0.5 * end;
    float spread = length(hsScreen(canvas, canvas)) / camera.focal;
    float middle = min(0.5 * (start + end) * (1.0 + spread * spread), end);
    float radius = length(vec2(end - middle, end * spread));
    // Upright strips suit a slanting light, which stretches a map's rows apart on the ground.
    float width = max(floor(0.25 * canvas.x), 1.0);
    vec4 tile = vec4(float(index) * width, 0.0, width, canvas.y);
    return hsShadowView(camera.eye + middle * camera.forward, radius, toLight, reach + radius, tile);
}
