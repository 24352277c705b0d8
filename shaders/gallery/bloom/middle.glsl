// The wider glow. Its buffer has a fixed height, so the glow spreads equally far on any canvas.
#iChannel0 "near.glsl"
#iSize 72 * iResolution.x / iResolution.y, 72
#include "blur.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = blurred(fragCoord);
}
