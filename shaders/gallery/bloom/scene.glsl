// Neon tubes, in linear light and many times brighter than a screen can show.
#include <halfshade/camera>
#include <halfshade/color>

const float POWER = 9.0; // [0, 40]

// The distance to the outline of a regular polygon.
float outline(vec2 p, float corners, float turn) {
    float slice = 6.2831853 / corners;
    float angle = atan(p.y, p.x + 1e-6) - turn;
    return abs(length(p) * cos(angle - slice * round(angle / slice)) - 0.1 * corners + 0.08);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = hsScreen(fragCoord, iResolution.xy);
    float pixel = 2.0 / iResolution.y;
    vec3 color = vec3(0.003, 0.003, 0.008);
    for (int i = 0; i < 3; i++) {
        float tube = float(i);
        float away = outline(p, 3.0 + 3.0 * tube, (0.25 - 0.2 * tube) * iTime + 0.5);
        float cover = 1.0 - smoothstep(-pixel, pixel, away - 0.008);
        color += POWER * cover * (0.7 + 0.3 * sin(2.0 * iTime + 2.0 * tube)) * hsFromHsv(vec3(0.08 - 0.25 * tube, 0.92, 1.0));
    }
    fragColor = vec4(color, 1.0);
}
