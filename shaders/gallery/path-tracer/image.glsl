// A path tracer: glass, gold and soft light in a room. A buffer that reads itself averages ever more samples.
#include <halfshade/color>
#include <halfshade/text>
#iChannel0 "trace.glsl"

const float STOPS = 0.0; // [-3, 3]
const bool COUNTER = true; // [false, true]

// The buffer holds light with no upper limit. Tone mapping comes after the average, or bright paths would count less.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec4 mean = texelFetch(iChannel0, ivec2(fragCoord), 0);
    hsCaption(fragCoord, iResolution.xy, vec2(1.0));
    if (COUNTER) { hsInt(int(mean.a)); _SPACE _s _a _m _p _l _e _s }
    fragColor = hsDisplay(hsLabel(hsAces(exp2(STOPS) * mean.rgb)), fragCoord);
}
