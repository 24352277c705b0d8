// A path tracer: glass, gold and soft light in a room. A buffer that reads itself averages ever more samples.
#include <halfshade/color>
#include <halfshade/text>
#iChannel0 "trace.wgsl"

const STOPS = 0.0; // [-3, 3]
const COUNTER = true; // [false, true]

// The buffer holds light with no upper limit. Tone mapping comes after the average, or bright paths would count less.
fn mainImage(fragCoord: vec2f) -> vec4f {
    let mean = textureLoad(iChannel0, vec2i(fragCoord), 0);
    hsCaption(fragCoord, iResolution.xy, vec2f(1.0));
    if COUNTER { hsInt(i32(mean.a)); _SPACE _s _a _m _p _l _e _s }
    return hsDisplay(hsLabel(hsAces(exp2(STOPS) * mean.rgb)), fragCoord);
}
