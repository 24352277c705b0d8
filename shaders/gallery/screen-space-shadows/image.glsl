// Shadows collected into one mask (inset) from a depth pass and a shadow map; shading reads only the mask.
#include <halfshade/color>
#include <halfshade/edges>
#include <halfshade/text>
#iChannel0 "shade.glsl"
#iChannel1 "mask.glsl"

const float INSET = 0.25; // [0, 1]
// The buffers hold one sample per pixel, so edges are smoothed afterwards.
const int SMOOTH = 1; // [0, 1]

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec3 color = SMOOTH == 1 ? hsSmoothEdges(iChannel0, fragCoord) : hsTexel(iChannel0, fragCoord);
    if (fragCoord.x < INSET * iResolution.x && fragCoord.y < INSET * iResolution.y) {
        color = vec3(0.0);
        for (int i = 0; i < 4; i++) {
            vec2 quarter = 0.5 * vec2(float(i % 2), float(i / 2)) - 0.25;
            color += 0.2 * hsBilinear(iChannel1, (fragCoord + quarter) / INSET);
        }
    }
    float height = hsLabelHeight(iResolution.xy);
    hsTextAt(fragCoord, floor(vec2(0.6 * height, INSET * iResolution.y + 1.4 * height)), height);
    if (INSET > 0.0) { _s _h _a _d _o _w _SPACE _m _a _s _k }
    fragColor = hsDisplay(hsLabel(color), fragCoord);
}
