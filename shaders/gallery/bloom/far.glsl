// The widest glow, which looks like haze.
#iChannel0 "middle.glsl"
#iSize 20 * iResolution.x / iResolution.y, 20
#include "blur.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = blurred(fragCoord);
}
