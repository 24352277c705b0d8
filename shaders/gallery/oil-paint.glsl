// A filter: strokes that follow the image's edges and keep them sharp, after Kuwahara. Give it an --input.
#iChannel0 "input"
#include <halfshade/color>
#include <halfshade/noise>

const float BRUSH = 0.012; // [0.002, 0.04]
const float STRETCH = 1.7; // [1, 3]
const float BRISTLES = 0.5; // [0, 2]

const int SECTORS = 8;
const int TAPS = 12;

// `p` is in heights of the image, so the brush is the same at any size.
vec3 picture(vec2 p) {
    return textureLod(iChannel0, p * iResolution.y / iResolution.xy, 0.0).rgb;
}

// The angle across the nearest edge. Doubling the angles lets opposite slopes add up and not cancel.
float acrossEdge(vec2 p) {
    vec2 doubled = vec2(1e-4, 2e-4);
    for (int i = 0; i < 9; i++) {
        vec2 at = p + 0.6 * BRUSH * vec2(float(i % 3 - 1), float(i / 3 - 1));
        vec2 reach = vec2(0.5 * BRUSH, 0.0);
        float dx = hsLuminance(picture(at + reach) - picture(at - reach));
        float dy = hsLuminance(picture(at + reach.yx) - picture(at - reach.yx));
        doubled += vec2(dx * dx - dy * dy, 2.0 * dx * dy);
    }
    return 0.5 * atan(doubled.y, doubled.x);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = fragCoord / iResolution.y;
    float across = acrossEdge(p);
    vec2 normal = vec2(cos(across), sin(across));
    mat2 brush = BRUSH * mat2(normal / STRETCH, vec2(-normal.y, normal.x) * STRETCH);

    // The brush is cut into sectors like a cake. Those of one even colour count most, so no edge is smeared.
    vec4 paint = vec4(0.0);
    for (int sector = 0; sector < SECTORS; sector++) {
        vec3 sum = vec3(0.0);
        vec3 squares = vec3(0.0);
        for (int i = 0; i < TAPS; i++) {
            float angle = 6.2831853 * (float(sector) + 1.5 * fract(0.618 * float(i))) / float(SECTORS);
            vec3 color = picture(p + brush * vec2(cos(angle), sin(angle)) * sqrt(float(i) / float(TAPS)));
            sum += color;
            squares += color * color;
        }
        vec3 mean = sum / float(TAPS);
        float variance = dot(abs(squares / float(TAPS) - mean * mean), vec3(1.0)) + 1e-4;
        paint += vec4(mean, 1.0) / (variance * variance);
    }

    // Bristles: noise that is smeared along the stroke.
    float streak = 0.0;
    for (int i = -3; i <= 3; i++) {
        streak += hsNoise2(5.0 * (p + 0.12 * float(i) * brush[1]) / BRUSH) - 0.5;
    }
    float alpha = textureLod(iChannel0, fragCoord / iResolution.xy, 0.0).a;
    fragColor = vec4(paint.rgb / paint.a * (1.0 + 0.05 * BRISTLES * streak), alpha);
}
