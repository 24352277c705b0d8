// A filter: strokes that follow the image's edges and keep them sharp, after Kuwahara. Give it an --input.
#iChannel0 "input"
#include <halfshade/color>
#include <halfshade/noise>

const BRUSH = 0.012; // [0.002, 0.04]
const STRETCH = 1.7; // [1, 3]
const BRISTLES = 0.5; // [0, 2]

const SECTORS = 8;
const TAPS = 12;

// `p` is in heights of the image, so the brush is the same at any size.
fn picture(p: vec2f) -> vec3f {
    return textureSampleLevel(iChannel0, iChannel0Sampler, p * iResolution.y / iResolution.xy, 0.0).rgb;
}

// The angle across the nearest edge. Doubling the angles lets opposite slopes add up and not cancel.
fn acrossEdge(p: vec2f) -> f32 {
    var doubled = vec2f(1e-4, 2e-4);
    for (var i = 0; i < 9; i++) {
        let at = p + 0.6 * BRUSH * vec2f(f32(i % 3 - 1), f32(i / 3 - 1));
        let reach = vec2f(0.5 * BRUSH, 0.0);
        let dx = hsLuminance(picture(at + reach) - picture(at - reach));
        let dy = hsLuminance(picture(at + reach.yx) - picture(at - reach.yx));
        doubled += vec2f(dx * dx - dy * dy, 2.0 * dx * dy);
    }
    return 0.5 * atan2(doubled.y, doubled.x);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    let p = fragCoord / iResolution.y;
    let across = acrossEdge(p);
    let normal = vec2f(cos(across), sin(across));
    let brush = BRUSH * mat2x2f(normal / STRETCH, vec2f(-normal.y, normal.x) * STRETCH);

    // The brush is cut into sectors like a cake. Those of one even colour count most, so no edge is smeared.
    var paint = vec4f(0.0);
    for (var sector = 0; sector < SECTORS; sector++) {
        var sum = vec3f(0.0);
        var squares = vec3f(0.0);
        for (var i = 0; i < TAPS; i++) {
            let angle = 6.2831853 * (f32(sector) + 1.5 * fract(0.618 * f32(i))) / f32(SECTORS);
            let color = picture(p + brush * vec2f(cos(angle), sin(angle)) * sqrt(f32(i) / f32(TAPS)));
            sum += color;
            squares += color * color;
        }
        let mean = sum / f32(TAPS);
        let variance = dot(abs(squares / f32(TAPS) - mean * mean), vec3f(1.0)) + 1e-4;
        paint += vec4f(mean, 1.0) / (variance * variance);
    }

    // Bristles: noise that is smeared along the stroke.
    var streak = 0.0;
    for (var i = -3; i <= 3; i++) {
        streak += hsNoise2(5.0 * (p + 0.12 * f32(i) * brush[1]) / BRUSH) - 0.5;
    }
    let alpha = textureSampleLevel(iChannel0, iChannel0Sampler, fragCoord / iResolution.xy, 0.0).a;
    return vec4f(paint.rgb / paint.a * (1.0 + 0.05 * BRISTLES * streak), alpha);
}
