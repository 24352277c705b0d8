// One step of the wave equation. It reads its own previous frame: height in red, speed in green and ink in blue.
#include <halfshade/noise>
#iChannel0 "self"
#iChannel0::WrapMode "Clamp"

const float DAMPING = 0.006; // [0, 0.05]
const int RAIN = 16; // [2, 300]

vec3 state(vec2 fragCoord) {
    return textureLod(iChannel0, fragCoord / iResolution.xy, 0.0).rgb;
}

// A round bump at a pixel, 1 at its middle; the radius is in canvas heights.
float bump(vec2 fragCoord, vec2 center, float radius) {
    vec2 offset = (fragCoord - center) / (radius * iResolution.y);
    return exp(-dot(offset, offset));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    // Neighbours lie further apart on a larger canvas, so that waves cross any canvas in about the same time.
    float spacing = ceil(iResolution.y / 240.0);
    vec3 here = state(fragCoord);
    vec3 around = vec3(0.0);
    for (int i = 0; i < 9; i++) {
        vec2 offset = vec2(float(i % 3 - 1), float(i / 3 - 1));
        around += state(fragCoord + spacing * offset) * (2.0 - abs(offset.x)) * (2.0 - abs(offset.y)) / 16.0;
    }

    // Water is pulled toward the level of its neighbours, and ink seeps toward them.
    float speed = (mix(here.g, around.g, 0.05) + 1.9 * (around.r - here.r)) * (1.0 - DAMPING);
    float height = 0.999 * (here.r + speed);
    float ink = 0.998 * mix(here.b, around.b, 0.3);

    // A drop falls every RAIN frames. It makes a dent with a rim, which adds no water.
    if (iFrame % RAIN == 0) {
        vec2 drop = (0.1 + 0.8 * vec2(hsRandom(2 * iFrame), hsRandom(2 * iFrame + 1))) * iResolution.xy;
        height += 0.5 * bump(fragCoord, drop, 0.02) - 2.0 * bump(fragCoord, drop, 0.01);
    }
    if (iMouse.z > 0.0) {
        float brush = bump(fragCoord, iMouse.xy, 0.025);
        height += 0.06 * brush * sin(0.35 * float(iFrame));
        ink = mix(ink, 3.0, 0.25 * brush);
    }
    fragColor = vec4(height, speed, ink, 1.0);
}
