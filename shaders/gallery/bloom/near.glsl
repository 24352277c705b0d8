// The tight glow, at a quarter of the canvas's width and height.
#iChannel0 "scene.glsl"
#iSize 0.25
#include "blur.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = blurred(fragCoord);
}
