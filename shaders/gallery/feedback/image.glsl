// Rain on a tiled pool, simulated in a buffer that reads its own previous frame. Drag to stir in ink.
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/light>
#iChannel0 "waves.glsl"
#iChannel0::WrapMode "Clamp"

const float DEPTH = 0.12; // [0, 0.5]
const float TILES = 7.0; // [2, 20]
const vec3 INK = vec3(0.9, 0.05, 0.2); // [color]

// The simulation's state at an offset from the pixel, measured in canvas heights.
vec3 state(vec2 fragCoord, vec2 offset) {
    vec2 uv = (fragCoord + offset * iResolution.y) / iResolution.xy;
    return textureLod(iChannel0, uv, 0.0).rgb;
}

vec3 tiles(vec2 p) {
    vec2 grid = TILES * p;
    float shade = 0.5 * hsRandom2(grid) + 0.5 * hsNoise2(0.25 * floor(grid));
    vec3 glaze = mix(vec3(0.005, 0.07, 0.18), vec3(0.02, 0.24, 0.27), shade);
    vec2 edge = 0.5 - abs(fract(grid) - 0.5);
    return mix(vec3(0.12, 0.27, 0.32), glaze, smoothstep(0.015, 0.05, min(edge.x, edge.y)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 e = vec2(0.005, 0.0);
    vec3 here = state(fragCoord, vec2(0.0));
    vec2 ahead = vec2(state(fragCoord, e.xy).r, state(fragCoord, e.yx).r);
    vec2 behind = vec2(state(fragCoord, -e.xy).r, state(fragCoord, -e.yx).r);
    vec3 normal = normalize(vec3(2.0 * (behind - ahead), 1.0));

    // The eye looks straight down. A crest is a lens, which gathers light on the tiles below it.
    vec2 p = hsScreen(fragCoord, iResolution.xy);
    vec3 bent = refract(vec3(0.0, 0.0, -1.0), normal, 1.0 / 1.33);
    float crest = 4.0 * here.r - dot(ahead + behind, vec2(1.0));
    vec3 color = tiles(p - 4.0 * DEPTH * bent.xy / bent.z) * exp(clamp(60.0 * DEPTH * crest, -1.0, 1.2));
    color *= exp(0.25 * (p.y - 0.6 * p.x) - 0.18 * dot(p, p));
    color = mix(color, 0.6 * INK, 1.0 - exp(-here.b));

    vec3 toEye = normalize(vec3(-p, 5.0));
    color += vec3(1.6, 1.4, 1.1) * hsBlinnPhong(normal, normalize(vec3(-0.45, 0.55, 1.0)), toEye, 160.0);
    fragColor = hsDisplay(hsAces(color), fragCoord);
}
