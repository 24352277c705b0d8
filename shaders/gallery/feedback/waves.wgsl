// One step of the wave equation. It reads its own previous frame: height in red, speed in green and ink in blue.
#include <halfshade/noise>
#iChannel0 "self"
#iChannel0::WrapMode "Clamp"

const DAMPING = 0.006; // [0, 0.05]
const RAIN = 16; // [2, 300]

fn state(fragCoord: vec2f) -> vec3f {
    return textureSampleLevel(iChannel0, iChannel0Sampler, fragCoord / iResolution.xy, 0.0).rgb;
}

// A round bump at a pixel, 1 at its middle; the radius is in canvas heights.
fn bump(fragCoord: vec2f, center: vec2f, radius: f32) -> f32 {
    let offset = (fragCoord - center) / (radius * iResolution.y);
    return exp(-dot(offset, offset));
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    // Neighbours lie further apart on a larger canvas, so that waves cross any canvas in about the same time.
    let spacing = ceil(iResolution.y / 240.0);
    let here = state(fragCoord);
    var around = vec3f(0.0);
    for (var i = 0; i < 9; i++) {
        let offset = vec2f(f32(i % 3 - 1), f32(i / 3 - 1));
        around += state(fragCoord + spacing * offset) * (2.0 - abs(offset.x)) * (2.0 - abs(offset.y)) / 16.0;
    }

    // Water is pulled toward the level of its neighbours, and ink seeps toward them.
    let speed = (mix(here.g, around.g, 0.05) + 1.9 * (around.r - here.r)) * (1.0 - DAMPING);
    var height = 0.999 * (here.r + speed);
    var ink = 0.998 * mix(here.b, around.b, 0.3);

    // A drop falls every RAIN frames. It makes a dent with a rim, which adds no water.
    if iFrame % RAIN == 0 {
        let drop = (0.1 + 0.8 * vec2f(hsRandom(2 * iFrame), hsRandom(2 * iFrame + 1))) * iResolution.xy;
        height += 0.5 * bump(fragCoord, drop, 0.02) - 2.0 * bump(fragCoord, drop, 0.01);
    }
    if iMouse.z > 0.0 {
        let brush = bump(fragCoord, iMouse.xy, 0.025);
        height += 0.06 * brush * sin(0.35 * f32(iFrame));
        ink = mix(ink, 3.0, 0.25 * brush);
    }
    return vec4f(height, speed, ink, 1.0);
}
