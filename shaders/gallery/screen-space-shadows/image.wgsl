// Shadows collected into one mask (inset) from a depth pass and a shadow map; shading reads only the mask.
#include <halfshade/color>
#include <halfshade/edges>
#include <halfshade/text>
#iChannel0 "shade.wgsl"
#iChannel1 "mask.wgsl"

const INSET = 0.25; // [0, 1]
// The buffers hold one sample per pixel, so edges are smoothed afterwards.
const SMOOTH = 1; // [0, 1]

fn mainImage(fragCoord: vec2f) -> vec4f {
    var color = select(hsTexel(iChannel0, fragCoord), hsSmoothEdges(iChannel0, fragCoord), SMOOTH == 1);
    if fragCoord.x < INSET * iResolution.x && fragCoord.y < INSET * iResolution.y {
        color = vec3f(0.0);
        for (var i = 0; i < 4; i++) {
            let quarter = 0.5 * vec2f(f32(i % 2), f32(i / 2)) - 0.25;
            color += 0.2 * hsBilinear(iChannel1, (fragCoord + quarter) / INSET);
        }
    }
    let height = hsLabelHeight(iResolution.xy);
    hsTextAt(fragCoord, floor(vec2f(0.6 * height, INSET * iResolution.y + 1.4 * height)), height);
    if INSET > 0.0 { _s _h _a _d _o _w _SPACE _m _a _s _k }
    return hsDisplay(hsLabel(color), fragCoord);
}
