// The wider glow. With a height of its own, it reaches as far on any canvas.
#iChannel0 "near.wgsl"
#iSize 72 * iResolution.x / iResolution.y, 72
#include "blur.wgsl"

fn mainImage(fragCoord: vec2f) -> vec4f {
    return blurred(fragCoord);
}
