// Rain on a tiled pool, simulated in a buffer that reads its own previous frame. Drag to stir in ink.
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/light>
#iChannel0 "waves.wgsl"
#iChannel0::WrapMode "Clamp"

const DEPTH = 0.12; // [0, 0.5]
const TILES = 7.0; // [2, 20]
const INK = vec3f(0.9, 0.05, 0.2); // [color]

// The simulation's state at an offset from the pixel, measured in canvas heights.
fn state(fragCoord: vec2f, offset: vec2f) -> vec3f {
    let uv = (fragCoord + offset * iResolution.y) / iResolution.xy;
    return textureSampleLevel(iChannel0, iChannel0Sampler, uv, 0.0).rgb;
}

fn tiles(p: vec2f) -> vec3f {
    let grid = TILES * p;
    let shade = 0.5 * hsRandom2(grid) + 0.5 * hsNoise2(0.25 * floor(grid));
    let glaze = mix(vec3f(0.005, 0.07, 0.18), vec3f(0.02, 0.24, 0.27), shade);
    let edge = 0.5 - abs(fract(grid) - 0.5);
    return mix(vec3f(0.12, 0.27, 0.32), glaze, smoothstep(0.015, 0.05, min(edge.x, edge.y)));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let e = vec2f(0.005, 0.0);
    let here = state(fragCoord, vec2f(0.0));
    let ahead = vec2f(state(fragCoord, e.xy).r, state(fragCoord, e.yx).r);
    let behind = vec2f(state(fragCoord, -e.xy).r, state(fragCoord, -e.yx).r);
    let normal = normalize(vec3f(2.0 * (behind - ahead), 1.0));

    // The eye looks straight down. A crest is a lens, which gathers light on the tiles below it.
    let p = hsScreen(fragCoord, iResolution.xy);
    let bent = refract(vec3f(0.0, 0.0, -1.0), normal, 1.0 / 1.33);
    let crest = 4.0 * here.r - dot(ahead + behind, vec2f(1.0));
    var color = tiles(p - 4.0 * DEPTH * bent.xy / bent.z) * exp(clamp(60.0 * DEPTH * crest, -1.0, 1.2));
    color *= exp(0.25 * (p.y - 0.6 * p.x) - 0.18 * dot(p, p));
    color = mix(color, 0.6 * INK, 1.0 - exp(-here.b));

    let toEye = normalize(vec3f(-p, 5.0));
    color += vec3f(1.6, 1.4, 1.1) * hsBlinnPhong(normal, normalize(vec3f(-0.45, 0.55, 1.0)), toEye, 160.0);
    return hsDisplay(hsAces(color), fragCoord);
}
