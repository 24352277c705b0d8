// Neon tubes, in linear light and many times brighter than a screen can show.
#include <halfshade/camera>
#include <halfshade/color>

const POWER = 9.0; // [0, 40]

// The distance to the outline of a regular polygon.
fn outline(p: vec2f, corners: f32, turn: f32) -> f32 {
    let slice = 6.2831853 / corners;
    let angle = atan2(p.y, p.x + 1e-6) - turn;
    return abs(length(p) * cos(angle - slice * round(angle / slice)) - 0.1 * corners + 0.08);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let p = hsScreen(fragCoord, iResolution.xy);
    let pixel = 2.0 / iResolution.y;
    var color = vec3f(0.003, 0.003, 0.008);
    for (var i = 0; i < 3; i++) {
        let tube = f32(i);
        let away = outline(p, 3.0 + 3.0 * tube, (0.25 - 0.2 * tube) * iTime + 0.5);
        let cover = 1.0 - smoothstep(-pixel, pixel, away - 0.008);
        color += POWER * cover * (0.7 + 0.3 * sin(2.0 * iTime + 2.0 * tube)) * hsFromHsv(vec3f(0.08 - 0.25 * tube, 0.92, 1.0));
    }
    return vec4f(color, 1.0);
}
